//! The NTRIP state machines, against the reply forms that real casters send.

mod client;
mod recorded;
mod redial;
mod request;
mod sourcetable;

use std::time::Duration;

use rtkmon_core::ntrip::{Client, Event, Failure};
use rtkmon_core::time::Timestamp;

/// The 1005 example of the RTCM standard, as many implementations quote it.
const FRAME: &[u8] = b"\xD3\x00\x13\x3E\xD7\xD3\x02\x02\x98\x0E\xDE\xEF\x34\xB4\xBD\x62\xAC\x09\x41\x98\x6F\x33\x36\x0B\x98";
const PATIENCE: Duration = Duration::from_secs(20);

fn second(n: i64) -> Timestamp {
    Timestamp::from_millis(n * 1000)
}

#[derive(Debug, PartialEq)]
struct Outcome {
    accepted: bool,
    frames: Vec<Vec<u8>>,
    failure: Failure,
    words: String,
}

/// Feeds a whole connection to a client.
fn play<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Outcome {
    let mut client = Client::new(second(0), PATIENCE);
    let (mut accepted, mut frames) = (false, Vec::new());
    let mut on_event = |event: Event<'_>| match event {
        Event::Accepted => accepted = true,
        Event::Frame(received) => frames.push(received.frame.as_bytes().to_vec()),
    };
    let failed = pieces
        .into_iter()
        .find_map(|piece| client.handle_input(piece, second(0), &mut on_event).err());
    let failure = failed.unwrap_or_else(|| client.handle_end(&mut on_event));
    Outcome { accepted, frames, failure, words: client.response().words().to_owned() }
}

/// As `play`, checking that no split of the bytes changes the outcome.
fn play_every_split(reply: &[u8]) -> Outcome {
    let whole = play([reply]);
    assert_eq!(play(reply.chunks(1)), whole, "byte by byte");
    for at in 0..reply.len().min(2000) {
        assert_eq!(play([&reply[..at], &reply[at..]]), whole, "split at {at}");
    }
    whole
}
