//! What one transaction stores: frames by binary COPY, and rare things as JSON.

use std::collections::{BTreeMap, HashMap, HashSet};

use deadpool_postgres::Transaction;
use rtkmon_core::rtcm::{Frame, Message, observation_rank};
use rtkmon_core::time::{LeapSeconds, Timestamp};
use serde::Serialize;
use serde_json::{Value, json};
use tokio_postgres::types::Json;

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

/// Counts to add to a stream's.
#[derive(Default, Serialize)]
pub struct Faults {
    pub skipped_bytes: u64,
    pub crc_failures: u64,
    pub malformed_messages: u64,
}

/// The arguments of the stored procedures of the same names.
#[derive(Default)]
pub struct Notes {
    pub connections: Vec<Value>,
    pub sourcetables: Vec<Value>,
    pub events: Vec<Value>,
    pub evictions: Vec<Value>,
    observation_types: Vec<Value>,
    station_info: Vec<Value>,
}

pub struct Batch<'a> {
    pub notes: Notes,
    faults: BTreeMap<i32, Faults>,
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
        Self {
            notes: Notes::default(),
            faults: BTreeMap::new(),
            rows,
            next_id: first_id,
            store_observations,
            leaps,
            memory,
        }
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
            self.faults(stream_id).malformed_messages += 1;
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

    pub fn faults(&mut self, stream_id: i32) -> &mut Faults {
        self.faults.entry(stream_id).or_default()
    }

    pub async fn store(self, transaction: &Transaction<'_>) -> anyhow::Result<()> {
        self.rows.send(transaction).await?;
        let Notes { connections, sourcetables, events, evictions, observation_types, station_info } =
            self.notes;
        for (procedure, items) in [
            ("connections", connections),
            ("sourcetables", sourcetables),
            ("events", events),
            ("evictions", evictions),
            ("observation_types", observation_types),
            ("station_info", station_info),
        ] {
            if !items.is_empty() {
                record(transaction, procedure, without_nul(items.into())).await?;
            }
        }
        if !self.faults.is_empty() {
            record(transaction, "faults", json!(self.faults)).await?;
        }
        Ok(())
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

async fn record(
    transaction: &Transaction<'_>,
    procedure: &str,
    argument: Value,
) -> anyhow::Result<()> {
    let statement =
        transaction.prepare_cached(&format!("CALL rtkmon_store.record_{procedure}($1)")).await?;
    transaction.execute(&statement, &[&Json(argument)]).await?;
    Ok(())
}

/// PostgreSQL refuses NUL in text, and receivers pad their strings with it.
fn without_nul(value: Value) -> Value {
    match value {
        Value::String(text) => text.replace('\0', "").into(),
        Value::Array(items) => items.into_iter().map(without_nul).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(name, value)| (name, without_nul(value))).collect()
        }
        plain => plain,
    }
}
