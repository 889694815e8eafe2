//! From a connection to dated messages.

use rtkmon_core::rtcm::{Frame, Message};
use rtkmon_core::time::{LeapSeconds, Timestamp};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::recording::READ_WAIT;
use super::{Counts, Entry, Progress};
use crate::link::{Dialer, Ending, Fault, Sign};

/// Reads one connection, as a [`Recording`](super::Recording) reads a file. It never redials.
pub struct Live {
    arrivals: mpsc::UnboundedReceiver<Arrival>,
    connection: JoinHandle<Ending>,
    leaps: LeapSeconds,
    counts: Counts,
}

enum Arrival {
    Frame(Vec<u8>, Timestamp),
    Noise { skipped_bytes: u64, crc_failures: u64 },
}

impl Live {
    /// Must be called within [`runtime::block_on`](crate::runtime::block_on).
    pub fn new(dialer: Dialer, mountpoint: String, leaps: LeapSeconds) -> Self {
        // Both ends share a thread, so an output that blocks also stops the filling.
        let (sender, arrivals) = mpsc::unbounded_channel();
        let connection = tokio::task::spawn_local(async move {
            let pass_on = |sign: Sign| {
                let arrival = match sign {
                    Sign::Accepted => return,
                    Sign::Frame { frame, at } => Arrival::Frame(frame.as_bytes().to_vec(), at),
                    Sign::Noise { skipped_bytes, crc_failures } => {
                        Arrival::Noise { skipped_bytes, crc_failures }
                    }
                };
                sender.send(arrival).ok();
            };
            dialer.follow(&mountpoint, dialer.caster().patience.into(), pass_on).await
        });
        Self { arrivals, connection, leaps, counts: Counts::default() }
    }

    /// Calls `visit` for the next frame, if one comes soon.
    pub async fn read<E>(
        &mut self,
        visit: impl FnOnce(Entry) -> Result<(), E>,
    ) -> Result<Progress, E> {
        match timeout(READ_WAIT, self.arrivals.recv()).await {
            Err(_) => return Ok(Progress::Waiting),
            Ok(None) => return Ok(Progress::Ended),
            Ok(Some(Arrival::Noise { skipped_bytes, crc_failures })) => {
                self.counts.skipped_bytes += skipped_bytes;
                self.counts.crc_failures += crc_failures;
            }
            Ok(Some(Arrival::Frame(bytes, at))) => {
                let frame = Frame::new_checked(&bytes).expect("it was a frame");
                let message = &Message::decode(frame);
                let sent = message.as_ref().ok().and_then(Message::epoch);
                let epoch = sent.and_then(|sent| sent.resolve(at, &self.leaps));
                let entry = Entry { frame, message, epoch, time: Some(at), received: Some(at) };
                self.counts.add(entry);
                visit(entry)?;
            }
        }
        Ok(Progress::Reading)
    }

    /// What was read, and why the connection ended, if that is what ended the reading.
    pub async fn finish(self) -> (Counts, Option<Fault>) {
        self.connection.abort();
        let ending = self.connection.await.ok().filter(|_| self.arrivals.is_empty());
        (self.counts, ending.map(|ending| ending.fault))
    }
}
