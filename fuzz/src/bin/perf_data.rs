//! An input is a recording, which is read with the programs of the fixtures.
#![no_main]

const KILN: &[u8] = include_bytes!("../../../tests/fixtures/perf_data/src/kiln");
const GLAZE: &[u8] = include_bytes!("../../../tests/fixtures/perf_data/src/libglaze.so");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    profscope_fuzz::exercise_with(
        "perf-data",
        bytes,
        &[("kiln", KILN), ("libglaze.so", GLAZE)],
    );
});
