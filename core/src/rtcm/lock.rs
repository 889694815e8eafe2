/// How long a carrier has been tracked without a slip, as the indicator that was sent.
///
/// Indicators of different kinds do not compare. Their [`minimum_ms`](Self::minimum_ms) do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lock {
    /// DF402, of MSM2 to MSM5.
    Msm(u8),
    /// DF407, of MSM6 and MSM7.
    MsmExtended(u16),
    /// DF013 and its like, of 1001 to 1004 and 1009 to 1012.
    Legacy(u8),
}

impl Lock {
    /// The indicator as sent.
    pub const fn indicator(self) -> u16 {
        match self {
            Self::Msm(indicator) | Self::Legacy(indicator) => indicator as u16,
            Self::MsmExtended(indicator) => indicator,
        }
    }

    /// The shortest lock time that the indicator stands for, or `None` for a reserved value.
    pub const fn minimum_ms(self) -> Option<u32> {
        let indicator = self.indicator() as u32;
        Some(match self {
            Self::Msm(0) => 0,
            Self::Msm(1..=15) => 16 << indicator,
            Self::MsmExtended(0..64) => indicator,
            Self::MsmExtended(64..=704) => (32 + indicator % 32) << (indicator / 32 - 1),
            // The step doubles every 24 values.
            Self::Legacy(0..127) => (((24 + indicator % 24) << (indicator / 24)) - 24) * 1000,
            Self::Legacy(127) => 937_000,
            _ => return None,
        })
    }

    /// The DF402 for a lock time.
    pub fn msm(lock_ms: u32) -> Self {
        Self::Msm((lock_ms / 16).max(1).ilog2().min(15) as u8)
    }

    /// The DF407 for a lock time.
    pub fn msm_extended(lock_ms: u32) -> Self {
        let doublings = (lock_ms / 32).max(1).ilog2();
        Self::MsmExtended((32 * doublings + (lock_ms >> doublings)).min(704) as u16)
    }
}

#[cfg(test)]
mod tests {
    use super::Lock::{self, Legacy, Msm, MsmExtended};

    #[test]
    fn indicators_stand_for_the_standards_times() {
        let msm = [(0, 0), (1, 32), (15, 524_288)];
        let extended = [(63, 63), (64, 64), (65, 66), (96, 128), (703, 66_060_288), (704, 1 << 26)];
        let legacy_s = [(23, 23), (47, 70), (48, 72), (95, 352), (96, 360), (126, 936), (127, 937)];
        for (lock, ms) in (msm.map(|(i, ms)| (Msm(i), ms)).into_iter())
            .chain(extended.map(|(i, ms)| (MsmExtended(i), ms)))
            .chain(legacy_s.map(|(i, s)| (Legacy(i), s * 1000)))
        {
            assert_eq!(lock.minimum_ms(), Some(ms), "{lock:?}");
        }
        for reserved in [Msm(16), MsmExtended(705), Legacy(128)] {
            assert_eq!(reserved.minimum_ms(), None);
        }
    }

    #[test]
    fn a_time_gets_the_highest_indicator_that_it_has_reached() {
        for indicator in 1..=704 {
            let ms = MsmExtended(indicator).minimum_ms().unwrap();
            assert_eq!(Lock::msm_extended(ms), MsmExtended(indicator));
            assert_eq!(Lock::msm_extended(ms - 1), MsmExtended(indicator - 1));
        }
        for indicator in 1..=15 {
            let ms = Msm(indicator).minimum_ms().unwrap();
            assert_eq!((Lock::msm(ms - 1), Lock::msm(ms)), (Msm(indicator - 1), Msm(indicator)));
        }
        assert_eq!(
            (Lock::msm(u32::MAX), Lock::msm_extended(u32::MAX)),
            (Msm(15), MsmExtended(704))
        );
    }
}
