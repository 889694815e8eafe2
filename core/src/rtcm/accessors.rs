//! What can be asked of any message.

use super::descriptor::utc_from_mjd;
use super::{Message, Observation, message_name};
use crate::gnss::System;
use crate::time::{Epoch, LeapSeconds, Timestamp};

impl Message {
    /// The time that observations or corrections are for.
    pub fn epoch(&self) -> Option<Epoch> {
        match self {
            Self::Msm(msm) => Some(msm.epoch()),
            Self::Legacy(legacy) => Some(legacy.epoch()),
            Self::Ssr(ssr) => ssr.correction().map(|_| ssr.epoch()),
            _ => None,
        }
    }

    /// Moves the message to `epoch`, rounded down to the second for SSR. Returns `false`, and
    /// changes nothing, if the message has no epoch or counts time on another
    /// [scale](Epoch::scale).
    pub fn set_epoch(&mut self, epoch: Epoch) -> bool {
        let same_scale = self.epoch().map(Epoch::scale) == Some(epoch.scale());
        match self {
            Self::Msm(msm) if same_scale => msm.set_epoch(epoch),
            Self::Legacy(legacy) if same_scale => legacy.time = epoch.millis(),
            Self::Ssr(ssr) if same_scale => ssr.time = epoch.millis() / 1000,
            _ => return false,
        }
        true
    }

    /// A full date and time, where the message has one that needs no hint: for dating a
    /// recording, as the `near` of [`Epoch::resolve`].
    ///
    /// 1013 and 1029 give the sender's clock, so prefer them. A Galileo or BeiDou ephemeris gives
    /// its reference time, which is usually within hours of that. It can be days old, or a week
    /// ahead just after the week's end, so take the median of several.
    pub fn date(&self, leaps: &LeapSeconds) -> Option<Timestamp> {
        match self {
            Self::SystemParameters(message) => utc_from_mjd(message.mjd, message.day_s),
            Self::Notice(message) => utc_from_mjd(message.mjd, message.day_s),
            Self::GalileoEphemeris(ephemeris) => ephemeris.reference_time(leaps),
            Self::BeidouEphemeris(ephemeris) => ephemeris.reference_time(leaps),
            _ => None,
        }
    }

    /// The system that the message is about.
    pub fn system(&self) -> Option<System> {
        match self {
            Self::Msm(msm) => Some(msm.system()),
            Self::Ssr(ssr) => ssr.system(),
            _ => message_name(self.number()?)?.system,
        }
    }

    /// The ID of the reference station that the message is from.
    pub fn station_id(&self) -> Option<u16> {
        Some(match self {
            Self::Msm(message) => message.header.station_id,
            Self::Legacy(message) => message.station_id,
            Self::StationPosition(message) => message.station_id,
            Self::Equipment(message) => message.station_id,
            Self::SystemParameters(message) => message.station_id,
            Self::Notice(message) => message.station_id,
            Self::PhysicalStation(message) => message.station_id,
            Self::GlonassBiases(message) => message.station_id,
            _ => return None,
        })
    }

    /// How many satellites have observations or corrections in the message.
    pub fn satellite_count(&self) -> Option<u8> {
        match self {
            Self::Msm(msm) => Some(msm.satellite_count()),
            Self::Legacy(legacy) => Some(legacy.satellite_count),
            Self::Ssr(ssr) => ssr.satellite_count(),
            _ => None,
        }
    }

    /// Whether more messages follow for the same epoch: of any system after observations, and of
    /// the same number after corrections.
    pub fn more_follow(&self) -> Option<bool> {
        match self {
            Self::Msm(msm) => Some(msm.header.more_follow),
            Self::Legacy(legacy) => Some(legacy.more_follow),
            Self::Ssr(ssr) => ssr.correction().map(|_| ssr.more_follow),
            _ => None,
        }
    }

    /// Calls `visit` for each observation in the message, if it has any.
    #[inline]
    pub fn for_each_observation(&self, visit: impl FnMut(Observation)) {
        match self {
            Self::Msm(msm) => msm.for_each_observation(visit),
            Self::Legacy(legacy) => legacy.observations().for_each(visit),
            _ => {}
        }
    }
}
