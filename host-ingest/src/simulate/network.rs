//! What there is to simulate.

use std::sync::Arc;
use std::time::Duration;

use rtkmon_core::time::LeapSeconds;

use super::{Fault, Replay};
use crate::config::Login;

/// Further numbered streams share these sites, and with them the work of encoding.
const NUMBERED_SITES: u32 = 100;

pub struct Network {
    pub stations: Vec<Station>,
    pub content: Content,
    /// Demanded for every stream, but not for the sourcetable.
    pub login: Option<Login>,
    pub leaps: LeapSeconds,
}

#[derive(Clone, Debug)]
pub struct Station {
    pub mountpoint: String,
    /// The sourcetable's identifier.
    pub name: String,
    pub site: Site,
    /// From an epoch to the sending of its frames.
    pub latency: Duration,
    pub fault: Option<Fault>,
}

/// A place on the WGS 84 ellipsoid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    pub latitude_deg: f64,
    pub longitude_deg: f64,
    pub height_m: f64,
}

pub enum Content {
    /// The same seed, site and second always give the same frames.
    Generated { msm_level: u8, seed: u64 },
    /// Every station plays this recording.
    Replayed(Arc<Replay>),
}

impl Network {
    /// Open to all, with generated MSM7.
    pub fn new(stations: Vec<Station>) -> Self {
        let content = Content::Generated { msm_level: 7, seed: 0 };
        Self { stations, content, login: None, leaps: LeapSeconds::default() }
    }

    /// Healthy stations from `SIM0001` on, with latencies from 0.1 s to 0.6 s.
    pub fn numbered(count: u32) -> Self {
        let station = |index: u32| Station {
            mountpoint: format!("SIM{:04}", index + 1),
            name: format!("Site {}", index % NUMBERED_SITES + 1),
            site: Site {
                latitude_deg: 48.0 + 0.5 * f64::from(index % NUMBERED_SITES / 10),
                longitude_deg: 7.0 + 0.75 * f64::from(index % 10),
                height_m: 200.0,
            },
            latency: Duration::from_millis(100 + u64::from(index) * 137 % 500),
            fault: None,
        };
        Self::new((0..count).map(station).collect())
    }

    /// A dozen fictional stations, of which four are in trouble within the first 20 s.
    pub fn demo() -> Self {
        let stations = [
            ("ALDR", "Alder Point", 55.74, 12.50, 180, None),
            ("BRAK", "Bracken Moor", 56.16, 10.20, 240, None),
            ("CAIR", "Cairn Hill", 57.05, 9.92, 310, None),
            ("DUNE", "Dune End", 55.49, 8.46, 270, Some(Fault::Late)),
            ("ELMS", "Elmstead", 55.40, 10.39, 150, None),
            ("FERN", "Fernhollow", 54.77, 11.87, 420, Some(Fault::Corrupt)),
            ("GULL", "Gull Rock", 55.10, 14.90, 520, Some(Fault::Drop)),
            ("HETH", "Heather Ridge", 56.36, 8.62, 210, None),
            ("IRON", "Iron Mill", 54.91, 9.79, 190, None),
            ("JUNI", "Juniper Bay", 57.59, 9.96, 350, Some(Fault::Offline)),
            ("KELP", "Kelp Sound", 55.68, 11.09, 230, None),
            ("LARK", "Lark Field", 56.41, 10.88, 290, None),
        ];
        let stations =
            stations.map(|(mountpoint, name, latitude_deg, longitude_deg, latency_ms, fault)| {
                Station {
                    mountpoint: mountpoint.to_owned(),
                    name: name.to_owned(),
                    site: Site { latitude_deg, longitude_deg, height_m: 60.0 },
                    latency: Duration::from_millis(latency_ms),
                    fault,
                }
            });
        Self::new(stations.into())
    }
}
