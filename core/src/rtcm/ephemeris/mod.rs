//! Broadcast orbits and clocks. Fields have the symbols of each system's interface document,
//! and their accessors give metres, seconds and radians.

mod beidou;
mod galileo;
mod glonass;
mod gps;
mod navic;
mod qzss;

pub use beidou::BeidouEphemeris;
pub use galileo::GalileoEphemeris;
pub use glonass::GlonassEphemeris;
pub use gps::GpsEphemeris;
pub use navic::NavicEphemeris;
pub use qzss::QzssEphemeris;

use super::codec::pow2;
use crate::time::{Epoch, GPS_ORIGIN_MS, LeapSeconds, Timestamp, WEEK_MS};

/// 2 to the power of `exponent` semicircles, in radians.
const fn semicircles(exponent: i64) -> f64 {
    pow2(exponent) * core::f64::consts::PI
}

/// UTC for an epoch in a week that is counted from GPS's first.
fn utc_in_week(gps_week: u16, epoch: Epoch, leaps: &LeapSeconds) -> Option<Timestamp> {
    let near_ms = GPS_ORIGIN_MS + i64::from(gps_week) * WEEK_MS + i64::from(epoch.millis());
    epoch.resolve(Timestamp::from_millis(near_ms), leaps)
}
