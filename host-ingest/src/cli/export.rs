use std::collections::BTreeSet;
use std::io::{BufWriter, IsTerminal, Write};

use anyhow::{Context, bail, ensure};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use rtkmon_core::time::Timestamp;

use super::env_file::EnvFile;
use super::spelling::suggestion;
use crate::clock::{self, calendar};
use crate::config::Streams;
use crate::journal::{Entry, Folder, Follower, Segment};
use crate::stream::StreamName;

/// A file's time is coarse, and a frame's is set before it is appended.
const SLACK_MICROS: i64 = 60_000_000;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// CASTER/MOUNTPOINT, or the mountpoint alone where only one caster has it
    #[arg(long, value_name = "NAME")]
    stream: String,
    /// Frames that arrived at or after this time, such as 2027-01-02T10:00:00Z; UTC if no zone
    /// is given
    #[arg(long, value_name = "TIME", value_parser = time)]
    from: Option<Timestamp>,
    /// Frames that arrived before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    to: Option<Timestamp>,
    #[command(flatten)]
    env_file: EnvFile,
}

impl Arguments {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let period = self.from.map_or(i64::MIN, Timestamp::as_micros)
            ..self.to.map_or(i64::MAX, Timestamp::as_micros);
        ensure!(!period.is_empty(), "--from must be before --to");
        ensure!(
            !std::io::stdout().is_terminal(),
            "RTCM is binary: send it to a file, as with `> base.rtcm3`, or to `| rtkmon decode -`"
        );
        let folder = Folder::open(&self.env_file.load(Streams::Optional)?.0.data)?;

        // The start of each segment names its streams, bar those that a pattern added later.
        let (mut follower, mut outlines) = (Follower::new(folder.clone()), Vec::new());
        for name in folder.segments()? {
            let Some(segment) = Segment::open(&folder, name)? else { continue };
            outlines.push((name, segment.outline()?));
        }
        let known: BTreeSet<_> = outlines
            .iter()
            .flat_map(|(_, outline)| &outline.streams)
            .map(|(_, name)| name)
            .collect();
        let wanted = StreamName::pick(&self.stream, known.iter().copied())?;
        for (name, outline) in &outlines {
            let (from, until) =
                (outline.from.as_micros() - SLACK_MICROS, outline.until.as_micros() + SLACK_MICROS);
            if from >= period.end || until < period.start {
                follower.skip(*name);
            }
        }

        let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
        let (mut frames, mut span, mut found) = (0_u64, None, wanted.cloned());
        let damaged_bytes = follower.read_new(|name, record| {
            let Entry::Frame { bytes, .. } = record.entry else { return Ok(()) };
            if !name.is_called(&self.stream) {
                return Ok(());
            }
            let first = found.get_or_insert_with(|| name.clone());
            if first != name {
                StreamName::pick(&self.stream, [&*first, name].into_iter())
                    .map_err(std::io::Error::other)?;
            }
            if period.contains(&record.at.as_micros()) {
                frames += 1;
                span.get_or_insert((record.at, record.at)).1 = record.at;
                out.write_all(bytes)?;
            }
            Ok(())
        })?;
        out.flush()?;
        if damaged_bytes > 0 {
            eprintln!("warning: {damaged_bytes} bytes of the journal are cut short or damaged");
        }
        let stream = found.with_context(|| {
            format!(
                "the journal, which holds no imports, has no stream {}{}",
                self.stream,
                suggestion(&self.stream, known.iter().flat_map(|name| name.spellings()))
            )
        })?;
        let Some((first, last)) = span else {
            let oldest = outlines.iter().map(|(_, outline)| outline.from).min().unwrap_or_default();
            bail!(
                "the journal has no frame of {stream} in that period; it reaches back to {:.0}",
                calendar(oldest)
            );
        };
        eprintln!(
            "{frames} frames of {stream}, from {:.3} to {:.3}",
            calendar(first),
            calendar(last)
        );
        Ok(())
    }
}

fn time(text: &str) -> Result<Timestamp, String> {
    let zoneless = || text.parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::UTC).ok();
    let time = text.parse().ok().or_else(|| Some(zoneless()?.timestamp()));
    time.map(clock::from_calendar)
        .ok_or_else(|| "expected a time such as 2027-01-02T10:00:00Z, or a date".into())
}
