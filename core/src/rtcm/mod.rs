//! RTCM 3: frames, and the messages inside them.
//!
//! | To | Use |
//! |---|---|
//! | find frames in a live stream, or in a recording | [`Framer`], [`frames`] |
//! | decode or encode a frame | [`Message::decode`], [`Message::encode`] |
//! | read any message's observations | [`Message::for_each_observation`] |
//! | list every field by name | [`Message`]'s `Serialize` |
//! | make observations | [`Msm::from_measurements`] |
//! | replay a recording as if it were live | [`retime`] |
//!
//! A message's fields hold the integers as sent, so that encoding gives back the same bytes.
//! Methods whose names end in a unit give physical values, and `None` for an invalid one.

mod accessors;
mod codec;
mod descriptor;
mod ephemeris;
mod error;
mod frame;
mod framer;
mod legacy;
mod lock;
mod message;
mod msm;
mod names;
mod observation;
mod ssr;
mod station;

pub use codec::{Opaque, SignMagnitude, Text};
pub use descriptor::{Announcement, Equipment, Notice, SystemParameters};
pub use ephemeris::{
    BeidouEphemeris, GalileoEphemeris, GlonassEphemeris, GpsEphemeris, NavicEphemeris,
    QzssEphemeris,
};
pub use error::{DecodeError, EncodeError};
pub use frame::{Frame, FrameError, MAX_FRAME_LEN, MAX_PAYLOAD_LEN};
pub use framer::{Framer, FramerCounts, Received, frames};
pub use legacy::{Legacy, LegacySatellite};
pub use lock::Lock;
pub use message::{Message, Unknown, retime};
pub use msm::{Measurement, Msm, MsmHeader};
pub use names::{MessageName, message_name};
pub use observation::{Observation, observation_rank};
pub use ssr::{Correction, Ssr};
pub use station::{GlonassBiases, PhysicalStation, StationPosition};
