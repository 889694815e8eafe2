//! An MSM's fields by name.

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

use super::Msm;
use super::columns::INVALID_FINE_RATE;
use super::observations::Row;
use crate::rtcm::codec::{Fields, List, scaled, valid};
use crate::rtcm::{Lock, Observation};

impl Msm {
    pub(in crate::rtcm) fn list_fields<M: SerializeMap>(
        &self,
        map: &mut M,
    ) -> Result<(), M::Error> {
        map.serialize_entry("number", &self.number())?;
        map.serialize_entry("epoch", &self.epoch())?;
        self.header.list_fields(map)?;
        map.serialize_entry("signals", &List(|| self.signals()))?;
        map.serialize_entry("satellites", &List(|| self.rows()))?;
        map.serialize_entry("cells", &Cells(self))
    }
}

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("satellite", &self.satellite)?;
        map.serialize_entry("whole_ms", &self.whole_ms)?;
        map.serialize_entry("extended_info", &self.extended_info)?;
        map.serialize_entry("glonass_channel", &self.glonass_channel)?;
        map.serialize_entry("modulo_ms", &scaled(self.modulo_ms, Observation::MODULO_UNIT_MS))?;
        map.serialize_entry("rough_rate_mps", &self.rough_rate)?;
        map.end()
    }
}

struct Cells<'a>(&'a Msm);

impl Serialize for Cells<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.0.cell_count().into()))?;
        let mut outcome = Ok(());
        self.0.for_each_cell(|observation, index| {
            let sent = self.0.level.has_rate().then_some(self.0.columns.fine_rate[index]);
            let fine_rate = valid(sent, INVALID_FINE_RATE).map(i32::from);
            if outcome.is_ok() {
                outcome = list.serialize_element(&Cell { observation, fine_rate });
            }
        });
        outcome.and_then(|()| list.end())
    }
}

struct Cell {
    observation: Observation,
    fine_rate: Option<i32>,
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { observation, fine_rate } = self;
        let in_units = |raw: Option<i32>, unit| raw.map(|raw| scaled(raw, unit));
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
