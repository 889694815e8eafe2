use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{DAY_MS, GPS_MINUS_BEIDOU_S, GPS_ORIGIN_MS, LeapSeconds, Timestamp, WEEK_MS};
use crate::gnss::System;

const MOSCOW_MINUS_UTC_MS: i64 = 3 * 3_600_000;
const GPS_MINUS_BEIDOU_MS: i64 = GPS_MINUS_BEIDOU_S as i64 * 1000;

/// A time as a message sends it: within a week or a day, without saying which.
///
/// ```
/// use rtkmon_core::time::{Epoch, LeapSeconds, Timestamp};
///
/// // The GPS week begins on Saturday at 23:59:42 UTC.
/// let sunday = Timestamp::from_millis(1_704_585_600_000);
/// let utc = Epoch::Gps { week_ms: 0 }.resolve(sunday, &LeapSeconds::default());
/// assert_eq!(utc, Some(Timestamp::from_millis(1_704_585_582_000)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Epoch {
    /// GPS time, which Galileo, SBAS, QZSS and NavIC messages use too.
    Gps {
        /// Milliseconds since the start of Sunday.
        week_ms: u32,
    },
    /// BeiDou time, 14 s behind GPS time.
    Beidou {
        /// Milliseconds since the start of Sunday.
        week_ms: u32,
    },
    /// GLONASS time: UTC plus three hours.
    Glonass {
        /// The day of the week, 0 for Sunday, where it is sent.
        day: Option<u8>,
        /// Milliseconds since midnight.
        day_ms: u32,
    },
}

impl Epoch {
    /// What the clock of `system` reads at `utc`, rounded down to the millisecond.
    pub fn at(system: System, utc: Timestamp, leaps: &LeapSeconds) -> Self {
        let ahead_ms = match system {
            System::Glonass => MOSCOW_MINUS_UTC_MS,
            _ => i64::from(leaps.system_minus_utc(system, utc)) * 1000,
        };
        let week_ms = (utc.as_millis() + ahead_ms - GPS_ORIGIN_MS).rem_euclid(WEEK_MS);
        match system {
            System::Glonass => Self::Glonass {
                day: Some((week_ms / DAY_MS) as u8),
                day_ms: (week_ms % DAY_MS) as u32,
            },
            System::Beidou => Self::Beidou { week_ms: week_ms as u32 },
            _ => Self::Gps { week_ms: week_ms as u32 },
        }
    }

    /// The UTC instant nearest to `near` that has this epoch, or `None` if the field is beyond
    /// the end of its week or day.
    ///
    /// `near` must be right to within 3.5 days, or 12 hours for GLONASS, whose day of the week
    /// is too often absent or wrong to be used.
    pub fn resolve(self, near: Timestamp, leaps: &LeapSeconds) -> Option<Timestamp> {
        let (mut ms, near_ms) = (i64::from(self.millis()), near.as_millis());
        // Some receivers take 14 s from the GPS time of week, and let the 30-bit field wrap.
        if self.scale() == System::Beidou && (-GPS_MINUS_BEIDOU_MS..0).contains(&(ms - (1 << 30))) {
            ms -= 1 << 30;
        }
        let behind_gps_ms = match self {
            Self::Gps { .. } => 0,
            Self::Beidou { .. } => GPS_MINUS_BEIDOU_MS,
            // The field has room for a leap second.
            Self::Glonass { .. } => {
                let utc_ms = nearest(ms - MOSCOW_MINUS_UTC_MS, DAY_MS, near_ms);
                return (ms < DAY_MS + 1000).then_some(Timestamp::from_millis(utc_ms));
            }
        };
        let near_gps_ms = near_ms + i64::from(leaps.gps_minus_utc(near)) * 1000;
        let gps_ms = nearest(GPS_ORIGIN_MS + ms + behind_gps_ms, WEEK_MS, near_gps_ms);
        (ms < WEEK_MS).then(|| leaps.utc_from_gps(gps_ms))
    }

    /// The milliseconds of the week, or of the day, as sent.
    pub const fn millis(self) -> u32 {
        match self {
            Self::Gps { week_ms } | Self::Beidou { week_ms } => week_ms,
            Self::Glonass { day_ms, .. } => day_ms,
        }
    }

    /// The system whose clock this is a reading of: GPS, BeiDou or GLONASS.
    pub const fn scale(self) -> System {
        match self {
            Self::Gps { .. } => System::Gps,
            Self::Beidou { .. } => System::Beidou,
            Self::Glonass { .. } => System::Glonass,
        }
    }

    /// `millis` of the week, or of an unnamed day, on the clock of `system`.
    pub(crate) const fn from_millis(system: System, millis: u32) -> Self {
        match system {
            System::Glonass => Self::Glonass { day: None, day_ms: millis },
            System::Beidou => Self::Beidou { week_ms: millis },
            _ => Self::Gps { week_ms: millis },
        }
    }
}

/// The value nearest to `target` that differs from `value` by whole periods.
fn nearest(value: i64, period: i64, target: i64) -> i64 {
    target + (value - target + period / 2).rem_euclid(period) - period / 2
}

impl Serialize for Epoch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("scale", &self.scale())?;
        if let Self::Glonass { day, day_ms } = self {
            map.serialize_entry("day", day)?;
            map.serialize_entry("day_ms", day_ms)?;
        } else {
            map.serialize_entry("week_ms", &self.millis())?;
        }
        map.end()
    }
}
