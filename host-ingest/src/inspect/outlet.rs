//! Standard output on a thread of its own, since writing rows takes as long as making them.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

const BUFFERS_AHEAD: usize = 4;

type Writer = (SyncSender<Vec<u8>>, JoinHandle<io::Result<()>>);

pub(super) struct Outlet {
    writer: Option<Writer>,
    emptied: Receiver<Vec<u8>>,
}

impl Outlet {
    pub(super) fn to_stdout() -> io::Result<Self> {
        // `Stdout` would search every piece for its last line end, and write twice.
        let mut out = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let ((send, filled), (give_back, emptied)) =
            (mpsc::sync_channel::<Vec<u8>>(BUFFERS_AHEAD), mpsc::channel());
        let thread = thread::spawn(move || {
            for mut buffer in filled {
                out.write_all(&buffer)?;
                buffer.clear();
                give_back.send(buffer).ok();
            }
            Ok(())
        });
        Ok(Self { writer: Some((send, thread)), emptied })
    }

    /// Leaves `buffer` empty. An error is that of an earlier write.
    pub(super) fn send(&mut self, buffer: &mut Vec<u8>) -> io::Result<()> {
        let Some((filled, thread)) = &self.writer else { return Ok(()) };
        let has_failed = match buffer.is_empty() {
            true => thread.is_finished(),
            false => filled
                .send(std::mem::replace(buffer, self.emptied.try_recv().unwrap_or_default()))
                .is_err(),
        };
        if has_failed { self.finish() } else { Ok(()) }
    }

    pub(super) fn finish(&mut self) -> io::Result<()> {
        let Some((filled, thread)) = self.writer.take() else { return Ok(()) };
        drop(filled);
        thread.join().expect("writing does not panic")
    }
}

impl Drop for Outlet {
    /// What came before a failure of the input is still shown.
    fn drop(&mut self) {
        self.finish().ok();
    }
}
