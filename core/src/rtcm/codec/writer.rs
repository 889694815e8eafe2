use super::Integer;
use crate::rtcm::EncodeError;

/// Writes a payload's fields, and leaves every other bit as it was.
pub(in crate::rtcm) struct Writer<'a> {
    bytes: &'a mut [u8],
    position: usize,
    pub(in crate::rtcm) number: u16,
}

impl<'a> Writer<'a> {
    pub(in crate::rtcm) fn new(bytes: &'a mut [u8], number: u16) -> Self {
        Self { bytes, position: 0, number }
    }

    /// Writes `value` in 1 to 57 bits, if it fits.
    #[inline]
    pub(in crate::rtcm) fn integer<T: Integer>(
        &mut self,
        field: &'static str,
        value: T,
        bits: usize,
    ) -> Result<(), EncodeError> {
        let word = value.to_top(bits);
        if T::from_top(word, bits) != value {
            return Err(EncodeError::OutOfRange(field));
        }
        self.mask(word, bits)
    }

    /// Writes the top 0 to 64 bits of `word`.
    #[inline]
    pub(in crate::rtcm) fn mask(&mut self, mut word: u64, bits: usize) -> Result<(), EncodeError> {
        let end = self.position + bits;
        while self.position < end {
            let byte = self.bytes.get_mut(self.position / 8).ok_or(EncodeError::TooLong)?;
            let used = self.position % 8;
            let taken = (8 - used).min(end - self.position);
            let place = (0xFF00_u16 >> taken) as u8 >> used;
            *byte = *byte & !place | (word >> (56 + used)) as u8 & place;
            word <<= taken;
            self.position += taken;
        }
        Ok(())
    }

    /// The counterpart of `Reader::rest`.
    pub(super) fn rest(&mut self, lead: u8, bytes: &[u8]) -> Result<(), EncodeError> {
        self.mask(u64::from(lead) << 56, self.position.wrapping_neg() % 8)?;
        let space = self.bytes[self.position / 8..].get_mut(..bytes.len());
        space.ok_or(EncodeError::TooLong)?.copy_from_slice(bytes);
        self.position += bytes.len() * 8;
        Ok(())
    }

    /// The bytes written so far.
    pub(in crate::rtcm) fn len(&self) -> usize {
        self.position.div_ceil(8)
    }
}
