//! Fills `corpus/` from the public recordings, in the folder given as the argument.

use std::collections::HashMap;
use std::path::Path;
use std::{env, fs, io};

use rtkmon_core::ntrip::MAX_HEAD_LEN;
use rtkmon_core::rtcm::frames;
use rtkmon_core_fuzz::payload::{OBSERVATIONS, OTHERS};
use rtkmon_core_fuzz::stream::SPLIT_LEN;

const SPLIT: [u8; SPLIT_LEN] = [1, 7, 64, 144];
const SEED_LEN: usize = 2048;
const SEEDS_PER_NUMBER: usize = 2;
/// Most recordings lack the head of the reply that they came in.
const HEADS: [&str; 4] = [
    "",
    "ICY 200 OK\r\n",
    "SOURCETABLE 200 OK\r\n",
    "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n",
];

fn main() -> io::Result<()> {
    let data = env::args().nth(1).ok_or(io::Error::other("name the folder of the recordings"))?;
    for folder in ["rtcm", "rtcm/http", "sourcetables"] {
        for entry in fs::read_dir(Path::new(&data).join(folder))? {
            let entry = entry?;
            if entry.path().is_file() {
                let name = entry.file_name().display().to_string();
                seed(&name, &fs::read(entry.path())?, folder == "sourcetables")?;
            }
        }
    }
    // Mutation alone seldom grows a head to its limit.
    let long_head = format!("ICY 200 OK\r\nX: {}\r\n", "x".repeat(MAX_HEAD_LEN - 20));
    save("ntrip", "long-head", 0, &[&SPLIT, long_head.as_bytes()].concat())
}

fn save(target: &str, name: &str, index: usize, bytes: &[u8]) -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(format!("{name}-{index}")), bytes)
}

fn seed(name: &str, recording: &[u8], is_table: bool) -> io::Result<()> {
    let start = &recording[..recording.len().min(SEED_LEN)];
    for (index, head) in HEADS.iter().enumerate() {
        save("ntrip", name, index, &[&SPLIT, head.as_bytes(), start].concat())?;
    }
    if is_table {
        return save("sourcetable", name, 0, start);
    }
    save("framer", name, 0, &[&SPLIT, start].concat())?;

    let mut seen = HashMap::new();
    for (index, frame) in frames(recording).enumerate() {
        let Some(number) = frame.number() else { continue };
        if *seen.entry(number).and_modify(|count| *count += 1).or_insert(1) > SEEDS_PER_NUMBER {
            continue;
        }
        for (target, decoders) in [("observations", &OBSERVATIONS), ("messages", &OTHERS)] {
            if let Some(input) = decoders.seed(number, frame.payload()) {
                save(target, name, index, &input)?;
            }
        }
    }
    Ok(())
}
