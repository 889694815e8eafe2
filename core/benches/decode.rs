//! Framing, CRC and full MSM7 decoding, against rtcm-rs in the same run.
//!
//! `cargo bench -p rtkmon-core -- [RECORDING]...` measures the MSM7 frames of each recording, or
//! a generated stream if there is none.

use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, fs, io};

use rtkmon_core::gnss::{Satellite, Signal, System};
use rtkmon_core::rtcm::{Frame, Framer, MAX_FRAME_LEN, Measurement, Message, Msm, frames};
use rtkmon_core::time::{Epoch, LeapSeconds, Timestamp};

/// A pass takes milliseconds, so on a busy machine some of many still run undisturbed.
const ROUNDS: usize = 40;

/// Goes through a stream, and returns how many frames it got through.
type Contender = fn(&[u8]) -> usize;

const CONTENDERS: [(&str, Contender); 4] = [
    ("framing and CRC", |stream| each_frame(stream, |frame| black_box(frame).number().is_some())),
    ("rtkmon-core", decode),
    ("+ observations", observe),
    ("rtcm-rs", decode_with_peer),
];

fn main() -> io::Result<()> {
    let paths: Vec<_> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if paths.is_empty() {
        compare("generated", &generate());
    }
    for path in paths {
        compare(&path, &comparable_frames(&fs::read(&path)?));
    }
    Ok(())
}

fn compare(name: &str, stream: &[u8]) {
    let count = frames(stream).count();
    println!("{name}: {count} MSM7 frames that rtcm-rs accepts, {} bytes", stream.len());
    if count == 0 {
        return;
    }
    let mut best = [Duration::MAX; CONTENDERS.len()];
    for _ in 0..ROUNDS {
        for ((name, run), best) in CONTENDERS.iter().zip(&mut best) {
            let start = Instant::now();
            let done = run(black_box(stream));
            *best = start.elapsed().min(*best);
            assert_eq!(done, count, "{name} did not get through every frame");
        }
    }
    let [.., peer] = best;
    for ((name, _), time) in CONTENDERS.iter().zip(best) {
        let speed = stream.len() as f64 / time.as_secs_f64() / 1e6;
        println!("  {name:<16}{speed:>6.0} MB/s {:>5.1} x rtcm-rs", peer.div_duration_f64(time));
    }
}

fn each_frame(mut stream: &[u8], mut handle: impl FnMut(Frame) -> bool) -> usize {
    let (mut framer, mut handled) = (Framer::new(), 0);
    while let Some(received) = framer.handle_input(&mut stream, Timestamp::default()) {
        handled += usize::from(handle(received.frame));
    }
    handled
}

fn decode(stream: &[u8]) -> usize {
    each_frame(stream, |frame| black_box(&Message::decode(frame)).is_ok())
}

fn observe(stream: &[u8]) -> usize {
    each_frame(stream, |frame| {
        let Ok(message) = &Message::decode(frame) else { return false };
        message.for_each_observation(|observation| _ = black_box(&observation));
        true
    })
}

fn decode_with_peer(stream: &[u8]) -> usize {
    let mut frames = rtcm_rs::MsgFrameIter::new(stream);
    frames.filter(|frame| black_box(&frame.get_message()).number().is_some()).count()
}

/// rtcm-rs gives up on a message with a signal that it does not know, which would flatter it.
fn comparable_frames(recording: &[u8]) -> Vec<u8> {
    let is_msm7 = |frame: &Frame| matches!(frame.number().and_then(Msm::kind_of), Some((_, 7)));
    let msm7 = frames(recording).filter(is_msm7).map(Frame::as_bytes);
    msm7.filter(|frame| decode_with_peer(frame) == 1).flatten().copied().collect()
}

/// A quarter of an hour from a receiver with four systems, whose sky changes every second.
fn generate() -> Vec<u8> {
    let (mut random, mut stream) = (fastrand::Rng::with_seed(1), Vec::new());
    for second in 0..900 {
        for (system, signal_ids) in [
            (System::Gps, &[2, 10, 16, 23][..]),
            (System::Glonass, &[2, 8, 9]),
            (System::Galileo, &[2, 15, 19, 23]),
            (System::Beidou, &[2, 8, 14]),
        ] {
            let mut measurements = Vec::new();
            for id in 1..=random.u8(7..=12) {
                let (range_m, rate_mps) = (2e7 + 5e6 * random.f64(), 800.0 * random.f64());
                measurements.extend(signal_ids.iter().map(|&signal_id| Measurement {
                    pseudorange_m: Some(range_m + 10.0 * random.f64()),
                    phase_m: Some(range_m + 100.0 * random.f64()),
                    rate_mps: Some(rate_mps + 0.1 * random.f64()),
                    cn0_dbhz: Some(30.0 + 20.0 * random.f64()),
                    lock_ms: random.u32(..10_000_000),
                    ..Measurement::new(Satellite { system, id }, Signal { system, id: signal_id })
                }));
            }
            let utc = Timestamp::from_millis(second * 1000);
            let epoch = Epoch::at(system, utc, &LeapSeconds::default());
            let msm = Msm::from_measurements(system, 7, epoch, &measurements).expect("in range");
            let mut buffer = [0; MAX_FRAME_LEN];
            stream.extend(Message::Msm(msm).encode(&mut buffer).expect("it fits").as_bytes());
        }
    }
    stream
}
