//! Checks the settings, and on request what they point to.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::ensure;
use futures_util::future::{join, join_all};
use futures_util::{StreamExt, stream};
use rustix::fs::Access;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::env_file::EnvFile;
use super::spelling::suggestion;
use crate::config::{Caster, Database, Streams};
use crate::database::{self, Pool};
use crate::link::{Dialer, Fault, Sign};
use crate::runtime;
use crate::stream::{State, StreamName};
use crate::supervisor::Matches;

/// Few enough for most accounts' quotas.
const STREAMS_AT_ONCE: usize = 4;
/// Failures in a row, after which more attempts would only risk a ban.
const MAX_FAILURES: usize = 10;
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    env_file: EnvFile,
    /// Also try each caster, each mountpoint and the database. Nothing is stored
    #[arg(long)]
    connect: bool,
}

impl Arguments {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let (settings, warnings) = self.env_file.load(Streams::Required)?;
        warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        check_data_folder(&settings.data)?;
        let mut out = io::stdout();
        writeln!(out, "The settings are valid.")?;
        for caster in &settings.casters {
            writeln!(out, "  {caster}")?;
        }
        match &settings.database {
            Some(database) => writeln!(out, "  database {database}, as {}", database.user)?,
            None => writeln!(out, "  no database")?,
        }
        if self.connect {
            writeln!(out)?;
            let failures = runtime::block_on(async {
                let casters = join_all(settings.casters.iter().map(try_caster));
                let (casters, database) =
                    join(casters, join_all(settings.database.iter().map(try_database))).await;
                Ok(casters.into_iter().chain(database).sum::<usize>())
            })?;
            ensure!(failures == 0, "{failures} of the checks failed");
        }
        Ok(())
    }
}

fn check_data_folder(data: &Path) -> anyhow::Result<()> {
    let path = std::path::absolute(data)?;
    let existing = path.ancestors().find(|folder| folder.exists()).unwrap_or(&path);
    let is_usable = existing.is_dir() && rustix::fs::access(existing, Access::WRITE_OK).is_ok();
    ensure!(
        is_usable,
        "RTKMON_DATA: {} is not a folder that this user may write to",
        existing.display()
    );
    Ok(())
}

/// Prints the outcome, and returns how many failures it is.
fn tell(subject: impl Display, outcome: Result<String, impl Display>) -> usize {
    let line = match &outcome {
        Ok(detail) => format!("ok      {subject}: {detail}"),
        Err(cause) => format!("FAILED  {subject}: {cause}"),
    };
    // The exit status still counts if nobody reads this.
    writeln!(io::stdout(), "{line}").ok();
    usize::from(outcome.is_err())
}

async fn try_database(database: &Database) -> usize {
    let outcome = async { database::survey(&Pool::new(database)?.get().await?).await };
    tell(
        format_args!("database {database}"),
        outcome.await.map_err(|error| database::describe(&error)),
    )
}

async fn try_caster(caster: &Caster) -> usize {
    let (dialer, mut matches, mut failures) = (Dialer::new(caster.clone()), Matches::default(), 0);
    let mut listed = Vec::new();
    if caster.fetch_sourcetable {
        let outcome = dialer.sourcetable().await.map(|table| {
            matches.update(caster, &table, jiff::Timestamp::now());
            listed.extend(table.streams().map(|stream| stream.mountpoint.to_owned()));
            format!("streams in the sourcetable: {}", listed.len())
        });
        failures += tell(&caster.id, outcome);
    }
    if let Some(complaint) = matches.complaint(caster).filter(|_| failures == 0) {
        failures += tell(&caster.id, Err(complaint));
    }
    let mountpoints: Vec<_> =
        caster.mountpoints.iter().map(String::as_str).chain(matches.mountpoints()).collect();
    let at_once = if caster.fetch_sourcetable { STREAMS_AT_ONCE } else { 1 };
    let mut outcomes = stream::iter(&mountpoints)
        .map(|mountpoint| try_stream(&dialer, mountpoint))
        .buffered(at_once);
    let mut in_a_row = 0;
    for (tried, mountpoint) in mountpoints.iter().enumerate() {
        if in_a_row == MAX_FAILURES {
            let why = format!(
                "{} more mountpoints were not tried, since failed attempts earn bans",
                mountpoints.len() - tried
            );
            return failures + tell(&caster.id, Err(why));
        }
        let Some(outcome) = outcomes.next().await else { break };
        in_a_row = if outcome.is_ok() { 0 } else { in_a_row + 1 };
        failures += tell(
            StreamName::new(&caster.id, mountpoint),
            outcome.map_err(|fault| explain(&fault, mountpoint, &listed)),
        );
    }
    failures
}

async fn try_stream(dialer: &Dialer, mountpoint: &str) -> Result<String, Fault> {
    let (started, frame_came) = (Instant::now(), Notify::new());
    let on_sign = |sign: Sign| {
        if matches!(sign, Sign::Frame { .. }) {
            frame_came.notify_one();
        }
    };
    let fault = tokio::select! {
        () = frame_came.notified() => None,
        ending = dialer.follow(mountpoint, PATIENCE.into(), on_sign) => Some(ending.fault),
    };
    // A frame and the end may come together.
    let fault =
        fault.filter(|_| futures_util::FutureExt::now_or_never(frame_came.notified()).is_none());
    fault.map_or_else(|| Ok(format!("RTCM 3 after {:.1} s", started.elapsed().as_secs_f32())), Err)
}

fn explain(fault: &Fault, mountpoint: &str, listed: &[String]) -> String {
    match fault.state {
        State::UnknownMountpoint => format!("{fault}{}", suggestion(mountpoint, listed)),
        State::Silent => format!("{fault}; a VRS mountpoint needs <X>_CASTER_GGA"),
        _ => fault.to_string(),
    }
}
