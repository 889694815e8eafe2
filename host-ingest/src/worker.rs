//! A reader or a decoder, and its line to the supervisor.
//!
//! In a process of its own, a worker reads its job and then its assignments from standard input,
//! so that no password shows in `ps`. It stops when that pipe closes, so it cannot outlive the
//! supervisor. Each second it writes its health to standard output.

use std::fmt;
use std::io::{BufRead, Write};
use std::time::Duration;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{mpsc, watch};

use crate::config::Settings;
use crate::logging::Logging;
use crate::stream::StreamName;
use crate::{decoder, reader, runtime};

pub const HEARTBEAT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Reader(usize),
    Decoder(usize),
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reader(index) => write!(f, "reader {index}"),
            Self::Decoder(index) => write!(f, "decoder {index}"),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub role: Role,
    pub settings: Settings,
    pub logging: Logging,
}

/// How a worker's work stands. `None` until that is known.
pub type Health = Option<Result<(), String>>;

/// A worker's end of the line.
pub struct Ports {
    /// The streams to read. When the sender goes, the worker stops.
    pub assignment: watch::Receiver<Vec<StreamName>>,
    pub health: watch::Sender<Health>,
}

impl Ports {
    /// `None` means stop.
    pub async fn next_assignment(&mut self) -> Option<Vec<StreamName>> {
        self.assignment.changed().await.ok()?;
        Some(self.assignment.borrow_and_update().clone())
    }

    pub async fn stopped(&self) {
        self.assignment.clone().wait_for(|_| false).await.ok();
    }

    pub fn is_stopped(&self) -> bool {
        self.assignment.has_changed().is_err()
    }

    pub fn report(&self, health: Result<(), String>) {
        let health = Some(health);
        self.health.send_if_modified(|known| std::mem::replace(known, health.clone()) != health);
    }
}

impl Job {
    pub async fn run(&self, ports: Ports) -> anyhow::Result<()> {
        match self.role {
            Role::Reader(index) => reader::run(index, &self.settings, ports).await,
            Role::Decoder(index) => {
                let database =
                    self.settings.database.as_ref().context("a decoder needs a database")?;
                decoder::run(index, &self.settings, database, ports).await
            }
        }
    }
}

/// The whole of a worker process.
pub fn main() -> anyhow::Result<()> {
    let mut first_line = String::new();
    std::io::stdin().read_line(&mut first_line)?;
    let job: Job = serde_json::from_str(&first_line)
        .ok()
        .context("this command is for `rtkmon run` to start")?;
    job.logging.start()?;
    #[cfg(target_os = "linux")]
    rustix::thread::set_name(if matches!(job.role, Role::Reader(_)) {
        c"rtkmon-reader"
    } else {
        c"rtkmon-decoder"
    })?;

    let (line_sender, mut lines) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        std::io::stdin()
            .lock()
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| line_sender.send(line))
    });
    runtime::block_on(async {
        let (assign, assignment) = watch::channel(Vec::new());
        let (health, reported) = watch::channel(None);
        // Ctrl-C reaches the whole group, and the supervisor stops its workers in order.
        let _interrupts = signal(SignalKind::interrupt())?;
        let mut terminated = signal(SignalKind::terminate())?;
        tokio::task::spawn_local(async move {
            while let Some(line) =
                tokio::select! { line = lines.recv() => line, _ = terminated.recv() => None }
            {
                let Ok(names) = serde_json::from_str(&line) else { break };
                assign.send_replace(names);
            }
        });
        tokio::task::spawn_local(beat(reported));
        job.run(Ports { assignment, health }).await
    })
}

/// Runs on the worker's own event loop, so it stops when that hangs.
async fn beat(mut health: watch::Receiver<Health>) {
    while writeln!(std::io::stdout(), "{}", serde_json::json!(*health.borrow_and_update())).is_ok()
    {
        if let Ok(Err(_)) = tokio::time::timeout(HEARTBEAT, health.changed()).await {
            return;
        }
    }
}
