//! Fetches a caster's sourcetable, and keeps the streams that its patterns match current.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use rtkmon_core::ntrip::{Redial, Spell};
use tokio::time::{Instant, sleep};
use tracing::{debug, info, warn};

use super::Matches;
use super::roster::Roster;
use crate::config::Caster;
use crate::journal::{Appender, Entry};
use crate::link::{Dialer, Sourcetable};
use crate::stream::StreamName;

const DAY: Duration = Duration::from_secs(86_400);
/// With patterns, a new station should not wait a day to be watched.
const PATTERN_INTERVAL: Duration = Duration::from_secs(900);

pub(super) async fn keep_current(
    caster: Caster,
    data: PathBuf,
    roster: Rc<Roster>,
    events: Appender,
) {
    let dialer = Dialer::new(caster.clone());
    let (id, mut matches) = (&caster.id, Matches::load(&data, &caster));
    let assign = |matches: &Matches| {
        let matched = matches.mountpoints().map(|mountpoint| StreamName::new(id, mountpoint));
        roster.set(id, caster.named_streams().chain(matched));
    };
    assign(&matches);
    let mut stored_at: Option<Instant> = None;
    loop {
        let table = fetch(&dialer).await;
        let before: Vec<_> = matches.mountpoints().map(String::from).collect();
        matches.update(&caster, &table, jiff::Timestamp::now());
        let has_changed = !matches.mountpoints().eq(&before);
        let is_due = has_changed || stored_at.is_none_or(|at| at.elapsed() >= DAY);
        if is_due {
            info!("{id}: streams in the sourcetable: {}", table.streams().count());
            events.note(Entry::Sourcetable { caster: id, text: &table.text });
            stored_at = Some(Instant::now());
        }
        if has_changed {
            assign(&matches);
        }
        if !caster.patterns.is_empty()
            && let Err(error) = matches.save(&data, &caster)
        {
            warn!("{id}: cannot note the matched streams in the data folder: {error}");
        }
        if let Some(complaint) = matches.complaint(&caster).filter(|_| is_due) {
            super::report(&events, "patterns", &format!("{id}: {complaint}"));
        }
        sleep(if caster.patterns.is_empty() { DAY } else { PATTERN_INTERVAL }).await;
    }
}

async fn fetch(dialer: &Dialer) -> Sourcetable {
    let caster = dialer.caster();
    let (mut redial, mut last_state) = (Redial::new(caster.patience), None);
    loop {
        let fault = match dialer.sourcetable().await {
            Ok(table) => return table,
            Err(fault) => fault,
        };
        let mut wait = redial.handle_end(fault.failure, Spell::default(), fastrand::u16(..));
        // The caster answered, no stream depends on the table, and failed attempts earn bans.
        if fault.failure.is_some() && caster.patterns.is_empty() {
            wait = wait.max(DAY / 24);
        }
        let line =
            format!("{}: no sourcetable: {fault}; next try in {} s", caster.id, wait.as_secs());
        if last_state.replace(fault.state) == Some(fault.state) {
            debug!("{line}")
        } else {
            warn!("{line}")
        }
        sleep(wait).await;
    }
}
