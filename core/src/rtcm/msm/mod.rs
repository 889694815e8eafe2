//! Multiple Signal Messages: MSM1 to MSM7 of every system.

mod build;
mod columns;
mod listing;
mod observations;

pub use build::Measurement;
use columns::{Columns, Level};

use super::codec::{Fields, Reader, Writer, layout};
use super::{DecodeError, EncodeError};
use crate::gnss::{Satellite, Signal, System};
use crate::time::Epoch;

/// The most bits that a cell mask may have.
const MAX_CELLS: usize = 64;
const GLONASS_DAY_SHIFT: u32 = 27;
const UNKNOWN_DAY: u8 = 7;

/// The observations of one system at one epoch, kept as the message's own integers.
///
/// Read it with [`for_each_observation`](Self::for_each_observation), and make one with
/// [`from_measurements`](Self::from_measurements).
#[derive(Clone)]
pub struct Msm {
    /// The fields that do not depend on which satellites and signals there are.
    pub header: MsmHeader,
    system: System,
    level: Level,
    masks: Masks,
    columns: Columns,
}

layout! {
    /// What every MSM starts with, after its number.
    pub struct MsmHeader {
        /// The reference station's ID.
        station_id: u16 [12],
        /// The epoch as sent. [`Msm::epoch`] interprets it.
        epoch_field: u32 [30],
        /// Whether more messages follow for this epoch, of any system.
        more_follow: bool [1],
        /// The issue of data station.
        iods: u8 [3],
        reserved: u8 [7],
        /// 0: not steered, 1: steered, 2: unknown.
        clock_steering: u8 [2],
        /// 0: internal, 1: external and locked, 2: external and not locked, 3: unknown.
        external_clock: u8 [2],
        /// Whether the code is smoothed free of divergence.
        divergence_free: bool [1],
        /// 0 for no smoothing, up to 7 for an unlimited interval.
        smoothing_interval: u8 [3],
    }
}

/// Each mask has its first bit, which stands for ID 1 or the first cell, at the top.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Masks {
    satellites: u64,
    signals: u64,
    cells: u64,
}

impl Masks {
    /// The length of the cell mask.
    fn grid_len(self) -> usize {
        (self.satellites.count_ones() * self.signals.count_ones()) as usize
    }
}

/// The places of a mask's set bits, counted from 1 at the top.
fn ids(mask: u64) -> impl Iterator<Item = u8> + Clone {
    let mut rest = mask.reverse_bits();
    core::iter::from_fn(move || {
        let place = (rest != 0).then(|| rest.trailing_zeros() as u8 + 1)?;
        rest &= rest - 1;
        Some(place)
    })
}

impl Msm {
    /// The system and the level, 1 to 7, if `number` is an MSM's.
    pub fn kind_of(number: u16) -> Option<(System, u8)> {
        let system = *System::ALL.get(usize::from(number.checked_sub(1070)? / 10))?;
        let level = (number % 10) as u8;
        (1..=7).contains(&level).then_some((system, level))
    }

    #[inline]
    pub(super) fn empty(system: System, level: u8) -> Self {
        let (header, masks) = Default::default();
        Self { header, system, level: Level(level), masks, columns: Columns::ZERO }
    }

    /// The message number.
    pub fn number(&self) -> u16 {
        1070 + 10 * self.system as u16 + u16::from(self.level.0)
    }

    /// The system observed.
    pub fn system(&self) -> System {
        self.system
    }

    /// 1 for MSM1, up to 7 for MSM7.
    pub fn level(&self) -> u8 {
        self.level.0
    }

    /// When the observations were made.
    pub fn epoch(&self) -> Epoch {
        let time = self.header.epoch_field;
        if self.system != System::Glonass {
            return Epoch::from_millis(self.system, time);
        }
        let day = Some((time >> GLONASS_DAY_SHIFT) as u8).filter(|&day| day != UNKNOWN_DAY);
        Epoch::Glonass { day, day_ms: time % (1 << GLONASS_DAY_SHIFT) }
    }

    pub(super) fn set_epoch(&mut self, epoch: Epoch) {
        let day = match epoch {
            Epoch::Glonass { day, .. } => day.unwrap_or(UNKNOWN_DAY),
            _ => 0,
        };
        self.header.epoch_field = u32::from(day) << GLONASS_DAY_SHIFT | epoch.millis();
    }

    /// The satellites in the mask, in order.
    pub fn satellites(&self) -> impl Iterator<Item = Satellite> + use<> {
        let system = self.system;
        ids(self.masks.satellites).map(move |id| Satellite { system, id })
    }

    /// The signals in the mask, in order. Not every satellite need have each.
    pub fn signals(&self) -> impl Iterator<Item = Signal> + Clone + use<> {
        let system = self.system;
        ids(self.masks.signals).map(move |id| Signal { system, id })
    }

    /// How many satellites are in the mask.
    pub fn satellite_count(&self) -> u8 {
        self.masks.satellites.count_ones() as u8
    }

    /// How many observations there are.
    pub fn cell_count(&self) -> u8 {
        self.masks.cells.count_ones() as u8
    }

    #[inline]
    pub(super) fn read_fields(&mut self, reader: &mut Reader) -> Result<(), DecodeError> {
        let number = reader.integer(12);
        self.header = MsmHeader::read_fields(reader);
        self.masks.satellites = reader.mask(64);
        self.masks.signals = reader.mask(32);
        reader.finish()?;
        let grid_len = self.masks.grid_len();
        if grid_len > MAX_CELLS {
            return Err(DecodeError::TooManyCells { number, cells: grid_len as u16 });
        }
        self.masks.cells = reader.mask(grid_len);
        let Ok(()) = self.columns.transfer(reader, self.level, self.masks);
        reader.finish()
    }

    pub(super) fn write_fields(&self, writer: &mut Writer) -> Result<(), EncodeError> {
        writer.integer("number", self.number(), 12)?;
        self.header.write_fields(writer)?;
        writer.mask(self.masks.satellites, 64)?;
        writer.mask(self.masks.signals, 32)?;
        writer.mask(self.masks.cells, self.masks.grid_len())?;
        self.columns.clone().transfer(writer, self.level, self.masks)
    }
}

impl PartialEq for Msm {
    fn eq(&self, other: &Self) -> bool {
        (self.number(), &self.header, self.masks) == (other.number(), &other.header, other.masks)
            && self.columns.used(self.masks) == other.columns.used(other.masks)
    }
}

impl Eq for Msm {}

impl core::fmt::Debug for Msm {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        (formatter.debug_struct("Msm"))
            .field("number", &self.number())
            .field("header", &self.header)
            .field("masks", &self.masks)
            .field("columns", &self.columns.used(self.masks))
            .finish()
    }
}
