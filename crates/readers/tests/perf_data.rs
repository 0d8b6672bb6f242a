//! The right values are those of `perf script`, whose text of each recording is among the fixtures.

mod support;

use profscope_analysis::Accuracy;
use profscope_model::profile::{InlinedCode, Lack, Profile, Verdict};
use support::*;

const BINARIES: [&str; 4] = ["kiln", "libglaze.so", "ash", "bell"];
const HEADER_DATA_SIZE: std::ops::Range<usize> = 48..56;

fn recording(name: &str) -> Vec<u8> {
    fixture(&format!("perf_data/{name}.data"))
}

fn with_binaries(bytes: impl AsRef<[u8]>) -> Profile {
    read_with(bytes, kiln_companions(&BINARIES), None)
}

fn text_of(name: &str) -> String {
    String::from_utf8(kiln_file(&format!("{name}.txt"))).unwrap()
}

#[track_caller]
fn assert_same(profile: &Profile, text: &Profile) {
    assert_eq!(profile.events, text.events);
    assert_eq!(profile.preferred_event, text.preferred_event);
    assert_eq!(
        (&profile.threads, &profile.processes),
        (&text.threads, &text.processes)
    );
    for event in 0..text.events.len() {
        assert_eq!(stacks(profile, event), stacks(text, event));
    }
    let times = |profile: &Profile| profile.timeline.as_ref().map(|timeline| timeline.span);
    assert!(times(text).is_some());
    assert_eq!(times(profile), times(text));
}

#[test]
fn a_recording_has_the_events_threads_and_stacks_of_its_text() {
    for name in ["dwarf", "compressed", "forking", "group", "pipe", "signal"] {
        let profile = with_binaries(recording(name));
        assert_same(&profile, &read(text_of(name)));
        assert_eq!(profile.notes.warnings, [], "{name}");
        assert_eq!(wanted(&profile), [], "{name}");
        assert!(!profile.capabilities.has_cut_stacks, "{name}");
    }
}

#[test]
fn the_fixtures_hold_what_they_are_there_for() {
    let forking = with_binaries(recording("forking"));
    assert!(Costs::of(&forking, "samples").self_cost("sweep") > 0);
    assert!(
        Costs::of(&with_binaries(recording("signal")), "samples").inclusive("__restore_rt") > 0
    );
    // It sleeps for 20 ms, and then waits for its child.
    assert!(Costs::of(&forking, "blocked").graph.total > 20_000_000);
    assert!(
        Costs::of(&with_binaries(recording("group")), "task-clock")
            .graph
            .total
            > 0
    );
}

#[test]
fn inlined_code_goes_under_its_own_name_or_its_hosts() {
    let as_host = read_with(
        recording("dwarf"),
        kiln_companions(&BINARIES),
        Some(InlinedCode::HostName),
    );
    assert_same(&as_host, &read(text_of("dwarf-no-inline")));
    // Without copied stacks perf shows only hosts, unless asked.
    let as_own = read_with(
        recording("pipe"),
        kiln_companions(&BINARIES),
        Some(InlinedCode::OwnName),
    );
    let in_hosts = ["fire+", "coat+"].map(|name| text_of("pipe").matches(name).count() as i64);
    assert!(
        (1..=in_hosts[0] + in_hosts[1]).contains(&Costs::of(&as_own, "samples").self_cost("stir"))
    );
}

#[test]
fn alone_it_has_its_cost_by_library_and_wants_the_costliest_first() {
    let profile = read(recording("pipe"));
    let costs: Vec<_> = stacks(&profile, 0).into_values().collect();
    let in_file = |path: &str| text_of("pipe").matches(path).count() as i64;
    assert_eq!(costs, [in_file("/kiln)"), in_file("/libglaze.so)")]);
    let mut expected = [
        ("/opt/kiln/kiln", Lack::Missing),
        ("/opt/kiln/libglaze.so", Lack::Missing),
    ];
    expected.sort_by_key(|(path, _)| -in_file(&format!("({path})")));
    assert_eq!(wanted(&profile), expected);
}

#[test]
fn a_stack_ends_in_a_library_that_is_missing_and_totals_are_then_lower_bounds() {
    let profile = read_with(recording("dwarf"), kiln_companions(&["kiln"]), None);
    let text = text_of("dwarf");
    let (all, through_library) = (
        text.matches("cpu-clock").count(),
        text.matches("libglaze.so").count(),
    );
    let costs = Costs::of(&profile, "samples");
    assert_eq!(costs.inclusive("main"), (all - through_library) as i64);
    assert_eq!(
        (
            costs.node("main").accuracy,
            costs.node("main").self_accuracy
        ),
        (Accuracy::AtLeast, Accuracy::Exact)
    );
    assert!(warns(
        &profile,
        &format!("{through_library} of {all} stacks")
    ));
    assert_eq!(
        profile.wanted_files()[0].0.cut_stacks,
        through_library as u64
    );
    assert_eq!(
        Costs::of(&with_binaries(recording("dwarf")), "samples")
            .node("main")
            .accuracy,
        Accuracy::Exact
    );
}

#[test]
fn a_build_id_finds_a_file_of_any_name_and_refuses_another_build() {
    let renamed = read_with(
        recording("dwarf"),
        vec![companion("elf", kiln_file("kiln"))],
        None,
    );
    assert!(names(&renamed).contains(&"fire"));
    assert_eq!(
        renamed.notes.companions.uses[0].verdict,
        Verdict::MatchedByBuildId
    );

    let other = read_with(recording("dwarf"), kiln_companions(&["other/kiln"]), None);
    assert_eq!(names(&other), ["[unknown]", "[unknown]"]);
    assert!(wanted(&other).contains(&("/opt/kiln/kiln", Lack::OtherBuild)));
    let both = read_with(
        recording("dwarf"),
        kiln_companions(&["kiln", "other/kiln"]),
        None,
    );
    assert_eq!(
        both.notes.companions.matches().unwrap(),
        "Matched by build id: kiln."
    );
}

#[test]
fn another_build_of_the_right_name_is_warned_of_and_not_disassembled() {
    for name in ["compressed", "pipe"] {
        let profile = read_with(recording(name), kiln_companions(&["other/kiln"]), None);
        assert!(warns(&profile, "do not fit its code"), "{name}");
        assert!(wanted(&profile).contains(&("/opt/kiln/kiln", Lack::Misfit)));
        assert_eq!(profile.disassemblies, []);
    }
}

#[test]
fn a_stripped_program_and_its_debug_file_need_each_other() {
    let with = |files: &[&str]| {
        read_with(
            recording("dwarf"),
            kiln_companions(&[files, &["libglaze.so"]].concat()),
            None,
        )
    };
    assert_same(
        &with(&["kiln.debug", "stripped/kiln"]),
        &read(text_of("dwarf")),
    );
    assert_eq!(
        wanted(&with(&["stripped/kiln"])),
        [("/opt/kiln/kiln", Lack::Symbols)]
    );
    assert_eq!(
        wanted(&with(&["kiln.debug"])),
        [("/opt/kiln/kiln", Lack::Code)]
    );
}

#[test]
fn a_recording_that_was_cut_off_or_killed_shows_what_it_holds() {
    let whole = recording("dwarf");
    let word = |at: usize| u64::from_le_bytes(whole[at..at + 8].try_into().unwrap()) as usize;
    let end_of_data = word(HEADER_DATA_SIZE.start - 8) + word(HEADER_DATA_SIZE.start);
    let mut killed = whole[..end_of_data].to_vec();
    killed[HEADER_DATA_SIZE].fill(0);
    let (killed, text) = (with_binaries(killed), read(text_of("dwarf")));
    assert_same(&killed, &text);
    assert!(warns(&killed, "killed") && killed.notes.is_incomplete());

    let cut = with_binaries(&whole[..end_of_data / 2]);
    assert!(warns(&cut, "cut off") && cut.notes.is_incomplete());
    let all = stacks(&text, 0);
    assert!(
        stacks(&cut, 0)
            .iter()
            .all(|(stack, count)| *count <= all[stack])
    );
    assert!(Costs::of(&cut, "samples").graph.total > 10);
}

#[test]
fn no_damaged_byte_of_a_recording_or_a_binary_panics() {
    let mut random = Random(17);
    for round in 0..300 {
        let mut files = [
            recording(["dwarf", "compressed", "forking"][round % 3]),
            kiln_file("kiln"),
        ];
        for _ in 0..4 {
            let file = &mut files[round % 2];
            let at = random.below(file.len());
            file[at] = [0, 0xff, random.below(256) as u8][random.below(3)];
        }
        let [data, binary] = files;
        let companions = profscope_readers::binaries::Companions::new(
            vec![companion("kiln", binary)],
            Default::default(),
        );
        let outcome = profscope_readers::open::read(&data[..], companions);
        assert!(
            outcome
                .err()
                .is_none_or(|error| !error.message.contains("bug")),
            "round {round}"
        );
    }
}
