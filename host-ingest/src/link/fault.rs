use std::fmt;

use rtkmon_core::ntrip::{Failure, Response};

use crate::stream::State;

/// Why a connection failed or ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub state: State,
    /// One line for people.
    pub cause: String,
    /// `None` when something beneath NTRIP failed.
    pub failure: Option<Failure>,
    /// Where a redirect leads.
    pub(super) location: String,
}

impl Fault {
    pub(super) fn new(state: State, cause: impl Into<String>) -> Self {
        Self { state, cause: cause.into(), failure: None, location: String::new() }
    }

    pub(super) fn of_reply(failure: Failure, response: &Response) -> Self {
        let (state, quoted) = match failure {
            Failure::Unauthorized => (State::Unauthorized, true),
            Failure::Forbidden => (State::Forbidden, true),
            Failure::Banned => (State::Banned, true),
            Failure::UnknownMountpoint => (State::UnknownMountpoint, true),
            Failure::Unavailable => (State::Unavailable, true),
            Failure::Rejected | Failure::MountpointTaken => (State::Rejected, true),
            Failure::Redirected => (State::BadRedirect, true),
            Failure::NotNtrip => (State::BadReply, true),
            Failure::HeadTooLong | Failure::BadChunk => (State::BadReply, false),
            Failure::NoReply => (State::NoReply, false),
            Failure::Silent => (State::Silent, false),
            Failure::NotRtcm(_) => (State::NotRtcm, false),
            Failure::Closed => (State::Closed, false),
        };
        let cause = match response.words() {
            "" if failure == Failure::NotNtrip => {
                format!("{failure}; a TLS port needs https://, and a receiver's own port tcp://")
            }
            words if quoted && !words.is_empty() => format!("{failure} (\"{words}\")"),
            _ => failure.to_string(),
        };
        Self {
            state,
            cause,
            failure: Some(failure),
            location: response.head().location().to_owned(),
        }
    }

    /// Casters have been known to repeat the request in their error pages.
    pub(super) fn without<'a>(mut self, secrets: impl Iterator<Item = &'a str>) -> Self {
        if let Some((ours, theirs)) = self.cause.split_once('"') {
            let mut theirs = theirs.to_owned();
            for secret in secrets.filter(|secret| !secret.is_empty()) {
                theirs = theirs.replace(secret, "***");
            }
            self.cause = format!("{ours}\"{theirs}");
        }
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Fault {}
