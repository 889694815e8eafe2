//! Which week a recording's epochs belong to.
//!
//! A recording is a series of runs, with a jump in time between them. A [`Survey`] looks ahead for
//! what a run says of its date. From there, each epoch is resolved against the one before, so a
//! run may be of any length.

use rtkmon_core::gnss::System;
use rtkmon_core::rtcm::Message;
use rtkmon_core::time::{Epoch, LeapSeconds, Timestamp};

const DAY_MS: i64 = 86_400_000;
/// A longer step between epochs may be a splice, after which the date is in doubt.
const JUMP_MS: i64 = 600_000;
/// A date that is further than this from the epochs around it is stale, or from an unset clock.
const AGREEMENT_MS: i64 = 4 * 3_600_000;
/// A sender's clock settles the date. Of ephemerides it takes this many.
const DECISIVE_VOTES: usize = 15;
/// Fewer do not overturn a date that is already known.
const CREDIBLE_VOTES: usize = 3;
/// Dates that wait for the first epoch, or stand alone if none comes.
const MOST_UNCHECKED: usize = 1024;

/// The time scales, best first. GLONASS's tells only the time of day.
const SCALES: [System; 3] = [System::Gps, System::Beidou, System::Glonass];

fn rank(epoch: Epoch) -> usize {
    SCALES.iter().take_while(|&&scale| scale != epoch.scale()).count()
}

/// Follows each time scale by itself, which needs no date.
#[derive(Default)]
pub(super) struct Steps {
    latest_ms: [Option<i64>; SCALES.len()],
}

impl Steps {
    /// The shortest way from the scale's last epoch to this one.
    fn step_ms(&mut self, epoch: Epoch) -> i64 {
        let Some(now_ms) = crate::clock::reading_ms(epoch) else { return 0 };
        let step = now_ms - self.latest_ms[rank(epoch)].replace(now_ms).unwrap_or(now_ms);
        let period = if epoch.scale() == System::Glonass { DAY_MS } else { 7 * DAY_MS };
        (step + period / 2).rem_euclid(period) - period / 2
    }

    /// Whether `epoch` begins a new run.
    pub(super) fn jumps(&mut self, epoch: Epoch) -> bool {
        let jumps = self.step_ms(epoch).abs() > JUMP_MS;
        if jumps {
            *self = Self::default();
            self.step_ms(epoch);
        }
        jumps
    }

    /// Whether no better scale has been seen.
    pub(super) fn leads(&self, epoch: Epoch) -> bool {
        self.latest_ms[..rank(epoch)].iter().all(Option::is_none)
    }
}

/// Whether two instants can be of one run.
pub(super) fn are_close(one: Timestamp, other: Timestamp) -> bool {
    (one.as_millis() - other.as_millis()).abs() <= JUMP_MS
}

/// Collects votes on when a run began.
pub(super) struct Survey<'a> {
    leaps: &'a LeapSeconds,
    is_first: bool,
    steps: Steps,
    lead: Option<Lead>,
    unchecked: Vec<Timestamp>,
    votes: Vec<Timestamp>,
    is_over: bool,
}

/// The best time scale so far.
#[derive(Clone, Copy)]
struct Lead {
    first: Epoch,
    latest: Epoch,
    elapsed_ms: i64,
}

impl<'a> Survey<'a> {
    /// The first run of a recording may borrow the date of a later one.
    pub(super) fn new(leaps: &'a LeapSeconds, is_first: bool) -> Self {
        let (steps, unchecked, votes) = Default::default();
        Self { leaps, is_first, steps, lead: None, unchecked, votes, is_over: false }
    }

    pub(super) fn is_over(&self) -> bool {
        self.is_over || self.votes.len() >= DECISIVE_VOTES
    }

    pub(super) fn handle_message(&mut self, message: &Message) {
        if let Some(epoch) = message.epoch() {
            self.handle_epoch(epoch);
        } else if let Some(date) = message.date(self.leaps) {
            let is_clock = matches!(message, Message::SystemParameters(_) | Message::Notice(_));
            let weight = if is_clock { DECISIVE_VOTES } else { 1 };
            self.unchecked.extend(std::iter::repeat_n(date, weight));
            self.unchecked.truncate(MOST_UNCHECKED);
        }
        let Some(lead) = self.lead.filter(|_| !self.is_over) else { return };
        for date in self.unchecked.drain(..) {
            let now_ms = lead.latest.resolve(date, self.leaps).map(Timestamp::as_millis);
            let agreed = now_ms.filter(|now_ms| (now_ms - date.as_millis()).abs() <= AGREEMENT_MS);
            self.votes
                .extend(agreed.map(|now_ms| Timestamp::from_millis(now_ms - lead.elapsed_ms)));
        }
    }

    fn handle_epoch(&mut self, epoch: Epoch) {
        let step_ms = self.steps.step_ms(epoch);
        self.is_over = step_ms.abs() > JUMP_MS && !(self.is_first && self.votes.is_empty());
        match &mut self.lead {
            Some(lead) if rank(epoch) > rank(lead.first) => {}
            Some(lead) if rank(epoch) == rank(lead.first) => {
                (lead.latest, lead.elapsed_ms) = (epoch, lead.elapsed_ms + step_ms);
            }
            _ => self.lead = Some(Lead { first: epoch, latest: epoch, elapsed_ms: 0 }),
        }
    }

    /// When the run began, by its own messages.
    pub(super) fn start(&mut self) -> Option<Timestamp> {
        let votes = if self.lead.is_some() { &mut self.votes } else { &mut self.unchecked };
        votes.sort_unstable();
        let is_credible = self.is_first || votes.len() >= CREDIBLE_VOTES;
        let median = *votes.get(votes.len() / 2).filter(|_| is_credible)?;
        Some(self.start_near(median))
    }

    /// When the run began, given roughly when.
    pub(super) fn start_near(&self, near: Timestamp) -> Timestamp {
        self.lead.and_then(|lead| lead.first.resolve(near, self.leaps)).unwrap_or(near)
    }
}
