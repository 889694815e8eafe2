//! Whole observations, with their times, against the RINEX that RTKLIB's convbin makes.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use common::{encode, framed, observations, recording, utc};
use rtkmon_core::gnss::System;
use rtkmon_core::rtcm::{Frame, Message, Msm, frames};
use rtkmon_core::time::{Epoch, LeapSeconds, Timestamp};

/// Values by GPS time, satellite and RINEX type, such as `C1C`.
type Values = BTreeMap<(Timestamp, String, String), f64>;

/// A frame, what it holds and its epoch in UTC.
type Dated<'a> = (Frame<'a>, Message, Timestamp);

/// convbin drops an epoch that no message closes, so an empty MSM closes those.
fn with_closed_epochs(stream: &[Dated]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for epoch in stream.chunk_by(|earlier, later| earlier.2 == later.2) {
        bytes.extend(epoch.iter().flat_map(|(frame, ..)| frame.as_bytes()));
        let (_, last, time) = epoch.last().unwrap();
        if last.more_follow() == Some(true) {
            let epoch = Epoch::at(System::Gps, *time, &LeapSeconds::default());
            let mut empty = Msm::from_measurements(System::Gps, 4, epoch, &[]).unwrap();
            empty.header.station_id = last.station_id().unwrap();
            bytes.extend(framed(&encode(&Message::Msm(empty))));
        }
    }
    bytes
}

fn convbin(name: &str, stream: &[Dated], date: &str) -> Values {
    let input = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let output = input.with_extension("obs");
    fs::write(&input, with_closed_epochs(stream)).unwrap();
    // convbin succeeds even when it writes nothing, so an earlier run's file must not be there.
    fs::write(&output, "").unwrap();
    let ran = Command::new("convbin")
        .args(["-r", "rtcm3", "-v", "3.04", "-od", "-os", "-tr", &date.replace('-', "/"), "12:0:0"])
        .arg("-o")
        .args([&output, &input])
        .output()
        .expect("convbin, from Debian's rtklib, is installed");
    assert!(ran.status.success());
    read_rinex(&fs::read_to_string(output).unwrap())
}

/// 2D is read as 2W, which is what it is called here.
fn read_rinex(text: &str) -> Values {
    let (header, body) = text.split_once("END OF HEADER").unwrap();
    let (mut types, mut system) = (BTreeMap::<&str, Vec<&str>>::new(), "");
    for line in header.lines().filter(|line| line.contains("SYS / # / OBS TYPES")) {
        system = if line.starts_with(' ') { system } else { &line[..1] };
        types.entry(system).or_default().extend(line[7..60].split_whitespace());
    }
    let mut values = Values::new();
    for epoch in body.split("\n>").skip(1).filter(|epoch| &epoch[30..31] == "0") {
        for line in epoch.lines().skip(1) {
            for (kind, start) in types[&line[..1]].iter().zip((3..).step_by(16)) {
                if let Some(Ok(value)) = line.get(start..start + 14).map(|text| text.trim().parse())
                {
                    values.insert(
                        (utc(&epoch[..28]), line[..3].into(), kind.replace("2D", "2W")),
                        value,
                    );
                }
            }
        }
    }
    values
}

fn ours(stream: &[Dated]) -> Values {
    let (mut values, leaps) = (Values::new(), LeapSeconds::default());
    for (_, message, time) in stream {
        let gps_ms = time.as_millis() + i64::from(leaps.gps_minus_utc(*time)) * 1000;
        for each in observations(message) {
            let wavelength_m = each.signal.wavelength_m(each.glonass_channel);
            let cycles = |metres: Option<f64>| Some(metres? / wavelength_m?);
            for (kind, value) in [
                ('C', each.pseudorange_m()),
                ('L', cycles(each.phase_m())),
                ('D', cycles(each.rate_mps()).map(|hz| -hz)),
                ('S', each.cn0_dbhz()),
            ] {
                let kind = format!("{kind}{}", each.signal);
                let key = (Timestamp::from_millis(gps_ms), each.satellite.to_string(), kind);
                values.extend(value.map(|value| (key, value)));
            }
        }
    }
    values
}

fn compare(name: &str, date: &str, wanted: impl Fn(u16) -> bool) {
    let bytes = recording(name);
    let mut near = utc(&format!("{date} 12:00"));
    // GPS comes first, to give GLONASS its day.
    let stream: Vec<Dated> = frames(&bytes)
        .filter(|frame| frame.number().is_some_and(&wanted))
        .map(|frame| (frame, Message::decode(frame).unwrap()))
        .skip_while(|(_, message)| message.system() != Some(System::Gps))
        .map(|(frame, message)| {
            near = message.epoch().unwrap().resolve(near, &LeapSeconds::default()).unwrap();
            (frame, message, near)
        })
        .collect();
    let is_legacy = matches!(stream[0].1, Message::Legacy(_));
    let ours = ours(&stream);
    let theirs = convbin(&format!("{is_legacy}-{name}"), &stream, date);
    for (key, their_value) in &theirs {
        let mut difference =
            ours.get(key).unwrap_or_else(|| panic!("{name} lacks {key:?}")) - their_value;
        if is_legacy && key.2.starts_with('L') {
            difference -= (difference / 1500.0).round() * 1500.0;
        }
        // RINEX rounds to 0.001, and a legacy value moves up to 0.0004 on its way to MSM7's units.
        let tolerance = if is_legacy { 0.000_9 } else { 0.000_7 };
        assert!(difference.abs() < tolerance, "{name}: {key:?} differs by {difference}");
    }
    println!("{name}: {} of {} values are in convbin's, and agree", theirs.len(), ours.len());

    let bds3 = |satellite: &str, kind: &str| {
        satellite.starts_with('C') && (matches!(&kind[1..2], "1" | "5") || kind.ends_with("7D"))
    };
    let mut known_to_convbin = ours.keys().filter(|(_, satellite, kind)| !bds3(satellite, kind));
    assert_eq!(known_to_convbin.find(|key| !theirs.contains_key(key)), None, "{name}");
}

#[test]
#[ignore = "needs convbin, and the recordings in RTKMON_SHARED"]
fn legacy_observations_agree_with_convbin() {
    for (name, date) in [
        ("ashtech-2011-gps-only.rtcm3", "2011-03-01"),
        ("gnsmart-2018-legacy-1029.rtcm3", "2018-01-10"),
        ("gnsmart-2018-legacy-gaps.rtcm3", "2018-01-06"),
        ("hemisphere-1004-and-1074.rtcm3", "2018-01-10"),
        ("legacy-2009-gps-glonass.rtcm3", "2009-12-18"),
        ("legacy-2017-glonass-day-rollover.rtcm3", "2017-07-28"),
        ("leica-gr25-2018-legacy.rtcm3", "2018-01-02"),
        ("leica-grx1200-2020-legacy.rtcm3", "2020-01-25"),
        ("mixed-msm7-legacy.rtcm3", "2018-05-24"),
        ("netr5-2011-legacy.rtcm3", "2011-03-01"),
        ("netr9-2026-legacy.rtcm3", "2026-07-05"),
        ("polarx5-2024-35-types.rtcm3", "2024-03-13"),
        ("rtkbase-2026-msm5-msm7-legacy.rtcm3", "2026-07-05"),
    ] {
        compare(name, date, |number| matches!(number, 1004 | 1012));
    }
}

#[test]
#[ignore = "needs convbin, and the recordings in RTKMON_SHARED"]
fn msm_observations_agree_with_convbin() {
    for (name, date) in [
        ("alloy-2024-msm7-bds3.rtcm3", "2024-08-18"),
        ("f9r-2025-ubx-with-leica-gr30-msm5.bin", "2025-04-11"),
        ("javad-2016-msm7.rtcm3", "2016-04-06"),
        ("netr9-2018-msm4-22min-eph.rtcm3", "2018-07-12"),
        ("oem729-2022-msm7-navic-eph.rtcm3", "2022-12-13"),
    ] {
        compare(name, date, |number| Msm::kind_of(number).is_some());
    }
}
