//! The `DB_…` settings.

use std::fmt;
use std::path::PathBuf;

use jiff::Span;
use serde::{Deserialize, Serialize};

use super::source::Source;
use super::{Secret, values};

const NAMES: [&str; 6] =
    ["DB_HOST", "DB_PORT", "DB_NAME", "DB_USER", "DB_PASSWORD", "DB_STORE_OBSERVATIONS"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Database {
    pub host: String,
    pub port: u16,
    pub name: String,
    pub user: String,
    pub password: Option<Secret>,
    pub store_observations: bool,
    pub tls: bool,
    pub authorities: Option<PathBuf>,
    /// `None` keeps raw rows for ever.
    pub retention: Option<Span>,
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}:{}", self.name, self.host, self.port)
    }
}

pub(super) fn read(source: &mut Source) -> Option<Database> {
    let host = source.parsed_secret("DB_HOST", |text| {
        let has_port = text.matches(':').count() == 1;
        let is_plain =
            !has_port && !text.contains(['@', '=']) && !text.contains(char::is_whitespace);
        is_plain
            .then(|| text.to_owned())
            .ok_or_else(|| "a host name or address, without a port or a login".into())
    });
    let authorities = source.parsed("RTKMON_DB_CA", values::certificates);
    let database = Database {
        host: host.unwrap_or_else(|| "timescaledb".into()),
        port: source
            .parsed("DB_PORT", values::whole(1..=u16::MAX.into()))
            .map_or(5432, |port| port as u16),
        name: source.text("DB_NAME").unwrap_or_else(|| "UREGA".into()),
        user: source.text("DB_USER").unwrap_or_else(|| "postgres".into()),
        password: source.text("DB_PASSWORD").map(Secret::new),
        store_observations: source.parsed("DB_STORE_OBSERVATIONS", values::boolean).unwrap_or(true),
        tls: source.parsed("RTKMON_DB_TLS", values::boolean).unwrap_or(authorities.is_some()),
        authorities,
        retention: source
            .parsed("RTKMON_RETENTION", values::retention)
            .unwrap_or(Some(Span::new().months(2))),
    };
    NAMES.iter().any(|name| source.text(name).is_some()).then_some(database)
}
