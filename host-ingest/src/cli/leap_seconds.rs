//! The option of every command that converts epochs without reading the service's settings.

use rtkmon_core::time::LeapSeconds;

use crate::config;

#[derive(clap::Args)]
pub(super) struct Leaps {
    /// The first day after each leap second since 2017's, such as 2030-01-01
    #[arg(long, value_name = "DATES", env = "RTKMON_LEAP_SECONDS", value_parser = table)]
    leap_seconds: Option<LeapSeconds>,
}

impl Leaps {
    pub(super) fn table(&self) -> LeapSeconds {
        self.leap_seconds.clone().unwrap_or_default()
    }
}

fn table(text: &str) -> Result<LeapSeconds, String> {
    let dates = config::leap_dates(text).map_err(super::values::expected)?;
    Ok(config::leap_seconds(&dates).expect("checked with the dates"))
}
