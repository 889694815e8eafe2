//! Instants, and the epochs that messages carry.

mod timestamp;

pub use timestamp::Timestamp;
