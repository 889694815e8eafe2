#![no_main]

use libfuzzer_sys::fuzz_target;
use rtkmon_core::ntrip::sourcetable::{END, Stream, streams};
use serde_json::{Value, json};

fuzz_target!(|input: &[u8]| {
    let table = String::from_utf8_lossy(input);
    let rows: Vec<_> = streams(&table).collect();
    for row in &rows {
        check_values(row);
        check_json(row);
        assert_eq!(Stream::parse(&written(row)).as_ref(), Some(row), "its own row reads otherwise");
    }

    // Nothing but the end line costs another row.
    let longer = format!("STR;FIRST\n{table}\nSTR;LAST");
    let ends = table.split(['\r', '\n']).any(|line| line.trim() == END);
    let (first, last) = (Stream::parse("STR;FIRST"), Stream::parse("STR;LAST").filter(|_| !ends));
    assert!(streams(&longer).eq(first.into_iter().chain(rows).chain(last)));
});

fn texts<'a>(row: &Stream<'a>) -> [(&'static str, &'a str); 11] {
    [
        ("mountpoint", row.mountpoint),
        ("identifier", row.identifier),
        ("format", row.format),
        ("format_details", row.format_details),
        ("systems", row.systems),
        ("network", row.network),
        ("country", row.country),
        ("generator", row.generator),
        ("compression", row.compression),
        ("authentication", row.authentication),
        ("misc", row.misc),
    ]
}

fn check_values(row: &Stream) {
    assert!(!row.mountpoint.is_empty());
    for (name, text) in texts(row) {
        assert!(text == text.trim() && !text.contains(['\r', '\n']), "{name} is {text:?}");
        assert!(name == "misc" || !text.contains(';'));
    }
    if let Some((north, east)) = row.position {
        assert!(north.abs() <= 90.0 && east.abs() <= 180.0 && (north, east) != (0.0, 0.0));
    }
    assert_ne!(row.bitrate, Some(0));
    for (_, interval_s) in row.messages() {
        assert!(interval_s.is_none_or(|seconds| seconds.is_finite() && seconds > 0.0));
    }
}

fn check_json(row: &Stream) {
    let fields: Value = serde_json::from_str(&serde_json::to_string(row).unwrap()).unwrap();
    for (name, text) in texts(row) {
        assert_eq!(fields[name], text);
    }
    for (name, value) in [
        ("carrier", json!(row.carrier)),
        ("latitude_deg", json!(row.position.map(|(north, _)| north))),
        ("longitude_deg", json!(row.position.map(|(_, east)| east))),
        ("nmea", json!(row.nmea)),
        ("network_solution", json!(row.network_solution)),
        ("fee", json!(row.fee)),
        ("bitrate", json!(row.bitrate)),
    ] {
        assert_eq!(fields.get(name), Some(&value), "{name}");
    }
    let listed = fields["messages"].as_array().unwrap();
    assert_eq!(listed.len(), row.messages().count());
    for (entry, (number, interval_s)) in listed.iter().zip(row.messages()) {
        assert_eq!(entry["number"], number);
        assert_eq!(
            entry["interval_s"].as_number().map(|n| n.to_string().parse().unwrap()),
            interval_s
        );
    }
}

/// The row as a careful caster would write it.
fn written(row: &Stream) -> String {
    fn field(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let flag = |flag: Option<bool>| field(flag.map(u8::from));
    let (north, east) = row.position.unzip();
    [
        "STR",
        row.mountpoint,
        row.identifier,
        row.format,
        row.format_details,
        &field(row.carrier),
        row.systems,
        row.network,
        row.country,
        &field(north),
        &field(east),
        &flag(row.nmea),
        &flag(row.network_solution),
        row.generator,
        row.compression,
        row.authentication,
        &flag(row.fee),
        &field(row.bitrate),
        row.misc,
    ]
    .join(";")
}
