//! A decoder's place in one segment.

use std::collections::HashMap;
use std::io;

use crate::journal::{Entry, Extent, Folder, Item, Record, Segment, SegmentName};
use crate::stream::StreamName;

pub(super) struct Cursor {
    /// As the database last said.
    pub(super) loaded_bytes: u64,
    segment: Option<Segment>,
    /// Declared in the segment, and without a database ID as yet.
    pub(super) unregistered: Vec<(u32, StreamName)>,
    pub(super) stream_ids: HashMap<u32, i32>,
}

impl Cursor {
    pub(super) fn new(loaded_bytes: u64) -> Self {
        Self { loaded_bytes, segment: None, unregistered: Vec::new(), stream_ids: HashMap::new() }
    }

    /// What is not yet loaded, all of it on disk, so that no row can outlive its record. `None`
    /// if the segment is gone.
    pub(super) fn unloaded(
        &mut self,
        folder: &Folder,
        name: SegmentName,
    ) -> io::Result<Option<Extent>> {
        let is_first_look = self.segment.is_none();
        if is_first_look {
            self.segment = Segment::open(folder, name)?;
        }
        let Some(segment) = &self.segment else { return Ok(None) };
        let extent = segment.extent_from(self.loaded_bytes)?;
        let has_news = extent.end() > self.loaded_bytes;
        if has_news {
            segment.sync()?;
        }
        if is_first_look && self.loaded_bytes > 0 && (has_news || !extent.is_final()) {
            segment.extent_from(0)?.records().for_each(|item| self.note_declaration(&item));
        }
        Ok(Some(extent))
    }

    pub(super) fn note_declaration(&mut self, item: &Item) {
        if let Item::Record(Record {
            entry: Entry::Stream { stream, caster, mountpoint }, ..
        }) = item
        {
            self.unregistered.push((*stream, StreamName::new(caster, mountpoint)));
        }
    }
}
