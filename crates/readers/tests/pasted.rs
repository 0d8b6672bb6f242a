//! Printed reports. Every expected value stands in the fixture, or in the file that it was printed from.

mod copies;
mod support;

use copies::text;
use profscope_analysis::default_measure;
use profscope_model::profile::{Edge, Event, Part, Profile, Unit};
use support::*;

#[test]
fn perf_report_adds_up_a_function_s_rows_of_all_commands() {
    let profile = read(fixture("perf_report/flat.txt"));
    assert_eq!(
        Costs::of(&profile, "percent").self_cost("nearest_hit"),
        4490 + 2653
    );
    let samples = Costs::of(&profile, "samples");
    assert_eq!(
        (samples.self_cost("nearest_hit"), samples.graph.total),
        (22 + 13, 49)
    );
    assert_eq!(profile.notes.warnings, []);
}

fn first_event(profile: &Profile) -> &Event {
    &profile.events[default_measure(profile)]
}

#[test]
fn perf_report_s_shares_are_of_the_event_count_that_it_states() {
    let profile = read(fixture("perf_report/trees.txt"));
    let event = first_event(&profile);
    assert_eq!(
        (&*event.name, event.unit, event.samples),
        ("cpu-clock", Unit::NANOSECONDS, Some(49))
    );
    let (shares, time) = (
        Costs::of(&profile, "percent"),
        Costs::of(&profile, "cpu-clock"),
    );
    assert_eq!(
        (shares.graph.total, time.graph.total),
        (100 * 100, 163_879_569)
    );
    let expected = 163_879_569.0 * shares.inclusive("render_row") as f64 / 10_000.0;
    assert!((time.inclusive("render_row") as f64 - expected).abs() <= 1.0);
    assert!(warns(&profile, "lists only the top"));
}

#[test]
fn perf_report_opens_on_the_best_amount_that_its_title_gives() {
    let rows = "  75.00%  app  app  [.] parse\n  25.00%  app  app  [.] draw\n";
    for (title, name, parse) in [
        (
            "Samples: 2K of event 'cycles:P', 4000 Hz, Event count (approx.): 8000 lost: 0/0",
            "cycles:P",
            6000,
        ),
        ("# Samples: 200  of event 'cycles'", "samples", 150),
        ("# Samples: 2K of event 'cycles'", "percent", 7500),
        ("", "percent", 7500),
    ] {
        let profile = read(format!("{title}\n{rows}"));
        let event = first_event(&profile);
        assert_eq!(
            (&*event.name, event.unit == Unit::Percent),
            (name, name == "percent")
        );
        assert_eq!(Costs::of(&profile, name).self_cost("parse"), parse);
    }
}

#[test]
fn perf_report_s_tree_gives_the_calls_of_every_level_of_a_recursion_once() {
    let profile = read(
        "\
# Children  Self  Command  Shared Object  Symbol
    90.00%  30.00%  app  app  [.] walk
            |
            |--60.00%--walk
            |          walk
            |          |
            |          |--40.00%--hash
            |          |
            |           --20.00%--visit
            |                     walk
            |                     visit
            |                     walk
            |                     hash
            |
             --30.00%--main
                       walk
                       visit
                       walk

    60.00%  60.00%  app  app  [.] hash
",
    );
    let costs = Costs::of(&profile, "percent");
    let edges = ["hash", "visit"].map(|callee| {
        let is_meant =
            |edge: &Edge| (edge.caller, edge.callee) == (costs.id("walk"), costs.id(callee));
        let edge = profile.edges.iter().position(is_meant).unwrap();
        let mut costs = profile.parts[0].edges.column(Part::FIRST_EDGE_COST);
        costs.find(|&(id, _)| id == edge).unwrap().1
    });
    assert_eq!(edges, [4000 + 2000, 2000 + 3000]);
}

#[test]
fn perf_report_s_overload_keeps_its_own_calls() {
    let profile = read(
        "\
# Children  Self  Command  Shared Object  Symbol
    50.00%  0.00%  app  app  [.] price
            |
            ---price
               |
                --30.00%--price
                          hash

    30.00%  0.00%  app  app  [.] price
            |
            ---price
               hash

    30.00%  30.00%  app  app  [.] hash
",
    );
    let ends = |edge: &Edge| (edge.caller.0, edge.callee.0);
    assert_eq!(
        profile.edges.iter().map(ends).collect::<Vec<_>>(),
        [(0, 1), (1, 2)]
    );
}

#[test]
fn perf_report_s_rows_alone_are_enough() {
    let profile = read(
        "    60.00%  app  app  [.] parse\n    40.00%  app  [kernel.kallsyms]  [k] clear_page\n",
    );
    let costs = Costs::of(&profile, "percent");
    assert_eq!(
        (costs.self_cost("parse"), costs.self_cost("clear_page")),
        (6000, 4000)
    );
}

#[test]
fn cprofile_s_table_keeps_its_stated_total() {
    let whole = read(fixture("pstats_text/whole.txt"));
    let costs = Costs::of(&whole, "seconds");
    assert_eq!(
        (costs.self_cost("is_prime"), costs.inclusive("is_prime")),
        (55_000, 207_000)
    );
    assert_eq!(whole.notes.warnings, []);

    let top = read(fixture("pstats_text/top.txt"));
    assert_eq!(Costs::of(&top, "seconds").graph.total, 231_000);
    assert!(warns(&top, "the top 5 of 11 functions"));
}

#[test]
fn pprof_s_table_agrees_with_its_protobuf() {
    let (table, file) = (
        read(fixture("pprof_top/cpu.txt")),
        read(fixture("pprof/cpu.pb.gz")),
    );
    let (printed, exact) = (Costs::of(&table, "cpu"), Costs::of(&file, "cpu"));
    assert_eq!(
        (printed.graph.total, table.functions.len()),
        (620_000_000, 12)
    );
    for name in names(&table) {
        assert_eq!(
            (printed.self_cost(name), printed.inclusive(name)),
            (exact.self_cost(name), exact.inclusive(name)),
            "{name}"
        );
    }
    assert!(warns(&table, "the top 12 of 94 functions"));
}

#[test]
fn pprof_s_kilobyte_is_1024_bytes() {
    let profile = read(fixture("pprof_top/heap.txt"));
    let bytes = (2571.14f64 * 1024.0).round() as i64;
    assert_eq!(
        Costs::of(&profile, "alloc_space").self_cost("main.search"),
        bytes
    );
}

#[test]
fn callgrind_annotate_agrees_with_the_file_that_it_printed() {
    let file = read(fixture("callgrind_annotate/src/thumbs.callgrind"));
    let exact = Costs::of(&file, "Ir");
    for path in [
        "callgrind_annotate/thumbs.txt",
        "callgrind_annotate/tree.txt",
    ] {
        let profile = read(fixture(path));
        let printed = Costs::of(&profile, "Ir");
        assert_eq!(
            (printed.graph.total, printed.self_cost("decode")),
            (4_077_778, 3_220_882)
        );
        assert_eq!(printed.self_cost("shrink"), exact.self_cost("shrink"));
    }
    let tree = read(fixture("callgrind_annotate/tree.txt"));
    assert_eq!(
        Costs::of(&tree, "Ir").inclusive("decode"),
        exact.inclusive("decode")
    );
}

#[test]
fn the_source_that_callgrind_annotate_lists_adds_no_cost() {
    let (report, file) = (
        read(fixture("callgrind/src/basic.annotated")),
        read(fixture("callgrind/basic.callgrind")),
    );
    assert_eq!(report.parts[0].total(0), file.parts[0].total(0));
}

#[test]
fn v8_s_tiers_are_one_function() {
    let profile = read(fixture("v8_ticks/sheet.txt"));
    let costs = Costs::of(&profile, "ticks");
    assert_eq!(
        (costs.self_cost("parseSum"), costs.graph.total),
        (23 + 1, 508)
    );
    // The list of entry points has it again, with 19.
    assert_eq!(costs.self_cost("_IO_fwrite@@GLIBC_2.2.5"), 20);
}

#[test]
fn sample_s_self_cost_is_what_the_children_leave() {
    let profile = read(fixture("sample/editor.txt"));
    let costs = Costs::of(&profile, "samples");
    assert_eq!((costs.graph.total, profile.parts.len()), (200, 2));
    assert_eq!(
        (
            costs.self_cost("layout(Box&)"),
            costs.inclusive("layout(Box&)")
        ),
        (20, 70)
    );
    assert_eq!(costs.self_cost("measure(Text const&)"), 30 + 20);
}

#[test]
fn dtrace_s_stacks_start_at_the_leaf() {
    let profile = read(fixture("stack_counts/dtrace.txt"));
    let costs = Costs::of(&profile, "samples");
    assert_eq!(
        (
            costs.self_cost("measure"),
            costs.inclusive("layout"),
            costs.inclusive("main")
        ),
        (37, 37, 40)
    );
}

#[test]
fn bpftrace_s_total_is_the_sum_of_its_counts() {
    let text = text("stack_counts/bpftrace.txt");
    let counts = text.lines().filter_map(|line| line.split_once("]: "));
    let sum: i64 = counts.map(|(_, count)| count.parse::<i64>().unwrap()).sum();
    assert_eq!(read(&text).parts[0].total(0), sum);
}

#[test]
fn a_second_report_is_left_out_with_a_warning() {
    for path in [
        "perf_report/flat.txt",
        "pstats_text/whole.txt",
        "pprof_top/cpu.txt",
        "callgrind_annotate/thumbs.txt",
    ] {
        let (once, twice) = (read(text(path)), read(text(path).repeat(2)));
        assert_eq!(once.parts, twice.parts, "{path}");
        assert!(warns(&twice, "Another report"), "{path}");
    }
}

#[test]
fn prose_and_other_tables_are_refused() {
    for text in [
        "12:00 progress 120/400 (30%) https://example.com/a\n12:01 progress 240/400 (60%) https://example.com/a\n",
        "Requests\n1,204 (60.2%) api:login\n  796 (39.8%) api:logout\n",
        "Sales\n120 40% 38% 300 25% North\n180 60% 62% 900 75% South\n",
        "Children may use the Command line after lunch.\n12.50% of them did so.\n",
        "Look at `config\nand at the user`s file\n3\n",
    ] {
        assert_is_unknown_text(text);
    }
}

#[test]
fn a_lambda_in_gprof_s_table_is_not_one_of_python_s_built_ins() {
    let text = text("gprof/flat.txt").replace("leaf", "main::{lambda()#1}")
        + " 0.00 9.99 0.00 1 0.00 0.00 f::{lambda()#2}\n";
    assert_eq!(read(text).format.name(), "gprof");
}

#[test]
fn perf_s_columns_may_come_in_any_order() {
    let profile = read(
        "# Overhead  Children  Symbol\n  80.00%  80.00%  [.] leaf\n  20.00%  100.00%  [.] main\n",
    );
    let costs = Costs::of(&profile, "percent");
    assert_eq!(
        (costs.self_cost("main"), costs.inclusive("main")),
        (2000, 10_000)
    );

    let profile = read(
        "# Overhead  Symbol  Command\n  60.00%  [.] leaf  first\n  40.00%  [.] leaf  second\n",
    );
    assert_eq!(Costs::of(&profile, "percent").self_cost("leaf"), 10_000);

    let profile = read(
        "# Overhead  Command  Shared Object  Symbol\n  100.00%  app  /bin/app  0x1170  B [.] leaf\n",
    );
    assert_eq!(profile.path(profile.functions[0].object), Some("/bin/app"));
}

#[test]
fn perf_s_tables_without_self_costs_by_function_are_refused() {
    let nested = "# Overhead  Command / Symbol\n  100.00%  app\n     100.00%  [.] leaf\n";
    assert!(refusal(nested).message.contains("--hierarchy"));
    assert!(
        refusal("# Children  Symbol\n  100.00%  [.] main\n")
            .message
            .contains("Self")
    );
}

#[test]
fn an_excerpt_that_hides_the_direction_of_its_trees_says_so() {
    let excerpt = "    78.54%     0.00%  app  app  [.] top\n            |\n            ---top\n               main\n";
    assert!(warns(&read(excerpt), "which way"));
    assert!(!warns(&read(fixture("perf_report/trees.txt")), "which way"));
}

#[test]
fn pprof_s_tree_gives_its_rows() {
    let rule = "------------------+------\n";
    let entry = |name, sum| {
        format!("{rule}        10ms 100% |   main.main\n10ms 50% {sum}% 10ms 50%   | {name}\n")
    };
    let heading = "Showing nodes accounting for 20ms, 100% of 20ms total\nflat flat% sum% cum cum% calls calls% + context\n";
    let profile = read(
        [
            heading.into(),
            entry("main.parse", 50),
            entry("main.draw", 100),
        ]
        .concat(),
    );
    assert_eq!(names(&profile), ["main.parse", "main.draw"]);
    assert!(!profile.notes.is_incomplete());
}

#[test]
fn a_key_after_a_dtrace_stack_is_no_frame() {
    let stack = |leaf| format!("\n          libc.so.1`{leaf}+0x1\n          db`main+0x9\n");
    let profile = read(format!(
        "{}  db             40\n{}             80\n",
        stack("read"),
        stack("write")
    ));
    let costs = Costs::of(&profile, "samples");
    assert_eq!(
        (
            costs.self_cost("read"),
            costs.self_cost("write"),
            profile.functions.len()
        ),
        (40, 80, 3)
    );

    let histogram = format!(
        "{}   value  ---- Distribution ---- count\n{}   80\n",
        stack("read"),
        stack("write")
    );
    assert!(refusal(histogram).message.contains("histogram"));
}

#[test]
fn bpftrace_s_maps_are_events_without_their_names() {
    let profile =
        read("@bytes[\n  load+1\n  main+3\n]: 4096\n@secret[\n  load+1\n  main+3\n]: 4\n");
    assert_eq!(
        ["samples", "map2"].map(|event| Costs::of(&profile, event).self_cost("load")),
        [4096, 4]
    );
}

#[test]
fn under_dtrace_s_heading_one_frame_is_enough_and_rust_s_names_are_readable() {
    let profile = read(
        "CPU     ID   FUNCTION:NAME\n  1   7   :tick-1s\n\n\
         \tapp`_$LT$shop..Cart$LT$T$GT$$GT$::sum::h0123456789abcdef (.llvm.42)+0x1c\n\t  5\n",
    );
    assert_eq!(
        Costs::of(&profile, "samples").self_cost("<shop::Cart<T>>::sum"),
        5
    );
}

#[test]
fn bcc_s_process_and_delimiter_are_no_frames() {
    let profile = read(fixture("stack_counts/bcc.txt"));
    let costs = Costs::of(&profile, "samples");
    let fill = "Canvas::fill(Colour const&)";
    assert_eq!(
        (
            costs.graph.total,
            costs.self_cost(fill),
            costs.inclusive(fill)
        ),
        (40, 31, 38)
    );
    assert_eq!(costs.call(fill, "do_anonymous_page").cost, Some(7));
}

#[test]
fn bcc_s_offcputime_adds_up_microseconds() {
    let profile = read(
        "Tracing off-CPU time (us) of all threads by user + kernel stack... Hit Ctrl-C to end.\n^C\n    \
         schedule\n    main\n    -                db (7)\n        1500\n",
    );
    assert_eq!(first_event(&profile).unit, Unit::MICROSECONDS);
    assert_eq!(
        Costs::of(&profile, "offcpu-time").self_cost("schedule"),
        1500
    );
    assert_eq!(names(&profile), ["main", "schedule"]);
}

#[test]
fn pprof_s_table_of_a_difference_is_refused_with_the_way_to_compare() {
    let table = "Showing nodes accounting for -3MB, 30% of 10MB total\nflat flat% sum% cum cum%\n-3MB 30% 30% -3MB 30% io.ReadAll\n";
    assert!(refusal(table).message.contains("Open the two profiles"));
}

#[test]
fn pprof_s_tables_of_a_mutex_and_a_block_profile_have_different_events() {
    for (leaf, event) in [("Unlock", "mutex_delay"), ("Lock", "delay")] {
        let profile = read(format!(
            "Type: delay\nflat flat% sum% cum cum%\n2s 100% 100% 2s 100% sync.(*Mutex).{leaf}\n"
        ));
        assert_eq!(profile.events[0].name, event);
    }
}

#[test]
fn a_table_that_a_terminal_has_broken_within_its_names_is_not_whole() {
    for (path, width) in [
        ("callgrind_annotate/thumbs.txt", 40),
        ("pprof_top/cpu.txt", 60),
        ("perf_report/flat.txt", 60),
    ] {
        let lines: Vec<Vec<char>> = text(path)
            .lines()
            .map(|line| line.chars().chain(['\n']).collect())
            .collect();
        let pieces = lines.iter().flat_map(|line| line.chunks(width));
        let broken: String = pieces
            .map(|piece| String::from_iter(piece).trim_end_matches('\n').to_owned() + "\n")
            .collect();
        assert!(warns(&read(broken), "edge of a terminal"), "{path}");
        for mail_width in 60..=80 {
            let wrapped = read(copies::wrapped(&text(path), mail_width));
            assert!(
                !warns(&wrapped, "edge of a terminal"),
                "{path} at {mail_width}"
            );
        }
    }
}
