//! From a caster's settings to a socket with a request sent: proxy, TLS and redirects.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rtkmon_core::ntrip::{Failure, Gga, Part, Request, Response, Version};
use rustls::pki_types::ServerName;
use tokio::net::TcpStream;
use tokio::time::{timeout, timeout_at};
use tokio_rustls::TlsConnector;
use url::{Position, Url};

use super::Fault;
use super::wire::{self, Socket};
use crate::config::{Address, Caster, Location, Login, Scheme, Secret};
use crate::stream::State;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 3;
const ESCAPED_IN_PATH: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'?').add(b'\\');

/// Opens connections to one caster.
pub struct Dialer {
    pub(super) caster: Caster,
    tls: OnceCell<Result<TlsConnector, String>>,
}

/// Where a request goes.
pub(super) struct Route {
    pub(super) address: Address,
    path: String,
    /// Whether the login and the extra headers may go there.
    trusted: bool,
    pub(super) with_login: bool,
    redirects: usize,
}

impl Route {
    pub(super) fn new(caster: &Caster, mountpoint: &str) -> Self {
        let path = format!("/{}", utf8_percent_encode(mountpoint, ESCAPED_IN_PATH));
        Self {
            address: caster.address.clone(),
            path,
            trusted: true,
            with_login: true,
            redirects: 0,
        }
    }

    /// Moves on if `fault` is a redirect that can be followed. Otherwise the fault stands.
    pub(super) fn redirect(&mut self, mut fault: Fault) -> Result<(), Fault> {
        let refuse =
            |why: &str| Err(Fault::new(State::BadRedirect, format!("the caster redirects {why}")));
        if fault.failure != Some(Failure::Redirected) {
            if self.redirects > 0 {
                let withheld = if self.trusted { "" } else { ", which is not sent the login" };
                fault.cause += &format!(" after a redirect to {}{withheld}", self.address);
            }
            return Err(fault);
        }
        if self.redirects == MAX_REDIRECTS {
            return refuse("more than 3 times");
        }
        let url = Url::parse(&format!("{}{}", self.address, self.path))
            .and_then(|here| here.join(&fault.location));
        let target = url.ok().and_then(|url| Some((Location::from_url(&url).ok()?.address, url)));
        let usable =
            |(to, _): &(Address, Url)| to.scheme != Scheme::Tcp && !fault.location.is_empty();
        let Some((to, url)) = target.filter(usable) else { return refuse("to no usable URL") };
        let upgrade = (self.address.scheme, to.scheme) == (Scheme::Http, Scheme::Https);
        if (self.address.scheme, to.scheme) == (Scheme::Https, Scheme::Http) {
            return refuse(&format!("from TLS to {to}, which is not encrypted"));
        }
        self.trusted &= to == self.address || (upgrade && to.host == self.address.host);
        self.path =
            format!("/{}", url[Position::BeforePath..Position::AfterQuery].trim_start_matches('/'));
        self.address = to;
        self.redirects += 1;
        Ok(())
    }
}

impl Dialer {
    pub fn new(caster: Caster) -> Self {
        Self { caster, tls: OnceCell::new() }
    }

    pub fn caster(&self) -> &Caster {
        &self.caster
    }

    /// Connects and, unless the port is plain TCP, sends the request.
    pub(super) async fn open(
        &self,
        route: &Route,
        gga: Option<Gga>,
    ) -> Result<Box<dyn Socket>, Fault> {
        let address = &route.address;
        let tcp = match &self.caster.proxy {
            Some(proxy) => tunnel(proxy, address).await?,
            None => {
                connect(address).await.map_err(|cause| Fault::new(State::Unreachable, cause))?
            }
        };
        let mut socket: Box<dyn Socket> = match address.scheme {
            Scheme::Tcp => return Ok(Box::new(tcp)),
            Scheme::Http => Box::new(tcp),
            Scheme::Https => self.secure(tcp, address).await.map_err(|cause| {
                Fault::new(
                    State::TlsFailed,
                    format!("TLS with {} failed: {cause}", address.authority()),
                )
            })?,
        };
        let private = Some(&self.caster).filter(|_| route.trusted);
        let headers: Vec<_> =
            private.iter().flat_map(|caster| &caster.headers).map(Secret::expose).collect();
        let authority = address.authority();
        let usual_port = if address.scheme == Scheme::Https { 443 } else { 80 };
        let request = Request {
            host: if address.port == usual_port { &address.host } else { &authority },
            path: &route.path,
            version: if self.caster.ntrip_1 { Version::V1 } else { Version::V2 },
            credentials: private
                .filter(|_| route.with_login)
                .and_then(|caster| caster.login.as_ref())
                .map(Login::credentials),
            gga,
            headers: &headers,
        };
        let mut text = String::new();
        request
            .write_get(&mut text)
            .map_err(|error| Fault::new(State::Rejected, error.to_string()))?;
        let sent = wire::send(&mut *socket, &text).await;
        sent.map_err(|error| {
            Fault::new(State::NoReply, format!("cannot send the request: {error}"))
        })?;
        Ok(socket)
    }

    /// Makes a fault fit to be shown.
    pub(super) fn finish(&self, mut fault: Fault) -> Fault {
        if fault.state == State::Unauthorized && self.caster.login.is_none() {
            fault.cause += "; no login was given";
        } else if fault.state == State::TlsFailed && fault.cause.contains("corrupt message") {
            fault.cause += "; if the port is not for TLS, use http://";
        }
        let logins =
            self.caster.login.iter().chain(self.caster.proxy.iter().flat_map(|proxy| &proxy.login));
        let header_values = self
            .caster
            .headers
            .iter()
            .filter_map(|header| Some(header.expose().split_once(':')?.1.trim()));
        fault.without(logins.map(|login| login.password.expose()).chain(header_values))
    }

    async fn secure(&self, tcp: TcpStream, address: &Address) -> anyhow::Result<Box<dyn Socket>> {
        let connector = self.tls.get_or_init(|| {
            let config = crate::tls::client_config(self.caster.authorities.as_deref());
            config.map(|config| Arc::new(config).into()).map_err(|error| error.to_string())
        });
        let name = ServerName::try_from(address.bare_host().to_owned())?;
        // Boxed, or the handshake's state would enlarge every stream's task.
        let handshake = Box::pin(connector.clone().map_err(anyhow::Error::msg)?.connect(name, tcp));
        Ok(Box::new(
            timeout(CONNECT_TIMEOUT, handshake)
                .await
                .map_err(|_| anyhow::anyhow!("no answer in 10 s"))??,
        ))
    }
}

async fn connect(address: &Address) -> Result<TcpStream, String> {
    let why =
        match timeout(CONNECT_TIMEOUT, TcpStream::connect((address.bare_host(), address.port)))
            .await
        {
            Ok(Ok(tcp)) => return Ok(tcp),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "no answer in 10 s".to_owned(),
        };
    Err(format!("cannot connect to {}: {why}", address.authority()))
}

/// `CONNECT` serves plain HTTP too, since a proxy would reject NTRIP 1's replies.
async fn tunnel(proxy: &Location, to: &Address) -> Result<TcpStream, Fault> {
    let failed =
        |why: String| Fault::new(State::ProxyFailed, format!("the proxy gave no tunnel: {why}"));
    let mut tcp = connect(&proxy.address).await.map_err(failed)?;
    let mut text = String::new();
    Request {
        host: &to.authority(),
        credentials: proxy.login.as_ref().map(Login::credentials),
        ..Request::default()
    }
    .write_connect(&mut text)
    .map_err(|error| failed(error.to_string()))?;
    wire::send(&mut tcp, &text).await.map_err(|error| failed(error.to_string()))?;
    let mut response = Box::new(Response::new(wire::steady_now()));
    while let Some(deadline) = response.poll_deadline() {
        // A byte at a time, because what follows the proxy's reply is the caster's.
        let byte =
            timeout_at(wire::instant(deadline), tokio::io::AsyncReadExt::read_u8(&mut tcp)).await;
        let Ok(Ok(byte)) = byte else { break };
        match response.handle_input(&mut &[byte][..], wire::steady_now()) {
            Ok(Some(Part::Accepted)) => return Ok(tcp),
            Ok(_) => {}
            Err(_) => break,
        }
    }
    Err(failed(match response.words() {
        "" => "it did not answer".to_owned(),
        words => format!("\"{words}\""),
    }))
}
