//! NTRIP 1 and 2 as state machines without I/O.
//!
//! | To | Send | Then feed the replies to |
//! |---|---|---|
//! | read a stream | [`Request::write_get`] | [`Client`] |
//! | push a stream | [`Request::write_push`] | [`Server`] |
//! | fetch a sourcetable | [`Request::write_get`] for `/` | [`Response`], then [`sourcetable`] |
//! | pass a proxy | [`Request::write_connect`] | [`Response`] |
//!
//! [`Redial`] says how long to wait after a [`Failure`], so that no caster has reason to ban you.

mod chunked;
mod client;
mod failure;
mod foreign;
mod gga;
mod head;
mod redial;
mod request;
mod response;
mod server;
pub mod sourcetable;
mod words;

pub use chunked::MAX_CHUNK_LEN;
pub use client::{Client, Event, Patience, Spell};
pub use failure::Failure;
pub use foreign::{Foreign, Sniffer};
pub use gga::Gga;
pub use head::{Head, MAX_HEAD_LEN};
pub use redial::Redial;
pub use request::{Credentials, Request, RequestError, Version};
pub use response::{Part, Response};
pub use server::Server;

use core::time::Duration;

/// How long a caster has to answer a request.
pub const REPLY_TIMEOUT: Duration = Duration::from_secs(10);
