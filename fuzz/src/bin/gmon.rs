//! An input is a `gmon.out` followed by its executable. Without one, a fixture's executable is taken.
#![no_main]

const EXECUTABLE: &[u8] = include_bytes!("../../../tests/fixtures/gmon/src/pie");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let start = bytes.windows(4).position(|magic| magic == b"\x7fELF");
    let (gmon, executable) = start.map_or((bytes, EXECUTABLE), |start| bytes.split_at(start));
    profscope_fuzz::exercise("gmon", gmon, Some(executable));
});
