//! Messages in which a station describes its equipment and its service.

use heapless::Vec;

use super::codec::{Text, layout, valid};
use crate::time::{DAY_MS, GPS_ORIGIN_MS, Timestamp};

layout! {
    /// 1007, 1008 and 1033: the antenna, and in 1033 the receiver.
    pub struct Equipment {
        number: u16 [12],
        /// The reference station's ID.
        station_id: u16 [12],
        /// The antenna's model and radome, as the IGS names them.
        antenna: Text [8],
        /// 0 for the standard IGS model. The operator raises it when the setup changes.
        antenna_setup_id: u8 [8],
        antenna_serial: Option<Text> [8, if number != 1007],
        /// The receiver's model.
        receiver: Option<Text> [8, if number == 1033],
        receiver_firmware: Option<Text> [8, if number == 1033],
        receiver_serial: Option<Text> [8, if number == 1033],
    }
}

layout! {
    /// 1013: the date, and which messages the station sends how often.
    pub struct SystemParameters {
        number: u16 [12],
        /// The reference station's ID.
        station_id: u16 [12],
        /// The Modified Julian Day.
        mjd: u16 [16],
        /// Seconds of the UTC day.
        day_s: u32 [17],
        announcement_count: u8 [5],
        leap_seconds: u8 [8] => gps_minus_utc_s { Option<u8> = |this| valid(this.leap_seconds, 255) },
        announcements: Vec<Announcement, 31> [announcement_count.into()],
    }
}

layout! {
    /// One message that a station says it sends.
    pub struct Announcement {
        number: u16 [12],
        /// Whether it is sent on a schedule.
        synchronous: bool [1],
        interval: u16 [16] => interval_s(0.1),
    }
}

layout! {
    /// 1029: a line of text for people.
    pub struct Notice {
        number: u16 [12],
        /// The reference station's ID.
        station_id: u16 [12],
        /// The Modified Julian Day.
        mjd: u16 [16],
        /// Seconds of the UTC day.
        day_s: u32 [17],
        /// How many characters the sender counts in the text.
        character_count: u8 [7],
        text: Text [8],
    }
}

/// `None` for the zeros of a receiver that does not know the date yet.
pub(super) fn utc_from_mjd(mjd: u16, day_s: u32) -> Option<Timestamp> {
    const MJD_OF_1970: i64 = 40_587;
    let ms = (i64::from(mjd) - MJD_OF_1970) * DAY_MS + i64::from(day_s) * 1000;
    (ms >= GPS_ORIGIN_MS + DAY_MS && day_s <= 86_400).then_some(Timestamp::from_millis(ms))
}
