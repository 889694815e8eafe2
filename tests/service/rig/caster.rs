//! Casters that do as a test says. They share no code with the client.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::numbered;

pub(crate) const GREETING: &[u8] = b"ICY 200 OK\r\n\r\n";

pub(crate) trait Socket: Read + Write {}

impl<T: Read + Write> Socket for T {}

#[derive(Clone, Debug)]
pub(crate) struct Visit {
    pub(crate) at: Instant,
    pub(crate) request: String,
}

impl Visit {
    pub(crate) fn mountpoint(&self) -> &str {
        self.request.split(' ').nth(1).unwrap_or_default().trim_start_matches('/')
    }
}

pub(crate) struct Caster {
    pub(crate) port: u16,
    visits: Arc<Mutex<Vec<Visit>>>,
}

impl Caster {
    pub(crate) fn start(
        script: impl Fn(&Visit, &mut dyn Socket) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::start_with(None, script)
    }

    /// Sends `data` on every mountpoint, and keeps the connection open.
    pub(crate) fn sending(data: Vec<u8>) -> Self {
        Self::start(move |visit, socket| {
            if visit.mountpoint().is_empty() {
                let row = "STR;BASE;Town's \0<b>;RTCM 3.3;1077(1);2;GPS;NET;DNK;55.74;12.50;0;0;Receiver;none;B;N;9600;";
                return write!(
                    socket,
                    "SOURCETABLE 200 OK\r\n\r\n{row}\r\nSTR\r\nENDSOURCETABLE\r\n"
                );
            }
            socket.write_all(&[GREETING, &data].concat())?;
            hold(socket)
        })
    }

    pub(crate) fn start_with(
        tls: Option<Arc<ServerConfig>>,
        script: impl Fn(&Visit, &mut dyn Socket) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let caster = Self { port: listener.local_addr().unwrap().port(), visits: Arc::default() };
        let shared = Arc::new((tls, script, caster.visits.clone()));
        thread::spawn(move || {
            for tcp in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || {
                    let (tls, script, visits) = &*shared;
                    let mut socket: Box<dyn Socket> = match tls {
                        Some(config) => Box::new(StreamOwned::new(
                            ServerConnection::new(config.clone()).unwrap(),
                            tcp,
                        )),
                        None => Box::new(tcp),
                    };
                    let (mut request, mut byte) = (String::new(), [0]);
                    while !request.ends_with("\r\n\r\n") {
                        socket.read_exact(&mut byte)?;
                        request.push(byte[0].into());
                    }
                    let visit = Visit { at: Instant::now(), request };
                    visits.lock().unwrap().push(visit.clone());
                    script(&visit, &mut socket)
                });
            }
        });
        caster
    }

    /// A block of settings with the prefix and the ID `id`.
    pub(crate) fn settings(&self, id: &str, mountpoints: &str) -> String {
        let port = self.port;
        format!(
            "{id}_CASTER_ID={id}\n{id}_CASTER_URL=http://127.0.0.1:{port}\n{id}_CASTER_MOUNTPOINT={mountpoints}\n"
        )
    }

    pub(crate) fn visits(&self, mountpoint: &str) -> Vec<Visit> {
        self.visits
            .lock()
            .unwrap()
            .iter()
            .filter(|visit| visit.mountpoint() == mountpoint)
            .cloned()
            .collect()
    }

    pub(crate) fn visit_count(&self) -> usize {
        self.visits.lock().unwrap().len()
    }
}

/// Until the client closes.
pub(crate) fn hold(socket: &mut dyn Socket) -> io::Result<()> {
    socket.flush()?;
    io::copy(socket, &mut io::sink()).map(drop)
}

/// Below the ports that the kernel hands out, so that it stays unused.
pub(crate) fn unused_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let candidate =
        || 20_000 + (std::process::id() % 100) as u16 * 100 + NEXT.fetch_add(1, Ordering::Relaxed);
    std::iter::repeat_with(candidate)
        .find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok())
        .unwrap()
}

/// Numbered frames, without a break until it is told.
#[derive(Clone, Default)]
pub(crate) struct Flow {
    sent: Arc<Mutex<BTreeMap<String, usize>>>,
    is_over: Arc<AtomicBool>,
}

impl Flow {
    pub(crate) fn caster(&self) -> Caster {
        let flow = self.clone();
        Caster::start(move |visit, socket| flow.serve(visit, socket))
    }

    pub(crate) fn serve(&self, visit: &Visit, socket: &mut dyn Socket) -> io::Result<()> {
        if visit.mountpoint().is_empty() {
            return socket.write_all(b"SOURCETABLE 200 OK\r\n\r\nENDSOURCETABLE\r\n");
        }
        socket.write_all(GREETING)?;
        while let Some(number) = self.next_number(visit.mountpoint()) {
            socket.write_all(&numbered(number))?;
            thread::sleep(Duration::from_millis(5));
        }
        hold(socket)
    }

    pub(crate) fn sent(&self) -> usize {
        self.sent.lock().unwrap().values().sum()
    }

    /// Returns once about `frames` more have been sent.
    pub(crate) fn let_pass(&self, frames: usize) {
        let goal = self.sent() + frames;
        super::eventually(|| self.sent() >= goal, true);
    }

    /// Returns how many frames were sent in all.
    pub(crate) fn end(&self) -> usize {
        self.is_over.store(true, Ordering::SeqCst);
        self.sent()
    }

    fn next_number(&self, mountpoint: &str) -> Option<usize> {
        let mut sent = self.sent.lock().unwrap();
        if self.is_over.load(Ordering::SeqCst) {
            return None;
        }
        let count = sent.entry(mountpoint.to_owned()).or_default();
        *count += 1;
        Some(*count)
    }
}
