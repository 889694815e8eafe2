//! Which stream a number in a segment stands for.

use std::collections::HashMap;
use std::io;

use super::{Entry, Folder, Item, Segment, SegmentName};
use crate::stream::StreamName;

/// The caster of a stream whose name is lost. Its frames are still worth keeping.
const NAMELESS_CASTER: &str = "damaged-journal";

pub struct Names {
    folder: Folder,
    segment: SegmentName,
    known: HashMap<u32, StreamName>,
    has_searched: bool,
}

impl Names {
    pub fn new(folder: &Folder, segment: SegmentName) -> Self {
        Self { folder: folder.clone(), segment, known: HashMap::new(), has_searched: false }
    }

    /// The stream that `entry` is about. Give it every entry, from any point of the segment on.
    pub fn stream_of(&mut self, entry: &Entry) -> io::Result<Option<(u32, &StreamName)>> {
        let Some(number) = entry.stream() else { return Ok(None) };
        self.known.extend(entry.declaration());
        if !self.has_searched && !self.known.contains_key(&number) {
            self.search()?;
        }
        let nameless = || {
            StreamName::new(NAMELESS_CASTER, &format!("{}-{number}", self.segment.journal.simple()))
        };
        Ok(Some((number, self.known.entry(number).or_insert_with(nameless))))
    }

    /// Reading began after the declarations, or they are damaged. The journal's other segments
    /// use the same numbers.
    fn search(&mut self) -> io::Result<()> {
        self.has_searched = true;
        for name in
            self.folder.segments()?.into_iter().filter(|name| name.journal == self.segment.journal)
        {
            let Some(segment) = Segment::open(&self.folder, name)? else { continue };
            if name == self.segment {
                for item in segment.extent_from(0)?.records() {
                    if let Item::Record(record) = item {
                        self.known.extend(record.entry.declaration());
                    }
                }
            } else if name.number.abs_diff(self.segment.number) == 1 {
                self.known.extend(segment.outline()?.streams);
            }
        }
        Ok(())
    }
}
