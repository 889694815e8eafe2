//! The streams that a caster's patterns have matched.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::{SignedDuration, Timestamp};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rtkmon_core::ntrip::sourcetable::Stream;
use wildmatch::WildMatch;

use crate::config::{Caster, is_mountpoint};
use crate::link::Sourcetable;

const GRACE: SignedDuration = SignedDuration::from_hours(24);

#[derive(Default)]
pub struct Matches {
    last_listed: BTreeMap<String, Timestamp>,
    /// For the cap's sake.
    left_out: usize,
}

impl Matches {
    /// From the last run, as far as the settings still allow. Without them, a restart would lose
    /// sight of a station that is down.
    pub(super) fn load(data: &Path, caster: &Caster) -> Self {
        let saved =
            fs::read(file(data, caster)).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let saved: BTreeMap<String, Timestamp> = saved.unwrap_or_default();
        let is_wanted = wanted_by(caster);
        let last_listed = saved
            .into_iter()
            .filter(|(name, _)| is_wanted(name))
            .take(caster.max_streams)
            .collect();
        Self { last_listed, left_out: 0 }
    }

    pub(super) fn save(&self, data: &Path, caster: &Caster) -> io::Result<()> {
        let path = file(data, caster);
        fs::write(path.with_extension("new"), serde_json::to_vec(&self.last_listed)?)?;
        fs::rename(path.with_extension("new"), path)
    }

    /// A caster unlists a station that is down, which is just when it must be watched. So a
    /// stream is only given up when it has been missing for a day.
    pub fn update(&mut self, caster: &Caster, table: &Sourcetable, now: Timestamp) {
        let fits = wanted_by(caster);
        let is_wanted = |stream: &Stream| fits(stream.mountpoint) && may_be_rtcm_3(stream.format);
        let (known, new): (Vec<_>, Vec<_>) = table
            .streams()
            .filter(is_wanted)
            .map(|stream| stream.mountpoint)
            .partition(|name| self.last_listed.contains_key(*name));
        self.last_listed.extend(known.into_iter().map(|name| (name.to_owned(), now)));
        self.last_listed
            .retain(|_, listed| !table.is_whole() || now.duration_since(*listed) < GRACE);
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

fn wanted_by(caster: &Caster) -> impl Fn(&str) -> bool {
    let patterns: Vec<_> = caster.patterns.iter().map(|pattern| WildMatch::new(pattern)).collect();
    move |name| {
        patterns.iter().any(|pattern| pattern.matches(name))
            && is_mountpoint(name)
            && !caster.mountpoints.iter().any(|named| named == name)
    }
}

fn file(data: &Path, caster: &Caster) -> PathBuf {
    data.join(format!("matched-{}.json", utf8_percent_encode(&caster.id, NON_ALPHANUMERIC)))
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
        let (mut matches, start) = (Matches::default(), Timestamp::now());
        let mut update = |hours: i64, rows: &str| {
            matches.update(
                &caster,
                &Sourcetable { text: rows.replace(' ', "\n") },
                start + SignedDuration::from_hours(hours),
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
