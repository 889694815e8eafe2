//! TimescaleDB, or plain PostgreSQL: the connection, the schema, and the rows that go in.

mod batch;
mod cell;
mod copy;
mod error;
mod pool;
mod schema;

pub use batch::{Batch, Faults, Memory, Notes};
pub use copy::Destination;
pub use error::describe;
pub use pool::{Connection, Pool};
pub use schema::{migrate, register_streams, reserve_message_ids, survey};
