//! An input is an executable, a debug file or a source map, which is added to profiles that have no build id for it.
#![no_main]

use profscope_fuzz::exercise_with;

const RECORDING: &[u8] = include_bytes!("../../../tests/fixtures/perf_data/compressed.data");
const SCRIPT: &[u8] = include_bytes!("../../../tests/fixtures/perf_data/src/dwarf.txt");
const V8: &[u8] = include_bytes!("../../../tests/fixtures/cpuprofile/src/mapped/loom.cpuprofile");
/// Its addresses start instructions in the fixtures for both processors.
const CALLGRIND: &str = "creator: callgrind-3.19.0\npositions: instr\nevents: Ir\nob=kiln\nfn=0x320\n0x320 1\n0x440 2\n\
                         ob=libwheel.so\nfn=spin\n0x200 1\n0x228 4\ntotals: 8\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if !bytes.starts_with(b"\x7fELF") {
        return exercise_with("cpuprofile", V8, &[("loom.js.map", bytes)]);
    }
    exercise_with("perf-data", RECORDING, &[("kiln", bytes)]);
    exercise_with("perf-script", SCRIPT, &[("kiln", bytes)]);
    exercise_with(
        "callgrind",
        CALLGRIND.as_bytes(),
        &[("kiln", bytes), ("libwheel.so", bytes)],
    );
});
