#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

#[cfg(test)]
extern crate std;

pub mod gnss;
pub mod ntrip;
pub mod rtcm;
pub mod time;
