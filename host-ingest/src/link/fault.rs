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

    /// Casters have been known to repeat the request in their error pages. Their text has been cut
    /// and cleaned, so any word goes that holds four bytes of a secret.
    pub(super) fn without<'a>(mut self, secrets: impl Iterator<Item = &'a str>) -> Self {
        let secrets = secrets.map(str::as_bytes).filter(|secret| !secret.is_empty());
        let parts: Vec<_> =
            secrets.flat_map(|secret| secret.windows(secret.len().min(4))).collect();
        let holds_part = |word: &str| {
            parts.iter().any(|part| word.as_bytes().windows(part.len()).any(|bytes| bytes == *part))
        };
        if let Some((ours, rest)) = self.cause.split_once('"')
            && let Some((theirs, ending)) = rest.rsplit_once('"')
        {
            let words: Vec<_> =
                theirs.split(' ').map(|word| if holds_part(word) { "***" } else { word }).collect();
            self.cause = format!("{ours}\"{}\"{ending}", words.join(" "));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_blanked_even_in_pieces() {
        let fault =
            Fault::new(State::Unauthorized, "refused (\"401 bad login u:Sommerhus-p -Fan -20\")");
        let cause = fault.without(["Sommerhus-på-Fanø-2024", ""].into_iter()).cause;
        assert_eq!(cause, "refused (\"401 bad login *** *** -20\")");
    }
}
