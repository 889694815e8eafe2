//! RTCM 3 and NTRIP without I/O, a clock or an allocator.

#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

#[cfg(test)]
extern crate std;

pub mod gnss;
pub mod ntrip;
pub mod rtcm;
pub mod time;
