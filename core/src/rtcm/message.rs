//! Which number has which layout, and the way between frames and messages.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::codec::{Fields, List, Opaque, Reader, Writer, layout};
use super::*;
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
            /// Observations, as MSM1 to MSM7.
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
    /// Observations in the forms that came before MSM.
    1001..=1004 | 1009..=1012 => Legacy,
    /// Where the antenna is.
    1005 | 1006 => StationPosition,
    /// The antenna's and the receiver's models.
    1007 | 1008 | 1033 => Equipment,
    /// The date and the schedule of messages.
    1013 => SystemParameters,
    /// A GPS orbit.
    1019 => GpsEphemeris,
    /// A GLONASS orbit.
    1020 => GlonassEphemeris,
    /// Text for people.
    1029 => Notice,
    /// The real station behind a computed one.
    1032 => PhysicalStation,
    /// A NavIC orbit.
    1041 => NavicEphemeris,
    /// A BeiDou orbit.
    1042 => BeidouEphemeris,
    /// A QZSS orbit.
    1044 => QzssEphemeris,
    /// A Galileo orbit.
    1045 | 1046 => GalileoEphemeris,
    /// State-space corrections.
    1057..=1068 | 1240..=1270 | 4076 => Ssr,
    /// The receiver's GLONASS code-phase biases.
    1230 => GlonassBiases,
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
        // Filled where it lies: moving an MSM takes a good part of the time that decoding it does.
        let mut decoded = Ok(Self::Msm(Msm::empty(system, level)));
        if let Ok(Self::Msm(msm)) = &mut decoded
            && let Err(error) = msm.read_fields(&mut reader)
        {
            decoded = Err(error);
        }
        decoded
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
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.list_fields(&mut map)?;
        if let Self::Legacy(legacy) = self {
            map.serialize_entry("cells", &List(|| legacy.observations()))?;
        }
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
