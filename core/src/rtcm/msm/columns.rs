//! An MSM's data, which is sent a field at a time: every satellite's value, then the next field.

use core::convert::Infallible;
use core::fmt::Debug;

use super::{MAX_CELLS, Masks};
use crate::rtcm::EncodeError;
use crate::rtcm::codec::{Integer, Reader, Writer};

pub(super) const INVALID_WHOLE_MS: u8 = 255;
pub(super) const INVALID_ROUGH_RATE: i16 = -(1 << 13);
pub(super) const INVALID_FINE_RATE: i16 = -(1 << 14);
/// The markers of the coarser levels equal these once they are scaled to MSM7's units.
pub(super) const INVALID_FINE_RANGE: i32 = -(1 << 19);
pub(super) const INVALID_FINE_PHASE: i32 = -(1 << 23);
pub(super) const FINE_RATES_PER_MPS: i32 = 10_000;

/// 1 to 7, which decides the fields that are sent.
#[derive(Clone, Copy)]
pub(super) struct Level(pub(super) u8);

/// How many bits coarser than in MSM7 each field is.
pub(super) struct Shifts {
    pub(super) range: u32,
    pub(super) phase: u32,
    pub(super) cn0: u32,
}

impl Level {
    pub(super) fn has_range(self) -> bool {
        self.0 != 2
    }

    /// With the phase come the lock time and the half-cycle flag.
    pub(super) fn has_phase(self) -> bool {
        self.0 != 1
    }

    /// Whole milliseconds and C/N0.
    pub(super) fn is_full(self) -> bool {
        self.0 >= 4
    }

    /// With the rates comes the extended satellite information.
    pub(super) fn has_rate(self) -> bool {
        matches!(self.0, 5 | 7)
    }

    pub(super) fn is_high_resolution(self) -> bool {
        self.0 >= 6
    }

    pub(super) fn shifts(self) -> Shifts {
        if self.is_high_resolution() {
            Shifts { range: 0, phase: 0, cn0: 0 }
        } else {
            Shifts { range: 5, phase: 2, cn0: 4 }
        }
    }
}

/// The values as sent. Those beyond the masks' counts are meaningless, and a field that the
/// level lacks is zero.
#[derive(Clone)]
pub(super) struct Columns {
    pub(super) whole_ms: [u8; MAX_CELLS],
    pub(super) extended_info: [u8; MAX_CELLS],
    pub(super) modulo_ms: [u16; MAX_CELLS],
    pub(super) rough_rate: [i16; MAX_CELLS],
    pub(super) fine_range: [i32; MAX_CELLS],
    pub(super) fine_phase: [i32; MAX_CELLS],
    pub(super) lock: [u16; MAX_CELLS],
    /// The first cell's flag is the top bit.
    pub(super) half_cycle: u64,
    pub(super) cn0: [u16; MAX_CELLS],
    pub(super) fine_rate: [i16; MAX_CELLS],
}

impl Columns {
    pub(super) const ZERO: Self = Self {
        whole_ms: [0; _],
        extended_info: [0; _],
        modulo_ms: [0; _],
        rough_rate: [0; _],
        fine_range: [0; _],
        fine_phase: [0; _],
        lock: [0; _],
        half_cycle: 0,
        cn0: [0; _],
        fine_rate: [0; _],
    };

    /// The layout, for both directions.
    #[inline]
    pub(super) fn transfer<D: Direction>(
        &mut self,
        wire: &mut D,
        level: Level,
        masks: Masks,
    ) -> Result<(), D::Error> {
        let satellites = masks.satellites.count_ones() as usize;
        let cells = masks.cells.count_ones() as usize;
        macro_rules! column {
            ($field:ident: $bits:literal x $len:ident, if $sent:expr) => {
                if $sent {
                    wire.values::<$bits, _>(stringify!($field), &mut self.$field, $len)?;
                }
            };
        }
        let high = level.is_high_resolution();
        column!(whole_ms: 8 x satellites, if level.is_full());
        column!(extended_info: 4 x satellites, if level.has_rate());
        column!(modulo_ms: 10 x satellites, if true);
        column!(rough_rate: 14 x satellites, if level.has_rate());
        column!(fine_range: 15 x cells, if !high && level.has_range());
        column!(fine_range: 20 x cells, if high);
        column!(fine_phase: 22 x cells, if !high && level.has_phase());
        column!(fine_phase: 24 x cells, if high);
        column!(lock: 4 x cells, if !high && level.has_phase());
        column!(lock: 10 x cells, if high);
        if level.has_phase() {
            wire.flags(&mut self.half_cycle, cells)?;
        }
        column!(cn0: 6 x cells, if !high && level.is_full());
        column!(cn0: 10 x cells, if high);
        column!(fine_rate: 15 x cells, if level.has_rate());
        Ok(())
    }

    /// The values that mean something.
    pub(super) fn used(&self, masks: Masks) -> impl PartialEq + Debug {
        let satellites = ..masks.satellites.count_ones() as usize;
        let cells = ..masks.cells.count_ones() as usize;
        (
            (&self.whole_ms[satellites], &self.extended_info[satellites]),
            (&self.modulo_ms[satellites], &self.rough_rate[satellites]),
            (&self.fine_range[cells], &self.fine_phase[cells], &self.lock[cells]),
            (self.half_cycle, &self.cn0[cells], &self.fine_rate[cells]),
        )
    }
}

/// Moves columns from a payload or into one.
pub(super) trait Direction {
    type Error;

    fn values<const BITS: usize, T: Integer>(
        &mut self,
        field: &'static str,
        values: &mut [T; MAX_CELLS],
        len: usize,
    ) -> Result<(), Self::Error>;

    fn flags(&mut self, flags: &mut u64, len: usize) -> Result<(), Self::Error>;
}

impl Direction for Reader<'_> {
    type Error = Infallible;

    #[inline(always)]
    fn values<const BITS: usize, T: Integer>(
        &mut self,
        _field: &'static str,
        values: &mut [T; MAX_CELLS],
        len: usize,
    ) -> Result<(), Infallible> {
        self.column::<BITS, T>(values, len);
        Ok(())
    }

    #[inline(always)]
    fn flags(&mut self, flags: &mut u64, len: usize) -> Result<(), Infallible> {
        *flags = self.mask(len);
        Ok(())
    }
}

impl Direction for Writer<'_> {
    type Error = EncodeError;

    fn values<const BITS: usize, T: Integer>(
        &mut self,
        field: &'static str,
        values: &mut [T; MAX_CELLS],
        len: usize,
    ) -> Result<(), EncodeError> {
        values[..len].iter().try_for_each(|&value| self.integer(field, value, BITS))
    }

    fn flags(&mut self, flags: &mut u64, len: usize) -> Result<(), EncodeError> {
        self.mask(*flags, len)
    }
}
