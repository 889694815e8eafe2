use std::fs;

use rtkmon_core::gnss::System;
use rtkmon_core::rtcm::{Message, StationPosition};

use crate::rig::{Caster, Postgres, Site, encode, msm, now_ms, recordings};

/// Each second has an MSM of two satellites, and then a position.
fn recording(start_ms: i64, seconds: std::ops::Range<i64>) -> Vec<u8> {
    let position =
        encode(&Message::StationPosition(StationPosition::new(1, [3.5e6, 7e5, 5.2e6], None)));
    seconds
        .flat_map(|second| {
            [msm(System::Gps, 7, start_ms + second * 1000, &[1, 2]), position.clone()].concat()
        })
        .collect()
}

#[test]
fn an_import_needs_a_date_adds_nothing_twice_and_outlives_retention() {
    let database = Postgres::started();
    let site = Site::new(&[&database.settings()]);
    let noon_of_1_may_2020 = 1_588_334_400_000;
    site.write("a.rtcm3", recording(noon_of_1_may_2020, 0..10));
    site.write("b.rtcm3", recording(noon_of_1_may_2020, 5..20));
    site.write("page.html", "<html></html>");

    let (succeeded, text) = site.execute("import a.rtcm3 --stream OLD");
    assert!(!succeeded && text.contains("--date YYYY-MM-DD"), "{text}");
    let (succeeded, text) =
        site.execute("import a.rtcm3 page.html b.rtcm3 a.rtcm3 --stream OLD --date 2020-05-01");
    assert!(!succeeded && text.contains("page.html: not RTCM 3: it is a web page"), "{text}");
    let added: Vec<_> = text
        .lines()
        .filter_map(|line| Some(line.split_once(" frames are new to import/OLD")?.0))
        .collect();
    assert_eq!(added, ["a.rtcm3: 20 of 20", "b.rtcm3: 20 of 30", "a.rtcm3: 0 of 20"]);
    assert!(!site.path("data").exists());

    site.configure(&[&database.settings(), &Caster::sending(Vec::new()).settings("A", "BASE")]);
    let service = site.run();
    service.await_log("storing in the database");
    database.execute("CALL rtkmon_store.expire_messages('P1D')");
    assert_eq!(
        database.query(
            "SELECT count(*), count(latency_s), count(received_at), min(epoch) AT TIME ZONE 'UTC',
                (SELECT count(*) FROM rtkmon.observations), (SELECT count(*) FROM rtkmon.positions) FROM rtkmon.messages"
        ),
        "40|0|0|2020-05-01 12:00:00|40|1"
    );
}

#[test]
fn an_import_does_not_double_what_was_stored_live() {
    let database = Postgres::started();
    let site = Site::new(&[
        &database.settings(),
        &Caster::sending(recording(now_ms(), 5..10)).settings("A", "BASE"),
    ]);
    let _service = site.run();
    database.await_rows("SELECT count(*) FROM rtkmon.messages", "10");
    site.write("whole.rtcm3", recording(now_ms(), 0..15));
    let today = jiff::Timestamp::from_millisecond(now_ms()).unwrap().strftime("%F");
    let (succeeded, text) =
        site.execute(&format!("import whole.rtcm3 --stream BASE --date {today}"));
    assert!(succeeded && text.contains("20 of 30 frames are new to A/BASE"), "{text}");
    assert_eq!(
        database.query("SELECT count(*), count(DISTINCT epoch) FROM rtkmon.observations"),
        "30|15"
    );
}

#[test]
fn neither_a_backlog_that_loads_later_nor_a_joined_log_doubles_an_import() {
    let database = Postgres::started();
    let caster = Caster::sending(recording(now_ms(), 5..10));
    let site = Site::new(&[&database.settings(), &caster.settings("A", "BASE")]);
    site.write("late.rtcm3", [recording(now_ms(), 8..13), recording(now_ms(), 10..15)].concat());
    site.write("early.rtcm3", recording(now_ms(), 0..8));
    let today = jiff::Timestamp::from_millisecond(now_ms()).unwrap().strftime("%F");
    assert!(site.execute(&format!("import late.rtcm3 early.rtcm3 --stream BASE --date {today}")).0);
    let counts = "SELECT count(*), count(DISTINCT epoch), (SELECT count(received_at) FROM rtkmon.messages) FROM rtkmon.observations";
    assert_eq!(database.query(counts), "30|15|0");
    assert_eq!(database.query("SELECT count(*) FROM rtkmon.positions"), "1");
    let _service = site.run();
    database.await_rows(counts, "30|15|10");

    for (arguments, complaint) in [
        ("a/base --date 2020-01-01", "did you mean A/BASE?"),
        ("BASE --date 2111-01-01", "in the future"),
    ] {
        let (succeeded, text) = site.execute(&format!("import early.rtcm3 --stream {arguments}"));
        assert!(!succeeded && text.contains(complaint), "{text}");
    }
    database.execute("CALL rtkmon.drop_imports('A', 'BASE')");
    assert_eq!(database.query(counts), "10|5|10");
}

/// `decode` has its values from the core, which the peers have checked. So this checks the
/// packing and the views, for legacy and mixed streams too.
#[test]
#[ignore = "needs the public recordings"]
fn every_imported_recording_has_the_rows_that_decode_prints() {
    let database = Postgres::started();
    let site = Site::new(&[&database.settings()]);
    let mut client = database.client().unwrap();
    let mut compared = 0;
    for path in fs::read_dir(recordings())
        .unwrap()
        .map(|file| file.unwrap().path())
        .filter(|path| path.is_file())
    {
        let (name, source) = (path.file_name().unwrap().to_str().unwrap(), path.to_str().unwrap());
        let decoded =
            site.command("decode --format csv --date 2024-01-03").arg(source).output().unwrap();
        let imported = site
            .command(&format!("import --date 2024-01-03 --stream {name}"))
            .arg(source)
            .output()
            .unwrap();
        assert_eq!(imported.status.success(), decoded.status.success(), "{name}");
        if !decoded.status.success() {
            continue;
        }
        let columns = "epoch, satellite, signal, pseudorange_m, phase_m, rate_mps, cn0_dbhz, lock_ms, half_cycle";
        let mut transaction = client.transaction().unwrap();
        transaction
            .batch_execute(&format!(
                "CREATE TABLE printed AS SELECT {columns} FROM rtkmon.observations LIMIT 0"
            ))
            .unwrap();
        let mut copy = transaction.copy_in("COPY printed FROM STDIN (FORMAT csv, HEADER)").unwrap();
        std::io::Write::write_all(&mut copy, &decoded.stdout).unwrap();
        compared += copy.finish().unwrap();
        let near = |column| {
            format!(
                "coalesce(abs(a.{column} - b.{column}) < 0.0001, a.{column} IS NULL AND b.{column} IS NULL)"
            )
        };
        let numbered = "row_number() OVER (PARTITION BY epoch, satellite, signal ORDER BY pseudorange_m, phase_m) AS repeat";
        let differences = format!(
            "SELECT count(*) FROM (SELECT *, {numbered}, true AS found FROM printed) AS a
            FULL JOIN (SELECT *, {numbered}, true AS found FROM rtkmon.observations WHERE mountpoint = $1) AS b
                USING (epoch, satellite, signal, repeat)
            WHERE (a.found, a.half_cycle, true) IS DISTINCT FROM (b.found, b.half_cycle, {})",
            ["pseudorange_m", "phase_m", "rate_mps", "cn0_dbhz", "lock_ms"].map(near).join(" AND ")
        );
        if name.starts_with("rtkbase") {
            // Its 1004 says 2X where its MSM7 says 2L, and has the same ranges.
            let signals =
                "SELECT string_agg(DISTINCT signal, ' ') FROM printed WHERE satellite LIKE 'G%'";
            assert_eq!(transaction.query_one(signals, &[]).unwrap().get::<_, &str>(0), "1C 2L");
        }
        assert_eq!(
            transaction.query_one(&differences, &[&name]).unwrap().get::<_, i64>(0),
            0,
            "{name}"
        );
    }
    assert!(compared > 500_000, "{compared}");
}
