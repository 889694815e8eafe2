//! The rtkmon service and its commands. `docs/architecture.md` is the map.

pub mod cli;
pub mod clock;
pub mod config;
pub mod inspect;
pub mod journal;
pub mod link;
pub mod logging;
pub mod runtime;
pub mod simulate;
pub mod stream;
mod tls;
