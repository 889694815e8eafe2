//! Evenly spaced satellites on circular orbits, as seen from a site. They are not the real ones.

use std::f64::consts::TAU;

use rtkmon_core::gnss::{Satellite, System};

use super::Site;

const EARTH_RADIUS_M: f64 = 6_378_137.0;
const EARTH_ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;
const EARTH_RAD_PER_S: f64 = 7.292_115_146_7e-5;
const EARTH_GM: f64 = 3.986_004_418e14;
/// The sine of 10°.
const ELEVATION_MASK: f64 = 0.1736;
/// 2025-01-01. Angles counted from 1970 would be too large to keep millimetres.
const ORIGIN_S: i64 = 1_735_689_600;

pub(super) struct Constellation {
    pub(super) system: System,
    /// RINEX codes.
    pub(super) signals: &'static [&'static str],
    satellites: u8,
    planes: u8,
    radius_m: f64,
    inclination_deg: f64,
}

#[rustfmt::skip]
pub(super) const CONSTELLATIONS: [Constellation; 4] = [
    Constellation { system: System::Gps, signals: &["1C", "2W", "5Q"], satellites: 30, planes: 6, radius_m: 26_560e3, inclination_deg: 55.0 },
    Constellation { system: System::Glonass, signals: &["1C", "2C"], satellites: 24, planes: 3, radius_m: 25_510e3, inclination_deg: 64.8 },
    Constellation { system: System::Galileo, signals: &["1C", "7Q", "5Q"], satellites: 24, planes: 3, radius_m: 29_600e3, inclination_deg: 56.0 },
    Constellation { system: System::Beidou, signals: &["2I", "6I", "5P"], satellites: 27, planes: 3, radius_m: 27_906e3, inclination_deg: 55.0 },
];

/// A satellite above the elevation mask.
pub(super) struct Sighting {
    pub(super) satellite: Satellite,
    pub(super) range_m: f64,
    pub(super) rate_mps: f64,
    pub(super) sin_elevation: f64,
    pub(super) risen_for_s: i64,
}

pub(super) struct Sky {
    pub(super) ecef_m: [f64; 3],
    up: [f64; 3],
}

impl Sky {
    pub(super) fn above(site: Site) -> Self {
        let (sin_lat, cos_lat) = site.latitude_deg.to_radians().sin_cos();
        let (sin_lon, cos_lon) = site.longitude_deg.to_radians().sin_cos();
        let up = [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat];
        let normal_m = EARTH_RADIUS_M / (1.0 - EARTH_ECCENTRICITY_SQUARED * sin_lat.powi(2)).sqrt();
        let mut ecef_m = up.map(|part| part * (normal_m + site.height_m));
        ecef_m[2] -= EARTH_ECCENTRICITY_SQUARED * normal_m * sin_lat;
        Self { ecef_m, up }
    }

    /// What is in view at `second`, counted from 1970.
    pub(super) fn sightings(
        &self,
        constellation: &Constellation,
        second: i64,
    ) -> impl Iterator<Item = Sighting> {
        (0..constellation.satellites).filter_map(move |slot| {
            let look = |second| self.look_at(constellation.position_m(slot, second));
            let (range_m, sin_elevation) = look(second);
            (sin_elevation >= ELEVATION_MASK).then(|| Sighting {
                satellite: Satellite { system: constellation.system, id: slot + 1 },
                range_m,
                rate_mps: (look(second + 1).0 - look(second - 1).0) / 2.0,
                sin_elevation,
                risen_for_s: second - rise_before(second, |then| look(then).1 >= ELEVATION_MASK),
            })
        })
    }

    /// The range, and the sine of the elevation.
    fn look_at(&self, target_m: [f64; 3]) -> (f64, f64) {
        let sight = [0, 1, 2].map(|axis| target_m[axis] - self.ecef_m[axis]);
        let along = |other: [f64; 3]| (0..3).map(|axis| sight[axis] * other[axis]).sum::<f64>();
        let range_m = along(sight).sqrt();
        (range_m, along(self.up) / range_m)
    }
}

impl Constellation {
    fn position_m(&self, slot: u8, second: i64) -> [f64; 3] {
        let elapsed_s = (second - ORIGIN_S) as f64;
        let node = TAU * f64::from(slot % self.planes) / f64::from(self.planes)
            + f64::from(self.system as u8)
            - EARTH_RAD_PER_S * elapsed_s;
        let anomaly = TAU * f64::from(slot) / f64::from(self.satellites)
            + (EARTH_GM / self.radius_m.powi(3)).sqrt() * elapsed_s;
        let ((sin_node, cos_node), (y, x)) = (node.sin_cos(), anomaly.sin_cos());
        let (sin_tilt, cos_tilt) = self.inclination_deg.to_radians().sin_cos();
        let unit = [
            x * cos_node - y * cos_tilt * sin_node,
            x * sin_node + y * cos_tilt * cos_node,
            y * sin_tilt,
        ];
        unit.map(|part| part * self.radius_m)
    }
}

/// The first second of the pass that is under way at `second`.
fn rise_before(second: i64, is_up: impl Fn(i64) -> bool) -> i64 {
    let mut up = second;
    // Halving from a step that is shorter than any time below the horizon.
    for step in (0..12).rev().map(|power| 1 << power) {
        while is_up(up - step) {
            up -= step;
        }
    }
    up
}
