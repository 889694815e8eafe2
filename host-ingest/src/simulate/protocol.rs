//! The caster's side of NTRIP 1 and 2.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use rtkmon_core::ntrip::{Version, sourcetable};
use rtkmon_core::rtcm::message_name;

use super::Station;
use crate::config::{Login, Secret};

const SERVER: &str = concat!("Server: NTRIP rtkmon/", env!("CARGO_PKG_VERSION"), "\r\n");
pub(super) const BAD_REQUEST: &str = "HTTP/1.0 400 Bad Request\r\nContent-Length: 0\r\n\r\n";

pub(super) struct Request {
    /// Empty for the sourcetable.
    pub(super) mountpoint: String,
    pub(super) version: Version,
    pub(super) login: Option<Login>,
}

impl Request {
    /// `None` while more is to come.
    pub(super) fn parse(bytes: &[u8]) -> Result<Option<Self>, httparse::Error> {
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        if request.parse(bytes)?.is_partial() {
            return Ok(None);
        }
        if request.method != Some("GET") {
            return Err(httparse::Error::Token);
        }
        let header = |name: &str| {
            let header = request.headers.iter().find(|each| each.name.eq_ignore_ascii_case(name));
            str::from_utf8(header?.value).ok()
        };
        let is_v2 = header("Ntrip-Version").is_some_and(|value| value.contains("2."));
        let path = request.path.and_then(|path| path.split('?').next()).unwrap_or_default();
        Ok(Some(Self {
            mountpoint: path.trim_matches('/').to_owned(),
            version: if is_v2 { Version::V2 } else { Version::V1 },
            login: header("Authorization").and_then(basic_login),
        }))
    }

    pub(super) fn acceptance(&self) -> String {
        match self.version {
            Version::V1 => "ICY 200 OK\r\n\r\n".to_owned(),
            Version::V2 => {
                self.head("200 OK", "Content-Type: gnss/data\r\nTransfer-Encoding: chunked\r\n")
            }
        }
    }

    pub(super) fn refusal(&self) -> String {
        let headers = "WWW-Authenticate: Basic realm=\"rtkmon\"\r\nContent-Length: 0\r\n";
        self.head("401 Unauthorized", headers)
    }

    /// NTRIP 1 has no 404: it answers with the sourcetable.
    pub(super) fn not_found(&self, rows: &str) -> String {
        match self.version {
            Version::V1 => self.sourcetable(rows),
            Version::V2 => self.head("404 Not Found", "Content-Length: 0\r\n"),
        }
    }

    pub(super) fn sourcetable(&self, rows: &str) -> String {
        let body = format!("{rows}{}\r\n", sourcetable::END);
        let headers = |kind| format!("Content-Type: {kind}\r\nContent-Length: {}\r\n", body.len());
        let head = match self.version {
            Version::V1 => format!("SOURCETABLE 200 OK\r\n{SERVER}{}\r\n", headers("text/plain")),
            Version::V2 => self.head("200 OK", &headers("gnss/sourcetable")),
        };
        head + &body
    }

    /// `data` as it goes on the wire. In NTRIP 2, empty data would end the stream.
    pub(super) fn wrap(&self, data: Bytes) -> Bytes {
        match self.version {
            Version::V1 => data,
            Version::V2 => {
                [format!("{:X}\r\n", data.len()).as_bytes(), &data, b"\r\n"].concat().into()
            }
        }
    }

    fn head(&self, status: &str, headers: &str) -> String {
        let (protocol, version) = match self.version {
            Version::V1 => ("HTTP/1.0", ""),
            Version::V2 => ("HTTP/1.1", "Ntrip-Version: Ntrip/2.0\r\nConnection: close\r\n"),
        };
        format!("{protocol} {status}\r\n{SERVER}{version}{headers}\r\n")
    }
}

fn basic_login(authorization: &str) -> Option<Login> {
    let pair = BASE64_STANDARD.decode(authorization.strip_prefix("Basic ")?.trim()).ok()?;
    let (user, password) = str::from_utf8(&pair).ok()?.split_once(':')?;
    Some(Login { user: user.to_owned(), password: Secret::new(password) })
}

pub(super) fn sourcetable_row(
    station: &Station,
    schedule: &[(u16, Option<i64>)],
    needs_login: bool,
) -> String {
    let details = schedule.iter().map(|(number, interval_s)| match interval_s {
        Some(interval_s) => format!("{number}({interval_s})"),
        None => number.to_string(),
    });
    let systems: BTreeSet<_> =
        schedule.iter().filter_map(|&(number, _)| message_name(number)?.system).collect();
    let abbreviations = ["GPS", "GLO", "GAL", "SBAS", "QZS", "BDS", "IRS"];
    let systems = systems.into_iter().map(|system| abbreviations[system as usize]);
    format!(
        "STR;{};{};RTCM 3.3;{};2;{};SIM;;{:.2};{:.2};0;0;rtkmon simulate;none;{};N;0;\r\n",
        station.mountpoint,
        station.name,
        details.collect::<Vec<_>>().join(","),
        systems.collect::<Vec<_>>().join("+"),
        station.site.latitude_deg,
        station.site.longitude_deg,
        if needs_login { 'B' } else { 'N' },
    )
}
