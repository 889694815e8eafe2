//! The host's clock, and the core's instants as calendar times.

use std::time::SystemTime;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use rtkmon_core::time::{Epoch, LeapSeconds, Timestamp};

pub fn now() -> Timestamp {
    from_system(SystemTime::now())
}

pub fn from_system(time: SystemTime) -> Timestamp {
    from_calendar(time.try_into().unwrap_or_default())
}

pub fn from_calendar(time: jiff::Timestamp) -> Timestamp {
    Timestamp::from_micros(time.as_microsecond())
}

/// For printing. Its `Display` is RFC 3339 in UTC.
pub fn calendar(time: Timestamp) -> jiff::Timestamp {
    jiff::Timestamp::from_microsecond(time.as_micros()).unwrap_or_default()
}

/// `epoch` in an arbitrary week, for the steps between undated epochs. The field itself will not
/// do, since BeiDou's may wrap below zero.
pub fn reading_ms(epoch: Epoch) -> Option<i64> {
    const FAR_FROM_A_LEAP_SECOND: Timestamp = Timestamp::from_millis(1_600_000_000_000);
    epoch.resolve(FAR_FROM_A_LEAP_SECOND, &LeapSeconds::default()).map(Timestamp::as_millis)
}

/// Midnight UTC.
pub fn start_of(date: Date) -> Option<Timestamp> {
    Some(from_calendar(date.to_zoned_datetime(TimeZone::UTC).ok()?.timestamp()))
}
