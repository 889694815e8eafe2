//! RTCM 3: frames, and the messages inside them.

mod frame;
mod framer;

pub use frame::{Frame, FrameError, MAX_FRAME_LEN, MAX_PAYLOAD_LEN};
pub use framer::{Framer, FramerCounts, Received, frames};
