//! Settings, from the environment and then an NTRIPmonitor `.env` file.

mod address;
mod caster;
mod caster_blocks;
mod database;
mod env_file;
mod problem;
mod secret;
mod source;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use bytesize::ByteSize;
use jiff::civil::Date;
use rtkmon_core::time::LeapSeconds;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

pub use self::address::{Address, Location, Login, Scheme};
pub use self::caster::{Caster, Position, is_mountpoint};
pub use self::caster_blocks::{header, proxy};
pub use self::database::Database;
pub use self::problem::{Problem, Problems};
pub use self::secret::Secret;
use self::source::Source;
pub use self::values::{leap_dates, leap_seconds, seconds};

const DEFAULT_FILE: &str = ".env";
const MAX_FILE_LEN: usize = 4 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub casters: Vec<Caster>,
    pub database: Option<Database>,
    pub multiprocessing: bool,
    pub max_readers: usize,
    pub readers_per_decoder: usize,
    /// The longest that a frame waits in a reader.
    pub append_within: Duration,
    /// The longest that a decoder waits before it looks at the journal again.
    pub load_within: Duration,
    pub data: PathBuf,
    pub journal_bytes: u64,
    pub reserve_bytes: u64,
    pub watchdog: Duration,
    pub leap_dates: Vec<Date>,
}

/// Whether a command is of any use without a stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Streams {
    Required,
    Optional,
}

impl Settings {
    /// Reads `file`, which must exist, or else `.env` if there is one. Returns warnings too.
    pub fn load(file: Option<&Path>, streams: Streams) -> anyhow::Result<(Self, Vec<Problem>)> {
        let path = file.unwrap_or(DEFAULT_FILE.as_ref());
        let mut bytes = Vec::new();
        if file.is_some() || path.exists() {
            File::open(path)
                .and_then(|file| file.take(MAX_FILE_LEN as u64 + 1).read_to_end(&mut bytes))
                .with_context(|| format!("cannot read the settings in {}", path.display()))?;
        }
        ensure!(
            bytes.len() <= MAX_FILE_LEN,
            "{} is larger than 4 MiB, the limit for settings",
            path.display()
        );
        let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        let environment = std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value)));
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        ensure!(!text.contains('\0'), "{} is not text: save it as UTF-8", path.display());
        Ok(Self::parse(&path.display().to_string(), &text, environment.collect(), streams)?)
    }

    /// `file` names `text` in messages.
    pub fn parse(
        file: &str,
        text: &str,
        environment: BTreeMap<String, String>,
        streams: Streams,
    ) -> Result<(Self, Vec<Problem>), Problems> {
        let mut source = Source::new(file, text, environment);
        let settings = Self::read(&mut source);
        if settings.most_streams() > caster::MAX_STREAMS as usize {
            source.refuse(
                "<X>_CASTER_MOUNTPOINT",
                &format!("expected at most {} streams in all", caster::MAX_STREAMS),
            );
        }
        if settings.most_streams() == 0 && streams == Streams::Required && !source.has_problems() {
            let file = if text.is_empty() {
                format!("{file}, which is missing or empty,")
            } else {
                file.to_owned()
            };
            let why = format!(
                "no stream is set. Name one here, with FIRST_CASTER_ID and FIRST_CASTER_URL, in {file} or the environment"
            );
            source.refuse("FIRST_CASTER_MOUNTPOINT", &why);
        }
        Ok((settings, source.finish()?))
    }

    fn read(source: &mut Source) -> Self {
        let mut count =
            |name, default| source.parsed(name, values::whole(1..=256)).unwrap_or(default) as usize;
        let (max_readers, readers_per_decoder) =
            (count("MAX_READERS", 9), count("READERS_PER_DECODER", 1));
        let mut delay = |name| {
            source.parsed(name, values::seconds(0.0..=3600.0)).unwrap_or(Duration::from_millis(100))
        };
        let (append_within, load_within) = (delay("APPEND_CHECK"), delay("CLEAR_CHECK"));
        let mut size = |name, least, default: ByteSize| {
            source.parsed(name, values::size(least)).unwrap_or(default.0)
        };
        let journal_bytes = size("RTKMON_JOURNAL_SIZE", ByteSize::mb(1), ByteSize::gb(4));
        let reserve_bytes = size("RTKMON_DISK_RESERVE", ByteSize::b(0), ByteSize::gb(1));
        Self {
            casters: caster_blocks::read_all(source),
            database: database::read(source),
            multiprocessing: source
                .parsed("MULTIPROCESSING_ACTIVE", values::boolean)
                .unwrap_or(true),
            max_readers,
            readers_per_decoder,
            append_within,
            load_within,
            data: source.text("RTKMON_DATA").map_or("data".into(), |text| values::path(&text)),
            journal_bytes,
            reserve_bytes,
            watchdog: source
                .parsed("RTKMON_WATCHDOG", values::seconds(2.0..=3600.0))
                .unwrap_or(Duration::from_secs(20)),
            leap_dates: source.parsed("RTKMON_LEAP_SECONDS", leap_dates).unwrap_or_default(),
        }
    }

    /// Drops the database, and puts a small journal in a folder that goes with the returned value.
    pub fn keep_nothing(&mut self) -> anyhow::Result<TempDir> {
        let scratch = TempDir::with_prefix("rtkmon-").context("cannot make a temporary folder")?;
        self.database = None;
        self.data = scratch.path().to_owned();
        (self.journal_bytes, self.reserve_bytes) = (ByteSize::mb(100).0, 0);
        Ok(scratch)
    }

    pub fn readers(&self) -> usize {
        if self.multiprocessing { self.max_readers.min(self.most_streams()).max(1) } else { 1 }
    }

    pub fn decoders(&self) -> usize {
        if self.database.is_some() { self.readers().div_ceil(self.readers_per_decoder) } else { 0 }
    }

    pub fn leap_seconds(&self) -> LeapSeconds {
        leap_seconds(&self.leap_dates).expect("checked when the settings were read")
    }

    fn most_streams(&self) -> usize {
        self.casters.iter().map(Caster::most_streams).sum()
    }
}
