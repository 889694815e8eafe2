//! TimescaleDB, or plain PostgreSQL: the connection, the schema, and the rows that go in.

mod batch;
mod cell;
mod copy;
mod error;
mod import;
mod notes;
mod pool;
mod schema;

pub use batch::{Batch, Memory};
pub use copy::Destination;
pub use error::describe;
pub use import::{Import, stream_names};
pub use notes::{Faults, Notes};
pub use pool::{Connection, Pool};
pub use schema::{migrate, register_streams, reserve_message_ids, survey};
