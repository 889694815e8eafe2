//! What each kind of journal record becomes in the database.

use std::collections::HashMap;

use rtkmon_core::ntrip::sourcetable;
use rtkmon_core::rtcm::Frame;
use rtkmon_core::time::Timestamp;
use serde_json::json;
use tracing::error;

use crate::clock::{self, calendar};
use crate::config::is_mountpoint;
use crate::database::Batch;
use crate::journal::{Entry, Item, Record, SegmentName, Severity};

/// Returns the time of the latest record.
pub(super) fn add_items(
    batch: &mut Batch,
    segment: SegmentName,
    stream_ids: &HashMap<u32, i32>,
    items: &[Item],
) -> Option<Timestamp> {
    let (mut until, mut damaged_bytes, mut orphans) = (None, 0, 0);
    for item in items {
        match item {
            Item::Damaged(bytes) => damaged_bytes += bytes.end - bytes.start,
            Item::Record(record) => {
                until = until.max(Some(record.at));
                orphans += u64::from(add_record(batch, segment, stream_ids, record).is_none());
            }
        }
    }
    if damaged_bytes > 0 || orphans > 0 {
        let orphans = if orphans > 0 {
            format!(", and with them the stream of {orphans} records")
        } else {
            String::new()
        };
        let message = format!(
            "{damaged_bytes} bytes of the journal segment {segment} are cut short or damaged{orphans}"
        );
        error!("{message}");
        add_event(
            batch,
            until.unwrap_or_else(clock::now),
            "journal_damage",
            Severity::Critical,
            &message,
        );
    }
    until
}

/// `None` if the record's stream was declared in bytes that are damaged.
fn add_record(
    batch: &mut Batch,
    segment: SegmentName,
    stream_ids: &HashMap<u32, i32>,
    record: &Record,
) -> Option<()> {
    let id_of = |stream| stream_ids.get(&stream).copied();
    let at = record.at;
    match record.entry {
        Entry::Frame { stream, bytes } => batch.add_frame(id_of(stream)?, at, Frame::new_checked(bytes).ok()?),
        Entry::Stream { .. } | Entry::Tick => {}
        Entry::Link { stream, state, cause } => batch.notes.connections.push(json!({
            "at": calendar(at), "stream_id": id_of(stream)?, "journal": segment.journal, "state": state, "cause": cause,
        })),
        Entry::Noise { stream, skipped_bytes, crc_failures } => {
            let faults = batch.notes.faults.entry(id_of(stream)?).or_default();
            faults.skipped_bytes += skipped_bytes;
            faults.crc_failures += crc_failures;
        }
        Entry::Sourcetable { caster, text } => {
            let rows: Vec<_> = sourcetable::streams(text).filter(|row| is_mountpoint(row.mountpoint)).collect();
            batch.notes.sourcetables.push(json!({"at": calendar(at), "caster": caster, "rows": rows}));
        }
        Entry::Event { kind, severity, message } => add_event(batch, at, kind, severity, message),
        Entry::Evicted { segment, len, from, until } => batch.notes.evictions.push(json!({
            "journal": segment.journal,
            "number": segment.number,
            "len": len,
            "from": calendar(Timestamp::from_micros(from)),
            "until": calendar(Timestamp::from_micros(until)),
        })),
    }
    Some(())
}

fn add_event(batch: &mut Batch, at: Timestamp, kind: &str, severity: Severity, message: &str) {
    let at = calendar(at);
    batch.notes.events.push(json!({"started_at": at, "ended_at": at, "kind": kind, "severity": severity, "message": message}));
}
