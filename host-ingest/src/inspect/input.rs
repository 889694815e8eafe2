//! A file or a pipe, with room to look ahead.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::Path;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;

pub(super) const PIECE_LEN: usize = 64 << 10;

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> io::Result<File> {
    if path == "-" {
        Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
    } else {
        File::open(path)
    }
}

pub(super) struct Input {
    file: File,
    buffer: Vec<u8>,
    /// How much of the buffer has been dealt with.
    pub(super) used: usize,
    discarded: u64,
    pub(super) has_ended: bool,
}

impl Input {
    pub(super) fn new(file: File) -> Self {
        Self { file, buffer: Vec::new(), used: 0, discarded: 0, has_ended: false }
    }

    pub(super) fn ahead(&self) -> &[u8] {
        &self.buffer[self.used..]
    }

    pub(super) fn position(&self) -> u64 {
        self.discarded + self.used as u64
    }

    /// Adds to what is ahead. Returns `false` at the end, or if nothing came within `patience`.
    pub(super) fn fill(&mut self, patience: Duration) -> io::Result<bool> {
        let timeout = patience.try_into().map_err(io::Error::other)?;
        let wait = || poll(&mut [PollFd::new(&self.file, PollFlags::IN)], Some(&timeout));
        if self.has_ended || retry_on_intr(wait)? == 0 {
            return Ok(false);
        }
        if self.used >= self.ahead().len() {
            self.discarded += self.used as u64;
            self.buffer.drain(..std::mem::take(&mut self.used));
        }
        let start = self.buffer.len();
        self.buffer.resize(start + PIECE_LEN, 0);
        let outcome = self.file.read(&mut self.buffer[start..]);
        self.buffer.truncate(start + outcome.as_ref().unwrap_or(&0));
        self.has_ended = outcome? == 0;
        Ok(!self.has_ended)
    }
}
