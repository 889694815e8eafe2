//! One line per event, on standard error or in a file that all processes append to.

use std::fs::File;
use std::path::PathBuf;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::writer::BoxMakeWriter;
use tracing_subscriber::prelude::*;

#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct Logging {
    /// Append the log to FILE instead of standard error
    #[arg(short, long, value_name = "FILE")]
    pub logfile: Option<PathBuf>,
    /// Log every attempt and wait; twice, every batch too
    #[arg(short, long = "verbosity", alias = "verbose", action = clap::ArgAction::Count)]
    pub verbosity: u8,
}

impl Logging {
    pub fn start(&self) -> anyhow::Result<()> {
        let writer = match &self.logfile {
            Some(path) => BoxMakeWriter::new(
                File::options()
                    .append(true)
                    .create(true)
                    .open(path)
                    .with_context(|| format!("cannot open the log file {}", path.display()))?,
            ),
            None => BoxMakeWriter::new(std::io::stderr),
        };
        let level = [Level::INFO, Level::DEBUG, Level::TRACE][usize::from(self.verbosity).min(2)];
        let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(writer);
        // Libraries' own logs may quote what we hand them, passwords included.
        let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
        tracing_subscriber::registry().with(lines.log_internal_errors(false)).with(ours).init();
        Ok(())
    }
}
