//! Reading a segment, while it is written or afterwards.

use std::fs::{File, TryLockError};
use std::io;

use memmap2::{Mmap, MmapOptions};
use rtkmon_core::time::Timestamp;

use super::{Entry, Folder, Item, Record, Records, SegmentName};
use crate::clock;
use crate::stream::StreamName;

pub struct Segment {
    name: SegmentName,
    file: File,
}

/// The bytes of a segment from some offset to its present end, shared with the writer.
pub struct Extent {
    name: SegmentName,
    map: Option<Mmap>,
    start: u64,
    is_final: bool,
}

/// What can be said of a segment without reading past its first frame.
pub struct Outline {
    pub streams: Vec<(u32, StreamName)>,
    pub from: Timestamp,
    pub until: Timestamp,
    pub len: u64,
}

impl Segment {
    /// `None` if the bound has just taken it.
    pub fn open(folder: &Folder, name: SegmentName) -> io::Result<Option<Self>> {
        match File::open(folder.path_of(&name)) {
            Ok(file) => Ok(Some(Self { name, file })),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Whether its writer has moved on or died. The kernel keeps the lock, so it cannot be stale.
    pub fn is_final(&self) -> io::Result<bool> {
        match self.file.try_lock_shared() {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub fn extent_from(&self, start: u64) -> io::Result<Extent> {
        // In this order: a length that is read after the end is the final one.
        let is_final = self.is_final()?;
        let len = self.file.metadata()?.len().saturating_sub(start) as usize;
        #[allow(unsafe_code, reason = "the one mapping of the journal")]
        // SAFETY: a segment only grows. Its bytes are never changed, and it is never cut short.
        let map =
            (len > 0).then(|| unsafe { MmapOptions::new().offset(start).len(len).map(&self.file) });
        Ok(Extent { name: self.name, map: map.transpose()?, start, is_final })
    }

    pub fn outline(&self) -> io::Result<Outline> {
        let until = clock::from_system(self.file.metadata()?.modified()?);
        let extent = self.extent_from(0)?;
        let mut outline = Outline { streams: Vec::new(), from: until, until, len: extent.end() };
        for item in extent.records() {
            let Item::Record(Record { at, entry }) = item else { continue };
            outline.from = outline.from.min(at);
            outline.streams.extend(entry.declaration());
            if matches!(entry, Entry::Frame { .. }) {
                break;
            }
        }
        Ok(outline)
    }

    /// Puts every extent that was taken before on disk, so that no power cut can take it back.
    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }
}

impl Extent {
    pub fn records(&self) -> Records<'_> {
        Records::new(&self.name, self.map.as_deref().unwrap_or_default(), self.start, self.is_final)
    }

    pub fn end(&self) -> u64 {
        self.start + self.map.as_ref().map_or(0, |map| map.len() as u64)
    }

    pub fn is_final(&self) -> bool {
        self.is_final
    }
}
