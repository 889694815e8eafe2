//! Appending without ever waiting for the disk: one thread writes, and another syncs.

use std::fs::File;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rtkmon_core::time::Timestamp;
use tracing::{error, info};
use uuid::Uuid;

use super::writer::SegmentWriter;
use super::{Entry, Folder, Record, SegmentName, Severity, Writer};
use crate::clock;
use crate::stream::StreamName;

/// What may wait in memory while the disk is full or stalls. Past it, frames are dropped and
/// counted.
const MAX_PENDING_LEN: usize = 64 << 20;
/// Waking the writing thread costs more than a stream's second of frames, so they are gathered.
const LONGEST_LINGER: Duration = Duration::from_millis(25);
/// About the most that a power cut can lose.
const SYNC_INTERVAL: Duration = Duration::from_millis(500);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// One writer's journal. Dropping it puts everything on disk.
pub struct Journal {
    appender: Appender,
    thread: Option<JoinHandle<()>>,
}

#[derive(Clone, Default)]
pub struct Appender(Arc<Shared>);

#[derive(Default)]
struct Shared {
    pending: Mutex<Pending>,
    changed: Condvar,
}

#[derive(Default)]
struct Pending {
    records: Vec<u8>,
    streams: Vec<StreamName>,
    dropped: Option<Dropped>,
    is_closing: bool,
}

struct Dropped {
    frames: u64,
    since: Timestamp,
}

impl Journal {
    /// A record is written at most `append_within` after it is appended.
    pub fn start(
        folder: Folder,
        writer: Writer,
        segment_bytes: usize,
        append_within: Duration,
    ) -> Self {
        let first_name = SegmentName { journal: Uuid::now_v7(), number: 0, writer };
        let files = SegmentWriter::new(folder, first_name, segment_bytes);
        let appender = Appender::default();
        let source = appender.clone();
        let thread = thread::spawn(move || {
            source.write_until_closed(files, (append_within / 2).min(LONGEST_LINGER))
        });
        Self { appender, thread: Some(thread) }
    }

    pub fn appender(&self) -> &Appender {
        &self.appender
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.appender.pending().is_closing = true;
        self.appender.0.changed.notify_one();
        self.thread.take().map(JoinHandle::join);
    }
}

impl Appender {
    /// The stream's number in this journal.
    pub fn declare(&self, name: &StreamName) -> u32 {
        let mut pending = self.pending();
        let stream = pending.streams.len() as u32;
        pending.streams.push(name.clone());
        drop(pending);
        self.note(declaration(stream, name));
        stream
    }

    /// Appends `entry` with the present time.
    pub fn note(&self, entry: Entry) {
        self.append(&Record { at: clock::now(), entry });
    }

    pub fn append(&self, record: &Record) {
        let mut pending = self.pending();
        if pending.records.len() > MAX_PENDING_LEN {
            match record.entry {
                Entry::Frame { .. } => {
                    pending
                        .dropped
                        .get_or_insert(Dropped { frames: 0, since: record.at })
                        .frames += 1;
                    return;
                }
                Entry::Noise { .. } | Entry::Tick => return,
                _ => {}
            }
        }
        if pending.records.is_empty() {
            self.0.changed.notify_one();
        }
        record.write(&mut pending.records);
    }

    fn pending(&self) -> MutexGuard<'_, Pending> {
        self.0.pending.lock().expect("a panic ends the process")
    }

    fn write_until_closed(&self, mut files: SegmentWriter, linger: Duration) {
        let (unsynced, to_sync) = mpsc::channel();
        let syncer = thread::spawn(move || sync_until_closed(&to_sync));
        let mut batch = Vec::new();
        while let Some(dropped) = self.take_batch(&mut batch, linger) {
            if let Some(Dropped { frames, since }) = dropped {
                let from = clock::calendar(since);
                let message = format!(
                    "{frames} frames since {from:.0} are lost: the journal's disk did not take them"
                );
                error!("{message}");
                self.note(Entry::Event {
                    since: since.as_micros(),
                    kind: "journal_loss",
                    severity: Severity::Critical,
                    message: &message,
                });
            }
            let mut has_failed = false;
            while let Err(error) = files.write(
                &mut batch,
                || self.preamble(),
                |file| drop(unsynced.send(file.clone())),
            ) {
                if !std::mem::replace(&mut has_failed, true) {
                    error!(
                        "cannot write the journal: {error}; frames wait in memory, up to 64 MiB"
                    );
                }
                if self.pending().is_closing {
                    return error!("stopping with frames that the journal's disk did not take");
                }
                thread::sleep(RETRY_INTERVAL);
            }
            if has_failed {
                info!("the journal can be written again");
            }
        }
        drop(unsynced);
        syncer.thread().unpark();
        syncer.join().ok();
    }

    /// Waits for records and swaps them into `batch`. `None` once the journal is closed and empty.
    fn take_batch(&self, batch: &mut Vec<u8>, linger: Duration) -> Option<Option<Dropped>> {
        let is_idle = |pending: &mut Pending| pending.records.is_empty() && !pending.is_closing;
        drop(self.0.changed.wait_while(self.pending(), is_idle));
        thread::sleep(linger);
        let mut pending = self.pending();
        std::mem::swap(&mut pending.records, batch);
        (!batch.is_empty()).then(|| pending.dropped.take())
    }

    /// Each segment names every stream, so that it can be read alone.
    fn preamble(&self) -> Vec<u8> {
        let (at, mut records) = (clock::now(), Vec::new());
        for (stream, name) in (0..).zip(&self.pending().streams) {
            Record { at, entry: declaration(stream, name) }.write(&mut records);
        }
        records
    }
}

fn declaration(stream: u32, name: &StreamName) -> Entry<'_> {
    Entry::Stream { stream, caster: &name.caster, mountpoint: &name.mountpoint }
}

fn sync_until_closed(written: &mpsc::Receiver<Arc<File>>) {
    while let Ok(first) = written.recv() {
        // Not waiting on the channel, where each write would wake this thread.
        thread::park_timeout(SYNC_INTERVAL);
        let mut files: Vec<_> = [first].into_iter().chain(written.try_iter()).collect();
        files.dedup_by(|a, b| Arc::ptr_eq(a, b));
        if let Err(error) = files.iter().try_for_each(|file| file.sync_data()) {
            error!("cannot sync the journal: {error}");
        }
    }
}
