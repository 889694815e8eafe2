//! Looking inside recordings, streams and sourcetables.

mod counts;
mod dating;
mod input;
mod recording;

pub use counts::Counts;
pub use input::open;
pub use recording::{Entry, Progress, Recording};
