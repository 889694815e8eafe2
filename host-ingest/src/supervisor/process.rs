//! Keeps one worker process alive.

use std::process::Stdio;
use std::time::Duration;

use anyhow::Context;
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use crate::journal::Appender;
use crate::stream::StreamName;
use crate::worker::{HEARTBEAT, Health, Job, Ports};

/// A new reader dials at once, so one that keeps dying must not come back at once.
const FIRST_RESTART_WAIT: Duration = Duration::from_millis(250);
const LONGEST_RESTART_WAIT: Duration = Duration::from_secs(60);
const STEADY_AFTER: Duration = Duration::from_secs(60);
const EXIT_TIMEOUT: Duration = Duration::from_secs(5);

/// Restarts the worker whenever it dies or hangs, until `ports` says stop.
pub(super) async fn keep_running(job: Job, ports: Ports, events: Appender) -> anyhow::Result<()> {
    let program = std::env::current_exe().context("cannot find the rtkmon program")?;
    let mut wait = FIRST_RESTART_WAIT;
    loop {
        let started = Instant::now();
        let mut command = Command::new(&program);
        command
            .args(job.role.to_string().split(' '))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true);
        let fate = match command.spawn() {
            Ok(child) => attend(child, &job, &ports).await,
            Err(error) => format!("cannot be started ({error})"),
        };
        if started.elapsed() > STEADY_AFTER {
            wait = FIRST_RESTART_WAIT;
        }
        // A service manager signals every process at once, and then this is no news.
        if timeout(FIRST_RESTART_WAIT, ports.stopped()).await.is_ok() {
            return Ok(());
        }
        super::report(&events, "restart", &format!("{} {fate}; restarting it", job.role));
        if timeout(wait - FIRST_RESTART_WAIT, ports.stopped()).await.is_ok() {
            return Ok(());
        }
        wait = (wait * 2).min(LONGEST_RESTART_WAIT);
    }
}

/// Returns how the process ended.
async fn attend(mut child: Child, job: &Job, ports: &Ports) -> String {
    let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    let hung = tokio::select! {
        hung = listen(output, job.settings.watchdog, &ports.health) => hung,
        _ = instruct(input, job, ports.assignment.clone()) => false,
    };
    if !hung && let Ok(Ok(status)) = timeout(EXIT_TIMEOUT, child.wait()).await {
        return format!("ended ({status})");
    }
    child.kill().await.ok();
    "hung, and was killed".to_owned()
}

/// Ends with the assignments, which closes the pipe and so stops the worker.
async fn instruct(
    mut input: ChildStdin,
    job: &Job,
    mut assignment: watch::Receiver<Vec<StreamName>>,
) -> anyhow::Result<()> {
    input.write_all(&line(job)?).await?;
    loop {
        let names = line(&*assignment.borrow_and_update())?;
        input.write_all(&names).await?;
        assignment.changed().await?;
    }
}

fn line(value: &impl Serialize) -> anyhow::Result<Vec<u8>> {
    Ok((serde_json::to_string(value)? + "\n").into_bytes())
}

/// Returns `true` if the heartbeats stopped, and `false` if the pipe closed.
async fn listen(output: ChildStdout, patience: Duration, health: &watch::Sender<Health>) -> bool {
    let mut lines = BufReader::new(output).lines();
    // Counted in beats, so that a pause of the whole machine is not taken for a hang.
    let mut missed = 0;
    while HEARTBEAT * missed < patience {
        match timeout(HEARTBEAT, lines.next_line()).await {
            Ok(Ok(Some(line))) => {
                missed = 0;
                health.send_replace(serde_json::from_str(&line).unwrap_or_default());
            }
            Ok(_) => return false,
            Err(_) => missed += 1,
        }
    }
    true
}
