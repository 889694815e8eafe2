/// Why a frame with a good CRC is not the message that its number promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The payload ends before the message does.
    #[error("message {number} is cut short at {len} bytes")]
    Short {
        /// The message number.
        number: u16,
        /// The payload's length.
        len: u16,
    },
    /// An MSM's satellites times its signals exceed 64.
    #[error("message {number} has a mask of {cells} cells, and at most 64 are allowed")]
    TooManyCells {
        /// The message number.
        number: u16,
        /// Satellites times signals.
        cells: u16,
    },
}

/// Why a message cannot be built or sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EncodeError {
    /// The named field's value does not fit its bits.
    #[error("{0} is out of range")]
    OutOfRange(&'static str),
    /// The named field's presence, length or kind contradicts the message's number, mask or
    /// count.
    #[error("{0} does not agree with the rest of the message")]
    Inconsistent(&'static str),
    /// The payload would exceed 1,023 bytes.
    #[error("the message is too long for a frame")]
    TooLong,
    /// An MSM's satellites times its signals exceed 64. Split it into several.
    #[error("more than 64 satellites times signals in one MSM")]
    TooManyCells,
}
