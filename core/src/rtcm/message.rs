//! Any message, and what can be asked of any message.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::codec::{Fields, Opaque, Reader, Writer, layout};
use super::*;
use crate::gnss::System;
use crate::time::{Epoch, LeapSeconds, Timestamp};

/// Declares which numbers have which layout.
macro_rules! messages {
    ($($(#[$doc:meta])* $numbers:pat => $variant:ident,)+) => {
        /// A decoded frame. Serializing it lists every field by name, in physical units.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        #[allow(clippy::large_enum_variant, reason = "there is no allocator to box with")]
        pub enum Message {
            /// A frame too short to hold a number, sent to keep a link alive.
            Filler,
            /// 1071 to 1137.
            Msm(Msm),
            $($(#[$doc])* $variant($variant),)+
        }

        impl Message {
            /// The message number, or `None` for a filler.
            pub fn number(&self) -> Option<u16> {
                match self {
                    Self::Filler => None,
                    Self::Msm(msm) => Some(msm.number()),
                    $(Self::$variant(message) => Some(message.number),)+
                }
            }

            fn read_other(reader: &mut Reader) -> Result<Self, DecodeError> {
                let message = match reader.number {
                    $($numbers => Self::$variant($variant::read_fields(reader)),)+
                };
                reader.finish().map(|()| message)
            }

            /// Whether decoding the message's number leads back to its variant.
            fn has_own_number(&self) -> bool {
                match self.number() {
                    None => true,
                    Some(number) if Msm::kind_of(number).is_some() => matches!(self, Self::Msm(_)),
                    $(Some($numbers) => matches!(self, Self::$variant(_)),)+
                }
            }

            fn write_fields(&self, writer: &mut Writer) -> Result<(), EncodeError> {
                match self {
                    Self::Filler => Ok(()),
                    Self::Msm(msm) => msm.write_fields(writer),
                    $(Self::$variant(message) => message.write_fields(writer),)+
                }
            }

            fn list_fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
                match self {
                    Self::Filler => map.serialize_entry("number", &None::<u16>),
                    Self::Msm(msm) => msm.list_fields(map),
                    $(Self::$variant(message) => message.list_fields(map),)+
                }
            }
        }
    };
}

messages! {
    /// 1005 and 1006.
    1005 | 1006 => StationPosition,
    /// Any other number.
    _ => Unknown,
}

layout! {
    /// A message whose layout is not known here.
    pub struct Unknown {
        number: u16 [12],
        body: Opaque [0],
    }
}

impl Message {
    /// Decodes a frame. Bytes after the message's end are ignored.
    #[inline]
    pub fn decode(frame: Frame) -> Result<Self, DecodeError> {
        let Some(mut reader) = Reader::new(frame) else { return Ok(Self::Filler) };
        let Some((system, level)) = Msm::kind_of(reader.number) else {
            return Self::read_other(&mut reader);
        };
        let msm = Msm::read(&mut reader, system, level)?;
        reader.finish().map(|()| Self::Msm(msm))
    }

    /// Encodes the message as a frame in `buffer`.
    pub fn encode<'a>(
        &self,
        buffer: &'a mut [u8; MAX_FRAME_LEN],
    ) -> Result<Frame<'a>, EncodeError> {
        if !self.has_own_number() {
            return Err(EncodeError::Inconsistent("number"));
        }
        Frame::build(buffer, |payload| self.write(payload))
    }

    fn write(&self, payload: &mut [u8]) -> Result<usize, EncodeError> {
        let mut writer = Writer::new(payload, self.number().unwrap_or(0));
        self.write_fields(&mut writer).map(|()| writer.len())
    }

    /// The time that observations or corrections are for.
    pub fn epoch(&self) -> Option<Epoch> {
        match self {
            Self::Msm(msm) => Some(msm.epoch()),
            _ => None,
        }
    }

    /// Moves the message to `epoch`. Returns `false`, and changes nothing, if the message has no
    /// epoch or counts time on another [scale](Epoch::scale).
    pub fn set_epoch(&mut self, epoch: Epoch) -> bool {
        if self.epoch().map(Epoch::scale) != Some(epoch.scale()) {
            return false;
        }
        if let Self::Msm(msm) = self {
            msm.set_epoch(epoch);
        }
        true
    }

    /// The system that the message is about.
    pub fn system(&self) -> Option<System> {
        match self {
            Self::Msm(msm) => Some(msm.system()),
            _ => None,
        }
    }

    /// How many satellites have observations or corrections in the message.
    pub fn satellite_count(&self) -> Option<u8> {
        match self {
            Self::Msm(msm) => Some(msm.satellite_count()),
            _ => None,
        }
    }

    /// Whether more messages follow for the same epoch.
    pub fn more_follow(&self) -> Option<bool> {
        match self {
            Self::Msm(msm) => Some(msm.header.more_follow),
            _ => None,
        }
    }

    /// Calls `visit` for each observation in the message, if it has any.
    #[inline]
    pub fn for_each_observation(&self, visit: impl FnMut(Observation)) {
        if let Self::Msm(msm) = self {
            msm.for_each_observation(visit);
        }
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.list_fields(&mut map)?;
        map.end()
    }
}

/// A copy of `frame` in `buffer` whose epoch is `utc`. Only the epoch and the CRC differ. A frame
/// that has no epoch, or that does not decode, is copied as it is.
pub fn retime<'a>(
    frame: Frame,
    utc: Timestamp,
    leaps: &LeapSeconds,
    buffer: &'a mut [u8; MAX_FRAME_LEN],
) -> Frame<'a> {
    frame.edited(buffer, |payload| {
        if let Ok(mut message) = Message::decode(frame)
            && let Some(epoch) = message.epoch()
        {
            message.set_epoch(Epoch::at(epoch.scale(), utc, leaps));
            message.write(payload).expect("a message fits the payload that it came from");
        }
    })
}
