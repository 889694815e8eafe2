//! What names a stream, and what can be said of its connection.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Two casters may use the same mountpoint, so it takes both.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StreamName {
    pub caster: String,
    pub mountpoint: String,
}

impl StreamName {
    pub fn new(caster: &str, mountpoint: &str) -> Self {
        Self { caster: caster.to_owned(), mountpoint: mountpoint.to_owned() }
    }

    /// Whether a user may mean this stream by `typed`: `CASTER/MOUNTPOINT`, or the mountpoint.
    pub fn is_called(&self, typed: &str) -> bool {
        let before_mountpoint = typed.strip_suffix(&self.mountpoint);
        before_mountpoint
            .is_some_and(|rest| rest.is_empty() || rest.strip_suffix('/') == Some(&self.caster))
    }

    /// The ways in which a user may name it.
    pub fn spellings(&self) -> [String; 2] {
        [self.to_string(), self.mountpoint.clone()]
    }

    /// The one of `known` that `typed` means, if any.
    pub fn pick<'a>(
        typed: &str,
        known: impl Iterator<Item = &'a Self>,
    ) -> anyhow::Result<Option<&'a Self>> {
        let mut meant: BTreeSet<_> = known.filter(|name| name.is_called(typed)).collect();
        let choices: Vec<_> = meant.iter().map(ToString::to_string).collect();
        anyhow::ensure!(
            meant.len() <= 1,
            "several casters have {typed}; name one of {}",
            choices.join(", ")
        );
        Ok(meant.pop_first())
    }
}

impl fmt::Display for StreamName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.caster, self.mountpoint)
    }
}

/// The journal stores a state by its position here, so new ones go at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Connecting,
    /// Valid frames arrive.
    Up,
    /// We stopped reading, which is no fault of the stream's.
    Stopped,
    Unreachable,
    TlsFailed,
    ProxyFailed,
    NoReply,
    Unauthorized,
    Forbidden,
    Banned,
    UnknownMountpoint,
    Unavailable,
    Rejected,
    BadRedirect,
    BadReply,
    Silent,
    NotRtcm,
    Closed,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
