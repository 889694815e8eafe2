//! The transport layer: preamble, length, payload and CRC-24Q.

use crc::{CRC_24_LTE_A, Crc};

/// The longest payload that a frame's 10-bit length can announce.
pub const MAX_PAYLOAD_LEN: usize = 1023;
/// The longest frame, with its header and CRC.
pub const MAX_FRAME_LEN: usize = HEADER_LEN + MAX_PAYLOAD_LEN + CRC_LEN;

pub(super) const PREAMBLE: u8 = 0xD3;
pub(super) const HEADER_LEN: usize = 3;
const CRC_LEN: usize = 3;

// Sixteen tables are several times as fast as one, but take 16 KiB of a microcontroller's flash.
const CRC_TABLES: usize = if cfg!(target_os = "none") { 1 } else { 16 };
// CRC-24Q is listed in the CRC catalogue under the name of its other user.
static CRC_24Q: Crc<u32, crc::Table<CRC_TABLES>> =
    Crc::<u32, crc::Table<CRC_TABLES>>::new(&CRC_24_LTE_A);

/// One whole frame whose CRC has been checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a>(&'a [u8]);

/// Why some bytes are not a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FrameError {
    /// The first byte is not `0xD3`.
    #[error("no RTCM 3 preamble")]
    Preamble,
    /// There are more or fewer bytes than the header announces.
    #[error("the length differs from the header's")]
    Length,
    /// The frame was damaged.
    #[error("wrong CRC")]
    Crc,
}

impl<'a> Frame<'a> {
    pub(super) const PAYLOAD_START: usize = HEADER_LEN;

    /// Checks that `bytes` are exactly one frame.
    pub fn new_checked(bytes: &'a [u8]) -> Result<Self, FrameError> {
        if bytes.first() != Some(&PREAMBLE) {
            return Err(FrameError::Preamble);
        }
        if announced_len(bytes) != Some(bytes.len()) {
            return Err(FrameError::Length);
        }
        if crc_holds(bytes) { Ok(Self(bytes)) } else { Err(FrameError::Crc) }
    }

    /// Builds a frame in `buffer`. `fill` writes the payload into the zeroed space that it is
    /// lent, and returns the payload's length.
    ///
    /// # Panics
    ///
    /// If `fill` returns more than [`MAX_PAYLOAD_LEN`].
    pub fn build<E>(
        buffer: &'a mut [u8; MAX_FRAME_LEN],
        fill: impl FnOnce(&mut [u8]) -> Result<usize, E>,
    ) -> Result<Self, E> {
        let space = &mut buffer[HEADER_LEN..][..MAX_PAYLOAD_LEN];
        space.fill(0);
        let payload_len = fill(space)?;
        let frame = &mut buffer[..HEADER_LEN + payload_len + CRC_LEN];
        frame[0] = PREAMBLE;
        frame[1..HEADER_LEN].copy_from_slice(&(payload_len as u16).to_be_bytes());
        Ok(Self::seal(frame))
    }

    /// A copy in `buffer`, with whatever `edit` does to its payload and a new CRC.
    pub(super) fn edited(
        self,
        buffer: &mut [u8; MAX_FRAME_LEN],
        edit: impl FnOnce(&mut [u8]),
    ) -> Frame<'_> {
        let frame = &mut buffer[..self.0.len()];
        frame.copy_from_slice(self.0);
        edit(&mut frame[HEADER_LEN..self.0.len() - CRC_LEN]);
        Frame::seal(frame)
    }

    fn seal(frame: &'a mut [u8]) -> Self {
        let (body, crc) = frame.split_at_mut(frame.len() - CRC_LEN);
        crc.copy_from_slice(&CRC_24Q.checksum(body).to_be_bytes()[1..]);
        Self(frame)
    }

    pub(super) fn already_checked(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// The frame as it was sent.
    pub fn as_bytes(self) -> &'a [u8] {
        self.0
    }

    /// The message, without the frame's header and CRC.
    pub fn payload(self) -> &'a [u8] {
        &self.0[HEADER_LEN..self.0.len() - CRC_LEN]
    }

    /// The message number, or `None` for a filler frame, whose payload is too short to hold one.
    pub fn number(self) -> Option<u16> {
        self.payload().first_chunk().map(|&pair| u16::from_be_bytes(pair) >> 4)
    }
}

/// The length of the whole frame that starts `bytes`, once its header is there.
pub(super) fn announced_len(bytes: &[u8]) -> Option<usize> {
    let &[_, high, low] = bytes.first_chunk()?;
    Some(HEADER_LEN + (usize::from(u16::from_be_bytes([high, low])) & MAX_PAYLOAD_LEN) + CRC_LEN)
}

pub(super) fn crc_holds(frame: &[u8]) -> bool {
    let Some(&first) = frame.first_chunk() else { return CRC_24Q.checksum(frame) == 0 };
    // Leading zeros do not change this CRC. Padding the front to whole blocks of 16 spares the
    // slow tail that goes a byte at a time.
    let odd = frame.len() % 16;
    let mut digest = CRC_24Q.digest();
    digest.update(&u128::from_be_bytes(first).unbounded_shr(8 * (16 - odd as u32)).to_be_bytes());
    digest.update(&frame[odd..]);
    digest.finalize() == 0
}
