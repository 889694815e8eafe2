//! Messages that describe the reference station.

use super::codec::{layout, round};

/// The unit of coordinates and heights.
const TENTH_MM: f64 = 0.0001;

layout! {
    /// 1005 and 1006: where the antenna reference point is.
    pub struct StationPosition {
        number: u16 [12],
        /// The reference station's ID.
        station_id: u16 [12],
        /// Reserved for the year of the ITRF realization.
        itrf_year: u8 [6],
        /// Whether the station claims to serve GPS.
        gps: bool [1],
        /// Whether the station claims to serve GLONASS.
        glonass: bool [1],
        /// Whether the station claims to serve Galileo.
        galileo: bool [1],
        /// Whether the station is computed, as a VRS is.
        non_physical: bool [1],
        x: i64 [38] => ecef_x_m(TENTH_MM),
        /// Whether all observations are made at the same instant.
        single_oscillator: bool [1],
        reserved: u8 [1],
        y: i64 [38] => ecef_y_m(TENTH_MM),
        /// Whether quarter-cycle shifts are corrected. 0: unknown, 1: yes, 2: no.
        quarter_cycle: u8 [2],
        z: i64 [38] => ecef_z_m(TENTH_MM),
        /// The reference point's height above the marker. The coordinates already include it.
        antenna_height: Option<u16> [16, if number == 1006] => antenna_height_m(TENTH_MM, if sent),
    }
}

impl StationPosition {
    /// A 1006 if there is an antenna height, else a 1005, with no flag set. The height is held
    /// to the field's 0 to 6.5535 m.
    pub fn new(station_id: u16, ecef_m: [f64; 3], antenna_height_m: Option<f64>) -> Self {
        let [x, y, z] = ecef_m.map(|metres| round(metres / TENTH_MM));
        let antenna_height =
            antenna_height_m.map(|metres| round(metres / TENTH_MM).clamp(0, 0xFFFF) as u16);
        let number = if antenna_height.is_some() { 1006 } else { 1005 };
        Self { number, station_id, x, y, z, antenna_height, ..Self::default() }
    }

    /// The Earth-centred, Earth-fixed X, Y and Z.
    pub fn ecef_m(&self) -> [f64; 3] {
        [self.ecef_x_m(), self.ecef_y_m(), self.ecef_z_m()]
    }
}

layout! {
    /// 1032: the real station behind a computed one.
    pub struct PhysicalStation {
        number: u16 [12],
        /// The computed station's ID.
        station_id: u16 [12],
        physical_station_id: u16 [12],
        /// Reserved for the year of the ITRF realization.
        itrf_year: u8 [6],
        x: i64 [38] => ecef_x_m(TENTH_MM),
        y: i64 [38] => ecef_y_m(TENTH_MM),
        z: i64 [38] => ecef_z_m(TENTH_MM),
    }
}

layout! {
    /// 1230: the receiver's GLONASS code-phase biases.
    pub struct GlonassBiases {
        number: u16 [12],
        /// The reference station's ID.
        station_id: u16 [12],
        /// Whether code and phase are already aligned to the same instant.
        aligned: bool [1],
        reserved: u8 [3],
        /// Which of the four biases follow.
        mask: u8 [4],
        l1_ca: Option<i16> [16, if mask & 8 != 0] => l1_ca_bias_m(0.02, unless i16::MIN),
        l1_p: Option<i16> [16, if mask & 4 != 0] => l1_p_bias_m(0.02, unless i16::MIN),
        l2_ca: Option<i16> [16, if mask & 2 != 0] => l2_ca_bias_m(0.02, unless i16::MIN),
        l2_p: Option<i16> [16, if mask & 1 != 0] => l2_p_bias_m(0.02, unless i16::MIN),
    }
}
