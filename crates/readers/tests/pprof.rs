mod support;

use profscope_analysis::default_measure;
use profscope_model::profile::{Profile, Unit};
use profscope_pprof_messages::{Function, Line, Location, Mapping, Sample, ValueType, field};
use prost::encoding::{message, string, uint64};
use support::{Costs, fixture, gzip, read, refusal, warns};

#[test]
fn agrees_with_go_tool_pprof() {
    for (file, event) in [
        ("cpu", "samples"),
        ("cpu", "cpu"),
        ("heap", "alloc_space"),
        ("heap", "inuse_objects"),
    ] {
        let profile = read(fixture(&format!("pprof/{file}.pb.gz")));
        assert_eq!(
            (profile.format.name(), &profile.notes.warnings[..]),
            ("pprof", &[][..])
        );
        let costs = Costs::of(&profile, event);
        let top = String::from_utf8(fixture(&format!("pprof/src/{file}.{event}.top"))).unwrap();
        let (heading, rows) = top.split_once("cum%\n").unwrap();
        let number = |word: &str| {
            word.trim_end_matches(char::is_alphabetic)
                .parse::<i64>()
                .unwrap()
        };
        assert_eq!(
            costs.graph.total,
            number(
                heading
                    .rsplit_once(" of ")
                    .unwrap()
                    .1
                    .split(' ')
                    .next()
                    .unwrap()
            )
        );
        for row in rows.lines() {
            let words: Vec<_> = row.split_whitespace().collect();
            let name = row
                .rsplit_once("%  ")
                .unwrap()
                .1
                .trim_end_matches(" (inline)")
                .trim_end_matches(" (partial-inline)");
            assert_eq!(
                (costs.self_cost(name), costs.inclusive(name)),
                (number(words[0]), number(words[3])),
                "{name}"
            );
        }
        let costly = profile
            .function_ids()
            .filter(|&id| costs.graph.node(id).inclusive != Some(0));
        assert_eq!(costly.count(), rows.lines().count());
    }
}

#[test]
fn events_keep_their_units_and_the_last_opens_first() {
    let profile = read(fixture("pprof/cpu.pb.gz"));
    let event = &profile.events[default_measure(&profile)];
    assert_eq!(
        (event.name.as_str(), event.unit, event.samples),
        ("cpu", Unit::NANOSECONDS, Some(62))
    );
}

/// Two sample types, of which the first is the default. Location 1 is `inner` inlined in `outer`; 2 has no name.
fn file(samples: &[(&[u64], &[i64])]) -> Vec<u8> {
    file_in("bytes", samples)
}

/// The same with another unit for the first type.
fn file_in(unit: &str, samples: &[(&[u64], &[i64])]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (name, unit) in [(1, 2), (3, 4)] {
        message::encode(field::SAMPLE_TYPE, &ValueType { name, unit }, &mut bytes);
    }
    uint64::encode(field::DEFAULT_SAMPLE_TYPE, &1, &mut bytes);
    message::encode(
        field::MAPPING,
        &Mapping {
            id: 9,
            file: 7,
            ..Mapping::default()
        },
        &mut bytes,
    );
    let lines = vec![
        Line {
            function: 1,
            line: 3,
        },
        Line {
            function: u64::MAX,
            line: 8,
        },
    ];
    message::encode(
        field::LOCATION,
        &Location {
            id: 1,
            mapping: 9,
            address: 16,
            lines,
        },
        &mut bytes,
    );
    message::encode(
        field::LOCATION,
        &Location {
            id: 2,
            mapping: 9,
            address: 255,
            lines: Vec::new(),
        },
        &mut bytes,
    );
    message::encode(
        field::FUNCTION,
        &Function {
            id: 1,
            name: 5,
            system_name: 0,
            file: 0,
        },
        &mut bytes,
    );
    message::encode(
        field::FUNCTION,
        &Function {
            id: u64::MAX,
            name: 0,
            system_name: 6,
            file: 0,
        },
        &mut bytes,
    );
    for text in [
        "", "space", unit, "energy", "joules", "inner", "outer", "/bin/a",
    ] {
        string::encode(field::STRING, &text.into(), &mut bytes);
    }
    for &(locations, values) in samples {
        message::encode(
            field::SAMPLE,
            &Sample {
                locations: locations.into(),
                values: values.into(),
                labels: Vec::new(),
            },
            &mut bytes,
        );
    }
    bytes
}

#[test]
fn reads_inlined_nameless_and_stackless_samples() {
    let profile = read(file(&[
        (&[1, 2], &[10, 1]),
        (&[2], &[-3, 1]),
        (&[], &[100, 0]),
    ]));
    let costs = Costs::of(&profile, "space");
    assert_eq!((costs.graph.total, costs.graph.unassigned()), (107, 100));
    assert_eq!(
        (
            costs.self_cost("inner"),
            costs.call("outer", "inner").cost,
            costs.inclusive("0xff")
        ),
        (10, Some(10), 7)
    );
    assert_eq!(
        profile.path(profile.function(costs.id("0xff")).object),
        Some("/bin/a")
    );
    assert_eq!(
        profile
            .frames
            .iter()
            .map(|frame| frame.line)
            .collect::<Vec<_>>(),
        [0, 8, 3]
    );
    assert_eq!(
        (
            profile.preferred_event,
            profile.events[1].long_name.as_str()
        ),
        (Some(0), "energy in joules")
    );
}

#[test]
fn a_cut_or_damaged_file_says_so() {
    let whole = file(&[(&[1], &[10, 1]), (&[2], &[5, 1])]);
    let profile = read(&whole[..whole.len() - 1]);
    assert!(warns(&profile, "cut off") && Costs::of(&profile, "space").graph.total == 10);
    for bytes in [
        &whole[..60],
        &file(&[(&[3], &[1, 1])]),
        &file(&[(&[1], &[1])]),
    ] {
        assert!(refusal(bytes).message.contains("cut off or damaged"));
    }
}

/// Location 3 is `inner` by itself. The expressions become the strings 8 and 9.
fn dropping(drop: &str, keep: &str) -> Profile {
    let mut bytes = file(&[
        (&[1, 2], &[1000, 1]),
        (&[1], &[100, 1]),
        (&[2, 3, 2], &[10, 1]),
        (&[3], &[1, 1]),
    ]);
    let location = Location {
        id: 3,
        mapping: 9,
        address: 32,
        lines: vec![Line {
            function: 1,
            line: 3,
        }],
    };
    message::encode(field::LOCATION, &location, &mut bytes);
    for (field, number, text) in [(field::DROP_FRAMES, 8, drop), (field::KEEP_FRAMES, 9, keep)] {
        string::encode(field::STRING, &text.into(), &mut bytes);
        uint64::encode(field, &number, &mut bytes);
    }
    read(bytes)
}

#[test]
fn dropped_frames_give_their_cost_to_their_caller() {
    let self_costs = |drop, keep| {
        let profile = dropping(drop, keep);
        let costs = Costs::of(&profile, "space");
        assert_eq!(costs.graph.total, 1111);
        ["0xff", "outer", "inner"].map(|name| costs.self_cost(name))
    };
    // A stack that would lose all its frames keeps them, which is where the 1 stays.
    assert_eq!(self_costs("inn.*", ""), [10, 1100, 1]);
    assert_eq!(self_costs("inn.*", "inner"), [10, 0, 1101]);
    // The expression must match the whole name.
    assert_eq!(self_costs("inn", ""), [10, 0, 1101]);
}

#[test]
fn an_expression_that_cannot_be_read_brings_a_warning() {
    assert!(warns(&dropping("inner(", ""), "hide some frames"));
}

#[test]
fn every_spelling_of_a_unit_is_known() {
    for (spellings, unit, cost) in [
        ("ns nanoseconds", Unit::NANOSECONDS, 7),
        ("us \u{3bc}s \u{b5}s microsecond", Unit::MICROSECONDS, 7),
        ("ms Milliseconds", Unit::MILLISECONDS, 7),
        ("s sec secs seconds", Unit::SECONDS, 7),
        ("hr hrs hours", Unit::SECONDS, 7 * 3600),
        ("B bytes", Unit::Bytes, 7),
        ("kB kbytes kilobytes", Unit::Bytes, 7 * 1024),
        ("MB megabyte", Unit::Bytes, 7 * 1024 * 1024),
        ("count m gcu", Unit::Count, 7),
    ] {
        for spelling in spellings.split(' ') {
            let profile = read(file_in(spelling, &[(&[1], &[7, 1]), (&[], &[7, 1])]));
            let costs = Costs::of(&profile, "space");
            assert_eq!(
                (
                    profile.events[0].unit,
                    costs.self_cost("inner"),
                    costs.graph.total
                ),
                (unit, cost, 2 * cost),
                "{spelling}"
            );
        }
    }
}

#[test]
fn two_profiles_in_one_file_are_named_as_such() {
    let one = file(&[(&[1], &[10, 1])]);
    for both in [
        one.repeat(2),
        gzip(&one).repeat(2),
        [fixture("pprof/cpu.pb.gz"), fixture("pprof/heap.pb.gz")].concat(),
    ] {
        assert!(refusal(both).message.contains("two pprof profiles"));
    }
}

#[test]
fn go_s_mutex_and_block_profiles_have_different_events() {
    let [mutex, block] =
        ["mutex", "block"].map(|name| read(fixture(&format!("pprof/src/{name}.pb.gz"))));
    assert_eq!(Costs::of(&mutex, "mutex_delay").graph.total, 24_140_747);
    assert_eq!(
        Costs::of(&block, "delay").graph.total,
        26_490_326 + 24_213_873
    );
    assert!(
        mutex
            .events
            .iter()
            .all(|event| !block.events.iter().any(|other| event.matches(other)))
    );
}

#[test]
fn stacks_that_end_at_go_s_limit_are_marked_as_cut() {
    for (path, is_cut) in [
        ("src/deep", true),
        ("src/block", false),
        ("heap", false),
        ("cpu", false),
    ] {
        let profile = read(fixture(&format!("pprof/{path}.pb.gz")));
        assert_eq!(profile.capabilities.has_cut_stacks, is_cut, "{path}");
    }
}

#[test]
fn functions_without_ids_are_the_writer_s_fault() {
    let sample_type = b"\x0a\x04\x08\x01\x10\x01";
    let sample = b"\x12\x04\x08\x01\x10\x05";
    let location = b"\x22\x06\x08\x01\x22\x02\x08\x01";
    let function_without_id = b"\x2a\x02\x10\x01";
    let strings = b"\x32\x00\x32\x01f";
    for count in [1, 2] {
        let functions = function_without_id.repeat(count);
        let file = [&sample_type[..], sample, location, &functions, strings].concat();
        assert!(refusal(file).message.contains("have no ids"));
    }
}

#[test]
fn go_counts_allocations_and_waits_from_the_start_of_the_process() {
    for (path, expected) in [
        ("heap", &["alloc_objects", "alloc_space"][..]),
        ("src/mutex", &["mutex_contentions", "mutex_delay"]),
        ("cpu", &[]),
    ] {
        let events = read(fixture(&format!("pprof/{path}.pb.gz"))).events;
        let counted = events.iter().filter(|event| event.counts_since_start);
        assert_eq!(
            counted.map(|event| &*event.name).collect::<Vec<_>>(),
            expected
        );
    }
}
