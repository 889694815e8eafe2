//! The observation messages that came before MSM: 1001 to 1004 and 1009 to 1012.

use heapless::Vec;

use super::codec::{layout, round, scaled, valid};
use super::observation::glonass_channel;
use super::{Lock, Observation};
use crate::gnss::{METRES_PER_MS, Satellite, Signal, System};
use crate::time::Epoch;

const RANGE_UNIT_M: f64 = 0.02;
const PHASE_UNIT_M: f64 = 0.0005;
const INVALID_PHASE: i32 = -(1 << 19);
/// The ID that stands for SBAS PRN 120 in a GPS message.
const FIRST_SBAS_ID: u8 = 40;

fn is_glonass(number: u16) -> bool {
    number >= 1009
}

/// With whole milliseconds and C/N0.
fn is_extended(number: u16) -> bool {
    number.is_multiple_of(2)
}

fn has_l2(number: u16) -> bool {
    matches!(number, 1003 | 1004 | 1011 | 1012)
}

fn range_bits(number: u16) -> usize {
    if is_glonass(number) { 25 } else { 24 }
}

layout! {
    /// 1001 to 1004 and 1009 to 1012: GPS or GLONASS observations on L1, or on L1 and L2.
    pub struct Legacy {
        number: u16 [12],
        /// The reference station's ID.
        station_id: u16 [12],
        time: u32 [if is_glonass(number) { 27 } else { 30 }] => epoch {
            Epoch = |this| Epoch::from_millis(this.system(), this.time)
        },
        /// Whether more messages follow for this epoch, of any system.
        more_follow: bool [1],
        satellite_count: u8 [5],
        /// Whether the code is smoothed free of divergence.
        divergence_free: bool [1],
        /// 0 for no smoothing, up to 7 for an unlimited interval.
        smoothing_interval: u8 [3],
        satellites: Vec<LegacySatellite, 31> [satellite_count.into()],
    }
}

layout! {
    /// One satellite of a [`Legacy`] message.
    pub struct LegacySatellite(number) {
        /// The PRN or slot. In a GPS message, 40 and up are SBAS PRNs less 80.
        id: u8 [6],
        /// 0: C/A, 1: P.
        l1_code: u8 [1],
        channel: Option<u8> [5, if is_glonass(number)] => glonass_channel {
            Option<i8> = |this| this.channel.and_then(glonass_channel)
        },
        /// Modulo one light-millisecond for GPS, and two for GLONASS.
        l1_range: u32 [range_bits(number)] => l1_range_modulo_m(RANGE_UNIT_M),
        l1_phase: i32 [20] => l1_phase_minus_range_m(PHASE_UNIT_M, unless INVALID_PHASE),
        l1_lock_indicator: u8 [7],
        /// How many times the modulus was taken from the range.
        ambiguity: Option<u8> [if is_glonass(number) { 7 } else { 8 }, if is_extended(number)],
        l1_cn0: Option<u8> [8, if is_extended(number)] => l1_cn0_dbhz(0.25, unless 0),
        /// 0: C/A or L2C, 1: P, and for GPS 2: cross-correlated, 3: semi-codeless.
        l2_code: Option<u8> [2, if has_l2(number)],
        l2_range: Option<i16> [14, if has_l2(number)]
            => l2_range_minus_l1_range_m(RANGE_UNIT_M, unless -(1 << 13)),
        l2_phase: Option<i32> [20, if has_l2(number)]
            => l2_phase_minus_l1_range_m(PHASE_UNIT_M, unless INVALID_PHASE),
        l2_lock_indicator: Option<u8> [7, if has_l2(number)],
        l2_cn0: Option<u8> [8, if has_l2(number) && is_extended(number)]
            => l2_cn0_dbhz(0.25, unless 0),
    }
}

impl Legacy {
    /// GPS or GLONASS. A GPS message may hold SBAS satellites too.
    pub fn system(&self) -> System {
        if is_glonass(self.number) { System::Glonass } else { System::Gps }
    }

    /// Each satellite's L1 and L2, where they have a range, a phase or a C/N0.
    ///
    /// The phase is as sent: a base keeps it near the range by steps of 1,500 cycles, which are
    /// not slips and which only a reader with a memory can undo.
    pub fn observations(&self) -> impl Iterator<Item = Observation> {
        let named = self.satellites.iter().filter(|sent| sent.id != 0);
        let signals = named.flat_map(|sent| self.signals_of(sent)).flatten();
        signals.filter(|each| each.fine_range.or(each.fine_phase).is_some() || each.cn0.is_some())
    }

    fn signals_of(&self, sent: &LegacySatellite) -> [Option<Observation>; 2] {
        let satellite = match (self.system(), sent.id) {
            (System::Gps, FIRST_SBAS_ID..) => {
                Satellite { system: System::Sbas, id: sent.id - FIRST_SBAS_ID + 1 }
            }
            (system, id) => Satellite { system, id },
        };
        let modulus_ms = if is_glonass(self.number) { 2 } else { 1 };
        // All ones is beyond the modulus, and a whole range of zero is how relays say "no L1".
        let has_range = sent.l1_range != (1 << range_bits(self.number)) - 1
            && (sent.l1_range, sent.ambiguity.unwrap_or(0)) != (0, 0);
        let l1_range_m = sent.l1_range_modulo_m();
        let l2_offset_m = sent.l2_range_minus_l1_range_m();

        // As in MSM, the signals share a rough range. From between them, both fine ranges fit.
        let middle_ms = (l1_range_m + l2_offset_m.unwrap_or(0.0) / 2.0) / METRES_PER_MS;
        let rough = round(middle_ms / Observation::MODULO_UNIT_MS);
        let whole_ms = sent.ambiguity.map(|count| i64::from(count) * modulus_ms + (rough >> 10));
        let fine = |offset_m: Option<f64>, unit_ms: f64| {
            let ms = (l1_range_m + offset_m.filter(|_| has_range)?) / METRES_PER_MS;
            Some(round((ms - scaled(rough, Observation::MODULO_UNIT_MS)) / unit_ms) as i32)
        };
        let observation = |id, range_m, phase_m, cn0: Option<u8>, lock: Option<u8>| Observation {
            satellite,
            signal: Signal { system: satellite.system, id },
            whole_ms: whole_ms.filter(|&ms| has_range && ms < 255).map(|ms| ms as u8),
            modulo_ms: (rough % 1024) as u16,
            fine_range: fine(range_m, Observation::RANGE_UNIT_MS),
            fine_phase: fine(phase_m, Observation::PHASE_UNIT_MS),
            rate: None,
            cn0: valid(cn0, 0).map(|quarters| u16::from(quarters) * 4),
            lock: lock.map(Lock::Legacy),
            half_cycle: None,
            glonass_channel: sent.glonass_channel(),
        };

        let (l1_id, l1_phase_m) = (2 + sent.l1_code % 2, sent.l1_phase_minus_range_m());
        let l1 =
            observation(l1_id, Some(0.0), l1_phase_m, sent.l1_cn0, Some(sent.l1_lock_indicator));
        // SBAS has no L2, whatever a base fills those fields with.
        let l2 = sent.l2_code.filter(|_| satellite.system != System::Sbas).map(|code| {
            let (id, phase_m) =
                (l2_signal_id(self.system(), code), sent.l2_phase_minus_l1_range_m());
            observation(id, l2_offset_m, phase_m, sent.l2_cn0, sent.l2_lock_indicator)
        });
        [Some(l1), l2]
    }
}

fn l2_signal_id(system: System, code: u8) -> u8 {
    match (system, code) {
        (System::Glonass, 0) => 8,
        (System::Glonass, _) | (_, 1) => 9,
        (_, 0) => 17,
        // Cross-correlation, RINEX's 2D, has no MSM ID. 2W is the other codeless way to track P(Y).
        _ => 10,
    }
}
