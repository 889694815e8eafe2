//! Messages in PostgreSQL's binary COPY format, written straight into one buffer.

use bytes::{BufMut, Bytes};
use deadpool_postgres::Transaction;
use futures_util::SinkExt;
use rtkmon_core::rtcm::{Frame, Message};
use rtkmon_core::time::Timestamp;

use super::cell;
use crate::clock::calendar;

/// The signature, no flags and no extension.
const HEADER: &[u8] = b"PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0";
const COLUMNS: i16 = 9;
const NULL: i32 = -1;
/// PostgreSQL counts from the year 2000.
const POSTGRES_ORIGIN_MICROS: i64 = 946_684_800_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// Rows have an arrival time.
    Live,
    /// The session's table of a recording. Rows have their CRC instead, to tell repeats by.
    Staging,
}

pub(super) struct Row<'a> {
    pub(super) id: i64,
    pub(super) stream_id: i32,
    pub(super) at: Timestamp,
    pub(super) frame: Frame<'a>,
    /// In UTC, and how far the system's own time is ahead of that.
    pub(super) epoch: Option<(Timestamp, i16)>,
    pub(super) satellites: Option<u8>,
    /// The message, if its observations are to be stored.
    pub(super) observed: Option<&'a Message>,
}

pub(super) struct Copy {
    destination: Destination,
    bytes: Vec<u8>,
    /// The earliest and the latest epoch.
    span: Option<(Timestamp, Timestamp)>,
}

impl Copy {
    pub(super) fn new(destination: Destination, capacity: usize) -> Self {
        let mut bytes = Vec::with_capacity(capacity);
        bytes.extend(HEADER);
        Self { destination, bytes, span: None }
    }

    pub(super) fn push(&mut self, row: &Row) {
        let frame = row.frame.as_bytes();
        if let Some((utc, _)) = row.epoch {
            let (first, last) = self.span.unwrap_or((utc, utc));
            self.span = Some((first.min(utc), last.max(utc)));
        }
        self.bytes.put_i16(COLUMNS);
        self.field(Some(timestamp(row.epoch.map_or(row.at, |(utc, _)| utc))));
        match self.destination {
            Destination::Live => self.field(Some(timestamp(row.at))),
            Destination::Staging => self.field(frame.last_chunk::<4>().copied()),
        }
        self.field(Some(row.id.to_be_bytes()));
        self.field(Some(row.stream_id.to_be_bytes()));
        self.field(row.frame.number().map(u16::to_be_bytes));
        self.field(Some((frame.len() as i16).to_be_bytes()));
        self.field(row.satellites.map(|count| i16::from(count).to_be_bytes()));
        self.field(row.epoch.map(|(_, offset)| offset.to_be_bytes()));
        self.cells(row.observed);
    }

    pub(super) async fn send(mut self, transaction: &Transaction<'_>) -> anyhow::Result<()> {
        if self.bytes.len() == HEADER.len() {
            return Ok(());
        }
        let (table, second_column) = match self.destination {
            Destination::Live => ("rtkmon_store.messages", "received_at"),
            Destination::Staging => ("staged_messages", "crc"),
        };
        let copy = format!(
            "COPY {table} (time, {second_column}, id, stream_id, message_type, size_bytes, satellites, \
             system_offset_s, cells) FROM STDIN (FORMAT binary)"
        );
        self.bytes.put_i16(-1);
        let mut sink =
            std::pin::pin!(transaction.copy_in(&transaction.prepare_cached(&copy).await?).await?);
        sink.send(Bytes::from(self.bytes)).await?;
        sink.finish().await?;
        if let (Destination::Live, Some((first, last))) = (self.destination, self.span) {
            let call =
                "CALL rtkmon_store.replace_imports($1::text::timestamptz, $2::text::timestamptz)";
            let [first, last] = [first, last].map(|time| calendar(time).to_string());
            transaction.execute(&transaction.prepare_cached(call).await?, &[&first, &last]).await?;
        }
        Ok(())
    }

    fn field<const N: usize>(&mut self, value: Option<[u8; N]>) {
        self.bytes.put_i32(if value.is_some() { N as i32 } else { NULL });
        if let Some(value) = value {
            self.bytes.extend_from_slice(&value);
        }
    }

    /// A bit string is its length in bytes, its length in bits, and the bits.
    fn cells(&mut self, message: Option<&Message>) {
        let start = self.bytes.len();
        self.bytes.put_u64(0);
        if let Some(message) = message {
            message.for_each_observation(|observation| {
                self.bytes.extend_from_slice(&cell::pack(&observation))
            });
        }
        match (self.bytes.len() - start - 8) as i32 {
            0 => {
                self.bytes.truncate(start);
                self.bytes.put_i32(NULL);
            }
            len => {
                let mut lengths = &mut self.bytes[start..];
                lengths.put_i32(4 + len);
                lengths.put_i32(8 * len);
            }
        }
    }
}

fn timestamp(utc: Timestamp) -> [u8; 8] {
    (utc.as_micros() - POSTGRES_ORIGIN_MICROS).to_be_bytes()
}
