//! Running programs, on loopback only.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

pub(crate) fn shared(path: &str) -> String {
    let folder = std::env::var("RTKMON_SHARED").expect("RTKMON_SHARED names the public data");
    PathBuf::from(folder).join(path).display().to_string()
}

pub(crate) fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rtkmon"));
    command.args(arguments).env_remove("RTKMON_LEAP_SECONDS");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) succeeded: bool,
    pub(crate) out: String,
    pub(crate) err: String,
}

pub(crate) fn rtkmon(arguments: &[&str]) -> Run {
    piped(arguments, b"")
}

pub(crate) fn piped(arguments: &[&str], input: &[u8]) -> Run {
    let mut child = command(arguments).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(input).ok());
        Run::of(child)
    })
}

impl Run {
    pub(crate) fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            succeeded: output.status.success(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    pub(crate) fn lines(&self) -> Vec<&str> {
        assert!(self.succeeded, "{}", self.err);
        self.out.lines().collect()
    }

    /// Without the header.
    #[track_caller]
    pub(crate) fn csv(&self) -> Vec<Vec<&str>> {
        self.lines()[1..].iter().map(|line| line.split(',').collect()).collect()
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Vec<Value> {
        self.lines().into_iter().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The number before `what` in the summary.
    #[track_caller]
    pub(crate) fn count(&self, what: &str) -> usize {
        let mut lines = self.err.lines().filter_map(|line| line.trim_start().split_once(' '));
        let found = lines.find(|(_, rest)| rest.trim_start().starts_with(what));
        found.unwrap_or_else(|| panic!("no {what} in {}", self.err)).0.parse().unwrap()
    }

    #[track_caller]
    pub(crate) fn assert_fails_with(&self, words: &str) {
        assert!(!self.succeeded && self.err.contains(words), "expected {words:?}: {self:?}");
    }
}

/// A server that ends with the test.
pub(crate) struct Server {
    child: Child,
    pub(crate) port: u16,
}

impl Server {
    pub(crate) fn simulator(arguments: &[&str]) -> Self {
        let arguments = [&["simulate", "--listen", "127.0.0.1:0"], arguments].concat();
        let mut child = command(&arguments).spawn().unwrap();
        let url = first_line(child.stdout.take().unwrap());
        Self { child, port: url.trim().strip_prefix("http://127.0.0.1:").unwrap().parse().unwrap() }
    }

    /// Starts a program on a free port, and waits until it listens.
    pub(crate) fn other(command: impl FnOnce(u16) -> Command) -> Self {
        let port = listener().1;
        let child = command(port).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let (server, started) = (Self { child, port }, Instant::now());
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(started.elapsed() < Duration::from_secs(30), "nothing listens on {port}");
            thread::sleep(Duration::from_millis(20));
        }
        server
    }

    pub(crate) fn url(&self, mountpoint: &str) -> String {
        format!("ntrip://127.0.0.1:{}/{mountpoint}", self.port)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub(crate) fn listener() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

pub(crate) fn first_line(from: impl Read) -> String {
    BufReader::new(from).lines().next().unwrap().unwrap()
}

/// Passes one connection on to `port`, and its replies back in pieces of 1 to 20 bytes.
pub(crate) fn splitting_relay(port: u16, seed: u64) -> u16 {
    let (listener, own_port) = listener();
    thread::spawn(move || -> std::io::Result<()> {
        let (mut client, _) = listener.accept()?;
        client.set_nodelay(true)?;
        let mut server = TcpStream::connect(("127.0.0.1", port))?;
        let (mut from, mut to) = (client.try_clone()?, server.try_clone()?);
        thread::spawn(move || std::io::copy(&mut from, &mut to));
        let (mut random, mut piece) = (fastrand::Rng::with_seed(seed), [0; 20]);
        while let len @ 1.. = server.read(&mut piece[..random.usize(1..=20)])? {
            client.write_all(&piece[..len])?;
            thread::sleep(Duration::from_micros(200));
        }
        client.shutdown(std::net::Shutdown::Both)
    });
    own_port
}

/// Runs `check` on every case at once, since most of the time goes in waiting.
pub(crate) fn each<T: Send>(cases: impl IntoIterator<Item = T>, check: impl Fn(T) + Sync) {
    thread::scope(|scope| {
        for case in cases {
            scope.spawn(|| check(case));
        }
    });
}

pub(crate) fn time_ms(message: &Value, field: &str) -> i64 {
    message[field].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_millisecond()
}
