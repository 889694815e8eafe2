use core::fmt;

use serde::{Serialize, Serializer};

/// A satellite system. The order is that of their MSM numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum System {
    /// The United States' GPS.
    Gps,
    /// Russia's GLONASS.
    Glonass,
    /// The European Union's Galileo.
    Galileo,
    /// The geostationary augmentation systems: WAAS, EGNOS and others.
    Sbas,
    /// Japan's QZSS.
    Qzss,
    /// China's BeiDou.
    Beidou,
    /// India's NavIC, formerly IRNSS.
    Navic,
}

impl System {
    /// Every system, in order: `ALL[system as usize] == system`.
    pub const ALL: [Self; 7] = [
        Self::Gps,
        Self::Glonass,
        Self::Galileo,
        Self::Sbas,
        Self::Qzss,
        Self::Beidou,
        Self::Navic,
    ];

    /// The letter that RINEX puts before a satellite's number.
    pub const fn letter(self) -> char {
        ['G', 'R', 'E', 'S', 'J', 'C', 'I'][self as usize]
    }

    /// The name as its operator spells it.
    pub const fn name(self) -> &'static str {
        ["GPS", "GLONASS", "Galileo", "SBAS", "QZSS", "BeiDou", "NavIC"][self as usize]
    }
}

impl fmt::Display for System {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for System {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
