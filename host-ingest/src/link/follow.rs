//! Reading one stream until its connection ends.

use std::time::Duration;

use rtkmon_core::ntrip::{Client, Event, Gga, Patience, Spell};
use rtkmon_core::rtcm::{Frame, FramerCounts};
use rtkmon_core::time::Timestamp;
use tokio::time::{Instant, sleep, sleep_until};
use wildmatch::WildMatch;

use super::dial::Route;
use super::wire::{self, Socket};
use super::{Dialer, Fault};
use crate::clock;
use crate::config::Scheme;
use crate::stream::State;

/// Past these, a stream is read more slowly, so that a flood cannot take the others' share of the
/// reader or the journal. MSM7 of every system at 100 Hz is about 300 kB/s.
const MAX_BYTES_PER_SECOND: u64 = 1_000_000;
/// A frame costs a row, however short it is.
const LEAST_BYTES_PER_FRAME: u64 = 250;
const BURST: Duration = Duration::from_secs(60);

/// A sign of life on a connection.
pub enum Sign<'a> {
    Accepted,
    /// `at` is when its last byte arrived, in UTC.
    Frame {
        frame: Frame<'a>,
        at: Timestamp,
    },
    /// Since the last such sign.
    Noise {
        skipped_bytes: u64,
        crc_failures: u64,
    },
}

pub struct Ending {
    pub fault: Fault,
    pub spell: Spell,
}

impl Dialer {
    /// Reads `mountpoint` until the connection fails or goes `patience` without a frame.
    pub async fn follow(
        &self,
        mountpoint: &str,
        patience: Patience,
        mut on_sign: impl FnMut(Sign),
    ) -> Ending {
        let mut route = Route::new(&self.caster, mountpoint);
        let position = self
            .caster
            .positions
            .iter()
            .find(|position| WildMatch::new(&position.pattern).matches(mountpoint));
        let gga = || {
            position.map(|at| Gga {
                latitude_deg: at.latitude_deg,
                longitude_deg: at.longitude_deg,
                height_m: at.height_m,
                utc: clock::now(),
            })
        };
        loop {
            let Ending { fault, spell } = match self.open(&route, gga()).await {
                Ok(socket) => {
                    Connection::new(socket, route.address.scheme, patience)
                        .read(gga, &mut on_sign)
                        .await
                }
                Err(fault) => Ending { fault, spell: Spell::default() },
            };
            if let Err(fault) = route.redirect(fault) {
                return Ending { fault: self.finish(fault), spell };
            }
        }
    }
}

struct Connection {
    socket: Box<dyn Socket>,
    client: Client,
    reported: FramerCounts,
    /// When the bytes so far would have arrived at the highest rate allowed.
    paid_until: Timestamp,
}

impl Connection {
    fn new(socket: Box<dyn Socket>, scheme: Scheme, patience: Patience) -> Self {
        let start = if scheme == Scheme::Tcp { Client::without_handshake } else { Client::new };
        let now = wire::steady_now();
        Self {
            socket,
            client: start(now, patience),
            reported: FramerCounts::default(),
            paid_until: now,
        }
    }

    async fn read(
        mut self,
        gga: impl Fn() -> Option<Gga>,
        on_sign: &mut impl FnMut(Sign),
    ) -> Ending {
        let mut alarm = std::pin::pin!(sleep(Duration::ZERO));
        let mut next_gga = gga().map(|_| wire::steady_now());
        let mut broken = None;
        let failure = loop {
            let client = &mut self.client;
            let is_accepted = client.response().poll_deadline().is_none();
            let wake_at =
                next_gga.filter(|_| is_accepted).into_iter().fold(client.poll_deadline(), Ord::min);
            // Frames move the deadline later, so the timer is mostly left alone.
            if alarm.is_elapsed() || wire::instant(wake_at) < alarm.deadline() {
                alarm.as_mut().reset(wire::instant(wake_at));
            }
            let consume = |piece: &[u8]| {
                let now = wire::steady_now();
                let frames_before = client.counts().frames;
                client.handle_input(piece, now, stamped(now, on_sign))?;
                let bytes = (piece.len() as u64)
                    .max((client.counts().frames - frames_before) * LEAST_BYTES_PER_FRAME);
                self.paid_until = self.paid_until.max(now)
                    + Duration::from_micros(bytes * 1_000_000 / MAX_BYTES_PER_SECOND);
                // A trickle of junk would otherwise keep the timer from being looked at.
                client.handle_timeout(now, stamped(now, on_sign)).map(|()| now)
            };
            // Data first: after a pause of our own, what waits in the socket shows that the
            // stream lives.
            let received = tokio::select! {
                biased;
                received = wire::receive(&mut *self.socket, consume) => Some(received),
                () = &mut alarm => None,
            };
            let now = match received {
                Some(Ok(Some(Ok(now)))) => now,
                Some(Ok(Some(Err(failure)))) => break failure,
                Some(ended) => {
                    broken = ended.err();
                    break client.handle_end(stamped(wire::steady_now(), on_sign));
                }
                None => {
                    let now = wire::steady_now();
                    match client.handle_timeout(now, stamped(now, on_sign)) {
                        Ok(()) => now,
                        Err(failure) => break failure,
                    }
                }
            };
            self.report_noise(on_sign);
            if is_accepted && next_gga.is_some_and(|due| due <= now) {
                next_gga = Some(now + Gga::INTERVAL);
                let sentence = gga().map(|gga| format!("{gga}\r\n")).unwrap_or_default();
                // If this fails, reading will soon say why.
                wire::send(&mut *self.socket, &sentence).await.ok();
            }
            self.give_way(now).await;
        };
        self.report_noise(on_sign);
        let mut fault = Fault::of_reply(failure, self.client.response());
        if let (Some(error), State::Closed | State::NoReply) = (broken, fault.state) {
            fault.cause = format!("the connection broke: {error}");
        }
        Ending { fault, spell: self.client.spell() }
    }

    fn report_noise(&mut self, on_sign: &mut impl FnMut(Sign)) {
        let (now, before) = (self.client.counts(), self.reported);
        let skipped_bytes = now.skipped_bytes - before.skipped_bytes;
        let crc_failures = now.crc_failures - before.crc_failures;
        if skipped_bytes > 0 || crc_failures > 0 {
            on_sign(Sign::Noise { skipped_bytes, crc_failures });
            self.reported = now;
        }
    }

    async fn give_way(&mut self, now: Timestamp) {
        if self.paid_until > now + BURST {
            sleep_until((wire::instant(self.paid_until) - BURST).max(Instant::now())).await;
        } else if self.paid_until > now + Duration::from_millis(10) {
            tokio::task::yield_now().await;
        }
    }
}

/// Moves arrival times from the steady clock, which reads `now`, to UTC.
fn stamped(now: Timestamp, on_sign: &mut impl FnMut(Sign)) -> impl FnMut(Event) {
    let mut utc = None;
    move |event| match event {
        Event::Accepted => on_sign(Sign::Accepted),
        Event::Frame(received) => {
            let held_for = now.micros_since(received.at);
            let at =
                Timestamp::from_micros(utc.get_or_insert_with(clock::now).as_micros() - held_for);
            on_sign(Sign::Frame { frame: received.frame, at });
        }
    }
}
