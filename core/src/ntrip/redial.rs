//! When to try again.

use core::time::Duration;

use super::{Failure, Spell};

const HEALTHY_SPELL: Duration = Duration::from_secs(60);
const PROMPT_WAIT: Duration = Duration::from_millis(500);
/// RTK2go bans clients that try more often.
const FIRST_WAIT: Duration = Duration::from_secs(10);
const LONGEST_WAIT: Duration = Duration::from_secs(240);
const REFUSED_WAIT: Duration = Duration::from_secs(300);
const BANNED_WAIT: Duration = Duration::from_secs(1800);
const MOST_PATIENCE: u32 = 4;

/// One stream's back-off.
///
/// Only a minute of valid frames resets it. A handshake does not, or a caster that accepts and
/// then drops us would be dialled without pause.
///
/// | After | Wait, plus up to half as much again |
/// |---|---|
/// | a minute of valid frames | 0.5 s |
/// | other failures in a row | 10 s, doubling up to 4 min |
/// | a refused account | 5 min |
/// | a ban | 30 min |
#[derive(Clone, Debug)]
pub struct Redial {
    next_wait: Duration,
    least_patience: Duration,
    patience: Duration,
}

impl Redial {
    /// `patience` is how long a stream may go without a frame.
    pub fn new(patience: Duration) -> Self {
        Self { next_wait: FIRST_WAIT, least_patience: patience, patience }
    }

    /// The patience for the next connection. It grows up to fourfold for a stream that always
    /// seems silent, which may just send an epoch every 30 or 60 s.
    pub fn patience(&self) -> Duration {
        self.patience
    }

    /// How long to wait now. `failure` is `None` when the network failed beneath NTRIP, and
    /// `random` is any random number.
    pub fn handle_end(&mut self, failure: Option<Failure>, spell: Spell, random: u16) -> Duration {
        let most_patience = self.least_patience * MOST_PATIENCE;
        let wait = if spell.is_healthy() {
            self.next_wait = FIRST_WAIT;
            self.patience = (spell.longest_gap * 2).clamp(self.least_patience, most_patience);
            PROMPT_WAIT
        } else {
            if failure == Some(Failure::Silent) {
                self.patience = (self.patience * 2).min(most_patience);
            }
            let wait = self.next_wait;
            self.next_wait = (wait * 2).min(LONGEST_WAIT);
            match failure {
                Some(Failure::Unauthorized | Failure::Forbidden) => REFUSED_WAIT,
                Some(Failure::Banned) => BANNED_WAIT,
                _ => wait,
            }
        };
        wait + wait / 2 * u32::from(random) / u32::from(u16::MAX)
    }
}

impl Spell {
    /// Whether valid frames came for a minute.
    pub fn is_healthy(self) -> bool {
        self.length >= HEALTHY_SPELL
    }
}
