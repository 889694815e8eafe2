#![no_main]

use std::time::Duration;

use libfuzzer_sys::fuzz_target;
use rtkmon_core::ntrip::{Client, Event, Failure, Part, REPLY_TIMEOUT, Response, Server, Version};
use rtkmon_core::rtcm::{Frame, FramerCounts, frames};
use rtkmon_core::time::Timestamp;
use rtkmon_core_fuzz::stream::Stream;

const START: Timestamp = Timestamp::from_micros(0);
const PATIENCE: Duration = Duration::from_secs(20);
const CHUNKED: &[u8] = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
const FILLER: &[u8] = b"\xD3\x00\x00\x47\xEA\x4B";

fuzz_target!(|input: &[u8]| {
    let Some(stream) = Stream::new(input) else { return };
    let (whole, pieces) = ([&stream.bytes[..]], stream.pieces().collect::<Vec<_>>());

    let (reply, body) = respond(&whole);
    assert_eq!(respond(&pieces), (reply.clone(), body.clone()), "Response");
    let (ending, received, counts) = read(&whole);
    assert_eq!(read(&pieces), (ending.clone(), received.clone(), counts), "Client");
    assert_eq!(push(&pieces), push(&whole), "Server");

    // A client gives up on a document. Otherwise it loses no frame of the body.
    if !received.is_empty() || ending.failure == reply.failure {
        assert!(frames(&body).map(Frame::as_bytes).eq(&received));
    } else {
        assert!(matches!(ending.failure, Failure::UnknownMountpoint | Failure::NotRtcm(_)));
    }
    check_chunking(&pieces, &stream.bytes);
});

#[derive(Clone, Debug, PartialEq)]
struct Ending {
    failure: Failure,
    words: String,
}

impl Ending {
    fn new(failure: Failure, response: &Response) -> Self {
        let words = response.words().to_owned();
        assert!(words.len() <= 200 && words == words.trim() && !words.contains('<'), "{words:?}");
        assert!(words.bytes().all(|byte| matches!(byte, b' '..=b'~')), "{words:?}");
        assert!(!words.contains("Basic ") && !words.contains("SOURCE "), "{words:?}");
        Self { failure, words }
    }
}

fn timed<'a>(pieces: &[&'a [u8]]) -> impl Iterator<Item = (Timestamp, &'a [u8])> {
    (1..).map(|n| Timestamp::from_millis(n * 300)).zip(pieces.iter().copied())
}

/// How a `Response` ends, and its body.
fn respond(pieces: &[&[u8]]) -> (Ending, Vec<u8>) {
    let (mut response, mut accepted, mut body) = (Response::new(START), false, Vec::new());
    let mut deadline = START + REPLY_TIMEOUT;
    let outcome = timed(pieces).try_for_each(|(now, mut piece)| {
        while let Some(part) = response.handle_input(&mut piece, now)? {
            assert_eq!(part == Part::Accepted, !accepted, "acceptance comes once, and first");
            accepted = true;
            if let Part::Data(data) = part {
                body.extend_from_slice(data);
            }
        }
        assert!(piece.is_empty());
        assert_eq!(response.poll_deadline().is_none(), accepted);
        assert!(response.poll_deadline() <= Some(deadline), "a trickle put off the deadline");
        deadline = response.poll_deadline().unwrap_or(deadline);
        Ok(())
    });
    let failure = outcome.err().unwrap_or_else(|| response.handle_end());
    assert!(accepted || failure != Failure::Closed, "only what was accepted can be closed");
    (Ending::new(failure, &response), body)
}

/// How a `Client` ends, and its frames.
fn read(pieces: &[&[u8]]) -> (Ending, Vec<Vec<u8>>, FramerCounts) {
    let (mut client, mut received) = (Client::new(START, PATIENCE), Vec::new());
    let mut heard_at = None;
    let outcome = timed(pieces).try_for_each(|(now, piece)| {
        client.handle_input(piece, now, |event| {
            assert_eq!(event == Event::Accepted, heard_at.replace(now).is_none());
            collect(event, &mut received);
        })?;
        match heard_at {
            Some(at) => assert_eq!(client.poll_deadline(), at + PATIENCE),
            None => assert!(client.poll_deadline() <= START + REPLY_TIMEOUT),
        }
        Ok(())
    });
    let failure = outcome.err().unwrap_or_else(|| {
        let held_back = time_out(client.clone(), heard_at.is_some());
        let before = received.len();
        let failure = client.handle_end(|event| collect(event, &mut received));
        assert_eq!(received[before..], held_back);
        failure
    });
    assert_eq!(client.counts().frames, received.len() as u64);

    // How much of a document was skipped depends on the piece in which it was recognized.
    let counts = if received.is_empty() { FramerCounts::default() } else { client.counts() };
    (Ending::new(failure, client.response()), received, counts)
}

fn collect(event: Event, received: &mut Vec<Vec<u8>>) {
    if let Event::Frame(each) = event {
        received.push(each.frame.as_bytes().to_vec());
    }
}

/// Lets the deadline pass, and returns the frames that this brings out.
fn time_out(mut client: Client, accepted: bool) -> Vec<Vec<u8>> {
    let (deadline, mut received) = (client.poll_deadline(), Vec::new());
    let just_before = Timestamp::from_micros(deadline.as_micros() - 1);
    assert_eq!(client.handle_timeout(just_before, |_| panic!("an event before its time")), Ok(()));
    let skipped_bytes = client.counts().skipped_bytes;
    match client.handle_timeout(deadline, |event| collect(event, &mut received)).unwrap_err() {
        Failure::Closed => panic!("nothing was closed"),
        Failure::Silent => assert!(accepted),
        Failure::NotRtcm(_) => assert!(skipped_bytes > 0, "the start of a frame is not junk"),
        _ => assert!(!accepted),
    }
    received
}

/// How a `Server` ends.
fn push(pieces: &[&[u8]]) -> Ending {
    let (mut server, filler) =
        (Server::new(START, Version::V1), Frame::new_checked(FILLER).unwrap());
    let outcome = timed(pieces).try_for_each(|(now, piece)| {
        server.handle_input(piece, now)?;
        let expected = server.poll_deadline().is_none().then(|| FILLER.to_vec());
        assert_eq!(server.wrap(filler).map(|parts| parts.concat()), expected);
        Ok(())
    });
    let failure = outcome.err().unwrap_or_else(|| server.handle_end());
    Ending::new(failure, server.response())
}

/// Any bytes come back from chunks, and so do the frames that a `Server` wraps.
fn check_chunking(pieces: &[&[u8]], bytes: &[u8]) {
    let mut reply = CHUNKED.to_vec();
    for piece in pieces.iter().filter(|piece| !piece.is_empty()) {
        reply.extend([format!("{:x}\r\n", piece.len()).as_bytes(), piece, b"\r\n"].concat());
    }
    assert_eq!(respond(&[&reply]).1, bytes);

    let (mut server, mut pushed) = (Server::new(START, Version::V2), CHUNKED.to_vec());
    server.handle_input(b"HTTP/1.1 200 OK\r\n\r\n", START).unwrap();
    for frame in frames(bytes) {
        pushed.extend(server.wrap(frame).unwrap().concat());
    }
    assert_eq!(
        respond(&[&pushed]).1,
        frames(bytes).map(Frame::as_bytes).collect::<Vec<_>>().concat()
    );
}
