#![no_main]

use std::ops::Range;

use libfuzzer_sys::fuzz_target;
use rtkmon_core::rtcm::{Frame, Framer, FramerCounts, Received, frames};
use rtkmon_core::time::Timestamp;
use rtkmon_core_fuzz::stream::{Stream, starts_with_frame};

/// The framer remembers this many arrivals, and merges the closest beyond that.
const EXACT_ARRIVALS: usize = 16;

fuzz_target!(|input: &[u8]| {
    let Some(stream) = Stream::new(input) else { return };
    let bytes = &stream.bytes[..];
    let places = places_of_frames(bytes);
    let pieces: Vec<_> = stream.pieces().collect();

    let counts = feed(&pieces, bytes, &places);
    assert_eq!(counts, feed(&[bytes], bytes, &places), "the split changed the counts");
    assert_eq!(counts.frames, places.len() as u64);
    let framed: usize = places.iter().map(Range::len).sum();
    assert_eq!(counts.skipped_bytes + framed as u64, bytes.len() as u64);
    assert!(counts.crc_failures <= counts.skipped_bytes);
});

/// Where `frames` finds frames, having checked that each is one and that it passed over none.
fn places_of_frames(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    for frame in frames(bytes) {
        assert_eq!(Frame::new_checked(frame.as_bytes()), Ok(frame));
        assert!(starts_with_frame(frame.as_bytes()));
        let start = frame.as_bytes().as_ptr().addr() - bytes.as_ptr().addr();
        places.push(start..start + frame.as_bytes().len());
    }
    let mut last_end = None;
    for place in places.iter().chain([&(bytes.len()..bytes.len())]) {
        assert!(last_end <= Some(place.start), "frames overlap");
        for at in last_end.unwrap_or(0)..place.start {
            // Reserved bits that are set excuse a miss, except right after a frame.
            let missed = starts_with_frame(&bytes[at..])
                && (bytes[at + 1] >> 2 == 0 || last_end == Some(at));
            assert!(!missed, "the frame at {at} was missed");
        }
        last_end = Some(place.end);
    }
    places
}

/// Gives piece `n` to a framer at `n` µs, and checks that the frames at `places` come out.
fn feed(pieces: &[&[u8]], bytes: &[u8], places: &[Range<usize>]) -> FramerCounts {
    let mut ends = Vec::new();
    for piece in pieces {
        ends.push(ends.last().unwrap_or(&0) + piece.len());
    }
    let mut places = places.iter();
    let mut check = |received: Received, now: usize| {
        let place = places.next().expect("a frame too many");
        assert_eq!(received.frame.as_bytes(), &bytes[place.clone()]);
        let arrival = ends.partition_point(|&end| end < place.end);
        let latest = if now < EXACT_ARRIVALS { arrival } else { now };
        assert!((arrival..=latest).contains(&(received.at.as_micros() as usize)), "wrong time");
    };

    let mut framer = Framer::new();
    for (now, mut piece) in pieces.iter().copied().enumerate() {
        let at = Timestamp::from_micros(now as i64);
        while let Some(received) = framer.handle_input(&mut piece, at) {
            check(received, now);
        }
        assert!(piece.is_empty());
    }
    while let Some(received) = framer.handle_end() {
        check(received, pieces.len() - 1);
    }
    assert_eq!(places.next(), None, "a frame too few");
    framer.counts()
}
