//! An MSM's fields by name.

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

use super::Msm;
use super::observations::Cell;
use crate::gnss::Satellite;
use crate::rtcm::codec::{Fields, List, scaled};
use crate::rtcm::{Lock, Observation};

impl Msm {
    pub(in crate::rtcm) fn list_fields<M: SerializeMap>(
        &self,
        map: &mut M,
    ) -> Result<(), M::Error> {
        let rows = || self.satellites().enumerate().map(|(row, id)| SatelliteFields(self, row, id));
        map.serialize_entry("number", &self.number())?;
        map.serialize_entry("epoch", &self.epoch())?;
        self.header.list_fields(map)?;
        map.serialize_entry("signals", &List(|| self.signals()))?;
        map.serialize_entry("satellites", &List(rows))?;
        map.serialize_entry("cells", &Cells(self))
    }
}

struct SatelliteFields<'a>(&'a Msm, usize, Satellite);

impl Serialize for SatelliteFields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self(msm, row, satellite) = self;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("satellite", &satellite)?;
        map.serialize_entry("whole_ms", &msm.whole_ms(row))?;
        map.serialize_entry("extended_info", &msm.extended_info(row))?;
        map.serialize_entry("glonass_channel", &msm.glonass_channel(row))?;
        map.serialize_entry(
            "modulo_ms",
            &scaled(msm.columns.modulo_ms[row], Observation::MODULO_UNIT_MS),
        )?;
        map.serialize_entry("rough_rate_mps", &msm.rough_rate(row))?;
        map.end()
    }
}

struct Cells<'a>(&'a Msm);

impl Serialize for Cells<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.0.cell_count().into()))?;
        let mut outcome = Ok(());
        self.0.for_each_cell(|cell| {
            if outcome.is_ok() {
                outcome = list.serialize_element(&CellFields(self.0, cell));
            }
        });
        outcome.and_then(|()| list.end())
    }
}

struct CellFields<'a>(&'a Msm, Cell);

impl Serialize for CellFields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self(msm, cell) = self;
        let observation = msm.observation(cell);
        let in_units = |raw: Option<i32>, unit| raw.map(|raw| scaled(raw, unit));
        let fine_rate = msm.fine_rate(cell.index).map(i32::from);
        let mut map = serializer.serialize_map(None)?;
        observation.list_fields(&mut map)?;
        map.serialize_entry(
            "fine_range_ms",
            &in_units(observation.fine_range, Observation::RANGE_UNIT_MS),
        )?;
        map.serialize_entry(
            "fine_phase_ms",
            &in_units(observation.fine_phase, Observation::PHASE_UNIT_MS),
        )?;
        map.serialize_entry("fine_rate_mps", &in_units(fine_rate, Observation::RATE_UNIT_MPS))?;
        map.serialize_entry("lock_indicator", &observation.lock.map(Lock::indicator))?;
        map.end()
    }
}
