//! `demo`, `validate`, `export`, and the flags of `run`.

use std::fs;
use std::time::Duration;

use rtkmon::journal::{Entry, Folder, Journal, Writer};
use rtkmon::stream::StreamName;

use crate::rig::{Caster, Flow, GREETING, Postgres, Site, eventually, hold, numbered};

#[test]
fn the_demo_shows_each_streams_state_latency_satellites_and_rate() {
    let site = Site::new(&["DB_PORT=ignored, like the rest of this file"]);
    let (succeeded, text) = site.execute("demo --duration 7");
    let row = |name: &str| {
        text.lines()
            .rfind(|line| line.starts_with(name))
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
    };
    let [_, "up", latency, "s", satellites, rate, "kB/s"] = row("ALDR")[..] else {
        panic!("{text}")
    };
    assert!(
        succeeded && latency.parse::<f64>().unwrap() >= 0.18 && rate.parse::<f64>().unwrap() > 0.5,
        "{text}"
    );
    assert!((20..60).contains(&satellites.parse().unwrap()), "{text}");
    assert_eq!(row("JUNI").join(" "), "JUNI down - - - the mountpoint is unknown or offline");
    assert!(!site.path("data").exists());
}

#[test]
fn ntripmonitors_flags_work() {
    let (database, caster) = (Postgres::started(), Caster::sending(numbered(0)));
    let site = Site::new(&[&database.settings(), &caster.settings("A", "BASE")]);
    let service = site.spawn("run -t -1 -v -l my.log");
    let log = || fs::read_to_string(site.path("my.log")).unwrap_or_default();
    eventually(|| log().contains("A/BASE: up"), true);
    assert_eq!(service.stop(), "");
    assert!(log().contains("DEBUG A/BASE: dialling"));
    let request = &caster.visits("BASE")[0].request;
    assert!(request.starts_with("GET /BASE HTTP/1.0\r\n") && !request.contains("Ntrip-Version"));
    assert!(!site.path("data").exists());
    assert_eq!(database.query("SELECT to_regnamespace('rtkmon_store')"), "null");
}

#[test]
fn wrong_settings_and_a_folder_in_use_stop_the_start() {
    let caster = Flow::default().caster().settings("A", "BASE");
    let site = Site::new(&[&caster]);
    let service = site.run();
    service.await_log("A/BASE: up");
    assert_eq!(
        site.execute("run"),
        (false, "error: another rtkmon is using the data folder data\n".into())
    );

    let notepad =
        format!("\u{feff}{caster}MAX_READERS=nine\nA_CASTER_PASWORD=x\n").replace('\n', "\r\n");
    site.write(
        "notepad.env",
        notepad.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    let expected = "error: the settings have 2 problems:\n  \
        notepad.env line 4: MAX_READERS: expected a whole number from 1 to 256, found \"nine\"\n  \
        notepad.env line 5: A_CASTER_PASWORD: no such setting; did you mean A_CASTER_PASSWORD?\n";
    for command in ["run", "validate"] {
        assert_eq!(
            site.execute(&format!("{command} --env-file notepad.env")),
            (false, expected.into())
        );
    }
}

#[test]
fn validate_tries_each_mountpoint_and_the_database_and_stores_nothing() {
    let database = Postgres::started();
    let caster = Caster::start(|visit, socket| match visit.mountpoint() {
        "BASE" => socket.write_all(&[GREETING, &numbered(0)].concat()),
        _ => write!(socket, "SOURCETABLE 200 OK\r\n\r\nSTR;BASE\r\nENDSOURCETABLE\r\n"),
    });
    let site = Site::new(&[&database.settings(), &caster.settings("A", "BASE")]);
    assert!(site.execute("validate").0 && caster.visit_count() == 0);
    let (succeeded, text) = site.execute("validate --connect");
    assert!(
        succeeded && text.contains("ok      A/BASE: RTCM 3") && text.contains("PostgreSQL 17"),
        "{text}"
    );
    assert_eq!(database.query("SELECT to_regnamespace('rtkmon_store')"), "null");

    site.configure(&[&database.settings(), "DB_NAME=none", &caster.settings("A", "BASE,base")]);
    let (succeeded, text) = site.execute("validate --connect");
    assert!(
        !succeeded
            && text.contains("did you mean BASE?")
            && text.contains("does not exist (DB_NAME)"),
        "{text}"
    );
}

#[test]
fn export_returns_a_streams_frames_byte_for_byte() {
    let (earlier, later): (Vec<_>, Vec<_>) =
        ((0..500).flat_map(numbered).collect(), (500..900).flat_map(numbered).collect());
    let other = Caster::start(|_, socket| {
        socket.write_all(&[GREETING, &numbered(7)].concat()).and_then(|()| hold(socket))
    });
    let site = Site::new(&[]);
    let mut times = Vec::new();
    for (data, frames) in [(&earlier, 501), (&later, 902)] {
        let caster = Caster::sending([b"junk", &data[..]].concat());
        site.configure(&[
            &caster.settings("A", "BASE"),
            &other.settings("B", "BASE"),
            "RTKMON_JOURNAL_SIZE=1MB",
        ]);
        let service = site.run();
        eventually(|| site.journalled_frames(), frames);
        service.stop();
        times.push(jiff::Timestamp::now());
    }
    let export = |options: String| {
        site.command(&format!("export --stream A/BASE {options}")).output().unwrap().stdout
    };
    assert_eq!(
        export(format!("--from 2020-01-01 --to {}", times[1])),
        [&earlier[..], &later].concat()
    );
    assert_eq!(export(format!("--to {}", times[0])), earlier);
    assert_eq!(export(format!("--from {}", times[0])), later);
    for (arguments, complaint) in [
        ("--stream BASE", "name one of A/BASE, B/BASE"),
        ("--stream A/BAS", "did you mean A/BASE?"),
        ("--stream A/BASE --to 2020-01-01", "it reaches back to"),
    ] {
        let (succeeded, text) = site.execute(&format!("export {arguments}"));
        assert!(!succeeded && text.contains(complaint), "{text}");
    }
}

#[test]
fn export_does_not_guess_between_streams_that_a_pattern_added_later() {
    let site = Site::new(&[]);
    let (folder, _claim) = Folder::claim(&site.path("data")).unwrap();
    let journal = Journal::start(folder, Writer::Reader(0), usize::MAX, Duration::ZERO);
    for (number, caster) in ["A", "B"].into_iter().enumerate() {
        let stream = journal.appender().declare(&StreamName::new(caster, "BASE"));
        journal.appender().note(Entry::Frame { stream, bytes: &numbered(number) });
    }
    drop(journal);
    let (succeeded, text) = site.execute("export --stream BASE");
    assert!(!succeeded && text.contains("name one of A/BASE, B/BASE"), "{text}");
    assert_eq!(site.command("export --stream B/BASE").output().unwrap().stdout, numbered(1));
}
