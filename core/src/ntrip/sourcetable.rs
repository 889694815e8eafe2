//! A caster's list of streams.
//!
//! ```
//! use rtkmon_core::ntrip::sourcetable;
//!
//! let table = "STR;MAD1;Madrid;RTCM 3.2;1005/1007(5), 1077 (1);2;GPS;NET;ESP;40.45;356.29\nENDSOURCETABLE";
//! let stream = sourcetable::streams(table).next().unwrap();
//! assert_eq!(stream.mountpoint, "MAD1");
//! assert_eq!(stream.position.map(|(_, east)| (east * 100.0).round()), Some(-371.0));
//! assert!(stream.messages().eq([(1005, Some(5.0)), (1007, Some(5.0)), (1077, Some(1.0))]));
//! ```

use serde::ser::{Serialize, SerializeMap, Serializer};

/// The line that ends a table. Without it, the table may have been cut short.
pub const END: &str = "ENDSOURCETABLE";

/// One `STR` row. A field that is missing or unreadable is empty or `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stream<'a> {
    /// Case-sensitive, and never empty.
    pub mountpoint: &'a str,
    /// Usually the nearest town.
    pub identifier: &'a str,
    /// Such as `RTCM 3.3`.
    pub format: &'a str,
    /// See [`messages`](Self::messages).
    pub format_details: &'a str,
    /// 0 for no phase, 1 for one frequency, 2 for more.
    pub carrier: Option<u8>,
    /// Such as `GPS+GLO`; spellings vary.
    pub systems: &'a str,
    /// The network's name.
    pub network: &'a str,
    /// An ISO 3166 code of three letters.
    pub country: &'a str,
    /// Latitude, and longitude from -180 to 180, in degrees. `None` where the row says 0, 0.
    pub position: Option<(f64, f64)>,
    /// Whether the caster asks for a GGA sentence. Some say so of every stream.
    pub nmea: Option<bool>,
    /// Whether the stream is computed from a network.
    pub network_solution: Option<bool>,
    /// The receiver or software.
    pub generator: &'a str,
    /// Compression or encryption.
    pub compression: &'a str,
    /// `N` for none, `B` for Basic, `D` for Digest.
    pub authentication: &'a str,
    /// Whether it costs money.
    pub fee: Option<bool>,
    /// In bits per second. `None` where the row says 0.
    pub bitrate: Option<u32>,
    /// The rest of the row.
    pub misc: &'a str,
}

/// The streams of a table. Every other line, headers included, is passed over.
pub fn streams(table: &str) -> impl Iterator<Item = Stream<'_>> {
    table.split(['\n', '\r']).take_while(|line| line.trim() != END).filter_map(Stream::parse)
}

impl<'a> Stream<'a> {
    /// `None` unless `line` is an `STR` row with a mountpoint.
    pub fn parse(line: &'a str) -> Option<Self> {
        let mut fields = line.trim_start_matches('\u{feff}').splitn(19, ';').map(str::trim);
        let mut next = || fields.next().unwrap_or_default();
        if !next().eq_ignore_ascii_case("STR") {
            return None;
        }
        Some(Self {
            mountpoint: Some(next()).filter(|mountpoint| !mountpoint.is_empty())?,
            identifier: next(),
            format: next(),
            format_details: next(),
            carrier: next().parse().ok(),
            systems: next(),
            network: next(),
            country: next(),
            position: position(next(), next()),
            nmea: flag(next()),
            network_solution: flag(next()),
            generator: next(),
            compression: next(),
            authentication: next(),
            fee: flag(next()),
            bitrate: next().parse().ok().filter(|&bitrate| bitrate > 0),
            misc: next().trim_end_matches(|last: char| last == ';' || last.is_whitespace()),
        })
    }

    /// The advertised message numbers, each with its interval in seconds where one is given.
    pub fn messages(&self) -> impl Iterator<Item = (u16, Option<f32>)> + use<'a> {
        self.format_details.split(',').flat_map(|item| {
            let (numbers, interval) = item.split_once('(').unwrap_or((item, ""));
            let interval = interval.trim_matches([' ', ')']).parse().ok();
            let interval = interval.filter(|seconds: &f32| seconds.is_normal() && *seconds > 0.0);
            numbers
                .split('/')
                .filter_map(move |number| Some((number.trim().parse().ok()?, interval)))
        })
    }
}

/// The fields by name, with `latitude_deg` and `longitude_deg` for the position, and `messages` as
/// a list of `number` and `interval_s`.
impl Serialize for Stream<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        macro_rules! list {
            ($($field:ident),+) => { $(map.serialize_entry(stringify!($field), &self.$field)?;)+ };
        }
        list!(mountpoint, identifier, format, format_details);
        map.serialize_entry("messages", &Messages(self))?;
        list!(carrier, systems, network, country);
        map.serialize_entry("latitude_deg", &self.position.map(|(north, _)| north))?;
        map.serialize_entry("longitude_deg", &self.position.map(|(_, east)| east))?;
        list!(nmea, network_solution, generator, compression, authentication, fee, bitrate, misc);
        map.end()
    }
}

struct Messages<'a>(&'a Stream<'a>);

impl Serialize for Messages<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.messages().map(Advertised))
    }
}

struct Advertised((u16, Option<f32>));

impl Serialize for Advertised {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (number, interval_s) = self.0;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("number", &number)?;
        map.serialize_entry("interval_s", &interval_s)?;
        map.end()
    }
}

fn position(latitude: &str, longitude: &str) -> Option<(f64, f64)> {
    let (north, east): (f64, f64) = (latitude.parse().ok()?, longitude.parse().ok()?);
    let on_earth = north.abs() <= 90.0 && (-180.0..=360.0).contains(&east);
    let position = on_earth.then(|| (north, if east > 180.0 { western(east) } else { east }));
    position.filter(|&position| position != (0.0, 0.0))
}

/// In nanodegrees, so that 353.65 gives -6.35 and not -6.350000000000023.
fn western(east_deg: f64) -> f64 {
    ((east_deg * 1e9 + 0.5) as i64 - 360_000_000_000) as f64 / 1e9
}

fn flag(field: &str) -> Option<bool> {
    match field {
        "1" | "Y" | "y" => Some(true),
        "0" | "N" | "n" => Some(false),
        _ => None,
    }
}
