use super::Integer;
use crate::rtcm::{DecodeError, Frame};

/// The bits that a load from any bit position is sure to hold.
const LOAD_BITS: usize = 57;

/// Reads a payload's fields, most significant bit first.
///
/// No read fails or panics. One past the end gives a meaningless value, and `finish` reports it,
/// so the length is checked once per message and not once per field.
pub(in crate::rtcm) struct Reader<'a> {
    /// The whole frame. With a message number in it, that is at least the 8 bytes of one load.
    bytes: &'a [u8],
    /// In bits.
    position: usize,
    /// The payload's, in bytes.
    end: usize,
    pub(in crate::rtcm) number: u16,
}

impl<'a> Reader<'a> {
    /// `None` for a filler frame.
    #[inline]
    pub(in crate::rtcm) fn new(frame: Frame<'a>) -> Option<Self> {
        let (bytes, position) = (frame.as_bytes(), Frame::PAYLOAD_START * 8);
        let end = Frame::PAYLOAD_START + frame.payload().len();
        Some(Self { bytes, position, end, number: frame.number()? })
    }

    /// The bits from `position` on, at the top of a word. Near the end, the load moves back to
    /// stay inside the frame, which needs neither a branch nor a padded copy.
    #[inline(always)]
    fn load(&self, position: usize) -> u64 {
        let start = (position / 8).min(self.bytes.len() - 8);
        let word = self.bytes[start..].first_chunk().map_or(0, |&word| u64::from_be_bytes(word));
        word.wrapping_shl((position - start * 8) as u32)
    }

    /// The next 1 to 57 bits.
    #[inline(always)]
    pub(in crate::rtcm) fn integer<T: Integer>(&mut self, bits: usize) -> T {
        let word = self.load(self.position);
        self.position += bits;
        T::from_top(word, bits)
    }

    /// The next 0 to 64 bits, at the top of a word that is otherwise zero.
    #[inline(always)]
    pub(in crate::rtcm) fn mask(&mut self, bits: usize) -> u64 {
        let (high, low) = (self.load(self.position) >> 32, self.load(self.position + 32) >> 32);
        self.position += bits;
        (high << 32 | low) & !u64::MAX.unbounded_shr(bits as u32)
    }

    /// Reads `len` values of `BITS` bits, several from each load. It works in whole groups, so
    /// what follows them in `values` is left meaningless.
    #[inline(always)]
    pub(in crate::rtcm) fn column<const BITS: usize, T: Integer>(
        &mut self,
        values: &mut [T; 64],
        len: usize,
    ) {
        const GROUP: usize = 4;
        let per_load = if GROUP * BITS <= LOAD_BITS { GROUP } else { GROUP / 2 };
        let groups = values.as_chunks_mut::<GROUP>().0.iter_mut().take(len.div_ceil(GROUP));
        let mut position = self.position;
        for group in groups {
            for part in group.chunks_exact_mut(per_load) {
                let word = self.load(position);
                position += per_load * BITS;
                for (index, value) in part.iter_mut().enumerate() {
                    *value = T::from_top(word << (index * BITS), BITS);
                }
            }
        }
        self.position += len * BITS;
    }

    /// The bits up to the next byte boundary, and the bytes from there to the payload's end.
    pub(super) fn rest(&mut self) -> (u8, &'a [u8]) {
        let lead = (self.mask(self.position.wrapping_neg() % 8) >> 56) as u8;
        (lead, self.bytes.get(self.position / 8..self.end).unwrap_or_default())
    }

    /// Checks that everything read so far was inside the payload.
    #[inline]
    pub(in crate::rtcm) fn finish(&self) -> Result<(), DecodeError> {
        if self.position <= self.end * 8 {
            return Ok(());
        }
        let len = (self.end - Frame::PAYLOAD_START) as u16;
        Err(DecodeError::Short { number: self.number, len })
    }
}
