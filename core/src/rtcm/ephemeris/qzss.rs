use super::semicircles;
use crate::gnss::{Satellite, System};
use crate::rtcm::codec::{layout, pow2};

layout! {
    /// 1044: a QZSS satellite's LNAV ephemeris.
    pub struct QzssEphemeris {
        number: u16 [12],
        id: u8 [4] => satellite {
            Satellite = |this| Satellite { system: System::Qzss, id: this.id }
        },
        toc: u16 [16] => toc_s(16.0),
        af2: i8 [8] => af2_s_per_s2(pow2(-55)),
        af1: i16 [16] => af1_s_per_s(pow2(-43)),
        af0: i32 [22] => af0_s(pow2(-31)),
        iode: u8 [8],
        crs: i16 [16] => crs_m(pow2(-5)),
        delta_n: i16 [16] => delta_n_rad_per_s(semicircles(-43)),
        m0: i32 [32] => m0_rad(semicircles(-31)),
        cuc: i16 [16] => cuc_rad(pow2(-29)),
        e: u32 [32] => eccentricity(pow2(-33)),
        cus: i16 [16] => cus_rad(pow2(-29)),
        sqrt_a: u32 [32] => sqrt_a_sqrt_m(pow2(-19)),
        toe: u16 [16] => toe_s(16.0),
        cic: i16 [16] => cic_rad(pow2(-29)),
        omega0: i32 [32] => omega0_rad(semicircles(-31)),
        cis: i16 [16] => cis_rad(pow2(-29)),
        i0: i32 [32] => i0_rad(semicircles(-31)),
        crc: i16 [16] => crc_m(pow2(-5)),
        omega: i32 [32] => omega_rad(semicircles(-31)),
        omega_dot: i32 [24] => omega_dot_rad_per_s(semicircles(-43)),
        idot: i16 [14] => idot_rad_per_s(semicircles(-43)),
        l2_codes: u8 [2],
        /// The GPS week, modulo 1,024.
        week: u16 [10],
        ura_index: u8 [4],
        /// One bit for each signal, 0 if it is well.
        health: u8 [6],
        tgd: i8 [8] => tgd_s(pow2(-31)),
        iodc: u16 [10],
        /// Whether the orbit is fitted over more than two hours.
        long_fit_interval: bool [1],
    }
}
