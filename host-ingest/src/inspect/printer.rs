//! Entries to standard output, in one of the formats.

use std::io;

use super::outlet::Outlet;
use super::{Entry, csv, json, text};

const WRITE_LEN: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A line for each message
    Text,
    /// JSON Lines, with every field of every message
    Json,
    /// A row for each observation
    Csv,
}

pub struct Printer {
    out: Outlet,
    buffer: Vec<u8>,
    format: Format,
    with_observations: bool,
    rows: csv::Rows,
    has_begun: bool,
}

impl Printer {
    /// `with_observations` lists them in text too.
    pub fn to_stdout(format: Format, with_observations: bool) -> io::Result<Self> {
        let out = Outlet::to_stdout()?;
        let (buffer, rows) = Default::default();
        Ok(Self { out, buffer, format, with_observations, rows, has_begun: false })
    }

    /// Writes any header. Until then, a source that is not RTCM 3 leaves the output empty.
    pub fn begin(&mut self) {
        if !std::mem::replace(&mut self.has_begun, true) && self.format == Format::Csv {
            self.buffer.extend(csv::HEADER.as_bytes());
        }
    }

    pub fn print(&mut self, entry: Entry) -> io::Result<()> {
        match self.format {
            Format::Csv => self.rows.add(&mut self.buffer, entry),
            Format::Json => json::write_entry(&mut self.buffer, entry)?,
            Format::Text => {
                text::write_entry(&mut self.buffer, entry)?;
                if let (true, Ok(message)) = (self.with_observations, entry.message) {
                    text::write_observations(&mut self.buffer, message);
                }
            }
        }
        if self.buffer.len() >= WRITE_LEN { self.flush() } else { Ok(()) }
    }

    /// For when the source has paused: shows what need wait no longer.
    pub fn catch_up(&mut self) -> io::Result<()> {
        self.rows.write_settled(&mut self.buffer);
        self.flush()
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.rows.write_all(&mut self.buffer);
        self.flush()?;
        self.out.finish()
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.send(&mut self.buffer)
    }
}
