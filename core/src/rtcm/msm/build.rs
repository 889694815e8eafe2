//! From physical values to an MSM.

use super::columns::{
    FINE_RATES_PER_MPS, INVALID_FINE_PHASE, INVALID_FINE_RANGE, INVALID_FINE_RATE,
    INVALID_ROUGH_RATE, INVALID_WHOLE_MS,
};
use super::{MAX_CELLS, Masks, Msm};
use crate::gnss::{METRES_PER_MS, Satellite, Signal, System};
use crate::rtcm::codec::{pow2, round, scaled};
use crate::rtcm::{EncodeError, Lock, Observation};
use crate::time::Epoch;

const UNKNOWN_CHANNEL: u8 = 15;

/// What a receiver measured of one signal. `None` is sent as the invalid marker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    /// The satellite.
    pub satellite: Satellite,
    /// The signal.
    pub signal: Signal,
    /// Within 146 m of the satellite's other pseudoranges.
    pub pseudorange_m: Option<f64>,
    /// Within 1,024 m of the satellite's pseudoranges.
    pub phase_m: Option<f64>,
    /// Within 1.1 m/s of the satellite's other rates.
    pub rate_mps: Option<f64>,
    /// The carrier-to-noise density.
    pub cn0_dbhz: Option<f64>,
    /// How long the carrier has been tracked.
    pub lock_ms: u32,
    /// Whether the phase may be off by half a cycle.
    pub half_cycle: bool,
    /// A GLONASS satellite's frequency channel, -7 to 6.
    pub glonass_channel: Option<i8>,
}

impl Measurement {
    /// A signal with nothing measured, to be filled in with struct update syntax.
    pub fn new(satellite: Satellite, signal: Signal) -> Self {
        Self {
            satellite,
            signal,
            pseudorange_m: None,
            phase_m: None,
            rate_mps: None,
            cn0_dbhz: None,
            lock_ms: 0,
            half_cycle: false,
            glonass_channel: None,
        }
    }
}

impl Msm {
    /// An MSM of `level` 1 to 7 that holds `measurements`, which may be in any order. Its
    /// [`header`](Self::header) is zero but for the epoch.
    ///
    /// ```
    /// use rtkmon_core::gnss::{Satellite, Signal, System};
    /// use rtkmon_core::rtcm::{MAX_FRAME_LEN, Measurement, Message, Msm};
    /// use rtkmon_core::time::Epoch;
    ///
    /// let system = System::Galileo;
    /// let measured = Measurement {
    ///     pseudorange_m: Some(23_456_789.012),
    ///     cn0_dbhz: Some(47.5),
    ///     ..Measurement::new(Satellite { system, id: 11 }, Signal { system, id: 2 })
    /// };
    /// let mut msm = Msm::from_measurements(system, 7, Epoch::Gps { week_ms: 1000 }, &[measured])?;
    /// msm.header.station_id = 42;
    ///
    /// let mut buffer = [0; MAX_FRAME_LEN];
    /// assert_eq!(Message::Msm(msm).encode(&mut buffer)?.number(), Some(1097));
    /// # Ok::<(), rtkmon_core::rtcm::EncodeError>(())
    /// ```
    pub fn from_measurements(
        system: System,
        level: u8,
        epoch: Epoch,
        measurements: &[Measurement],
    ) -> Result<Self, EncodeError> {
        if !(1..=7).contains(&level) {
            return Err(EncodeError::OutOfRange("level"));
        }
        let mut msm = Self::empty(system, level);
        if epoch.scale() != msm.epoch().scale() {
            return Err(EncodeError::Inconsistent("epoch"));
        }
        msm.set_epoch(epoch);
        msm.masks = masks(system, measurements)?;
        for (row, satellite) in msm.satellites().enumerate() {
            let of_satellite = measurements.iter().filter(|each| each.satellite == satellite);
            let rough = msm.fill_row(row, of_satellite.clone())?;
            for measurement in of_satellite {
                let index = rank(msm.masks.cells, cell_bit(msm.masks, measurement));
                msm.fill_cell(index as usize, measurement, rough)?;
            }
        }
        Ok(msm)
    }

    fn fill_row<'a>(
        &mut self,
        row: usize,
        measurements: impl Iterator<Item = &'a Measurement> + Clone,
    ) -> Result<Rough, EncodeError> {
        let first = |value: fn(&Measurement) -> Option<f64>| measurements.clone().find_map(value);
        let range_m = first(|each| each.pseudorange_m).or(first(|each| each.phase_m));
        let steps = range_m.map(|m| m / METRES_PER_MS / Observation::MODULO_UNIT_MS);
        let steps = quantize("pseudorange_m", steps, 0..i32::from(INVALID_WHOLE_MS) << 10)?;
        let rate = signed("rate_mps", first(|each| each.rate_mps), INVALID_ROUGH_RATE.into())?;

        self.columns.modulo_ms[row] = steps.map_or(0, |steps| steps % 1024) as u16;
        if self.level.is_full() {
            self.columns.whole_ms[row] =
                steps.map_or(INVALID_WHOLE_MS, |steps| (steps >> 10) as u8);
        }
        if self.level.has_rate() {
            self.columns.rough_rate[row] = rate as i16;
        }
        if self.level.has_rate() && self.system == System::Glonass {
            let sent = first(|each| each.glonass_channel.map(|channel| f64::from(channel) + 7.0));
            let sent = quantize("glonass_channel", sent, 0..14)?;
            self.columns.extended_info[row] = sent.map_or(UNKNOWN_CHANNEL, |sent| sent as u8);
        }
        let range_ms = scaled(steps.unwrap_or(0), Observation::MODULO_UNIT_MS);
        Ok(Rough { range_ms, rate_mps: rate.into() })
    }

    fn fill_cell(
        &mut self,
        index: usize,
        of: &Measurement,
        rough: Rough,
    ) -> Result<(), EncodeError> {
        let (level, shifts, columns) = (self.level, self.level.shifts(), &mut self.columns);
        let fine = |metres: Option<f64>, unit_ms: f64, shift: u32| {
            metres.map(|m| (m / METRES_PER_MS - rough.range_ms) / unit_ms / pow2(shift.into()))
        };
        if level.has_range() {
            let steps = fine(of.pseudorange_m, Observation::RANGE_UNIT_MS, shifts.range);
            columns.fine_range[index] =
                signed("pseudorange_m", steps, INVALID_FINE_RANGE >> shifts.range)?;
        }
        if level.has_phase() {
            let steps = fine(of.phase_m, Observation::PHASE_UNIT_MS, shifts.phase);
            columns.fine_phase[index] =
                signed("phase_m", steps, INVALID_FINE_PHASE >> shifts.phase)?;
            let lock = if level.is_high_resolution() { Lock::msm_extended } else { Lock::msm };
            columns.lock[index] = lock(of.lock_ms).indicator();
            columns.half_cycle |= u64::from(of.half_cycle) << 63 >> index;
        }
        if level.is_full() {
            let unit = Observation::CN0_UNIT_DBHZ * pow2(shifts.cn0.into());
            let steps =
                quantize("cn0_dbhz", of.cn0_dbhz.map(|db| db / unit), 0..1024 >> shifts.cn0)?;
            columns.cn0[index] = steps.unwrap_or(0) as u16;
        }
        if level.has_rate() {
            let steps =
                of.rate_mps.map(|mps| (mps - rough.rate_mps) * f64::from(FINE_RATES_PER_MPS));
            columns.fine_rate[index] = signed("rate_mps", steps, INVALID_FINE_RATE.into())? as i16;
        }
        Ok(())
    }
}

/// What a satellite's signals are sent relative to.
#[derive(Clone, Copy)]
struct Rough {
    range_ms: f64,
    rate_mps: f64,
}

fn masks(system: System, measurements: &[Measurement]) -> Result<Masks, EncodeError> {
    let mut masks = Masks::default();
    for Measurement { satellite, signal, .. } in measurements {
        if satellite.system != system || signal.system != system {
            return Err(EncodeError::Inconsistent("system"));
        }
        if !(1..=64).contains(&satellite.id) {
            return Err(EncodeError::OutOfRange("satellite"));
        }
        if !(1..=32).contains(&signal.id) {
            return Err(EncodeError::OutOfRange("signal"));
        }
        masks.satellites |= bit(satellite.id.into());
        masks.signals |= bit(signal.id.into());
    }
    if masks.grid_len() > MAX_CELLS {
        return Err(EncodeError::TooManyCells);
    }
    masks.cells = measurements.iter().fold(0, |cells, each| cells | cell_bit(masks, each));
    if masks.cells.count_ones() as usize != measurements.len() {
        return Err(EncodeError::Inconsistent("a repeated signal"));
    }
    Ok(masks)
}

fn bit(id: u32) -> u64 {
    1 << (64 - id)
}

/// How many of the mask's set bits come before `bit`.
fn rank(mask: u64, bit: u64) -> u32 {
    (mask & !(bit | (bit - 1))).count_ones()
}

fn cell_bit(masks: Masks, measurement: &Measurement) -> u64 {
    let row = rank(masks.satellites, bit(measurement.satellite.id.into()));
    let column = rank(masks.signals, bit(measurement.signal.id.into()));
    bit(row * masks.signals.count_ones() + column + 1)
}

fn quantize(
    field: &'static str,
    steps: Option<f64>,
    range: core::ops::Range<i32>,
) -> Result<Option<i32>, EncodeError> {
    let fit = |steps: f64| {
        let rounded = i32::try_from(round(steps)).ok();
        rounded.filter(|rounded| !steps.is_nan() && range.contains(rounded))
    };
    steps.map(|steps| fit(steps).ok_or(EncodeError::OutOfRange(field))).transpose()
}

/// For a signed field whose lowest value is its invalid marker.
fn signed(field: &'static str, steps: Option<f64>, marker: i32) -> Result<i32, EncodeError> {
    Ok(quantize(field, steps, marker + 1..-marker)?.unwrap_or(marker))
}
