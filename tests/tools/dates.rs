//! Which week a recording's epochs are put in.

use rtkmon_core::gnss::System;

use crate::made::{DAY_S, HOUR_S, NOON, ephemeris, gps, msm, notice, shown};
use crate::support::{piped, rtkmon, shared};

fn epochs(frames: &[Vec<u8>], options: &[&str]) -> Vec<String> {
    let run = piped(&[&["decode", "-", "--format", "csv"], options].concat(), &frames.concat());
    run.csv().iter().map(|row| row[0].to_owned()).collect()
}

#[test]
fn without_a_date_epochs_are_as_sent() {
    let frames = [gps(NOON), msm(System::Glonass, NOON), msm(System::Beidou, NOON)];
    assert_eq!(epochs(&frames, &[]), ["302418.000", "54000.000", "302404.000"]);
    assert_eq!(epochs(&frames, &["--date", "2024-03-13"]), ["2024-03-13T12:00:00.000Z"; 3]);
}

#[test]
fn a_late_date_reaches_the_first_epoch_and_outranks_the_option() {
    let mut frames: Vec<_> = (0..5000).map(|second| gps(NOON + second)).collect();
    frames.push(notice(NOON + 5000, ""));
    let expected: Vec<_> = (0..5000).map(|second| shown(NOON + second)).collect();
    assert_eq!(epochs(&frames, &["--date", "2020-01-01"]), expected);
}

#[test]
fn a_rough_date_serves_glonass_too_where_gps_tells_the_weekday() {
    let frames = [msm(System::Glonass, NOON), gps(NOON)];
    assert_eq!(epochs(&frames, &["--date", "2024-03-15"]), [shown(NOON), shown(NOON)]);
}

#[test]
fn stale_dates_are_not_believed() {
    let stale =
        [ephemeris(NOON - 5 * DAY_S), ephemeris(NOON - 6 * DAY_S), notice(NOON - 100 * DAY_S, "")];
    assert_eq!(epochs(&[stale.concat(), gps(NOON)], &[]), ["302418.000"]);

    let (fresh, week_old) = (ephemeris(NOON - HOUR_S), ephemeris(NOON - 7 * DAY_S));
    let frames = [stale.concat(), week_old, gps(NOON), fresh.repeat(2)];
    assert_eq!(epochs(&frames, &[]), [shown(NOON)]);
}

#[test]
fn a_recording_may_last_for_weeks() {
    let seconds = (0..20 * DAY_S).step_by(300).map(|second| NOON + second);
    let mut frames: Vec<_> =
        seconds.clone().flat_map(|second| [gps(second), msm(System::Glonass, second)]).collect();
    frames.push(notice(NOON + 20 * DAY_S, ""));
    let expected: Vec<_> = seconds.flat_map(|second| [shown(second), shown(second)]).collect();
    assert_eq!(epochs(&frames, &[]), expected);
}

#[test]
fn each_part_of_a_spliced_recording_has_its_own_date() {
    let later = NOON + 400 * DAY_S;
    let frames = [gps(NOON), notice(NOON, ""), gps(later), gps(later + 1), notice(later, "")];
    assert_eq!(epochs(&frames, &[]), [NOON, later, later + 1].map(shown));
}

#[test]
fn a_broken_clock_in_one_system_does_not_move_the_others() {
    let stuck = msm(System::Beidou, NOON - 3 * DAY_S);
    let frames = [notice(NOON, ""), gps(NOON), stuck, msm(System::Glonass, NOON)];
    assert_eq!(epochs(&frames, &[])[2], shown(NOON));
}

#[test]
fn a_new_leap_second_needs_no_rebuild() {
    let options = ["--date", "2024-03-13", "--leap-seconds", "2024-01-01"];
    assert_eq!(epochs(&[gps(NOON)], &options), [shown(NOON - 1)]);
}

#[test]
#[ignore = "needs the public recordings"]
fn real_recordings_are_dated_through_a_week_end_and_a_cold_start() {
    for (name, words) in [
        (
            "polarx5-2018-msm7-week-rollover",
            "skipped bytes\nEpochs from 2018-07-14T23:50:00Z to 2018-07-15T00:08:45Z",
        ),
        ("rover-2024-msm7-l1l5-36min", " to 2024-11-08T20:02:05Z"),
        ("netr9-2012-msm7-week-rollover", "No date was found"),
    ] {
        let run = rtkmon(&["decode", &shared(&format!("data/rtcm/{name}.rtcm3"))]);
        assert!(run.succeeded && run.err.contains(words), "{name}: {}", run.err);
    }
}
