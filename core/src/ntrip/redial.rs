//! When to try again.

use core::time::Duration;

use super::{Failure, Patience, Spell};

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
    patience: Patience,
}

impl Redial {
    /// `patience` is how long a stream may go without a frame.
    pub fn new(patience: Duration) -> Self {
        Self { next_wait: FIRST_WAIT, patience: patience.into() }
    }

    /// The patience for the next connection. Its upper end grows up to fourfold for a stream that
    /// seemed silent, which may just send an epoch every 30 or 60 s.
    pub fn patience(&self) -> Patience {
        self.patience
    }

    /// How long to wait now. `failure` is `None` when the network failed beneath NTRIP, and
    /// `random` is any random number.
    pub fn handle_end(&mut self, failure: Option<Failure>, spell: Spell, random: u16) -> Duration {
        if failure == Some(Failure::Silent) {
            self.patience.most = (self.patience.most * 2).min(self.patience.least * MOST_PATIENCE);
        }
        let wait = if spell.is_healthy() {
            self.next_wait = FIRST_WAIT;
            PROMPT_WAIT
        } else {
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
