//! A caster with a made-up network behind it, for demonstrations and tests.
//!
//! A [`Network`] describes the stations. Each draws on a feed, which gives the frames of any epoch
//! from a simulated receiver or a recording. A [`Caster`] sends them on time, or as a [`Fault`]
//! has it.

mod caster;
mod fault;
mod feed;
mod network;
mod protocol;
mod receiver;
mod replay;
mod sky;

pub use caster::Caster;
pub use fault::Fault;
pub use network::{Content, Network, Site, Station};
pub use replay::Replay;
