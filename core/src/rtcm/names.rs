//! What message numbers are called.

use core::fmt;

use super::ssr::classify;
use super::{Correction, Msm};
use crate::gnss::System::{self, Beidou, Galileo, Glonass, Gps, Navic, Qzss, Sbas};

/// A message number's name. It displays as `GPS MSM7` or `station position`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MessageName {
    /// The system that all messages of the number are about.
    pub system: Option<System>,
    /// What they hold.
    pub content: &'static str,
}

impl fmt::Display for MessageName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(system) = self.system {
            write!(formatter, "{system} ")?;
        }
        formatter.write_str(self.content)
    }
}

/// The name of a message number, whether or not its layout is decoded.
///
/// ```
/// use rtkmon_core::rtcm::message_name;
///
/// assert_eq!(message_name(1127).unwrap().to_string(), "BeiDou MSM7");
/// assert_eq!(message_name(1266).unwrap().to_string(), "GLONASS SSR phase biases");
/// assert_eq!(message_name(999), None);
/// ```
pub fn message_name(number: u16) -> Option<MessageName> {
    if let Some((system, level)) = Msm::kind_of(number) {
        let content =
            ["MSM1", "MSM2", "MSM3", "MSM4", "MSM5", "MSM6", "MSM7"][usize::from(level - 1)];
        return Some(MessageName { system: Some(system), content });
    }
    if let Some((correction, system)) = classify(number, None) {
        return Some(MessageName { system, content: ssr_content(correction) });
    }
    Some(MessageName { system: system(number), content: content(number)? })
}

fn ssr_content(correction: Correction) -> &'static str {
    match correction {
        Correction::Orbit => "SSR orbits",
        Correction::Clock => "SSR clocks",
        Correction::OrbitAndClock => "SSR orbits and clocks",
        Correction::HighRateClock => "SSR high-rate clocks",
        Correction::CodeBias => "SSR code biases",
        Correction::PhaseBias => "SSR phase biases",
        Correction::Accuracy => "SSR accuracy",
        Correction::Ionosphere => "SSR ionosphere",
    }
}

fn system(number: u16) -> Option<System> {
    Some(match number {
        1001..=1004 | 1015..=1017 | 1019 | 1030 | 1034 => Gps,
        1009..=1012 | 1020 | 1031 | 1035 | 1037..=1039 | 1230 => Glonass,
        1045 | 1046 | 1304 => Galileo,
        1043 => Sbas,
        1044 | 1305 => Qzss,
        63 | 1042 | 1303 => Beidou,
        1041 => Navic,
        _ => return None,
    })
}

fn content(number: u16) -> Option<&'static str> {
    Some(match number {
        63 => "ephemeris (draft)",
        1001 | 1009 => "L1 observations",
        1002 | 1010 => "extended L1",
        1003 | 1011 => "L1 and L2 observations",
        1004 | 1012 => "extended L1 and L2",
        1005 => "station position",
        1006 => "station position and antenna height",
        1007 => "antenna",
        1008 => "antenna and serial number",
        1013 => "system parameters",
        1014 => "network auxiliary station",
        1015 | 1037 => "ionospheric correction differences",
        1016 | 1038 => "geometric correction differences",
        1017 | 1039 => "combined correction differences",
        1019 | 1020 | 1041..=1044 => "ephemeris",
        1021 => "Helmert or abridged Molodensky transformation",
        1022 => "Molodensky-Badekas transformation",
        1023 => "residuals on an ellipsoidal grid",
        1024 => "residuals on a plane grid",
        1025 => "projection",
        1026 => "Lambert conformal conic projection",
        1027 => "oblique Mercator projection",
        1029 => "text",
        1030 | 1031 | 1303..=1305 => "network residuals",
        1032 => "physical station position",
        1033 => "receiver and antenna",
        1034 | 1035 => "FKP gradients",
        1045 => "F/NAV ephemeris",
        1046 => "I/NAV ephemeris",
        1230 => "code-phase biases",
        1300 => "service CRS",
        1301 => "15-parameter transformation",
        1302 => "RTCM CRS",
        4072 => "proprietary (u-blox)",
        4076 => "IGS SSR",
        4094 => "proprietary (Trimble)",
        4001..=4095 => "proprietary",
        _ => return None,
    })
}
