//! Reads a whole journal, and then what is added, without regard to the database.

use std::collections::BTreeMap;
use std::io;

use super::{Folder, Item, Names, Record, Segment, SegmentName};
use crate::stream::StreamName;

pub struct Follower {
    folder: Folder,
    /// `None` for a segment that is read to its end.
    places: BTreeMap<SegmentName, Option<Place>>,
}

struct Place {
    offset: u64,
    names: Names,
}

impl Follower {
    pub fn new(folder: Folder) -> Self {
        Self { folder, places: BTreeMap::new() }
    }

    pub fn skip(&mut self, segment: SegmentName) {
        self.places.insert(segment, None);
    }

    /// Gives `visit` each new record that is about a stream, oldest segment first. Returns how
    /// many bytes were damaged.
    pub fn read_new(
        &mut self,
        mut visit: impl FnMut(&StreamName, &Record) -> io::Result<()>,
    ) -> io::Result<u64> {
        let names = self.folder.segments()?;
        self.places.retain(|name, _| names.binary_search(name).is_ok());
        let mut damaged_bytes = 0;
        for name in names {
            let slot = self.places.entry(name).or_insert_with(|| {
                Some(Place { offset: 0, names: Names::new(&self.folder, name) })
            });
            let Some(place) = slot else { continue };
            let Some(segment) = Segment::open(&self.folder, name)? else { continue };
            let extent = segment.extent_from(place.offset)?;
            let mut records = extent.records();
            for item in &mut records {
                match item {
                    Item::Damaged(bytes) => damaged_bytes += bytes.end - bytes.start,
                    Item::Record(record) => {
                        if let Some((_, stream)) = place.names.stream_of(&record.entry)? {
                            visit(stream, &record)?;
                        }
                    }
                }
            }
            place.offset = records.offset();
            if extent.is_final() {
                *slot = None;
            }
        }
        Ok(damaged_bytes)
    }
}
