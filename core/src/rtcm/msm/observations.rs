//! From an MSM's columns to observations.

use super::columns::{
    FINE_RATES_PER_MPS, INVALID_FINE_PHASE, INVALID_FINE_RANGE, INVALID_FINE_RATE,
    INVALID_ROUGH_RATE, INVALID_WHOLE_MS,
};
use super::{Msm, ids};
use crate::gnss::{Satellite, Signal, System};
use crate::rtcm::codec::valid;
use crate::rtcm::observation::glonass_channel;
use crate::rtcm::{Lock, Observation};

/// Where an observation's values are in the columns.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub(super) satellite: Satellite,
    pub(super) signal: Signal,
    pub(super) row: usize,
    pub(super) index: usize,
}

impl Msm {
    /// Calls `visit` for each cell, by satellite and then by signal.
    #[inline]
    pub fn for_each_observation(&self, mut visit: impl FnMut(Observation)) {
        self.for_each_cell(|cell| visit(self.observation(cell)));
    }

    #[inline]
    pub(super) fn for_each_cell(&self, mut visit: impl FnMut(Cell)) {
        let system = self.system;
        let signals = ids(self.masks.signals);
        let (mut grid, mut index) = (self.masks.cells, 0);
        for (row, satellite) in self.satellites().enumerate() {
            for id in signals.clone() {
                if grid >> 63 == 1 {
                    visit(Cell { satellite, signal: Signal { system, id }, row, index });
                    index += 1;
                }
                grid <<= 1;
            }
        }
    }

    #[inline]
    pub(super) fn observation(&self, cell: Cell) -> Observation {
        let Cell { satellite, signal, row, index } = cell;
        let (level, columns, shifts) = (self.level, &self.columns, self.level.shifts());
        let fine_range = level.has_range().then_some(columns.fine_range[index] << shifts.range);
        let fine_phase = level.has_phase().then_some(columns.fine_phase[index] << shifts.phase);
        let rates = self.rough_rate(row).zip(self.fine_rate(index));
        Observation {
            satellite,
            signal,
            whole_ms: self.whole_ms(row),
            modulo_ms: columns.modulo_ms[row],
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
            glonass_channel: self.glonass_channel(row),
        }
    }

    #[inline]
    pub(super) fn whole_ms(&self, row: usize) -> Option<u8> {
        valid(self.level.is_full().then_some(self.columns.whole_ms[row]), INVALID_WHOLE_MS)
    }

    #[inline]
    pub(super) fn extended_info(&self, row: usize) -> Option<u8> {
        self.level.has_rate().then_some(self.columns.extended_info[row])
    }

    #[inline]
    pub(super) fn glonass_channel(&self, row: usize) -> Option<i8> {
        self.extended_info(row).filter(|_| self.system == System::Glonass).and_then(glonass_channel)
    }

    #[inline]
    pub(super) fn rough_rate(&self, row: usize) -> Option<i16> {
        valid(self.level.has_rate().then_some(self.columns.rough_rate[row]), INVALID_ROUGH_RATE)
    }

    #[inline]
    pub(super) fn fine_rate(&self, index: usize) -> Option<i16> {
        valid(self.level.has_rate().then_some(self.columns.fine_rate[index]), INVALID_FINE_RATE)
    }
}
