//! The frames of each epoch, made when first asked for and then shared.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use rtkmon_core::rtcm::EncodeError;
use rtkmon_core::time::{LeapSeconds, Timestamp};

use super::Replay;
use super::receiver::Receiver;

/// Streams that lag further behind the others have their epochs encoded again.
const KEPT_EPOCHS: usize = 32;

pub(super) enum Origin {
    Receiver(Receiver),
    Replay(Arc<Replay>),
}

/// Epochs are numbered from the caster's start.
pub(super) struct Feed {
    origin: Origin,
    start: Timestamp,
    leaps: LeapSeconds,
    recent: Mutex<[Option<(u64, Bytes)>; KEPT_EPOCHS]>,
}

impl Feed {
    pub(super) fn new(origin: Origin, start: Timestamp, leaps: LeapSeconds) -> Self {
        let start = Timestamp::from_millis(start.as_millis() / 1000 * 1000);
        Self { origin, start, leaps, recent: Mutex::default() }
    }

    /// The first epoch that is at most `latency` old at `now`.
    pub(super) fn first_due(&self, now: Timestamp, latency: Duration) -> u64 {
        let offset_ms = (now.as_millis() - (self.start + latency).as_millis()).max(0);
        match &self.origin {
            Origin::Receiver(_) => offset_ms.unsigned_abs().div_ceil(1000),
            Origin::Replay(replay) => replay.number_from(offset_ms),
        }
    }

    /// How long after the start an epoch is.
    pub(super) fn elapsed(&self, number: u64) -> Duration {
        match &self.origin {
            Origin::Receiver(_) => Duration::from_secs(number),
            Origin::Replay(replay) => {
                Duration::from_millis(replay.offset_ms(number).unsigned_abs())
            }
        }
    }

    pub(super) fn epoch(&self, number: u64) -> Timestamp {
        self.start + self.elapsed(number)
    }

    pub(super) fn frames(&self, number: u64) -> Result<Bytes, EncodeError> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = &mut recent[number as usize % KEPT_EPOCHS];
        if let Some((_, frames)) = slot.as_ref().filter(|(kept, _)| *kept == number) {
            return Ok(frames.clone());
        }
        let frames = match &self.origin {
            Origin::Receiver(receiver) => receiver.frames(self.epoch(number), &self.leaps)?,
            Origin::Replay(replay) => replay.frames(number, self.epoch(number), &self.leaps),
        };
        Ok(slot.insert((number, frames.into())).1.clone())
    }

    /// Each message number, with its interval in seconds where that is fixed.
    pub(super) fn schedule(&self) -> Vec<(u16, Option<i64>)> {
        match &self.origin {
            Origin::Receiver(receiver) => receiver.schedule(),
            Origin::Replay(replay) => replay.numbers().map(|number| (number, None)).collect(),
        }
    }
}
