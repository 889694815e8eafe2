//! Fetches a caster's sourcetable, and keeps the streams that its patterns match current.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use rtkmon_core::ntrip::sourcetable::Stream;
use rtkmon_core::ntrip::{Redial, Spell};
use tokio::time::{Instant, sleep};
use tracing::{debug, info, warn};
use wildmatch::WildMatch;

use super::roster::Roster;
use crate::config::{Caster, is_mountpoint};
use crate::journal::{Appender, Entry};
use crate::link::{Dialer, Sourcetable};
use crate::stream::StreamName;

const DAY: Duration = Duration::from_secs(86_400);
/// With patterns, a new station should not wait a day to be watched.
const PATTERN_INTERVAL: Duration = Duration::from_secs(900);

pub(super) async fn keep_current(caster: Caster, roster: Rc<Roster>, events: Appender) {
    let dialer = Dialer::new(caster.clone());
    let (id, mut matches) = (&caster.id, Matches::default());
    let mut stored_at: Option<Instant> = None;
    loop {
        let table = fetch(&dialer).await;
        let before: Vec<_> = matches.mountpoints().map(String::from).collect();
        matches.update(&caster, &table, Instant::now());
        let has_changed = !matches.mountpoints().eq(&before);
        let is_due = has_changed || stored_at.is_none_or(|at| at.elapsed() >= DAY);
        if is_due {
            info!("{id}: streams in the sourcetable: {}", table.streams().count());
            events.note(Entry::Sourcetable { caster: id, text: &table.text });
            stored_at = Some(Instant::now());
        }
        if has_changed {
            let matched = matches.mountpoints().map(|mountpoint| StreamName::new(id, mountpoint));
            roster.set(id, caster.named_streams().chain(matched));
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

#[derive(Default)]
pub struct Matches {
    last_listed: BTreeMap<String, Instant>,
    /// For the cap's sake.
    left_out: usize,
}

impl Matches {
    /// A caster unlists a station that is down, which is just when it must be watched. So a
    /// stream is only given up when it has been missing for a day.
    pub fn update(&mut self, caster: &Caster, table: &Sourcetable, now: Instant) {
        let patterns: Vec<_> =
            caster.patterns.iter().map(|pattern| WildMatch::new(pattern)).collect();
        let is_wanted = |stream: &Stream| {
            patterns.iter().any(|pattern| pattern.matches(stream.mountpoint))
                && is_mountpoint(stream.mountpoint)
                && may_be_rtcm_3(stream.format)
                && !caster.mountpoints.iter().any(|named| named == stream.mountpoint)
        };
        let (known, new): (Vec<_>, Vec<_>) = table
            .streams()
            .filter(is_wanted)
            .map(|stream| stream.mountpoint)
            .partition(|name| self.last_listed.contains_key(*name));
        self.last_listed.extend(known.into_iter().map(|name| (name.to_owned(), now)));
        self.last_listed.retain(|_, listed| !table.is_whole() || now - *listed < DAY);
        let room = caster.max_streams.saturating_sub(self.last_listed.len());
        self.left_out = new.len().saturating_sub(room);
        self.last_listed.extend(new.into_iter().take(room).map(|name| (name.to_owned(), now)));
    }

    pub fn complaint(&self, caster: &Caster) -> Option<String> {
        let (left_out, most, patterns) =
            (self.left_out, caster.max_streams, caster.patterns.join(", "));
        if left_out > 0 {
            return Some(format!(
                "{} streams match {patterns}, and only {most} are read; if the caster allows more, raise <X>_CASTER_MAX_STREAMS",
                most + left_out
            ));
        }
        (!patterns.is_empty() && self.last_listed.is_empty())
            .then(|| format!("no other RTCM 3 stream in the sourcetable matches {patterns}"))
    }

    pub fn mountpoints(&self) -> impl Iterator<Item = &str> {
        self.last_listed.keys().map(String::as_str)
    }
}

fn may_be_rtcm_3(format: &str) -> bool {
    let format = format.to_uppercase();
    format.is_empty()
        || format.contains("RTCM")
            && format.chars().find(char::is_ascii_digit).is_none_or(|major| major == '3')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Location;

    #[test]
    fn patterns_follow_the_table_under_the_cap_and_outlast_an_outage() {
        let mut caster = Caster::new("c", Location::parse("caster.example").unwrap().address, None);
        (caster.patterns, caster.mountpoints, caster.max_streams) =
            (vec!["A*".into()], vec!["A0".into()], 2);
        let (mut matches, start) = (Matches::default(), Instant::now());
        let mut update = |hours: u32, rows: &str| {
            matches.update(
                &caster,
                &Sourcetable { text: rows.replace(' ', "\n") },
                start + DAY / 24 * hours,
            );
            (matches.mountpoints().collect::<Vec<_>>().join(" "), matches.left_out)
        };
        assert_eq!(
            update(0, "STR;A0 STR;A1;;RTCM3.2 STR;B1 STR;A8;;CMR+ STR;A9;;RTCM2.3 ENDSOURCETABLE"),
            ("A1".into(), 0)
        );
        assert_eq!(update(1, "STR;A2 STR;A3 ENDSOURCETABLE"), ("A1 A2".into(), 1));
        assert_eq!(update(30, "STR;A2 STR;A3"), ("A1 A2".into(), 1));
        assert_eq!(update(31, "STR;A3 STR;A2 ENDSOURCETABLE"), ("A2 A3".into(), 0));
    }
}
