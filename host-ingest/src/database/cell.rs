//! An observation in 128 bits, without loss. The view `rtkmon_store.cells` unpacks them.

use rtkmon_core::gnss::{Satellite, Signal, System};
use rtkmon_core::rtcm::{Lock, Observation, message_name, observation_rank};
use serde_json::{Value, json};

pub(super) const CELL_BITS: usize = 128;

/// A field, first bit first.
struct Bits(u64, u32);

pub(super) fn pack(observation: &Observation) -> [u8; CELL_BITS / 8] {
    // Without whole milliseconds there is no range, which all ones stand for.
    let rough = observation
        .whole_ms
        .map_or(0x3_FFFF, |whole| u64::from(whole) << 10 | u64::from(observation.modulo_ms));
    let first = word([
        Bits(u64::from(observation.satellite.id - 1), 6),
        Bits(signal_code(observation.signal), 8),
        Bits(rough, 18),
        signed(observation.fine_range, 20),
        Bits(observation.cn0.map_or(0, u64::from), 10),
        Bits(observation.half_cycle.map_or(0, |flag| 1 + u64::from(flag)), 2),
    ]);
    let second = word([
        signed(observation.fine_phase, 24),
        signed(observation.rate, 28),
        Bits(observation.lock.map_or(0, lock_code), 12),
    ]);
    (u128::from(first) << 64 | u128::from(second)).to_be_bytes()
}

/// The names and values that the codes stand for, each list in the order of its codes.
pub(super) fn labels() -> Value {
    let (mut satellites, mut signals) = (vec![String::new(); 1 << 9], vec![String::new(); 1 << 8]);
    for system in System::ALL {
        for id in 1..=64 {
            satellites[usize::from(id - 1) << 3 | system_code(system) as usize] =
                Satellite { system, id }.to_string();
        }
        for signal in (1..=32).map(|id| Signal { system, id }) {
            signals[signal_code(signal) as usize] = signal.to_string();
        }
    }
    let mut lock_ms = vec![-1; 1 << 12];
    let short_locks = (0..=u8::MAX).flat_map(|sent| [Lock::Msm(sent), Lock::Legacy(sent)]);
    for lock in short_locks.chain((0..1024).map(Lock::MsmExtended)) {
        lock_ms[lock_code(lock) as usize] = lock.minimum_ms().map_or(-1, i64::from);
    }
    let types = (0..4096).filter_map(|number| {
        let (rank, system) = (observation_rank(number)?, message_name(number)?.system?);
        Some(json!({"message_type": number, "system": system.name(), "rank": rank}))
    });
    let types: Value = types.collect();
    json!({"satellites": satellites, "signals": signals, "lock_ms": lock_ms, "observation_types": types})
}

fn word<const N: usize>(fields: [Bits; N]) -> u64 {
    fields.into_iter().fold(0, |word, Bits(value, width)| word << width | value)
}

/// Plus half of the range. The lowest value is RTCM's marker for an invalid one, so 0 is free.
fn signed(value: Option<i32>, width: u32) -> Bits {
    Bits(value.map_or(0, |value| (i64::from(value) + (1 << (width - 1))) as u64), width)
}

/// Stored, so spelt out and not left to the enum's order.
fn system_code(system: System) -> u64 {
    match system {
        System::Gps => 0,
        System::Glonass => 1,
        System::Galileo => 2,
        System::Sbas => 3,
        System::Qzss => 4,
        System::Beidou => 5,
        System::Navic => 6,
    }
}

fn signal_code(signal: Signal) -> u64 {
    system_code(signal.system) << 5 | u64::from(signal.id - 1)
}

fn lock_code(lock: Lock) -> u64 {
    let kind = match lock {
        Lock::Msm(_) => 1,
        Lock::MsmExtended(_) => 2,
        Lock::Legacy(_) => 3,
    };
    kind << 10 | u64::from(lock.indicator())
}
