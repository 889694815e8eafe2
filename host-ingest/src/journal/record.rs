//! Records, and how they are framed: a mark, a 24-bit length, a CRC-32, then `postcard`.

use std::ops::Range;

use rtkmon_core::time::Timestamp;
use serde::{Deserialize, Serialize};

use super::SegmentName;
use crate::stream::{State, StreamName};

const MARK: u8 = 0xA7;
const HEADER_LEN: usize = 8;
const MAX_BODY_LEN: usize = (1 << 24) - 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Record<'a> {
    /// In UTC. For a frame, when its last byte arrived.
    pub at: Timestamp,
    pub entry: Entry<'a>,
}

/// Stored by position, so new variants go at the end. A `stream` is a number that
/// [`Entry::Stream`] gave it earlier in the same segment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Entry<'a> {
    Frame {
        stream: u32,
        #[serde(with = "serde_bytes")]
        bytes: &'a [u8],
    },
    Stream {
        stream: u32,
        caster: &'a str,
        mountpoint: &'a str,
    },
    /// The connection's state or its cause changed.
    Link {
        stream: u32,
        state: State,
        cause: &'a str,
    },
    Noise {
        stream: u32,
        skipped_bytes: u64,
        crc_failures: u64,
    },
    /// The reader is alive, so that silence can be told from our own absence.
    Tick,
    Sourcetable {
        caster: &'a str,
        text: &'a str,
    },
    /// Something about the monitor itself, from `since` in microseconds to the record's time.
    Event {
        since: i64,
        kind: &'a str,
        severity: Severity,
        message: &'a str,
    },
    /// A segment was deleted that may not have been loaded. It covered `from` to `until`, in
    /// microseconds.
    Evicted {
        segment: SegmentName,
        len: u64,
        from: i64,
        until: i64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Info,
    Warning,
    Critical,
}

impl Entry<'_> {
    pub fn stream(&self) -> Option<u32> {
        match *self {
            Self::Frame { stream, .. }
            | Self::Stream { stream, .. }
            | Self::Link { stream, .. }
            | Self::Noise { stream, .. } => Some(stream),
            _ => None,
        }
    }

    pub(super) fn declaration(&self) -> Option<(u32, StreamName)> {
        let Self::Stream { stream, caster, mountpoint } = *self else { return None };
        Some((stream, StreamName::new(caster, mountpoint)))
    }
}

impl Record<'_> {
    /// Appends the record, less its checksum, which [`seal`] fills in. One that is too long for
    /// the format is left out.
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend([0; HEADER_LEN]);
        postcard::to_io(&(self.at.as_micros(), &self.entry), &mut *out)
            .expect("a Vec takes any write");
        match out.len() - start - HEADER_LEN {
            len @ ..=MAX_BODY_LEN => out[start..][..4]
                .copy_from_slice(&((len as u32) << 8 | u32::from(MARK)).to_le_bytes()),
            _ => out.truncate(start),
        }
    }
}

/// Fills in the checksums of the records at the front of `batch`, up to the first that reaches
/// `limit`, and returns their length.
pub(super) fn seal(batch: &mut [u8], segment: &SegmentName, limit: usize) -> usize {
    let (checksum, mut at) = (Checksum::of(segment), 0);
    while let Some(len) = claimed_len(&batch[at..]).filter(|_| at < limit) {
        let (header, body) = batch[at..at + len].split_at_mut(HEADER_LEN);
        header[4..].copy_from_slice(&checksum.over(body));
        at += len;
    }
    at
}

fn claimed_len(bytes: &[u8]) -> Option<usize> {
    let word = u32::from_le_bytes(*bytes.first_chunk()?);
    (word as u8 == MARK).then_some(HEADER_LEN + (word >> 8) as usize)
}

/// Seeded by the segment's identity, so neither a stale disk block nor bytes inside a frame can
/// pass for a record.
struct Checksum(crc32fast::Hasher);

impl Checksum {
    fn of(segment: &SegmentName) -> Self {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(segment.journal.as_bytes());
        hasher.update(&segment.number.to_le_bytes());
        Self(hasher)
    }

    fn over(&self, body: &[u8]) -> [u8; 4] {
        let mut hasher = self.0.clone();
        hasher.update(body);
        hasher.finalize().to_le_bytes()
    }
}

#[derive(Debug, PartialEq)]
pub enum Item<'a> {
    Record(Record<'a>),
    /// These bytes of the segment hold no valid record.
    Damaged(Range<u64>),
}

/// Reads a part of a segment.
pub struct Records<'a> {
    bytes: &'a [u8],
    offset: u64,
    /// Whether the segment has ended, so that a cut record at its end will never be completed.
    is_final: bool,
    checksum: Checksum,
}

impl<'a> Records<'a> {
    pub(super) fn new(segment: &SegmentName, bytes: &'a [u8], offset: u64, is_final: bool) -> Self {
        Self { bytes, offset, is_final, checksum: Checksum::of(segment) }
    }

    /// Where in the segment the next item starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    fn parse(&self, bytes: &'a [u8]) -> Option<(Record<'a>, usize)> {
        let (header, body) = bytes.get(..claimed_len(bytes)?)?.split_at(HEADER_LEN);
        if header[4..] != self.checksum.over(body) {
            return None;
        }
        let (micros, entry) = postcard::from_bytes(body).ok()?;
        Some((Record { at: Timestamp::from_micros(micros), entry }, HEADER_LEN + body.len()))
    }

    fn advance(&mut self, len: usize) -> Range<u64> {
        self.bytes = &self.bytes[len..];
        self.offset += len as u64;
        self.offset - len as u64..self.offset
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Item<'a>;

    fn next(&mut self) -> Option<Item<'a>> {
        if let Some((record, len)) = self.parse(self.bytes) {
            self.advance(len);
            return Some(Item::Record(record));
        }
        // Bytes are damaged once a valid record follows them. Until then, they may be being
        // written.
        let next_valid = (1..self.bytes.len()).find(|&at| self.parse(&self.bytes[at..]).is_some());
        let len = next_valid.or(Some(self.bytes.len()).filter(|&len| self.is_final && len > 0))?;
        Some(Item::Damaged(self.advance(len)))
    }
}
