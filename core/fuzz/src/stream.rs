//! Inputs that stand for a byte stream and the way it is split.

use crc::{CRC_24_LTE_A, Crc};

/// How many bytes at the front of an input choose the split.
pub const SPLIT_LEN: usize = 4;

static CRC_24Q: Crc<u32> = Crc::<u32>::new(&CRC_24_LTE_A);

pub struct Stream {
    split: [u8; SPLIT_LEN],
    pub bytes: Vec<u8>,
}

impl Stream {
    /// A fuzzer cannot guess a CRC, so a candidate frame whose CRC is zero is given the right one.
    pub fn new(input: &[u8]) -> Option<Self> {
        let (&split, bytes) = input.split_first_chunk()?;
        let mut bytes = bytes.to_vec();
        // Backwards, so that a frame inside another leaves both valid.
        for start in (0..bytes.len()).rev() {
            if let Some(len) = candidate(&bytes[start..]).map(<[u8]>::len)
                && let (body, crc @ [0, 0, 0]) = bytes[start..][..len].split_at_mut(len - 3)
            {
                crc.copy_from_slice(&CRC_24Q.checksum(body).to_be_bytes()[1..]);
            }
        }
        Some(Self { split, bytes })
    }

    /// Pieces from empty to twice the longest frame.
    pub fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        let lens = self.split.map(usize::from).map(|n| if n < 128 { n } else { (n - 127) * 16 });
        // The single byte makes progress when all the others are empty.
        let mut lens = lens.into_iter().chain([1]).cycle();
        let mut rest = &self.bytes[..];
        std::iter::from_fn(move || {
            let len = lens.next().filter(|_| !rest.is_empty())?;
            rest.split_off(..len.min(rest.len()))
        })
    }
}

/// Whether `bytes` start with a frame, judged without the crate under test.
pub fn starts_with_frame(bytes: &[u8]) -> bool {
    candidate(bytes).is_some_and(|frame| CRC_24Q.checksum(frame) == 0)
}

fn candidate(bytes: &[u8]) -> Option<&[u8]> {
    let &[0xD3, high, low, ..] = bytes else { return None };
    bytes.get(..usize::from(u16::from_be_bytes([high & 3, low])) + 6)
}
