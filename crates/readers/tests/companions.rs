//! What executables and source maps add to other profiles than `perf.data`. The right values are those of objdump and of
//! the source.

mod support;

use profscope_analysis::{Measure, Selection, place_costs};
use profscope_model::profile::{
    Builder, InlinedCode, Lack, Machine, Object, Profile, Redaction, Redactor, Verdict, merge,
};
use profscope_pprof_messages::{Location, Mapping, Sample, ValueType, field};
use profscope_readers::binaries::{Caller, Companions, Registers, StackCopy, Unwinder, WayOut};
use prost::encoding::{message, string};
use std::collections::BTreeMap;
use support::*;

/// By address, without objdump's comments.
fn objdump(name: &str) -> BTreeMap<u64, String> {
    let text = String::from_utf8(kiln_file(name)).unwrap();
    let instruction = |line: &str| {
        let (address, rest) = line.split_once(":\t")?;
        let words = rest
            .split_whitespace()
            .take_while(|word| !["#", "//"].contains(word));
        Some((
            u64::from_str_radix(address.trim(), 16).ok()?,
            words.collect::<Vec<_>>().join(" "),
        ))
    };
    text.lines().filter_map(instruction).collect()
}

#[track_caller]
fn assert_as_objdump(profile: &Profile, listing: &str, routines: &[&str]) {
    let (expected, found) = (objdump(listing), &profile.disassemblies[0].routines);
    assert_eq!(
        found
            .iter()
            .map(|routine| &*routine.name)
            .collect::<Vec<_>>(),
        routines
    );
    for routine in found {
        let ours: Vec<_> = routine
            .instructions
            .iter()
            .map(|each| (&each.address, &each.text))
            .collect();
        assert_eq!(
            ours,
            expected
                .range(routine.start..routine.end)
                .collect::<Vec<_>>()
        );
    }
}

fn wheel_profile() -> &'static str {
    "creator: callgrind-3.19.0\npositions: instr\nevents: Ir\nob=/lib/libwheel.so\nfn=spin\n0x200 1\nfn=shape\n0x228 4\ntotals: 5\n"
}

fn refusal_of(profile: &Profile) -> &str {
    match &profile.notes.companions.uses[..] {
        [only] if let Verdict::Refused(reason) = &only.verdict => reason,
        uses => panic!("{uses:?}"),
    }
}

/// The self cost of each line of a function.
fn lines(profile: &Profile, name: &str) -> Vec<(u32, i64)> {
    let (id, measure) = (
        Costs::of(profile, &profile.events[0].name).id(name),
        Measure::of_event(profile, 0),
    );
    let places = place_costs(
        Selection::new(profile, &profile.default_parts(), &measure),
        None,
        |each| each == id,
        false,
    );
    places
        .iter()
        .map(|found| (found.place.line, found.self_cost))
        .collect()
}

#[test]
fn instructions_are_written_as_objdump_writes_them() {
    let x86 = read_with(
        kiln_file("kiln.callgrind.gz"),
        kiln_companions(&["kiln"]),
        None,
    );
    assert_as_objdump(&x86, "kiln.objdump", &["main", "_start", "coat", "fire"]);
    assert_eq!(
        x86.disassemblies[0].routines[0].instructions[1].intel_text,
        "mov rbp,rsp"
    );
    let arm = read_with(wheel_profile(), kiln_companions(&["libwheel.so"]), None);
    assert_as_objdump(&arm, "libwheel.objdump", &["spin", "shape"]);
    let jumps: Vec<_> = arm.disassemblies[0].routines[0]
        .instructions
        .iter()
        .filter_map(|each| each.jump)
        .collect();
    assert_eq!(jumps, [0x20c]);
}

#[test]
fn callgrind_of_a_stripped_program_gets_the_names_and_lines_that_valgrind_gives_a_whole_one() {
    let whole = read(kiln_file("kiln.callgrind.gz"));
    let named = read_with(
        kiln_file("stripped.callgrind.gz"),
        kiln_companions(&["kiln.debug"]),
        None,
    );
    for name in ["main", "coat", "fire", "fire'2"] {
        assert_eq!(lines(&named, name), lines(&whole, name), "{name}");
    }
}

#[test]
fn a_file_that_does_not_fit_is_refused_with_its_reason() {
    let with = |profile: Vec<u8>, bytes| read_with(profile, vec![companion("kiln", bytes)], None);
    let (callgrind, recording) = (
        kiln_file("kiln.callgrind.gz"),
        fixture("perf_data/pipe.data"),
    );
    let other = with(callgrind.clone(), kiln_file("other/kiln"));
    assert!(refusal_of(&other).contains("another build"));
    assert_eq!(
        (other.disassemblies.len(), wanted(&other)),
        (0, vec![("/opt/kiln/kiln", Lack::OtherBuild)])
    );
    assert!(refusal_of(&with(callgrind, kiln_file("libwheel.so"))).contains("another processor"));
    for (bytes, reason) in [
        (
            kiln_file("libwheel.so"),
            "for AArch64, but the profile was recorded on x86-64",
        ),
        (kiln_file("kiln")[..3000].to_vec(), "damaged or cut off"),
        (b"\x7fELF\x01\x01\x01\0".to_vec(), "32-bit"),
        (b"\xce\xfa\xed\xfe\x0c\0\0\0".to_vec(), "32-bit"),
        (b"MZ\x90\0\x03\0\0\0".to_vec(), "damaged or cut off"),
        (fixture("firefox/src/mill/stripped/mill"), "for AArch64"),
        (fixture("firefox/src/mill/windows/mill.exe"), "GUID"),
    ] {
        let profile = with(recording.clone(), bytes);
        assert!(refusal_of(&profile).contains(reason), "{reason}");
        assert_eq!(names(&profile), ["[unknown]", "[unknown]"]);
    }
}

#[test]
fn the_text_of_perf_script_gets_the_lines_and_instructions_of_its_recording() {
    let binaries = || kiln_companions(&["kiln", "libglaze.so", "ash"]);
    for name in ["dwarf", "forking", "pipe"] {
        let text = read_with(kiln_file(&format!("{name}.txt")), binaries(), None);
        let recording = read_with(fixture(&format!("perf_data/{name}.data")), binaries(), None);
        assert_eq!(
            stacks(&text, 0),
            stacks(&read(kiln_file(&format!("{name}.txt"))), 0)
        );
        assert_eq!(lines(&text, "glaze"), lines(&recording, "glaze"), "{name}");
        assert!(
            lines(&text, "glaze")
                .iter()
                .all(|(line, _)| (3..=5).contains(line))
        );
        assert_eq!(text.notes.warnings, []);
    }
    assert!(warns(
        &read_with(
            kiln_file("dwarf.txt"),
            kiln_companions(&["other/kiln"]),
            None
        ),
        "do not fit"
    ));
}

/// One sample at 0x470, in `stir` within `fire`, which the call that ends at 0x337 in `main` leads to.
fn bare_pprof() -> Vec<u8> {
    const LOADED_AT: u64 = 0x5555_0000_0000;
    let mut bytes = Vec::new();
    message::encode(
        field::SAMPLE_TYPE,
        &ValueType { name: 1, unit: 2 },
        &mut bytes,
    );
    let mapping = Mapping {
        id: 1,
        start: LOADED_AT,
        limit: LOADED_AT + 0x1000,
        file: 3,
        ..Mapping::default()
    };
    message::encode(field::MAPPING, &mapping, &mut bytes);
    // Below a goroutine that was preempted, Go writes the last byte of an instruction that is no call, such as 0x33c.
    for (id, address) in [
        (3, LOADED_AT + 0x33c),
        (1, LOADED_AT + 0x470),
        (2, LOADED_AT + 0x337),
    ] {
        message::encode(
            field::LOCATION,
            &Location {
                id,
                mapping: 1,
                address,
                lines: Vec::new(),
            },
            &mut bytes,
        );
    }
    message::encode(
        field::SAMPLE,
        &Sample {
            locations: vec![1, 2],
            values: vec![7],
            ..Sample::default()
        },
        &mut bytes,
    );
    message::encode(
        field::SAMPLE,
        &Sample {
            locations: vec![3],
            values: vec![0],
            ..Sample::default()
        },
        &mut bytes,
    );
    for text in ["", "samples", "count", "/opt/kiln/kiln"] {
        string::encode(field::STRING, &text.to_owned(), &mut bytes);
    }
    bytes
}

/// The same as samply writes it.
const BARE_SAMPLY: &str = r#"{"meta": {"preprocessedProfileVersion": 49, "symbolicated": false},
    "libs": [{"name": "kiln", "path": "/opt/kiln/kiln", "codeId": null}],
    "threads": [{"name": "kiln", "tid": 1, "pid": 1, "stringArray": ["kiln", "0x337", "0x470"],
        "resourceTable": {"lib": [0], "name": [0], "type": [1]}, "funcTable": {"name": [1, 2], "resource": [0, 0]},
        "frameTable": {"func": [0, 1], "address": [823, 1136]}, "stackTable": {"frame": [0, 1], "prefix": [null, 0]},
        "samples": {"stack": [1], "time": [1], "weight": [7]}}]}"#;

#[test]
fn bare_addresses_of_pprof_and_samply_get_names_lines_and_inlined_frames() {
    for bytes in [bare_pprof(), BARE_SAMPLY.into()] {
        assert_eq!(wanted(&read(&bytes))[0].1, Lack::Missing);
        let profile = read_with(&bytes, kiln_companions(&["kiln"]), None);
        let costs = Costs::of(&profile, "samples");
        assert_eq!(
            [
                costs.self_cost("stir"),
                costs.call("fire", "stir").cost.unwrap(),
                costs.call("main", "fire").cost.unwrap()
            ],
            [7; 3]
        );
        assert_eq!(
            [lines(&profile, "stir"), lines(&profile, "main")],
            [[(13, 7)], [(27, 0)]]
        );
        assert_eq!(profile.notes.warnings, []);
        assert_eq!(wanted(&profile), []);
        let as_host = read_with(
            &bytes,
            kiln_companions(&["kiln"]),
            Some(InlinedCode::HostName),
        );
        assert_eq!(lines(&as_host, "fire"), [(22, 7)]);
    }
}

#[test]
fn a_source_map_gives_the_names_files_and_lines_that_were_written() {
    let file = |name| fixture(&format!("cpuprofile/src/mapped/{name}"));
    let plain = read(file("loom.cpuprofile"));
    let profile = read_with(
        file("loom.cpuprofile"),
        vec![companion("loom.js.map", file("loom.js.map"))],
        None,
    );
    let costs = Costs::of(&profile, "samples");
    for (name, path) in [
        ("twistThread", "weave.ts"),
        ("weaveCloth", "weave.ts"),
        ("work", "main.ts"),
        ("(anonymous 5:22)", "main.ts"),
    ] {
        assert_eq!(
            profile.path(profile.function(costs.id(name)).file).unwrap(),
            format!("/opt/loom/src/{path}")
        );
    }
    assert_eq!(costs.graph.nodes, Costs::of(&plain, "samples").graph.nodes);
    // The bundle is one line, so V8's samples by line tell nothing.
    assert_eq!(
        lines(&profile, "twistThread"),
        [(0, costs.self_cost("twistThread"))]
    );
}

#[test]
fn redaction_removes_disassembly_and_two_builds_in_one_sum_have_none() {
    let with = |binary| {
        read_with(
            fixture("perf_data/pipe.data"),
            kiln_companions(&[binary]),
            None,
        )
    };
    let mut redacted = with("kiln");
    Redactor::new(Redaction::Paths).redact(&mut redacted);
    assert_eq!(
        (redacted.disassemblies, redacted.notes.companions),
        Default::default()
    );

    let sum = |other| merge(vec![("a".into(), with("kiln")), ("b".into(), other)]).unwrap();
    assert_eq!(
        sum(with("kiln")).disassemblies[0].routines.len(),
        with("kiln").disassemblies[0].routines.len()
    );
    let mut rebuilt = with("kiln");
    rebuilt.disassemblies[0].build = Some("another".into());
    let mixed = sum(rebuilt);
    assert!(mixed.disassemblies[0].routines.is_empty() && warns(&mixed, "two builds"));
}

/// `shape` has no frame, and `spin` has saved its return address 8 bytes into a frame of 32.
#[test]
fn aarch64_is_unwound_through_a_leaf_and_a_frame() {
    let companions = Companions::new(kiln_companions(&["libwheel.so"]), Default::default());
    let (mut unwinder, mut out) = (Unwinder::new(&companions), Builder::default());
    let object = out.object(Object::file("libwheel.so", None));
    let signed_return_address = 0x002a_0000_0000_9000u64;
    let bytes = [0, signed_return_address, 0, 0]
        .map(u64::to_le_bytes)
        .concat();
    let stack = StackCopy {
        address: 0x7000,
        bytes: &bytes,
    };
    let mut registers = Registers::new(Machine::Aarch64, 0x22c);
    registers.set(30, Some(0x210));
    registers.set(31, Some(0x7000));
    for (address, caller, stack_pointer) in [(0x22c, 0x210, 0x7000), (0x20f, 0x9000, 0x7020)] {
        // The code of this library lies as far into its file as its addresses say.
        let WayOut::Rule(rule) = unwinder.way_out(object, address, &mut out) else {
            panic!("no rule for {address:#x}");
        };
        assert!(rule.step(&mut registers, &stack) == Caller::Calling);
        assert_eq!(
            (registers.program_counter, registers.stack_pointer()),
            (caller, Some(stack_pointer))
        );
    }
}
