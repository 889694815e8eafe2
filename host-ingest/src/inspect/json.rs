//! JSON Lines.

use std::io::{self, Write};

use rtkmon_core::rtcm::{Message, message_name};
use serde::Serialize;

use super::Entry;
use super::plain::is_unsafe;
use crate::clock;

#[derive(Serialize)]
struct Line<'a> {
    epoch_utc: Option<jiff::Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    received_utc: Option<jiff::Timestamp>,
    name: Option<String>,
    frame_bytes: usize,
    #[serde(flatten)]
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Decoded(&'a Message),
    Malformed { number: Option<u16>, error: String },
}

pub(super) fn write_entry(out: &mut Vec<u8>, entry: Entry) -> io::Result<()> {
    let number = entry.frame.number();
    let line = Line {
        epoch_utc: entry.epoch.map(clock::calendar),
        received_utc: entry.received.map(clock::calendar),
        name: number.and_then(message_name).map(|name| name.to_string()),
        frame_bytes: entry.frame.as_bytes().len(),
        content: match entry.message {
            Ok(message) => Content::Decoded(message),
            Err(error) => Content::Malformed { number, error: error.to_string() },
        },
    };
    write_line(out, &line)
}

/// Also escapes the controls that JSON allows and terminals obey.
pub(super) fn write_line(out: &mut Vec<u8>, value: &impl Serialize) -> io::Result<()> {
    let start = out.len();
    serde_json::to_writer(&mut *out, value)?;
    if out[start..].iter().copied().max() > Some(b'~') {
        for character in String::from_utf8_lossy(&out.split_off(start)).chars() {
            match is_unsafe(character) {
                true => write!(out, "\\u{:04x}", u32::from(character)),
                false => write!(out, "{character}"),
            }?;
        }
    }
    writeln!(out)
}
