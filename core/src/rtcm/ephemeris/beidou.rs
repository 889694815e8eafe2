use super::{semicircles, utc_in_week};
use crate::gnss::{Satellite, System};
use crate::rtcm::codec::{layout, pow2};
use crate::time::{Epoch, LeapSeconds, Timestamp};

layout! {
    /// 1042: a BeiDou satellite's D1 or D2 ephemeris. Its times are BeiDou's own.
    pub struct BeidouEphemeris {
        number: u16 [12],
        id: u8 [6] => satellite {
            Satellite = |this| Satellite { system: System::Beidou, id: this.id }
        },
        /// The BeiDou week, counted from 2006.
        week: u16 [13],
        ura_index: u8 [4],
        idot: i16 [14] => idot_rad_per_s(semicircles(-43)),
        aode: u8 [5],
        toc: u32 [17] => toc_s(8.0),
        af2: i16 [11] => af2_s_per_s2(pow2(-66)),
        af1: i32 [22] => af1_s_per_s(pow2(-50)),
        af0: i32 [24] => af0_s(pow2(-33)),
        aodc: u8 [5],
        crs: i32 [18] => crs_m(pow2(-6)),
        delta_n: i16 [16] => delta_n_rad_per_s(semicircles(-43)),
        m0: i32 [32] => m0_rad(semicircles(-31)),
        cuc: i32 [18] => cuc_rad(pow2(-31)),
        e: u32 [32] => eccentricity(pow2(-33)),
        cus: i32 [18] => cus_rad(pow2(-31)),
        sqrt_a: u32 [32] => sqrt_a_sqrt_m(pow2(-19)),
        toe: u32 [17] => toe_s(8.0),
        cic: i32 [18] => cic_rad(pow2(-31)),
        omega0: i32 [32] => omega0_rad(semicircles(-31)),
        cis: i32 [18] => cis_rad(pow2(-31)),
        i0: i32 [32] => i0_rad(semicircles(-31)),
        crc: i32 [18] => crc_m(pow2(-6)),
        omega: i32 [32] => omega_rad(semicircles(-31)),
        omega_dot: i32 [24] => omega_dot_rad_per_s(semicircles(-43)),
        tgd1: i16 [10] => tgd1_s(1e-10),
        tgd2: i16 [10] => tgd2_s(1e-10),
        /// 0 if all is well.
        health: u8 [1],
    }
}

impl BeidouEphemeris {
    /// The reference time of the orbit, or `None` if the week is left at zero.
    pub fn reference_time(&self, leaps: &LeapSeconds) -> Option<Timestamp> {
        const FIRST_GPS_WEEK: u16 = 1356;
        let epoch = Epoch::Beidou { week_ms: (self.toe_s() * 1000.0) as u32 };
        utc_in_week(self.week.saturating_add(FIRST_GPS_WEEK), epoch, leaps)
            .filter(|_| self.week != 0)
    }
}
