//! Keeps the journal within its size, and off the disk's reserve.

use std::fs;
use std::io;

use tracing::{debug, error};

use super::{Appender, Entry, Folder, Outline, Segment, SegmentName, Writer};
use crate::clock;
use crate::config::Settings;

/// Even on a disk that is short of its reserve, this much may wait for a decoder. Otherwise each
/// segment would go in the moment between its end and its loading.
const LEAST_BACKLOG_BYTES: u64 = 128 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub journal_bytes: u64,
    pub reserve_bytes: u64,
    pub has_database: bool,
}

impl Bound {
    pub fn of(settings: &Settings) -> Self {
        let Settings { journal_bytes, reserve_bytes, .. } = *settings;
        Self { journal_bytes, reserve_bytes, has_database: settings.database.is_some() }
    }

    /// Small enough that the segments being written, which cannot go, fill a quarter of the bound.
    pub fn segment_bytes(&self, readers: usize) -> usize {
        (self.journal_bytes / 4 / (readers as u64 + 1)).min(32 << 20) as usize
    }

    /// Deletes segments, oldest first, as far as the bound requires. One that the database has
    /// not loaded leaves a record in `events`. Returns whether the disk is short of its reserve.
    pub fn enforce(&self, folder: &Folder, events: &Appender) -> io::Result<bool> {
        let mut segments = Vec::new();
        for name in folder.segments()? {
            let file = fs::metadata(folder.path_of(&name))?;
            segments.push((file.modified()?, name, file.len()));
        }
        segments.sort();
        let disk = rustix::fs::statvfs(folder.path())?;
        let shortfall =
            self.reserve_bytes.saturating_sub(disk.f_bavail.saturating_mul(disk.f_frsize));
        let mut total: u64 = segments.iter().map(|&(.., len)| len).sum();
        let allowed = self.journal_bytes.min(total.saturating_sub(shortfall));
        for (_, name, len) in segments {
            if total <= allowed {
                break;
            }
            let is_awaited = self.has_database && !folder.is_loaded(&name);
            // The supervisor's segments hold the only word of earlier losses.
            let is_spared = name.writer == Writer::Supervisor
                || total <= self.journal_bytes.min(LEAST_BACKLOG_BYTES);
            let Some(segment) = Segment::open(folder, name)? else { continue };
            if (is_awaited && is_spared) || !segment.is_final()? {
                continue;
            }
            if is_awaited {
                let limit = if total > self.journal_bytes {
                    "RTKMON_JOURNAL_SIZE"
                } else {
                    "RTKMON_DISK_RESERVE"
                };
                report_loss(name, &segment.outline()?, limit, events);
            }
            folder.remove(&name)?;
            debug!("deleted the journal segment {name}");
            total -= len;
        }
        Ok(shortfall > 0)
    }
}

fn report_loss(segment: SegmentName, outline: &Outline, limit: &str, events: &Appender) {
    let Outline { from, until, len, .. } = *outline;
    events.note(Entry::Evicted { segment, len, from: from.as_micros(), until: until.as_micros() });
    let (from, until) = (clock::calendar(from), clock::calendar(until));
    error!(
        "DATA LOST from {from:.0} to {until:.0}: the journal reached {limit} before the database had loaded {segment}"
    );
}
