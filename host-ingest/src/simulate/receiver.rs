//! A reference station's receiver, whose output depends on nothing but the time and a seed.

use fastrand::Rng;
use rtkmon_core::gnss::{Signal, System};
use rtkmon_core::rtcm::{
    EncodeError, Equipment, MAX_FRAME_LEN, Measurement, Message, Msm, StationPosition, Text,
};
use rtkmon_core::time::{Epoch, LeapSeconds, Timestamp};

use super::Site;
use super::sky::{CONSTELLATIONS, Constellation, Sighting, Sky};

const DESCRIPTION_INTERVAL_S: i64 = 10;
const ANTENNA_HEIGHT_M: f64 = 0.1;

pub(super) struct Receiver {
    station_id: u16,
    sky: Sky,
    msm_level: u8,
    seed: u64,
}

impl Receiver {
    pub(super) fn new(station_id: u16, site: Site, msm_level: u8, seed: u64) -> Self {
        let seed = Rng::with_seed(seed).u64(..) ^ u64::from(station_id) << 40;
        Self { station_id, sky: Sky::above(site), msm_level, seed }
    }

    /// Each message number, with its interval in seconds.
    pub(super) fn schedule(&self) -> Vec<(u16, Option<i64>)> {
        let observations = (CONSTELLATIONS.iter())
            .map(|each| (1070 + 10 * each.system as u16 + u16::from(self.msm_level), Some(1)));
        let descriptions = [1006, 1033].map(|number| (number, Some(DESCRIPTION_INTERVAL_S)));
        descriptions.into_iter().chain(observations).collect()
    }

    pub(super) fn frames(
        &self,
        utc: Timestamp,
        leaps: &LeapSeconds,
    ) -> Result<Vec<u8>, EncodeError> {
        let second = utc.as_millis() / 1000;
        let mut noise = Rng::with_seed(self.seed ^ second as u64);
        let mut messages = Vec::new();
        for (index, constellation) in CONSTELLATIONS.iter().enumerate() {
            let mut measurements = Vec::new();
            for sighting in self.sky.sightings(constellation, second) {
                measurements.extend(measure(constellation, &sighting, &mut noise));
            }
            let epoch = Epoch::at(constellation.system, utc, leaps);
            let mut msm =
                Msm::from_measurements(constellation.system, self.msm_level, epoch, &measurements)?;
            msm.header.station_id = self.station_id;
            msm.header.more_follow = index + 1 < CONSTELLATIONS.len();
            msm.header.clock_steering = 1;
            messages.push(Message::Msm(msm));
        }
        if second % DESCRIPTION_INTERVAL_S == 0 {
            messages.extend(self.description());
        }
        let (mut frames, mut buffer) = (Vec::new(), [0; MAX_FRAME_LEN]);
        for message in messages {
            frames.extend(message.encode(&mut buffer)?.as_bytes());
        }
        Ok(frames)
    }

    fn description(&self) -> [Message; 2] {
        let mut position =
            StationPosition::new(self.station_id, self.sky.ecef_m, Some(ANTENNA_HEIGHT_M));
        (position.gps, position.glonass, position.galileo) = (true, true, true);
        let serial = Text::new(&format!("{:04}", self.station_id));
        let equipment = Equipment {
            number: 1033,
            station_id: self.station_id,
            antenna: Text::new("ADVNULLANTENNA  NONE").unwrap_or_default(),
            antenna_setup_id: 0,
            antenna_serial: serial.clone(),
            receiver: Text::new("RTKMON SIMULATOR"),
            receiver_firmware: Text::new(env!("CARGO_PKG_VERSION")),
            receiver_serial: serial,
        };
        [Message::StationPosition(position), Message::Equipment(equipment)]
    }
}

fn measure(
    constellation: &Constellation,
    sighting: &Sighting,
    noise: &mut Rng,
) -> impl Iterator<Item = Measurement> {
    let &Sighting { satellite, range_m, rate_mps, sin_elevation, risen_for_s } = sighting;
    let signals = constellation
        .signals
        .iter()
        .filter_map(move |code| Signal::from_code(satellite.system, code));
    signals.zip(0_u8..).map(move |(signal, band)| {
        let mut scatter = |size: f64| size * (noise.f64() - noise.f64()) / sin_elevation.sqrt();
        let ambiguity_m = f64::from(satellite.id) - 7.0 * f64::from(band);
        Measurement {
            pseudorange_m: Some(range_m + 1.5 * f64::from(band) + scatter(0.4)),
            phase_m: Some(range_m + ambiguity_m + scatter(0.003)),
            rate_mps: Some(rate_mps + scatter(0.01)),
            cn0_dbhz: Some(34.0 + 17.0 * sin_elevation - 1.5 * f64::from(band) + scatter(0.5)),
            lock_ms: (risen_for_s * 1000) as u32,
            glonass_channel: (satellite.system == System::Glonass)
                .then_some((satellite.id % 14) as i8 - 7),
            ..Measurement::new(satellite, signal)
        }
    })
}
