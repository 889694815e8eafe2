//! From an MSM's columns to observations.

use super::columns::{
    FINE_RATES_PER_MPS, INVALID_FINE_PHASE, INVALID_FINE_RANGE, INVALID_FINE_RATE,
    INVALID_ROUGH_RATE, INVALID_WHOLE_MS,
};
use super::{MAX_CELLS, Msm};
use crate::gnss::{Satellite, Signal, System};
use crate::rtcm::codec::valid;
use crate::rtcm::observation::glonass_channel;
use crate::rtcm::{Lock, Observation};

/// What a satellite's signals have in common.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) satellite: Satellite,
    pub(super) whole_ms: Option<u8>,
    pub(super) extended_info: Option<u8>,
    pub(super) glonass_channel: Option<i8>,
    pub(super) modulo_ms: u16,
    pub(super) rough_rate: Option<i16>,
}

impl Msm {
    /// Calls `visit` for each cell, by satellite and then by signal.
    #[inline]
    pub fn for_each_observation(&self, mut visit: impl FnMut(Observation)) {
        self.for_each_cell(|observation, _| visit(observation));
    }

    /// Also passes the cell's index in the columns.
    #[inline]
    pub(super) fn for_each_cell(&self, mut visit: impl FnMut(Observation, usize)) {
        let signals = self.signals();
        let (mut grid, mut index) = (self.masks.cells, 0);
        for row in self.rows() {
            for signal in signals.clone() {
                if grid >> 63 == 1 {
                    visit(self.observation(row, signal, index), index);
                    index += 1;
                }
                grid <<= 1;
            }
        }
    }

    #[inline]
    pub(super) fn rows(&self) -> impl Iterator<Item = Row> {
        let (level, columns) = (self.level, &self.columns);
        self.satellites().zip(0..MAX_CELLS).map(move |(satellite, row)| {
            let extended_info = level.has_rate().then_some(columns.extended_info[row]);
            let channel = extended_info.filter(|_| satellite.system == System::Glonass);
            let rough_rate = level.has_rate().then_some(columns.rough_rate[row]);
            Row {
                satellite,
                whole_ms: valid(level.is_full().then_some(columns.whole_ms[row]), INVALID_WHOLE_MS),
                extended_info,
                glonass_channel: channel.and_then(glonass_channel),
                modulo_ms: columns.modulo_ms[row],
                rough_rate: valid(rough_rate, INVALID_ROUGH_RATE),
            }
        })
    }

    #[inline]
    fn observation(&self, row: Row, signal: Signal, index: usize) -> Observation {
        let (level, columns, shifts) = (self.level, &self.columns, self.level.shifts());
        let fine_range = level.has_range().then_some(columns.fine_range[index] << shifts.range);
        let fine_phase = level.has_phase().then_some(columns.fine_phase[index] << shifts.phase);
        let rates = row.rough_rate.zip(valid(columns.fine_rate[index], INVALID_FINE_RATE));
        Observation {
            satellite: row.satellite,
            signal,
            whole_ms: row.whole_ms,
            modulo_ms: row.modulo_ms,
            fine_range: valid(fine_range, INVALID_FINE_RANGE),
            fine_phase: valid(fine_phase, INVALID_FINE_PHASE),
            rate: rates
                .map(|(rough, fine)| i32::from(rough) * FINE_RATES_PER_MPS + i32::from(fine)),
            cn0: valid(columns.cn0[index] << shifts.cn0, 0),
            lock: level.has_phase().then_some(if level.is_high_resolution() {
                Lock::MsmExtended(columns.lock[index])
            } else {
                Lock::Msm(columns.lock[index] as u8)
            }),
            half_cycle: level.has_phase().then_some(columns.half_cycle << index >> 63 == 1),
            glonass_channel: row.glonass_channel,
        }
    }
}
