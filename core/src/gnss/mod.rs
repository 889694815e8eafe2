//! Satellite systems, their satellites and their signals, named as in RINEX.

mod satellite;
mod signal;
mod system;

pub use satellite::Satellite;
pub use signal::Signal;
pub use system::System;

/// How far light travels in a millisecond, the unit in which RTCM sends ranges.
pub const METRES_PER_MS: f64 = 299_792.458;
