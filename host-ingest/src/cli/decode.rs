//! `rtkmon decode`.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use jiff::civil::Date;

use super::connection::{Connection, Source};
use super::leap_seconds::Leaps;
use super::values::seconds;
use crate::config::Scheme;
use crate::inspect::{self, Entry, Format, Live, Printer, Progress, Recording};
use crate::link::Dialer;
use crate::runtime;
use crate::stream::State;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A file, - for standard input, or a URL: ntrip://USER:PASSWORD@HOST:PORT/MOUNTPOINT, or with
    /// http://, https:// or tcp://
    source: PathBuf,
    /// What to print. The counts go to standard error
    #[arg(short, long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// In text, list each message's observations under it
    #[arg(short, long)]
    observations: bool,
    /// Print only these message types, such as 1006,1033
    #[arg(short, long = "type", value_name = "NUMBERS", value_delimiter = ',')]
    types: Vec<u16>,
    /// Stop after printing this many messages
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<NonZeroU64>,
    /// Stop after this long
    #[arg(short, long, value_name = "SECONDS", value_parser = seconds(0.0..=1e8))]
    duration: Option<Duration>,
    /// The UTC day of the first epoch, for a recording whose messages give no date
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: Option<Date>,
    #[command(flatten)]
    leaps: Leaps,
    #[command(flatten)]
    connection: Connection,
}

/// The printer, behind the options that choose messages.
struct Output<'a> {
    printer: Printer,
    types: &'a [u16],
    left: u64,
}

enum Stop {
    Enough,
    Failed(io::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}

impl Arguments {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let source = self.connection.source(&self.source)?;
        let name = source.name();
        let summary = runtime::block_on(async {
            match source {
                Source::File(path) => self.decode_file(path).await,
                Source::Caster { dialer, mountpoint } => {
                    self.decode_live(*dialer, mountpoint).await
                }
            }
        });
        Ok(write!(io::stderr(), "{}", summary.context(name)?)?)
    }

    async fn decode_file(&self, path: &Path) -> anyhow::Result<String> {
        let mut recording = Recording::new(inspect::open(path)?, self.date, self.leaps.table())?;
        let start = recording.start().ok();
        self.print(async |output| {
            // Signals and timers are only noticed here.
            tokio::task::yield_now().await;
            recording.read(|entry| output.print(entry))
        })
        .await?;
        let counts = recording.counts()?;
        Ok(match (start, recording.date_remark(self.date)) {
            (None, _) => format!(
                "{counts}No date was found, so epochs are as sent. For UTC, add --date YYYY-MM-DD.\n"
            ),
            (_, Some(remark)) => format!("{counts}{remark}\n"),
            _ => counts.to_string(),
        })
    }

    async fn decode_live(&self, dialer: Dialer, mountpoint: String) -> anyhow::Result<String> {
        ensure!(self.date.is_none(), "--date is for recordings; a stream is dated by the clock");
        ensure!(
            !mountpoint.is_empty() || dialer.caster().address.scheme == Scheme::Tcp,
            "the URL names no mountpoint; `rtkmon sourcetable` lists them"
        );
        let mut live = Live::new(dialer, mountpoint, self.leaps.table());
        self.print(async |output| live.read(|entry| output.print(entry)).await).await?;
        match live.finish().await {
            (counts, Some(fault)) if counts.frames() == 0 => Err(fault.into()),
            (counts, None) => {
                let skipped = counts.skipped_bytes;
                ensure!(counts.frames() > 0, "no RTCM 3 frame came, and {skipped} other bytes");
                Ok(counts.to_string())
            }
            (counts, Some(fault)) if fault.state == State::Closed => {
                Ok(format!("{counts}The stream ended: {fault}.\n"))
            }
            (counts, Some(fault)) => {
                write!(io::stderr(), "{counts}")?;
                Err(fault.into())
            }
        }
    }

    /// Calls `read` until the source ends, or the user has had enough.
    async fn print(
        &self,
        mut read: impl AsyncFnMut(&mut Output) -> Result<Progress, Stop>,
    ) -> io::Result<()> {
        let mut output = Output {
            printer: Printer::to_stdout(self.format, self.observations)?,
            types: &self.types,
            left: self.count.map_or(u64::MAX, NonZeroU64::get),
        };
        let reading = async {
            loop {
                match read(&mut output).await? {
                    Progress::Reading => output.printer.flush()?,
                    Progress::Waiting => output.printer.catch_up()?,
                    Progress::Ended => return Ok(()),
                }
            }
        };
        let outcome = tokio::select! {
            outcome = reading => outcome,
            () = runtime::interrupted()? => Ok(()),
            () = tokio::time::sleep(self.duration.unwrap_or(Duration::MAX)) => Ok(()),
        };
        match outcome {
            Ok(()) | Err(Stop::Enough) => output.printer.finish(),
            Err(Stop::Failed(error)) => Err(error),
        }
    }
}

impl Output<'_> {
    fn print(&mut self, entry: Entry) -> Result<(), Stop> {
        self.printer.begin();
        let is_wanted = |number| self.types.contains(&number);
        if self.types.is_empty() || entry.frame.number().is_some_and(is_wanted) {
            self.printer.print(entry)?;
            self.left -= 1;
        }
        if self.left == 0 { Err(Stop::Enough) } else { Ok(()) }
    }
}
