//! Loading segments over one connection, for as long as nothing goes wrong.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use rtkmon_core::time::LeapSeconds;
use tracing::trace;

use super::cursor::Cursor;
use super::rows;
use crate::clock::calendar;
use crate::config::Database;
use crate::database::{self, Batch, Connection, Destination, Memory};
use crate::journal::{Entry, Folder, Item, Names, Record, SegmentName, Writer};

/// Of the journal, in one transaction.
const MAX_BATCH_BYTES: u64 = 2 << 20;
const LISTING_INTERVAL: Duration = Duration::from_secs(1);
/// A connection that the network has cut may never report an error.
const BATCH_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Session<'a> {
    connection: &'a mut Connection,
    folder: &'a Folder,
    store_observations: bool,
    leaps: LeapSeconds,
    memory: Memory,
    cursors: BTreeMap<SegmentName, Cursor>,
    finished: BTreeSet<SegmentName>,
    listed_at: Option<Instant>,
}

#[derive(PartialEq)]
enum Progress {
    MoreToLoad,
    UpToDate,
    Finished,
}

impl<'a> Session<'a> {
    pub(super) fn new(
        connection: &'a mut Connection,
        folder: &'a Folder,
        database: &Database,
        leaps: LeapSeconds,
    ) -> Self {
        Self {
            connection,
            folder,
            store_observations: database.store_observations,
            leaps,
            memory: Memory::default(),
            cursors: BTreeMap::new(),
            finished: BTreeSet::new(),
            listed_at: None,
        }
    }

    /// Loads a batch for each writer that `serves` picks, oldest first. Returns whether more waits.
    pub(super) async fn load_round(
        &mut self,
        serves: impl Fn(Writer) -> bool,
        is_last: bool,
    ) -> anyhow::Result<bool> {
        let is_following = self.cursors.keys().any(|name| name.writer != Writer::Supervisor);
        if is_last
            || !is_following
            || self.listed_at.is_none_or(|at| at.elapsed() > LISTING_INTERVAL)
        {
            self.list_segments(serves).await?;
        }
        let mut behind = HashSet::new();
        let mut has_finished_one = false;
        for name in self.cursors.keys().copied().collect::<Vec<_>>() {
            if behind.contains(&name.writer) {
                continue;
            }
            let progress = tokio::time::timeout(BATCH_TIMEOUT, self.load_batch(name)).await;
            match progress.ok().context("a batch got no answer in 60 s")?? {
                Progress::MoreToLoad => drop(behind.insert(name.writer)),
                Progress::UpToDate => {}
                Progress::Finished => {
                    self.cursors.remove(&name);
                    self.finished.insert(name);
                    self.listed_at = None;
                    has_finished_one = true;
                }
            }
        }
        Ok(has_finished_one || !behind.is_empty())
    }

    async fn list_segments(&mut self, serves: impl Fn(Writer) -> bool) -> anyhow::Result<()> {
        let names: BTreeSet<_> =
            self.folder.segments()?.into_iter().filter(|name| serves(name.writer)).collect();
        self.listed_at = Some(Instant::now());
        self.cursors.retain(|name, _| names.contains(name));
        self.finished.retain(|name| names.contains(name));
        let is_new =
            |name: &SegmentName| !self.cursors.contains_key(name) && !self.finished.contains(name);
        let new: Vec<_> = names.into_iter().filter(is_new).collect();
        if new.is_empty() {
            return Ok(());
        }
        let (journals, numbers): (Vec<_>, Vec<_>) =
            new.iter().map(|name| (name.journal, i64::from(name.number))).unzip();
        let query = "SELECT coalesce(loaded_bytes, 0)
            FROM unnest($1::uuid[], $2::bigint[]) WITH ORDINALITY AS wanted (journal, number, position)
            LEFT JOIN rtkmon_store.segments USING (journal, number) ORDER BY position";
        for (name, row) in
            new.into_iter().zip(self.connection.query(query, &[&journals, &numbers]).await?)
        {
            let loaded_bytes = row.get::<_, i64>(0) as u64;
            // This may be another database than the one that the note was about.
            if self.folder.is_loaded(&name)
                && self.folder.path_of(&name).metadata().is_ok_and(|file| file.len() > loaded_bytes)
            {
                self.folder.set_loaded(&name, false)?;
            }
            self.cursors.insert(name, Cursor::new(Names::new(self.folder, name), loaded_bytes));
        }
        Ok(())
    }

    async fn load_batch(&mut self, name: SegmentName) -> anyhow::Result<Progress> {
        let cursor = self.cursors.get_mut(&name).expect("the name is a cursor's");
        let Some(extent) = cursor.unloaded(self.folder, name)? else {
            return Ok(Progress::Finished);
        };
        let (from, mut records, mut items) = (cursor.loaded_bytes, extent.records(), Vec::new());
        while records.offset() - from < MAX_BATCH_BYTES
            && let Some(item) = records.next()
        {
            if let Item::Record(record) = &item {
                cursor.meet(&record.entry)?;
            }
            items.push(item);
        }
        let to = records.offset();
        if to > from {
            self.store(name, from..to, &items).await?;
        }
        if to == extent.end() && extent.is_final() {
            // Only a hint, and a full disk must not stop loading.
            self.folder.set_loaded(&name, true).ok();
            return Ok(Progress::Finished);
        }
        Ok(if to - from >= MAX_BATCH_BYTES { Progress::MoreToLoad } else { Progress::UpToDate })
    }

    async fn store(
        &mut self,
        name: SegmentName,
        bytes: std::ops::Range<u64>,
        items: &[Item<'_>],
    ) -> anyhow::Result<()> {
        let cursor = self.cursors.get_mut(&name).expect("the name is a cursor's");
        if !cursor.unregistered.is_empty() {
            let (numbers, names): (Vec<_>, Vec<_>) =
                std::mem::take(&mut cursor.unregistered).into_iter().unzip();
            let ids = database::register_streams(self.connection, &names).await?;
            cursor.stream_ids.extend(numbers.into_iter().zip(ids));
        }
        let is_frame =
            |item: &&Item| matches!(item, Item::Record(Record { entry: Entry::Frame { .. }, .. }));
        let frames = items.iter().filter(is_frame).count();
        let ids = (
            database::reserve_message_ids(self.connection, frames).await?,
            (bytes.end - bytes.start) as usize,
        );
        let mut batch = Batch::new(
            Destination::Live,
            ids,
            self.store_observations,
            &self.leaps,
            &mut self.memory,
        );
        let until = rows::add_items(&mut batch, name, &cursor.stream_ids, items)?;

        let mut transaction = self.connection.transaction().await?;
        let advance = transaction
            .prepare_cached("SELECT rtkmon_store.advance($1, $2, $3, $4, $5::text::timestamptz)")
            .await?;
        let until = until.map(|until| calendar(until).to_string());
        let (number, from, to) = (i64::from(name.number), bytes.start as i64, bytes.end as i64);
        let is_ours: bool = transaction
            .query_one(&advance, &[&name.journal, &number, &from, &to, &until])
            .await?
            .get(0);
        ensure!(is_ours, "another decoder has loaded a part of the segment {name}");
        batch.send_rows(&transaction).await?.store(&mut transaction).await?;
        transaction.commit().await?;
        cursor.loaded_bytes = bytes.end;
        trace!("stored {frames} frames from {name}, up to byte {to}");
        Ok(())
    }
}
