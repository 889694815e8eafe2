//! Every decoder and encoder, on random input.

mod common;

use common::{decode, encode, framed, observations, same_but_for_padding, utc};
use fastrand::Rng;
use rtkmon_core::gnss::{Satellite, Signal, System};
use rtkmon_core::rtcm::{DecodeError, Frame, MAX_FRAME_LEN, Measurement, Message, Msm, retime};
use rtkmon_core::time::{Epoch, LeapSeconds};

fn set_bit(payload: &mut [u8], bit: usize, value: bool) {
    if let Some(byte) = payload.get_mut(bit / 8) {
        *byte = *byte & !(0x80 >> (bit % 8)) | u8::from(value) << (7 - bit % 8);
    }
}

fn random_payload(random: &mut Rng, number: u16) -> Vec<u8> {
    let mut payload =
        vec![0; [1023, random.usize(2..=1023), random.usize(2..80)][random.usize(..3)]];
    match random.u8(..10) {
        0 => {}
        1 => payload.fill(0xFF),
        _ => random.fill(&mut payload),
    }
    (0..12).for_each(|bit| set_bit(&mut payload, bit, number << bit & 0x800 != 0));
    // Masks that are half full never pass the limit on cells.
    if Msm::kind_of(number).is_some() && random.u8(..10) > 0 {
        let one_in = random.u8(5..20);
        (73..169).for_each(|bit| set_bit(&mut payload, bit, random.u8(..one_in) == 0));
    }
    payload
}

/// Checks random payloads of every number in use, and of the unknown ones between them.
fn for_each_random_message(check: impl Fn(&[u8], Message)) {
    for number in (1000..=1271).chain([0, 4076, 4095]) {
        let (mut random, mut decoded) = (Rng::with_seed(number.into()), 0);
        for _ in 0..if number == 4076 { 3000 } else { 80 } {
            let payload = random_payload(&mut random, number);
            if let Ok(message) = decode(&payload) {
                assert_eq!(message.number(), Some(number));
                check(&payload, message);
                decoded += 1;
            }
        }
        assert!(decoded >= 10, "only {decoded} random payloads of {number} decode");
    }
}

#[test]
fn what_decodes_encodes_to_the_same_bytes_and_decodes_again() {
    for_each_random_message(|payload, message| {
        let encoded = encode(&message);
        assert!(same_but_for_padding(payload, &encoded), "{message:?}");
        assert_eq!(decode(&encoded), Ok(message));
    });
}

#[test]
fn a_payload_that_lacks_a_byte_is_short() {
    for_each_random_message(|_, message| {
        // These two take whatever follows their header.
        if !matches!(message, Message::Ssr(_) | Message::Unknown(_)) {
            let (encoded, number) = (encode(&message), message.number().unwrap());
            let len = encoded.len() - 1;
            assert_eq!(
                decode(&encoded[..len]),
                Err(DecodeError::Short { number, len: len as u16 })
            );
        }
    });
}

#[test]
fn any_message_can_be_listed_and_its_observations_fit_msm7() {
    for_each_random_message(|_, message| {
        let fields = serde_json::to_value(&message).unwrap();
        let all = observations(&message);
        assert_eq!(fields["cells"].as_array().map_or(0, Vec::len), all.len());
        let leaps = LeapSeconds::default();
        assert!(message.date(&leaps).is_none_or(|date| date > utc("1980-01-06")));
        for observation in all {
            assert!((1..=64).contains(&observation.satellite.id));
            assert!((1..=32).contains(&observation.signal.id));
            assert!(observation.whole_ms != Some(255) && observation.modulo_ms < 1024);
            assert!(observation.fine_range.is_none_or(|fine| fine.abs() < 1 << 19));
            assert!(observation.fine_phase.is_none_or(|fine| fine.abs() < 1 << 23));
            assert!(observation.cn0.is_none_or(|cn0| (1..1024).contains(&cn0)));
            assert!(observation.glonass_channel.is_none_or(|channel| (-7..=6).contains(&channel)));
        }
    });
}

#[test]
fn retiming_changes_the_epoch_and_nothing_else() {
    let (time, leaps) = (utc("2030-03-04 05:06:07"), LeapSeconds::default());
    for_each_random_message(|payload, message| {
        let (original, mut buffer) = (framed(payload), [0; MAX_FRAME_LEN]);
        let moved = retime(Frame::new_checked(&original).unwrap(), time, &leaps, &mut buffer);
        let epoch = Message::decode(Frame::new_checked(moved.as_bytes()).unwrap()).unwrap().epoch();
        assert_eq!(
            epoch.and_then(|epoch| epoch.resolve(time, &leaps)),
            message.epoch().map(|_| time)
        );

        let epoch_bits = match message {
            _ if epoch.is_none() => 0..0,
            Message::Ssr(ssr) if ssr.number == 4076 => 23..43,
            Message::Ssr(_) => 12..32,
            _ => 24..54,
        };
        let mut kept = [payload.to_vec(), moved.payload().to_vec()];
        for payload in &mut kept {
            epoch_bits.clone().for_each(|bit| set_bit(payload, bit, false));
        }
        assert_eq!(kept[0], kept[1]);
    });
}

fn random_measurements(random: &mut Rng, system: System) -> Vec<Measurement> {
    let mut all = Vec::new();
    let signal_ids = random.choose_multiple(1..=32, 4);
    let satellite_count = random.usize(..=16);
    for id in random.choose_multiple(1..=64, satellite_count) {
        let (range_m, rate_mps) = (1.9e7 + 2e7 * random.f64(), 1800.0 * random.f64() - 900.0);
        let glonass_channel = (system == System::Glonass).then(|| random.i8(-7..=6));
        for &signal_id in &signal_ids[..random.usize(1..=4)] {
            let mut near = |value, span| (random.u8(..8) > 0).then(|| value + span * random.f64());
            all.push(Measurement {
                pseudorange_m: near(range_m, 140.0),
                phase_m: near(range_m - 400.0, 800.0),
                rate_mps: near(rate_mps, 1.0),
                cn0_dbhz: near(1.0, 62.0),
                lock_ms: random.u32(32..500_000),
                half_cycle: random.bool(),
                glonass_channel,
                ..Measurement::new(Satellite { system, id }, Signal { system, id: signal_id })
            });
        }
    }
    random.shuffle(&mut all);
    all
}

#[test]
fn measurements_come_back_to_the_resolution_of_their_level() {
    let random = &mut Rng::with_seed(1);
    for system in System::ALL.repeat(20) {
        let epoch = Epoch::at(system, utc("2024-05-06 07:08:09.1"), &LeapSeconds::default());
        let mut sent = random_measurements(random, system);
        let built = [1, 2, 3, 4, 5, 6, 7].map(|level| {
            let message =
                Message::Msm(Msm::from_measurements(system, level, epoch, &sent).unwrap());
            assert_eq!(decode(&encode(&message)).as_ref(), Ok(&message));
            assert_eq!((message.epoch(), message.system()), (Some(epoch), Some(system)));
            (level, observations(&message))
        });
        sent.sort_by_key(|each| (each.satellite, each.signal));
        for (level, received) in built {
            assert_eq!(received.len(), sent.len());
            let [range_m, phase_m, cn0_db] =
                if level >= 6 { [0.000_28, 0.000_07, 0.031_25] } else { [0.009, 0.000_28, 0.5] };
            let has_rate = matches!(level, 5 | 7);
            for (sent, got) in sent.iter().zip(received) {
                assert_eq!((got.satellite, got.signal), (sent.satellite, sent.signal));
                assert_close(
                    got.pseudorange_m(),
                    sent.pseudorange_m.filter(|_| level >= 4),
                    range_m,
                );
                assert_close(got.phase_m(), sent.phase_m.filter(|_| level >= 4), phase_m);
                assert_close(got.cn0_dbhz(), sent.cn0_dbhz.filter(|_| level >= 4), cn0_db);
                assert_close(got.rate_mps(), sent.rate_mps.filter(|_| has_rate), 0.000_051);
                assert_eq!(got.glonass_channel, sent.glonass_channel.filter(|_| has_rate));
                assert_eq!(got.half_cycle, (level >= 2).then_some(sent.half_cycle));
                let reached = |ms| (sent.lock_ms / 2..=sent.lock_ms).contains(&ms);
                assert_eq!(got.lock_ms().map(reached), (level >= 2).then_some(true));
            }
        }
    }
}

#[track_caller]
fn assert_close(got: Option<f64>, sent: Option<f64>, tolerance: f64) {
    let close = got.zip(sent).is_some_and(|(got, sent)| (got - sent).abs() <= tolerance);
    assert!(close || got == sent, "{got:?} is not within {tolerance} of {sent:?}");
}
