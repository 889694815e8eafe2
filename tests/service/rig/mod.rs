mod caster;
mod frames;
mod postgres;
mod service;
mod tls;

use std::fmt::Debug;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub(crate) use self::caster::{Caster, Flow, GREETING, Visit, hold, unused_port};
pub(crate) use self::frames::{encode, msm, now_ms, numbered};
pub(crate) use self::postgres::Postgres;
pub(crate) use self::service::{Site, signal};
pub(crate) use self::tls::Authority;

/// Only reached when a test fails, so it can be generous to a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub(crate) fn eventually<T: PartialEq<U> + Debug, U: Debug>(
    mut actual: impl FnMut() -> T,
    expected: U,
) {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let value = actual();
        if value == expected {
            return;
        }
        assert!(Instant::now() < deadline, "still {value:#?}\nexpected {expected:#?}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub(crate) fn repository(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub(crate) fn recordings() -> PathBuf {
    PathBuf::from(std::env::var("RTKMON_SHARED").unwrap()).join("data/rtcm")
}
