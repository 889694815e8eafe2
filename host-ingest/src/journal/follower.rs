//! Reads a whole journal, and then what is added, without regard to the database.

use std::collections::{BTreeMap, HashMap};
use std::io;

use super::{Entry, Folder, Item, Record, Segment, SegmentName};
use crate::stream::StreamName;

pub struct Follower {
    folder: Folder,
    /// `None` for a segment that is read to its end.
    places: BTreeMap<SegmentName, Option<Place>>,
}

#[derive(Default)]
struct Place {
    offset: u64,
    streams: HashMap<u32, StreamName>,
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
            let slot = self.places.entry(name).or_insert_with(|| Some(Place::default()));
            let Some(place) = slot else { continue };
            let Some(segment) = Segment::open(&self.folder, name)? else { continue };
            let extent = segment.extent_from(place.offset)?;
            let mut records = extent.records();
            for item in &mut records {
                match item {
                    Item::Damaged(bytes) => damaged_bytes += bytes.end - bytes.start,
                    Item::Record(record) => {
                        if let Some(stream) = place.stream_of(&record.entry) {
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

impl Place {
    fn stream_of(&mut self, entry: &Entry) -> Option<&StreamName> {
        match *entry {
            Entry::Stream { stream, caster, mountpoint } => Some(
                self.streams.entry(stream).or_insert_with(|| StreamName::new(caster, mountpoint)),
            ),
            Entry::Frame { stream, .. }
            | Entry::Link { stream, .. }
            | Entry::Noise { stream, .. } => self.streams.get(&stream),
            _ => None,
        }
    }
}
