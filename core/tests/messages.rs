//! Messages packed field by field, and what they must mean.

mod common;

use common::{decode, encode, observations, packed, utc};
use rtkmon_core::gnss::{Satellite, Signal, System};
use rtkmon_core::rtcm::{
    DecodeError, EncodeError, MAX_FRAME_LEN, Measurement, Message, Msm, StationPosition,
};
use rtkmon_core::time::{Epoch, LeapSeconds};
use serde_json::json;

fn message(fields: &[&[(i64, usize)]]) -> Message {
    decode(&packed(&fields.concat())).unwrap()
}

fn msm_header(number: i64, epoch: i64, satellites: i64, signals: i64) -> [(i64, usize); 6] {
    [(number, 12), (7, 12), (epoch, 30), (0, 19), (satellites, 64), (signals, 32)]
}

#[test]
fn an_msm_lists_its_fields_in_physical_units() {
    let msm = message(&[
        &msm_header(1085, 3 << 27 | 1000, 1 << 57, 1 << 30),
        &[(1, 1), (70, 8), (2, 4), (512, 10), (-300, 14)],
        &[(1 << 13, 15), (-(1 << 19), 22), (6, 4), (1, 1), (45, 6), (-1234, 15)],
    ]);
    let expected = json!({
        "number": 1085, "station_id": 7, "epoch_field": 3 << 27 | 1000,
        "epoch": { "scale": "GLONASS", "day": 3, "day_ms": 1000 },
        "more_follow": false, "iods": 0, "reserved": 0, "clock_steering": 0, "external_clock": 0,
        "divergence_free": false, "smoothing_interval": 0, "signals": ["1C"],
        "satellites": [{
            "satellite": "R07", "whole_ms": 70, "extended_info": 2, "glonass_channel": -5,
            "modulo_ms": 0.5, "rough_rate_mps": -300,
        }],
        "cells": [{
            "satellite": "R07", "signal": "1C", "signal_id": 2,
            "pseudorange_m": (70.5 + 1.0 / 2048.0) * 299_792.458,
            "phase_m": (70.5 - 1.0 / 1024.0) * 299_792.458,
            "rate_mps": -300.1234, "cn0_dbhz": 45.0, "lock_ms": 1024, "half_cycle": true,
            "fine_range_ms": 1.0 / 2048.0, "fine_phase_ms": -1.0 / 1024.0,
            "fine_rate_mps": -0.1234, "lock_indicator": 6,
        }],
    });
    assert_eq!(serde_json::to_value(&msm).unwrap(), expected);
}

#[test]
fn an_invalid_rough_value_voids_the_fine_one() {
    let msm = message(&[
        &msm_header(1087, 7 << 27, 1, 1),
        &[(1, 1), (255, 8), (14, 4), (512, 10), (-8192, 14)],
        &[(5, 20), (5, 24), (705, 10), (0, 1), (0, 10), (5, 15)],
    ]);
    let [cell] = observations(&msm)[..] else { panic!("one cell was sent") };
    assert_eq!([cell.pseudorange_m(), cell.phase_m(), cell.rate_mps(), cell.cn0_dbhz()], [None; 4]);
    assert_eq!((cell.lock_ms(), cell.glonass_channel), (None, None));
    assert_eq!(format!("{} {}", cell.satellite, cell.signal), "R64 ?32");
    assert_eq!(msm.epoch(), Some(Epoch::Glonass { day: None, day_ms: 0 }));
}

#[test]
fn the_cell_limit_counts_the_mask_and_not_its_set_bits() {
    let payload = packed(&[&msm_header(1074, 0, 0x1FFF, 0x1F)[..], &[(0, 8); 100]].concat());
    assert_eq!(decode(&payload), Err(DecodeError::TooManyCells { number: 1074, cells: 65 }));
    assert_eq!(message(&[&msm_header(1117, 0, 0, 0)]).satellite_count(), Some(0));
}

#[test]
fn measurements_that_no_msm_can_hold_are_refused() {
    let system = System::Gps;
    let at = |id, signal_id, range_m| Measurement {
        pseudorange_m: Some(range_m),
        ..Measurement::new(Satellite { system, id }, Signal { system, id: signal_id })
    };
    for (measurements, error) in [
        (vec![at(0, 2, 2e7)], EncodeError::OutOfRange("satellite")),
        (vec![at(1, 33, 2e7)], EncodeError::OutOfRange("signal")),
        (vec![at(1, 2, f64::NAN)], EncodeError::OutOfRange("pseudorange_m")),
        (vec![at(1, 2, 2e7), at(1, 3, 2e7 + 500.0)], EncodeError::OutOfRange("pseudorange_m")),
        (vec![at(1, 2, 2e7); 2], EncodeError::Inconsistent("a repeated signal")),
        ((1..=9).map(|id| at(id, id, 2e7)).collect(), EncodeError::TooManyCells),
    ] {
        let epoch = Epoch::Gps { week_ms: 0 };
        assert_eq!(Msm::from_measurements(system, 7, epoch, &measurements), Err(error));
    }
}

#[test]
fn an_epoch_on_another_scale_is_not_taken() {
    let mut msm = message(&[&msm_header(1127, 5, 0, 0)]);
    assert!(!msm.set_epoch(Epoch::Gps { week_ms: 9 }));
    assert_eq!(msm.epoch(), Some(Epoch::Beidou { week_ms: 5 }));
}

#[test]
fn a_position_is_signed_and_must_fit() {
    let ecef_m = [1_114_104.599_9, -4_850_729.710_8, 3_975_521.464_3];
    let position = StationPosition::new(2003, ecef_m, Some(1.5));
    assert_eq!((position.ecef_m(), position.antenna_height_m()), (ecef_m, Some(1.5)));
    let axes = [(11_141_045_999, 38), (0, 2), (-48_507_297_108, 38), (0, 2), (39_755_214_643, 38)];
    let fields = [&[(1006, 12), (2003, 12), (0, 10)], &axes[..], &[(15_000, 16)]].concat();
    assert_eq!(encode(&Message::StationPosition(position.clone())), packed(&fields));

    for (wrong, error) in [
        (StationPosition { x: 1 << 37, ..position }, EncodeError::OutOfRange("x")),
        (StationPosition { number: 1005, ..position }, EncodeError::Inconsistent("antenna_height")),
        (StationPosition { number: 1019, ..position }, EncodeError::Inconsistent("number")),
    ] {
        assert_eq!(Message::StationPosition(wrong).encode(&mut [0; MAX_FRAME_LEN]), Err(error));
    }
}

#[test]
fn legacy_observations_take_the_shape_of_msm() {
    let legacy = message(&[
        &[(1004, 12), (0, 12), (1000, 30), (0, 1), (4, 5), (0, 4)],
        &[(8, 6), (0, 1), (0, 24), (-(1 << 19), 20), (46, 7), (0, 8), (0, 8)],
        &[(0, 2), (-8192, 14), (-(1 << 19), 20), (0, 7), (156, 8)],
        &[(9, 6), (1, 1), (0xFF_FFFF, 24), (0, 20), (0, 7), (70, 8), (4, 8)],
        &[(0, 2), (-8192, 14), (-(1 << 19), 20), (0, 7), (0, 8)],
        &[(7, 6), (0, 1), (5_000_000, 24), (-2000, 20), (24, 7), (70, 8), (181, 8)],
        &[(3, 2), (8191, 14), (4000, 20), (127, 7), (0, 8)],
        &[(53, 6), (0, 1), (0, 24), (-(1 << 19), 20), (0, 7), (127, 8), (160, 8)],
        &[(0, 2), (0, 14), (-(1 << 19), 20), (0, 7), (0, 8)],
    ]);
    let lines = observations(&legacy).into_iter().map(|each| {
        let (name, range_m, phase_m) = (each.satellite, each.pseudorange_m(), each.phase_m());
        let (cn0, lock) = (each.cn0_dbhz(), each.lock_ms());
        format!("{name} {} {range_m:.3?} {phase_m:.3?} {cn0:?} {lock:?}", each.signal)
    });
    let expected = [
        "G08 2X None None Some(39.0) Some(0)",
        "G09 1P None None Some(1.0) Some(0)",
        "G07 1C Some(21085472.060) Some(21085471.060) Some(45.25) Some(24000)",
        "G07 2W Some(21085635.880) Some(21085474.060) None Some(937000)",
        "S33 1C Some(38073642.166) None Some(40.0) Some(0)",
    ];
    assert_eq!(lines.collect::<Vec<_>>(), expected);
}

#[test]
fn an_odd_legacy_type_has_no_whole_milliseconds() {
    let legacy = message(&[
        &[(1009, 12), (0, 12), (1000, 27), (0, 1), (1, 5), (0, 4)],
        &[(3, 6), (1, 1), (12, 5), (22_484_434, 25), (0, 20), (0, 7)],
    ]);
    let [cell] = observations(&legacy)[..] else { panic!("one signal was sent") };
    assert_eq!((cell.whole_ms, cell.modulo_ms, cell.pseudorange_m()), (None, 512, None));
    assert_eq!((cell.signal.code(), cell.glonass_channel), (Some("1P"), Some(5)));
}

#[test]
fn glonass_biases_follow_their_mask() {
    let sent = [(1230, 12), (0, 16), (0b0101, 4), (-50, 16), (-32768, 16)];
    let Message::GlonassBiases(biases) = message(&[&sent]) else { panic!("1230 was sent") };
    assert_eq!(
        (biases.l1_ca, biases.l1_p_bias_m(), biases.l2_p_bias_m()),
        (None, Some(-1.0), None)
    );
    assert_eq!(encode(&message(&[&[(1230, 12), (0, 20)]])).len(), 4);
}

#[test]
fn a_date_is_given_only_where_one_was_set() {
    let date = |mjd| {
        let parameters = message(&[&[(1013, 12), (0, 12), (mjd, 16), (3600, 17), (0, 5), (18, 8)]]);
        parameters.date(&LeapSeconds::default())
    };
    assert_eq!((date(60_310), date(0)), (Some(utc("2024-01-01 01:00")), None));
}

#[test]
fn a_qzss_satellite_count_is_read_in_either_width() {
    // Two satellites, each with its ID and two code biases.
    let satellites = [(1, 4), (2, 5), (0, 19), (0x7_1234, 19)].repeat(2);
    for width in [4, 6] {
        let ssr = message(&[&[(1248, 12), (9, 20), (0, 29), (2, width)], &satellites]);
        assert_eq!((ssr.system(), ssr.satellite_count()), (Some(System::Qzss), Some(2)));
    }
}

#[test]
fn fillers_and_unknown_numbers_are_not_errors() {
    assert_eq!([decode(&[]), decode(&[0x3E])], [Ok(Message::Filler), Ok(Message::Filler)]);
    let unknown = serde_json::to_value(decode(b"\xFE\x80\xAB").unwrap()).unwrap();
    assert_eq!(unknown, json!({ "number": 4072, "body": "ab" }));
}
