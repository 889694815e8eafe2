use rtkmon_core::ntrip::{Client, Event, Failure, Foreign, MAX_HEAD_LEN};

use crate::{FRAME, PATIENCE, play, play_every_split, second};

const CHUNKED: &str = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

#[test]
fn every_greeting_leads_to_the_frames() {
    for greeting in [
        "ICY 200 OK\r\n",
        "ICY 200 OK\r\n\r\n",
        "ICY 200 OK\n",
        "ICY 200 OK\r\nServer: NTRIP x\r\nContent-Length: 0\r\n\r\n",
        "ICY 200 OK\r\nServer: NTRIP x\r\n",
        "ICY 200 OK\r\n$GPGGA,,,,,,0,,,,,,,,*66\r\n",
        "HTTP/1.1 200 OK\r\nContent-Type: gnss/data\r\n\r\n",
        "HTTP/1.0 200 OK\nContent-Length: 0\n\n",
        "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n",
        CHUNKED,
    ] {
        let outcome = play_every_split(&[greeting.as_bytes(), FRAME, FRAME].concat());
        assert!(outcome.accepted, "{greeting}");
        assert_eq!(outcome.frames, [FRAME, FRAME], "{greeting}");
        assert_eq!(outcome.failure, Failure::Closed);
    }
}

#[test]
fn a_bare_icy_line_is_accepted_without_waiting_for_more() {
    let mut accepted = false;
    let mut client = Client::new(second(0), PATIENCE);
    client
        .handle_input(b"ICY 200 OK\r\n", second(1), |event| accepted = event == Event::Accepted)
        .unwrap();
    assert!(accepted);
    assert_eq!(client.poll_deadline(), second(21));
}

#[test]
fn chunks_may_cut_frames_and_carry_extensions() {
    let (front, back) = FRAME.split_at(10);
    let reply =
        [CHUNKED.as_bytes(), b"a;x=1\r\n", front, b"\r\n00F \r\n", back, b"\r\n0\r\n\r\n", FRAME];
    let outcome = play_every_split(&reply.concat());
    assert_eq!((outcome.frames, outcome.failure), (vec![FRAME.to_vec()], Failure::Closed));
}

#[test]
fn random_chunking_loses_nothing() {
    let mut random = fastrand::Rng::with_seed(1);
    let stream = FRAME.repeat(40);
    for _ in 0..200 {
        let mut reply = CHUNKED.as_bytes().to_vec();
        for chunk in stream.chunks(random.usize(1..300)) {
            reply.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
        }
        assert_eq!(play(reply.chunks(random.usize(1..100))).frames.concat(), stream);
    }
}

#[test]
fn each_refusal_has_its_own_failure_and_keeps_the_casters_words() {
    for (reply, failure, words) in [
        ("HTTP/1.1 401 Unauthorized\r\n\r\n", Failure::Unauthorized, "HTTP/1.1 401 Unauthorized"),
        ("ICY 401 Unauthorized\r\n", Failure::Unauthorized, "ICY 401 Unauthorized"),
        ("ERROR - Bad Password", Failure::Unauthorized, "ERROR - Bad Password"),
        (
            "HTTP/1.1 403 Forbidden\r\n\r\n<html><h1>Account\r\nexpired</h1>\x1b</html>",
            Failure::Forbidden,
            "HTTP/1.1 403 Forbidden Account expired",
        ),
        (
            "HTTP/1.1 404 Not Found\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nGone\r\n0\r\n\r\n",
            Failure::UnknownMountpoint,
            "HTTP/1.1 404 Not Found Gone",
        ),
        ("SOURCETABLE 200 OK\r\n\r\nSTR;A\r\n", Failure::UnknownMountpoint, "SOURCETABLE 200 OK"),
        (
            "HTTP/1.1 200 OK\r\nContent-Type: gnss/sourcetable\r\n\r\n",
            Failure::UnknownMountpoint,
            "HTTP/1.1 200 OK",
        ),
        (
            "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\nCAS;x;1\r\n",
            Failure::UnknownMountpoint,
            "HTTP/1.1 200 OK",
        ),
        ("200 Ok, its now sandbox time.\r\n", Failure::Banned, "200 Ok, its now sandbox time."),
        ("HTTP/1.1 429 Slow down\r\n\r\n", Failure::Banned, "HTTP/1.1 429 Slow down"),
        (
            "HTTP/1.1 503 Busy\r\nContent-Length: 4\r\n\r\nFullxx",
            Failure::Unavailable,
            "HTTP/1.1 503 Busy Full",
        ),
        (
            "HTTP/1.1 400 Bad\r\n\r\nAuthorization: Basic dTpw",
            Failure::Rejected,
            "HTTP/1.1 400 Bad Authorization:",
        ),
        (
            "HTTP/1.1 200 OK\r\n\r\n<!DOCTYPE html><p>Log in",
            Failure::NotRtcm(Foreign::WebPage),
            "HTTP/1.1 200 OK",
        ),
        ("ICY 200 OK\r\n\r\n$GNGGA,1\r\n", Failure::NotRtcm(Foreign::Nmea), "ICY 200 OK"),
        ("SSH-2.0-OpenSSH_9.2\r\n", Failure::NotNtrip, "SSH-2.0-OpenSSH_9.2"),
        ("\x15\x03\x03\x00\x02", Failure::NotNtrip, ""),
        ("", Failure::NoReply, ""),
    ] {
        let outcome = play_every_split(reply.as_bytes());
        assert_eq!((outcome.failure, outcome.words.as_str()), (failure, words), "{reply}");
    }
}

#[test]
fn a_redirect_names_its_target() {
    let mut client = Client::new(second(0), PATIENCE);
    let reply = b"HTTP/1.1 302 Found\r\nlocation: http://b.example/M\r\nContent-Length: 0\r\n\r\n";
    assert_eq!(client.handle_input(reply, second(0), |_| {}), Err(Failure::Redirected));
    assert_eq!(client.response().head().location(), "http://b.example/M");
}

#[test]
fn limits_are_enforced() {
    let long_head = format!("HTTP/1.1 200 OK\r\nCookie: {}", "x".repeat(MAX_HEAD_LEN));
    assert_eq!(play([long_head.as_bytes()]).failure, Failure::HeadTooLong);
    let long_line = format!("HTTP/1.1 200 OK\r\nCookie: {}\r\n\r\n", "x".repeat(4000));
    assert_eq!(play([long_line.as_bytes(), FRAME]).frames, [FRAME]);
    for size_line in ["FFFFFFFFFFFFFFFFFF\r\n", "4000001\r\n", "1x\r\n", &"0".repeat(300)] {
        assert_eq!(play([CHUNKED.as_bytes(), size_line.as_bytes()]).failure, Failure::BadChunk);
    }
    let junk = vec![0xFF; 1 << 19];
    let outcome = play([&b"ICY 200 OK\r\n"[..], &junk, &junk, &junk, FRAME]);
    assert_eq!((outcome.frames.len(), outcome.failure), (0, Failure::NotRtcm(Foreign::Unknown)));
}

#[test]
fn timeouts_tell_no_reply_from_silence_and_garbage() {
    let times_out = |pieces: &[&[u8]], deadline| {
        let mut client = Client::new(second(0), PATIENCE);
        for (at, piece) in (1..).zip(pieces) {
            client.handle_input(piece, second(at), |_| {}).unwrap();
        }
        assert_eq!(client.handle_timeout(second(deadline - 1), |_| {}), Ok(()));
        client.handle_timeout(second(deadline), |_| {}).unwrap_err()
    };
    assert_eq!(times_out(&[], 10), Failure::NoReply);
    assert_eq!(times_out(&[b"HTTP/1.1 401 No\r\n\r\n"], 2), Failure::Unauthorized);
    assert_eq!(times_out(&[b"ICY 200 OK\r\n"], 21), Failure::Silent);
    assert_eq!(times_out(&[b"ICY 200 OK\r\n", FRAME], 22), Failure::Silent);
    assert_eq!(
        times_out(&[b"ICY 200 OK\r\n", FRAME, &[0xFF; 9]], 22),
        Failure::NotRtcm(Foreign::Unknown)
    );
}

#[test]
fn frames_behind_a_false_header_come_out_at_the_end() {
    assert_eq!(play_every_split(&[b"ICY 200 OK\r\n\xD3\x03\xFF", FRAME].concat()).frames, [FRAME]);
}

#[test]
fn a_plain_port_needs_no_greeting() {
    let mut frames = 0;
    let mut client = Client::without_handshake(second(0), PATIENCE);
    assert_eq!(client.poll_deadline(), second(20));
    client
        .handle_input(FRAME, second(1), |event| frames += u32::from(event != Event::Accepted))
        .unwrap();
    assert_eq!(frames, 1);
    assert_eq!(client.handle_timeout(second(21), |_| {}), Err(Failure::Silent));
}

#[test]
fn damaged_replies_give_the_same_frames_however_they_are_split() {
    let mut random = fastrand::Rng::with_seed(2);
    let replies = [
        [CHUNKED.as_bytes(), b"19\r\n", FRAME, b"\r\n19\r\n", FRAME, b"\r\n0\r\n\r\n"].concat(),
        [b"ICY 200 OK\r\nServer: x\r\n\r\n", FRAME, FRAME].concat(),
        b"HTTP/1.1 401 No\r\nContent-Length: 9\r\n\r\n<b>No</b>".to_vec(),
    ];
    for _ in 0..5000 {
        let mut reply = random.choice(&replies).unwrap().clone();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..reply.len());
            reply[at] = random.u8(..);
        }
        let (whole, split) = (play([&reply[..]]), play(reply.chunks(random.usize(1..20))));
        assert_eq!(
            (whole.frames, whole.words),
            (split.frames, split.words),
            "{}",
            reply.escape_ascii()
        );
    }
}

#[test]
fn a_reply_that_stops_inside_its_head_is_no_reply() {
    for reply in ["ICY 200 OK", "HTTP/1.1 200 OK\r\nServer: x\r\n"] {
        assert_eq!(play_every_split(reply.as_bytes()).failure, Failure::NoReply);
        let mut client = Client::new(second(0), PATIENCE);
        client.handle_input(reply.as_bytes(), second(1), |_| {}).unwrap();
        assert_eq!(client.handle_timeout(second(10), |_| {}), Err(Failure::NoReply));
    }
}

#[test]
fn a_stream_that_stalls_inside_a_frame_is_silent() {
    let mut client = Client::without_handshake(second(0), PATIENCE);
    for piece in [b"\r\n", FRAME, &FRAME[..10]] {
        client.handle_input(piece, second(1), |_| {}).unwrap();
    }
    assert_eq!(client.handle_timeout(second(21), |_| {}), Err(Failure::Silent));
}

#[test]
fn a_document_is_refused_though_a_frame_shares_its_piece() {
    let outcome = play_every_split(&[b"HTTP/1.1 200 OK\r\n\r\n<html>", FRAME].concat());
    assert_eq!((outcome.frames.len(), outcome.failure), (0, Failure::NotRtcm(Foreign::WebPage)));
}

#[test]
fn a_sourcetable_may_be_announced_after_icy() {
    let reply = [b"ICY 200 OK\r\nContent-Type: gnss/sourcetable\r\n\r\n", FRAME].concat();
    for piece_len in [1, reply.len()] {
        let outcome = play(reply.chunks(piece_len));
        assert_eq!((outcome.frames.len(), outcome.failure), (0, Failure::UnknownMountpoint));
    }
}

#[test]
fn a_refusal_outranks_the_length_of_its_head() {
    let reply = format!("HTTP/1.1 401 No\r\nCookie: {}", "x".repeat(MAX_HEAD_LEN));
    assert_eq!(play([reply.as_bytes()]).failure, Failure::Unauthorized);
}

#[test]
fn text_right_after_icy_is_not_taken_for_a_header() {
    for (text, foreign) in
        [("<html>\n<p>Log in", Foreign::WebPage), ("$GNGGA,1\r\n", Foreign::Nmea)]
    {
        let outcome = play_every_split(format!("ICY 200 OK\r\n{text}").as_bytes());
        assert_eq!(outcome.failure, Failure::NotRtcm(foreign));
    }
}

#[test]
fn a_mountpoint_that_gave_frames_is_not_unknown() {
    let mut client = Client::new(second(0), PATIENCE);
    for piece in [b"ICY 200 OK\r\n", FRAME, b"STR;A"] {
        client.handle_input(piece, second(1), |_| {}).unwrap();
    }
    let failure = client.handle_timeout(second(21), |_| {});
    assert_eq!(failure, Err(Failure::NotRtcm(Foreign::Sourcetable)));
}
