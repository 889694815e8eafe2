use std::sync::LazyLock;

use rtkmon_core::gnss::{Satellite, Signal, System};
use rtkmon_core::rtcm::{MAX_FRAME_LEN, Measurement, Message, Msm};
use rtkmon_core::time::{Epoch, LeapSeconds, Timestamp};

/// A whole second, the same throughout the run.
pub(crate) fn now_ms() -> i64 {
    static NOW: LazyLock<i64> = LazyLock::new(|| rtkmon::clock::now().as_millis() / 1000 * 1000);
    *NOW
}

pub(crate) fn encode(message: &Message) -> Vec<u8> {
    message.encode(&mut [0; MAX_FRAME_LEN]).unwrap().as_bytes().to_vec()
}

/// The same measurement on signal 2 of each satellite.
pub(crate) fn msm(system: System, level: u8, utc_ms: i64, satellites: &[u8]) -> Vec<u8> {
    let measure = |&id| Measurement {
        pseudorange_m: Some(21_000_000.25),
        phase_m: Some(21_000_010.5),
        rate_mps: Some(-321.1234),
        cn0_dbhz: Some(45.0),
        lock_ms: 4096,
        half_cycle: true,
        ..Measurement::new(Satellite { system, id }, Signal { system, id: 2 })
    };
    let epoch = Epoch::at(system, Timestamp::from_millis(utc_ms), &LeapSeconds::default());
    let measurements: Vec<_> = satellites.iter().map(measure).collect();
    encode(&Message::Msm(Msm::from_measurements(system, level, epoch, &measurements).unwrap()))
}

/// Eight observations, with an epoch that tells the frame from every other.
pub(crate) fn numbered(number: usize) -> Vec<u8> {
    msm(System::Gps, 7, now_ms() + number as i64, &[1, 2, 3, 4, 5, 6, 7, 8])
}
