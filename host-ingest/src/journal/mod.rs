//! The journal: append-only segment files with one writer each, which other processes map.
//!
//! The same bytes are the queue between readers and decoders, the spool while the database is
//! away, and the raw archive. `docs/architecture.md` gives the format and the reasons.

mod appender;
mod bound;
mod folder;
mod follower;
mod names;
mod record;
mod segment;
#[cfg(test)]
mod tests;
mod writer;

pub use appender::{Appender, Journal};
pub use bound::Bound;
pub use folder::{Claim, Folder, SegmentName, Writer};
pub use follower::Follower;
pub use names::Names;
pub use record::{Entry, Item, Record, Records, Severity};
pub use segment::{Extent, Outline, Segment};
