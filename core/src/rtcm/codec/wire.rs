//! The types that a layout's fields can have.

use heapless::Vec;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Reader, Writer};
use crate::rtcm::{EncodeError, MAX_PAYLOAD_LEN};

/// An integer that travels at the top of a 64-bit word, where one shift extracts and extends it.
pub(in crate::rtcm) trait Integer: Copy + PartialEq {
    fn from_top(word: u64, bits: usize) -> Self;
    fn to_top(self, bits: usize) -> u64;
}

macro_rules! integers {
    ($wide:ty: $($narrow:ty),+) => {$(
        impl Integer for $narrow {
            #[inline(always)]
            fn from_top(word: u64, bits: usize) -> Self {
                (word as $wide >> (64 - bits)) as Self
            }

            #[inline(always)]
            fn to_top(self, bits: usize) -> u64 {
                (self as u64) << (64 - bits)
            }
        }
    )+};
}
integers!(u64: u8, u16, u32);
integers!(i64: i8, i16, i32, i64);

impl Integer for bool {
    #[inline(always)]
    fn from_top(word: u64, _bits: usize) -> Self {
        word >> 63 == 1
    }

    #[inline(always)]
    fn to_top(self, _bits: usize) -> u64 {
        u64::from(self) << 63
    }
}

/// A field's two directions. `size` is what the layout gives in brackets: bits for a number,
/// entries for a list, and zero for a field that is absent.
pub(in crate::rtcm) trait Wire: Sized {
    fn read(reader: &mut Reader, size: usize) -> Self;
    fn write(
        &self,
        writer: &mut Writer,
        field: &'static str,
        size: usize,
    ) -> Result<(), EncodeError>;
}

/// A whole layout's three directions.
pub(in crate::rtcm) trait Fields: Sized {
    fn read_fields(reader: &mut Reader) -> Self;
    fn write_fields(&self, writer: &mut Writer) -> Result<(), EncodeError>;
    fn list_fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error>;
}

impl<T: Integer> Wire for T {
    #[inline(always)]
    fn read(reader: &mut Reader, bits: usize) -> Self {
        reader.integer(bits)
    }

    fn write(&self, writer: &mut Writer, field: &'static str, bits: usize) -> Written {
        writer.integer(field, *self, bits)
    }
}

type Written = Result<(), EncodeError>;

impl<T: Wire> Wire for Option<T> {
    #[inline(always)]
    fn read(reader: &mut Reader, size: usize) -> Self {
        (size > 0).then(|| T::read(reader, size))
    }

    fn write(&self, writer: &mut Writer, field: &'static str, size: usize) -> Written {
        match (self, size) {
            (None, 0) => Ok(()),
            (Some(value), 1..) => value.write(writer, field, size),
            _ => Err(EncodeError::Inconsistent(field)),
        }
    }
}

impl<T: Fields, const N: usize> Wire for Vec<T, N> {
    fn read(reader: &mut Reader, len: usize) -> Self {
        (0..len.min(N)).map(|_| T::read_fields(reader)).collect()
    }

    fn write(&self, writer: &mut Writer, field: &'static str, len: usize) -> Written {
        if self.len() != len {
            return Err(EncodeError::Inconsistent(field));
        }
        self.iter().try_for_each(|entry| entry.write_fields(writer))
    }
}

/// The part of a payload that is not decoded, kept so that the message can be sent again. It is
/// listed in hexadecimal, from the first byte boundary on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Opaque {
    /// The bits before the first byte boundary.
    lead: u8,
    bytes: Vec<u8, MAX_PAYLOAD_LEN>,
}

impl Opaque {
    /// Every bit, given how many of the payload's came before.
    pub(in crate::rtcm) fn bits(&self, start: usize) -> impl Iterator<Item = bool> + Clone {
        let of = |byte: u8| (0..8).map(move |place| byte << place & 0x80 != 0);
        of(self.lead).take(start.wrapping_neg() % 8).chain(self.bytes.iter().copied().flat_map(of))
    }
}

impl Wire for Opaque {
    fn read(reader: &mut Reader, _size: usize) -> Self {
        let (lead, bytes) = reader.rest();
        Self { lead, bytes: Vec::from_slice(bytes).expect("part of a payload fits a payload") }
    }

    fn write(&self, writer: &mut Writer, _field: &'static str, _size: usize) -> Written {
        writer.rest(self.lead, &self.bytes)
    }
}

impl Serialize for Opaque {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&core::fmt::from_fn(|formatter| {
            self.bytes.iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
        }))
    }
}

/// An integer as GLONASS sends it. Receivers do send a negative zero, so it is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SignMagnitude {
    /// The sign bit.
    pub negative: bool,
    /// The absolute value.
    pub magnitude: u32,
}

impl From<SignMagnitude> for i64 {
    fn from(value: SignMagnitude) -> Self {
        Self::from(value.magnitude) * if value.negative { -1 } else { 1 }
    }
}

impl Wire for SignMagnitude {
    fn read(reader: &mut Reader, bits: usize) -> Self {
        Self { negative: reader.integer(1), magnitude: reader.integer(bits - 1) }
    }

    fn write(&self, writer: &mut Writer, field: &'static str, bits: usize) -> Written {
        writer.integer(field, self.negative, 1)?;
        writer.integer(field, self.magnitude, bits - 1)
    }
}
