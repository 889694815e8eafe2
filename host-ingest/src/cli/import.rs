use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::civil::Date;

use super::env_file::EnvFile;
use crate::clock::{self, calendar};
use crate::config::{Settings, Streams, is_mountpoint};
use crate::database::{self, Connection, Import, Pool};
use crate::inspect::{self, Progress, Recording};
use crate::runtime;
use crate::stream::StreamName;

/// The caster of a stream that is known from recordings only.
const NO_CASTER: &str = "import";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// RTCM 3 recordings of one stream, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// CASTER/MOUNTPOINT, or the mountpoint alone; a new one goes under the caster "import"
    #[arg(long, value_name = "NAME")]
    stream: String,
    /// The UTC day of the first epoch, for files whose messages give no date
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: Option<Date>,
    #[command(flatten)]
    env_file: EnvFile,
}

impl Arguments {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let (settings, _) = self.env_file.load(Streams::Optional)?;
        let target = settings
            .database
            .as_ref()
            .context("importing needs a database, and no DB_ setting is there")?;
        runtime::block_on(async {
            let connect = async {
                let pool = Pool::new(target)?;
                let (mut connection, side) = (pool.get().await?, pool.get().await?);
                database::migrate(&mut connection).await?;
                anyhow::Ok((database::stream_names(&side).await?, connection, side))
            };
            let (stored, mut connection, side) = connect.await.map_err(|error| {
                anyhow!("cannot use the database {target}: {}", database::describe(&error))
            })?;
            let stream = self.stream_name(&settings, stored)?;
            let mut failures = 0;
            for path in &self.files {
                match self.import(path, &stream, &settings, &mut connection, &side).await {
                    Ok(summary) => writeln!(io::stdout(), "{}: {summary}", path.display())?,
                    Err(error) => {
                        eprintln!("error: {}: {}", path.display(), database::describe(&error));
                        failures += 1;
                    }
                }
            }
            ensure!(
                failures == 0,
                "{failures} of {} files could not be imported",
                self.files.len()
            );
            Ok(())
        })
    }

    fn stream_name(
        &self,
        settings: &Settings,
        mut known: Vec<StreamName>,
    ) -> anyhow::Result<StreamName> {
        known.extend(settings.casters.iter().flat_map(|caster| caster.named_streams()));
        if let Some(name) = StreamName::pick(&self.stream, known.iter())? {
            return Ok(name.clone());
        }
        let has_other_case = |name: &String| name.eq_ignore_ascii_case(&self.stream);
        if let Some(meant) = known.iter().flat_map(StreamName::spellings).find(has_other_case) {
            bail!("--stream: names are case-sensitive; did you mean {meant}?");
        }
        let (caster, mountpoint) =
            self.stream.rsplit_once('/').unwrap_or((NO_CASTER, &self.stream));
        ensure!(
            !caster.is_empty() && is_mountpoint(mountpoint),
            "--stream: expected CASTER/MOUNTPOINT or a mountpoint, without spaces"
        );
        Ok(StreamName::new(caster, mountpoint))
    }

    async fn import(
        &self,
        path: &Path,
        stream: &StreamName,
        settings: &Settings,
        connection: &mut Connection,
        side: &Connection,
    ) -> anyhow::Result<String> {
        let (file, leaps) = (inspect::open(path)?, settings.leap_seconds());
        let bar = progress_bar(path, file.metadata()?.len())?;
        let mut recording = Recording::new(file, self.date, leaps.clone())?;
        let start = recording.start()?;
        // An epoch is resolved up to half a week from the date.
        let is_past = start < clock::now() + Duration::from_secs(4 * 86_400);
        ensure!(is_past, "it would start at {:.0}, which is in the future", calendar(start));
        let store_observations =
            settings.database.as_ref().is_some_and(|database| database.store_observations);
        let mut import =
            Import::begin(connection, side, stream, store_observations, &leaps).await?;
        loop {
            let progress = recording.read(|entry| {
                import.add(entry.time.unwrap_or(start), entry.frame);
                io::Result::Ok(())
            })?;
            if progress == Progress::Ended {
                break;
            }
            import.stage_if_full().await?;
            bar.set_position(recording.bytes_read());
        }
        let counts = recording.counts()?;
        bar.set_message("storing");
        let added = import.commit().await?;
        if let Some(remark) = recording.date_remark(self.date) {
            bar.suspend(|| eprintln!("warning: {}: {remark}", path.display()));
        }
        if counts.time_jumps > 0 {
            let (path, jumps) = (path.display(), counts.time_jumps);
            bar.suspend(|| {
                eprintln!("warning: {path}: jumps of over 10 minutes between epochs: {jumps}")
            });
        }
        let (first, last) = counts.span.unwrap_or((start, start));
        Ok(format!(
            "{added} of {} frames are new to {stream}; {:.0} to {:.0}; {} CRC failures, {} bytes skipped",
            counts.frames(),
            calendar(first),
            calendar(last),
            counts.crc_failures,
            counts.skipped_bytes
        ))
    }
}

/// Drawn only on a terminal.
fn progress_bar(path: &Path, len: u64) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {decimal_bytes} {msg:7}")?;
    let bar = ProgressBar::new(len)
        .with_style(style)
        .with_prefix(path.display().to_string())
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    Ok(bar)
}
