//! Instants, and the epochs that messages carry.

mod epoch;
mod leap_seconds;
mod timestamp;

pub use epoch::Epoch;
pub use leap_seconds::{LeapError, LeapSeconds};
pub use timestamp::Timestamp;

pub(crate) const DAY_MS: i64 = 86_400_000;
pub(crate) const WEEK_MS: i64 = 7 * DAY_MS;
/// 1980-01-06, when GPS week 0 began.
pub(crate) const GPS_ORIGIN_MS: i64 = 315_964_800_000;
/// BeiDou time began in 2006, when GPS time was this far ahead of UTC.
const GPS_MINUS_BEIDOU_S: i32 = 14;
