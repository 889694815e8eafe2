//! The host's clock, and the core's instants as calendar times.

use std::time::SystemTime;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use rtkmon_core::time::Timestamp;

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

/// Midnight UTC.
pub fn start_of(date: Date) -> Option<Timestamp> {
    Some(from_calendar(date.to_zoned_datetime(TimeZone::UTC).ok()?.timestamp()))
}
