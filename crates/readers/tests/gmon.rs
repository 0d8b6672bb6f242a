mod compressors;
mod support;

use compressors::{bzip2, zstd};
use profscope_model::Result;
use profscope_model::profile::Profile;
use profscope_readers::binaries::Companions;
use profscope_readers::open;
use support::*;

fn read_pair(gmon: &[u8], executable: &[u8]) -> Result<Profile> {
    let files = vec![companion("program", executable.to_vec())];
    open::read(gmon, Companions::new(files, Default::default()))
}

fn pair(kind: &str) -> (Vec<u8>, Vec<u8>) {
    (
        fixture(&format!("gmon/{kind}.gmon.out")),
        fixture(&format!("gmon/src/{kind}")),
    )
}

/// Every function and edge with its numbers, in an order that does not depend on the reader.
fn numbers(profile: &Profile) -> Vec<String> {
    let graph = Costs::of(profile, "time").graph;
    let mut rows = vec![profile.parts[0].total(0).to_string()];
    for id in profile.function_ids() {
        let (name, node) = (profile.name(id), graph.node(id));
        rows.push(format!(
            "{name} {:?} {:?} {:?}",
            node.self_cost, node.inclusive, node.calls
        ));
        rows.extend(graph.callees(id).map(|link| {
            format!(
                "{name} {} {:?} {:?}",
                profile.name(link.callee),
                link.count,
                link.cost
            )
        }));
    }
    rows.sort();
    rows
}

#[test]
fn the_numbers_are_those_of_gprof() {
    for kind in ["pie", "no-pie"] {
        let (gmon, executable) = pair(kind);
        let profile = read_pair(&gmon, &executable).unwrap();
        assert_eq!(
            numbers(&profile),
            numbers(&read(fixture(&format!("gmon/src/{kind}.txt"))))
        );
        assert_eq!(
            (profile.format.name(), profile.notes.warnings.len()),
            ("gmon", 0)
        );
        let helpers = profile
            .function_ids()
            .filter(|&id| profile.name(id) == "helper");
        let files: Vec<_> = helpers
            .map(|id| profile.path(profile.function(id).file))
            .collect();
        assert_eq!(files, [Some("cycles.c"), Some("other.c")]);
    }
}

/// Adds to the histogram's range, and to both addresses of each arc, of a 64-bit little-endian file.
fn shifted(gmon: &[u8], range_by: u64, arcs_by: u64) -> Vec<u8> {
    let bins = u32::from_le_bytes(gmon[37..41].try_into().unwrap()) as usize;
    let arcs = (61 + 2 * bins..gmon.len())
        .step_by(21)
        .map(|record| (record, arcs_by));
    let mut gmon = gmon.to_vec();
    for (record, by) in arcs.chain([(20, range_by)]) {
        for address in gmon[record + 1..record + 17].as_chunks_mut::<8>().0 {
            *address = (u64::from_le_bytes(*address) + by).to_le_bytes();
        }
    }
    gmon
}

#[test]
fn a_pie_may_be_recorded_at_its_load_address() {
    let (gmon, executable) = pair("pie");
    let loaded = shifted(&gmon, 0x5555_5555_4000, 0x5555_5555_4000);
    assert_eq!(
        read_pair(&loaded, &executable),
        read_pair(&gmon, &executable)
    );
}

#[test]
fn mismatched_pairs_are_refused() {
    let ((pie_gmon, pie), (fixed_gmon, fixed)) = (pair("pie"), pair("no-pie"));
    let (longer, moved) = (shifted(&pie_gmon, 64, 0), shifted(&pie_gmon, 0, 16));
    for (gmon, executable) in [
        (&pie_gmon, &fixed),
        (&fixed_gmon, &pie),
        (&longer, &pie),
        (&moved, &pie),
    ] {
        assert!(
            read_pair(gmon, executable)
                .unwrap_err()
                .message
                .contains("not written by this executable")
        );
    }
    assert!(
        read_pair(&pie_gmon, b"#!/bin/sh\n")
            .unwrap_err()
            .message
            .contains("Add the executable that wrote it")
    );
}

#[test]
fn a_cut_file_warns_and_never_panics() {
    let (gmon, executable) = pair("pie");
    assert!(warns(
        &read_pair(&gmon[..gmon.len() - 1], &executable).unwrap(),
        "cut off"
    ));
    for end in 0..gmon.len() {
        assert!(
            read_pair(&gmon[..end], &executable).map_or(0, |profile| profile.parts[0].total(0))
                <= 280_000
        );
    }
    for end in (0..executable.len()).step_by(61) {
        assert!(read_pair(&gmon, &executable[..end]).is_err());
    }
}

/// A big-endian 32-bit executable with the functions `main`, `work` and `mcount`, 16 bytes each from 0x100.
fn powerpc_executable() -> Vec<u8> {
    let words = |words: &[u32]| {
        words
            .iter()
            .flat_map(|word| word.to_be_bytes())
            .collect::<Vec<u8>>()
    };
    let symbol = |name, address| words(&[name, address, 16, 0x1200_0001]);
    let section = |kind, flags, address, offset, size, link| {
        words(&[0, kind, flags, address, offset, size, link, 0, 0, 16])
    };
    [
        b"\x7fELF\x01\x02\x01\0\0\0\0\0\0\0\0\0".to_vec(),
        words(&[0x0002_0014, 1, 0x100, 0, 52, 0, 52 << 16, 40, 4 << 16 | 3]),
        vec![0; 40],
        section(1, 6, 0x100, 0, 48, 0),
        section(2, 0, 0, 212, 64, 3),
        section(3, 0, 0, 276, 18, 0),
        [
            vec![0; 16],
            symbol(1, 0x100),
            symbol(6, 0x110),
            symbol(11, 0x120),
        ]
        .concat(),
        b"\0main\0work\0mcount\0".to_vec(),
    ]
    .concat()
}

#[test]
fn other_machines_have_their_own_byte_order_and_pointer_size() {
    let gmon = [
        &b"gmon\0\0\0\x01\0\0\0\0\0\0\0\0\0\0\0\0"[..],
        // Four bins of 12 bytes at 1000 Hz. The second lies one third in `main`, and two thirds in `work`.
        // The last is in `mcount`, which does not count.
        b"\0\0\0\x01\0\0\0\x01\x30\0\0\0\x04\0\0\x03\xe8seconds\0\0\0\0\0\0\0\0s\0\x05\x01\x2c\0\0\0\x09",
        b"\x01\0\0\x01\x08\0\0\x01\x14\0\0\0\x07",
    ];
    let profile = read_pair(&gmon.concat(), &powerpc_executable()).unwrap();
    let time = Costs::of(&profile, "time");
    assert_eq!(
        (
            time.self_cost("main"),
            time.self_cost("work"),
            time.inclusive("main")
        ),
        (105_000, 200_000, 305_000)
    );
    assert_eq!(
        (time.node("work").calls, profile.events[0].samples),
        (Some(7), Some(305))
    );
    assert!(
        read_pair(&gmon.concat(), &pair("pie").1)
            .unwrap_err()
            .message
            .contains("byte orders")
    );
}

#[test]
fn either_file_may_be_compressed() {
    let (gmon, executable) = pair("pie");
    let plain = read_pair(&gmon, &executable).unwrap();
    for pack in [gzip, bzip2, zstd] {
        assert_eq!(read_pair(&pack(&gmon), &pack(&executable)).unwrap(), plain);
    }
    assert!(
        read_pair(&gmon, &gzip(&executable)[..500])
            .unwrap_err()
            .message
            .contains("executable is cut off")
    );
    let packed = gzip(&gmon);
    assert!(
        read_pair(&packed[..packed.len() - 12], &executable)
            .unwrap()
            .notes
            .is_incomplete()
    );
}
