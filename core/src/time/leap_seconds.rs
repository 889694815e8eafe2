use heapless::Vec;

use super::{DAY_MS, GPS_MINUS_BEIDOU_S, Timestamp};
use crate::gnss::System;

const BUILT_IN: [Step; 18] = [
    Step::new(4199, 1),   // 1981-07-01
    Step::new(4564, 2),   // 1982-07-01
    Step::new(4929, 3),   // 1983-07-01
    Step::new(5660, 4),   // 1985-07-01
    Step::new(6574, 5),   // 1988-01-01
    Step::new(7305, 6),   // 1990-01-01
    Step::new(7670, 7),   // 1991-01-01
    Step::new(8217, 8),   // 1992-07-01
    Step::new(8582, 9),   // 1993-07-01
    Step::new(8947, 10),  // 1994-07-01
    Step::new(9496, 11),  // 1996-01-01
    Step::new(10043, 12), // 1997-07-01
    Step::new(10592, 13), // 1999-01-01
    Step::new(13149, 14), // 2006-01-01
    Step::new(14245, 15), // 2009-01-01
    Step::new(15522, 16), // 2012-07-01
    Step::new(16617, 17), // 2015-07-01
    Step::new(17167, 18), // 2017-01-01
];

/// The leap seconds since GPS time began. The default holds those up to 2017's.
///
/// ```
/// use rtkmon_core::time::{LeapSeconds, Timestamp};
///
/// let new_year_2035 = Timestamp::from_millis(2_051_222_400_000);
/// let mut leaps = LeapSeconds::default();
/// assert_eq!(leaps.gps_minus_utc(new_year_2035), 18);
/// leaps.add(new_year_2035, 19)?;
/// assert_eq!(leaps.gps_minus_utc(new_year_2035), 19);
/// # Ok::<(), rtkmon_core::time::LeapError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LeapSeconds {
    added: Vec<Step, 8>,
}

/// Why a leap second was not added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LeapError {
    /// The instant is not the start of a UTC day.
    #[error("a leap second takes effect at midnight UTC")]
    NotMidnight,
    /// Leap seconds are added in order, after the built-in ones.
    #[error("a later leap second is already known")]
    NotLatest,
    /// The new offset is not one more or less than the last.
    #[error("GPS - UTC was {0} s, and a leap second changes it by one")]
    NotOneSecond(i32),
    /// There is room for eight beyond the built-in ones.
    #[error("too many leap seconds")]
    Full,
}

/// From the start of `day`, counted from 1970, GPS time is `offset` seconds ahead of UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Step {
    day: i64,
    offset: i32,
}

impl Step {
    const fn new(day: i64, offset: i32) -> Self {
        Self { day, offset }
    }
}

impl LeapSeconds {
    /// Records that GPS - UTC is `gps_minus_utc` seconds from the midnight `from` on. Adding one
    /// that is already known changes nothing, so a setting outlives an update of the table.
    pub fn add(&mut self, from: Timestamp, gps_minus_utc: i32) -> Result<(), LeapError> {
        if from.as_micros() % (DAY_MS * 1000) != 0 {
            return Err(LeapError::NotMidnight);
        }
        let step = Step::new(from.as_millis() / DAY_MS, gps_minus_utc);
        if self.newest_first().any(|known| known == step) {
            return Ok(());
        }
        if self.newest_first().any(|known| known.day >= step.day) {
            return Err(LeapError::NotLatest);
        }
        let before = self.gps_minus_utc(from);
        if before.abs_diff(gps_minus_utc) != 1 {
            return Err(LeapError::NotOneSecond(before));
        }
        self.added.push(step).map_err(|_| LeapError::Full)
    }

    /// How many seconds GPS time is ahead of UTC.
    pub fn gps_minus_utc(&self, utc: Timestamp) -> i32 {
        let in_force = self.newest_first().find(|step| step.day * DAY_MS <= utc.as_millis());
        in_force.map_or(0, |step| step.offset)
    }

    /// How many seconds a system's time is ahead of UTC, GLONASS's three hours aside.
    pub fn system_minus_utc(&self, system: System, utc: Timestamp) -> i32 {
        match system {
            System::Glonass => 0,
            System::Beidou => self.gps_minus_utc(utc) - GPS_MINUS_BEIDOU_S,
            _ => self.gps_minus_utc(utc),
        }
    }

    /// UTC for a reading of GPS time counted from 1970. An inserted second repeats 23:59:59, as
    /// a Linux clock does.
    pub(crate) fn utc_from_gps(&self, gps_ms: i64) -> Timestamp {
        let under = |offset: i32| gps_ms - i64::from(offset) * 1000;
        let earlier_offsets = self.newest_first().skip(1).map(|step| step.offset).chain([0]);
        let in_force = self
            .newest_first()
            .zip(earlier_offsets)
            .find(|&(step, earlier)| step.day * DAY_MS <= under(step.offset.min(earlier)));
        Timestamp::from_millis(under(in_force.map_or(0, |(step, _)| step.offset)))
    }

    fn newest_first(&self) -> impl Iterator<Item = Step> {
        BUILT_IN.iter().chain(&self.added).rev().copied()
    }
}
