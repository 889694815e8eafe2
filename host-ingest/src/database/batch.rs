//! What one transaction stores: frames by binary COPY, and rare things as JSON.

use std::collections::{HashMap, HashSet};

use deadpool_postgres::Transaction;
use rtkmon_core::rtcm::{Frame, Message, observation_rank};
use rtkmon_core::time::{LeapSeconds, Timestamp};
use serde_json::json;

use super::Notes;
use super::copy::{Copy, Destination, Row};
use crate::clock::calendar;

/// Unchanged station data refreshes its row this often.
const REFRESH_MICROS: u64 = 60_000_000;

/// What a session has told the database already. It only saves work, and is dropped with any
/// batch that is not committed.
#[derive(Default)]
pub struct Memory {
    observation_types: HashSet<(i32, u16)>,
    station_info: HashMap<(i32, u16), (Vec<u8>, Timestamp)>,
}

pub struct Batch<'a> {
    pub notes: Notes,
    rows: Copy,
    next_id: i64,
    store_observations: bool,
    leaps: &'a LeapSeconds,
    memory: &'a mut Memory,
}

impl<'a> Batch<'a> {
    /// `first_id` starts a range that was reserved for as many frames as will be added, and
    /// `frame_bytes` is about their size.
    pub fn new(
        destination: Destination,
        (first_id, frame_bytes): (i64, usize),
        store_observations: bool,
        leaps: &'a LeapSeconds,
        memory: &'a mut Memory,
    ) -> Self {
        let rows = Copy::new(destination, frame_bytes * 3 / 2);
        Self { notes: Notes::default(), rows, next_id: first_id, store_observations, leaps, memory }
    }

    /// The frame's epoch is the one nearest to `at`.
    pub fn add_frame(&mut self, stream_id: i32, at: Timestamp, frame: Frame) {
        let decoded = Message::decode(frame);
        let message = decoded.as_ref().ok();
        let sent_epoch = message.and_then(Message::epoch);
        let epoch = sent_epoch.and_then(|epoch| {
            let utc = epoch.resolve(at, self.leaps)?;
            Some((utc, self.leaps.system_minus_utc(epoch.scale(), utc) as i16))
        });
        if message.is_none() || sent_epoch.is_some() != epoch.is_some() {
            self.notes.faults.entry(stream_id).or_default().malformed_messages += 1;
        }
        let satellites = message.and_then(Message::satellite_count);
        let observed = message.filter(|_| self.store_observations && epoch.is_some());
        self.rows.push(&Row {
            id: self.next_id,
            stream_id,
            at,
            frame,
            epoch,
            satellites,
            observed,
        });
        if let (Some(message), Some(number)) = (message, frame.number()) {
            self.note_news(stream_id, number, at, frame, message);
        }
        self.next_id += 1;
    }

    /// Returns the notes, which are yet to be stored.
    pub async fn send_rows(self, transaction: &Transaction<'_>) -> anyhow::Result<Notes> {
        self.rows.send(transaction).await?;
        Ok(self.notes)
    }

    fn note_news(
        &mut self,
        stream_id: i32,
        number: u16,
        at: Timestamp,
        frame: Frame,
        message: &Message,
    ) {
        let key = (stream_id, number);
        if observation_rank(number).is_some() && self.memory.observation_types.insert(key) {
            self.notes
                .observation_types
                .push(json!({"stream_id": stream_id, "message_type": number}));
        }
        let describes_station = matches!(
            message,
            Message::StationPosition(_)
                | Message::Equipment(_)
                | Message::PhysicalStation(_)
                | Message::GlonassBiases(_)
        );
        let is_old_news = |(payload, told_at): &(Vec<u8>, Timestamp)| {
            payload == frame.payload()
                && told_at.as_micros().abs_diff(at.as_micros()) < REFRESH_MICROS
        };
        if describes_station && !self.memory.station_info.get(&key).is_some_and(is_old_news) {
            self.memory.station_info.insert(key, (frame.payload().to_vec(), at));
            self.notes.station_info.push(json!({
                "at": calendar(at),
                "stream_id": stream_id,
                "message_type": number,
                "message_id": self.next_id,
                "fields": message,
            }));
        }
    }
}
