//! Looks settings up in the environment and then the file, and collects what is wrong.

use std::collections::{BTreeMap, BTreeSet};

use super::env_file::{self, Statement};
use super::problem::{Place, Problem, Problems};

/// In NTRIPmonitor's file for Docker Compose and Grafana.
const NOT_OURS: [&str; 10] = [
    "NTRIP_DOCKER_REGISTRY",
    "NTRIP_DATAMOUNT",
    "DB_CPU",
    "DB_MEMORY",
    "INGEST_CPU",
    "INGEST_MEMORY",
    "GRAFANA_USER",
    "GRAFANA_PASSWORD",
    "GRAFANA_ENABLE_SMTP",
    "GRAFANA_SMTP_HOST",
];

/// What a value should have been, to follow "expected".
pub(super) type Expected = String;

struct Entry {
    value: String,
    place: Place,
}

#[derive(Default)]
pub(super) struct Source {
    entries: BTreeMap<String, Entry>,
    /// Lines that are no assignment, each with its first word.
    stray_lines: Vec<(Place, String)>,
    /// Every name that was asked for, so every name that means something.
    known: BTreeSet<String>,
    problems: Vec<Problem>,
    warnings: Vec<Problem>,
}

impl Source {
    pub(super) fn new(file: &str, text: &str, environment: BTreeMap<String, String>) -> Self {
        let mut source = Self { known: NOT_OURS.map(String::from).into(), ..Self::default() };
        for (number, statement) in env_file::parse(text, |name| environment.get(name).cloned()) {
            source.add(Place::Line { file: file.to_owned(), number }, statement);
        }
        // Compose passes on an unset variable as an empty one.
        let set = environment.into_iter().filter(|(_, value)| !value.is_empty());
        source
            .entries
            .extend(set.map(|(name, value)| (name, Entry { value, place: Place::Environment })));
        source
    }

    fn add(&mut self, place: Place, statement: Statement) {
        let text = match statement {
            Statement::Assignment { name, value } => {
                let surprise = if value.starts_with(['“', '‘', '„']) {
                    Some("curly quotes are part of the value; only straight ones quote it")
                } else {
                    (value.starts_with("${") && value.ends_with('}'))
                        .then_some("this is not expanded, and counts as it stands")
                };
                self.warnings.extend(
                    surprise.map(|why| Problem {
                        place: place.clone(),
                        text: format!("{name}: {why}"),
                    }),
                );
                let earlier = self.entries.insert(name.clone(), Entry { value, place });
                if let Some(Entry { place, .. }) = earlier {
                    let text =
                        format!("{name} is set again further down, and the later value counts");
                    self.warnings.push(Problem { place, text });
                }
                return;
            }
            Statement::NoAssignment { first_word } => {
                return self.stray_lines.push((place, first_word));
            }
            Statement::UnclosedQuote { name } => format!("{name}: the quote is never closed"),
            Statement::TextAfterQuote { name } => {
                format!(
                    "{name}: text follows the closing quote; write a quote inside a value as \\\" or \\'"
                )
            }
        };
        self.problems.push(Problem { place, text });
    }

    /// The names that are set, in the file's order and then the environment's.
    pub(super) fn names(&self) -> Vec<String> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_key(|(_, entry)| &entry.place);
        entries.into_iter().map(|(name, _)| name.clone()).collect()
    }

    /// The value as it stands. An empty one counts as not set.
    pub(super) fn text(&mut self, name: &str) -> Option<String> {
        self.known.insert(name.to_owned());
        let value = self.entries.get(name).map(|entry| entry.value.clone());
        if value.as_ref().is_some_and(|value| value.contains(char::REPLACEMENT_CHARACTER)) {
            self.refuse(name, "the value is not UTF-8; save the file as UTF-8");
        }
        value.filter(|value| !value.is_empty())
    }

    /// `None` if the value is not set, or wrong, which is noted with the value.
    pub(super) fn parsed<T>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, Expected>,
    ) -> Option<T> {
        self.parsed_secret(name, |value| {
            // A line end that got lost puts the next setting, perhaps a password, into the value.
            let shown = value.len() <= 40 && !value.contains(['=', '@']);
            let found = if shown { format!(", found {value:?}") } else { String::new() };
            parse(value).map_err(|expected| expected + &found)
        })
    }

    /// As `parsed`, for a value that may hold a secret.
    pub(super) fn parsed_secret<T>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, Expected>,
    ) -> Option<T> {
        let outcome = parse(self.text(name)?.trim());
        outcome.map_err(|expected| self.refuse(name, &format!("expected {expected}"))).ok()
    }

    pub(super) fn refuse(&mut self, name: &str, why: &str) {
        let problem = self.about(name, why);
        self.problems.push(problem);
    }

    pub(super) fn warn(&mut self, name: &str, why: &str) {
        let warning = self.about(name, why);
        self.warnings.push(warning);
    }

    /// Refuses the settings as a whole.
    pub(super) fn abandon(&mut self, why: &str) {
        self.entries.clear();
        self.problems.push(Problem { place: Place::Nowhere, text: why.to_owned() });
    }

    pub(super) fn has_problems(&self) -> bool {
        !self.problems.is_empty()
    }

    fn about(&self, name: &str, why: &str) -> Problem {
        let place = self.entries.get(name).map_or(Place::Nowhere, |entry| entry.place.clone());
        Problem { place, text: format!("{name}: {why}") }
    }

    /// The warnings, unless there are problems.
    pub(super) fn finish(mut self) -> Result<Vec<Problem>, Problems> {
        for (place, first_word) in std::mem::take(&mut self.stray_lines) {
            if self.known.contains(&first_word) {
                self.problems.push(Problem {
                    place,
                    text: format!("{first_word}: expected = after the name"),
                });
            } else {
                self.warnings.push(Problem {
                    place,
                    text: "ignored, since it is not NAME=value".to_owned(),
                });
            }
        }
        self.check_spelling();
        self.problems.sort();
        self.problems.dedup();
        self.warnings.sort();
        if self.problems.is_empty() { Ok(self.warnings) } else { Err(Problems(self.problems)) }
    }

    /// A file may hold other programs' settings, so only a near miss of a setting that is not
    /// set, or a name with our prefix, is an error.
    fn check_spelling(&mut self) {
        let unknown = self.names().into_iter().filter(|name| !self.known.contains(name));
        for name in unknown.collect::<Vec<_>>() {
            let in_file = self.entries[&name].place != Place::Environment;
            match self.nearest_unset(&name) {
                Some(meant) if in_file => {
                    self.refuse(&name, &format!("no such setting; did you mean {meant}?"))
                }
                Some(meant) => self.warn(&name, &format!("no such setting; did you mean {meant}?")),
                None if in_file && name.starts_with("RTKMON_") => {
                    self.refuse(&name, "no such setting")
                }
                None if in_file => self.warn(&name, "ignored, since rtkmon has no such setting"),
                None => {}
            }
        }
    }

    fn nearest_unset(&self, name: &str) -> Option<String> {
        let candidates = self.known.iter().filter(|known| {
            known.len().abs_diff(name.len()) <= 4
                && !self.entries.contains_key(*known)
                && !NOT_OURS.contains(&known.as_str())
        });
        let distance = |known: &str| {
            // DB_PASS, or DB_USERNAME.
            let same_stem = name.len() > 6 && (known.starts_with(name) || name.starts_with(known));
            if same_stem { 1 } else { strsim::damerau_levenshtein(name, known) }
        };
        let (distance, nearest) = candidates.map(|known| (distance(known), known)).min()?;
        (distance <= if name.len() < 12 { 1 } else { 2 }).then(|| nearest.clone())
    }
}
