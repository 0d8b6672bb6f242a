#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| profscope_fuzz::exercise(
    "instruments-copy",
    bytes,
    None
));
