//! What the RTCM tests share.

#![allow(dead_code, reason = "each test file is its own crate, and uses only some of this")]

use std::convert::Infallible;
use std::path::PathBuf;
use std::{env, fs};

use rtkmon_core::rtcm::{DecodeError, Frame, MAX_FRAME_LEN, Message, Observation};
use rtkmon_core::time::Timestamp;

/// The frame that carries `payload`.
pub(crate) fn framed(payload: &[u8]) -> Vec<u8> {
    let mut buffer = [0; MAX_FRAME_LEN];
    let Ok(frame) = Frame::build(&mut buffer, |space| {
        space[..payload.len()].copy_from_slice(payload);
        Ok::<_, Infallible>(payload.len())
    });
    frame.as_bytes().to_vec()
}

/// The payload made of these values, each with its width in bits.
pub(crate) fn packed(fields: &[(i64, usize)]) -> Vec<u8> {
    let bits_of = |&(value, width): &(i64, usize)| (0..width).rev().map(move |i| value >> i & 1);
    let bits: Vec<_> = fields.iter().flat_map(bits_of).collect();
    let byte = |bits: &[i64]| bits.iter().zip((0..8).rev()).map(|(bit, i)| (bit << i) as u8).sum();
    bits.chunks(8).map(byte).collect()
}

pub(crate) fn decode(payload: &[u8]) -> Result<Message, DecodeError> {
    Message::decode(Frame::new_checked(&framed(payload)).unwrap())
}

/// The message's payload.
pub(crate) fn encode(message: &Message) -> Vec<u8> {
    message.encode(&mut [0; MAX_FRAME_LEN]).unwrap().payload().to_vec()
}

pub(crate) fn observations(message: &Message) -> Vec<Observation> {
    let mut all = Vec::new();
    message.for_each_observation(|observation| all.push(observation));
    all
}

/// Whether `encoded` is the start of `original`, but for zeros that fill its last byte.
pub(crate) fn same_but_for_padding(original: &[u8], encoded: &[u8]) -> bool {
    let Some((&last, whole)) = encoded.split_last() else { return original.len() < 2 };
    let without_padding = |bits| original[whole.len()] >> bits << bits;
    original.starts_with(whole) && (0..8).any(|bits| without_padding(bits) == last)
}

/// Reads `2018-07-14 23:59:42.5`, or any shorter start of it that holds the date.
pub(crate) fn utc(text: &str) -> Timestamp {
    let numbers = text.split([' ', '-', ':']).filter(|part| !part.is_empty());
    let mut numbers = numbers.map(|part| part.parse::<f64>().unwrap());
    let [year, month, day, hour, minute, second] = [(); 6].map(|()| numbers.next().unwrap_or(0.0));
    // Counted from March, a year ends with its leap day.
    let months = year as i64 * 12 + month as i64 - 3;
    let (year, month) = (months / 12, months % 12);
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5;
    let day_ms = ((hour * 3600.0 + minute * 60.0 + second) * 1000.0).round() as i64;
    Timestamp::from_millis((days + day as i64 - 719_469) * 86_400_000 + day_ms)
}

fn recordings_folder() -> PathBuf {
    let shared = env::var_os("RTKMON_SHARED").expect("RTKMON_SHARED names the public test data");
    PathBuf::from(shared).join("data/rtcm")
}

pub(crate) fn recording(name: &str) -> Vec<u8> {
    fs::read(recordings_folder().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// Every recording, with its name.
pub(crate) fn recordings() -> Vec<(String, Vec<u8>)> {
    let mut all = Vec::new();
    for folder in [recordings_folder(), recordings_folder().join("http")] {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| path.is_file()) {
            all.push((path.file_name().unwrap().display().to_string(), fs::read(path).unwrap()));
        }
    }
    assert!(!all.is_empty(), "there are no recordings");
    all.sort();
    all
}
