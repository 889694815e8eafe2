//! The kinds of value that settings take.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use jiff::{Span, civil};
use rtkmon_core::time::{LeapSeconds, Timestamp};

use super::source::Expected;

pub(super) fn boolean(text: &str) -> Result<bool, Expected> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err("True or False".into()),
    }
}

pub(super) fn whole(range: RangeInclusive<u32>) -> impl FnOnce(&str) -> Result<u32, Expected> {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("a whole number from {} to {}", range.start(), range.end()))
    }
}

pub fn seconds(range: RangeInclusive<f64>) -> impl FnOnce(&str) -> Result<Duration, Expected> {
    move |text| {
        let number = text.trim_end_matches(['s', ' ']).parse().ok();
        let number = number.filter(|number| range.contains(number)).map(Duration::from_secs_f64);
        number.ok_or_else(|| {
            format!("seconds from {} to {}, such as 2.5", range.start(), range.end())
        })
    }
}

pub(super) fn size(least: ByteSize) -> impl FnOnce(&str) -> Result<u64, Expected> {
    move |text| {
        let size = text.parse::<ByteSize>().ok().filter(|size| *size >= least);
        size.map(|size| size.0)
            .ok_or_else(|| format!("a size of {} or more, such as 20GB", least.display().si()))
    }
}

/// In days and months only: `2m` would be two minutes, and would drop nearly everything.
pub(super) fn retention(text: &str) -> Result<Option<Span>, Expected> {
    if text.eq_ignore_ascii_case("forever") {
        return Ok(None);
    }
    let has_days = |span: &Span| {
        [span.get_years().into(), span.get_months(), span.get_weeks(), span.get_days()] != [0; 4]
    };
    let is_sane = |span: &Span| {
        civil::date(2000, 1, 1).checked_sub(*span).is_ok_and(|then| then.year() >= 1900)
    };
    let span = text
        .to_lowercase()
        .parse()
        .ok()
        .filter(|span: &Span| span.is_positive() && has_days(span) && is_sane(span));
    span.map(Some).ok_or_else(|| {
        "a period from 1 day to 100 years, such as 14 days or 2 months, or forever".into()
    })
}

/// Dates that begin just after a leap second, in order.
pub fn leap_dates(text: &str) -> Result<Vec<civil::Date>, Expected> {
    let dates: Result<Vec<civil::Date>, _> = list(text).map(str::parse).collect();
    let dates = dates.ok().filter(|dates| leap_seconds(dates).is_some());
    dates.ok_or_else(|| {
        "the first day after each new leap second, in order, such as 2030-01-01".into()
    })
}

/// The built-in table with `dates` added, unless one of them cannot follow a new leap second.
pub fn leap_seconds(dates: &[civil::Date]) -> Option<LeapSeconds> {
    let mut table = LeapSeconds::default();
    for date in dates {
        let midnight = crate::clock::start_of(*date).filter(|_| date.day() == 1)?;
        table
            .add(
                midnight,
                table.gps_minus_utc(Timestamp::from_micros(midnight.as_micros() - 1)) + 1,
            )
            .ok()?;
    }
    Some(table)
}

/// No shell has seen a `~` in a file.
pub(super) fn path(text: &str) -> PathBuf {
    match (Path::new(text).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}

pub(super) fn certificates(text: &str) -> Result<PathBuf, Expected> {
    match crate::tls::read_authorities(&path(text)) {
        Ok(_) => Ok(path(text)),
        Err(error) => Err(format!("a PEM file of CA certificates ({})", error.root_cause())),
    }
}

pub(super) fn list(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ';', '\n']).map(str::trim).filter(|item| !item.is_empty())
}
