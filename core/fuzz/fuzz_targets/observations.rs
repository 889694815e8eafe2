#![no_main]

use libfuzzer_sys::fuzz_target;
use rtkmon_core_fuzz::{message, payload};

fuzz_target!(|input: &[u8]| {
    if let Some((payload, now)) = payload::OBSERVATIONS.read(input) {
        message::check(&payload, now);
    }
});
