//! Inputs that stand for a message's payload and the time at which it arrived.
//!
//! An input is two bytes that choose the number, one that says whether to lengthen the payload,
//! six of time, and the payload.

use std::mem::discriminant;
use std::sync::LazyLock;

use rtkmon_core::rtcm::{MAX_PAYLOAD_LEN, Message};
use rtkmon_core::time::Timestamp;

use crate::common::decode;

/// MSM and legacy observations.
pub static OBSERVATIONS: LazyLock<Decoders> = LazyLock::new(|| Decoders::new(true));
/// Every other number.
pub static OTHERS: LazyLock<Decoders> = LazyLock::new(|| Decoders::new(false));

/// Message numbers by decoder, so that one with a single number gets as many inputs as any other.
pub struct Decoders(Vec<Vec<u16>>);

impl Decoders {
    /// Asks the crate, so that a new decoder is fuzzed without being listed here.
    fn new(of_observations: bool) -> Self {
        let (mut kinds, mut numbers) = (Vec::new(), Vec::new());
        for number in 0..4096 {
            let mut payload = [0; MAX_PAYLOAD_LEN];
            set_number(&mut payload, number);
            let message = decode(&payload).expect("zeros suit every layout");
            if matches!(message, Message::Msm(_) | Message::Legacy(_)) != of_observations {
                continue;
            }
            match kinds.iter().position(|&kind| kind == discriminant(&message)) {
                Some(known) => Vec::push(&mut numbers[known], number),
                None => {
                    kinds.push(discriminant(&message));
                    numbers.push(vec![number]);
                }
            }
        }
        Self(numbers)
    }

    /// The payload that `input` stands for, and an arrival between 1970 and 2109.
    pub fn read(&self, input: &[u8]) -> Option<(Vec<u8>, Timestamp)> {
        let (&[high, low, lengthen, ref time @ ..], sent) = input.split_first_chunk::<9>()?;
        // Otherwise nearly every change to a mask or a count only makes the message short.
        let len = if lengthen % 2 == 1 { MAX_PAYLOAD_LEN } else { sent.len().min(MAX_PAYLOAD_LEN) };
        let mut payload: Vec<_> = sent.iter().copied().cycle().take(len).collect();
        set_number(&mut payload, self.number(u16::from_be_bytes([high, low])));
        let millis = time.iter().fold(0, |millis, &byte| millis << 8 | i64::from(byte));
        Some((payload, Timestamp::from_millis(millis % (1 << 42))))
    }

    /// The input that stands for `payload`, if `number` is one of these decoders'.
    pub fn seed(&self, number: u16, payload: &[u8]) -> Option<Vec<u8>> {
        // The last second before the leap second of 2016.
        let time = 1_483_228_799_000_u64.to_be_bytes();
        let choice = (0..=u16::MAX).find(|&choice| self.number(choice) == number)?;
        Some([&choice.to_be_bytes(), &time[1..], payload].concat())
    }

    fn number(&self, choice: u16) -> u16 {
        let (choice, decoders) = (usize::from(choice), self.0.len());
        let numbers = &self.0[choice % decoders];
        numbers[choice / decoders % numbers.len()]
    }
}

fn set_number(payload: &mut [u8], number: u16) {
    if let Some(start) = payload.first_chunk_mut() {
        *start = (number << 4 | u16::from_be_bytes(*start) & 0xF).to_be_bytes();
    }
}
