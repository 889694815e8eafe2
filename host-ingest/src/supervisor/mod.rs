//! The supervisor: starts the workers, hands out the streams, and looks after the data folder.

mod catalogue;
mod health;
mod matches;
mod process;
mod roster;

use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, ensure};
use bytesize::ByteSize;
use rtkmon_core::time::Timestamp;
use tokio::sync::{oneshot, watch};
use tokio::task::JoinSet;
use tracing::{info, warn};

pub use self::matches::Matches;
use self::roster::Roster;
use crate::config::Settings;
use crate::journal::{Appender, Bound, Entry, Folder, Journal, Severity, Writer};
use crate::logging::Logging;
use crate::worker::{Job, Ports, Role};
use crate::{clock, runtime};

/// For the journal, the database, pipes and name lookups.
const SPARE_FILES: u64 = 100;
const BOUND_INTERVAL: Duration = Duration::from_millis(500);

/// Runs the service until `stop` completes.
pub async fn run(
    settings: &Settings,
    logging: &Logging,
    stop: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    check_open_file_limit(settings)?;
    let (folder, claim) = Folder::claim(&settings.data)?;
    let bound = Bound::of(settings);
    let journal = Journal::start(
        folder.clone(),
        Writer::Supervisor,
        bound.segment_bytes(settings.readers()),
        Duration::ZERO,
    );
    let events = journal.appender();
    announce(settings);
    if claim.follows_crash {
        report(events, "restart", "the last run did not stop cleanly");
    }

    let start = |role, workers: &mut JoinSet<_>| {
        let (assign, mut assignment) = watch::channel(Vec::new());
        assignment.mark_changed();
        let (health, reported) = watch::channel(None);
        let job = Job { role, settings: settings.clone(), logging: logging.clone() };
        let ports = Ports { assignment, health };
        if settings.multiprocessing {
            workers.spawn_local(process::keep_running(job, ports, events.clone()));
        } else {
            workers.spawn_local(run_in_thread(job, ports));
        }
        (assign, reported)
    };
    let (mut readers, mut decoders, mut chores) = (JoinSet::new(), JoinSet::new(), JoinSet::new());
    let roster = Rc::new(Roster::new(
        (0..settings.readers()).map(|index| start(Role::Reader(index), &mut readers).0).collect(),
    ));
    let (keep_decoding, reports): (Vec<_>, Vec<_>) =
        (0..settings.decoders()).map(|index| start(Role::Decoder(index), &mut decoders)).unzip();
    for caster in &settings.casters {
        roster.set(&caster.id, caster.named_streams());
        if caster.fetch_sourcetable {
            chores.spawn_local(catalogue::keep_current(
                caster.clone(),
                settings.data.clone(),
                roster.clone(),
                events.clone(),
            ));
        }
    }
    if let Some(database) = &settings.database {
        chores.spawn_local(health::watch_database(database.to_string(), reports, events.clone()));
    }
    chores.spawn_local(keep_bound(bound, folder, events.clone()));

    let outcome = tokio::select! {
        () = stop => Ok(()),
        Some(ended) = readers.join_next() => ended?,
        Some(ended) = decoders.join_next() => ended?,
    };
    info!("stopping");
    chores.shutdown().await;
    // Readers first, so that the decoders can store all that was received.
    drop(roster);
    readers.join_all().await;
    drop((journal, keep_decoding));
    decoders.join_all().await;
    outcome
}

/// Logs something about the monitor itself, and keeps it for the database.
fn report(events: &Appender, kind: &str, message: &str) {
    warn!("{message}");
    keep(events, clock::now(), kind, message);
}

fn keep(events: &Appender, since: Timestamp, kind: &str, message: &str) {
    events.note(Entry::Event {
        since: since.as_micros(),
        kind,
        severity: Severity::Warning,
        message,
    });
}

fn check_open_file_limit(settings: &Settings) -> anyhow::Result<()> {
    let streams: usize = settings.casters.iter().map(|caster| caster.mountpoints.len()).sum();
    let (needed, limit) = (
        streams.div_ceil(settings.readers()) as u64 + SPARE_FILES,
        runtime::raise_open_file_limit(),
    );
    ensure!(
        needed <= limit,
        "each reader needs {needed} open files, and may have {limit}: raise `ulimit -n` or MAX_READERS"
    );
    Ok(())
}

fn announce(settings: &Settings) {
    settings.casters.iter().for_each(|caster| info!("{caster}"));
    let place =
        if settings.multiprocessing { "each in a process of its own" } else { "in this process" };
    info!("readers: {}, decoders: {}, {place}", settings.readers(), settings.decoders());
    info!(
        "journal in {}, up to {}",
        settings.data.display(),
        ByteSize(settings.journal_bytes).display().si()
    );
    if settings.database.is_none() {
        info!("no database is used: frames go to the journal only");
    }
}

async fn run_in_thread(job: Job, ports: Ports) -> anyhow::Result<()> {
    let (finish, finished) = oneshot::channel();
    let role = job.role;
    std::thread::Builder::new()
        .name(role.to_string())
        .spawn(move || finish.send(runtime::block_on(job.run(ports))).ok())?;
    finished.await?.with_context(|| format!("{role} failed"))
}

async fn keep_bound(bound: Bound, folder: Folder, events: Appender) {
    let mut last_complaint = None;
    loop {
        let complaint = match bound.enforce(&folder, &events) {
            Ok(false) => None,
            Ok(true) => Some("the disk is short of RTKMON_DISK_RESERVE, so the journal keeps less than RTKMON_JOURNAL_SIZE".to_owned()),
            Err(error) => Some(format!("cannot keep the journal within its bound: {error}")),
        };
        if let Some(complaint) =
            complaint.filter(|complaint| last_complaint.as_ref() != Some(complaint))
        {
            report(&events, "disk", last_complaint.insert(complaint));
        }
        tokio::time::sleep(BOUND_INTERVAL).await;
    }
}
