//! An input is an executable, a debug file, an object file or a source map. An ELF file is added to profiles that have no
//! build id for it. A file of macOS or Windows is added to the profiles of the seeds, whose ids most changes leave alone.
#![no_main]

use profscope_fuzz::exercise_with;
use profscope_readers::binaries::Kind;

const RECORDING: &[u8] = include_bytes!("../../../tests/fixtures/perf_data/compressed.data");
const SCRIPT: &[u8] = include_bytes!("../../../tests/fixtures/perf_data/src/dwarf.txt");
const V8: &[u8] = include_bytes!("../../../tests/fixtures/cpuprofile/src/mapped/loom.cpuprofile");
/// Its addresses start instructions in the fixtures for both processors.
const CALLGRIND: &str = "creator: callgrind-3.19.0\npositions: instr\nevents: Ir\nob=kiln\nfn=0x320\n0x320 1\n0x440 2\n\
                         ob=libwheel.so\nfn=spin\n0x200 1\n0x228 4\ntotals: 8\n";

const MAC_PROFILES: [&[u8]; 2] = [
    include_bytes!("../../../tests/fixtures/firefox/src/mill/mac-arm64.json"),
    include_bytes!("../../../tests/fixtures/firefox/src/mill/mac-x86_64.json"),
];
const MACH_O: &[u8] = include_bytes!("../../../tests/fixtures/firefox/src/mill/mac/mill");
const OBJECT: &[u8] = include_bytes!("../../../tests/fixtures/firefox/src/mill/mac/arm64/mill.o");
const WINDOWS_PROFILE: &[u8] =
    include_bytes!("../../../tests/fixtures/firefox/src/mill/windows.json");
const PE: &[u8] = include_bytes!("../../../tests/fixtures/firefox/src/mill/windows/mill.exe");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Kind::of("", bytes) {
        Some(Kind::Elf) => exercise_elf(bytes),
        Some(Kind::MachO | Kind::ObjectFile) => exercise_mach_o(bytes),
        Some(Kind::Pe) => exercise_with("firefox", WINDOWS_PROFILE, &[("mill.exe", bytes)]),
        Some(Kind::Pdb) => exercise_with(
            "firefox",
            WINDOWS_PROFILE,
            &[("mill.exe", PE), ("mill.pdb", bytes)],
        ),
        _ => exercise_with("cpuprofile", V8, &[("loom.js.map", bytes)]),
    }
});

/// The input is tried as the executable or its dSYM, and then as the files that the debug map names.
fn exercise_mach_o(bytes: &[u8]) {
    for profile in MAC_PROFILES {
        exercise_with("firefox", profile, &[("mill", bytes), ("mill.o", OBJECT)]);
        exercise_with(
            "firefox",
            profile,
            &[("mill", MACH_O), ("mill.o", bytes), ("libsieve.a", bytes)],
        );
    }
}

fn exercise_elf(bytes: &[u8]) {
    exercise_with("perf-data", RECORDING, &[("kiln", bytes)]);
    exercise_with("perf-script", SCRIPT, &[("kiln", bytes)]);
    exercise_with(
        "callgrind",
        CALLGRIND.as_bytes(),
        &[("kiln", bytes), ("libwheel.so", bytes)],
    );
}
