use super::semicircles;
use crate::gnss::{Satellite, System};
use crate::rtcm::codec::{layout, pow2};

layout! {
    /// 1041: a NavIC satellite's ephemeris.
    pub struct NavicEphemeris {
        number: u16 [12],
        id: u8 [6] => satellite {
            Satellite = |this| Satellite { system: System::Navic, id: this.id }
        },
        /// The week, modulo 1,024.
        week: u16 [10],
        af0: i32 [22] => af0_s(pow2(-31)),
        af1: i16 [16] => af1_s_per_s(pow2(-43)),
        af2: i8 [8] => af2_s_per_s2(pow2(-55)),
        ura_index: u8 [4],
        toc: u16 [16] => toc_s(16.0),
        tgd: i8 [8] => tgd_s(pow2(-31)),
        delta_n: i32 [22] => delta_n_rad_per_s(semicircles(-41)),
        iodec: u8 [8],
        reserved: u16 [10],
        l5_unhealthy: bool [1],
        s_unhealthy: bool [1],
        cuc: i16 [15] => cuc_rad(pow2(-28)),
        cus: i16 [15] => cus_rad(pow2(-28)),
        cic: i16 [15] => cic_rad(pow2(-28)),
        cis: i16 [15] => cis_rad(pow2(-28)),
        crc: i16 [15] => crc_m(pow2(-4)),
        crs: i16 [15] => crs_m(pow2(-4)),
        idot: i16 [14] => idot_rad_per_s(semicircles(-43)),
        m0: i32 [32] => m0_rad(semicircles(-31)),
        toe: u16 [16] => toe_s(16.0),
        e: u32 [32] => eccentricity(pow2(-33)),
        sqrt_a: u32 [32] => sqrt_a_sqrt_m(pow2(-19)),
        omega0: i32 [32] => omega0_rad(semicircles(-31)),
        omega: i32 [32] => omega_rad(semicircles(-31)),
        omega_dot: i32 [22] => omega_dot_rad_per_s(semicircles(-41)),
        i0: i32 [32] => i0_rad(semicircles(-31)),
        spare_after_idot: u8 [2],
        spare_after_i0: u8 [2],
    }
}
