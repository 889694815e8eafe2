//! Epochs to UTC and back, at every boundary.

mod common;

use common::utc;
use rtkmon_core::gnss::System;
use rtkmon_core::time::{Epoch, LeapError, LeapSeconds, Timestamp};

fn gps(week_ms: u32) -> Epoch {
    Epoch::Gps { week_ms }
}

fn glonass(day: u8, day_ms: u32) -> Epoch {
    Epoch::Glonass { day: Some(day), day_ms }
}

fn shifted(time: Timestamp, ms: i64) -> Timestamp {
    Timestamp::from_millis(time.as_millis() + ms)
}

#[test]
fn either_side_of_a_boundary_resolves_from_either_side() {
    let leaps = LeapSeconds::default();
    // 2018-07-14 was a Saturday.
    for (epoch, time) in [
        (gps(604_799_999), "2018-07-14 23:59:41.999"),
        (gps(0), "2018-07-14 23:59:42"),
        (Epoch::Beidou { week_ms: 604_799_999 }, "2018-07-14 23:59:55.999"),
        (Epoch::Beidou { week_ms: 0 }, "2018-07-14 23:59:56"),
        (glonass(6, 86_399_999), "2018-07-14 20:59:59.999"),
        (glonass(0, 0), "2018-07-14 21:00:00"),
        (gps(17_999), "2018-07-14 23:59:59.999"),
        (gps(18_000), "2018-07-15 00:00:00"),
        (glonass(0, 10_799_999), "2018-07-14 23:59:59.999"),
        (glonass(0, 10_800_000), "2018-07-15 00:00:00"),
        (gps(0), "2012-10-13 23:59:44"),
        (gps(0), "1980-01-06"),
    ] {
        let time = utc(time);
        assert_eq!(Epoch::at(epoch.scale(), time, &leaps), epoch);
        for off_ms in [-40_000_000, -20_000, -1, 0, 1, 20_000, 40_000_000] {
            assert_eq!(epoch.resolve(shifted(time, off_ms), &leaps), Some(time), "{epoch:?}");
        }
    }
}

#[test]
fn a_beidou_epoch_that_wrapped_below_zero_ends_the_week() {
    let resolve = |before_ms: u32| {
        let epoch = Epoch::Beidou { week_ms: (1 << 30) - before_ms };
        epoch.resolve(utc("2018-07-15"), &LeapSeconds::default())
    };
    assert_eq!(resolve(14_000), Some(utc("2018-07-14 23:59:42")));
    assert_eq!(resolve(1), Some(utc("2018-07-14 23:59:55.999")));
    assert_eq!(resolve(14_001), None);
}

#[test]
fn a_leap_second_repeats_the_last_second_of_its_day() {
    let leaps = LeapSeconds::default();
    for near in [utc("2016-12-30"), utc("2017-01-01"), utc("2017-01-02")] {
        for (week_ms, time) in [
            (16_500, "2016-12-31 23:59:59.5"),
            (17_000, "2016-12-31 23:59:59"),
            (17_500, "2016-12-31 23:59:59.5"),
            (18_000, "2017-01-01 00:00:00"),
        ] {
            assert_eq!(gps(week_ms).resolve(near, &leaps), Some(utc(time)));
        }
    }
    assert_eq!(Epoch::at(System::Gps, utc("2016-12-31 23:59:59"), &leaps), gps(16_000));
}

#[test]
fn a_future_leap_second_can_go_either_way() {
    // A Sunday, like the last one.
    let midnight = utc("2034-01-01");
    for (offset, last_before_ms) in [(19, -1), (17, -1001)] {
        let mut leaps = LeapSeconds::default();
        leaps.add(midnight, offset).unwrap();
        let resolve = |week_ms: i32| gps(week_ms as u32).resolve(midnight, &leaps);
        assert_eq!(resolve(offset * 1000), Some(midnight));
        assert_eq!(resolve(offset * 1000 - 1), Some(shifted(midnight, last_before_ms)));
        assert_eq!(leaps.system_minus_utc(System::Beidou, midnight), offset - 14);
    }
}

#[test]
fn a_wrong_leap_second_is_refused_with_its_cause() {
    let mut leaps = LeapSeconds::default();
    assert_eq!(leaps.add(utc("2035-01-01 12:00"), 19), Err(LeapError::NotMidnight));
    assert_eq!(leaps.add(utc("2016-01-01"), 18), Err(LeapError::NotLatest));
    assert_eq!(leaps.add(utc("2035-01-01"), 37), Err(LeapError::NotOneSecond(18)));
    assert_eq!(leaps.add(utc("2017-01-01"), 18), Ok(()));
    assert_eq!(leaps, LeapSeconds::default());
}

#[test]
fn each_system_has_its_offset() {
    let offset = |system| LeapSeconds::default().system_minus_utc(system, utc("2024-01-01"));
    assert_eq!(System::ALL.map(offset), [18, 0, 18, 18, 18, 4, 18]);
}

#[test]
fn a_field_beyond_its_period_is_no_time() {
    for epoch in [gps(604_800_000), Epoch::Beidou { week_ms: u32::MAX }, glonass(0, 86_401_000)] {
        assert_eq!(epoch.resolve(utc("2024-01-01"), &LeapSeconds::default()), None);
    }
}

#[test]
fn resolving_undoes_taking_an_epoch() {
    let (mut random, leaps) = (fastrand::Rng::with_seed(1), LeapSeconds::default());
    for _ in 0..20_000 {
        let time = shifted(utc("1980-01-06"), random.i64(0..3_000_000_000_000));
        let system = random.choice(System::ALL).unwrap();
        let reach_ms = if system == System::Glonass { 43_199_000 } else { 302_398_000 };
        let near = shifted(time, random.i64(-reach_ms..reach_ms));
        assert_eq!(Epoch::at(system, time, &leaps).resolve(near, &leaps), Some(time));
    }
}
