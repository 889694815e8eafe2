//! `rtkmon decode` of files and pipes.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Write};

use rtkmon_core::gnss::System::Gps;
use rustix::process::{Pid, Signal, kill_process};

use crate::made::{NOON, framed, gps, legacy, msm_of, notice};
use crate::support::{Run, command, first_line, piped, rtkmon, shared};

const CSV: [&str; 4] = ["decode", "-", "--format", "csv"];

#[test]
fn csv_has_the_columns_of_the_database() {
    let run = piped(&CSV, &[notice(NOON, ""), gps(NOON)].concat());
    let expected = [
        "epoch,satellite,signal,pseudorange_m,phase_m,rate_mps,cn0_dbhz,lock_ms,half_cycle",
        "2024-03-13T12:00:00.000Z,G07,1C,21000000.4998,,-0.2500,47.0000,1024,false",
    ];
    assert_eq!(run.lines(), expected);
}

#[test]
fn the_finest_message_wins_in_any_order() {
    let level = |level| msm_of(Gps, level, 2, NOON);
    let finest_first = [
        (level(7), "47.0000"),
        (level(5), "45.0000"),
        (level(4), "44.0000"),
        (legacy(NOON), "30.0000"),
        (level(3), ""),
    ];
    for (index, (finer, cn0)) in finest_first.iter().enumerate() {
        for (coarser, _) in &finest_first[index..] {
            // One kind may lag an epoch behind the other.
            for frames in [[finer, &gps(NOON + 1), coarser], [coarser, &gps(NOON + 1), finer]] {
                let run = piped(&CSV, &frames.map(Vec::as_slice).concat());
                assert_eq!(
                    run.csv().iter().map(|row| row[6]).collect::<Vec<_>>(),
                    [cn0, "47.0000"]
                );
            }
        }
    }
}

#[test]
fn each_kind_of_damage_is_counted_as_what_it_is() {
    let mut damaged = gps(NOON + 1);
    damaged[10] ^= 1;
    let junk = b"$GNGGA,,,*00\r\n\xD3\x03\xFF";
    let parts = [
        gps(NOON),
        damaged.clone(),
        framed(&[]),
        junk.to_vec(),
        framed(&gps(NOON)[3..20]),
        msm_of(Gps, 7, 19, NOON),
    ];
    let run = piped(&["decode", "-", "--format", "json"], &parts.concat());
    let counted =
        ["1077 GPS MSM7", "filler", "malformed", "observations of unknown", "CRC", "skipped"];
    assert_eq!(counted.map(|what| run.count(what)), [3, 1, 1, 1, 1, damaged.len() + junk.len()]);
    let messages = run.json();
    assert_eq!(messages[2]["error"], "message 1077 is cut short at 17 bytes");
    assert_eq!(messages[3]["cells"][0]["signal"], "?19");
}

#[test]
fn what_is_not_rtcm_3_is_named_and_prints_nothing() {
    let rtcm_2: Vec<u8> = (0..200).map(|index| 0x40 + index % 64).collect();
    for (input, words) in [
        (&b""[..], "not RTCM 3: it is empty"),
        (b"\n<!DOCTYPE html><p>Log in", "not RTCM 3: it is a web page"),
        (b"STR;A;B\r\n", "not RTCM 3: it is a sourcetable"),
        (&rtcm_2, "not RTCM 3: it looks like RTCM 2"),
        (&b"\xD3\x03\xFF".repeat(5000), "not RTCM 3: it holds no valid frame"),
    ] {
        let run = piped(&CSV, input);
        run.assert_fails_with(words);
        assert_eq!(run.out, "");
    }
    rtkmon(&["decode", "no-such.rtcm3"]).assert_fails_with("no-such.rtcm3: No such file");
}

#[test]
fn a_receiver_cannot_steer_the_terminal() {
    let text = "\x1b[2J\u{9b}31m\nTromsø\x7f";
    let [shown, json] =
        ["text", "json"].map(|format| piped(&["decode", "-", "-f", format], &notice(NOON, text)));
    assert!(shown.out.contains("Tromsø"));
    assert_eq!(json.json()[0]["text"], text);
    for run in [shown, json] {
        assert!(!run.out.trim_end().contains(char::is_control), "{:?}", run.out);
    }
}

#[test]
fn messages_can_be_chosen_and_opened() {
    let frames = [legacy(NOON), gps(NOON), gps(NOON + 1)].concat();
    let run = piped(&["decode", "-", "--type", "1077", "--count", "1", "--observations"], &frames);
    let lines = run.lines();
    assert_eq!(lines.len(), 3, "{lines:?}");
    assert!(lines[0].contains("1077 GPS MSM7") && lines[2].contains("G07     1C  21000000.4998"));
}

#[test]
fn a_closed_pipe_ends_an_endless_input_quietly() {
    let mut child = command(&CSV).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let writer = std::thread::spawn(move || {
        input.write_all(&notice(NOON, "")).unwrap();
        (NOON..).find(|&second| input.write_all(&gps(second)).is_err())
    });
    assert!(first_line(child.stdout.take().unwrap()).starts_with("epoch,"));
    let run = Run::of(child);
    assert!(run.succeeded && run.err.is_empty(), "{run:?}");
    writer.join().unwrap();
}

#[test]
fn a_live_pipe_is_shown_while_open_and_summed_up_on_ctrl_c() {
    let mut child = command(&CSV).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(&gps(NOON)).unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.nth(1).unwrap().unwrap().starts_with("302418.000,G07"));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let run = Run::of(child);
    assert!(run.succeeded && run.count("1077") == 1, "{run:?}");
}

#[test]
#[ignore = "needs the public recordings"]
fn real_epochs_sent_three_ways_count_once() {
    let path = shared("data/rtcm/rtkbase-2026-msm5-msm7-legacy.rtcm3");
    let all = rtkmon(&["decode", &path, "-f", "csv"]);
    let finest = rtkmon(&["decode", &path, "-f", "csv", "--type", "1077,1087,1097,1107,1127"]);
    let (all, finest) = (all.csv(), finest.csv());
    assert_eq!(all.iter().map(|row| &row[..3]).collect::<HashSet<_>>().len(), all.len());
    assert!(finest.len() > 1000 && finest.iter().all(|row| all.contains(row)));
}
