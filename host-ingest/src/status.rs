//! How a stream is doing now, from its journal records.

use std::collections::{HashSet, VecDeque};

use rtkmon_core::gnss::Satellite;
use rtkmon_core::rtcm::{Frame, Message};
use rtkmon_core::time::{LeapSeconds, Timestamp};

use crate::journal::{Entry, Record};
use crate::stream::State;

const RATE_WINDOW_MICROS: i64 = 5_000_000;

pub struct Status {
    pub state: State,
    pub cause: String,
    pub crc_failures: u64,
    /// Of the latest message with an epoch.
    pub latency_s: Option<f64>,
    pub last_frame_at: Option<Timestamp>,
    epoch: Option<Timestamp>,
    satellites: HashSet<Satellite>,
    up_since: Timestamp,
    recent_frames: VecDeque<(Timestamp, usize)>,
}

impl Default for Status {
    fn default() -> Self {
        Self {
            state: State::Connecting,
            cause: String::new(),
            crc_failures: 0,
            latency_s: None,
            last_frame_at: None,
            epoch: None,
            satellites: HashSet::new(),
            up_since: Timestamp::default(),
            recent_frames: VecDeque::new(),
        }
    }
}

impl Status {
    pub fn handle(&mut self, record: &Record, leaps: &LeapSeconds) {
        match record.entry {
            Entry::Link { state, cause, .. } => {
                *self = Self {
                    state,
                    cause: cause.to_owned(),
                    crc_failures: self.crc_failures,
                    up_since: record.at,
                    ..Self::default()
                };
            }
            Entry::Noise { crc_failures, .. } => self.crc_failures += crc_failures,
            Entry::Frame { bytes, .. } => {
                self.last_frame_at = Some(record.at);
                self.recent_frames
                    .retain(|&(at, _)| record.at.micros_since(at) < RATE_WINDOW_MICROS);
                self.recent_frames.push_back((record.at, bytes.len()));
                if let Some(message) =
                    Frame::new_checked(bytes).ok().and_then(|frame| Message::decode(frame).ok())
                {
                    self.handle_message(&message, record.at, leaps);
                }
            }
            _ => {}
        }
    }

    /// In the latest epoch, over all of its messages.
    pub fn satellites(&self) -> Option<usize> {
        self.epoch.map(|_| self.satellites.len())
    }

    /// Over the last five seconds. `None` before the first frame.
    pub fn bytes_per_second(&self, now: Timestamp) -> Option<f64> {
        self.last_frame_at?;
        let is_recent = |at: Timestamp| now.micros_since(at) < RATE_WINDOW_MICROS;
        let bytes: usize =
            self.recent_frames.iter().filter(|&&(at, _)| is_recent(at)).map(|&(_, len)| len).sum();
        // A young connection has had one burst for each second that has begun.
        let seconds = (now.micros_since(self.up_since) / 1_000_000 + 1)
            .clamp(1, RATE_WINDOW_MICROS / 1_000_000);
        Some(bytes as f64 / seconds as f64)
    }

    fn handle_message(&mut self, message: &Message, at: Timestamp, leaps: &LeapSeconds) {
        let Some(epoch) = message.epoch().and_then(|epoch| epoch.resolve(at, leaps)) else {
            return;
        };
        self.latency_s = Some(at.seconds_since(epoch));
        if self.epoch.replace(epoch) != Some(epoch) {
            self.satellites.clear();
        }
        message.for_each_observation(|observation| {
            self.satellites.insert(observation.satellite);
        });
    }
}
