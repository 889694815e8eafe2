//! Reads the `<X>_CASTER_…` blocks.

use std::collections::HashSet;

use rtkmon_core::ntrip::Credentials;

use super::caster::{MAX_NAME_LEN, MAX_STREAMS};
use super::source::{Expected, Source};
use super::{Caster, Location, Login, Position, Scheme, Secret, is_mountpoint, values};

const MAX_CASTERS: usize = 2000;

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

pub(super) fn read_all(source: &mut Source) -> Vec<Caster> {
    let (names, mut seen) = (source.names(), HashSet::new());
    let blocks = names.iter().filter_map(|name| name.rsplit_once("_CASTER_"));
    let prefixes: Vec<_> = blocks
        .filter(|(prefix, field)| FIELDS.contains(field) && seen.insert(*prefix))
        .map(|(prefix, _)| prefix)
        .collect();
    if prefixes.len() > MAX_CASTERS {
        source.abandon(&format!(
            "there are {} caster blocks, and the limit is {MAX_CASTERS}",
            prefixes.len()
        ));
        return Vec::new();
    }
    let mut casters: Vec<Caster> = Vec::new();
    for prefix in prefixes {
        let Some(caster) = read_block(source, prefix) else { continue };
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
