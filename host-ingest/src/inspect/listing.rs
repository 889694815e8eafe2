//! A sourcetable's streams, chosen and ordered.

use comfy_table::{CellAlignment, Table, presets};
use rtkmon_core::gnss::System;
use rtkmon_core::ntrip::sourcetable::Stream;
use rtkmon_core::rtcm::Msm;
use serde::Serialize;
use wildmatch::WildMatch;

use super::json;
use super::plain::plain;
use crate::config::Position;

const EARTH_RADIUS_KM: f64 = 6371.0;
/// One long name must not push every row's other columns off the screen.
const MAX_CELL_LEN: usize = 32;

/// How casters spell each system, in the order of [`System::ALL`].
const SPELLINGS: [&[&str]; System::ALL.len()] = [
    &["GPS", "G"],
    &["GLO", "GLONASS", "GLN", "R"],
    &["GAL", "GALILEO", "E"],
    &["SBAS", "SBS", "S"],
    &["QZS", "QZSS", "J"],
    &["BDS", "BEIDOU", "BEI", "BD", "BDS2", "BDS3", "CMP", "COMPASS", "C"],
    &["IRS", "NAVIC", "IRNSS", "IRN", "I"],
];

/// A stream must meet every condition.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Choosing streams")]
pub struct Query {
    /// Only where the mountpoint or identifier holds TEXT, or is all of a pattern with * or ?
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Only in one of these countries, as the caster names them, such as DNK,SWE
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    country: Vec<String>,
    /// Only with all of these systems, such as GAL,BDS
    #[arg(long, value_name = "SYSTEMS", value_delimiter = ',', value_parser = system)]
    system: Vec<System>,
    /// Only with all of these message types listed, such as 1006,1077
    #[arg(long = "type", value_name = "NUMBERS", value_delimiter = ',')]
    types: Vec<u16>,
    /// Nearest first, with the distance from this position in degrees
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true, value_parser = position)]
    near: Option<Position>,
    /// At most this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub struct Listing<'a> {
    rows: Vec<Row<'a>>,
    has_distances: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    stream: Stream<'a>,
    /// Left out without `--near`, and null for a stream without a position.
    #[serde(skip_serializing_if = "Option::is_none")]
    distance_km: Option<Option<f64>>,
}

impl Query {
    pub fn choose<'a>(&self, streams: impl Iterator<Item = Stream<'a>>) -> Listing<'a> {
        let pattern = self.filter.as_ref().map(|text| match text.contains(['*', '?']) {
            true => WildMatch::new_case_insensitive(text),
            false => WildMatch::new_case_insensitive(&format!("*{text}*")),
        });
        let is_named = |stream: &Stream| {
            (pattern.as_ref())
                .is_none_or(|it| it.matches(stream.mountpoint) || it.matches(stream.identifier))
        };
        let measured = |stream: Stream<'a>| Row {
            distance_km: self.near.as_ref().map(|near| Some(distance_km(near, stream.position?))),
            stream,
        };
        let mut rows: Vec<_> = streams
            .filter(|stream| is_named(stream) && self.admits(stream))
            .map(measured)
            .collect();
        let distance = |row: &Row| row.distance_km.flatten().unwrap_or(f64::INFINITY);
        rows.sort_by(|one, other| distance(one).total_cmp(&distance(other)));
        rows.truncate(self.limit.unwrap_or(usize::MAX));
        Listing { rows, has_distances: self.near.is_some() }
    }

    fn admits(&self, stream: &Stream) -> bool {
        let numbers = || stream.messages().map(|(number, _)| number);
        let named = stream.systems.split(|c: char| !c.is_alphanumeric()).map(system);
        let observed = numbers().filter_map(|number| Some(Msm::kind_of(number)?.0));
        let systems: Vec<_> = named.flatten().chain(observed).collect();
        let is_country = |code: &String| code.trim().eq_ignore_ascii_case(stream.country);
        (self.country.is_empty() || self.country.iter().any(is_country))
            && self.system.iter().all(|wanted| systems.contains(wanted))
            && self.types.iter().all(|&wanted| numbers().any(|number| number == wanted))
    }
}

impl Listing<'_> {
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// An object on each line.
    pub fn json(&self) -> std::io::Result<Vec<u8>> {
        let mut out = Vec::new();
        self.rows.iter().try_for_each(|row| json::write_line(&mut out, row))?;
        Ok(out)
    }

    pub fn table(&self) -> String {
        if self.rows.is_empty() {
            return String::new();
        }
        let skipped = usize::from(!self.has_distances);
        let header = [
            "KM",
            "MOUNTPOINT",
            "IDENTIFIER",
            "COUNTRY",
            "LAT",
            "LON",
            "FORMAT",
            "SYSTEMS",
            "NEEDS",
        ];
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_header(&header[skipped..]);
        table.add_rows(self.rows.iter().map(|row| row.cells().into_iter().skip(skipped)));
        for (column, title) in table.column_iter_mut().zip(&header[skipped..]) {
            column.set_padding((0, 1));
            if ["KM", "LAT", "LON"].contains(title) {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt() + "\n"
    }
}

impl Row<'_> {
    fn cells(&self) -> [String; 9] {
        let Self { stream, distance_km } = self;
        let needs = [
            ("login", matches!(stream.authentication, "B" | "D" | "B,D")),
            ("GGA", stream.nmea == Some(true)),
            ("fee", stream.fee == Some(true)),
        ];
        let needs: Vec<_> = needs.iter().filter(|need| need.1).map(|need| need.0).collect();
        let short =
            |text: &str| console::truncate_str(&plain(text), MAX_CELL_LEN, "…").into_owned();
        let number = |value: Option<f64>, decimals: usize| {
            value.map(|value| format!("{value:.decimals$}")).unwrap_or_default()
        };
        [
            number(distance_km.flatten(), 1),
            plain(stream.mountpoint),
            short(stream.identifier),
            short(stream.country),
            number(stream.position.map(|(north, _)| north), 2),
            number(stream.position.map(|(_, east)| east), 2),
            short(stream.format),
            short(stream.systems),
            needs.join(","),
        ]
    }
}

/// Along a great circle, to the metre.
fn distance_km(from: &Position, (latitude_deg, longitude_deg): (f64, f64)) -> f64 {
    let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let narrowing = from.latitude_deg.to_radians().cos() * latitude_deg.to_radians().cos();
    let of_angle = haversine(latitude_deg - from.latitude_deg)
        + narrowing * haversine(longitude_deg - from.longitude_deg);
    (2000.0 * EARTH_RADIUS_KM * of_angle.sqrt().min(1.0).asin()).round() / 1000.0
}

fn system(name: &str) -> Result<System, &'static str> {
    let is_name = |spelling: &&str| spelling.eq_ignore_ascii_case(name.trim());
    let found = System::ALL.into_iter().find(|&each| SPELLINGS[each as usize].iter().any(is_name));
    found.ok_or("expected GPS, GLONASS, Galileo, BeiDou, QZSS, SBAS or NavIC")
}

fn position(text: &str) -> Result<Position, &'static str> {
    Position::parse(text).or(Err("expected latitude and longitude in degrees, such as -33.9,18.4"))
}
