//! The framer, on streams that are split anywhere and hold anything.

mod common;

use common::framed;
use fastrand::Rng;
use rtkmon_core::rtcm::{Frame, FrameError, Framer, FramerCounts, Received, frames};
use rtkmon_core::time::Timestamp;

/// Announces the longest payload.
const FALSE_HEADER: &[u8] = b"\xD3\x03\xFF";

/// Each frame with the index of the piece that it is stamped with, and the final counts.
fn run<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> (Vec<(Vec<u8>, i64)>, FramerCounts) {
    let (mut framer, mut found) = (Framer::new(), Vec::new());
    let mut keep = |got: Received| found.push((got.frame.as_bytes().to_vec(), got.at.as_micros()));
    for (mut piece, index) in pieces.into_iter().zip(0..) {
        while let Some(received) = framer.handle_input(&mut piece, Timestamp::from_micros(index)) {
            keep(received);
        }
        assert!(piece.is_empty());
    }
    while let Some(received) = framer.handle_end() {
        keep(received);
    }
    (found, framer.counts())
}

fn random_bytes(random: &mut Rng, len: usize) -> Vec<u8> {
    // Far more preambles and plausible lengths than chance would give.
    let mut byte = || [0xD3, 0, 1, random.u8(..), random.u8(..)][random.usize(..5)];
    (0..len).map(|_| byte()).collect()
}

fn random_frame(random: &mut Rng) -> Vec<u8> {
    let len = [0, 1, 1023, random.usize(..40), random.usize(..400)][random.usize(..5)];
    framed(&random_bytes(random, len))
}

/// A stream, and the good frames in it.
fn hostile_stream(random: &mut Rng) -> (Vec<u8>, Vec<Vec<u8>>) {
    let (mut stream, mut good) = (Vec::new(), Vec::new());
    for _ in 0..12 {
        let mut frame = random_frame(random);
        match random.u8(..8) {
            0 => frame = random_bytes(random, frame.len() / 3),
            1 => frame = FALSE_HEADER.to_vec(),
            // Short of its whole CRC, or what follows could complete it.
            2 => frame.truncate(random.usize(..frame.len() - 3)),
            3 => *frame.last_mut().unwrap() ^= 1 << random.u8(..8),
            _ => good.push(frame.clone()),
        }
        stream.extend(frame);
    }
    (stream, good)
}

fn split<'a>(random: &mut Rng, mut stream: &'a [u8]) -> Vec<&'a [u8]> {
    let longest = [1, 7, 100, 3000][random.usize(..4)];
    let mut pieces = Vec::new();
    while !stream.is_empty() {
        pieces.extend(stream.split_off(..random.usize(..=longest).min(stream.len())));
    }
    pieces
}

#[test]
fn no_good_frame_is_lost_and_no_split_changes_a_count() {
    for seed in 0..500 {
        let random = &mut Rng::with_seed(seed);
        let (stream, good) = hostile_stream(random);
        let (found, counts) = run(split(random, &stream));
        assert!(found.iter().map(|(frame, _)| frame).eq(&good), "seed {seed}");
        assert!(frames(&stream).map(Frame::as_bytes).eq(&good), "seed {seed}");
        assert_eq!(counts, run([&stream[..]]).1, "seed {seed}");
        assert_eq!(counts.frames, good.len() as u64);
        assert_eq!(counts.skipped_bytes, (stream.len() - good.concat().len()) as u64);
    }
}

#[test]
fn a_frame_is_stamped_with_the_piece_that_ends_it() {
    for seed in 0..200 {
        let random = &mut Rng::with_seed(seed);
        let sent: Vec<_> = (0..8).map(|_| random_frame(random)).collect();
        let stream = sent.concat();
        let pieces = split(random, &stream);
        let piece_of_byte: Vec<_> =
            pieces.iter().zip(0..).flat_map(|(piece, index)| vec![index; piece.len()]).collect();
        let mut end = 0;
        let stamped = sent.into_iter().map(|frame| {
            end += frame.len();
            (frame, piece_of_byte[end - 1])
        });
        assert_eq!(run(pieces).0, stamped.collect::<Vec<_>>(), "seed {seed}");
    }
}

#[test]
fn frames_held_back_by_a_false_header_keep_their_own_stamps() {
    let frame = framed(&[0x3E; 94]);
    let (found, _) = run([FALSE_HEADER].into_iter().chain([&frame[..]; 14]));
    assert!(found.iter().map(|&(_, stamp)| stamp).eq(1..=14));
}

#[test]
fn beyond_sixteen_held_pieces_a_stamp_is_late_but_never_early() {
    let frame = framed(&[0x3E; 4]);
    let (found, _) = run([FALSE_HEADER].into_iter().chain([&frame[..]; 200]));
    assert_eq!(found.len(), 200);
    assert!(found.iter().zip(1..).all(|(&(_, stamp), sent)| stamp >= sent));
    assert!(found.is_sorted_by_key(|&(_, stamp)| stamp));
    assert_eq!(found[199].1, 200);
}

#[test]
fn damaged_frames_are_counted_and_stray_preambles_are_not() {
    let good = &framed(b"\x3E\xD0 a payload")[..];
    let damaged = &[&good[..8], b"\xD3\x00\x01", &good[11..]].concat()[..];
    let (text, stray) = (&b"$GNGGA\r\n"[..], &b"\xB5\x62\xD3\x00\x02 and more"[..]);
    for (pieces, failures) in [
        (vec![good, damaged, good], 1),
        (vec![good, damaged, damaged, damaged, good], 3),
        (vec![good, damaged, text], 1),
        (vec![text, damaged, good], 1),
        (vec![good, stray, good], 0),
        (vec![&good[5..], good, &good[..9]], 0),
    ] {
        assert_eq!(run(pieces.clone()).1.crc_failures, failures, "{pieces:?}");
    }
}

#[test]
fn reserved_bits_are_tolerated_only_after_a_good_frame() {
    let mut odd = vec![0xD3, 0x04, 0x00];
    odd.extend(&crc::Crc::<u32>::new(&crc::CRC_24_LTE_A).checksum(&odd).to_be_bytes()[1..]);
    assert_eq!(run([&odd[..]]).1.frames, 0);
    assert_eq!(run([&framed(&[])[..], &odd]).1.frames, 2);
}

#[test]
fn a_stream_of_false_headers_is_skipped_whole() {
    let stream = [FALSE_HEADER.repeat(5000), framed(&[])].concat();
    let expected = FramerCounts { frames: 1, crc_failures: 0, skipped_bytes: 15_000 };
    assert_eq!(run(stream.chunks(1400)).1, expected);
}

#[test]
fn any_flipped_bit_fails_the_check() {
    assert_eq!(framed(&[]), b"\xD3\x00\x00\x47\xEA\x4B");
    for len in 0..50 {
        let mut frame = framed(&random_bytes(&mut Rng::with_seed(1), len));
        assert!(Frame::new_checked(&frame).is_ok());
        for bit in 0..frame.len() * 8 {
            frame[bit / 8] ^= 0x80 >> (bit % 8);
            let cause = match bit {
                0..8 => FrameError::Preamble,
                14..24 => FrameError::Length,
                _ => FrameError::Crc,
            };
            assert_eq!(Frame::new_checked(&frame), Err(cause));
            frame[bit / 8] ^= 0x80 >> (bit % 8);
        }
    }
}
