//! Frames made to order.

use rtkmon::clock;
use rtkmon_core::gnss::{Satellite, Signal, System};
use rtkmon_core::rtcm::{
    Frame, GalileoEphemeris, Legacy, LegacySatellite, MAX_FRAME_LEN, Measurement, Message, Msm,
    Notice, Text,
};
use rtkmon_core::time::{Epoch, LeapSeconds, Timestamp};

pub(crate) const HOUR_S: i64 = 3600;
pub(crate) const DAY_S: i64 = 24 * HOUR_S;
/// 2024-03-13T12:00:00Z, a Wednesday.
pub(crate) const NOON: i64 = 1_710_331_200;

pub(crate) fn shown(second: i64) -> String {
    format!("{:.3}", clock::calendar(Timestamp::from_millis(second * 1000)))
}

fn epoch(system: System, second: i64) -> Epoch {
    Epoch::at(system, Timestamp::from_millis(second * 1000), &LeapSeconds::default())
}

fn encoded(message: Message) -> Vec<u8> {
    message.encode(&mut [0; MAX_FRAME_LEN]).unwrap().as_bytes().to_vec()
}

pub(crate) fn framed(payload: &[u8]) -> Vec<u8> {
    let fill = |space: &mut [u8]| {
        space[..payload.len()].copy_from_slice(payload);
        Ok::<_, ()>(payload.len())
    };
    Frame::build(&mut [0; MAX_FRAME_LEN], fill).unwrap().as_bytes().to_vec()
}

/// Satellite 7, whose C/N0 is 40 plus the level. MSM7 rounds the range to 21,000,000.4998 m.
pub(crate) fn msm_of(system: System, level: u8, signal_id: u8, second: i64) -> Vec<u8> {
    let measured = Measurement {
        pseudorange_m: Some(21_000_000.5),
        rate_mps: Some(-0.25),
        cn0_dbhz: Some(40.0 + f64::from(level)),
        lock_ms: 1024,
        ..Measurement::new(Satellite { system, id: 7 }, Signal { system, id: signal_id })
    };
    let msm = Msm::from_measurements(system, level, epoch(system, second), &[measured]);
    encoded(Message::Msm(msm.unwrap()))
}

pub(crate) fn msm(system: System, second: i64) -> Vec<u8> {
    msm_of(system, 7, 2, second)
}

pub(crate) fn gps(second: i64) -> Vec<u8> {
    msm(System::Gps, second)
}

/// A 1002 of G07's 1C, whose C/N0 is 30.
pub(crate) fn legacy(second: i64) -> Vec<u8> {
    let satellite =
        LegacySatellite { id: 7, ambiguity: Some(70), l1_cn0: Some(120), ..Default::default() };
    encoded(Message::Legacy(Legacy {
        number: 1002,
        time: epoch(System::Gps, second).millis(),
        satellite_count: 1,
        satellites: [satellite].into_iter().collect(),
        ..Legacy::default()
    }))
}

/// A 1029, which tells the sender's clock.
pub(crate) fn notice(second: i64, text: &str) -> Vec<u8> {
    encoded(Message::Notice(Notice {
        number: 1029,
        mjd: (second / DAY_S + 40_587) as u16,
        day_s: (second % DAY_S) as u32,
        text: Text::new(text).unwrap(),
        ..Notice::default()
    }))
}

pub(crate) fn ephemeris(second: i64) -> Vec<u8> {
    const GALILEO_WEEK_0: i64 = 935_280_000;
    let elapsed = second - GALILEO_WEEK_0;
    encoded(Message::GalileoEphemeris(GalileoEphemeris {
        number: 1045,
        week: (elapsed / (7 * DAY_S)) as u16,
        toe: (elapsed % (7 * DAY_S) / 60) as u16,
        e5a_health: Some(0),
        e5a_data_invalid: Some(false),
        ..GalileoEphemeris::default()
    }))
}
