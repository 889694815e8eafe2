//! Finds frames in a byte stream that is split at any point and may hold anything in between.

use heapless::Vec;

use super::frame::{Frame, HEADER_LEN, MAX_FRAME_LEN, PREAMBLE, announced_len, crc_holds};
use crate::time::Timestamp;

/// Finds frames in a stream.
///
/// Call [`handle_input`](Self::handle_input) until it returns `None` for each piece that arrives,
/// and [`handle_end`](Self::handle_end) until it returns `None` when the stream ends. A frame
/// that lies within one piece is lent from it without a copy.
///
/// ```
/// use rtkmon_core::{rtcm::Framer, time::Timestamp};
///
/// let mut framer = Framer::new();
/// let mut sizes = Vec::new();
/// for (micros, mut piece) in [(1, &b"$GNGGA\xD3\x00"[..]), (2, b"\x00\x47\xEA\x4B")] {
///     while let Some(received) = framer.handle_input(&mut piece, Timestamp::from_micros(micros)) {
///         sizes.push((received.frame.as_bytes().len(), received.at.as_micros()));
///     }
/// }
/// assert_eq!(sizes, [(6, 2)]);
/// assert_eq!(framer.counts().skipped_bytes, 6);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Framer {
    scanner: Scanner,
    held: Held,
}

/// A frame, and when its last byte arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Received<'a> {
    /// The frame.
    pub frame: Frame<'a>,
    /// Earlier than the latest input if a false header held the frame back.
    pub at: Timestamp,
}

/// What a [`Framer`] has seen so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FramerCounts {
    /// Valid frames, fillers included.
    pub frames: u64,
    /// Frames with a wrong CRC that border on another frame. A stray `0xD3` in other data does
    /// not count.
    pub crc_failures: u64,
    /// Bytes outside valid frames.
    pub skipped_bytes: u64,
}

impl Framer {
    /// A framer at the start of a stream.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes bytes from the front of `input`, which arrived at `now`, up to the end of the next
    /// frame. `None` means that `input` is used up.
    #[inline]
    pub fn handle_input<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Timestamp,
    ) -> Option<Received<'a>> {
        let found = self.find(input, now)?;
        Some(self.lend(found))
    }

    /// Returns the frames that a false header was still holding back when the stream ended.
    pub fn handle_end(&mut self) -> Option<Received<'_>> {
        let (skipped, len) = self.scanner.scan_complete(self.held.bytes());
        self.held.discard(skipped);
        Some(self.held.take(len?))
    }

    /// What has been seen so far.
    pub fn counts(&self) -> FramerCounts {
        self.scanner.counts
    }

    /// The search half of `handle_input`. It borrows nothing from `self`, so that a caller can
    /// loop over several inputs and still return the frame.
    #[inline]
    pub(crate) fn find<'i>(&mut self, input: &mut &'i [u8], now: Timestamp) -> Option<Found<'i>> {
        while !self.held.bytes().is_empty() {
            let (skipped, outcome) = self.scanner.scan(self.held.bytes());
            self.held.discard(skipped);
            match outcome {
                Scan::Frame { len } => return Some(Found::Held { len }),
                Scan::Incomplete { .. } if input.is_empty() => return None,
                // Taking no more than the candidate needs leads back to the path without copies.
                Scan::Incomplete { missing } => {
                    let (taken, rest) = input.split_at(missing.min(input.len()));
                    self.held.extend(taken, now);
                    *input = rest;
                }
            }
        }
        let (skipped, outcome) = self.scanner.scan(input);
        let candidate = &input[skipped..];
        if let Scan::Frame { len } = outcome {
            let (frame, rest) = candidate.split_at(len);
            *input = rest;
            return Some(Found::InInput(Received {
                frame: Frame::already_checked(frame),
                at: now,
            }));
        }
        self.held.extend(candidate, now);
        *input = &[];
        None
    }

    #[inline]
    pub(crate) fn lend<'a>(&'a mut self, found: Found<'a>) -> Received<'a> {
        match found {
            Found::InInput(received) => received,
            Found::Held { len } => self.held.take(len),
        }
    }
}

#[must_use = "the frame stays in the framer until it is lent"]
pub(crate) enum Found<'i> {
    InInput(Received<'i>),
    Held { len: usize },
}

/// The frames of a recording that is whole in memory.
pub fn frames(mut recording: &[u8]) -> impl Iterator<Item = Frame<'_>> {
    let mut scanner = Scanner::default();
    core::iter::from_fn(move || {
        let (skipped, len) = scanner.scan_complete(recording);
        recording = &recording[skipped..];
        recording.split_off(..len?).map(Frame::already_checked)
    })
}

enum Scan {
    Frame { len: usize },
    Incomplete { missing: usize },
}

/// The search itself. Offsets count from the start of the stream.
#[derive(Clone, Debug, Default)]
struct Scanner {
    counts: FramerCounts,
    offset: u64,
    valid_end: Option<u64>,
    /// Where the last counted damaged frame claimed to end.
    damaged_end: Option<u64>,
    /// Where a failed candidate among other data claimed to end. If a frame starts just there,
    /// the candidate was a damaged frame.
    suspect_end: Option<u64>,
}

impl Scanner {
    /// Returns how many bytes were skipped, and what follows them.
    #[inline]
    fn scan(&mut self, bytes: &[u8]) -> (usize, Scan) {
        let mut skipped = 0;
        loop {
            let junk = bytes[skipped..].iter().take_while(|&&byte| byte != PREAMBLE).count();
            skipped += self.skip(junk);
            let candidate = &bytes[skipped..];
            let Some(len) = announced_len(candidate) else {
                let missing = if candidate.is_empty() { 0 } else { HEADER_LEN - candidate.len() };
                return (skipped, Scan::Incomplete { missing });
            };
            // The reserved bits may one day be used, so they only serve to find the first frame.
            if candidate[1] >> 2 == 0 || self.valid_end == Some(self.offset) {
                let Some(frame) = candidate.get(..len) else {
                    return (skipped, Scan::Incomplete { missing: len - candidate.len() });
                };
                if crc_holds(frame) {
                    self.accept(len);
                    return (skipped, Scan::Frame { len });
                }
                self.reject(len);
            }
            skipped += self.skip(1);
        }
    }

    /// As `scan`, when no more bytes will come.
    #[inline]
    fn scan_complete(&mut self, bytes: &[u8]) -> (usize, Option<usize>) {
        let mut skipped = 0;
        while skipped < bytes.len() {
            let (more, outcome) = self.scan(&bytes[skipped..]);
            skipped += more;
            match outcome {
                Scan::Frame { len } => return (skipped, Some(len)),
                Scan::Incomplete { .. } => skipped += self.skip((bytes.len() - skipped).min(1)),
            }
        }
        (skipped, None)
    }

    fn skip(&mut self, len: usize) -> usize {
        self.offset += len as u64;
        self.counts.skipped_bytes += len as u64;
        len
    }

    fn accept(&mut self, len: usize) {
        self.counts.crc_failures += u64::from(self.suspect_end == Some(self.offset));
        self.counts.frames += 1;
        self.offset += len as u64;
        (self.valid_end, self.damaged_end, self.suspect_end) = (Some(self.offset), None, None);
    }

    fn reject(&mut self, len: usize) {
        let (start, end) = (Some(self.offset), Some(self.offset + len as u64));
        if start == self.valid_end || start == self.damaged_end {
            self.counts.crc_failures += 1;
            self.damaged_end = end;
        } else if start >= self.suspect_end.max(self.damaged_end) {
            self.suspect_end = end;
        }
    }
}

/// The bytes of an unfinished candidate, and when they arrived.
#[derive(Clone, Debug, Default)]
struct Held {
    buffer: Vec<u8, MAX_FRAME_LEN>,
    start: usize,
    arrivals: Vec<Arrival, 16>,
}

/// The bytes before `end`, back to the previous arrival's, came at `at`.
#[derive(Clone, Copy, Debug)]
struct Arrival {
    end: usize,
    at: Timestamp,
}

impl Held {
    fn bytes(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    fn discard(&mut self, len: usize) {
        self.start += len;
    }

    fn take(&mut self, len: usize) -> Received<'_> {
        let range = self.start..self.start + len;
        self.start = range.end;
        let last_byte = self.arrivals.iter().find(|arrival| arrival.end >= range.end);
        let at = last_byte.expect("every held byte has an arrival").at;
        Received { frame: Frame::already_checked(&self.buffer[range]), at }
    }

    fn extend(&mut self, bytes: &[u8], at: Timestamp) {
        if bytes.is_empty() {
            return;
        }
        self.compact();
        self.buffer.extend_from_slice(bytes).expect("a candidate is at most one frame long");
        if self.arrivals.last().is_some_and(|last| last.at == at) {
            self.arrivals.pop();
        } else if self.arrivals.is_full() {
            self.merge_closest_arrivals();
        }
        self.arrivals.push(Arrival { end: self.buffer.len(), at }).expect("room was made");
    }

    fn compact(&mut self) {
        let start = core::mem::take(&mut self.start);
        self.buffer.drain(..start);
        self.arrivals.retain_mut(|arrival| {
            arrival.end = arrival.end.saturating_sub(start);
            arrival.end > 0
        });
    }

    fn merge_closest_arrivals(&mut self) {
        let gap = |pair: &[Arrival]| pair[1].at.as_micros().abs_diff(pair[0].at.as_micros());
        let closest = self.arrivals.windows(2).enumerate().min_by_key(|(_, pair)| gap(pair));
        self.arrivals.remove(closest.map_or(0, |(earlier, _)| earlier));
    }
}
