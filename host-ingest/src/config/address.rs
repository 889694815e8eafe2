//! Where a caster or a proxy is.

use std::fmt;

use percent_encoding::percent_decode_str;
use rtkmon_core::ntrip::Credentials;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Secret;
use super::source::Expected;

const NTRIP_PORT: u16 = 2101;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scheme {
    Http,
    Https,
    /// RTCM without NTRIP.
    Tcp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    pub scheme: Scheme,
    /// An IPv6 address keeps its brackets.
    pub host: String,
    pub port: u16,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Login {
    pub user: String,
    pub password: Secret,
}

/// A URL taken apart, so that its password is never printed with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub address: Address,
    pub login: Option<Login>,
    /// The path, decoded and without slashes around it.
    pub mountpoint: String,
}

impl Address {
    pub fn authority(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    /// The host as a resolver and a certificate name it.
    pub fn bare_host(&self) -> &str {
        self.host.trim_matches(['[', ']'])
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = match self.scheme {
            Scheme::Http => "http",
            Scheme::Https => "https",
            Scheme::Tcp => "tcp",
        };
        write!(f, "{scheme}://{}", self.authority())
    }
}

impl Login {
    pub fn credentials(&self) -> Credentials<'_> {
        Credentials { user: &self.user, password: self.password.expose() }
    }
}

impl Location {
    /// The error never repeats `text`.
    pub fn parse(text: &str) -> Result<Self, Expected> {
        let expected = |fault: &dyn fmt::Display| {
            format!("a URL such as http://caster.example:2101 ({fault})")
        };
        let full = if text.contains("://") { text.to_owned() } else { format!("ntrip://{text}") };
        let url = Url::parse(&full).map_err(|error| expected(&error))?;
        // The URL then ended inside the password, and a part of that passes for the host.
        if [Some(url.path()), url.query(), url.fragment()]
            .iter()
            .flatten()
            .any(|part| part.contains('@'))
        {
            return Err(expected(&"in a password, write / as %2F, ? as %3F and # as %23"));
        }
        Self::from_url(&url).map_err(|fault| expected(&fault))
    }

    pub fn from_url(url: &Url) -> Result<Self, &'static str> {
        let (scheme, usual_port) = match url.scheme() {
            "http" => (Scheme::Http, Some(80)),
            "https" | "ntrips" => (Scheme::Https, Some(443)),
            "ntrip" => (Scheme::Http, Some(NTRIP_PORT)),
            "tcp" => (Scheme::Tcp, None),
            _ => return Err("it must start with http://, https://, ntrip:// or tcp://"),
        };
        let host = url
            .host_str()
            .filter(|host| !host.is_empty())
            .ok_or("it names no host")?
            .to_lowercase();
        let port = url.port().or(usual_port).filter(|&port| port > 0).ok_or("it names no port")?;
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let login = (!url.username().is_empty() || url.password().is_some()).then(|| Login {
            user: decoded(url.username()),
            password: Secret::new(decoded(url.password().unwrap_or_default())),
        });
        Ok(Self {
            address: Address { scheme, host, port },
            login,
            mountpoint: decoded(url.path().trim_matches('/')),
        })
    }
}
