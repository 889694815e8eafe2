//! State-space corrections, of which only the header is decoded.

use super::codec::{Opaque, layout};
use crate::gnss::System::{self, Beidou, Galileo, Glonass, Gps, Qzss, Sbas};
use crate::time::Epoch;

/// The number of IGS SSR, whose messages are told apart by a subtype.
const IGS: u16 = 4076;
const UPDATE_INTERVALS_S: [u16; 16] =
    [1, 2, 5, 10, 15, 30, 60, 120, 240, 300, 600, 900, 1800, 3600, 7200, 10800];

/// What an [`Ssr`] message corrects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Correction {
    /// Satellite orbits.
    Orbit,
    /// Satellite clocks.
    Clock,
    /// Both at once.
    OrbitAndClock,
    /// Clocks, between two ordinary clock corrections.
    HighRateClock,
    /// Satellite code biases.
    CodeBias,
    /// Satellite phase biases.
    PhaseBias,
    /// The accuracy of the other corrections.
    Accuracy,
    /// The ionosphere's vertical electron content.
    Ionosphere,
}

use Correction::*;

/// What a message corrects, and for which system.
pub(super) fn classify(
    number: u16,
    igs_subtype: Option<u8>,
) -> Option<(Correction, Option<System>)> {
    const SYSTEMS: [System; 6] = [Gps, Glonass, Galileo, Qzss, Sbas, Beidou];
    const KINDS: [Correction; 6] = [Orbit, Clock, CodeBias, OrbitAndClock, Accuracy, HighRateClock];
    const IGS_SYSTEMS: [System; 6] = [Gps, Glonass, Galileo, Qzss, Beidou, Sbas];
    const IGS_KINDS: [Correction; 7] =
        [Orbit, Clock, OrbitAndClock, HighRateClock, CodeBias, PhaseBias, Accuracy];

    let in_sixes = |index: usize| (KINDS[index % 6], Some(SYSTEMS[index / 6]));
    Some(match (usize::from(number), igs_subtype.map(usize::from)) {
        (number @ 1057..=1068, _) => in_sixes(number - 1057),
        (number @ 1240..=1263, _) => in_sixes(number - 1240 + 12),
        (1264, _) | (_, Some(201)) => (Ionosphere, None),
        (number @ 1265..=1270, _) => (PhaseBias, Some(SYSTEMS[number - 1265])),
        (_, Some(subtype @ 21..=140)) => {
            (*IGS_KINDS.get((subtype - 21) % 20)?, Some(IGS_SYSTEMS[(subtype - 21) / 20]))
        }
        _ => return None,
    })
}

fn is(kinds: &[Correction], number: u16, igs_subtype: Option<u8>) -> bool {
    classify(number, igs_subtype).is_some_and(|(kind, _)| kinds.contains(&kind))
}

fn has_satellites(number: u16, igs_subtype: Option<u8>) -> bool {
    matches!(classify(number, igs_subtype), Some((_, Some(_))))
}

/// The system on whose clock the epoch is read. For IGS SSR, that is always GPS.
fn scale(number: u16) -> System {
    classify(number, None).and_then(|(_, system)| system).unwrap_or(Gps)
}

layout! {
    /// 1057 to 1068, 1240 to 1270 and 4076: the header of a state-space correction.
    pub struct Ssr {
        number: u16 [12],
        igs_version: Option<u8> [3, if number == IGS],
        igs_subtype: Option<u8> [8, if number == IGS],
        /// Seconds of the week, or of the GLONASS day.
        time: u32 [if scale(number) == Glonass { 17 } else { 20 }] => epoch {
            Epoch = |this| Epoch::from_millis(scale(this.number), this.time.saturating_mul(1000))
        },
        update_interval: u8 [4] => update_interval_s {
            u16 = |this| UPDATE_INTERVALS_S[usize::from(this.update_interval % 16)]
        },
        /// Whether more messages of this number follow for this epoch.
        more_follow: bool [1],
        /// Whether orbits refer to a regional datum and not to the ITRF.
        regional_datum: Option<bool> [1, if is(&[Orbit, OrbitAndClock], number, None)],
        /// The issue of data, which changes when the provider's configuration does.
        iod: u8 [4],
        provider_id: u16 [16],
        solution_id: u8 [4],
        /// The same as `regional_datum`, where IGS SSR puts it.
        igs_regional_datum: Option<bool>
            [1, if number == IGS && is(&[Orbit, OrbitAndClock], number, igs_subtype)],
        dispersive_consistent: Option<bool> [1, if is(&[PhaseBias], number, igs_subtype)],
        melbourne_wubbena_consistent: Option<bool> [1, if is(&[PhaseBias], number, igs_subtype)],
        vtec_quality: Option<u16> [9, if is(&[Ionosphere], number, igs_subtype)]
            => vtec_quality_tecu(0.05, if sent),
        /// One less than the number of layers.
        layers: Option<u8> [2, if is(&[Ionosphere], number, igs_subtype)] => layer_count {
            Option<u8> = |this| this.layers?.checked_add(1)
        },
        count: Option<u8> [6, if has_satellites(number, igs_subtype)] => satellite_count {
            Option<u8> = |this| this.count.map(|n| if this.has_narrow_count() { n >> 2 } else { n })
        },
        /// The corrections themselves.
        body: Opaque [0],
    }
}

impl Ssr {
    /// What is corrected, or `None` for an unknown IGS subtype.
    pub fn correction(&self) -> Option<Correction> {
        classify(self.number, self.igs_subtype).map(|(correction, _)| correction)
    }

    /// Whose satellites are corrected.
    pub fn system(&self) -> Option<System> {
        classify(self.number, self.igs_subtype)?.1
    }

    /// An earlier draft gave QZSS's count four bits, and both forms are in use. Read as six, such
    /// a count is at least four times too high, so the body is too short for it.
    fn has_narrow_count(&self) -> bool {
        let Some((correction, Some(Qzss))) = classify(self.number, None) else { return false };
        const ID_BITS: usize = 4;
        let (header_bits, satellite_bits, bias_bits) = match correction {
            Orbit => (68, 129, 0),
            Clock => (67, 70, 0),
            OrbitAndClock => (68, 199, 0),
            HighRateClock => (67, 22, 0),
            CodeBias => (67, 5, 19),
            PhaseBias => (69, 22, 32),
            Accuracy | Ionosphere => (67, 6, 0),
        };
        let mut bits = self.body.bits(header_bits);
        !(0..self.count.unwrap_or(0)).all(|_| {
            // Where there are biases, their count follows the satellite's ID.
            let biases =
                bits.clone().skip(ID_BITS).take(5).fold(0, |n, bit| n * 2 + usize::from(bit));
            bits.nth(ID_BITS + satellite_bits + biases * bias_bits - 1).is_some()
        })
    }
}
