//! What a recording or a stream held.

use std::collections::BTreeMap;
use std::fmt;

use rtkmon_core::gnss::Signal;
use rtkmon_core::rtcm::{Message, message_name};
use rtkmon_core::time::Timestamp;

use super::Entry;
use crate::clock;

/// It displays as a summary of several lines.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    /// By number, malformed ones included.
    pub messages: BTreeMap<u16, u64>,
    pub fillers: u64,
    /// By number: frames with a good CRC whose payload is not what the number promises.
    pub malformed: BTreeMap<u16, u64>,
    /// Observations of signal IDs that have no RINEX code.
    pub unknown_signals: BTreeMap<Signal, u64>,
    pub crc_failures: u64,
    pub skipped_bytes: u64,
    /// Steps of more than ten minutes between a recording's epochs.
    pub time_jumps: u64,
    /// The earliest and the latest epoch with satellites, in UTC.
    pub span: Option<(Timestamp, Timestamp)>,
}

impl Counts {
    pub fn frames(&self) -> u64 {
        self.fillers + self.messages.values().sum::<u64>()
    }

    pub(super) fn add(&mut self, entry: Entry) {
        let Some(number) = entry.frame.number() else { return self.fillers += 1 };
        *self.messages.entry(number).or_default() += 1;
        // A receiver sends empty messages before its clock is set.
        let has_satellites =
            entry.message.as_ref().is_ok_and(|message| message.satellite_count() > Some(0));
        if let Some(epoch) = entry.epoch.filter(|_| has_satellites) {
            let (first, last) = self.span.unwrap_or((epoch, epoch));
            self.span = Some((first.min(epoch), last.max(epoch)));
        }
        match entry.message {
            Err(_) => *self.malformed.entry(number).or_default() += 1,
            Ok(Message::Msm(msm)) if msm.signals().any(|signal| signal.code().is_none()) => {
                msm.for_each_observation(|observation| {
                    if observation.signal.code().is_none() {
                        *self.unknown_signals.entry(observation.signal).or_default() += 1;
                    }
                });
            }
            Ok(_) => {}
        }
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (&number, count) in &self.messages {
            match message_name(number) {
                Some(name) => writeln!(f, "{count:>9}  {number:>4} {name}"),
                None => writeln!(f, "{count:>9}  {number:>4} unknown type"),
            }?;
        }
        let malformed = breakdown(&self.malformed, u16::to_string);
        let unknown = breakdown(&self.unknown_signals, |of| format!("{} ID {}", of.system, of.id));
        for (count, what, details) in [
            (self.messages.values().sum(), "messages in all", ""),
            (self.fillers, "filler frames", ""),
            (self.malformed.values().sum(), "malformed messages", &malformed),
            (self.unknown_signals.values().sum(), "observations of unknown signals", &unknown),
            (self.crc_failures, "CRC failures", ""),
            (self.skipped_bytes, "skipped bytes", ""),
        ] {
            writeln!(f, "{count:>9}  {what}{details}")?;
        }
        if self.time_jumps > 0 {
            writeln!(f, "{:>9}  jumps of over 10 minutes between epochs", self.time_jumps)?;
        }
        if let Some((first, last)) = self.span {
            writeln!(f, "Epochs from {} to {}", clock::calendar(first), clock::calendar(last))?;
        }
        Ok(())
    }
}

fn breakdown<K>(counts: &BTreeMap<K, u64>, name: impl Fn(&K) -> String) -> String {
    let parts: Vec<_> =
        counts.iter().map(|(key, count)| format!("{count} of {}", name(key))).collect();
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
}
