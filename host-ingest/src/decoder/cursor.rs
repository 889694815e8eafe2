//! A decoder's place in one segment.

use std::collections::{BTreeMap, HashMap};
use std::io;

use crate::journal::{Entry, Extent, Folder, Names, Segment, SegmentName};
use crate::stream::StreamName;

pub(super) struct Cursor {
    /// As the database last said.
    pub(super) loaded_bytes: u64,
    segment: Option<Segment>,
    names: Names,
    /// Met in the segment, and without a database ID as yet.
    pub(super) unregistered: BTreeMap<u32, StreamName>,
    pub(super) stream_ids: HashMap<u32, i32>,
}

impl Cursor {
    pub(super) fn new(names: Names, loaded_bytes: u64) -> Self {
        Self {
            loaded_bytes,
            segment: None,
            names,
            unregistered: BTreeMap::new(),
            stream_ids: HashMap::new(),
        }
    }

    /// What is not yet loaded, all of it on disk, so that no row can outlive its record. `None`
    /// if the segment is gone.
    pub(super) fn unloaded(
        &mut self,
        folder: &Folder,
        name: SegmentName,
    ) -> io::Result<Option<Extent>> {
        if self.segment.is_none() {
            self.segment = Segment::open(folder, name)?;
        }
        let Some(segment) = &self.segment else { return Ok(None) };
        let extent = segment.extent_from(self.loaded_bytes)?;
        if extent.end() > self.loaded_bytes {
            segment.sync()?;
        }
        Ok(Some(extent))
    }

    pub(super) fn meet(&mut self, entry: &Entry) -> io::Result<()> {
        if entry.stream().is_some_and(|number| !self.stream_ids.contains_key(&number))
            && let Some((number, name)) = self.names.stream_of(entry)?
        {
            self.unregistered.entry(number).or_insert_with(|| name.clone());
        }
        Ok(())
    }
}
