//! The rtkmon service and its commands. `docs/architecture.md` is the map.

pub mod cli;
pub mod clock;
pub mod config;
pub mod database;
pub mod decoder;
pub mod inspect;
pub mod journal;
pub mod link;
pub mod logging;
pub mod reader;
pub mod runtime;
pub mod simulate;
pub mod status;
pub mod stream;
pub mod supervisor;
pub mod tls;
pub mod worker;
