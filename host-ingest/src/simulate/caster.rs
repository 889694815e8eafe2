//! The socket, and a task for each client.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use rtkmon_core::ntrip::{MAX_HEAD_LEN, REPLY_TIMEOUT};
use tokio::io::{AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::fault::{DROP_AFTER, EXTRA_LATENCY};
use super::feed::{Feed, Origin};
use super::protocol::{self, Request};
use super::receiver::Receiver;
use super::{Content, Fault, Network, Station};
use crate::clock;
use crate::config::Login;

/// A client is dropped once this much waits for it and it takes nothing for `SEND_TIMEOUT`.
const SEND_BUFFER_LEN: u32 = 64 << 10;
const SEND_TIMEOUT: Duration = Duration::from_secs(10);
/// Thousands of clients dial at once when a monitor starts.
const BACKLOG: u32 = 16_384;
const MAX_STATION_ID: usize = 4095;

pub struct Caster {
    listener: TcpListener,
    address: SocketAddr,
    directory: Arc<Directory>,
}

struct Directory {
    streams: HashMap<String, Stream>,
    sourcetable_rows: String,
    login: Option<Login>,
}

struct Stream {
    station: Station,
    feed: Arc<Feed>,
}

impl Caster {
    /// Port 0 stands for any free port.
    pub async fn bind(address: SocketAddr, network: Network) -> anyhow::Result<Self> {
        let listener = listen(address).with_context(|| format!("cannot listen on {address}"))?;
        Ok(Self {
            address: listener.local_addr()?,
            listener,
            directory: Arc::new(Directory::new(network)),
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until it is dropped, which closes every connection.
    pub async fn serve(self) -> Infallible {
        let mut clients = JoinSet::new();
        loop {
            while clients.try_join_next().is_some() {}
            match self.listener.accept().await {
                Ok((socket, _)) => {
                    let directory = Arc::clone(&self.directory);
                    // However a client goes, nothing is left to do about it.
                    clients.spawn(async move { directory.answer(socket).await.ok() });
                }
                // Out of file descriptors, until a client leaves.
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.set_send_buffer_size(SEND_BUFFER_LEN)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

impl Directory {
    fn new(Network { stations, content, login, leaps }: Network) -> Self {
        let start = clock::now();
        let mut feeds = HashMap::new();
        let mut directory =
            Self { streams: HashMap::new(), sourcetable_rows: String::new(), login };
        for station in stations {
            let (site, station_id) = (station.site, (feeds.len() % MAX_STATION_ID + 1) as u16);
            let place = [site.latitude_deg, site.longitude_deg, site.height_m].map(f64::to_bits);
            let shared_by = matches!(content, Content::Generated { .. }).then_some(place);
            let feed = Arc::clone(feeds.entry(shared_by).or_insert_with(|| {
                let origin = match &content {
                    &Content::Generated { msm_level, seed } => {
                        Origin::Receiver(Receiver::new(station_id, site, msm_level, seed))
                    }
                    Content::Replayed(replay) => Origin::Replay(Arc::clone(replay)),
                };
                Arc::new(Feed::new(origin, start, leaps.clone()))
            }));
            if station.fault != Some(Fault::Offline) {
                directory.sourcetable_rows += &protocol::sourcetable_row(
                    &station,
                    &feed.schedule(),
                    directory.login.is_some(),
                );
                directory.streams.insert(station.mountpoint.clone(), Stream { station, feed });
            }
        }
        directory
    }

    async fn answer(&self, mut socket: TcpStream) -> io::Result<()> {
        socket.set_nodelay(true)?;
        let Some(request) = timeout(REPLY_TIMEOUT, read_request(&mut socket)).await?? else {
            return send(&mut socket, protocol::BAD_REQUEST.as_bytes()).await;
        };
        let may_enter = self.login.is_none() || self.login == request.login;
        let reply = match self.streams.get(&request.mountpoint) {
            None if request.mountpoint.is_empty() => request.sourcetable(&self.sourcetable_rows),
            None => request.not_found(&self.sourcetable_rows),
            Some(stream) if may_enter && stream.station.fault != Some(Fault::Refused) => {
                return stream.serve(socket, &request).await;
            }
            Some(_) => request.refusal(),
        };
        send(&mut socket, reply.as_bytes()).await
    }
}

impl Stream {
    async fn serve(&self, mut socket: TcpStream, request: &Request) -> io::Result<()> {
        send(&mut socket, request.acceptance().as_bytes()).await?;
        let (mut incoming, mut outgoing) = socket.split();
        // GGA sentences are read and ignored. A client that only stops sending is still served.
        let ignore_input = async {
            let mut ignored = [0; 128];
            while incoming.read(&mut ignored).await? > 0 {}
            std::future::pending().await
        };
        tokio::select! {
            outcome = self.send_epochs(&mut outgoing, request) => outcome,
            outcome = ignore_input => outcome,
            () = sleep(DROP_AFTER), if self.station.fault == Some(Fault::Drop) => Ok(()),
        }
    }

    async fn send_epochs(
        &self,
        socket: &mut (impl AsyncWrite + Unpin),
        request: &Request,
    ) -> io::Result<()> {
        let Station { mut latency, fault, .. } = self.station;
        if fault == Some(Fault::Late) {
            latency += EXTRA_LATENCY;
        }
        for number in self.feed.first_due(clock::now(), latency).. {
            let wait_us = (self.feed.epoch(number) + latency).micros_since(clock::now());
            sleep(Duration::from_micros(wait_us.try_into().unwrap_or(0))).await;
            let mut data = self.feed.frames(number).map_err(io::Error::other)?;
            if let Some(fault) = fault {
                data = fault.spoil(data, number, self.feed.elapsed(number));
            }
            if !data.is_empty() {
                send(socket, &request.wrap(data)).await?;
            }
        }
        Ok(())
    }
}

/// `None` for anything but a well-formed `GET`.
async fn read_request(socket: &mut TcpStream) -> io::Result<Option<Request>> {
    let mut head = Vec::with_capacity(512);
    while head.len() < MAX_HEAD_LEN && socket.read_buf(&mut head).await? > 0 {
        match Request::parse(&head) {
            Ok(None) => {}
            outcome => return Ok(outcome.ok().flatten()),
        }
    }
    Ok(None)
}

async fn send(socket: &mut (impl AsyncWrite + Unpin), bytes: &[u8]) -> io::Result<()> {
    timeout(SEND_TIMEOUT, socket.write_all(bytes)).await?
}
