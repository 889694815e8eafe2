//! What each kind of journal record becomes in the database.

use std::collections::HashMap;

use rtkmon_core::ntrip::sourcetable::{self, Stream};
use rtkmon_core::rtcm::Frame;
use rtkmon_core::time::Timestamp;
use serde::Serialize;
use serde_json::json;
use tracing::error;

use crate::clock::{self, calendar};
use crate::config::is_mountpoint;
use crate::database::Batch;
use crate::journal::{Entry, Item, Record, SegmentName, Severity};

#[derive(Serialize)]
struct Listing<'a> {
    at: jiff::Timestamp,
    caster: &'a str,
    /// Each without its format details, whose parsed form can be many times their size, and
    /// then those.
    rows: Vec<(Stream<'a>, &'a str)>,
}

/// `stream_ids` has every stream in `items`. Returns the time of the latest record.
pub(super) fn add_items(
    batch: &mut Batch,
    segment: SegmentName,
    stream_ids: &HashMap<u32, i32>,
    items: &[Item],
) -> anyhow::Result<Option<Timestamp>> {
    let (mut until, mut damaged_bytes) = (None, 0);
    for item in items {
        match item {
            Item::Damaged(bytes) => damaged_bytes += bytes.end - bytes.start,
            Item::Record(record) => {
                until = until.max(Some(record.at));
                add_record(batch, segment, stream_ids, record)?;
            }
        }
    }
    if damaged_bytes > 0 {
        let message = format!(
            "{damaged_bytes} bytes of the journal segment {segment} are cut short or damaged"
        );
        error!("{message}");
        let at = until.unwrap_or_else(clock::now);
        batch.notes.add_event(at..at, "journal_damage", Severity::Critical, &message);
    }
    Ok(until)
}

fn add_record(
    batch: &mut Batch,
    segment: SegmentName,
    stream_ids: &HashMap<u32, i32>,
    record: &Record,
) -> anyhow::Result<()> {
    let at = record.at;
    match record.entry {
        Entry::Frame { stream, bytes } => {
            batch.add_frame(stream_ids[&stream], at, Frame::new_checked(bytes)?)
        }
        Entry::Stream { .. } | Entry::Tick => {}
        Entry::Link { stream, state, cause } => batch.notes.connections.push(json!({
            "at": calendar(at),
            "stream_id": stream_ids[&stream],
            "journal": segment.journal,
            "state": state,
            "cause": cause,
        })),
        Entry::Noise { stream, skipped_bytes, crc_failures } => {
            let faults = batch.notes.faults.entry(stream_ids[&stream]).or_default();
            faults.skipped_bytes += skipped_bytes;
            faults.crc_failures += crc_failures;
        }
        Entry::Sourcetable { caster, text } => {
            let rows = sourcetable::streams(text).filter(|row| is_mountpoint(row.mountpoint));
            let rows = rows
                .map(|row| (Stream { format_details: "", ..row }, row.format_details))
                .collect();
            batch.notes.sourcetables.push(serde_json::to_string(&Listing {
                at: calendar(at),
                caster,
                rows,
            })?);
        }
        Entry::Event { since, kind, severity, message } => {
            batch.notes.add_event(Timestamp::from_micros(since)..at, kind, severity, message);
        }
        Entry::Evicted { segment, len, from, until } => batch.notes.evictions.push(json!({
            "journal": segment.journal,
            "number": segment.number,
            "len": len,
            "from": calendar(Timestamp::from_micros(from)),
            "until": calendar(Timestamp::from_micros(until)),
        })),
    }
    Ok(())
}
