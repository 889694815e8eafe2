//! What holds for every payload, whatever its number.

use std::time::Duration;

use rtkmon_core::gnss::System;
use rtkmon_core::rtcm::{
    DecodeError, Frame, MAX_FRAME_LEN, Message, Observation, message_name, retime,
};
use rtkmon_core::time::{Epoch, LeapSeconds, Timestamp};
use serde_json::json;

use crate::common::{decode, encode, framed, observations, same_but_for_padding, utc};

const DAY_MS: i64 = 86_400_000;

/// Checks the frame that carries `payload` and arrives at `now`.
pub fn check(payload: &[u8], now: Timestamp) {
    let (bytes, leaps) = (framed(payload), LeapSeconds::default());
    let frame = Frame::new_checked(&bytes).unwrap();
    let decoded = Message::decode(frame);
    match decoded {
        Ok(ref message) => {
            assert_eq!(message.number(), frame.number());
            check_round_trip(payload, message);
            check_accessors(message, &leaps);
            check_listing(message);
        }
        Err(DecodeError::Short { number, len }) => {
            assert_eq!((Some(number), usize::from(len)), (frame.number(), payload.len()));
        }
        Err(DecodeError::TooManyCells { number, cells }) => {
            assert!(Some(number) == frame.number() && cells > 64);
        }
    }

    let mut buffer = [0; MAX_FRAME_LEN];
    let moved = retime(frame, now, &leaps, &mut buffer);
    match decoded.ok().and_then(|message| Some((message.epoch()?, message))) {
        Some((epoch, message)) => {
            check_resolution(epoch, now, &leaps);
            check_retimed(moved, &message, now, &leaps);
            // No epoch reaches beyond the seventh byte.
            assert_eq!(moved.payload()[7..], payload[7..]);
        }
        None => assert_eq!(moved, frame),
    }
}

fn check_round_trip(payload: &[u8], message: &Message) {
    let encoded = encode(message);
    assert_eq!(decode(&encoded).as_ref(), Ok(message), "the encoded bytes decode differently");
    assert!(same_but_for_padding(payload, &encoded), "the encoded bytes differ");
    // These three end wherever their payload does.
    if !matches!(message, Message::Filler | Message::Ssr(_) | Message::Unknown(_)) {
        assert!(matches!(decode(&encoded[..encoded.len() - 1]), Err(DecodeError::Short { .. })));
    }
}

fn check_accessors(message: &Message, leaps: &LeapSeconds) {
    let all = observations(message);
    assert!(all.len() <= 64);
    for observation in &all {
        check_observation(observation);
        let system = observation.satellite.system;
        let is_guest = matches!(message, Message::Legacy(_)) && system == System::Sbas;
        assert_eq!(message.system(), Some(if is_guest { System::Gps } else { system }));
    }
    assert!(message.station_id().is_none_or(|id| id < 4096));
    assert!(message.satellite_count().is_none_or(|count| count <= 64));
    assert!(message.date(leaps).is_none_or(|date| date > utc("1980-01-06")));
    assert_eq!(message.more_follow().is_some(), message.epoch().is_some());
    let name = message.number().and_then(message_name).map(|name| name.to_string());
    assert!(name.is_some() || matches!(message, Message::Filler | Message::Unknown(_)));

    match message {
        Message::Msm(msm) => {
            assert_eq!(all.len(), usize::from(msm.cell_count()));
            assert_eq!(Some(msm.satellites().count() as u8), message.satellite_count());
            assert!(all.is_sorted_by(|a, b| (a.satellite, a.signal) < (b.satellite, b.signal)));
            for each in &all {
                assert!(msm.satellites().any(|satellite| satellite == each.satellite));
                assert!(msm.signals().any(|signal| signal == each.signal));
                assert_eq!(each.lock.is_some(), msm.level() > 1);
            }
        }
        Message::Legacy(legacy) => assert!(all.len() <= 2 * usize::from(legacy.satellite_count)),
        Message::StationPosition(position) => {
            assert!(position.ecef_m().iter().all(|metres| metres.abs() < 13_743_896.0));
            assert!(all.is_empty());
        }
        _ => assert!(all.is_empty()),
    }
}

/// The database packs observations into these widths, with each lowest value for `None`.
fn check_observation(each: &Observation) {
    let inside = |value: Option<i32>, bits: u32| value.is_none_or(|n| n.abs() < 1 << (bits - 1));
    assert!((1..=64).contains(&each.satellite.id), "{each:?}");
    assert!((1..=32).contains(&each.signal.id), "{each:?}");
    assert!(each.whole_ms != Some(255) && each.modulo_ms < 1024, "{each:?}");
    assert!(inside(each.fine_range, 20), "{each:?}");
    assert!(inside(each.fine_phase, 24), "{each:?}");
    assert!(inside(each.rate, 28), "{each:?}");
    assert!(each.cn0.is_none_or(|cn0| (1..=1023).contains(&cn0)), "{each:?}");
    assert!(each.lock.is_none_or(|lock| lock.indicator() < 1024), "{each:?}");
    assert!(each.glonass_channel.is_none_or(|channel| (-7..=6).contains(&channel)), "{each:?}");

    assert_eq!(each.signal.system, each.satellite.system);
    assert!(each.satellite.prn() >= each.satellite.id.into());
    assert_eq!(each.pseudorange_m().is_some(), each.whole_ms.and(each.fine_range).is_some());
    assert_eq!(each.phase_m().is_some(), each.whole_ms.and(each.fine_phase).is_some());
    assert!(each.rate_mps().is_none_or(|mps| mps.abs() < 8193.0));
    assert!(each.cn0_dbhz().is_none_or(|db| db < 64.0));
    assert!(each.lock_ms().is_none_or(|ms| ms <= 1 << 26));
    let wavelength_m = each.signal.wavelength_m(each.glonass_channel);
    assert!(wavelength_m.is_none_or(|metres| (0.12..0.26).contains(&metres)));
}

/// Listing a message calls the accessor of each of its fields.
fn check_listing(message: &Message) {
    let fields = serde_json::to_value(message).unwrap();
    // A map keeps only one of two equal keys.
    let text = serde_json::to_string(message).unwrap();
    assert_eq!(fields.to_string().len(), text.len(), "a name is repeated in {text}");
    assert_eq!(fields["number"], json!(message.number()));
    assert_eq!(fields["station_id"], json!(message.station_id()));
    assert!(message.epoch().is_none_or(|epoch| fields["epoch"] == json!(epoch)));

    let all = observations(message);
    assert_eq!(fields["cells"].as_array().map_or(0, Vec::len), all.len());
    for (index, each) in all.iter().enumerate() {
        assert_eq!(fields["cells"][index]["pseudorange_m"].as_f64(), each.pseudorange_m());
    }
}

fn check_resolution(epoch: Epoch, near: Timestamp, leaps: &LeapSeconds) {
    let sent = i64::from(epoch.millis());
    let (sent, period, end) = match epoch {
        Epoch::Glonass { .. } => (sent, DAY_MS, DAY_MS + 1000),
        // Some receivers let the field wrap below zero.
        Epoch::Beidou { .. } if sent >= (1 << 30) - 14_000 => (sent - (1 << 30), 7 * DAY_MS, 0),
        _ => (sent, 7 * DAY_MS, 7 * DAY_MS),
    };
    let resolved = epoch.resolve(near, leaps);
    assert_eq!(resolved.is_some(), sent < end);
    let Some(resolved) = resolved else { return };
    assert!((resolved.as_millis() - near.as_millis()).abs() <= period / 2 + 1000);

    let read = i64::from(Epoch::at(epoch.scale(), resolved, leaps).millis());
    let behind = (sent - read).rem_euclid(period);
    // An inserted second repeats the one before it.
    let is_repeated =
        leaps.gps_minus_utc(resolved + Duration::from_secs(1)) > leaps.gps_minus_utc(resolved);
    assert!(behind == 0 || (is_repeated && behind == 1000), "{epoch:?} became {resolved:?}");
}

fn check_retimed(moved: Frame, original: &Message, now: Timestamp, leaps: &LeapSeconds) {
    let mut message = Message::decode(Frame::new_checked(moved.as_bytes()).unwrap()).unwrap();
    let step_ms = if matches!(message, Message::Ssr(_)) { 1000 } else { 1 };
    let expected = Timestamp::from_millis(now.as_millis() / step_ms * step_ms);
    assert_eq!(message.epoch().unwrap().resolve(now, leaps), Some(expected));
    assert!(message.set_epoch(original.epoch().unwrap()));
    assert_eq!(&message, original, "more than the epoch changed");
}
