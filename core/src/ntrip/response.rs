//! A whole reply: its head, then its body or the words of its refusal.

use core::time::Duration;

use super::chunked::Dechunker;
use super::head::{Head, HeadParser};
use super::{Failure, REPLY_TIMEOUT};
use crate::time::Timestamp;

/// How long to wait for the text that explains a refusal.
const EXPLANATION_TIMEOUT: Duration = Duration::from_millis(500);
/// How much of an error page to search for words.
const MAX_EXPLANATION_LEN: usize = 16 << 10;

/// Parses a caster's or a proxy's reply, split at any point.
#[derive(Clone, Debug)]
pub struct Response {
    parser: HeadParser,
    accepted: bool,
    body: Body,
    explanation_len: usize,
    deadline: Timestamp,
}

/// A piece of a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part<'i> {
    /// The request was granted. This comes once, before any data.
    Accepted,
    /// Some of the body, without chunking.
    Data(&'i [u8]),
}

#[derive(Clone, Copy, Debug)]
enum Body {
    NotBegun,
    Raw,
    Chunked(Dechunker),
}

impl Response {
    /// Awaits the reply to a request that was sent at `now`.
    pub fn new(now: Timestamp) -> Self {
        Self {
            parser: HeadParser::default(),
            accepted: false,
            body: Body::NotBegun,
            explanation_len: 0,
            deadline: now + REPLY_TIMEOUT,
        }
    }

    /// For a plain TCP stream, which is all body.
    pub(super) fn without_head(now: Timestamp) -> Self {
        Self { accepted: true, body: Body::Raw, ..Self::new(now) }
    }

    /// Takes the next part from the front of `input`. `None` means that `input` is used up.
    /// The last chunk of a chunked body gives [`Failure::Closed`].
    pub fn handle_input<'i>(
        &mut self,
        input: &mut &'i [u8],
        now: Timestamp,
    ) -> Result<Option<Part<'i>>, Failure> {
        if matches!(self.body, Body::NotBegun) {
            self.parser.handle_input(input)?;
            if !self.parser.has_verdict() {
                return Ok(None);
            }
        }
        if let Some(refusal) = self.parser.head.refusal {
            self.deadline = self.deadline.min(now + EXPLANATION_TIMEOUT);
            return if self.read_explanation(input) { Err(refusal) } else { Ok(None) };
        }
        if !core::mem::replace(&mut self.accepted, true) {
            return Ok(Some(Part::Accepted));
        }
        Ok(self.read_body(input)?.map(Part::Data))
    }

    /// As `handle_input`, when a mountpoint was asked for, so that a sourcetable is a refusal.
    pub(super) fn handle_stream_input<'i>(
        &mut self,
        input: &mut &'i [u8],
        now: Timestamp,
    ) -> Result<Option<Part<'i>>, Failure> {
        let part = self.handle_input(input, now);
        // After `ICY`, the header that says so may come later than the acceptance.
        let is_granted = self.parser.has_verdict() && self.head().refusal.is_none();
        if is_granted && self.head().is_sourcetable() {
            Err(Failure::UnknownMountpoint)
        } else {
            part
        }
    }

    /// When to give up on a reply that has not been accepted, and call
    /// [`handle_end`](Self::handle_end).
    pub fn poll_deadline(&self) -> Option<Timestamp> {
        (!self.accepted).then_some(self.deadline)
    }

    /// What it means that nothing more will come.
    pub fn handle_end(&mut self) -> Failure {
        if self.accepted {
            return Failure::Closed;
        }
        self.parser.handle_end()
    }

    /// The headers so far.
    pub fn head(&self) -> &Head {
        &self.parser.head
    }

    /// The status line and, after a refusal, the start of its text: at most 200 printable ASCII
    /// characters, without markup.
    pub fn words(&self) -> &str {
        self.parser.words.as_str()
    }

    /// Returns whether there is no more to wait for.
    fn read_explanation(&mut self, input: &mut &[u8]) -> bool {
        loop {
            let expected = self.head().content_length.unwrap_or(usize::MAX);
            let wanted = expected.min(MAX_EXPLANATION_LEN).saturating_sub(self.explanation_len);
            if (wanted == 0 && self.parser.is_done()) || self.parser.words.is_full() {
                return true;
            }
            match self.read_body(input) {
                Ok(Some(text)) => {
                    self.parser.words.extend(&text[..text.len().min(wanted)]);
                    self.explanation_len += text.len();
                }
                Ok(None) => return false,
                Err(_) => return true,
            }
        }
    }

    fn read_body<'i>(&mut self, input: &mut &'i [u8]) -> Result<Option<&'i [u8]>, Failure> {
        if matches!(self.body, Body::NotBegun) {
            if let Some(row) = self.parser.overrun() {
                self.body = Body::Raw;
                return Ok(Some(row));
            }
            // Some casters declare chunks and then send none.
            self.body = match input.first() {
                None => return Ok(None),
                Some(byte) if self.head().chunked && may_start_size_line(*byte) => {
                    Body::Chunked(Dechunker::START)
                }
                Some(_) => Body::Raw,
            };
        }
        match &mut self.body {
            Body::Chunked(chunks) => match chunks.handle_input(input)? {
                None if matches!(chunks, Dechunker::Ended) => Err(Failure::Closed),
                data => Ok(data),
            },
            _ => Ok(Some(core::mem::take(input)).filter(|data| !data.is_empty())),
        }
    }
}

fn may_start_size_line(byte: u8) -> bool {
    byte.is_ascii_hexdigit() || byte == b'\r' || byte == b'\n'
}
