use core::fmt;

use serde::{Serialize, Serializer};

use super::System;

/// RINEX codes by system and signal ID, three columns each. `*` marks a provisional one.
#[rustfmt::skip]
const CODES: [&str; System::ALL.len()] = [
//   1  2  3  4  5  6  7  8  9  10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    ".  1C 1P 1W .  .  .  2C 2P 2W .  .  .  .  2S 2L 2X .  .  .  .  5I 5Q 5X .  .  .  .  .  1S 1L 1X ",
    ".  1C 1P .  .  .  .  2C 2P 4A*4B*4X*6A*6B*6X*3I*3Q*3X*.  .  .  .  .  .  .  .  .  .  .  .  .  .  ",
    ".  1C 1A 1B 1X 1Z .  6C 6A 6B 6X 6Z .  7I 7Q 7X .  8I 8Q 8X .  5I 5Q 5X .  .  .  .  .  .  .  .  ",
    ".  1C .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  5I 5Q 5X .  .  .  .  .  .  .  .  ",
    ".  1C 1E*.  1E*1Z*1B*.  6S 6L 6X 6E*6Z*.  2S 2L 2X .  .  .  .  5I 5Q 5X 5D*5P*5Z*.  .  1S 1L 1X ",
    ".  2I 2Q 2X 1S*1L*1Z*6I 6Q 6X 6D*6P*6Z*7I 7Q 7X .  8D*8P*8X*.  5D 5P 5X 7D 7P*7Z*.  .  1D 1P 1X ",
    ".  1D*1P*1X*.  .  .  9A 9B*9C*9X*.  .  .  .  .  .  .  .  .  .  5A 5B*5C*5X*.  .  .  .  .  .  .  ",
];

/// One signal of a system. It displays as its RINEX code, `1C`, or as `?19` where it has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signal {
    /// The system that sends it.
    pub system: System,
    /// Its place in an MSM's signal mask, 1 to 32.
    pub id: u8,
}

impl Signal {
    /// The signal of `system` that has this RINEX code.
    pub fn from_code(system: System, code: &str) -> Option<Self> {
        (1..=32).map(|id| Self { system, id }).find(|signal| signal.code() == Some(code))
    }

    /// The RINEX band and attribute, such as `1C`.
    pub fn code(self) -> Option<&'static str> {
        self.entry().map(|entry| &entry[..2])
    }

    /// Whether the code rests on one implementation's choice, which others lack or dispute.
    pub fn is_provisional(self) -> bool {
        self.entry().is_some_and(|entry| entry.ends_with('*'))
    }

    /// The carrier frequency. GLONASS G1 and G2 need the satellite's channel, -7 to 6.
    pub fn frequency_hz(self, glonass_channel: Option<i8>) -> Option<f64> {
        let khz = match (self.system, self.code()?.as_bytes()[0]) {
            (System::Glonass, b'1') => 1_602_000.0 + 562.5 * f64::from(glonass_channel?),
            (System::Glonass, b'2') => 1_246_000.0 + 437.5 * f64::from(glonass_channel?),
            (System::Glonass, b'3') => 1_202_025.0,
            (System::Glonass, b'4') => 1_600_995.0,
            (System::Glonass, b'6') => 1_248_060.0,
            (System::Beidou, b'2') => 1_561_098.0,
            (System::Beidou, b'6') => 1_268_520.0,
            (_, b'1') => 1_575_420.0,
            (_, b'2') => 1_227_600.0,
            (_, b'5') => 1_176_450.0,
            (_, b'6') => 1_278_750.0,
            (_, b'7') => 1_207_140.0,
            (_, b'8') => 1_191_795.0,
            (_, b'9') => 2_492_028.0,
            _ => return None,
        };
        Some(khz * 1000.0)
    }

    /// The carrier's wavelength, on the same terms as its frequency.
    pub fn wavelength_m(self, glonass_channel: Option<i8>) -> Option<f64> {
        Some(super::METRES_PER_MS * 1000.0 / self.frequency_hz(glonass_channel)?)
    }

    fn entry(self) -> Option<&'static str> {
        let start = usize::from(self.id.checked_sub(1)?) * 3;
        CODES[self.system as usize].get(start..start + 3).filter(|entry| !entry.starts_with('.'))
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.code() {
            Some(code) => formatter.write_str(code),
            None => write!(formatter, "?{}", self.id),
        }
    }
}

impl Serialize for Signal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use std::string::ToString;

    use super::*;

    #[test]
    fn an_unknown_id_is_shown_as_such() {
        for (id, shown) in [(2, "1C"), (32, "1X"), (19, "?19"), (0, "?0"), (33, "?33")] {
            assert_eq!(Signal { system: System::Gps, id }.to_string(), shown);
        }
    }

    #[test]
    fn disputed_codes_are_marked() {
        let disputed = Signal { system: System::Glonass, id: 18 };
        assert_eq!((disputed.code(), disputed.is_provisional()), (Some("3X"), true));
        assert!(!Signal { system: System::Beidou, id: 25 }.is_provisional());
    }

    #[test]
    fn a_band_number_means_what_its_system_says() {
        for (system, code, channel, hz) in [
            (System::Gps, "2W", None, Some(1227.6e6)),
            (System::Beidou, "2I", None, Some(1561.098e6)),
            (System::Galileo, "6C", None, Some(1278.75e6)),
            (System::Beidou, "6I", None, Some(1268.52e6)),
            (System::Glonass, "1C", Some(-7), Some(1598.0625e6)),
            (System::Glonass, "2P", Some(6), Some(1248.625e6)),
            (System::Glonass, "1C", None, None),
        ] {
            assert_eq!(Signal::from_code(system, code).unwrap().frequency_hz(channel), hz);
        }
    }

    #[test]
    fn every_code_has_a_frequency() {
        for system in System::ALL {
            for signal in (1..=32).map(|id| Signal { system, id }) {
                assert_eq!(signal.frequency_hz(Some(0)).is_some(), signal.code().is_some());
            }
        }
    }
}
