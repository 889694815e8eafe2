//! The options of the commands that take a file or a URL.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};

use super::values::{position, seconds};
use crate::config::{self, Caster, Location, Position, Secret};
use crate::link::Dialer;

// The values that may hold a secret are parsed after clap, whose errors would repeat them.
#[derive(clap::Args)]
#[command(next_help_heading = "For a URL")]
pub(super) struct Connection {
    /// The user name, in place of the URL's
    #[arg(short, long)]
    user: Option<String>,
    /// Read the password from the first line of FILE, which keeps it out of `ps` and the history
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// Ask in NTRIP 1
    #[arg(short = '1', long)]
    ntrip1: bool,
    /// Report this position, as VRS and nearest-base mountpoints need
    #[arg(long, value_name = "LAT,LON[,HEIGHT]", allow_hyphen_values = true, value_parser = position)]
    gga: Option<Position>,
    /// Connect through this HTTP proxy
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,
    /// Trust the CA certificates in this PEM file
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
    /// Send this header too. May be repeated
    #[arg(short = 'H', long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// Give up on a stream after this long without a frame [default: 20]
    #[arg(long, value_name = "SECONDS", value_parser = seconds(1.0..=3600.0))]
    timeout: Option<Duration>,
}

pub(super) enum Source<'a> {
    File(&'a Path),
    Caster { dialer: Box<Dialer>, mountpoint: String },
}

impl Connection {
    pub(super) fn source<'a>(&self, source: &'a Path) -> anyhow::Result<Source<'a>> {
        let Some(url) = source.to_str().filter(|text| is_url(text) && !source.exists()) else {
            return Ok(Source::File(source));
        };
        let Location { address, mut login, mountpoint } = Location::parse(url).map_err(expected)?;
        if let Some(user) = &self.user {
            ensure!(!user.contains(':'), "--user takes the name alone; see --password-file");
            login.get_or_insert_default().user.clone_from(user);
        }
        if let Some(path) = &self.password_file {
            let text = std::fs::read_to_string(path).context("cannot read the --password-file")?;
            let line = text.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
            login.get_or_insert_default().password = Secret::new(line);
        }
        let headers: Result<_, _> = self.header.iter().map(|text| config::header(text)).collect();
        let proxy = self.proxy.as_deref().map(config::proxy).transpose();
        let defaults = Caster::new("", address, login);
        let caster = Caster {
            ntrip_1: self.ntrip1,
            positions: self.gga.iter().cloned().collect(),
            proxy: proxy.map_err(expected).context("--proxy")?,
            authorities: self.ca.clone(),
            headers: headers.or(Err(expected("Name: value".into()))).context("--header")?,
            patience: self.timeout.unwrap_or(defaults.patience),
            ..defaults
        };
        Ok(Source::Caster { dialer: Box::new(Dialer::new(caster)), mountpoint })
    }
}

impl Source<'_> {
    /// For messages: without the login.
    pub(super) fn name(&self) -> String {
        match self {
            Self::File(path) if *path == "-" => "standard input".to_owned(),
            Self::File(path) => path.display().to_string(),
            Self::Caster { dialer, mountpoint } => {
                format!("{}/{mountpoint}", dialer.caster().address).trim_end_matches('/').to_owned()
            }
        }
    }
}

/// Without a scheme, it takes a port or a login, so that a mistyped file name is never dialled.
fn is_url(text: &str) -> bool {
    let start = text.split('/').next().unwrap_or_default();
    let has_port = start.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    text.contains("://") || has_port || (start.contains(':') && text.contains('@'))
}

fn expected(what: String) -> anyhow::Error {
    anyhow!(super::values::expected(what))
}
