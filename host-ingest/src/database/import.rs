//! Loads a recording whole or not at all, without the journal.

use std::collections::HashSet;

use deadpool_postgres::Transaction;
use rtkmon_core::rtcm::Frame;
use rtkmon_core::time::{LeapSeconds, Timestamp};
use serde_json::Value;

use super::{Batch, Connection, Destination, Memory, Notes, reserve_message_ids};
use crate::stream::StreamName;

const BATCH_BYTES: usize = 2 << 20;

pub struct Import<'a> {
    transaction: Transaction<'a>,
    /// IDs are reserved outside the transaction, or live streams would wait for it.
    side: &'a Connection,
    stream_id: i32,
    store_observations: bool,
    leaps: &'a LeapSeconds,
    memory: Memory,
    /// Kept to the end, since they lock rows that the stream's decoder writes too.
    notes: Notes,
    bytes: Vec<u8>,
    /// Each frame's time and length.
    frames: Vec<(Timestamp, usize)>,
}

pub async fn stream_names(connection: &Connection) -> anyhow::Result<Vec<StreamName>> {
    let rows = connection.query("SELECT caster, mountpoint FROM rtkmon_store.streams", &[]).await?;
    Ok(rows.iter().map(|row| StreamName::new(row.get(0), row.get(1))).collect())
}

impl<'a> Import<'a> {
    pub async fn begin(
        connection: &'a mut Connection,
        side: &'a Connection,
        stream: &StreamName,
        store_observations: bool,
        leaps: &'a LeapSeconds,
    ) -> anyhow::Result<Self> {
        let stream_id = super::register_streams(side, std::slice::from_ref(stream)).await?[0];
        let transaction = connection.transaction().await?;
        // Two imports into one stream would not see each other's rows.
        let lock =
            "SELECT pg_advisory_xact_lock('rtkmon_store.imported_messages'::regclass::integer, $1)";
        transaction.execute(lock, &[&stream_id]).await?;
        let stage = "CREATE TEMPORARY TABLE staged_messages (LIKE rtkmon_store.imported_messages INCLUDING STORAGE) ON COMMIT DROP;
            ALTER TABLE staged_messages ALTER cells SET STATISTICS 0";
        transaction.batch_execute(stage).await?;
        let (memory, notes, bytes, frames) = Default::default();
        Ok(Self {
            transaction,
            side,
            stream_id,
            store_observations,
            leaps,
            memory,
            notes,
            bytes,
            frames,
        })
    }

    /// `time` is the frame's epoch, or the last one before it.
    pub fn add(&mut self, time: Timestamp, frame: Frame) {
        self.bytes.extend_from_slice(frame.as_bytes());
        self.frames.push((time, frame.as_bytes().len()));
    }

    pub async fn stage_if_full(&mut self) -> anyhow::Result<()> {
        if self.bytes.len() < BATCH_BYTES { Ok(()) } else { self.stage().await }
    }

    /// Returns how many of the frames were new.
    pub async fn commit(mut self) -> anyhow::Result<i64> {
        self.stage().await?;
        let merge = "SELECT rtkmon_store.merge_staged($1)";
        let added = self.transaction.query_one(merge, &[&self.stream_id]).await?.get(0);
        let id_of = |report: &Value| report["message_id"].as_i64();
        let reported: Vec<_> = self.notes.station_info.iter().map(id_of).collect();
        let kept = "SELECT id FROM rtkmon_store.imported_messages WHERE id = ANY ($1)";
        let kept: HashSet<Option<i64>> = self
            .transaction
            .query(kept, &[&reported])
            .await?
            .iter()
            .map(|row| row.get(0))
            .collect();
        self.notes.station_info.retain(|report| kept.contains(&id_of(report)));
        self.notes.store(&mut self.transaction).await?;
        self.transaction.commit().await?;
        self.side.execute("CALL rtkmon_store.settle_import($1)", &[&self.stream_id]).await?;
        Ok(added)
    }

    async fn stage(&mut self) -> anyhow::Result<()> {
        let ids = (reserve_message_ids(self.side, self.frames.len()).await?, self.bytes.len());
        let mut batch = Batch::new(
            Destination::Staging,
            ids,
            self.store_observations,
            self.leaps,
            &mut self.memory,
        );
        batch.notes = std::mem::take(&mut self.notes);
        let mut rest = &self.bytes[..];
        for (time, len) in self.frames.drain(..) {
            batch.add_frame(self.stream_id, time, Frame::new_checked(&rest[..len])?);
            rest = &rest[len..];
        }
        self.bytes.clear();
        self.notes = batch.send_rows(&self.transaction).await?;
        // A stream's fault counts are of what it sent live.
        self.notes.faults.clear();
        Ok(())
    }
}
