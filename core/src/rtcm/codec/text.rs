use core::fmt::{self, Write};

use heapless::Vec;
use serde::{Serialize, Serializer};

use super::{Reader, Wire, Writer};
use crate::rtcm::EncodeError;

/// A string of up to 255 bytes, kept as sent.
///
/// It displays as UTF-8 where it is that and as ISO 8859-1 elsewhere, without the NULs that some
/// receivers pad with.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Text(Vec<u8, 255>);

impl Text {
    /// `None` if `text` is longer than 255 bytes.
    pub fn new(text: &str) -> Option<Self> {
        Vec::from_slice(text.as_bytes()).ok().map(Self)
    }

    /// The bytes as sent.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

/// The size is that of the count which comes first.
impl Wire for Text {
    fn read(reader: &mut Reader, bits: usize) -> Self {
        let len: u8 = reader.integer(bits);
        Self((0..len).map(|_| reader.integer(8)).collect())
    }

    fn write(
        &self,
        writer: &mut Writer,
        field: &'static str,
        bits: usize,
    ) -> Result<(), EncodeError> {
        writer.integer(field, self.0.len() as u8, bits)?;
        self.0.iter().try_for_each(|&byte| writer.integer(field, byte, 8))
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0.utf8_chunks())
            .flat_map(|chunk| {
                chunk.valid().chars().chain(chunk.invalid().iter().map(|&b| b.into()))
            })
            .filter(|&character| character != '\0')
            .try_for_each(|character| formatter.write_char(character))
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\"{}\"", self.0.escape_ascii())
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use std::string::ToString;

    use super::*;

    #[test]
    fn both_encodings_are_shown_and_padding_is_not() {
        for bytes in ["Tromsø\0\0".as_bytes(), b"Troms\xF8"] {
            assert_eq!(Text(Vec::from_slice(bytes).unwrap()).to_string(), "Tromsø");
        }
    }
}
