//! Every field of every recorded frame against pyrtcm.

mod common;

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};

use common::recordings;
use rtkmon_core::rtcm::{Message, frames};

/// docs/rtcm.md gives the reason for each.
const NOT_COMPARED: &[(&str, usize)] = &[
    ("1246 refused by pyrtcm", 32),
    ("1247 refused by pyrtcm", 31),
    ("1250 refused by pyrtcm", 31),
    ("1251 refused by pyrtcm", 31),
    ("1265 unknown to pyrtcm", 8),
    ("1266 unknown to pyrtcm", 8),
    ("1267 unknown to pyrtcm", 8),
    ("1268 unknown to pyrtcm", 8),
    ("1270 unknown to pyrtcm", 8),
];

#[test]
#[ignore = "needs pyrtcm, and the recordings in RTKMON_SHARED"]
fn every_field_agrees_with_pyrtcm() {
    let mut peer = Command::new(env::var_os("RTKMON_PYTHON").unwrap_or("python3".into()))
        .args(["-B", concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/peers/compare_pyrtcm.py")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("RTKMON_PYTHON, or else python3, starts");

    let (recordings, mut distinct) = (recordings(), BTreeSet::new());
    let mut input = BufWriter::new(peer.stdin.take().unwrap());
    for frame in recordings.iter().flat_map(|(_, bytes)| frames(bytes)) {
        let message = Message::decode(frame).unwrap();
        let has_fields = !matches!(message, Message::Filler | Message::Unknown(_));
        if has_fields && distinct.insert(frame.payload()) {
            let hex: String = frame.payload().iter().map(|byte| format!("{byte:02x}")).collect();
            let fields = serde_json::to_string(&message).unwrap();
            writeln!(input, "{hex} {fields}").expect("the script is still reading");
        }
    }
    drop(input);

    let output = peer.wait_with_output().unwrap();
    assert!(output.status.success());
    let mut outcomes: BTreeMap<&str, usize> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(outcomes.values().sum::<usize>(), distinct.len());
    println!("{} of {} distinct frames agree", outcomes.remove("agrees").unwrap(), distinct.len());
    assert_eq!(outcomes.into_iter().collect::<Vec<_>>(), NOT_COMPARED);
}
