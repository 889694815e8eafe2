//! Against independent programs: RTKLIB's str2str and convbin, and a caster written in Python.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

use rtkmon_core::gnss::{Signal, System};
use rtkmon_core::ntrip::{self, Credentials, Request, Version};
use rtkmon_core::time::Timestamp;

use crate::support::{Run, Server, each, rtkmon, shared, splitting_relay};

/// By GPS time of day, satellite and RINEX observation code.
type Values = BTreeMap<(String, String, String), f64>;

fn rinex_values(rinex: &str) -> Values {
    let (header, body) = rinex.split_once("END OF HEADER").unwrap();
    let declared = header.lines().filter(|line| line.contains("OBS TYPES"));
    let codes: BTreeMap<_, _> = declared.map(|line| (&line[..1], &line[6..60])).collect();
    let (mut values, mut time) = (Values::new(), String::new());
    for line in body.lines().skip(1) {
        if line.starts_with('>') {
            time = line[13..21].replace(' ', ":");
            continue;
        }
        for (index, code) in codes[&line[..1]].split_whitespace().enumerate() {
            let value =
                line.get(3 + 16 * index..17 + 16 * index).and_then(|it| it.trim().parse().ok());
            values
                .extend(value.map(|value| ((time.clone(), line[..3].into(), code.into()), value)));
        }
    }
    values
}

/// In RINEX's units. GLONASS's phase and Doppler are left out, since the CSV has no channel.
fn csv_values(run: &Run) -> Values {
    let mut values = Values::new();
    for row in run.csv() {
        let gps = row[0].parse::<jiff::Timestamp>().unwrap() + Duration::from_secs(18);
        let system =
            System::ALL.into_iter().find(|each| row[1].starts_with(each.letter())).unwrap();
        let wavelength = Signal::from_code(system, row[2]).unwrap().wavelength_m(None);
        let units = [Some(1.0), wavelength, wavelength.map(|metres| -metres), Some(1.0)];
        for ((kind, unit), value) in "CLDS".chars().zip(units).zip(&row[3..]) {
            let key = (gps.to_string()[11..19].into(), row[1].into(), format!("{kind}{}", row[2]));
            values.extend(
                value.parse::<f64>().ok().zip(unit).map(|(value, unit)| (key, value / unit)),
            );
        }
    }
    values
}

#[track_caller]
fn assert_agree(mut theirs: Values, ours: &Values, at_least: usize) {
    theirs.retain(|(_, satellite, code), _| {
        !(satellite.starts_with('R') && code.starts_with(['L', 'D']))
    });
    assert!(theirs.len() >= at_least, "only {} values", theirs.len());
    for (key, value) in theirs {
        // RINEX has three decimals, and 0.05 mm of rounding is 0.0003 cycles.
        assert!(
            ours.get(&key).is_some_and(|ours| (ours - value).abs() < 0.001),
            "{key:?}: {value}"
        );
    }
}

fn str2str(input: &str, outputs: &[&str]) -> Command {
    let mut command = Command::new("str2str");
    command.args(["-in", input]).args(outputs.iter().flat_map(|output| ["-out", output]));
    command
}

#[test]
#[ignore = "needs the public recordings"]
fn csv_agrees_with_the_published_rinex() {
    let run = rtkmon(&["decode", &shared("data/rtcm/rover-2024-two-epochs.rtcm3"), "-f", "csv"]);
    let rinex = shared("data/rtcm/expected/rover-2024-two-epochs.convbin.obs");
    assert_agree(rinex_values(&std::fs::read_to_string(rinex).unwrap()), &csv_values(&run), 100);
}

#[test]
#[ignore = "needs RTKLIB"]
fn rtklib_reads_the_simulator_as_we_do() {
    let caster = Server::simulator(&["--user", "me", "--password", "secret"]);
    let folder = tempfile::tempdir().unwrap();
    let [log, rinex] =
        ["log.rtcm3", "log.obs"].map(|name| folder.path().join(name).display().to_string());
    let url = format!("ntrip://me:secret@127.0.0.1:{}/SIM0001", caster.port);
    let relay = Server::other(|port| str2str(&url, &[&log, &format!("tcpsvr://:{port}")]));
    let relayed = rtkmon(&["decode", &format!("tcp://127.0.0.1:{}", relay.port), "-n20"]);
    assert_eq!(["messages", "CRC"].map(|what| relayed.count(what)), [20, 0]);
    drop(relay);

    let convbin =
        Command::new("convbin").args(["-r", "rtcm3", "-od", "-os", &log, "-o", &rinex]).output();
    assert!(convbin.unwrap().status.success());
    let today = &jiff::Timestamp::now().to_string()[..10];
    let ours = csv_values(&rtkmon(&["decode", &log, "-f", "csv", "--date", today]));
    assert_agree(rinex_values(&std::fs::read_to_string(rinex).unwrap()), &ours, 500);
}

#[test]
#[ignore = "needs RTKLIB"]
fn the_caster_of_str2str_is_understood() {
    let source = Server::simulator(&[]);
    let input = source.url("SIM0001");
    let caster =
        Server::other(|port| str2str(&input, &[&format!("ntripc://me:secret@:{port}/BASE")]));
    let url =
        |password, port, mountpoint| format!("ntrip://me:{password}@127.0.0.1:{port}/{mountpoint}");
    each([caster.port, splitting_relay(caster.port, 1)], |port| {
        let run = rtkmon(&["decode", &url("secret", port, "BASE"), "-n8"]);
        assert_eq!(["messages", "CRC"].map(|what| run.count(what)), [8, 0]);
    });
    rtkmon(&["decode", &url("wrong", caster.port, "BASE")]).assert_fails_with("refused");
    rtkmon(&["decode", &url("secret", caster.port, "NONE")])
        .assert_fails_with("unknown or offline");
}

#[test]
#[ignore = "needs the public recordings"]
fn every_dialect_gives_every_observation_however_it_is_split() {
    let recording = shared("data/rtcm/hemisphere-2023-msm4-bds3-eph.rtcm3");
    let values =
        |run: Run| -> Vec<String> { run.csv().iter().map(|row| row[1..].join(",")).collect() };
    let recorded = values(rtkmon(&["decode", &recording, "-f", "csv"]));
    each(["v2", "v2-plain", "icy", "icy-bare"].into_iter().zip(1..), |(dialect, seed)| {
        let caster = Server::other(|port| {
            let mut python =
                Command::new(std::env::var("RTKMON_PYTHON").unwrap_or("python3".into()));
            python.args([
                "-B",
                &shared("scripts/replay_caster.py"),
                &recording,
                "--dialect",
                dialect,
            ]);
            python.args(["--port", &port.to_string(), "--wait=3", "--seconds=3", "--linger=0.5"]);
            python
        });
        each([caster.port, splitting_relay(caster.port, seed)], |port| {
            let run = rtkmon(&["decode", &format!("http://127.0.0.1:{port}/S0000"), "-f", "csv"]);
            assert_eq!(
                ["1074", "CRC", "skipped"].map(|what| run.count(what)),
                [3, 0, 0],
                "{dialect}"
            );
            let received = values(run);
            assert!(received.len() > 100 && recorded.starts_with(&received), "{dialect}");
        });
    });
}

/// It takes no sources and closes without a word, which must not pass for acceptance.
#[test]
#[ignore = "needs RTKLIB"]
fn a_push_to_the_caster_of_str2str_is_seen_to_fail() {
    let caster =
        Server::other(|port| str2str("/dev/null", &[&format!("ntripc://:secret@:{port}/BASE")]));
    for version in [Version::V1, Version::V2] {
        let credentials = Some(Credentials { user: "", password: "secret" });
        let request = Request {
            host: "127.0.0.1",
            path: "/BASE",
            version,
            credentials,
            ..Request::default()
        };
        let (mut text, mut reply) = (String::new(), Vec::new());
        request.write_push(&mut text).unwrap();
        let mut socket = TcpStream::connect(("127.0.0.1", caster.port)).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
        socket.write_all(text.as_bytes()).unwrap();
        socket.read_to_end(&mut reply).unwrap();
        let mut server = ntrip::Server::new(Timestamp::default(), version);
        server.handle_input(&reply, Timestamp::default()).ok();
        assert!(server.poll_deadline().is_some(), "{}", reply.escape_ascii());
    }
}
