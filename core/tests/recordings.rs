//! Real receivers' streams.

mod common;

use common::{encode, recording, recordings, same_but_for_padding, utc};
use rtkmon_core::gnss::System;
use rtkmon_core::rtcm::{Framer, Message, frames};
use rtkmon_core::time::{LeapSeconds, Timestamp};

fn messages(name: &str) -> Vec<Message> {
    frames(&recording(name)).map(|frame| Message::decode(frame).unwrap()).collect()
}

#[test]
#[ignore = "needs the recordings in RTKMON_SHARED"]
fn every_frame_decodes_and_encodes_back_to_its_bytes() {
    let (mut exact, mut padded) = (0, 0);
    for (name, bytes) in recordings() {
        for frame in frames(&bytes) {
            let message = Message::decode(frame).unwrap_or_else(|error| panic!("{name}: {error}"));
            let encoded = encode(&message);
            assert!(same_but_for_padding(frame.payload(), &encoded), "{name}: {message:?}");
            *if encoded == frame.payload() { &mut exact } else { &mut padded } += 1;
        }
    }
    println!("{exact} frames come back exactly, and {padded} without their padding");
    assert!(exact > padded);
}

#[test]
#[ignore = "needs the recordings in RTKMON_SHARED"]
fn other_protocols_are_skipped_and_only_damage_is_a_crc_failure() {
    for (name, frames, crc_failures, skipped_bytes) in [
        ("ublox-mixed-158s.bin", 1106, 0, 299_117),
        ("allystar-2022-mixed.bin", 240, 0, 103_768),
        ("ublox-mixed-bad-crc.bin", 6, 1, 247),
        ("not-rtcm3-rtcm2.bin", 0, 0, 32_768),
    ] {
        let mut framer = Framer::new();
        for mut piece in recording(name).chunks(100) {
            while framer.handle_input(&mut piece, Timestamp::default()).is_some() {}
        }
        while framer.handle_end().is_some() {}
        let counts = framer.counts();
        let counts = (counts.frames, counts.crc_failures, counts.skipped_bytes);
        assert_eq!(counts, (frames, crc_failures, skipped_bytes), "{name}");
    }
}

#[test]
#[ignore = "needs the recordings in RTKMON_SHARED"]
fn all_systems_keep_step_across_the_end_of_the_week() {
    let (all, leaps) = (messages("polarx5-2018-msm7-week-rollover.rtcm3"), LeapSeconds::default());
    let near = all.iter().find_map(|message| message.date(&leaps)).unwrap();
    let first_ms = utc("2018-07-14 23:50:00").as_millis();
    for system in [System::Gps, System::Glonass, System::Galileo, System::Qzss, System::Beidou] {
        let of_system = all.iter().filter(|message| message.system() == Some(system));
        let times = of_system.filter_map(|message| message.epoch()?.resolve(near, &leaps));
        let each_second = (0..1126).map(|second| first_ms + second * 1000);
        assert!(times.map(Timestamp::as_millis).eq(each_second), "{system}");
    }
}

#[test]
#[ignore = "needs the recordings in RTKMON_SHARED"]
fn each_kind_of_message_with_a_date_gives_the_day() {
    for (name, number, day) in [
        ("alloy-2024-msm7-bds3.rtcm3", 1013, "2024-08-18"),
        ("alloy-2024-msm7-bds3.rtcm3", 1042, "2024-08-18"),
        ("alloy-2024-msm7-bds3.rtcm3", 1046, "2024-08-18"),
        ("oem729-2022-msm7-navic-eph.rtcm3", 1045, "2022-12-13"),
        ("gnsmart-2018-legacy-1029.rtcm3", 1029, "2018-01-10"),
    ] {
        let of_number = messages(name).into_iter().filter(|each| each.number() == Some(number));
        let latest = of_number.filter_map(|each| each.date(&LeapSeconds::default())).max().unwrap();
        let day_ms = latest.as_millis() - utc(day).as_millis();
        assert!((0..86_400_000).contains(&day_ms), "{number} in {name} is {day_ms} ms into {day}");
    }
}

#[test]
#[ignore = "needs the recordings in RTKMON_SHARED"]
fn corrections_of_all_systems_fall_on_the_same_instants() {
    let (near, leaps) = (utc("2026-07-07 14:00"), LeapSeconds::default());
    for message in messages("ssr-2026-igs.rtcm3") {
        let time = message.epoch().unwrap().resolve(near, &leaps).unwrap();
        let after_ms = time.as_millis() - utc("2026-07-07 14:07:22").as_millis();
        assert!(
            [0, 10_000, 20_000, 30_000].contains(&after_ms),
            "{:?}: {after_ms}",
            message.number()
        );
    }
}

#[test]
#[ignore = "needs the recordings in RTKMON_SHARED"]
fn qzss_corrections_are_counted_in_both_drafts() {
    for (name, count) in [("ssr-2021-madoca.rtcm3", 1), ("ssr-2025-madoca-25-types.rtcm3", 3)] {
        let qzss = messages(name).into_iter().filter(|each| each.system() == Some(System::Qzss));
        let mut counts: Vec<_> = qzss.map(|each| each.satellite_count()).collect();
        counts.dedup();
        assert_eq!(counts, [Some(count)], "{name}");
    }
}
