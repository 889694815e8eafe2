use std::io::Write;
use std::process::{Command, Stdio};

use postgres::{Client, NoTls, SimpleQueryMessage};

use super::{eventually, repository, unused_port};

/// A server of the test's own.
pub(crate) struct Postgres {
    port: u16,
}

impl Postgres {
    pub(crate) fn started() -> Self {
        let server = Self::created(&[]);
        server.start();
        server
    }

    pub(crate) fn created(settings: &[&str]) -> Self {
        let server = Self { port: unused_port() };
        server.control("create", settings, "");
        server
    }

    pub(crate) fn put(&self, name: &str, text: &str) {
        self.control("put", &[name], text);
    }

    pub(crate) fn start(&self) {
        self.control("start", &[], "");
    }

    /// As a crash: nothing is finished or written out.
    pub(crate) fn stop_immediately(&self) {
        self.control("stop", &["immediate"], "");
    }

    pub(crate) fn settings(&self) -> String {
        format!(
            "DB_HOST=127.0.0.1\nDB_PORT={}\nDB_NAME=postgres\nDB_PASSWORD=postgres\n",
            self.port
        )
    }

    pub(crate) fn client(&self) -> Result<Client, postgres::Error> {
        let options = "user=postgres password=postgres options=-cTimeZone=Asia/Kolkata";
        Client::connect(&format!("host=127.0.0.1 port={} {options}", self.port), NoTls)
    }

    /// The rows as lines, with `|` between the columns; or else the error.
    pub(crate) fn query(&self, sql: &str) -> String {
        let messages = match self.client().and_then(|mut client| client.simple_query(sql)) {
            Ok(messages) => messages,
            Err(error) => return format!("{:#}", anyhow::Error::from(error)),
        };
        let rows = messages.iter().filter_map(|message| match message {
            SimpleQueryMessage::Row(row) => Some(
                (0..row.len())
                    .map(|at| row.get(at).unwrap_or("null"))
                    .collect::<Vec<_>>()
                    .join("|"),
            ),
            _ => None,
        });
        rows.collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub(crate) fn execute(&self, sql: &str) {
        self.client().unwrap().batch_execute(sql).unwrap();
    }

    #[track_caller]
    pub(crate) fn await_rows(&self, sql: &str, rows: &str) {
        eventually(|| self.query(sql), rows);
    }

    /// Waits until just so many numbered frames are stored, each once and whole.
    #[track_caller]
    pub(crate) fn await_each_once(&self, frames: usize) {
        let sql = "SELECT count(*), count(DISTINCT (caster, mountpoint, epoch)), count(DISTINCT message_id),
            (SELECT count(*) FROM rtkmon.observations) FROM rtkmon.messages";
        self.await_rows(sql, &format!("{frames}|{frames}|{frames}|{}", frames * 8));
    }

    fn control(&self, verb: &str, arguments: &[&str], input: &str) {
        let mut command = Command::new(repository("tests/timescaledb"));
        let mut child = command
            .args([verb, &self.port.to_string()])
            .args(arguments)
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        assert!(
            child.wait().unwrap().success() || std::thread::panicking(),
            "cannot {verb} TimescaleDB; tests/run installs it"
        );
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.control("remove", &[], "");
    }
}
