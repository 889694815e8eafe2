//! What can go wrong between a station and its clients.

use std::ops::Range;
use std::time::Duration;

use bytes::Bytes;

pub(super) const EXTRA_LATENCY: Duration = Duration::from_secs(4);
pub(super) const DROP_AFTER: Duration = Duration::from_secs(12);
/// Long enough for a client that waits 20 s to give up.
const SILENT_SECONDS: Range<u64> = 8..33;
const CORRUPT_EVERY: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Fault {
    /// Every epoch comes 4 s later than it should
    Late,
    /// Nothing is sent from 8 s to 33 s of each minute since the start
    Silent,
    /// Each connection is closed after 12 s
    Drop,
    /// In every third epoch, a frame has a wrong CRC
    Corrupt,
    /// Random bytes come in place of the frames
    Garbage,
    /// Every login is refused
    Refused,
    /// The mountpoint is unknown, and missing from the sourcetable
    Offline,
}

impl Fault {
    /// What arrives of the frames of epoch `number`, which is `elapsed` after the caster's start.
    pub(super) fn spoil(self, frames: Bytes, number: u64, elapsed: Duration) -> Bytes {
        match self {
            Self::Silent if SILENT_SECONDS.contains(&(elapsed.as_secs() % 60)) => Bytes::new(),
            Self::Corrupt if number.is_multiple_of(CORRUPT_EVERY) => {
                let mut damaged = Vec::from(frames);
                let first = rtkmon_core::rtcm::frames(&damaged).next();
                if let Some(len) = first.map(|frame| frame.as_bytes().len()) {
                    damaged[len / 2] ^= 0x10;
                }
                damaged.into()
            }
            Self::Garbage => {
                let mut random = fastrand::Rng::with_seed(number);
                frames.iter().map(|_| random.u8(..)).collect()
            }
            _ => frames,
        }
    }
}
