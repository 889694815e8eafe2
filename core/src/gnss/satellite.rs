use core::fmt;

use serde::{Serialize, Serializer};

use super::System;

/// One satellite. It displays as in RINEX: `G07`, `S20`, `J01`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Satellite {
    /// The system it belongs to.
    pub system: System,
    /// Its place in an MSM's satellite mask, 1 to 64.
    pub id: u8,
}

impl Satellite {
    /// The number that follows the system's letter in RINEX.
    pub const fn rinex_number(self) -> u16 {
        self.id as u16 + if matches!(self.system, System::Sbas) { 19 } else { 0 }
    }

    /// The PRN, or the slot number for GLONASS.
    pub const fn prn(self) -> u16 {
        self.rinex_number()
            + match self.system {
                System::Sbas => 100,
                System::Qzss => 192,
                _ => 0,
            }
    }
}

impl fmt::Display for Satellite {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{:02}", self.system.letter(), self.rinex_number())
    }
}

impl Serialize for Satellite {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use std::string::ToString;

    use super::*;

    #[test]
    fn satellites_are_spelt_as_in_rinex() {
        for (system, id, name, prn) in [
            (System::Gps, 7, "G07", 7),
            (System::Sbas, 1, "S20", 120),
            (System::Qzss, 1, "J01", 193),
            (System::Beidou, 64, "C64", 64),
        ] {
            let satellite = Satellite { system, id };
            assert_eq!((satellite.to_string().as_str(), satellite.prn()), (name, prn));
        }
    }
}
