//! Fetching a caster's list of streams.

use std::io::Read;
use std::time::Duration;

use anyhow::{Context, ensure};
use encoding_rs::{Encoding, UTF_8};
use rtkmon_core::ntrip::sourcetable::{self, Stream};
use rtkmon_core::ntrip::{Failure, Part, Response};
use tokio::time::timeout_at;

use super::dial::Route;
use super::{Dialer, Fault, wire};
use crate::stream::State;

/// The largest public tables are about 0.3 MB.
const MAX_TABLE_LEN: usize = 12 << 20;
const TOO_LARGE: &str = "the sourcetable is larger than 12 MiB";
const MAX_ROWS: usize = 100_000;
const BODY_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Sourcetable {
    pub text: String,
}

impl Sourcetable {
    /// Reads a saved table.
    pub fn read(file: impl Read) -> anyhow::Result<Self> {
        let mut body = Vec::new();
        file.take(MAX_TABLE_LEN as u64 + 1).read_to_end(&mut body)?;
        ensure!(body.len() <= MAX_TABLE_LEN, TOO_LARGE);
        Self::decode(&body, declared_encoding(&body).unwrap_or(UTF_8))
            .context("not a sourcetable: it has no row that starts with STR;")
    }

    fn decode(body: &[u8], encoding: &'static Encoding) -> Option<Self> {
        // PostgreSQL refuses NUL in text.
        let table = Self { text: encoding.decode(body).0.replace('\0', "") };
        (table.is_whole() || table.streams().next().is_some()).then_some(table)
    }

    pub fn streams(&self) -> impl Iterator<Item = Stream<'_>> {
        sourcetable::streams(&self.text)
    }

    /// Only a whole table shows that a stream has gone.
    pub fn is_whole(&self) -> bool {
        self.text.contains(sourcetable::END)
    }
}

/// A table that was saved with its headers still says how it is encoded.
fn declared_encoding(saved: &[u8]) -> Option<&'static Encoding> {
    let mut lines = saved.split(|&byte| byte == b'\n').map(<[u8]>::to_ascii_lowercase);
    let content_type = lines.find(|line| line.starts_with(b"content-type:"))?;
    Encoding::for_label(content_type.rsplit(|&byte| byte == b'=').next()?)
}

impl Dialer {
    pub async fn sourcetable(&self) -> Result<Sourcetable, Fault> {
        // On an account that allows one connection, a login would evict the running stream.
        match self.fetch(false).await {
            Err(Fault { state: State::Unauthorized | State::Forbidden, .. })
                if self.caster.login.is_some() =>
            {
                self.fetch(true).await
            }
            outcome => outcome,
        }
        .map_err(|fault| self.finish(fault))
    }

    async fn fetch(&self, with_login: bool) -> Result<Sourcetable, Fault> {
        let mut route = Route::new(&self.caster, "");
        route.with_login = with_login;
        loop {
            match self.fetch_from(&route).await {
                Ok(table) => return Ok(table),
                Err(fault) => route.redirect(fault)?,
            }
        }
    }

    async fn fetch_from(&self, route: &Route) -> Result<Sourcetable, Fault> {
        let mut socket = self.open(route, None).await?;
        let mut response = Response::new(wire::steady_now());
        let body_deadline = wire::steady_now() + BODY_TIMEOUT;
        let mut body = Vec::new();
        let ending = loop {
            let deadline = wire::instant(response.poll_deadline().unwrap_or(body_deadline));
            let searched = body.len().saturating_sub(sourcetable::END.len());
            let consume = |mut piece: &[u8]| {
                while let Some(part) = response.handle_input(&mut piece, wire::steady_now())? {
                    if let Part::Data(data) = part {
                        body.extend_from_slice(data);
                    }
                }
                Ok(())
            };
            match timeout_at(deadline, wire::receive(&mut *socket, consume)).await {
                Ok(Ok(Some(Ok(())))) => {}
                Ok(Ok(Some(Err(failure)))) => break failure,
                _ => break response.handle_end(),
            }
            if body.len() > MAX_TABLE_LEN {
                return Err(Fault::new(State::BadReply, TOO_LARGE));
            }
            // Content-Length is often wrong, and not every caster closes.
            if body[searched..]
                .windows(sourcetable::END.len())
                .any(|word| word == sourcetable::END.as_bytes())
            {
                break Failure::Closed;
            }
        };
        if ending != Failure::Closed {
            return Err(Fault::of_reply(ending, &response));
        }
        let encoding = Encoding::for_label(response.head().charset().as_bytes()).unwrap_or(UTF_8);
        let table = Sourcetable::decode(&body, encoding).ok_or_else(|| {
            let cause = format!("the reply is not a sourcetable (\"{}\")", response.words());
            Fault::new(State::BadReply, cause)
        })?;
        if table.streams().nth(MAX_ROWS).is_some() {
            return Err(Fault::new(
                State::BadReply,
                "the sourcetable has more than 100,000 streams",
            ));
        }
        Ok(table)
    }
}
