//! Turns batches of records into segment files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::Arc;

use super::{Folder, SegmentName, record};

pub(super) struct SegmentWriter {
    folder: Folder,
    segment_bytes: usize,
    next_name: SegmentName,
    current: Option<Current>,
}

struct Current {
    name: SegmentName,
    /// Locked, which tells others that the segment may still grow.
    file: Arc<File>,
    room: usize,
    /// Sealed for this segment, and not yet taken by the disk.
    unwritten: Vec<u8>,
}

impl SegmentWriter {
    pub(super) fn new(folder: Folder, first_name: SegmentName, segment_bytes: usize) -> Self {
        Self { folder, segment_bytes, next_name: first_name, current: None }
    }

    /// Takes all of `batch`, or after an error leaves the rest in it for another try. Each new
    /// segment starts with `preamble`. `written` is told of each file that needs a sync.
    pub(super) fn write(
        &mut self,
        batch: &mut Vec<u8>,
        preamble: impl Fn() -> Vec<u8>,
        mut written: impl FnMut(&Arc<File>),
    ) -> io::Result<()> {
        loop {
            if let Some(current) =
                self.current.as_mut().filter(|current| !current.unwritten.is_empty())
            {
                current.flush()?;
                written(&current.file);
            }
            if batch.is_empty() {
                return Ok(());
            }
            let current = match &mut self.current {
                Some(current) if current.room > 0 => current,
                _ => self.start_segment(preamble())?,
            };
            let len = record::seal(batch, &current.name, current.room);
            current.room = current.room.saturating_sub(len);
            if len == batch.len() && current.unwritten.is_empty() {
                std::mem::swap(batch, &mut current.unwritten);
            } else {
                current.unwritten.extend(batch.drain(..len));
            }
        }
    }

    fn start_segment(&mut self, mut preamble: Vec<u8>) -> io::Result<&mut Current> {
        let name = self.next_name;
        let path = self.folder.path_of(&name);
        // Locked before it has its name, or a decoder could take it for a finished, empty one.
        let draft = path.with_extension("new");
        let file = File::create(&draft)?;
        file.lock()?;
        fs::rename(&draft, &path)?;
        self.next_name.number += 1;
        File::open(self.folder.path())?.sync_all()?;
        record::seal(&mut preamble, &name, usize::MAX);
        Ok(self.current.insert(Current {
            name,
            file: file.into(),
            room: self.segment_bytes,
            unwritten: preamble,
        }))
    }
}

impl Current {
    /// Unlike `write_all`, this knows how far it got when the disk fills up.
    fn flush(&mut self) -> io::Result<()> {
        while !self.unwritten.is_empty() {
            let len = (&*self.file).write(&self.unwritten)?;
            self.unwritten.drain(..len);
        }
        Ok(())
    }
}
