use super::{semicircles, utc_in_week};
use crate::gnss::{Satellite, System};
use crate::rtcm::codec::{layout, pow2};
use crate::time::{Epoch, LeapSeconds, Timestamp};

layout! {
    /// 1045 and 1046: a Galileo satellite's F/NAV or I/NAV ephemeris.
    pub struct GalileoEphemeris {
        number: u16 [12],
        id: u8 [6] => satellite {
            Satellite = |this| Satellite { system: System::Galileo, id: this.id }
        },
        /// The Galileo week, which is the GPS week less 1,024.
        week: u16 [12],
        iodnav: u16 [10],
        sisa_index: u8 [8],
        idot: i16 [14] => idot_rad_per_s(semicircles(-43)),
        toc: u16 [14] => toc_s(60.0),
        af2: i8 [6] => af2_s_per_s2(pow2(-59)),
        af1: i32 [21] => af1_s_per_s(pow2(-46)),
        af0: i32 [31] => af0_s(pow2(-34)),
        crs: i16 [16] => crs_m(pow2(-5)),
        delta_n: i16 [16] => delta_n_rad_per_s(semicircles(-43)),
        m0: i32 [32] => m0_rad(semicircles(-31)),
        cuc: i16 [16] => cuc_rad(pow2(-29)),
        e: u32 [32] => eccentricity(pow2(-33)),
        cus: i16 [16] => cus_rad(pow2(-29)),
        sqrt_a: u32 [32] => sqrt_a_sqrt_m(pow2(-19)),
        toe: u16 [14] => toe_s(60.0),
        cic: i16 [16] => cic_rad(pow2(-29)),
        omega0: i32 [32] => omega0_rad(semicircles(-31)),
        cis: i16 [16] => cis_rad(pow2(-29)),
        i0: i32 [32] => i0_rad(semicircles(-31)),
        crc: i16 [16] => crc_m(pow2(-5)),
        omega: i32 [32] => omega_rad(semicircles(-31)),
        omega_dot: i32 [24] => omega_dot_rad_per_s(semicircles(-43)),
        bgd_e5a: i16 [10] => bgd_e5a_s(pow2(-32)),
        bgd_e5b: Option<i16> [10, if number == 1046] => bgd_e5b_s(pow2(-32), if sent),
        e5a_health: Option<u8> [2, if number == 1045],
        e5a_data_invalid: Option<bool> [1, if number == 1045],
        e5b_health: Option<u8> [2, if number == 1046],
        e5b_data_invalid: Option<bool> [1, if number == 1046],
        e1b_health: Option<u8> [2, if number == 1046],
        e1b_data_invalid: Option<bool> [1, if number == 1046],
        reserved: u8 [if number == 1045 { 7 } else { 2 }],
    }
}

impl GalileoEphemeris {
    /// The reference time of the orbit, or `None` if the week is left at zero.
    pub fn reference_time(&self, leaps: &LeapSeconds) -> Option<Timestamp> {
        const FIRST_GPS_WEEK: u16 = 1024;
        let epoch = Epoch::Gps { week_ms: (self.toe_s() * 1000.0) as u32 };
        utc_in_week(self.week.saturating_add(FIRST_GPS_WEEK), epoch, leaps)
            .filter(|_| self.week != 0)
    }
}
