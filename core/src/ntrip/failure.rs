use super::Foreign;

/// Why a connection to a caster is over. The caster's own words are kept beside it, by
/// [`Response::words`](super::Response::words).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// Status 401 or 407, or NTRIP 1's `Bad Password`.
    #[error("the user name or password was refused")]
    Unauthorized,
    /// Status 403: the account lacks the rights, or is outside its area.
    #[error("the account may not use this stream")]
    Forbidden,
    /// Status 429, or RTK2go's sandbox. Stay away for a while.
    #[error("the caster has banned or throttled this address")]
    Banned,
    /// Status 404, or a sourcetable in place of the stream.
    #[error("the mountpoint is unknown or offline")]
    UnknownMountpoint,
    /// Another source is pushing to the mountpoint, perhaps our own dead connection.
    #[error("the mountpoint already has a source")]
    MountpointTaken,
    /// Status 500 and up, or NTRIP 1's `Too many`.
    #[error("the caster is out of service or overloaded")]
    Unavailable,
    /// [`Head::location`](super::Head::location) says where to ask instead.
    #[error("the caster redirects")]
    Redirected,
    /// Any other refusal.
    #[error("the caster rejected the request")]
    Rejected,
    /// The reply starts with no known status line.
    #[error("the reply is not NTRIP")]
    NotNtrip,
    /// See [`MAX_HEAD_LEN`](super::MAX_HEAD_LEN).
    #[error("the reply's headers are longer than 8 KiB")]
    HeadTooLong,
    /// A malformed size line, or a size above [`MAX_CHUNK_LEN`](super::MAX_CHUNK_LEN).
    #[error("the reply's chunks are malformed or larger than 64 MiB")]
    BadChunk,
    /// No whole answer came within [`REPLY_TIMEOUT`](super::REPLY_TIMEOUT), or before the
    /// connection closed.
    #[error("the caster did not answer the request")]
    NoReply,
    /// The connection is open, and nothing arrives.
    #[error("the stream is silent")]
    Silent,
    /// Bytes arrive, and no valid frame among them.
    #[error("the data is not RTCM 3: {0}")]
    NotRtcm(Foreign),
    /// The caster ended an accepted stream.
    #[error("the other side closed the stream")]
    Closed,
}
