//! A file that is cut off or damaged never passes as whole, wherever its format lets that be seen.

mod compressors;
mod support;

use compressors::{bzip2, xz, zstd};
use profscope_analysis::measures;
use profscope_model::profile::Profile;
use profscope_readers::open;
use support::*;

const CUTS_PER_FILE: usize = 25;

/// By event, over all parts.
fn totals(profile: &Profile) -> Vec<i64> {
    (0..profile.events.len())
        .map(|event| profile.parts.iter().map(|part| part.total(event)).sum())
        .collect()
}

/// The profile, if it opens without a word of missing data.
fn passing_as_whole(bytes: &[u8]) -> Option<Profile> {
    open::read(bytes, Default::default())
        .ok()
        .filter(|profile| !profile.notes.is_incomplete())
}

/// Whether the profiler could have written `kept` as a whole file. `lost` is what followed it.
fn could_be_whole(format: &str, kept: &str, lost: &str) -> bool {
    let last_line = kept.trim_end().lines().last().unwrap_or("");
    let rest_of_line = lost.lines().next().unwrap_or("").trim();
    let is_at_line_end = kept.ends_with('\n') || rest_of_line.is_empty();
    match format {
        // Lines stand alone, and so does a weight that has lost its last digits.
        "folded" => is_at_line_end || rest_of_line.bytes().all(|byte| byte.is_ascii_digit()),
        // Only a header tells how long the recording was, so without one any whole sample may be the last.
        "perf-script" if !kept.contains("# time of last sample") => {
            let lost_frames = lost
                .split("\n\n")
                .next()
                .unwrap_or("")
                .split_once('\n')
                .is_some_and(|(_, next)| next.starts_with('\t'));
            let has_closed_chain = kept.contains("\n\n");
            kept.ends_with("\n\n")
                || !has_closed_chain
                || !lost_frames && (is_at_line_end || last_line.starts_with(' '))
        }
        // Nothing closes the last snapshot.
        "massif" => {
            lost.lines()
                .skip(1)
                .take(2)
                .chain([last_line])
                .any(|line| line.starts_with("#--"))
                || lost.starts_with("#--")
        }
        // Nothing closes the last stack's count.
        "stack-counts" => {
            last_line.ends_with(|c: char| c.is_ascii_digit()) && !last_line.contains(['x', '+'])
        }
        // Nothing closes a tree, and in one of allocations a line's missing children look like its own.
        "instruments-copy" => kept.starts_with("Bytes Used"),
        // Each part has its own closing line.
        "callgrind" => kept
            .rsplit_once("totals:")
            .is_some_and(|(_, after)| !after.trim().contains(':')),
        _ => false,
    }
}

#[test]
fn no_whole_fixture_is_called_incomplete() {
    for (name, bytes) in fixtures() {
        assert!(!read(bytes).notes.is_incomplete(), "{name}");
    }
}

#[test]
fn a_cut_that_loses_cost_is_noticed() {
    let mut unnoticed = Vec::new();
    for (name, bytes) in fixtures() {
        // Each file has its own numbers, so that a new fixture does not move the cuts of the others.
        let mut random = Random(12);
        let whole = read(&bytes);
        for _ in 0..CUTS_PER_FILE {
            let anywhere = random.below(bytes.len());
            let line_start = bytes[..anywhere]
                .iter()
                .rposition(|&byte| byte == b'\n')
                .map_or(0, |end| end + 1);
            for end in [anywhere, line_start] {
                let (kept, lost) = (
                    String::from_utf8_lossy(&bytes[..end]),
                    String::from_utf8_lossy(&bytes[end..]),
                );
                let has_lost_cost = passing_as_whole(&bytes[..end])
                    .is_some_and(|cut| totals(&cut) != totals(&whole));
                if has_lost_cost && !could_be_whole(whole.format.name(), &kept, &lost) {
                    unnoticed.push(format!("{name} cut at {end}: {:?}", kept.lines().last()));
                }
            }
        }
    }
    assert!(unnoticed.is_empty(), "{unnoticed:#?}");
}

#[test]
fn no_function_of_a_cut_file_costs_more_than_the_whole() {
    /// In percent. Printed figures are rounded.
    const MOST_SHARE: i128 = 101;
    let mut faults = Vec::new();
    for (name, bytes) in fixtures() {
        let mut random = Random(14);
        let ends = (0..CUTS_PER_FILE).map(|_| random.below(bytes.len()));
        for (end, profile) in
            ends.filter_map(|end| Some((end, open::read(&bytes[..end], Default::default()).ok()?)))
        {
            let graph = Costs::of(&profile, &measures(&profile)[0].event.name).graph;
            let costs = profile
                .function_ids()
                .flat_map(|id| [graph.node(id).self_cost, graph.node(id).inclusive]);
            let largest = costs.flatten().max().unwrap_or(0);
            if i128::from(largest) * 100 > i128::from(graph.total) * MOST_SHARE {
                faults.push(format!("{name} cut at {end}: {largest} of {}", graph.total));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_lost_row_is_noticed_where_the_format_states_a_total() {
    for (path, row) in [
        ("callgrind/basic.cachegrind", "134 3"),
        ("callgrind/basic.callgrind", "+1 3"),
        ("gprof/flat.txt", "leaf"),
        ("massif/thumbs.out", " n0: 454"),
    ] {
        let text = String::from_utf8(fixture(path)).unwrap();
        let lost = text
            .split_inclusive('\n')
            .find(|line| line.contains(row))
            .unwrap_or_else(|| panic!("{path}"));
        assert!(
            passing_as_whole(text.replacen(lost, "", 1).as_bytes()).is_none(),
            "{path}"
        );
    }
}

#[test]
fn any_harm_to_a_compressed_file_is_noticed() {
    let bytes = &fixture("folded/rays.folded")[..];
    let (whole, mut random) = (read(bytes), Random(13));
    for packed in [gzip(bytes), bzip2(bytes), zstd(bytes), xz(bytes)] {
        for _ in 0..150 {
            let at = random.below(packed.len());
            assert!(passing_as_whole(&packed[..at]).is_none(), "cut at {at}");
            let mut damaged = packed.clone();
            damaged[at] ^= 1 << random.below(8);
            // A header has bytes that nothing depends on, such as a date.
            assert!(
                passing_as_whole(&damaged).is_none_or(|profile| profile == whole),
                "damaged at {at}"
            );
        }
    }
}

#[test]
fn a_wrong_checksum_is_named() {
    let mut packed = zstd(b"main;read 40\nmain;write 2\n");
    *packed.last_mut().unwrap() ^= 1;
    assert!(refusal(packed).message.contains("checksum"));
}

#[test]
fn cachegrind_must_end_in_its_summary() {
    let body = "cmd: ./tool\nevents: Ir\nfl=tool.c\nfn=main\n4 60\n";
    assert!(warns(&read(body), "`summary:` line is missing") && read(body).notes.is_incomplete());
    assert_eq!(read(format!("{body}summary: 60\n")).notes.warnings, []);
}

#[test]
fn a_callgrind_file_that_ends_in_the_header_of_a_part_is_cut_off() {
    let first = "creator: callgrind-3.19.0\npart: 1\nevents: Ir\nfn=main\n4 60\ntotals: 60\n";
    assert!(passing_as_whole(first.as_bytes()).is_some());
    assert!(passing_as_whole(format!("{first}\npart: 2\n").as_bytes()).is_none());
}
