//! Options take the same kinds of value as settings do.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::config::{self, Position};

pub(super) fn seconds(
    range: RangeInclusive<f64>,
) -> impl Fn(&str) -> Result<Duration, String> + Clone {
    move |text| config::seconds(range.clone())(text).map_err(expected)
}

pub(super) fn position(text: &str) -> Result<Position, String> {
    Position::parse(text).map_err(expected)
}

pub(super) fn expected(what: String) -> String {
    format!("expected {what}")
}
