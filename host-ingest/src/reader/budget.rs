//! How many attempts on one caster may fail.
//!
//! A thousand streams that each back off politely still get an address banned. But a budget on
//! every attempt would let a few dead mountpoints hold up the healthy ones. So an attempt needs a
//! token only if its stream failed while others worked, or if the caster as a whole seems to fail.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot, watch};
use tokio::task::spawn_local;
use tokio::time::{Instant, sleep, timeout};

/// These three are for the caster, and are divided among the readers that dial it.
const BURST: usize = 10;
const TOKEN_INTERVAL: Duration = Duration::from_secs(2);
const HANDSHAKES_AT_ONCE: usize = 16;
/// After this, a stalled handshake makes way for the next.
const HANDSHAKE_TURN: Duration = Duration::from_millis(500);

pub(super) struct Budget {
    tokens: Arc<Semaphore>,
    refill: Rc<Refill>,
    handshakes: Arc<Semaphore>,
    burst: usize,
    /// Streams that the caster is serving now.
    served: Cell<usize>,
    /// Since the caster last served any.
    failures: watch::Sender<usize>,
}

#[derive(Default)]
struct Refill {
    spent: Cell<usize>,
    paused_until: Cell<Option<Instant>>,
}

pub(super) struct Attempt<'a> {
    budget: &'a Budget,
    token: Option<OwnedSemaphorePermit>,
    /// Dropping it ends the handshake's turn.
    turn: Option<oneshot::Sender<()>>,
    is_served: bool,
    has_succeeded: bool,
}

impl Budget {
    /// One reader's share, of `readers`.
    pub(super) fn start(readers: usize) -> Self {
        let readers = readers.max(1);
        let burst = BURST.div_ceil(readers).max(3);
        let (tokens, refill) = (Arc::new(Semaphore::new(burst)), Rc::<Refill>::default());
        let (bucket, state) = (tokens.clone(), refill.clone());
        spawn_local(async move {
            loop {
                sleep(TOKEN_INTERVAL * readers as u32).await;
                if state.spent.get() > 0 && state.paused_until.get() < Some(Instant::now()) {
                    state.spent.update(|spent| spent - 1);
                    bucket.add_permits(1);
                }
            }
        });
        let handshakes = Arc::new(Semaphore::new(HANDSHAKES_AT_ONCE.div_ceil(readers)));
        Self {
            tokens,
            refill,
            handshakes,
            burst,
            served: Cell::new(0),
            failures: watch::Sender::new(0),
        }
    }

    /// Waits until a stream may dial. `is_suspect` is what its last attempt's `end` returned.
    pub(super) async fn admit(&self, is_suspect: bool) -> Attempt<'_> {
        let seems_fine = |failures: &usize| *failures < self.burst;
        let mut failures = self.failures.subscribe();
        loop {
            let token = tokio::select! {
                biased;
                _ = failures.wait_for(seems_fine), if !is_suspect => None,
                token = self.tokens.clone().acquire_owned() => token.ok(),
            };
            let handshake = self.handshakes.clone().acquire_owned().await;
            if token.is_some() || seems_fine(&failures.borrow()) {
                let (turn, turn_ended) = oneshot::channel();
                spawn_local(async move {
                    timeout(HANDSHAKE_TURN, turn_ended).await.ok();
                    drop(handshake);
                });
                return Attempt {
                    budget: self,
                    token,
                    turn: Some(turn),
                    is_served: false,
                    has_succeeded: false,
                };
            }
        }
    }
}

impl Attempt<'_> {
    /// The caster granted the request.
    pub(super) fn accepted(&mut self) {
        self.turn = None;
        if !std::mem::replace(&mut self.is_served, true) {
            self.budget.served.update(|served| served + 1);
            self.budget.refill.paused_until.set(None);
            self.budget.failures.send_if_modified(|failures| std::mem::take(failures) > 0);
        }
    }

    /// A frame came, so the attempt costs nothing.
    pub(super) fn succeeded(&mut self) {
        self.accepted();
        self.has_succeeded = true;
        self.token = None;
    }

    /// Returns whether the stream failed by a fault of its own, as far as can be told.
    /// `stay_away` is for a refused login or a ban, which holds for the whole caster if it
    /// serves nothing.
    pub(super) fn end(mut self, stay_away: Option<Duration>) -> bool {
        let budget = self.budget;
        if let Some(token) = self.token.take() {
            token.forget();
            budget.refill.spent.update(|spent| spent + 1);
        }
        let is_caster_failing = budget.served.get() == 0;
        if let Some(wait) = stay_away.filter(|_| is_caster_failing) {
            budget.refill.paused_until.set(Some(Instant::now() + wait));
        }
        // Nobody waits for the count to rise.
        budget.failures.send_if_modified(|failures| {
            *failures += usize::from(is_caster_failing);
            false
        });
        !self.has_succeeded && !is_caster_failing
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        self.budget.served.update(|served| served - usize::from(self.is_served));
    }
}

#[cfg(test)]
mod tests {
    use tokio::task::LocalSet;

    use super::*;

    /// On a virtual clock, lets 1,000 streams redial every 10 s for ten minutes. `works` says
    /// whether a stream would be served at a second. Returns the failures, and the second at which
    /// the last stream came up.
    async fn play(stay_away: Option<Duration>, works: fn(usize, u64) -> bool) -> (usize, u64) {
        let (budget, start) = (Rc::new(Budget::start(1)), Instant::now());
        let (failures, last_up) = (Rc::new(Cell::new(0)), Rc::new(Cell::new(0)));
        for stream in 0..1000 {
            let (budget, failures, last_up) = (budget.clone(), failures.clone(), last_up.clone());
            spawn_local(async move {
                let mut is_suspect = false;
                loop {
                    let mut attempt = budget.admit(is_suspect).await;
                    sleep(Duration::from_millis(20)).await;
                    if works(stream, start.elapsed().as_secs()) {
                        attempt.succeeded();
                        last_up.set(start.elapsed().as_secs());
                        return std::future::pending::<()>().await;
                    }
                    failures.update(|failures| failures + 1);
                    is_suspect = attempt.end(stay_away);
                    sleep(Duration::from_secs(10)).await;
                }
            });
        }
        sleep(Duration::from_secs(600)).await;
        (failures.get(), last_up.get())
    }

    #[tokio::test(start_paused = true)]
    async fn a_caster_that_is_down_gets_thirty_attempts_a_minute() {
        let (failures, _) = LocalSet::new().run_until(play(None, |_, _| false)).await;
        assert!((300..=300 + 2 * BURST + HANDSHAKES_AT_ONCE).contains(&failures), "{failures}");
    }

    #[tokio::test(start_paused = true)]
    async fn a_caster_that_refuses_the_login_is_left_alone_for_minutes() {
        let (failures, _) =
            LocalSet::new().run_until(play(Some(Duration::from_secs(300)), |_, _| false)).await;
        assert!((2 * BURST..=2 * BURST + HANDSHAKES_AT_ONCE + 1).contains(&failures), "{failures}");
    }

    #[tokio::test(start_paused = true)]
    async fn when_a_caster_returns_all_streams_follow_within_their_own_back_off() {
        let (_, last_up) = LocalSet::new().run_until(play(None, |_, second| second >= 100)).await;
        assert!((100..=112).contains(&last_up), "{last_up}");
    }

    #[tokio::test(start_paused = true)]
    async fn dead_mountpoints_are_rationed_and_hold_up_no_other() {
        let (failures, last_up) =
            LocalSet::new().run_until(play(None, |stream, _| stream % 4 > 0)).await;
        assert!(
            last_up <= 1 && (250..=250 + 300 + 2 * BURST).contains(&failures),
            "{failures} {last_up}"
        );
    }
}
