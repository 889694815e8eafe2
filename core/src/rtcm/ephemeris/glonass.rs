use crate::gnss::{Satellite, System};
use crate::rtcm::codec::{SignMagnitude, layout, pow2};
use crate::rtcm::observation::glonass_channel;

/// 2 to the power of `exponent` kilometres, in metres.
const fn kilometres(exponent: i64) -> f64 {
    pow2(exponent) * 1000.0
}

layout! {
    /// 1020: a GLONASS satellite's ephemeris, in PZ-90. Its times are of the Moscow day.
    pub struct GlonassEphemeris {
        number: u16 [12],
        id: u8 [6] => satellite {
            Satellite = |this| Satellite { system: System::Glonass, id: this.id }
        },
        channel: u8 [5] => glonass_channel { Option<i8> = |this| glonass_channel(this.channel) },
        almanac_healthy: bool [1],
        almanac_health_known: bool [1],
        p1: u8 [2],
        /// The start of the frame: five bits of hours, six of minutes and one of half a minute.
        tk: u16 [12] => tk_s {
            u32 = |this| {
                let tk = u32::from(this.tk);
                (tk >> 7) * 3600 + (tk >> 1 & 63) * 60 + (tk & 1) * 30
            }
        },
        /// The top bit of Bn.
        unhealthy: bool [1],
        p2: bool [1],
        tb: u8 [7] => tb_s(900.0),
        vx: SignMagnitude [24] => vx_mps(kilometres(-20)),
        x: SignMagnitude [27] => x_m(kilometres(-11)),
        ax: SignMagnitude [5] => ax_mps2(kilometres(-30)),
        vy: SignMagnitude [24] => vy_mps(kilometres(-20)),
        y: SignMagnitude [27] => y_m(kilometres(-11)),
        ay: SignMagnitude [5] => ay_mps2(kilometres(-30)),
        vz: SignMagnitude [24] => vz_mps(kilometres(-20)),
        z: SignMagnitude [27] => z_m(kilometres(-11)),
        az: SignMagnitude [5] => az_mps2(kilometres(-30)),
        p3: bool [1],
        gamma: SignMagnitude [11] => gamma_s_per_s(pow2(-40)),
        p: u8 [2],
        ln_third_string: bool [1],
        tau: SignMagnitude [22] => tau_s(pow2(-30)),
        delta_tau: SignMagnitude [5] => delta_tau_s(pow2(-30)),
        /// En.
        age_days: u8 [5],
        p4: bool [1],
        /// The accuracy index.
        ft: u8 [4],
        /// The day within the four-year period.
        nt: u16 [11],
        /// 1 for GLONASS-M.
        m: u8 [2],
        /// Whether the fields that follow mean anything.
        has_additional_data: bool [1],
        na: u16 [11],
        tau_c: SignMagnitude [32] => tau_c_s(pow2(-31)),
        /// The four-year period, counted from 1 in 1996.
        n4: u8 [5],
        tau_gps: SignMagnitude [22] => tau_gps_s(pow2(-30)),
        ln_fifth_string: bool [1],
        reserved: u8 [7],
    }
}
