//! The journal's folder, and the names of its files.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fmt, os::unix::fs::DirBuilderExt};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

const FORMAT: &str = "1";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Writer {
    Reader(u16),
    /// Events and sourcetables.
    Supervisor,
}

/// Ordered by age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SegmentName {
    /// New at each start of a writer, so no other folder, backup or database has seen it.
    pub journal: Uuid,
    pub number: u32,
    pub writer: Writer,
}

impl fmt::Display for SegmentName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:06}-", self.journal.simple(), self.number)?;
        match self.writer {
            Writer::Reader(index) => write!(f, "reader{index}"),
            Writer::Supervisor => f.write_str("supervisor"),
        }
    }
}

impl SegmentName {
    fn parse(file_name: &str) -> Option<Self> {
        let mut parts = file_name.strip_suffix(".segment")?.splitn(3, '-');
        Some(Self {
            journal: parts.next()?.parse().ok()?,
            number: parts.next()?.parse().ok()?,
            writer: match parts.next()? {
                "supervisor" => Writer::Supervisor,
                reader => Writer::Reader(reader.strip_prefix("reader")?.parse().ok()?),
            },
        })
    }
}

#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

/// The right to use a data folder, for as long as this lives.
#[derive(Debug)]
pub struct Claim {
    /// Locked, and not empty until it is given up.
    lock: File,
    pub follows_crash: bool,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.lock.set_len(0).ok();
    }
}

impl Folder {
    /// The journal in the data folder `data`.
    pub fn open(data: &Path) -> anyhow::Result<Self> {
        let folder = Self(data.join("journal"));
        let format = fs::read_to_string(folder.0.join("format")).with_context(|| {
            format!("no journal in {}; RTKMON_DATA names the data folder", data.display())
        })?;
        if format.trim() != FORMAT {
            bail!(
                "the journal in {} has format {:?}, and this rtkmon reads {FORMAT}",
                data.display(),
                format.trim()
            );
        }
        Ok(folder)
    }

    /// Opens the journal for one service, making it if need be.
    pub fn claim(data: &Path) -> anyhow::Result<(Self, Claim)> {
        let prepare = || {
            let path = data.join("journal");
            fs::DirBuilder::new().recursive(true).mode(0o750).create(&path)?;
            let lock = File::options().append(true).create(true).open(data.join("lock"))?;
            let is_ours = lock.try_lock().is_ok();
            if is_ours && !path.join("format").exists() {
                let mut marker = tempfile::NamedTempFile::new_in(&path)?;
                io::Write::write_all(&mut marker, format!("{FORMAT}\n").as_bytes())?;
                marker.as_file().set_permissions(lock.metadata()?.permissions())?;
                marker.persist(path.join("format"))?.sync_all()?;
                File::open(data)?.sync_all()?;
            }
            io::Result::Ok(is_ours.then_some(lock))
        };
        let lock = prepare().with_context(|| {
            format!("cannot write to the data folder {} (RTKMON_DATA)", data.display())
        })?;
        let lock = lock.with_context(|| {
            format!("another rtkmon is using the data folder {}", data.display())
        })?;
        let (folder, follows_crash) = (Self::open(data)?, lock.metadata()?.len() > 0);
        // A hole, which even a full disk has room for.
        lock.set_len(1)?;
        Ok((folder, Claim { lock, follows_crash }))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Oldest first.
    pub fn segments(&self) -> io::Result<Vec<SegmentName>> {
        let mut names = Vec::new();
        for file in fs::read_dir(&self.0)? {
            names.extend(file?.file_name().to_str().and_then(SegmentName::parse));
        }
        names.sort();
        Ok(names)
    }

    pub fn path_of(&self, name: &SegmentName) -> PathBuf {
        self.0.join(format!("{name}.segment"))
    }

    /// Notes whether the database holds all of a segment. The database has the last word; the
    /// note serves the bound while it is away.
    pub fn set_loaded(&self, name: &SegmentName, loaded: bool) -> io::Result<()> {
        let marker = self.marker_of(name);
        if loaded { File::create(marker).map(drop) } else { remove_if_there(&marker) }
    }

    pub fn is_loaded(&self, name: &SegmentName) -> bool {
        self.marker_of(name).exists()
    }

    pub(super) fn remove(&self, name: &SegmentName) -> io::Result<()> {
        remove_if_there(&self.path_of(name))?;
        self.set_loaded(name, false)
    }

    fn marker_of(&self, name: &SegmentName) -> PathBuf {
        self.path_of(name).with_extension("loaded")
    }
}

fn remove_if_there(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
