//! What the binaries of macOS and Windows add to a profile. The right values are those of llvm-symbolizer and
//! llvm-objdump, which `tests/fixtures/firefox/src/mill/build.sh` wrote down.

mod support;

use profscope_model::Result;
use profscope_model::names::{base_name, is_address};
use profscope_model::profile::*;
use profscope_plan::Content;
use profscope_readers::binaries::{Companion, Companions, Source, name_addresses};
use profscope_readers::input;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use support::*;

const UNIVERSAL: &str = "mac/mill";
const DSYM: &str = "mac/mill.dSYM/Contents/Resources/DWARF/mill";
const OBJECT: &str = "mac/arm64/mill.o";
const LIBRARY: &str = "mac/libsieve.a";
const EXE: &str = "windows/mill.exe";
const PDB: &str = "windows/mill.pdb";

fn mill(name: &str) -> Vec<u8> {
    fixture(&format!("firefox/src/mill/{name}"))
}

fn files(names: &[&str]) -> Vec<Companion> {
    names
        .iter()
        .map(|name| companion(name, mill(name)))
        .collect()
}

fn named(target: &str, files: Vec<Companion>) -> Profile {
    read_with(mill(&format!("{target}.json")), files, None)
}

/// What LLVM says of one instruction.
struct Answer {
    distance: u64,
    mnemonic: String,
    /// Each is `NAME FILE:LINE`, or only a name. The outermost is first.
    frames: Vec<String>,
}

fn answers(target: &str) -> Vec<Answer> {
    let answer = |line: &str| {
        let mut cells = line.split('\t').map(String::from);
        Answer {
            distance: u64::from_str_radix(&cells.next().unwrap()[2..], 16).unwrap(),
            mnemonic: cells.next().unwrap(),
            frames: cells.collect(),
        }
    };
    let text = String::from_utf8(mill(&format!("{target}.tsv"))).unwrap();
    text.lines().map(answer).collect()
}

/// The frames of each instruction, in the form of [`Answer::frames`]. Instructions with the same frames may share a
/// stack, so each weighs its number, and the weights of equal frames are added up.
fn weights(profile: &Profile) -> BTreeMap<Vec<String>, i64> {
    let mut weights = BTreeMap::new();
    for (leaf, cost) in profile.parts[0]
        .stacks
        .column(0)
        .filter(|(_, cost)| *cost > 0)
    {
        let frames = std::iter::successors(Some(profile.frames[leaf]), |frame| {
            Some(profile.frames[frame.parent?.index()])
        });
        let mut texts = Vec::from_iter(frames.map(|frame| {
            let name = profile.name(frame.function);
            match profile.path(frame.file).filter(|_| frame.line > 0) {
                Some(file) => format!("{name} {}:{}", base_name(file), frame.line),
                None => name.into(),
            }
        }));
        texts.reverse();
        *weights.entry(texts).or_default() += cost;
    }
    weights
}

/// `expected` gives the frames that an instruction should have.
#[track_caller]
fn assert_frames(target: &str, profile: &Profile, expected: impl Fn(Answer) -> Vec<String>) {
    let mut right = BTreeMap::new();
    for (answer, weight) in answers(target).into_iter().zip(1..) {
        *right.entry(expected(answer)).or_default() += weight;
    }
    assert_eq!(weights(profile), right, "{target}");
}

impl Answer {
    fn host(&self) -> &str {
        let outermost = &self.frames[0];
        let place = outermost
            .rsplit_once(' ')
            .filter(|(_, place)| place.contains(".cpp:"));
        place.map_or(outermost, |(name, _)| name)
    }

    fn only_host(self) -> Vec<String> {
        vec![self.host().into()]
    }

    fn only_address(self) -> Vec<String> {
        vec![format!("{:#x}", self.distance)]
    }
}

#[track_caller]
fn assert_refused(profile: &Profile, file: &str, phrase: &str) {
    let fate = profile.notes.companions.fate_of(file);
    assert!(
        matches!(fate, Fate::Refused(reason) if reason.contains(phrase)),
        "{file}: {fate:?}"
    );
}

#[test]
fn every_instruction_has_the_frames_that_llvm_gives_it() {
    for (target, names) in [
        ("mac-arm64", &[UNIVERSAL, DSYM][..]),
        ("mac-x86_64", &[UNIVERSAL, DSYM]),
        ("mac-arm64", &["stripped/mill", DSYM]),
        ("mac-arm64", &[DSYM]),
        ("mac-x86_64", &[DSYM]),
        ("mac-arm64", &[UNIVERSAL, OBJECT, LIBRARY]),
        ("mac-x86_64", &[UNIVERSAL, "mac/x86_64/mill.o", LIBRARY]),
        ("windows", &[EXE, PDB]),
        ("windows", &[PDB]),
    ] {
        let profile = named(target, files(names));
        assert_frames(target, &profile, |answer| answer.frames);
        assert_eq!(
            (&profile.notes.warnings[..], wanted(&profile)),
            (&[][..], vec![]),
            "{names:?}"
        );
        for name in names {
            assert_eq!(profile.notes.companions.fate_of(name), Fate::Used);
        }
    }
}

#[test]
fn the_instructions_are_those_of_llvm_objdump() {
    for (target, names, base, call) in [
        (
            "mac-arm64",
            [UNIVERSAL, DSYM],
            0x1_0000_0000,
            "<deliver@plt>",
        ),
        (
            "mac-x86_64",
            [UNIVERSAL, DSYM],
            0x1_0000_0000,
            "<deliver@plt>",
        ),
        ("windows", [EXE, PDB], 0x1_4000_0000, "<mill::winnow>"),
    ] {
        let profile = named(target, files(&names));
        let routines = profile.disassemblies[0].routines.iter();
        let instructions = routines.flat_map(|routine| &routine.instructions);
        let by_distance: BTreeMap<_, _> = instructions
            .map(|each| (each.address - base, each))
            .collect();
        for answer in answers(target) {
            let instruction = by_distance[&answer.distance];
            let ours = instruction.text.split(' ').next().unwrap();
            // LLVM always writes the size of x86's operands, and GNU only where it is in doubt. They also have different
            // names for two of AArch64's conditions.
            let theirs = answer
                .mnemonic
                .replace("b.lo", "b.cc")
                .replace("b.hs", "b.cs");
            let without_size = theirs.strip_suffix(['l', 'q']);
            assert!(
                ours == theirs || Some(ours) == without_size,
                "{ours} {theirs}"
            );
            let innermost = answer.frames.last().unwrap().rsplit_once(':');
            let line = innermost.and_then(|(_, line)| line.parse().ok());
            assert_eq!(instruction.line, line.unwrap_or(0));
        }
        assert!(
            by_distance.values().any(|each| each.text.ends_with(call)),
            "{target}"
        );
        assert_eq!(named(target, files(&names[1..])).disassemblies, []);
    }
}

#[test]
fn a_symbol_does_not_name_the_stripped_function_behind_it() {
    let profile = named("mac-arm64", files(&["stripped/mill"]));
    assert_frames("mac-arm64", &profile, |answer| match answer.host() {
        "(anonymous namespace)::weigh" => answer.only_address(),
        _ => answer.only_host(),
    });
    assert_eq!(wanted(&profile), [("mill", Lack::Symbols)]);

    let profile = named("windows", files(&[EXE]));
    assert_frames("windows", &profile, |answer| match answer.host() {
        "main" => answer.only_host(),
        _ => answer.only_address(),
    });
    assert_eq!(wanted(&profile), [("mill.exe", Lack::Symbols)]);
}

#[test]
fn another_uuid_guid_or_age_gives_no_names() {
    for (target, names, changed_digit, phrase) in [
        ("mac-arm64", [UNIVERSAL, DSYM], 31, "its UUID is another"),
        ("windows", [EXE, PDB], 0, "its GUID or age is another"),
        ("windows", [EXE, PDB], 32, "its GUID or age is another"),
    ] {
        let text = String::from_utf8(mill(&format!("{target}.json"))).unwrap();
        let id = &text.split("\"breakpadId\":\"").nth(1).unwrap()[..=changed_digit];
        let other_digit = if id.ends_with('2') { 3 } else { 2 };
        let text = text.replace(id, &format!("{}{other_digit}", &id[..changed_digit]));
        let profile = read_with(text, files(&names), None);
        assert_frames(target, &profile, Answer::only_address);
        assert_eq!(wanted(&profile)[0].1, Lack::OtherBuild);
        for name in names {
            assert_refused(&profile, name, phrase);
        }
    }
}

#[test]
fn a_binary_is_not_taken_by_its_name_alone() {
    let text = String::from_utf8(mill("windows.json")).unwrap();
    let profile = read_with(
        text.replace("breakpadId", "other"),
        files(&[EXE, PDB]),
        None,
    );
    assert_frames("windows", &profile, Answer::only_address);
    assert_refused(&profile, EXE, "The profile has no GUID");
}

#[test]
fn an_older_profile_has_the_uuid_only_in_its_breakpad_id() {
    let text = String::from_utf8(mill("mac-arm64.json")).unwrap();
    let text = text.replace("\"codeId\"", "\"arch\":\"arm64\",\"other\"");
    assert_frames(
        "mac-arm64",
        &read_with(text, files(&[DSYM]), None),
        |answer| answer.frames,
    );
}

/// Instruments states a plain UUID, and its callers' addresses lie behind their calls.
#[test]
fn a_return_address_has_the_frames_of_the_call_before_it() {
    const INSTRUCTION_BYTES: u64 = 4;
    let text = String::from_utf8(mill("mac-arm64.json")).unwrap();
    let uuid = BuildId::from_hex(&text.split("\"codeId\":\"").nth(1).unwrap()[..32]);
    let mut out = Builder::new(Format::new("written", "Written"));
    out.event(Event::new("samples", "Samples", Unit::Count));
    out.set_evidence(Evidence::Stacks);
    out.take_companions();
    let object = out.object(Object::file_at("mill", uuid, RecordedPaths::default()));
    let function = Function {
        name: out.name("0x0"),
        ..Function::default()
    };
    let function = out.function(function);
    let mut right = BTreeMap::new();
    for call in answers("mac-arm64")
        .into_iter()
        .filter(|each| each.mnemonic == "bl")
    {
        let code = out.location(Location::Recorded(RecordedAddress {
            object: Some(object),
            address: Address::FromBase(call.distance + INSTRUCTION_BYTES),
            role: Role::AfterCall,
            stated: Stated::Nothing,
            usual_inlining: InlinedCode::OwnName,
        }));
        let frame = out.frame(Frame {
            parent: None,
            function,
            file: PathId::UNKNOWN,
            line: 0,
            code,
        });
        out.add_stack(frame, &[1]);
        *right.entry(call.frames).or_default() += 1;
    }
    let companions = Companions::new(files(&[DSYM]), Default::default());
    let named = name_addresses(&Rc::new(out.finish().unwrap()), &companions).unwrap();
    assert_eq!(weights(&named.profile), right);
}

#[test]
fn the_pdb_of_another_build_is_refused_beside_the_right_executable() {
    let mut pdb = mill(PDB);
    let exe = mill(EXE);
    let guid = &exe[exe.windows(4).position(|bytes| bytes == b"RSDS").unwrap() + 4..][..16];
    let at = pdb.windows(16).position(|bytes| bytes == guid).unwrap();
    pdb[at] ^= 1;
    let profile = named("windows", vec![companion(EXE, exe), companion(PDB, pdb)]);
    assert_refused(&profile, PDB, "its GUID or age is another");
    assert!(!names(&profile).contains(&"mill::Stone::grind"));
}

#[test]
fn an_object_file_that_was_rebuilt_gives_no_lines() {
    let (edited_object, edited_library) = ("edited/arm64/mill.o", "edited/arm64/libsieve.a");
    let profile = named(
        "mac-arm64",
        files(&[UNIVERSAL, edited_object, edited_library]),
    );
    assert_frames("mac-arm64", &profile, Answer::only_host);
    assert_refused(&profile, edited_object, "not the object file");
    assert_refused(&profile, edited_library, "not the object file");
    assert!(warns(
        &profile,
        "has changed since its executable was linked"
    ));
    assert_eq!(wanted(&profile), [("mill", Lack::ObjectFiles)]);

    let all = [UNIVERSAL, edited_object, edited_library, OBJECT, LIBRARY];
    assert_frames("mac-arm64", &named("mac-arm64", files(&all)), |answer| {
        answer.frames
    });
}

/// By llvm-objdump, `main` calls `sift` directly and `deliver` through a stub.
#[test]
fn an_object_file_that_calls_another_function_gives_no_lines() {
    for (target, object) in [("mac-arm64", OBJECT), ("mac-x86_64", "mac/x86_64/mill.o")] {
        for callee in [&b"__ZN4mill4siftEj\0"[..], b"_deliver\0"] {
            let mut bytes = mill(object);
            let at = bytes.windows(callee.len()).rposition(|name| name == callee);
            bytes[at.unwrap() + callee.len() - 2] = b'x';
            let mut given = files(&[UNIVERSAL, LIBRARY]);
            given.push(companion(object, bytes));
            let profile = named(target, given);
            assert_refused(&profile, object, "not the object file");
            assert!(!names(&profile).contains(&"mill::Stone::turn"));
        }
    }
}

#[test]
fn a_member_of_another_date_gives_no_lines() {
    let mut library = mill(LIBRARY);
    while let Some(at) = library.windows(10).position(|bytes| bytes == b"1700000000") {
        library[at + 9] = b'9';
    }
    let mut given = files(&[UNIVERSAL, OBJECT]);
    given.push(companion(LIBRARY, library));
    assert_frames(
        "mac-arm64",
        &named("mac-arm64", given),
        |answer| match answer.host() {
            "mill::sift" => answer.only_host(),
            _ => answer.frames,
        },
    );
}

/// Each file with a profile that it serves, and the other files that it needs for that.
const USES: [(&str, &str, &[&str]); 6] = [
    (UNIVERSAL, "mac-arm64", &[OBJECT, LIBRARY]),
    (DSYM, "mac-arm64", &[]),
    (OBJECT, "mac-arm64", &[UNIVERSAL]),
    (LIBRARY, "mac-arm64", &[UNIVERSAL]),
    (EXE, "windows", &[]),
    (PDB, "windows", &[]),
];

#[test]
fn a_file_that_is_cut_off_is_refused() {
    for (name, target, others) in USES {
        let bytes = mill(name);
        // The last eighth of the PE file is only padding.
        for eighths in 1..7 {
            let mut given = files(others);
            given.push(companion(name, bytes[..bytes.len() * eighths / 8].into()));
            let profile = named(target, given);
            assert_refused(&profile, name, "damaged or cut off");
            assert!(others.contains(&UNIVERSAL) || names(&profile).into_iter().all(is_address));
        }
    }
}

#[test]
fn damage_loses_no_sample() {
    let mut random = Random(1);
    for (name, target, others) in USES {
        let (bytes, count) = (mill(name), answers(target).len() as i64);
        // Most of a file is padding, where damage would test nothing.
        let places: Vec<_> = (0..bytes.len() - 3).filter(|&at| bytes[at] != 0).collect();
        for _ in 0..300 {
            let mut damaged = bytes.clone();
            for _ in 0..4 {
                let at = places[random.below(places.len())] + random.below(4);
                damaged[at] = [0, 0x7f, 0xff, random.below(256) as u8][random.below(4)];
            }
            let mut given = files(others);
            given.push(companion(name, damaged));
            let total: i64 = weights(&named(target, given)).values().sum();
            assert_eq!(total, count * (count + 1) / 2);
        }
    }
}

/// A file that counts the bytes that are read of it.
struct Counted {
    bytes: Vec<u8>,
    read: Cell<usize>,
}

impl Source for Counted {
    fn size(&self) -> u64 {
        self.bytes.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.read.set(self.read.get() + buffer.len());
        self.bytes.read_at(offset, buffer)
    }
}

#[test]
fn a_debug_file_is_not_read_whole() {
    for (name, target) in [(DSYM, "mac-arm64"), (PDB, "windows")] {
        let source = Rc::new(Counted {
            bytes: mill(name),
            read: Cell::new(0),
        });
        let file = Companion {
            name: name.into(),
            source: source.clone(),
        };
        assert!(names(&named(target, vec![file])).contains(&"mill::crack"));
        assert!(
            source.read.get() < source.bytes.len() / 2,
            "{name}: {}",
            source.read.get()
        );
    }
}

#[test]
fn an_object_file_that_is_named_twice_is_read_once() {
    const N_FUN: u8 = 0x24;
    const N_OSO: u8 = 0x66;
    let bytes_read = |executable| {
        let source = Rc::new(Counted {
            bytes: mill(OBJECT),
            read: Cell::new(0),
        });
        let object = Companion {
            name: OBJECT.into(),
            source: source.clone(),
        };
        let profile = named("mac-arm64", vec![companion(UNIVERSAL, executable), object]);
        assert_eq!(profile.notes.companions.fate_of(OBJECT), Fate::Used);
        source.read.get()
    };
    // A symbol has 16 bytes, with its type at 4 and its value at 8. In each slice, the two symbols of the second of
    // the object file's three functions become copies of the symbol that names the file.
    let mut twice = mill(UNIVERSAL);
    let starts_unit =
        |symbol: &[u8]| symbol[4] == N_OSO && symbol[8..] == 1_700_000_000u64.to_le_bytes();
    let units = (0..twice.len() - 16).filter(|&at| starts_unit(&twice[at..at + 16]));
    for unit in Vec::from_iter(units.step_by(2)) {
        let functions = (unit..).step_by(16).filter(|at| twice[at + 4] == N_FUN);
        for at in Vec::from_iter(functions.skip(2).take(2)) {
            twice.copy_within(unit..unit + 16, at);
        }
    }
    assert_ne!(twice, mill(UNIVERSAL));
    assert_eq!(bytes_read(twice), bytes_read(mill(UNIVERSAL)));
}

#[test]
fn the_plan_takes_each_file_for_a_companion() {
    for (names, content) in [
        (
            &[UNIVERSAL, DSYM, "stripped/mill", EXE, PDB][..],
            Content::Executable,
        ),
        (&[OBJECT, "edited/arm64/libsieve.a"], Content::Companion),
    ] {
        for name in names {
            assert_eq!(
                input::inspect("", &mill(name)[..]).content,
                content,
                "{name}"
            );
        }
    }
}

#[test]
fn a_gmon_out_is_said_to_need_an_elf_executable() {
    for name in [UNIVERSAL, EXE, PDB] {
        let companions = Companions::new(files(&[name]), Default::default());
        let read = profscope_readers::open::read(&fixture("gmon/pie.gmon.out")[..], companions);
        let message = read.unwrap_err().message;
        assert!(message.contains("only with an ELF executable"), "{message}");
    }
}
