use std::time::Duration;

use rtkmon_core::ntrip::{Client, Failure, Redial, Spell};

use crate::{FRAME, PATIENCE, second};

fn spell(length: u64) -> Spell {
    Spell { length: Duration::from_secs(length) }
}

#[test]
fn only_a_minute_of_frames_resets_the_back_off() {
    let mut redial = Redial::new(PATIENCE);
    let waits = [0, 0, 59, 0, 0, 0, 0, 60, 0, 0]
        .map(|length| redial.handle_end(Some(Failure::Closed), spell(length), 0).as_secs_f32());
    assert_eq!(waits, [10.0, 20.0, 40.0, 80.0, 160.0, 240.0, 240.0, 0.5, 10.0, 20.0]);
}

#[test]
fn refusals_wait_minutes_and_jitter_only_lengthens_a_wait() {
    let wait =
        |failure, random| Redial::new(PATIENCE).handle_end(failure, spell(0), random).as_secs();
    assert_eq!(wait(Some(Failure::Unauthorized), 0), 300);
    assert_eq!(wait(Some(Failure::Banned), 0), 1800);
    assert_eq!(wait(None, u16::MAX), 15);
}

#[test]
fn only_a_slow_stream_keeps_the_patience_that_silence_earned() {
    let mut redial = Redial::new(PATIENCE);
    let most = [(); 3].map(|()| {
        redial.handle_end(Some(Failure::Silent), spell(0), 0);
        redial.patience().most.as_secs()
    });
    assert_eq!(most, [40, 80, 80]);
    for (interval, patience) in [(1, 20), (10, 25), (60, 80)] {
        let mut client = Client::without_handshake(second(0), redial.patience());
        assert_eq!(client.poll_deadline(), second(80));
        for epoch in [1, 1, 2, 2, 3, 3] {
            client.handle_input(FRAME, second(epoch * interval), |_| {}).unwrap();
        }
        assert_eq!(client.poll_deadline(), second(3 * interval + patience));
    }
}
