//! A row for each observation, however many messages carry it.

use std::collections::VecDeque;
use std::io::Write;
use std::time::{Duration, Instant};

use rtkmon_core::gnss::System;
use rtkmon_core::rtcm::{Observation, observation_rank};

use super::{Entry, columns};
use crate::clock;

pub(super) const HEADER: &str =
    "epoch,satellite,signal,pseudorange_m,phase_m,rate_mps,cn0_dbhz,lock_ms,half_cycle\n";
/// How many epochs wait for a finer message, counting each time scale's by itself.
const OPEN_EPOCHS: usize = 12;
/// How long they wait in a live stream.
const PATIENCE: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct Rows {
    /// Oldest first.
    open: VecDeque<Group>,
}

/// The observations of one epoch on one time scale.
struct Group {
    key: (System, u32),
    opened: Instant,
    label: [u8; 32],
    label_len: usize,
    /// For each satellite, a bit for each signal.
    seen: [[u32; 64]; System::ALL.len()],
    unwritten: Vec<(Observation, u8)>,
}

impl Rows {
    pub(super) fn add(&mut self, out: &mut Vec<u8>, entry: Entry) {
        let Ok(message) = entry.message else { return };
        let Some((rank, epoch)) = message.number().and_then(observation_rank).zip(message.epoch())
        else {
            return;
        };
        let key = (epoch.scale(), epoch.millis());
        let index = self.open.iter().rposition(|group| group.key == key).unwrap_or_else(|| {
            let closed = (self.open.len() == OPEN_EPOCHS).then(|| self.open.pop_front()).flatten();
            let room = closed.map(|mut group| {
                group.write(out);
                group.unwritten
            });
            self.open.push_back(Group::new(key, entry, room.unwrap_or_default()));
            self.open.len() - 1
        });
        let group = &mut self.open[index];
        message.for_each_observation(|observation| group.add(observation, rank));
    }

    /// Writes the epochs that have waited long enough. What repeats them later is dropped.
    pub(super) fn write_settled(&mut self, out: &mut Vec<u8>) {
        let settled = self.open.iter_mut().take_while(|group| group.opened.elapsed() >= PATIENCE);
        settled.for_each(|group| group.write(out));
    }

    pub(super) fn write_all(&mut self, out: &mut Vec<u8>) {
        self.open.iter_mut().for_each(|group| group.write(out));
    }
}

impl Group {
    fn new(key: (System, u32), entry: Entry, room: Vec<(Observation, u8)>) -> Self {
        let mut label = [0; 32];
        let mut rest = &mut label[..];
        let written = match entry.epoch {
            Some(utc) => write!(rest, "{:.3},", clock::calendar(utc)),
            None if entry.time.is_some() => write!(rest, ","),
            None => write!(rest, "{}.{:03},", key.1 / 1000, key.1 % 1000),
        };
        written.expect("any epoch fits");
        let label_len = 32 - rest.len();
        let seen = [[0; 64]; System::ALL.len()];
        Self { key, opened: Instant::now(), label, label_len, seen, unwritten: room }
    }

    #[inline]
    fn add(&mut self, new: Observation, rank: u8) {
        let seen =
            &mut self.seen[new.satellite.system as usize][usize::from(new.satellite.id % 64)];
        let bit = 1 << (new.signal.id % 32);
        if *seen & bit == 0 {
            *seen |= bit;
            return self.unwritten.push((new, rank));
        }
        let is_same =
            |old: &Observation| (old.satellite, old.signal) == (new.satellite, new.signal);
        let kept = self.unwritten.iter_mut().find(|(old, _)| is_same(old));
        if let Some(kept) = kept.filter(|kept| kept.1 < rank) {
            *kept = (new, rank);
        }
    }

    fn write(&mut self, out: &mut Vec<u8>) {
        for (observation, rank) in &self.unwritten {
            let supersedes = |(other, its_rank): &(Observation, u8)| {
                its_rank > rank && observation.is_vaguer_name_for(other)
            };
            if observation.has_vague_name() && self.unwritten.iter().any(supersedes) {
                continue;
            }
            columns::append(out, |line| {
                line.prefix(&self.label, self.label_len);
                line.observation(observation, |line, _| line.byte(b','));
                line.finish();
            });
        }
        self.unwritten.clear();
    }
}
