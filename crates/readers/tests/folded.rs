mod support;

use profscope_model::ErrorKind;
use support::{Costs, assert_is_unknown_text, fixture, folded_graph, names, read, refusal, warns};

#[test]
fn agrees_with_perf_report_and_counts_recursion_once() {
    let profile = read(fixture("folded/rays.folded"));
    let costs = Costs::of(&profile, "samples");
    assert_eq!((profile.format.name(), costs.graph.total), ("folded", 78));
    // perf/src/chains.report: 92.31% and 44.87% of 78.
    assert_eq!(
        (costs.self_cost("trace"), costs.inclusive("trace")),
        (9, 72)
    );
    assert_eq!(
        (costs.self_cost("shade"), costs.inclusive("shade")),
        (5, 35)
    );
}

#[test]
fn weights_are_exact_to_nine_decimals() {
    let profile = read("a;b 3\na;c d 0.25 \na;b\t1.5e+02\na 1e-3\n");
    let costs = Costs::of(&profile, "samples");
    assert_eq!(
        (
            profile.events[0].decimals,
            costs.self_cost("b"),
            costs.self_cost("c d"),
            costs.self_cost("a")
        ),
        (3, 153_000, 250, 1)
    );
    let profile = read("a;b 0.1234567896\na;c 2.0\n");
    assert_eq!(
        (
            profile.events[0].decimals,
            Costs::of(&profile, "samples").graph.total
        ),
        (9, 2_123_456_790)
    );
    assert_eq!(refusal("a;b 1\na;c 1e30\n").kind, ErrorKind::PastLimit);
}

#[test]
fn an_array_type_is_one_name() {
    let profile = read("main;hash<[u8; 4]>;mix 2\nmain;[unknown]; mix 1\n");
    let costs = Costs::of(&profile, "samples");
    assert_eq!(
        (costs.inclusive("hash<[u8; 4]>"), costs.self_cost("mix")),
        (2, 3)
    );
}

#[test]
fn other_text_is_never_taken_for_stacks() {
    for text in [
        "apples 3\npears 4\n",
        "We came; we saw 3\nWe came; we left at 5\n",
        "2024-05-01 10:00:01 INFO;pool;took 12\n2024-05-01 10:00:01 INFO;pool;took 14\n",
        "region;address\nnorth;Main Street 12\nnorth;High Street 3\nnorth;Low Street 9\n",
        "north;12,5;Main Street 12\nnorth;7;High Street 3\n",
        "Ann Lee;Main Street 12\nBo Ek;High Street 3\n",
        "a;b;1\na;c;2\n",
        "int main() {\n  for(i=0;i<n;i++) x += 1\n}\n",
    ] {
        assert_is_unknown_text(text);
    }
}

#[test]
fn page_furniture_that_ends_in_a_number_is_no_stack() {
    let profile = read(
        "Stars 12\nForks 3\nRaw\n1\n2\n3\nmain 4\nmain;a 1\nidle 8\nmain;b 2\nmain;b;c 16\n\nCopyright 2024\n",
    );
    assert_eq!(
        (
            Costs::of(&profile, "samples").graph.total,
            profile.functions.len()
        ),
        (31, 5)
    );
    assert_eq!(profile.notes.warnings, []);
    assert_eq!(
        profile
            .notes
            .skipped
            .iter()
            .map(|skipped| skipped.first)
            .collect::<Vec<_>>(),
        [1, 2, 3, 4, 13]
    );
    assert!(warns(
        &read("Hello\nidle 8\nmain;a 1\nmain;b 2\n"),
        "may belong to the text around"
    ));
}

#[test]
fn a_damaged_line_is_reported() {
    for damaged in ["main;c 1,5", "main;c -3", "main;c", "oops"] {
        let profile = read(format!("main;a 1\n{damaged}\nmain;b 2\nmain;b;c 4\n"));
        assert_eq!(
            (
                Costs::of(&profile, "samples").graph.total,
                profile.notes.warnings[0].line
            ),
            (7, Some(2))
        );
    }
    assert!(warns(&read("main;a 1\nmain;b 2\nmai"), "cut off"));
}

#[test]
fn two_columns_are_refused_but_a_name_may_end_in_a_number() {
    assert!(
        refusal("main;a 1 2\nmain;b 3 0\n")
            .message
            .contains("difffolded")
    );
    assert_eq!(
        Costs::of(&read("main;job 1 2\nmain;b 3\n"), "samples").self_cost("job 1"),
        2
    );
}

#[test]
fn a_weight_without_a_stack_is_in_no_function() {
    for text in [
        " 7\nmain;a 1\nmain;b 2\n",
        "main;a 1\n 7\nmain;b 2\n",
        "main;a 1\nmain;b 2\n 7",
        " 3\nmain;a 1\nmain;b 2\n 4\n",
    ] {
        let profile = read(text);
        let graph = Costs::of(&profile, "samples").graph;
        assert_eq!(
            (graph.total, graph.unassigned(), names(&profile)),
            (10, 7, vec!["main", "a", "b"]),
            "{text}"
        );
        assert_eq!(
            (&profile.notes.warnings[..], profile.notes.skipped_lines),
            (&[][..], 0),
            "{text}"
        );
    }
    for gutter in ["  1\n  2\n  3\n", " 1.\n 2.\n", " 8\n 9\n10\n"] {
        assert_eq!(
            Costs::of(&read(format!("{gutter}main;a 1\nmain;b 2\n")), "samples")
                .graph
                .total,
            3,
            "{gutter}"
        );
    }
}

#[test]
fn a_weight_may_end_in_its_point() {
    assert_eq!(
        Costs::of(&read("top;x 12.\ntop;y 30.\n"), "samples")
            .graph
            .total,
        42
    );
}

#[test]
fn a_large_total_leaves_room_for_fewer_decimals() {
    // Twelve digits before the point leave seven of the nineteen that a cost has.
    for text in [
        "a;b 200000000000\na;c 0.123456789\n",
        "a;c 0.123456789\na;b 200000000000\n",
    ] {
        let profile = read(text);
        let costs = Costs::of(&profile, "samples");
        assert_eq!(
            (
                profile.events[0].decimals,
                costs.self_cost("b"),
                costs.self_cost("c")
            ),
            (7, 2 * 10i64.pow(18), 1_234_568)
        );
        assert!(warns(&profile, "rounded to 7 decimals") && !profile.notes.is_incomplete());
    }
}

#[test]
fn a_semicolon_within_a_name_does_not_part_it() {
    for name in [
        "Lnet/Server;::serve",
        "Lnet/Server;::serve->Lnet/Pool;::take",
        "Lnet/Server;::send(Ljava/lang/String;ILjava/io/File;)V",
        "load (a;b.py:3)",
        "[[u8; 4]; 2]::map",
    ] {
        assert_eq!(
            names(&read(format!("java;{name};leaf 3\njava;{name} 1\n"))),
            ["java", name, "leaf"]
        );
    }
    assert_eq!(
        names(&read("main;::global;cut(int;f(x) 1\n")),
        ["main", "::global", "cut(int", "f(x)"]
    );
}

#[test]
fn the_lines_of_python_s_own_sampler_are_joined() {
    for file in ["till.py", "<frozen runpy>", "till"] {
        let profile = read(format!(
            "tid:7;{file}:Cart.add:4 3\ntid:7;{file}:Cart.add:15 2\ntid:7;{file}:Cart.add:-1 1\n"
        ));
        let graph = folded_graph(&profile);
        let joined: Vec<_> = graph.present().map(|id| graph.node(id).self_cost).collect();
        assert_eq!(joined, [Some(6)], "{file}");
        let frame = profile.frames[1];
        assert_eq!((profile.path(frame.file), frame.line), (Some(file), 15));
    }
}

#[test]
fn a_recording_of_python_s_own_sampler_has_one_thread_and_one_row_for_a_function() {
    let profile = read(fixture("folded/python.folded"));
    let graph = folded_graph(&profile);
    let rows = graph
        .present()
        .filter(|&id| profile.name(id).starts_with("primes.py:is_prime:"));
    let self_costs: Vec<_> = rows.map(|id| graph.node(id).self_cost).collect();
    // These are the sums of all weights, and of those of the lines that end in the function.
    assert_eq!((graph.total, self_costs), (118, vec![Some(39)]));
    assert_eq!(profile.threads.len(), 1);
}
