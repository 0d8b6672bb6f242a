#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Any error is fine here. A panic, a hang or a huge allocation is not.
    profscope_readers::input::archive::unpack(bytes, &mut drop).ok();
});
