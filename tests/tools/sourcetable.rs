//! `rtkmon sourcetable`.

use crate::support::{Server, piped, rtkmon, shared};

const TABLE: &str = "\
STR;NOWHERE;\x1b[2J;RTCM 3;;2;GPS;N;;0.00;0.00;1;0;x;none;B;N;0;\r\n\
STR;MAD1;Madrid;RTCM 3.2;1005(5),1097(1);2;GNSS;N;ESP;40.45;356.29;0;0;x;none;N;N;9600;\r\n\
STR;CPT1;Cape Town;RTCM 3.3;1006(10);2;GPS+GLONASS;N;ZAF;-34.00;18.00;0;0;x;none;B;Y;0;\r\n\
ENDSOURCETABLE\r\n";

#[test]
fn streams_are_chosen_and_ordered() {
    for (options, expected) in [
        (&["--near", "-33,18"][..], &["CPT1", "MAD1", "NOWHERE"][..]),
        (&["--near", "50,-4", "--limit", "1"], &["MAD1"]),
        (&["--filter", "cape"], &["CPT1"]),
        (&["--filter", "???1"], &["MAD1", "CPT1"]),
        (&["--country", "dnk,esp"], &["MAD1"]),
        (&["--system", "gps,glo"], &["CPT1"]),
        (&["--system", "Galileo"], &["MAD1"]),
        (&["--type", "1005,1006"], &[]),
    ] {
        let run = piped(&[&["sourcetable", "-", "-f", "json"], options].concat(), TABLE.as_bytes());
        let chosen: Vec<_> = run.json().iter().map(|row| row["mountpoint"].clone()).collect();
        assert_eq!(chosen, expected, "{options:?}");
    }
}

#[test]
fn the_table_is_aligned_and_free_of_escapes() {
    let run = piped(&["sourcetable", "-", "--near", "-33,18"], TABLE.as_bytes());
    let expected = [
        r"    KM MOUNTPOINT IDENTIFIER COUNTRY    LAT   LON FORMAT   SYSTEMS     NEEDS",
        r" 111.2 CPT1       Cape Town  ZAF     -34.00 18.00 RTCM 3.3 GPS+GLONASS login,fee",
        r"8466.2 MAD1       Madrid     ESP      40.45 -3.71 RTCM 3.2 GNSS",
        r"       NOWHERE    \u{1b}[2J                       RTCM 3   GPS         login,GGA",
    ];
    assert_eq!(run.lines(), expected);
}

#[test]
fn json_has_positions_and_messages_as_numbers() {
    let row = &piped(&["sourcetable", "-", "-f", "json"], TABLE.as_bytes()).json()[1];
    assert_eq!(row["longitude_deg"], -3.71);
    assert_eq!(row["messages"][0], serde_json::json!({"number": 1005, "interval_s": 5.0}));
}

#[test]
fn a_saved_reply_is_read_in_the_charset_that_it_declares() {
    let reply = b"Content-Type: text/plain; charset=ISO-8859-1\r\n\r\nSTR;TRO1;Troms\xF8\r\n";
    let run = piped(&["sourcetable", "-"], reply);
    assert!(run.out.contains("Tromsø") && run.err.contains("may be cut short"), "{run:?}");
    piped(&["sourcetable", "-"], b"<html>").assert_fails_with("not a sourcetable");
}

#[test]
fn a_caster_is_asked_in_either_version() {
    let caster = Server::simulator(&["--streams=10000", "--fault=SIM0002=offline"]);
    for version in [&[][..], &["--ntrip1"]] {
        let run = rtkmon(&[&["sourcetable", &caster.url(""), "--limit=2"], version].concat());
        assert!(
            run.lines()[2].starts_with("SIM0003") && run.err == "2 of 9999 streams\n",
            "{run:?}"
        );
    }
}

#[test]
#[ignore = "needs the public recordings"]
fn every_row_of_the_real_tables_is_listed() {
    let mut listed = 0;
    for entry in std::fs::read_dir(shared("data/sourcetables")).unwrap() {
        let bytes = std::fs::read(entry.unwrap().path()).unwrap();
        let rows =
            bytes.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"STR;")).count();
        let run = piped(&["sourcetable", "-", "-f", "json"], &bytes);
        assert_eq!((run.out.lines().count(), run.succeeded), (rows, rows > 0));
        assert!(!run.out.contains('\u{fffd}'));
        listed += rows;
    }
    assert!(listed > 500);
}
