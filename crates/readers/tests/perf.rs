mod support;

use profscope_analysis::{Measure, Selection, default_measure, place_costs};
use profscope_model::profile::{Evidence, Profile, Unit};
use support::{Costs, assert_is_unknown_text, fixture, names, read, refusal, warns};

fn text(name: &str) -> String {
    String::from_utf8(fixture(&format!("perf/{name}"))).unwrap()
}

fn labels(profile: &Profile) -> Vec<&str> {
    profile
        .parts
        .iter()
        .map(|part| part.label.as_str())
        .collect()
}

/// Compares with every named row of `perf report`, and gives their number.
fn compare_with_report(profile: &Profile, report: &str, compares_self: bool) -> usize {
    let (mut event, mut rows) = (String::new(), 0);
    for line in text(&format!("src/{report}.report")).lines() {
        if let Some((count, name)) = line
            .strip_prefix("# Samples: ")
            .and_then(|rest| rest.split_once("of event"))
        {
            event = name.trim().trim_matches('\'').into();
            let found = profile
                .events
                .iter()
                .find(|found| found.name == event)
                .unwrap();
            assert_eq!(found.samples, count.trim().parse().ok());
        } else if let Some(total) = line.strip_prefix("# Event count (approx.): ") {
            assert_eq!(
                Costs::of(profile, &event).graph.total,
                total.parse::<i64>().unwrap()
            );
        } else if let Some((figures, name)) = line.split_once(" [.] ").or(line.split_once(" [k] "))
        {
            if name.starts_with("0x") || name.starts_with("0000") {
                continue;
            }
            let (costs, name) = (
                Costs::of(profile, &event),
                name.trim_end_matches(" (inlined)"),
            );
            let figures: Vec<_> = figures.split_whitespace().collect();
            if compares_self {
                assert_eq!(
                    costs.self_cost(name).to_string(),
                    figures[figures.len() - 2],
                    "{name}"
                );
            }
            if figures.len() == 5 {
                let share = 100.0 * costs.inclusive(name) as f64 / costs.graph.total as f64;
                assert_eq!(format!("{share:.2}%"), figures[0], "{name}");
            }
            rows += 1;
        }
    }
    rows
}

#[test]
fn agrees_with_perf_report() {
    for name in [
        "chains",
        "flat",
        "two-events",
        "tracepoint",
        "inlined-lines",
    ] {
        let profile = read(text(&format!("{name}.txt")));
        assert_eq!(
            (profile.format.name(), &profile.notes.warnings[..]),
            ("perf-script", &[][..]),
            "{name}"
        );
        assert_eq!(profile.notes.skipped_lines, 0, "{name}");
        assert_eq!(
            profile.capabilities.evidence,
            if name == "flat" {
                Evidence::Flat
            } else {
                Evidence::Stacks
            }
        );
        assert!(compare_with_report(&profile, name, name != "inlined-lines") > 0);
    }
}

#[test]
fn lost_or_changed_white_space_changes_nothing() {
    for name in [
        "chains",
        "flat",
        "two-events",
        "tracepoint",
        "inlined-lines",
        "few-fields",
    ] {
        let clean = text(&format!("{name}.txt"));
        let collapsed: String = clean
            .lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n")
            .collect();
        let mut forms = vec![clean.replace('\n', "\n\n")];
        // Without time stamps and objects, only its tabs mark the text as perf's.
        if name != "few-fields" {
            forms.extend([
                collapsed,
                clean.replace('\t', "        "),
                clean.replace("\n\n", "\n"),
            ]);
        }
        let clean = read(clean);
        for (form, changed) in forms.into_iter().map(read).enumerate() {
            assert!(
                changed.parts == clean.parts && changed.names == clean.names,
                "{name}, form {form}"
            );
            assert_eq!(changed.notes.warnings, [], "{name}, form {form}");
        }
    }
}

#[test]
fn threads_are_parts_and_the_header_gives_facts() {
    let profile = read(text("chains.txt"));
    assert_eq!(
        labels(&profile),
        ["rays 22079", "even rows 0 22081", "odd rows 1 22082"]
    );
    assert_eq!(
        profile.events[default_measure(&profile)].unit,
        Unit::NANOSECONDS
    );
    let fact = |label| {
        profile
            .notes
            .facts
            .iter()
            .find(|fact| fact.label == label)
            .unwrap()
    };
    assert!(fact("Host").private && fact("Command").private);
    assert_eq!(fact("Architecture").value, "x86_64");
}

#[test]
fn fewer_fields_give_the_same_samples() {
    let profile = read(text("few-fields.txt"));
    let costs = Costs::of(&profile, "samples");
    assert_eq!(
        (
            costs.graph.total,
            costs.self_cost("nearest_hit"),
            costs.inclusive("trace")
        ),
        (78, 43, 72)
    );
    assert_eq!(
        labels(&profile),
        ["rays 22079", "even rows 0 22081", "odd rows 1 22082"]
    );
}

#[test]
fn reads_each_choice_of_fields() {
    for (start, label, event, total) in [
        (
            "cc1 7/9 [003] 5.25:        100 cycles:u: ",
            "cc1 9",
            "cycles:u",
            200,
        ),
        (
            "tmux: server     9 U     5.25: cycles: ",
            "tmux: server 9",
            "cycles",
            2,
        ),
        (
            "a b     9 [003]        100 cycles: ",
            "a b 9",
            "cycles",
            200,
        ),
        ("worker 1        100 ", "worker 1", "period", 200),
        (
            ":-1    -1 [000]     5.25:        100 ",
            ":-1 -1",
            "period",
            200,
        ),
        (
            "dd     9     5.25:          1 faults:     7f0000001000 ",
            "dd 9",
            "faults",
            2,
        ),
        ("", "", "samples", 2),
    ] {
        let frame = "          401000 f(int) const+0x1a (/bin/a (deleted))";
        for (sample, evidence) in [
            (format!("{start} {frame}\n"), Evidence::Flat),
            (
                format!("{start}\n\t{frame}\n\t{frame}\n\n"),
                Evidence::Stacks,
            ),
        ] {
            let profile = read(sample.repeat(2));
            let costs = Costs::of(&profile, event);
            assert_eq!(
                (labels(&profile), profile.capabilities.evidence),
                (vec![label], evidence),
                "{sample}"
            );
            assert_eq!(
                (costs.self_cost("f(int) const"), profile.functions.len()),
                (total, 1),
                "{sample}"
            );
            assert_eq!(
                profile.path(profile.functions[0].object),
                Some("/bin/a (deleted)")
            );
        }
    }
}

#[test]
fn an_inlined_frame_lies_in_its_host_and_keeps_its_line() {
    let profile = read(
        "a 1 1.0: 5 e:\n\t10 dot+0x1\n  v.h:3 (inlined)\n\t10 f+0x1 (/a)\n  a.c:7\n\n\
                        a 1 2.0: 6 e:\n\t20 dot+0x1 (/a)\n  v.h:4\n\t14 f+0x5 (/a)\n  /a[14]\n\n",
    );
    let costs = Costs::of(&profile, "e");
    assert_eq!(
        (
            costs.self_cost("dot"),
            costs.self_cost("f"),
            costs.inclusive("f")
        ),
        (11, 0, 11)
    );
    let lines = place_costs(
        Selection::new(&profile, &[0], &Measure::of_event(&profile, 1)),
        None,
        |id| id == costs.id("dot"),
        false,
    );
    assert_eq!(
        lines
            .iter()
            .map(|found| (found.place.line, found.self_cost))
            .collect::<Vec<_>>(),
        [(3, 5), (4, 6)]
    );
}

const SAMPLE: &str = "a 1 1.0: 5 e:\n\t10 leaf+0x1 (/a)\n\t20 main+0x1 (/a)\n\n";

#[test]
fn damage_is_reported_with_its_line() {
    for (damaged, line) in [("a 1 1,0 5 e", 5), ("\t10 leaf+0x1 (/a)", 5)] {
        let profile = read(format!(
            "{SAMPLE}{damaged}\n\t30 other+0x1 (/a)\n\n{SAMPLE}"
        ));
        assert_eq!(
            (
                Costs::of(&profile, "e").inclusive("main"),
                profile.functions.len()
            ),
            (10, 2)
        );
        assert!(
            profile
                .notes
                .warnings
                .iter()
                .any(|warning| warning.line == Some(line)),
            "{damaged}"
        );
    }
}

#[test]
fn a_cut_at_either_end_makes_up_no_function() {
    for end in [
        "a 1 2.0: 5 e:\n\t10 leaf+0x1 (/a)\n\t20 ma",
        "a 1 2.",
        "a 1 2.0: 5",
    ] {
        let profile = read(format!("{SAMPLE}{end}"));
        assert!(
            warns(&profile, "cut off") && profile.functions.len() == 2,
            "{end}"
        );
    }
    let profile = read(format!("\t30 other+0x1 (/a)\n\n{SAMPLE}"));
    assert!(warns(&profile, "no sample line") && profile.functions.len() == 2);
}

#[test]
fn other_records_are_no_samples() {
    let profile = read(format!(
        "a 1 0.5: PERF_RECORD_COMM: a:1/1\n{SAMPLE}a 1 1.5: PERF_RECORD_LOST lost 3\na 1 2.0: 5 e:\n\n"
    ));
    let costs = Costs::of(&profile, "samples");
    assert_eq!(
        (
            costs.graph.total,
            costs.self_cost("[unknown]"),
            profile.events.len()
        ),
        (2, 1, 2)
    );
    assert!(warns(&profile, "lost samples"));
}

#[test]
fn samples_without_frames_say_how_to_get_them() {
    assert!(
        refusal("a 1 [000] 1.0: sched:sched_switch: prev_pid=1\n")
            .message
            .contains("perf record -g")
    );
}

#[test]
fn source_lines_alone_do_not_hide_the_format() {
    let profile =
        read("a 1\n\t          401000 leaf\n  a.c:3\n\t          402000 main\n  a.c:9\n\n");
    assert_eq!(
        profile
            .frames
            .iter()
            .map(|frame| frame.line)
            .collect::<Vec<_>>(),
        [9, 3]
    );
}

#[test]
fn fields_behind_the_frame_are_no_part_of_it() {
    for trailer in [
        " 4K",
        " N/A 2M",
        "       1f3c5a000 4K",
        " ABI:2    AX:0x1    BX:0x2 ",
        " ilen: 2 insn: 0f 05",
        " 0x4010/0x4020/P/-/-/7  0x4030/0x4040/M/-/-/0/COND ",
        " f+0x1(/a)/g+0x0(/a)/-/-/-/1 ",
        " \t IPC: 1.50 (3/2) ",
        " =>           402000 target+0x0 (/b)",
    ] {
        for frame in [
            "          401000 mix 4K(int)+0x1 (/a (1)/b)",
            "          401000 mix 4K(int)",
        ] {
            let start = "a 1 1.000000:          5 cycles:u: ";
            for sample in [
                format!("{start} {frame}{trailer}\n"),
                format!("{start}\n\t{frame}\n{trailer}\n"),
            ] {
                let profile = read(sample.repeat(2));
                assert_eq!(
                    (names(&profile), profile.parts[0].total(1)),
                    (vec!["mix 4K(int)"], 10),
                    "{sample}"
                );
                assert_eq!(
                    (&profile.notes.warnings[..], profile.notes.skipped_lines),
                    (&[][..], 0),
                    "{sample}"
                );
            }
        }
    }
    assert_eq!(
        names(&read(
            "a 1 1.0: 5 e:           401000 f (/a) a field of the future\n"
        )),
        ["f"]
    );
}

#[test]
fn the_time_of_day_is_no_part_of_the_thread() {
    let sample =
        |at| format!("a 7 [000] 2024-05-01 10:00:0{at}.000001 {at}.000001: 5 e:\n\t10 f (/a)\n\n");
    assert_eq!(labels(&read(sample(1) + &sample(2))), ["a 7"]);
}

#[test]
fn a_last_sample_without_a_chain_is_whole_if_its_name_is_padded() {
    let profile = read(format!("{SAMPLE}{:>16} 1 2.0: 5 e: size=8\n", "a"));
    assert_eq!(
        (
            Costs::of(&profile, "samples").graph.total,
            &profile.notes.warnings[..]
        ),
        (2, &[][..])
    );
}

#[test]
fn bare_chains_are_told_without_their_tabs() {
    let profile = read(text("few-fields.txt").replace('\t', "        "));
    assert_eq!(profile.parts, read(text("few-fields.txt")).parts);
}

#[test]
fn all_kinds_of_core_count_in_the_event_that_opens() {
    for (small, large) in [
        ("cpu_atom/cycles/P", "cpu_core/cycles/P"),
        ("armv8_cortex_a55/cycles/P", "armv8_cortex_a76/cycles/P"),
    ] {
        let header = format!(
            "# event : name = {small}, , id = {{ 1 }}\n# event : name = {large}, , id = {{ 2 }}\n"
        );
        let (cold, hot) = (
            format!("a 1 1.0: 7 {small}:\n\t10 cold (/a)\n\n"),
            format!("a 1 2.0: 100 {large}:\n\t20 hot (/a)\n\n"),
        );
        let faults = "a 1 3.0: 1 faults:\n\t10 cold (/a)\n\n".repeat(9);
        for (text, total, samples) in [
            (format!("{cold}{hot}{hot}"), 207, 3),
            (format!("{header}{faults}{cold}{hot}"), 107, 2),
            (format!("{header}{hot}"), 100, 1),
        ] {
            let profile = read(text);
            let event = &profile.events[default_measure(&profile)];
            assert_eq!(
                (event.name.as_str(), event.samples),
                ("cycles:P", Some(samples))
            );
            assert_eq!(Costs::of(&profile, "cycles:P").graph.total, total);
            assert_eq!(Costs::of(&profile, large).graph.total, total / 100 * 100);
        }
    }
}

#[test]
fn time_off_the_processor_is_in_nanoseconds() {
    assert_eq!(
        read(SAMPLE.replace(" e:", " offcpu-time:")).events[1].unit,
        Unit::NANOSECONDS
    );
}

#[test]
fn cost_in_inlined_code_of_no_known_object_brings_a_warning() {
    let orphan = "a 1 2.0: 5 e:\n\t90 release+0x1 (inlined)\n\t20 main+0x1 (/a)\n\n";
    let profile = read(format!("{SAMPLE}{orphan}"));
    assert!(warns(&profile, "--no-inline") && !profile.notes.is_incomplete());
    assert_eq!(read(SAMPLE.repeat(200) + orphan).notes.warnings, []);
}

#[test]
fn a_last_chain_that_lacks_only_its_blank_line_is_whole() {
    assert_eq!(read(SAMPLE.repeat(2).trim_end()).notes.warnings, []);
}

#[test]
fn a_log_with_numbers_and_colons_is_not_taken_for_samples() {
    let log = "httpd 311 error:  404 not found\nhttpd 311 error:  500 failed\n";
    assert_is_unknown_text(log);
}

#[test]
fn frames_need_no_indentation_even_without_time_stamps() {
    let sample = "a 1 cycles:\nffffffff81000010 read ([kernel.kallsyms])\n401000 main (/a)\n\n";
    let profile = read(sample.repeat(2));
    assert_eq!(
        Costs::of(&profile, "cycles").call("main", "read").cost,
        Some(2)
    );
    assert_eq!(profile.notes.warnings, []);
}

#[test]
fn a_name_that_starts_like_a_trailing_field_is_a_frame() {
    for name in ["IPC::Channel::Send()", "ABI::check", "insn::decode"] {
        // simpleperf has blanks before the address, and a tab behind it.
        let frames = ["write", name, "main"].map(|name| format!("        b3cea6c4\t{name} (/a)\n"));
        let profile = read(format!(
            "a\t1 [007] 1.000000:\t\t5 task-clock:u:\n{}\n",
            frames.concat()
        ));
        assert_eq!(names(&profile), ["main", name, "write"]);
        assert_eq!(profile.notes.warnings, []);
    }
}

#[test]
fn the_sums_of_time_off_the_processor_leave_the_other_samples_their_times() {
    let sums = "a 1 18446744069.414584: 900 offcpu-time:\n\t20 main+0x1 (/a)\n\n";
    let profile = read([SAMPLE, &SAMPLE.replace("1.0:", "3.0:"), sums].concat());
    assert_eq!(Costs::of(&profile, "offcpu-time").graph.total, 900);
    assert_eq!(profile.timeline.unwrap().span.to, 2_000_000_001);
}

#[test]
fn an_object_without_any_name_is_wanted() {
    let nameless = "a 1 2.0: 5 e:\n\t10 [unknown] (/gone)\n\t20 [unknown] (/a)\n\t30 [unknown] ([unknown])\n\n";
    let profile = read([SAMPLE, nameless].concat());
    assert_eq!(
        support::wanted(&profile),
        [("/gone", profscope_model::profile::Lack::Missing)]
    );
}

#[test]
fn a_cut_behind_the_first_line_of_a_new_thread_is_noticed_without_time_stamps() {
    let whole = "a 7/7\n\t          401000 leaf\n\t          402000 main\n\n";
    assert!(warns(&read(format!("{whole}b 7/8\n")), "cut off"));
    assert_eq!(read(format!("{whole}Thanks\n")).notes.warnings, []);
}

#[test]
fn java_methods_that_one_symbol_names_as_inlined_are_frames() {
    let sample = |symbol| format!("java 1 1.0: 5 e:\n\t10 {symbol}+0x1 (/tmp/perf-1.map)\n\n");
    let profile = read(sample("LTill;::add") + &sample("LTill;::add->LCart;::sum->LItem;::price"));
    let costs = Costs::of(&profile, "e");
    assert_eq!(
        (
            costs.inclusive("LTill;::add"),
            costs.self_cost("LItem;::price")
        ),
        (10, 5)
    );
    assert_eq!(costs.call("LCart;::sum", "LItem;::price").cost, Some(5));
}
