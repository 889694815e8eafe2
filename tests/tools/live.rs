//! `rtkmon decode` of URLs.

use std::io::{BufRead, BufReader, Write};
use std::thread;

use crate::made::gps;
use crate::support::{Server, listener, rtkmon, time_ms};

#[test]
fn a_plain_port_is_read_to_its_end_and_dated_by_the_clock() {
    let (listener, port) = listener();
    let second = jiff::Timestamp::now().as_second();
    let sent = [gps(second), b"junk".to_vec(), gps(second + 1)].concat();
    thread::spawn(move || listener.accept().unwrap().0.write_all(&sent));
    let run = rtkmon(&["decode", &format!("tcp://127.0.0.1:{port}"), "-f", "json"]);
    let epochs: Vec<_> = run.json().iter().map(|each| time_ms(each, "epoch_utc") / 1000).collect();
    assert_eq!((epochs, run.count("skipped")), (vec![second, second + 1], 4));
}

#[test]
fn the_options_reach_the_request() {
    let (listener, port) = listener();
    let caster = thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        let mut lines = BufReader::new(socket.try_clone().unwrap()).lines().map(Result::unwrap);
        let head: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
        socket.write_all(&[&b"ICY 200 OK\r\n"[..], &gps(0)].concat()).unwrap();
        (head, lines.next().unwrap(), socket)
    });
    let mut password = tempfile::NamedTempFile::new().unwrap();
    password.write_all(b"p@ss\r\n").unwrap();
    let login = ["--user", "me", "--password-file", password.path().to_str().unwrap()];
    let url = format!("127.0.0.1:{port}/VRS");
    let options = ["decode", &url, "-n1", "--ntrip1", "--gga", "-33.5,18", "-H", "X-Key: 7"];
    assert_eq!(rtkmon(&[&options[..], &login].concat()).count("1077"), 1);
    let (head, gga, _) = caster.join().unwrap();
    for line in ["GET /VRS HTTP/1.0", "X-Key: 7", "Authorization: Basic bWU6cEBzcw=="] {
        assert!(head.iter().any(|sent| sent == line), "{line} is not in {head:?}");
    }
    assert!(gga.contains(",3330.00000,S,01800.00000,E,"), "{gga}");
}

#[test]
fn no_error_repeats_a_secret() {
    let caster = Server::simulator(&["--user", "me", "--password", "right"]);
    let (port, url) = (caster.port, caster.url("SIM0001"));
    for (arguments, words) in [
        (vec![&*format!("ntrip://me:hunter2@127.0.0.1:{port}/SIM0001")], "password was refused"),
        (vec![&*format!("me:hunter2@127.0.0.1:{port}")], "names no mountpoint"),
        (vec!["ftp://me:hunter2@127.0.0.1/A"], "must start with"),
        (vec!["ntrip://me:hunter2/x@127.0.0.1/A"], "expected a URL"),
        (vec![&url, "--proxy", "socks5://me:hunter2@127.0.0.1"], "--proxy: expected"),
        (vec![&url, "--header", "hunter2"], "--header: expected"),
        (vec![&url, "--user", "me:hunter2"], "--password-file"),
    ] {
        let run = rtkmon(&[&["decode"], &arguments[..]].concat());
        run.assert_fails_with(words);
        assert!(!run.err.contains("hunter2"), "{}", run.err);
    }
}
