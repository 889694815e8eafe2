use rtkmon_core::ntrip::sourcetable::{Stream, streams};
use rtkmon_core::ntrip::{Part, Response};

use crate::second;

const ROW: &str = "STR;BASE;Town;RTCM 3.3;1006 (10),1077,PBS(10);2;GPS+GLO;NET;DNK;55.74;12.50;0;1;Rx 5;none;B;N;9600;a;b;";

#[test]
fn a_row_gives_every_field() {
    let stream = Stream::parse(ROW).unwrap();
    let expected = Stream {
        mountpoint: "BASE",
        identifier: "Town",
        format: "RTCM 3.3",
        format_details: "1006 (10),1077,PBS(10)",
        carrier: Some(2),
        systems: "GPS+GLO",
        network: "NET",
        country: "DNK",
        position: Some((55.74, 12.5)),
        nmea: Some(false),
        network_solution: Some(true),
        generator: "Rx 5",
        compression: "none",
        authentication: "B",
        fee: Some(false),
        bitrate: Some(9600),
        misc: "a;b",
    };
    assert_eq!(stream, expected);
    assert_eq!(stream.messages().collect::<Vec<_>>(), [(1006, Some(10.0)), (1077, None)]);
}

#[test]
fn a_bad_row_costs_only_itself() {
    let table = "STR;;x\nCAS;h\r\n\r\nSTR;A\rSTR;B;;;;;;;;0.00;0.00\nSTR;C;;;;x;;;;NaN;1\nENDSOURCETABLE\nSTR;D";
    let rows: Vec<_> = streams(table).map(|stream| (stream.mountpoint, stream.position)).collect();
    assert_eq!(rows, [("A", None), ("B", None), ("C", None)]);
}

#[test]
fn a_damaged_row_never_costs_its_neighbours() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let damage = |letter| {
            if random.u8(..) < 30 {
                random.choice([';', '(', '/', ',', '-', '.', '\0', 'é', '9', 'e']).unwrap()
            } else {
                letter
            }
        };
        let table = format!("STR;FIRST\n{}\nSTR;LAST", ROW.chars().map(damage).collect::<String>());
        let rows: Vec<_> = streams(&table).collect();
        assert_eq!((rows[0].mountpoint, rows[rows.len() - 1].mountpoint), ("FIRST", "LAST"));
        assert!(
            rows.iter()
                .flat_map(Stream::messages)
                .all(|(_, seconds)| seconds.is_none_or(f32::is_normal))
        );
        assert!(
            rows.iter()
                .flat_map(|row| row.position)
                .all(|(north, east)| north.abs() <= 90.0 && east.abs() <= 180.0)
        );
    }
}

#[test]
fn the_first_row_survives_a_missing_blank_line() {
    for head in [
        "SOURCETABLE 200 OK\r\n",
        "SOURCETABLE 200 OK\r\nServer: x\r\n",
        "HTTP/1.1 200 OK\nServer: x\n",
    ] {
        for piece_len in [1, 3, 1000] {
            assert_eq!(body_of(&format!("{head}{ROW}"), piece_len), ROW.as_bytes());
        }
    }
}

#[test]
fn a_row_is_read_the_same_however_it_is_spelt() {
    let row = Stream::parse("STR;A;;;;;;;;0;360;;;;;;;;note ; ;").unwrap();
    assert_eq!((row.position, row.misc), (None, "note"));
}

#[test]
fn an_empty_table_survives_a_missing_blank_line() {
    for head in ["SOURCETABLE 200 OK\r\n", "HTTP/1.1 200 OK\nServer: x\n"] {
        assert_eq!(body_of(&format!("{head}ENDSOURCETABLE\r\n"), 1), b"ENDSOURCETABLE\r\n");
    }
}

fn body_of(reply: &str, piece_len: usize) -> Vec<u8> {
    let (mut response, mut body) = (Response::new(second(0)), Vec::new());
    for mut piece in reply.as_bytes().chunks(piece_len) {
        while let Some(part) = response.handle_input(&mut piece, second(0)).unwrap() {
            if let Part::Data(data) = part {
                body.extend_from_slice(data);
            }
        }
    }
    body
}
