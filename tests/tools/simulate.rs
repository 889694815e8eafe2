//! `rtkmon simulate`, seen through `rtkmon decode`.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use rtkmon_core::gnss::System;
use serde_json::Value;

use crate::made::{NOON, framed, gps, msm, notice};
use crate::support::{Run, Server, each, rtkmon, shared, time_ms};

fn read(caster: &Server, mountpoint: &str, options: &[&str]) -> Run {
    rtkmon(&[&["decode", &caster.url(mountpoint), "--format", "json"], options].concat())
}

fn latency_ms(message: &Value) -> i64 {
    time_ms(message, "received_utc") - time_ms(message, "epoch_utc")
}

/// Between successive messages of one number.
fn steps_ms(messages: &[Value], number: u16) -> Vec<i64> {
    let chosen = messages.iter().filter(|message| message["number"] == number);
    let epochs: Vec<_> = chosen.map(|message| time_ms(message, "epoch_utc")).collect();
    epochs.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

fn file_of(bytes: &[u8]) -> tempfile::TempPath {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file.into_temp_path()
}

#[test]
fn each_version_is_answered_in_kind() {
    let caster = Server::simulator(&[]);
    let v2 = "HTTP/1.1\r\nNtrip-Version: Ntrip/2.0";
    for (request, reply) in [
        ("GET /SIM0001 HTTP/1.0".to_owned(), "ICY 200 OK"),
        ("GET /NONE HTTP/1.0".to_owned(), "SOURCETABLE 200 OK"),
        (format!("GET /SIM0001 {v2}"), "HTTP/1.1 200 OK"),
        (format!("GET /NONE {v2}"), "HTTP/1.1 404"),
        ("SOURCE secret /SIM0001".to_owned(), "HTTP/1.0 400"),
    ] {
        let mut socket = TcpStream::connect(("127.0.0.1", caster.port)).unwrap();
        socket.write_all(format!("{request}\r\n\r\n").as_bytes()).unwrap();
        let mut start = vec![0; reply.len()];
        socket.read_exact(&mut start).unwrap();
        assert_eq!(String::from_utf8_lossy(&start), reply);
    }
}

#[test]
fn every_level_holds_four_systems() {
    each(1..=7, |level| {
        let caster = Server::simulator(&["--msm", &level.to_string()]);
        let messages = read(&caster, "SIM0002", &["--count", "4"]).json();
        let numbers: Vec<_> =
            messages.iter().map(|each| each["number"].as_u64().unwrap()).collect();
        assert_eq!(numbers, [1070, 1080, 1090, 1120].map(|base| base + level));
    });
}

#[test]
fn phase_follows_rate_and_lock_time_grows() {
    let caster = Server::simulator(&[]);
    let run = rtkmon(&["decode", &caster.url("SIM0001"), "-f", "csv", "-n", "14"]);
    let (mut last, mut compared) = (HashMap::new(), 0);
    for row in run.csv() {
        let [range, phase, rate, cn0, lock] =
            [3, 4, 5, 6, 7].map(|at| row[at].parse::<f64>().unwrap());
        assert!((19e6..29e6).contains(&range) && (30.0..53.0).contains(&cn0), "{row:?}");
        if let Some([old_phase, old_rate, old_lock]) =
            last.insert((row[1], row[2]), [phase, rate, lock])
        {
            assert!((phase - old_phase - (rate + old_rate) / 2.0).abs() < 0.05, "{row:?}");
            assert!(lock >= old_lock, "{row:?}");
            compared += 1;
        }
    }
    assert!(compared > 100, "{compared}");
}

#[test]
fn each_fault_shows_as_itself() {
    let kinds = ["late", "silent", "drop", "corrupt", "garbage", "refused", "offline"];
    let faults =
        kinds.iter().zip(1..).map(|(kind, number)| format!("--fault=SIM000{number}={kind}"));
    let options: Vec<_> = faults.chain(["--streams=8".into(), "--latency=0.2".into()]).collect();
    let caster = Server::simulator(&options.iter().map(String::as_str).collect::<Vec<_>>());
    each(kinds.into_iter().chain(["none"]).zip(1..), |(kind, number)| {
        let read = |options: &[&str]| read(&caster, &format!("SIM000{number}"), options);
        match kind {
            "late" => assert!((4200..7000).contains(&latency_ms(&read(&["-n1"]).json()[0]))),
            "silent" => read(&["--timeout=3"]).assert_fails_with("the stream is silent"),
            "drop" => assert!(read(&[]).err.contains("The stream ended")),
            "corrupt" => assert!(read(&["-n20"]).count("CRC") > 0),
            "garbage" => read(&["--timeout=3"]).assert_fails_with("not RTCM 3"),
            "refused" => read(&[]).assert_fails_with("refused"),
            "offline" => read(&[]).assert_fails_with("unknown or offline"),
            _ => {
                let run = read(&["--type=1006,1033", "-n2"]);
                assert_eq!(
                    ["1006", "1033", "CRC", "skipped"].map(|what| run.count(what)),
                    [1, 1, 0, 0]
                );
            }
        }
    });
}

#[test]
fn a_replay_loops_on_the_clock_even_if_it_begins_within_an_epoch() {
    let glonass = |second| msm(System::Glonass, second);
    let frames = [glonass(NOON), gps(NOON + 1), notice(NOON + 1, ""), glonass(NOON + 1)];
    let file = file_of(&frames.concat());
    let caster = Server::simulator(&["--replay", file.to_str().unwrap()]);
    let messages = read(&caster, "SIM0001", &["-n10"]).json();
    assert_eq!(steps_ms(&messages, 1087)[..3], [1000; 3]);
    assert_eq!(steps_ms(&messages, 1077)[0], 2000);
    for message in &messages {
        match message["mjd"].as_i64() {
            Some(mjd) => {
                assert!((mjd - 40_587 - time_ms(message, "received_utc") / 86_400_000).abs() <= 1)
            }
            None => assert!((100..3000).contains(&latency_ms(message)), "{message}"),
        }
    }
}

#[test]
#[ignore = "needs the public recordings"]
fn real_recordings_keep_their_pace() {
    let cases =
        [("piksi-msm5-5hz", [1075, 1125], 200), ("legacy-2009-gps-glonass", [1004, 1012], 1000)];
    each(cases, |(name, numbers, step_ms)| {
        let caster = Server::simulator(&["--replay", &shared(&format!("data/rtcm/{name}.rtcm3"))]);
        let types = format!("--type={},{}", numbers[0], numbers[1]);
        let messages = read(&caster, "SIM0003", &[&types, "-n8"]).json();
        assert_eq!(numbers.map(|number| steps_ms(&messages, number)), [[step_ms; 3]; 2]);
        assert_eq!(messages[0]["epoch_utc"], messages[1]["epoch_utc"]);
    });
}

#[test]
fn a_client_that_stops_reading_is_dropped_and_holds_up_no_other() {
    let bulk = framed(&[0xFF; 1000]).repeat(400);
    let file = file_of(&[gps(NOON), bulk].concat());
    let caster = Server::simulator(&["--replay", file.to_str().unwrap()]);
    let mut stalled = TcpStream::connect(("127.0.0.1", caster.port)).unwrap();
    stalled.write_all(b"GET /SIM0001 HTTP/1.0\r\n\r\n").unwrap();

    let messages = read(&caster, "SIM0001", &["--type=1077", "-n15"]).json();
    assert!(messages.iter().all(|message| latency_ms(message) < 3000));
    stalled.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
    let received = std::io::copy(&mut stalled.take(4_000_000), &mut std::io::sink()).unwrap();
    assert!(received < 4_000_000, "the stream went on");
}

#[test]
fn a_wrong_option_says_what_is_right() {
    let page = file_of(b"<html>");
    for (option, words) in [
        ("--fault=SIM0009=late", "the streams are SIM0001 to SIM0003"),
        ("--fault=SIM0001=slow", "one of late, silent"),
        (&format!("--replay={}", page.display()), "not RTCM 3: it is a web page"),
    ] {
        rtkmon(&["simulate", "--listen=127.0.0.1:0", option]).assert_fails_with(words);
    }
}
