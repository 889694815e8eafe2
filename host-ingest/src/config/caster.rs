//! The `<X>_CASTER_…` blocks.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use rtkmon_core::ntrip::Credentials;
use serde::{Deserialize, Serialize};

use super::source::{Expected, Source};
use super::{Address, Location, Login, Scheme, Secret, values};
use crate::stream::StreamName;

/// NTRIP's limit for a mountpoint, and ours for a caster's ID.
pub(super) const MAX_NAME_LEN: usize = 100;
pub(super) const MAX_STREAMS: u32 = 100_000;
const DEFAULT_MATCHED_STREAMS: u32 = 20;
const DEFAULT_PATIENCE: Duration = Duration::from_secs(20);

const FIELDS: [&str; 13] = [
    "ID",
    "URL",
    "USER",
    "PASSWORD",
    "MOUNTPOINT",
    "MAX_STREAMS",
    "SOURCETABLE",
    "NTRIP_VERSION",
    "GGA",
    "PROXY",
    "CA",
    "HEADERS",
    "TIMEOUT",
];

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

pub(super) fn read_all(source: &mut Source) -> Vec<Caster> {
    let mut prefixes = Vec::new();
    for name in source.names() {
        let prefix = name.rsplit_once("_CASTER_").filter(|(_, field)| FIELDS.contains(field));
        prefixes.extend(
            prefix.map(|(prefix, _)| prefix.to_owned()).filter(|prefix| !prefixes.contains(prefix)),
        );
    }
    let mut casters: Vec<Caster> = Vec::new();
    for prefix in prefixes {
        let Some(caster) = read_block(source, &prefix) else { continue };
        if casters.iter().any(|other| other.id == caster.id) {
            source.refuse(&format!("{prefix}_CASTER_ID"), "another caster has this ID already");
        }
        casters.push(caster);
    }
    casters
}

fn read_block(source: &mut Source, prefix: &str) -> Option<Caster> {
    let name = |field: &str| format!("{prefix}_CASTER_{field}");
    let [id, url, ..] = FIELDS.map(|field| source.text(&name(field)));
    match (id, url) {
        (Some(id), _) if id.trim().eq_ignore_ascii_case("empty") => return None,
        (None, None) => return None,
        (None, Some(_)) => source
            .refuse(&name("URL"), &format!("expected {} too, with a name or Empty", name("ID"))),
        (Some(_), None) => source.refuse(
            &name("ID"),
            &format!("expected {} too, such as http://caster.example:2101", name("URL")),
        ),
        (Some(_), Some(_)) => {}
    }
    let id = source.parsed(&name("ID"), caster_id);
    let location = source.parsed_secret(&name("URL"), Location::parse);
    let login = read_login(source, &name("USER"), &name("PASSWORD"));
    let listed = source.parsed_secret(&name("MOUNTPOINT"), mountpoints);
    let max_streams = source.parsed(&name("MAX_STREAMS"), values::whole(1..=MAX_STREAMS));
    let fetch_sourcetable = source.parsed(&name("SOURCETABLE"), values::boolean);
    let version = source.parsed(&name("NTRIP_VERSION"), values::whole(1..=2));
    let positions =
        source.parsed(&name("GGA"), |text| text.split(';').map(Position::parse).collect());
    let proxy = source.parsed_secret(&name("PROXY"), proxy);
    let authorities = source.parsed(&name("CA"), values::certificates);
    let headers = source
        .parsed_secret(&name("HEADERS"), |text| text.split(['|', '\n']).map(header).collect());
    let patience = source.parsed(&name("TIMEOUT"), values::seconds(1.0..=3600.0));

    let (id, location) = (id?, location?);
    let defaults = Caster::new(&id, location.address, login.or(location.login));
    let listed = match (listed, location.mountpoint) {
        (Some(listed), _) => listed,
        (None, path) if !path.is_empty() => vec![path],
        (None, _) if defaults.address.scheme == Scheme::Tcp => vec![id],
        (None, _) => Vec::new(),
    };
    let (patterns, mountpoints) =
        listed.into_iter().partition(|name: &String| name.contains(['*', '?']));
    let caster = Caster {
        mountpoints,
        patterns,
        max_streams: max_streams.map_or(defaults.max_streams, |most| most as usize),
        fetch_sourcetable: defaults.fetch_sourcetable && fetch_sourcetable.unwrap_or(true),
        ntrip_1: version == Some(1),
        positions: positions.unwrap_or_default(),
        proxy,
        authorities,
        headers: headers.unwrap_or_default(),
        patience: patience.unwrap_or(defaults.patience),
        ..defaults
    };
    check_mountpoints(source, &name("MOUNTPOINT"), &caster);
    Some(caster)
}

fn check_mountpoints(source: &mut Source, name: &str, caster: &Caster) {
    if caster.address.scheme == Scheme::Tcp && caster.most_streams() != 1 {
        source.refuse(name, "expected one name, since a tcp:// port has one stream");
    } else if !caster.patterns.is_empty() && !caster.fetch_sourcetable {
        source.refuse(name, "patterns need the sourcetable, which is switched off for this caster");
    } else if caster.most_streams() == 0 {
        source.warn(name, "no mountpoint is named, so only the sourcetable is read");
    }
}

fn read_login(source: &mut Source, user_name: &str, password_name: &str) -> Option<Login> {
    let (user, password) = (source.text(user_name), source.text(password_name));
    user.as_ref().or(password.as_ref())?;
    let (user, password) = (user.unwrap_or_default(), password.unwrap_or_default());
    if user.len() + password.len() > Credentials::MAX_LEN {
        source.refuse(
            password_name,
            &format!("expected at most {} bytes, with the user name", Credentials::MAX_LEN),
        );
    }
    Some(Login { user, password: Secret::new(password) })
}

/// Whether `text` can be a mountpoint.
pub fn is_mountpoint(text: &str) -> bool {
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || c == '=';
    (1..=MAX_NAME_LEN).contains(&text.len()) && !text.contains(is_odd)
}

fn caster_id(text: &str) -> Result<String, Expected> {
    let fits = (1..=MAX_NAME_LEN).contains(&text.len()) && !text.contains(char::is_control);
    fits.then(|| text.to_owned())
        .ok_or_else(|| format!("a name of at most {MAX_NAME_LEN} bytes on one line"))
}

fn mountpoints(text: &str) -> Result<Vec<String>, Expected> {
    let mut seen = HashSet::new();
    let names = values::list(text).map(|name| name.trim_matches(['/', '"', '\'']));
    let names: Vec<_> = names.filter(|name| seen.insert(*name)).map(String::from).collect();
    match names.iter().position(|name| !is_mountpoint(name)) {
        None => Ok(names),
        Some(index) => Err(format!(
            "names between commas, each without spaces and of at most {MAX_NAME_LEN} bytes; name {} is not",
            index + 1
        )),
    }
}

pub fn proxy(text: &str) -> Result<Location, Expected> {
    let location =
        Location::parse(text).ok().filter(|location| location.address.scheme == Scheme::Http);
    location.ok_or_else(|| "an HTTP proxy, such as http://user:password@proxy.example:3128".into())
}

pub fn header(text: &str) -> Result<Secret, Expected> {
    let is_token =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic());
    let text = text.trim();
    let fits = text
        .split_once(':')
        .is_some_and(|(name, value)| is_token(name) && !value.contains(char::is_control));
    fits.then(|| Secret::new(text))
        .ok_or_else(|| "headers as Name: value, with | between them".into())
}
