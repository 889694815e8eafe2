//! The service from outside: real processes, sockets and TimescaleDB servers, all on loopback.
//! `tests/run` gets what they need.

mod casters;
mod commands;
mod crashes;
mod database;
mod dialling;
mod import;
mod ntripmonitor;
mod rig;
mod storage;
