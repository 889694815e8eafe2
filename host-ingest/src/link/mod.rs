//! Sockets to casters: the I/O around the core's NTRIP state machines.

mod dial;
mod fault;
mod follow;
mod sourcetable;
mod wire;

pub use dial::Dialer;
pub use fault::Fault;
pub use follow::{Ending, Sign};
pub use sourcetable::Sourcetable;
