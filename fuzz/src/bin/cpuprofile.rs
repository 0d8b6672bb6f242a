#![no_main]

use profscope_core::profile::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| profscope_fuzz::exercise(
    Format::Cpuprofile,
    bytes,
    None
));
