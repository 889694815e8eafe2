use std::time::Duration;

use rtkmon_core::ntrip::{Failure, Redial, Spell};

use crate::PATIENCE;

fn spell(length: u64, longest_gap: u64) -> Spell {
    Spell { length: Duration::from_secs(length), longest_gap: Duration::from_secs(longest_gap) }
}

#[test]
fn only_a_minute_of_frames_resets_the_back_off() {
    let mut redial = Redial::new(PATIENCE);
    let waits = [0, 0, 59, 0, 0, 0, 0, 60, 0, 0]
        .map(|length| redial.handle_end(Some(Failure::Closed), spell(length, 1), 0).as_secs_f32());
    assert_eq!(waits, [10.0, 20.0, 40.0, 80.0, 160.0, 240.0, 240.0, 0.5, 10.0, 20.0]);
}

#[test]
fn refusals_wait_minutes_and_jitter_only_lengthens_a_wait() {
    let wait =
        |failure, random| Redial::new(PATIENCE).handle_end(failure, spell(0, 0), random).as_secs();
    assert_eq!(wait(Some(Failure::Unauthorized), 0), 300);
    assert_eq!(wait(Some(Failure::Banned), 0), 1800);
    assert_eq!(wait(None, u16::MAX), 15);
}

#[test]
fn patience_adapts_to_a_slow_stream_and_back() {
    let mut redial = Redial::new(PATIENCE);
    let patience =
        [spell(0, 0), spell(0, 0), spell(0, 0), spell(600, 30), spell(600, 1)].map(|spell| {
            redial.handle_end(Some(Failure::Silent), spell, 0);
            redial.patience().as_secs()
        });
    assert_eq!(patience, [40, 80, 80, 60, 20]);
}
