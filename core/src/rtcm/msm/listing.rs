//! An MSM's fields by name.

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

use super::Msm;
use super::observations::Cell;
use crate::gnss::Satellite;
use crate::rtcm::codec::{Fields, List, scaled};
use crate::rtcm::{Lock, Observation};

/// Serializes `name => value` pairs as a map.
macro_rules! entries {
    ($serializer:ident, $($name:ident => $value:expr,)+) => {{
        let mut map = $serializer.serialize_map(None)?;
        $(map.serialize_entry(stringify!($name), &$value)?;)+
        map.end()
    }};
}

impl Msm {
    pub(in crate::rtcm) fn list_fields<M: SerializeMap>(
        &self,
        map: &mut M,
    ) -> Result<(), M::Error> {
        let rows = || self.satellites().enumerate().map(|(row, id)| SatelliteFields(self, row, id));
        map.serialize_entry("number", &self.number())?;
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
        entries!(serializer,
            satellite => satellite,
            whole_ms => msm.whole_ms(row),
            extended_info => msm.extended_info(row),
            glonass_channel => msm.glonass_channel(row),
            modulo_ms => scaled(msm.columns.modulo_ms[row], Observation::MODULO_UNIT_MS),
            rough_rate_mps => msm.rough_rate(row),
        )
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
        entries!(serializer,
            satellite => observation.satellite,
            signal => observation.signal,
            signal_id => observation.signal.id,
            pseudorange_m => observation.pseudorange_m(),
            phase_m => observation.phase_m(),
            rate_mps => observation.rate_mps(),
            cn0_dbhz => observation.cn0_dbhz(),
            lock_ms => observation.lock_ms(),
            half_cycle => observation.half_cycle,
            fine_range_ms => in_units(observation.fine_range, Observation::RANGE_UNIT_MS),
            fine_phase_ms => in_units(observation.fine_phase, Observation::PHASE_UNIT_MS),
            fine_rate_mps => in_units(fine_rate, Observation::RATE_UNIT_MPS),
            lock_indicator => observation.lock.map(Lock::indicator),
        )
    }
}
