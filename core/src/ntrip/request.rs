//! What a client or a server sends first.

use core::fmt::{self, Write};

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use heapless::String;

use super::Gga;

/// Casters drop clients whose name does not start with `NTRIP`.
const AGENT: &str = concat!("NTRIP rtkmon/", env!("CARGO_PKG_VERSION"));

/// The NTRIP version to ask in. The reply may come in either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Version {
    /// NTRIP 1.
    V1,
    /// NTRIP 2.
    #[default]
    V2,
}

/// An account. `Debug` leaves out the password.
#[derive(Clone, Copy)]
pub struct Credentials<'a> {
    /// An NTRIP 1 push has no user name, and sends none.
    pub user: &'a str,
    /// With the user name, at most [`MAX_LEN`](Self::MAX_LEN) bytes.
    pub password: &'a str,
}

impl Credentials<'_> {
    /// The most bytes in a user name and a password together.
    pub const MAX_LEN: usize = 1023;
}

impl fmt::Debug for Credentials<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials").field("user", &self.user).finish_non_exhaustive()
    }
}

/// A request to a caster.
///
/// ```
/// use rtkmon_core::ntrip::Request;
///
/// let mut text = heapless::String::<256>::new();
/// Request { host: "caster.example:2101", path: "/BASE1", ..Request::default() }.write_get(&mut text)?;
/// assert!(text.starts_with("GET /BASE1 HTTP/1.1\r\nHost: caster.example:2101\r\n"));
/// # Ok::<(), rtkmon_core::ntrip::RequestError>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// The caster's name, with its port.
    pub host: &'a str,
    /// `/` and the mountpoint, percent-encoded. `/` alone asks for the sourcetable.
    pub path: &'a str,
    /// The version to ask in.
    pub version: Version,
    /// Sent as Basic authentication.
    pub credentials: Option<Credentials<'a>>,
    /// The position, for a mountpoint that needs one.
    pub gga: Option<Gga>,
    /// More headers, each as `Name: value`. One named `User-Agent` replaces ours.
    pub headers: &'a [&'a str],
}

/// Why a request cannot be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RequestError {
    /// It would have changed the meaning of the request.
    #[error(
        "the host, path or password holds a space or control character, or a header a line end"
    )]
    BadCharacter,
    /// See [`Credentials::MAX_LEN`]; or the buffer is too small.
    #[error("the request is too long")]
    TooLong,
}

impl From<fmt::Error> for RequestError {
    fn from(_: fmt::Error) -> Self {
        Self::TooLong
    }
}

impl Request<'_> {
    /// Asks for a stream, or the sourcetable.
    pub fn write_get(&self, out: &mut impl Write) -> Result<(), RequestError> {
        self.write_start("GET", out)?;
        match (self.version, self.gga) {
            (_, None) => out.write_str("\r\n"),
            (Version::V1, Some(gga)) => write!(out, "\r\n{gga}\r\n"),
            (Version::V2, Some(gga)) => write!(out, "Ntrip-GGA: {gga}\r\n\r\n"),
        }?;
        Ok(())
    }

    /// Offers a stream: `SOURCE` in NTRIP 1, `POST` in NTRIP 2.
    pub fn write_push(&self, out: &mut impl Write) -> Result<(), RequestError> {
        if self.version == Version::V2 {
            self.write_start("POST", out)?;
            return Ok(
                out.write_str("Content-Type: gnss/data\r\nTransfer-Encoding: chunked\r\n\r\n")?
            );
        }
        let password = word(self.credentials.map_or("", |credentials| credentials.password))?;
        write!(out, "SOURCE {password} {}\r\nSource-Agent: {AGENT}\r\n", word(self.path)?)?;
        self.write_extra_headers(out)?;
        Ok(out.write_str("\r\n")?)
    }

    /// Asks a proxy for a tunnel to `host`. The credentials are the proxy's.
    pub fn write_connect(&self, out: &mut impl Write) -> Result<(), RequestError> {
        let host = word(self.host)?;
        write!(out, "CONNECT {host} HTTP/1.1\r\nHost: {host}\r\nUser-Agent: {AGENT}\r\n")?;
        self.write_credentials("Proxy-Authorization", out)?;
        Ok(out.write_str("\r\n")?)
    }

    fn write_start(&self, method: &str, out: &mut impl Write) -> Result<(), RequestError> {
        let (protocol, version_headers) = match self.version {
            Version::V1 => ("HTTP/1.0", ""),
            Version::V2 => ("HTTP/1.1", "Ntrip-Version: Ntrip/2.0\r\nConnection: close\r\n"),
        };
        let (path, host) = (word(self.path)?, word(self.host)?);
        write!(out, "{method} {path} {protocol}\r\nHost: {host}\r\n{version_headers}")?;
        let names_agent = |header: &&str| {
            super::head::starts_with_ignoring_case(header.as_bytes(), "User-Agent:")
        };
        if !self.headers.iter().any(names_agent) {
            write!(out, "User-Agent: {AGENT}\r\n")?;
        }
        self.write_credentials("Authorization", out)?;
        self.write_extra_headers(out)
    }

    fn write_credentials(&self, header: &str, out: &mut impl Write) -> fmt::Result {
        let Some(Credentials { user, password }) = self.credentials else { return Ok(()) };
        let mut pair = String::<{ Credentials::MAX_LEN + 1 }>::new();
        write!(pair, "{user}:{password}")?;
        write!(out, "{header}: Basic {}\r\n", Base64Display::new(pair.as_bytes(), &STANDARD))
    }

    fn write_extra_headers(&self, out: &mut impl Write) -> Result<(), RequestError> {
        for header in self.headers {
            if header.is_empty() || header.contains(char::is_control) {
                return Err(RequestError::BadCharacter);
            }
            write!(out, "{header}\r\n")?;
        }
        Ok(())
    }
}

fn word(text: &str) -> Result<&str, RequestError> {
    let breaks_word = |character: char| character == ' ' || character.is_control();
    if text.contains(breaks_word) { Err(RequestError::BadCharacter) } else { Ok(text) }
}
