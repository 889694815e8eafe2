use serde::ser::{Serialize, SerializeMap, Serializer};

use super::codec::{pow2, scaled};
use super::{Lock, Msm};
use crate::gnss::{METRES_PER_MS, Satellite, Signal};

/// One signal of one satellite at one epoch, from any observation message, in MSM7's units.
///
/// A value that is invalid, or that the message does not carry, is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Observation {
    /// The satellite.
    pub satellite: Satellite,
    /// The signal.
    pub signal: Signal,
    /// The whole milliseconds of the rough range.
    pub whole_ms: Option<u8>,
    /// The rest of the rough range, in 2⁻¹⁰ ms.
    pub modulo_ms: u16,
    /// The pseudorange less the rough range, in 2⁻²⁹ ms. It fits 20 bits.
    pub fine_range: Option<i32>,
    /// The phase range less the rough range, in 2⁻³¹ ms. It fits 24 bits.
    pub fine_phase: Option<i32>,
    /// The phase range's rate, in 0.0001 m/s.
    pub rate: Option<i32>,
    /// The carrier-to-noise density, in 2⁻⁴ dB-Hz.
    pub cn0: Option<u16>,
    /// How long the carrier has been tracked.
    pub lock: Option<Lock>,
    /// Whether the phase may be off by half a cycle.
    pub half_cycle: Option<bool>,
    /// A GLONASS satellite's frequency channel, -7 to 6.
    pub glonass_channel: Option<i8>,
}

impl Observation {
    pub(super) const MODULO_UNIT_MS: f64 = pow2(-10);
    pub(super) const RANGE_UNIT_MS: f64 = pow2(-29);
    pub(super) const PHASE_UNIT_MS: f64 = pow2(-31);
    pub(super) const RATE_UNIT_MPS: f64 = 0.0001;
    pub(super) const CN0_UNIT_DBHZ: f64 = pow2(-4);

    /// The pseudorange.
    #[inline]
    pub fn pseudorange_m(&self) -> Option<f64> {
        self.metres(scaled(self.fine_range?, Self::RANGE_UNIT_MS))
    }

    /// The carrier phase, as a range. Divide by [`Signal::wavelength_m`] for cycles.
    #[inline]
    pub fn phase_m(&self) -> Option<f64> {
        self.metres(scaled(self.fine_phase?, Self::PHASE_UNIT_MS))
    }

    /// How fast the phase range grows. The Doppler shift is minus this over the wavelength.
    #[inline]
    pub fn rate_mps(&self) -> Option<f64> {
        Some(scaled(self.rate?, Self::RATE_UNIT_MPS))
    }

    /// The carrier-to-noise density.
    #[inline]
    pub fn cn0_dbhz(&self) -> Option<f64> {
        Some(scaled(self.cn0?, Self::CN0_UNIT_DBHZ))
    }

    /// The least time for which the carrier has been tracked.
    #[inline]
    pub fn lock_ms(&self) -> Option<u32> {
        self.lock?.minimum_ms()
    }

    pub(super) fn list_fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("satellite", &self.satellite)?;
        map.serialize_entry("signal", &self.signal)?;
        map.serialize_entry("signal_id", &self.signal.id)?;
        map.serialize_entry("pseudorange_m", &self.pseudorange_m())?;
        map.serialize_entry("phase_m", &self.phase_m())?;
        map.serialize_entry("rate_mps", &self.rate_mps())?;
        map.serialize_entry("cn0_dbhz", &self.cn0_dbhz())?;
        map.serialize_entry("lock_ms", &self.lock_ms())?;
        map.serialize_entry("half_cycle", &self.half_cycle)
    }

    /// Whether `other`, of the same epoch, may be the same measurement under another name. Legacy
    /// messages say `2X` for any civil GPS L2 signal, which MSM names as `2C`, `2S` or `2L`.
    pub fn is_vaguer_name_for(&self, other: &Self) -> bool {
        self.has_vague_name()
            && self.satellite == other.satellite
            && matches!(other.signal.code(), Some("2C" | "2S" | "2L"))
    }

    /// Whether [`is_vaguer_name_for`](Self::is_vaguer_name_for) can hold.
    #[inline]
    pub fn has_vague_name(&self) -> bool {
        matches!(self.lock, Some(Lock::Legacy(_))) && self.signal.code() == Some("2X")
    }

    #[inline]
    fn metres(&self, fine_ms: f64) -> Option<f64> {
        let rough_ms = f64::from(self.whole_ms?) + scaled(self.modulo_ms, Self::MODULO_UNIT_MS);
        Some((rough_ms + fine_ms) * METRES_PER_MS)
    }
}

impl Serialize for Observation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.list_fields(&mut map)?;
        map.end()
    }
}

/// How fine a message number's observations are, or `None` if it carries none. Where a stream
/// sends one observation in two forms, the higher rank counts.
///
/// ```
/// use rtkmon_core::rtcm::observation_rank;
///
/// assert!([1071, 1073, 1001, 1003, 1002, 1004, 1074, 1077].map(observation_rank).is_sorted());
/// assert_eq!(observation_rank(1005), None);
/// ```
pub fn observation_rank(number: u16) -> Option<u8> {
    // Forms with whole milliseconds, and so with a range, come before all without.
    Some(match (number, Msm::kind_of(number)) {
        (_, Some((_, level @ ..=3))) => level,
        (1001 | 1009, _) => 4,
        (1003 | 1011, _) => 5,
        (1002 | 1010, _) => 6,
        (1004 | 1012, _) => 7,
        (_, kind) => kind?.1 + 4,
    })
}

/// GLONASS channels are sent plus 7. Values beyond channel 6 mean that it is not known.
#[inline]
pub(super) fn glonass_channel(sent: u8) -> Option<i8> {
    (sent <= 13).then(|| sent as i8 - 7)
}
