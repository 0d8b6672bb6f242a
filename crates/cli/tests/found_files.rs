//! The tool takes a file that it found by itself only if that is shown to be the recorded one.
#![cfg(target_os = "linux")]

#[path = "../../../tests/support/recordings.rs"]
mod recordings;
mod support;

use recordings::{Event, Mapping, PROCESS, Recording, USER_MARK, field};
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};
use support::*;

const LOADED_AT: u64 = 0x5555_0000_0000;
/// An instruction of `fire` in `kiln`, whose code fills one page.
const IN_FIRE: u64 = 0x470;
const DOUBT: &str = "may be another build";

/// Copies files of the fixtures into a new folder, each to its place there.
fn folder_with(name: &str, files: &[(&str, &str)]) -> String {
    let places: Vec<_> = files.iter().map(|&(place, _)| (place, "")).collect();
    let root = folder(name, &places);
    for (place, source) in files {
        fs::write(
            format!("{root}/{place}"),
            fs::read(fixture(source)).unwrap(),
        )
        .unwrap();
    }
    root
}

/// `None` on a file system that does not tell.
fn generation(path: &str) -> Option<u64> {
    let listed = std::process::Command::new("lsattr")
        .args(["-v", path])
        .output()
        .ok()?;
    String::from_utf8(listed.stdout)
        .ok()?
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}

fn mapping_of(path: &str) -> Mapping {
    Mapping {
        path: path.into(),
        start: LOADED_AT,
        length: 0x1000,
        inode: fs::metadata(path).unwrap().ino(),
        generation: generation(path).unwrap_or(0),
    }
}

/// One sample, without build ids.
fn recording(mapping: &Mapping) -> Recording {
    let mut recording = Recording::of(&[Event {
        name: "cycles",
        fields: field::CALL_CHAIN,
        ..Event::default()
    }]);
    recording.map(PROCESS, mapping);
    recording.stack(&[USER_MARK, LOADED_AT + IN_FIRE]);
    recording
}

/// What `top` prints, and the warnings of the profile.
fn top(path: &str) -> (String, String) {
    let (code, table, _) = run(&["top", path], "");
    assert_eq!(code, 0);
    (
        table,
        json(&["export", path, "--to=json"])["warnings"].to_string(),
    )
}

#[test]
fn without_a_build_id_all_that_the_mapping_says_must_hold() {
    let root = folder_with("found-by-inode", &[("kiln", "perf_data/src/kiln")]);
    let (program, data) = (format!("{root}/kiln"), format!("{root}/perf.data"));
    let is_taken = |mapping: &Mapping, age: u64| {
        fs::write(&data, recording(mapping).0).unwrap();
        let written = SystemTime::now() - Duration::from_secs(age);
        File::open(&data).unwrap().set_modified(written).unwrap();
        let (table, warnings) = top(&data);
        assert_ne!(table.contains("fire"), warnings.contains(DOUBT));
        let notes = run(&["top", &data], "").2;
        assert_ne!(
            table.contains("fire"),
            notes.contains("the recorded build of kiln (100")
        );
        table.contains("fire")
    };
    let right = mapping_of(&program);
    assert_eq!(is_taken(&right, 0), generation(&program).is_some());
    // The file was written over after the recording.
    assert!(!is_taken(&right, 60));
    let changes: [fn(&mut Mapping); 4] = [
        |mapping| mapping.inode += 1,
        |mapping| mapping.generation += 1,
        |mapping| mapping.generation = u64::from(mapping.generation == 0),
        |mapping| mapping.length = 0x800,
    ];
    for change in changes {
        let mut other = right.clone();
        change(&mut other);
        assert!(!is_taken(&other, 0));
    }
    // A fresh copy of the recording is younger than the program that was written over, and proves nothing.
    std::thread::sleep(Duration::from_millis(200));
    fs::write(&program, fs::read(&program).unwrap()).unwrap();
    fs::remove_file(&data).unwrap();
    assert!(!is_taken(&right, 0));
}

#[test]
fn a_file_beside_the_recording_is_taken_by_its_build_id_alone() {
    let with =
        |files: &[(&str, &str)]| top(&format!("{}/perf.data", folder_with("found-beside", files)));
    let has_ids = ("perf.data", "perf_data/dwarf.data");
    let [right, other, stripped, debug] = ["kiln", "other/kiln", "stripped/kiln", "kiln.debug"]
        .map(|name| format!("perf_data/src/{name}"));
    assert!(with(&[has_ids, ("kiln", &right)]).0.contains("fire"));
    // It was recorded as /opt/kiln/kiln.
    assert!(with(&[has_ids, ("kiln/kiln", &right)]).0.contains("fire"));
    assert!(
        with(&[has_ids, ("kiln", &stripped), ("kiln.debug", &debug)])
            .0
            .contains("fire")
    );
    assert!(!with(&[has_ids, ("kiln", &other)]).0.contains("fire"));
    let (table, warnings) = with(&[("perf.data", "perf_data/pipe.data"), ("kiln", &right)]);
    assert!(!table.contains("fire") && warnings.contains(DOUBT));
}

#[test]
fn a_perf_map_in_tmp_belongs_only_to_a_recording_of_this_machine() {
    let process = std::process::id();
    let map = tempfile::Builder::new()
        .prefix(&format!("perf-{process}.map"))
        .rand_bytes(0)
        .tempfile_in("/tmp")
        .unwrap();
    fs::write(&map, format!("{LOADED_AT:x} 1000 compiled_here\n")).unwrap();
    let [own, release] = ["hostname", "osrelease"]
        .map(|name| fs::read_to_string(format!("/proc/sys/kernel/{name}")).unwrap());
    let data = format!("{}/perf.data", folder("found-map", &[]));
    for (host, is_taken) in [(own.trim(), true), ("another", false)] {
        let mut recording = Recording::of(&[Event::default()]);
        recording.host(host, release.trim());
        let memory = Mapping {
            path: "//anon".into(),
            start: LOADED_AT,
            length: 0x1000,
            ..Mapping::default()
        };
        recording.map(process, &memory);
        let sample = [0, LOADED_AT, recordings::pair(process, process), 1, 1];
        recording.record(9, recordings::IN_PROGRAM, &[recordings::words(&sample)]);
        fs::write(&data, recording.0).unwrap();
        assert_eq!(top(&data).0.contains("compiled_here"), is_taken);
    }
}

/// These say nothing by which a file could be shown to be theirs, so they take none, though their path leads to it.
#[test]
fn no_other_format_takes_a_file_that_it_was_not_given() {
    let root = folder_with(
        "found-by-none",
        &[
            ("kiln", "perf_data/src/kiln"),
            ("a.out", "gmon/src/pie"),
            ("gmon.out", "gmon/pie.gmon.out"),
        ],
    );
    let program = format!("{root}/kiln");
    let samply = r#"{"meta": {"preprocessedProfileVersion": 49, "symbolicated": false},
        "libs": [{"name": "kiln", "path": "PROGRAM", "codeId": null}],
        "threads": [{"name": "kiln", "tid": 1, "pid": 1, "stringArray": ["kiln", "0x470"],
            "resourceTable": {"lib": [0], "name": [0], "type": [1]}, "funcTable": {"name": [1], "resource": [0]},
            "frameTable": {"func": [0], "address": [1136]}, "stackTable": {"frame": [0], "prefix": [null]},
            "samples": {"stack": [0], "time": [1], "weight": [7]}}]}"#;
    let script = "kiln 1 1.000000: 5 cycles:\n\t470 [unknown] (PROGRAM)\n\n";
    let callgrind = "creator: callgrind-3.19.0\npositions: instr\nevents: Ir\nob=PROGRAM\nfn=0x0000000000000470\n0x470 1\ntotals: 1\n";
    let profile = format!("{root}/profile");
    for text in [samply, script, callgrind] {
        fs::write(&profile, text.replace("PROGRAM", &program)).unwrap();
        assert!(!top(&profile).0.contains("fire"), "{text}");
        assert!(
            run(&["top", &profile, "--executable", &program], "")
                .1
                .contains("fire"),
            "{text}"
        );
    }
    let mut gmon = tool(&["top", "gmon.out"]);
    let (code, _, notes) = finish(gmon.current_dir(&root).spawn().unwrap(), "");
    assert!(code == 2 && notes.contains("--executable"), "{notes}");
}
