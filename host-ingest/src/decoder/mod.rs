//! The decoder: turns journal records into rows.
//!
//! All that it must remember is in the database. After any error it starts a new session, and
//! reads its positions again.

mod cursor;
mod retention;
mod rows;
mod session;

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout, timeout_at};
use tracing::{debug, warn};

use self::session::Session;
use crate::config::{Database, Settings};
use crate::database::{self, Connection, Pool};
use crate::journal::{Folder, Writer};
use crate::worker::Ports;

const RETRY_WAIT: Duration = Duration::from_secs(1);
/// On the way out. What is left stays in the journal for the next start.
const DRAIN_TIME: Duration = Duration::from_secs(3);
/// Whatever `CLEAR_CHECK` allows, a row is there within a second, and an idle decoder does not
/// spin.
const POLL_INTERVALS: (Duration, Duration) = (Duration::from_millis(5), Duration::from_millis(500));

/// Loads the journals of every `settings.decoders()`th reader until told to stop, whether or not
/// this run has such a reader.
pub async fn run(
    index: usize,
    settings: &Settings,
    database: &Database,
    ports: Ports,
) -> anyhow::Result<()> {
    let decoder = Decoder {
        index,
        settings,
        database,
        folder: Folder::open(&settings.data)?,
        pool: Pool::new(database)?,
    };
    let overdue = async {
        ports.stopped().await;
        sleep(DRAIN_TIME).await;
    };
    tokio::select! {
        () = decoder.load_until_stopped(&ports) => {}
        () = overdue => {}
    }
    Ok(())
}

struct Decoder<'a> {
    index: usize,
    settings: &'a Settings,
    database: &'a Database,
    folder: Folder,
    pool: Pool,
}

impl Decoder<'_> {
    async fn load_until_stopped(&self, ports: &Ports) {
        let mut has_failed = false;
        while let Err(error) = self.session(ports, &mut has_failed).await {
            debug!("decoder {}: {error:#}", self.index);
            // One broken connection or lost race is not worth a word, if the next try works.
            if std::mem::replace(&mut has_failed, true) {
                ports.report(Err(database::describe(&error)));
                if timeout(RETRY_WAIT, ports.stopped()).await.is_ok() {
                    return;
                }
            }
        }
    }

    async fn session(&self, ports: &Ports, has_failed: &mut bool) -> anyhow::Result<()> {
        let mut connection = self.pool.get().await?;
        let outcome = self.load_over(&mut connection, ports, has_failed).await;
        Pool::discard(connection);
        outcome
    }

    async fn load_over(
        &self,
        connection: &mut Connection,
        ports: &Ports,
        has_failed: &mut bool,
    ) -> anyhow::Result<()> {
        let is_first = self.index == 0;
        if let Some(why) = database::migrate(connection).await?.filter(|_| is_first) {
            warn!("NTRIPmonitor's views are only in the schema rtkmon_ntripmonitor, since {why}");
        }
        let mut session =
            Session::new(connection, &self.folder, self.database, self.settings.leap_seconds());
        let interval = self.settings.load_within.clamp(POLL_INTERVALS.0, POLL_INTERVALS.1);
        let loading = async {
            loop {
                let (started, is_last) = (Instant::now(), ports.is_stopped());
                let has_more = session.load_round(|writer| self.serves(writer), is_last).await?;
                *has_failed = false;
                ports.report(Ok(()));
                if !has_more && is_last {
                    return Ok(());
                } else if !has_more {
                    timeout_at(started + interval, ports.stopped()).await.ok();
                }
            }
        };
        let expiring = retention::run(&self.pool, self.database.retention.filter(|_| is_first));
        tokio::select! {
            outcome = loading => outcome,
            never = expiring => match never {},
        }
    }

    fn serves(&self, writer: Writer) -> bool {
        match writer {
            Writer::Reader(reader) => usize::from(reader) % self.settings.decoders() == self.index,
            Writer::Supervisor => self.index == 0,
        }
    }
}
