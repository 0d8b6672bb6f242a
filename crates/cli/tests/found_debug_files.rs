//! The binaries, dSYMs, PDBs and object files that the tool finds for a profile of samply.

mod support;

use std::fs::File;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};
use support::*;
use tempfile::TempDir;

const DSYM: &str = "mac/mill.dSYM/Contents/Resources/DWARF/mill";
/// The date that the fixtures' object files had when they were linked.
const LINKED_AT: u64 = 1_700_000_000;
/// Only the debug information of `mill.cpp` knows this inlined function.
const INLINED: &str = "mill::Stone::turn";

struct Disk(TempDir);

impl Disk {
    /// Each file is a fixture and the path of its copy.
    fn with(files: &[(&str, &str)]) -> Self {
        let disk = Self(TempDir::new().unwrap());
        for (name, place) in files {
            let copy = disk.path(place);
            std::fs::create_dir_all(Path::new(&copy).parent().unwrap()).unwrap();
            std::fs::copy(fixture(&format!("firefox/src/mill/{name}")), copy).unwrap();
            disk.set_date(place, LINKED_AT);
        }
        disk
    }

    fn path(&self, place: &str) -> String {
        self.0.path().join(place).display().to_string()
    }

    fn set_date(&self, place: &str, seconds: u64) {
        let file = File::options().write(true).open(self.path(place)).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds))
            .unwrap();
    }

    /// Makes the profile say that a file lay at this place.
    fn record_path(&self, recorded: &str, place: &str) {
        let text = std::fs::read_to_string(self.path("run/p.json")).unwrap();
        std::fs::write(
            self.path("run/p.json"),
            text.replace(recorded, &self.path(place)),
        )
        .unwrap();
    }

    /// The stacks, and what the tool said of the files.
    fn export(&self, arguments: &[&str]) -> (String, String) {
        let mut command = tool(&[&["export", "run/p.json", "--to=folded"], arguments].concat());
        let output = command.current_dir(&self.0).output().unwrap();
        let [stacks, notes] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{notes}");
        (stacks, notes)
    }

    #[track_caller]
    fn assert_has_inlined_code(&self, arguments: &[&str]) {
        let (stacks, notes) = self.export(arguments);
        assert!(
            stacks.contains(INLINED) && !notes.contains("warning"),
            "{stacks}\n{notes}"
        );
    }
}

const MAC_PROFILE: (&str, &str) = ("mac-arm64.json", "run/p.json");
const WINDOWS_PROFILE: (&str, &str) = ("windows.json", "run/p.json");

#[test]
fn a_dsym_is_found_beside_its_binary_or_bundle() {
    for (binary, dsym) in [
        ("out/mill", "out/mill.dSYM"),
        ("out/Mill.app/Contents/MacOS/mill", "out/Mill.app.dSYM"),
    ] {
        let inner = format!("{dsym}/Contents/Resources/DWARF/mill-1f2e");
        let disk = Disk::with(&[MAC_PROFILE, ("stripped/mill", binary), (DSYM, &inner)]);
        assert!(!disk.export(&[]).0.contains("mill::"));
        disk.assert_has_inlined_code(&["--executable", binary]);
        disk.assert_has_inlined_code(&["--executable", dsym]);
        disk.assert_has_inlined_code(&[dsym]);
        disk.record_path("/srv/mill/mill", binary);
        disk.assert_has_inlined_code(&[]);
        std::fs::remove_file(disk.path(binary)).unwrap();
        disk.assert_has_inlined_code(&[]);
    }
}

#[test]
fn a_pdb_is_found_beside_its_executable_or_the_profile_or_at_its_recorded_path() {
    let with_pdb_at = |place| {
        Disk::with(&[
            WINDOWS_PROFILE,
            ("windows/mill.exe", "out/mill.exe"),
            ("windows/mill.pdb", place),
        ])
    };
    with_pdb_at("out/mill.pdb").assert_has_inlined_code(&["out/mill.exe"]);
    with_pdb_at("run/mill.pdb").assert_has_inlined_code(&[]);
    let disk = with_pdb_at("symbols/mill.pdb");
    let (stacks, notes) = disk.export(&["out/mill.exe"]);
    assert!(
        !stacks.contains(INLINED) && notes.contains("the debug file of mill.exe"),
        "{notes}"
    );
    disk.record_path(r"C:\\mill\\mill.pdb", "symbols/mill.pdb");
    disk.assert_has_inlined_code(&[]);
}

#[test]
fn object_files_are_found_unless_they_are_newer() {
    let disk = Disk::with(&[
        MAC_PROFILE,
        ("mac/mill", "out/mill"),
        ("mac/arm64/mill.o", "out/arm64/mill.o"),
        ("mac/libsieve.a", "out/libsieve.a"),
    ]);
    disk.assert_has_inlined_code(&["out/mill"]);
    assert!(
        disk.export(&["out/mill"])
            .0
            .contains("mill::sift;mill::crack")
    );

    disk.set_date("out/arm64/mill.o", LINKED_AT + 60);
    let (stacks, notes) = disk.export(&["out/mill"]);
    assert!(
        !stacks.contains(INLINED) && stacks.contains("mill::Stone::grind"),
        "{stacks}"
    );
    assert!(
        notes.contains("has changed since") && notes.contains("the object files of mill"),
        "{notes}"
    );
    assert!(
        notes.contains("only its date") && notes.contains("name it with --executable"),
        "{notes}"
    );
    let (stacks, notes) = disk.export(&["--executable", "out"]);
    assert!(
        stacks.contains(INLINED) && notes.contains("another date"),
        "{notes}"
    );
}

#[test]
fn another_build_at_the_recorded_path_gives_no_names() {
    let disk = Disk::with(&[
        ("mac-x86_64.json", "run/p.json"),
        ("stripped/mill", "out/mill"),
    ]);
    disk.record_path("/srv/mill/mill", "out/mill");
    let (stacks, notes) = disk.export(&[]);
    assert!(
        !stacks.contains("main") && notes.contains("the recorded build of mill"),
        "{notes}"
    );
}

#[test]
fn a_file_is_looked_for_only_beside_the_profiles_that_have_its_build() {
    let names_with_binary_at = |place| {
        let other = ("mac-x86_64.json", "other/p.json");
        let disk = Disk::with(&[MAC_PROFILE, other, ("stripped/mill", place)]);
        disk.export(&["other/p.json"]).0
    };
    assert!(names_with_binary_at("run/mill").contains("mill::Stone::grind"));
    assert!(!names_with_binary_at("other/mill").contains("mill::"));
}

#[test]
fn a_found_file_that_does_not_fit_is_left_out_with_the_reason() {
    const FOUND_DSYM: &str = "run/mill.dSYM/Contents/Resources/DWARF/mill";
    let mac = [
        MAC_PROFILE,
        ("stripped/mill", "run/mill"),
        (DSYM, FOUND_DSYM),
    ];
    let windows = [
        WINDOWS_PROFILE,
        ("windows/mill.exe", "run/mill.exe"),
        ("windows/mill.pdb", "run/mill.pdb"),
    ];
    let after = |file: &str, mark: &[u8]| {
        let bytes = std::fs::read(fixture(&format!("firefox/src/mill/{file}"))).unwrap();
        let at = bytes.windows(mark.len()).position(|each| each == mark);
        bytes[at.unwrap() + mark.len()..][..16].to_vec()
    };
    // These marks start the load command with the UUID, and the record with the GUID.
    let uuid = after("stripped/mill", b"\x1b\0\0\0\x18\0\0\0");
    let guid = after("windows/mill.exe", b"RSDS");
    for (files, id) in [(mac, uuid), (windows, guid)] {
        for (_, place) in &files[1..] {
            let disk = Disk::with(&files);
            let mut bytes = std::fs::read(disk.path(place)).unwrap();
            let at = bytes.windows(16).position(|each| each == id).unwrap();
            bytes[at] ^= 1;
            std::fs::write(disk.path(place), &bytes).unwrap();
            let refusal = format!("{place} was found, but left out. It is not the build");
            let notes = disk.export(&[]).1;
            assert!(notes.contains(&refusal), "{notes}");

            let notes = disk.export(&["--redact", "paths"]).1;
            assert!(
                notes.contains("It is not the build") && !notes.contains(place),
                "{notes}"
            );
            let notes = disk.export(&["--executable", place]).1;
            assert_eq!(notes.matches("left out").count(), 1, "{notes}");

            std::fs::write(disk.path(place), &bytes[..bytes.len() / 4]).unwrap();
            let notes = disk.export(&[]).1;
            assert!(notes.contains("left out. It is damaged"), "{notes}");
        }
    }
}

#[test]
fn a_recording_of_instruments_gets_the_advice_to_export_it() {
    let trace = folder(
        "run.trace",
        &[("form.template", "bplist00\0\x01\x02com.apple.xray.owner")],
    );
    let (code, _, errors) = run(&["top", &trace], "");
    assert!(
        code != 0 && errors.contains("xctrace export --input"),
        "{errors}"
    );
}

#[cfg(unix)]
#[test]
fn a_pipe_in_a_recording_of_instruments_is_not_opened() {
    let trace = folder("pipe.trace", &[]);
    let mut mkfifo = std::process::Command::new("mkfifo");
    assert!(
        mkfifo
            .arg(format!("{trace}/form.template"))
            .status()
            .unwrap()
            .success()
    );
    let (code, _, errors) = run(&["top", &trace], "");
    assert!(code != 0 && errors.contains("This is a folder"), "{errors}");
}
