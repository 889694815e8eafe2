//! RTCM 3: frames, and the messages inside them.

mod codec;
mod error;
mod frame;
mod framer;
mod lock;
mod message;
mod msm;
mod observation;
mod station;

pub use codec::Opaque;
pub use error::{DecodeError, EncodeError};
pub use frame::{Frame, FrameError, MAX_FRAME_LEN, MAX_PAYLOAD_LEN};
pub use framer::{Framer, FramerCounts, Received, frames};
pub use lock::Lock;
pub use message::{Message, Unknown, retime};
pub use msm::{Measurement, Msm, MsmHeader};
pub use observation::Observation;
pub use station::StationPosition;
