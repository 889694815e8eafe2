//! A caster, and what to read from it.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::source::Expected;
use super::{Address, Location, Login, Scheme, Secret};
use crate::stream::StreamName;

/// NTRIP's limit for a mountpoint, and ours for a caster's ID.
pub(super) const MAX_NAME_LEN: usize = 100;
pub(super) const MAX_STREAMS: u32 = 100_000;
const DEFAULT_MATCHED_STREAMS: u32 = 20;
const DEFAULT_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caster {
    pub id: String,
    pub address: Address,
    pub login: Option<Login>,
    pub mountpoints: Vec<String>,
    /// With `*` or `?`, to be matched against the sourcetable.
    pub patterns: Vec<String>,
    /// How many streams the patterns may add.
    pub max_streams: usize,
    pub fetch_sourcetable: bool,
    pub ntrip_1: bool,
    /// The first that fits a mountpoint counts.
    pub positions: Vec<Position>,
    pub proxy: Option<Location>,
    pub authorities: Option<PathBuf>,
    pub headers: Vec<Secret>,
    pub patience: Duration,
}

/// Where to tell the mountpoints that fit `pattern` that we are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub pattern: String,
    pub latitude_deg: f64,
    pub longitude_deg: f64,
    pub height_m: f64,
}

impl Caster {
    /// With the defaults, and no mountpoint.
    pub fn new(id: &str, address: Address, login: Option<Login>) -> Self {
        Self {
            id: id.to_owned(),
            fetch_sourcetable: address.scheme != Scheme::Tcp,
            address,
            login,
            mountpoints: Vec::new(),
            patterns: Vec::new(),
            max_streams: DEFAULT_MATCHED_STREAMS as usize,
            ntrip_1: false,
            positions: Vec::new(),
            proxy: None,
            authorities: None,
            headers: Vec::new(),
            patience: DEFAULT_PATIENCE,
        }
    }

    pub fn named_streams(&self) -> impl Iterator<Item = StreamName> {
        self.mountpoints.iter().map(|mountpoint| StreamName::new(&self.id, mountpoint))
    }

    /// The most streams that this block can come to.
    pub fn most_streams(&self) -> usize {
        self.mountpoints.len() + if self.patterns.is_empty() { 0 } else { self.max_streams }
    }
}

impl fmt::Display for Caster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "caster {} at {}, mountpoints: {}",
            self.id,
            self.address,
            self.mountpoints.len()
        )?;
        if !self.patterns.is_empty() {
            write!(f, " and up to {} that match {}", self.max_streams, self.patterns.join(", "))?;
        }
        Ok(())
    }
}

impl Position {
    /// `LATITUDE,LONGITUDE[,HEIGHT]`, perhaps after `PATTERN:`.
    pub fn parse(text: &str) -> Result<Self, Expected> {
        let (pattern, numbers) = text.split_once(':').unwrap_or(("*", text));
        let numbers: Result<Vec<f64>, _> =
            numbers.split(',').map(|number| number.trim().parse()).collect();
        let (latitude_deg, longitude_deg, height_m) = match numbers.as_deref() {
            Ok(&[north, east]) => (north, east, 0.0),
            Ok(&[north, east, up]) => (north, east, up),
            _ => (f64::NAN, f64::NAN, f64::NAN),
        };
        if latitude_deg.abs() <= 90.0 && longitude_deg.abs() <= 180.0 && height_m.abs() <= 20_000.0
        {
            Ok(Self { pattern: pattern.trim().to_owned(), latitude_deg, longitude_deg, height_m })
        } else {
            Err("latitude and longitude in degrees, and perhaps a height in metres, such as 55.74,12.50,40".into())
        }
    }
}

/// Whether `text` can be a mountpoint.
pub fn is_mountpoint(text: &str) -> bool {
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || c == '=';
    (1..=MAX_NAME_LEN).contains(&text.len()) && !text.contains(is_odd)
}
