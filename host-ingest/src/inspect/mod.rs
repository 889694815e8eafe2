//! Looking inside recordings, streams and sourcetables.
//!
//! A [`Recording`] or a [`Live`] stream yields an [`Entry`] for each frame, and a [`Printer`]
//! shows it.

mod columns;
mod counts;
mod csv;
mod dating;
mod input;
mod json;
mod listing;
mod live;
mod outlet;
mod plain;
mod printer;
mod recording;
mod text;

pub use counts::Counts;
pub use input::open;
pub use listing::{Listing, Query};
pub use live::Live;
pub use printer::{Format, Printer};
pub use recording::{Entry, Progress, Recording};
