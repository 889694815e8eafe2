//! One connection that reads a stream, from the request to its end.

use core::time::Duration;

use super::{Failure, Foreign, Part, Response, Sniffer};
use crate::rtcm::{Framer, FramerCounts, Received};
use crate::time::Timestamp;

/// More bytes than this between two valid frames end the connection.
const MAX_JUNK_LEN: usize = 1 << 20;

/// Reads a stream from a caster, or from a plain TCP port.
///
/// 1. Send [`Request::write_get`](super::Request::write_get), and make a `Client`.
/// 2. For each piece that arrives, call [`handle_input`](Self::handle_input).
/// 3. At [`poll_deadline`](Self::poll_deadline), call [`handle_timeout`](Self::handle_timeout).
/// 4. When the connection closes or fails, call [`handle_end`](Self::handle_end).
///
/// After any [`Failure`], the connection is over.
///
/// ```
/// use core::time::Duration;
/// use rtkmon_core::ntrip::{Client, Event, Failure};
/// use rtkmon_core::time::Timestamp;
///
/// let now = Timestamp::default();
/// let mut client = Client::new(now, Duration::from_secs(20));
/// let mut frames = 0;
/// for piece in [&b"ICY 200 OK\r\n\xD3\x00"[..], b"\x00\x47\xEA\x4B"] {
///     client.handle_input(piece, now, |event| {
///         frames += u32::from(matches!(event, Event::Frame(_)));
///     })?;
/// }
/// assert_eq!(frames, 1);
/// assert_eq!(client.handle_end(|_| {}), Failure::Closed);
/// # Ok::<(), Failure>(())
/// ```
#[derive(Clone, Debug)]
pub struct Client {
    response: Response,
    framer: Framer,
    patience: Patience,
    /// When the last frame came, or else the reply.
    heard_at: Timestamp,
    first_frame_at: Option<Timestamp>,
    /// Frames within a second of each other are one burst.
    bursts: u32,
    burst_at: Timestamp,
    /// What came since the last frame.
    junk: Sniffer,
    /// The framer's count of skipped bytes when the last frame came.
    skipped_before: u64,
}

/// Something that the input brought.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// The caster granted the request. If it needs a position, send one now. The stream is not
    /// up until a frame comes.
    Accepted,
    /// A valid frame.
    Frame(Received<'a>),
}

/// How a connection fared, for [`Redial`](super::Redial).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spell {
    /// From the first valid frame to the last.
    pub length: Duration,
}

/// How long a stream may go without a frame. A `Duration` converts to a fixed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Patience {
    /// For a stream that has shown that it sends often.
    pub least: Duration,
    /// Until its rhythm is known, and for a slow one.
    pub most: Duration,
}

impl From<Duration> for Patience {
    fn from(fixed: Duration) -> Self {
        Self { least: fixed, most: fixed }
    }
}

impl Client {
    /// A client whose request was sent at `now`. It gives up after `patience` without a frame.
    pub fn new(now: Timestamp, patience: impl Into<Patience>) -> Self {
        Self {
            response: Response::new(now),
            framer: Framer::new(),
            patience: patience.into(),
            heard_at: now,
            first_frame_at: None,
            bursts: 0,
            burst_at: now,
            junk: Sniffer::default(),
            skipped_before: 0,
        }
    }

    /// A client for a port that sends RTCM at once, without NTRIP.
    pub fn without_handshake(now: Timestamp, patience: impl Into<Patience>) -> Self {
        Self { response: Response::without_head(now), ..Self::new(now, patience) }
    }

    /// Takes a piece that arrived at `now`.
    pub fn handle_input(
        &mut self,
        mut input: &[u8],
        now: Timestamp,
        mut on_event: impl FnMut(Event<'_>),
    ) -> Result<(), Failure> {
        loop {
            match self.response.handle_stream_input(&mut input, now) {
                Ok(None) => return Ok(()),
                Ok(Some(Part::Accepted)) => {
                    self.heard_at = now;
                    on_event(Event::Accepted);
                }
                Ok(Some(Part::Data(data))) => self.read_data(data, now, &mut on_event)?,
                Err(failure) => return Err(self.conclude(failure, on_event)),
            }
        }
    }

    /// When to call [`handle_timeout`](Self::handle_timeout). While frames flow it seldom moves
    /// earlier, so a timer need not be set again for each.
    pub fn poll_deadline(&self) -> Timestamp {
        self.response.poll_deadline().unwrap_or(self.heard_at + self.patience())
    }

    fn patience(&self) -> Duration {
        let Patience { least, most } = self.patience;
        if self.bursts < 3 {
            return most;
        }
        (self.spell().length / (self.bursts - 1) * 5 / 2).max(least).min(most)
    }

    /// Fails if the deadline has passed.
    pub fn handle_timeout(
        &mut self,
        now: Timestamp,
        on_event: impl FnMut(Event<'_>),
    ) -> Result<(), Failure> {
        if now < self.poll_deadline() {
            return Ok(());
        }
        // What the framer still holds may be the start of a frame, and is no sign of other data.
        let saw_junk = self.counts().skipped_bytes > self.skipped_before;
        let failure = match self.response.handle_end() {
            Failure::Closed if saw_junk => Failure::NotRtcm(Foreign::Unknown),
            Failure::Closed => Failure::Silent,
            unanswered => unanswered,
        };
        Err(self.conclude(failure, on_event))
    }

    /// Gives out any frames that were still held back, and says what the end means.
    pub fn handle_end(&mut self, on_event: impl FnMut(Event<'_>)) -> Failure {
        let failure = self.response.handle_end();
        self.conclude(failure, on_event)
    }

    /// The reply's headers, and the caster's words.
    pub fn response(&self) -> &Response {
        &self.response
    }

    /// Frames, CRC failures and skipped bytes on this connection.
    pub fn counts(&self) -> FramerCounts {
        self.framer.counts()
    }

    /// How the connection has fared.
    pub fn spell(&self) -> Spell {
        let length = self.first_frame_at.map(|first| between(first, self.heard_at));
        Spell { length: length.unwrap_or_default() }
    }

    fn read_data(
        &mut self,
        data: &[u8],
        now: Timestamp,
        mut on_event: impl FnMut(Event<'_>),
    ) -> Result<(), Failure> {
        let before = self.framer.counts().frames;
        // Before the framer, or a frame further on in the same piece would hide a document.
        if before == 0 {
            self.junk.handle_input(data);
            if matches!(self.junk.verdict(), Foreign::WebPage | Foreign::Sourcetable) {
                return Err(self.conclude(Failure::NotRtcm(Foreign::Unknown), on_event));
            }
        }
        let mut rest = data;
        while let Some(received) = self.framer.handle_input(&mut rest, now) {
            on_event(Event::Frame(received));
        }
        if self.framer.counts().frames > before {
            self.note_frames(now);
        } else if before > 0 {
            self.junk.handle_input(data);
        }
        if self.junk.seen() > MAX_JUNK_LEN {
            return Err(self.conclude(Failure::NotRtcm(Foreign::Unknown), on_event));
        }
        Ok(())
    }

    fn note_frames(&mut self, now: Timestamp) {
        if self.bursts == 0 || between(self.burst_at, now) >= Duration::from_secs(1) {
            (self.bursts, self.burst_at) = (self.bursts.saturating_add(1), now);
        }
        self.first_frame_at.get_or_insert(now);
        self.heard_at = now;
        self.junk = Sniffer::default();
        self.skipped_before = self.counts().skipped_bytes;
    }

    fn conclude(&mut self, failure: Failure, mut on_event: impl FnMut(Event<'_>)) -> Failure {
        while let Some(received) = self.framer.handle_end() {
            on_event(Event::Frame(received));
        }
        let only_junk = self.framer.counts().frames == 0 && self.junk.seen() > 0;
        match failure {
            Failure::Closed if !only_junk => failure,
            Failure::Closed | Failure::NotRtcm(_) => match self.junk.verdict() {
                Foreign::Sourcetable if only_junk => Failure::UnknownMountpoint,
                foreign => Failure::NotRtcm(foreign),
            },
            _ => failure,
        }
    }
}

fn between(earlier: Timestamp, later: Timestamp) -> Duration {
    Duration::from_micros(later.micros_since(earlier).try_into().unwrap_or(0))
}
