//! A recording cut into epochs, to be played in a loop as if it were live.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;
use rtkmon_core::gnss::System;
use rtkmon_core::ntrip::Sniffer;
use rtkmon_core::rtcm::{self, MAX_FRAME_LEN, Message};
use rtkmon_core::time::{LeapSeconds, Timestamp};

use crate::clock;

const DAY_MS: i64 = 86_400_000;
const MJD_OF_1970: i64 = 40_587;
/// A longer step is a clock's jump or a splice, and is not waited out.
const LONGEST_STEP_MS: i64 = 60_000;
const USUAL_STEP_MS: i64 = 1000;
/// A recording without epochs, such as one of ephemerides, is played at this many bytes a second.
const UNTIMED_LEN: usize = 1000;

pub struct Replay {
    bursts: Vec<Burst>,
    period_ms: i64,
    numbers: BTreeSet<u16>,
}

/// The frames of one epoch, and those without an epoch that follow them.
#[derive(Default)]
struct Burst {
    offset_ms: i64,
    frames: Vec<u8>,
}

impl Replay {
    pub fn new(recording: &[u8]) -> anyhow::Result<Self> {
        let mut bursts = vec![Burst::default()];
        let (mut pace, mut numbers) = (Pace::default(), BTreeSet::new());
        for frame in rtcm::frames(recording) {
            numbers.extend(frame.number());
            let last = &bursts[bursts.len() - 1];
            if let Ok(message) = Message::decode(frame) {
                pace.handle_message(&message);
            }
            if pace.latest.is_empty() && last.frames.len() >= UNTIMED_LEN {
                pace.offset_ms += USUAL_STEP_MS;
            }
            if pace.offset_ms > last.offset_ms {
                bursts.push(Burst { offset_ms: pace.offset_ms, frames: Vec::new() });
            }
            bursts.last_mut().expect("never empty").frames.extend(frame.as_bytes());
        }
        let mut sniffer = Sniffer::default();
        sniffer.handle_input(&recording[..recording.len().min(4096)]);
        ensure!(!numbers.is_empty(), "it is not RTCM 3: {}", sniffer.verdict());

        // The loop ends on a whole second, so that epochs on the second stay there.
        let steps = bursts.windows(2).map(|pair| pair[1].offset_ms - pair[0].offset_ms);
        let period_ms = pace.offset_ms + steps.min().unwrap_or(USUAL_STEP_MS);
        Ok(Self { bursts, period_ms: (period_ms + 999) / 1000 * 1000, numbers })
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = u16> {
        self.numbers.iter().copied()
    }

    /// When burst `number` is due, counted from the start and through every loop.
    pub(super) fn offset_ms(&self, number: u64) -> i64 {
        let len = self.bursts.len() as u64;
        (number / len) as i64 * self.period_ms + self.bursts[(number % len) as usize].offset_ms
    }

    /// The first burst that is due at `offset_ms` or later.
    pub(super) fn number_from(&self, offset_ms: i64) -> u64 {
        let within =
            self.bursts.partition_point(|each| each.offset_ms < offset_ms % self.period_ms);
        (offset_ms / self.period_ms) as u64 * self.bursts.len() as u64 + within as u64
    }

    pub(super) fn frames(&self, number: u64, utc: Timestamp, leaps: &LeapSeconds) -> Vec<u8> {
        let recorded = &self.bursts[(number % self.bursts.len() as u64) as usize].frames;
        let (mut frames, mut buffer) = (Vec::with_capacity(recorded.len()), [0; MAX_FRAME_LEN]);
        for frame in rtcm::frames(recorded) {
            let moved = match Message::decode(frame).ok().and_then(|sent| redated(sent, utc)) {
                Some(message) => message.encode(&mut buffer).unwrap_or(frame),
                None => rtcm::retime(frame, utc, leaps, &mut buffer),
            };
            frames.extend(moved.as_bytes());
        }
        frames
    }
}

/// `message` with its clock set to `utc`, if it is one that tells the date.
fn redated(mut message: Message, utc: Timestamp) -> Option<Message> {
    let (mjd, day_s) = match &mut message {
        Message::SystemParameters(message) => (&mut message.mjd, &mut message.day_s),
        Message::Notice(message) => (&mut message.mjd, &mut message.day_s),
        _ => return None,
    };
    *mjd = (utc.as_millis() / DAY_MS + MJD_OF_1970) as u16;
    *day_s = (utc.as_millis() % DAY_MS / 1000) as u32;
    Some(message)
}

/// Follows a recording's time. Each time scale is compared only with itself, since the leap
/// seconds between them depend on a date that may not be known. So is each kind of correction,
/// since biases can be hours older than the orbits beside them.
#[derive(Default)]
struct Pace {
    offset_ms: i64,
    /// Each one's last reading, and the offset that it was given.
    latest: BTreeMap<(System, Option<u16>), (i64, i64)>,
    epoch_ended: bool,
}

impl Pace {
    fn handle_message(&mut self, message: &Message) {
        let Some(epoch) = message.epoch() else { return };
        let correction = message.number().filter(|_| matches!(message, Message::Ssr(_)));
        let key = (epoch.scale(), correction);
        let ends_epoch = correction.is_none() && message.more_follow() == Some(false);
        let Some(reading) = clock::reading_ms(epoch) else { return };
        let ended = std::mem::replace(&mut self.epoch_ended, ends_epoch);
        match self.latest.get(&key) {
            // The recording began within an epoch.
            None if ended && self.offset_ms == 0 => self.offset_ms = USUAL_STEP_MS,
            None => {}
            Some(&(before, then_ms)) => {
                let step = (reading - before + DAY_MS / 2).rem_euclid(DAY_MS) - DAY_MS / 2;
                let step = match step {
                    _ if step.abs() > LONGEST_STEP_MS => USUAL_STEP_MS,
                    ..=0 => return,
                    _ => step,
                };
                self.offset_ms = self.offset_ms.max(then_ms + step);
            }
        }
        self.latest.insert(key, (reading, self.offset_ms));
    }
}
