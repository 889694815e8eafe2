use core::fmt::{self, Write};
use core::time::Duration;

use heapless::String;

use crate::time::Timestamp;

/// An NMEA GGA sentence that tells a VRS or nearest-base mountpoint where we are. `Display`
/// writes it without the line end.
///
/// ```
/// use rtkmon_core::{ntrip::Gga, time::Timestamp};
///
/// let utc = Timestamp::from_millis(45_319_000);
/// let gga = Gga { latitude_deg: 48.1173, longitude_deg: -11.5, height_m: 545.4, utc };
/// assert!(gga.to_string().starts_with("$GPGGA,123519.00,4807.03800,N,01130.00000,W,1,12,"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gga {
    /// North of the equator.
    pub latitude_deg: f64,
    /// East of Greenwich.
    pub longitude_deg: f64,
    /// Above the ellipsoid.
    pub height_m: f64,
    /// The current time: some services refuse a stale sentence.
    pub utc: Timestamp,
}

impl Gga {
    /// How often to repeat the sentence. Some services drop a client that sends only one.
    pub const INTERVAL: Duration = Duration::from_secs(10);
}

impl fmt::Display for Gga {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let second = self.utc.as_millis().div_euclid(1000).rem_euclid(86_400);
        let mut body = String::<96>::new();
        write!(body, "GPGGA,{:02}{:02}{:02}.00,", second / 3600, second / 60 % 60, second % 60)?;
        write_angle(&mut body, self.latitude_deg, 2, ['N', 'S'])?;
        write_angle(&mut body, self.longitude_deg, 3, ['E', 'W'])?;
        // A fix with twelve satellites: some services ignore a sentence with none.
        write!(body, "1,12,1.0,{:.2},M,0.0,M,,", self.height_m)?;
        write!(f, "${body}*{:02X}", body.bytes().fold(0, |checksum, byte| checksum ^ byte))
    }
}

fn write_angle(out: &mut impl Write, degrees: f64, width: usize, sides: [char; 2]) -> fmt::Result {
    const PER_MINUTE: u64 = 100_000;
    // Rounding once, up front, keeps 59.999999' from printing as 60'.
    let steps = (degrees.abs() * 60.0 * PER_MINUTE as f64 + 0.5) as u64;
    let (minutes, fraction) = (steps / PER_MINUTE, steps % PER_MINUTE);
    let side = sides[usize::from(degrees < 0.0)];
    write!(out, "{:0width$}{:02}.{fraction:05},{side},", minutes / 60, minutes % 60)
}
