//! Replies and sourcetables that were recorded from real casters.

use std::path::PathBuf;

use rtkmon_core::ntrip::{Failure, Foreign, sourcetable};
use rtkmon_core::rtcm::frames;

use crate::{play, play_every_split};

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var("RTKMON_SHARED").unwrap()).join("data").join(path)
}

fn read(path: &str) -> Vec<u8> {
    std::fs::read(data(path)).unwrap()
}

#[test]
#[ignore = "needs the public recordings"]
fn a_chunked_body_gives_the_recording_that_it_was_made_from() {
    let head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
    let outcome =
        play_every_split(&[&head[..], &read("rtcm/http/alloy-2024-chunked-body.bin")].concat());
    let recording = read("rtcm/alloy-2024-msm7-bds3.rtcm3");
    assert!(outcome.frames.iter().eq(frames(&recording).map(|frame| frame.as_bytes())));
}

#[test]
#[ignore = "needs the public recordings"]
fn a_bkg_casters_chunks_leave_no_byte_between_frames() {
    let reply = read("rtcm/http/bkg-2019-chunked-response.bin");
    let outcome = play_every_split(&reply);
    // All but the head, the size lines and the two frames that the recording cuts.
    assert!(outcome.frames.concat().len() > reply.len() * 8 / 10);
    assert_eq!(outcome.failure, Failure::Closed);
}

#[test]
#[ignore = "needs the public recordings"]
fn a_refusal_and_rtcm_2_are_named() {
    assert_eq!(
        play_every_split(&read("sourcetables/reply-401.txt")).failure,
        Failure::Unauthorized
    );
    let outcome = play([&b"ICY 200 OK\r\n\r\n"[..], &read("rtcm/not-rtcm3-rtcm2.bin")]);
    assert_eq!(outcome.failure, Failure::NotRtcm(Foreign::Rtcm2));
}

#[test]
#[ignore = "needs the public recordings"]
fn every_sourcetable_has_as_many_streams_as_the_manifest_says() {
    let manifest = String::from_utf8(read("MANIFEST.tsv")).unwrap();
    let tables: Vec<_> =
        manifest.lines().filter(|line| line.starts_with("sourcetables/")).collect();
    assert_eq!(tables.len(), std::fs::read_dir(data("sourcetables")).unwrap().count());
    for line in tables {
        let expected = line.split("; ").find_map(|note| note.strip_suffix(" STR")?.parse().ok());
        let table = read(line.split('\t').next().unwrap());
        assert_eq!(
            sourcetable::streams(&String::from_utf8_lossy(&table)).count(),
            expected.unwrap_or(0),
            "{line}"
        );
    }
}
