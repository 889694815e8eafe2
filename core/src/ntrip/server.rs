//! One connection that pushes a stream to a caster. NTRIP calls this side the server.

use core::fmt::Write;

use heapless::String;

use super::{Failure, Response, Version};
use crate::rtcm::Frame;
use crate::time::Timestamp;

/// Pushes frames to a caster.
///
/// 1. Send [`Request::write_push`](super::Request::write_push), and make a `Server`.
/// 2. Give all that arrives to [`handle_input`](Self::handle_input).
/// 3. Send what [`wrap`](Self::wrap) gives for each frame.
/// 4. At [`poll_deadline`](Self::poll_deadline), or when the connection closes, call
///    [`handle_end`](Self::handle_end).
///
/// Casters ban sources that connect and then send nothing, so dial only while frames flow.
#[derive(Clone, Debug)]
pub struct Server {
    response: Response,
    version: Version,
    size_line: String<8>,
}

impl Server {
    /// A server whose request, in `version`, was sent at `now`.
    pub fn new(now: Timestamp, version: Version) -> Self {
        Self { response: Response::new(now), version, size_line: String::new() }
    }

    /// Takes a piece of the caster's reply.
    pub fn handle_input(&mut self, mut input: &[u8], now: Timestamp) -> Result<(), Failure> {
        while self.response.handle_stream_input(&mut input, now)?.is_some() {}
        Ok(())
    }

    /// When to give up, until the caster has accepted the stream.
    pub fn poll_deadline(&self) -> Option<Timestamp> {
        self.response.poll_deadline()
    }

    /// What it means that the deadline passed or the connection closed.
    pub fn handle_end(&mut self) -> Failure {
        self.response.handle_end()
    }

    /// The pieces to send for `frame`, in order. `None` until the caster has accepted the stream.
    pub fn wrap<'a>(&'a mut self, frame: Frame<'a>) -> Option<[&'a [u8]; 3]> {
        let bytes = frame.as_bytes();
        match self.version {
            _ if self.poll_deadline().is_some() => None,
            Version::V1 => Some([&[], bytes, &[]]),
            Version::V2 => {
                self.size_line.clear();
                write!(self.size_line, "{:X}\r\n", bytes.len()).expect("three digits fit");
                Some([self.size_line.as_bytes(), bytes, b"\r\n"])
            }
        }
    }

    /// The reply's headers, and the caster's words.
    pub fn response(&self) -> &Response {
        &self.response
    }
}
