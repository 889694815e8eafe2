//! One stream's life: dial, read, wait, and dial again.

use std::rc::Rc;
use std::time::Duration;

use rtkmon_core::ntrip::Redial;
use rtkmon_core::time::Timestamp;
use tokio::time::sleep;
use tracing::{debug, info, warn};

use super::Caster;
use crate::clock;
use crate::journal::{Appender, Entry, Record};
use crate::link::{Ending, Fault, Sign};
use crate::stream::{State, StreamName};

pub(super) struct Stream {
    name: StreamName,
    number: u32,
    journal: Appender,
    state: State,
    last_frame_at: Timestamp,
    lost_at: Option<Timestamp>,
}

impl Stream {
    pub(super) fn new(name: StreamName, journal: Appender) -> Self {
        let number = journal.declare(&name);
        let mut stream = Self {
            name,
            number,
            journal,
            state: State::Connecting,
            last_frame_at: clock::now(),
            lost_at: None,
        };
        stream.enter(State::Connecting, "", clock::now());
        stream
    }

    pub(super) async fn follow(mut self, caster: Rc<Caster>) {
        let mountpoint = self.name.mountpoint.clone();
        let mut redial = Redial::new(caster.dialer.caster().patience);
        let mut is_suspect = false;
        loop {
            let mut attempt = caster.budget.admit(is_suspect).await;
            debug!("{}: dialling {}", self.name, caster.dialer.caster().address);
            let on_sign = |sign: Sign| match sign {
                Sign::Accepted => attempt.accepted(),
                Sign::Frame { frame, at } => {
                    self.last_frame_at = at;
                    if self.state != State::Up {
                        attempt.succeeded();
                        self.came_up(at);
                    }
                    self.journal.append(&Record {
                        at,
                        entry: Entry::Frame { stream: self.number, bytes: frame.as_bytes() },
                    });
                }
                Sign::Noise { skipped_bytes, crc_failures } => {
                    self.journal.note(Entry::Noise {
                        stream: self.number,
                        skipped_bytes,
                        crc_failures,
                    });
                }
            };
            let Ending { fault, spell } =
                caster.dialer.follow(&mountpoint, redial.patience(), on_sign).await;
            let wait = redial.handle_end(fault.failure, spell, fastrand::u16(..));
            let is_unwelcome =
                matches!(fault.state, State::Unauthorized | State::Forbidden | State::Banned);
            is_suspect = attempt.end(is_unwelcome.then_some(wait));
            self.failed(&fault, wait);
            sleep(wait).await;
        }
    }

    fn came_up(&mut self, at: Timestamp) {
        match self.lost_at.take() {
            Some(lost_at) => {
                info!("{}: up again after {:.1} s", self.name, at.seconds_since(lost_at))
            }
            None => info!("{}: up", self.name),
        }
        self.enter(State::Up, "", at);
    }

    /// Says so once, however often the stream fails in the same way.
    fn failed(&mut self, fault: &Fault, wait: Duration) {
        let line = format!(
            "{}: {}: {fault}; next try in {:.0} s",
            self.name,
            fault.state,
            wait.as_secs_f32()
        );
        if self.state == fault.state {
            return debug!("{line}");
        }
        warn!("{line}");
        let mut at = clock::now();
        if self.state == State::Up {
            // An outage starts when the frames stop, not when that is noticed.
            if matches!(fault.state, State::Silent | State::NotRtcm) {
                at = self.last_frame_at;
            }
            self.lost_at = Some(at);
        }
        self.enter(fault.state, &fault.cause, at);
    }

    fn enter(&mut self, state: State, cause: &str, at: Timestamp) {
        self.state = state;
        self.journal
            .append(&Record { at, entry: Entry::Link { stream: self.number, state, cause } });
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.enter(State::Stopped, "", clock::now());
    }
}
