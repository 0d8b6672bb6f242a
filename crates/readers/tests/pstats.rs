//! cProfile's file, against the table that Python prints of it.

mod support;

use support::*;

#[test]
fn times_round_to_those_that_python_prints() {
    let (file, table) = (
        read(fixture("pstats/primes.prof")),
        read(fixture("pstats_text/whole.txt")),
    );
    let (exact, printed) = (Costs::of(&file, "seconds"), Costs::of(&table, "seconds"));
    let rounded_to_microseconds = |nanoseconds: i64| (nanoseconds + 500_000) / 1_000_000 * 1000;
    for name in ["<genexpr>", "is_prime", "leaves", "main", "count_primes"] {
        assert_eq!(
            [exact.self_cost(name), exact.inclusive(name)].map(rounded_to_microseconds),
            [printed.self_cost(name), printed.inclusive(name)],
            "{name}"
        );
    }
}

#[test]
fn recursive_calls_count() {
    let profile = read(fixture("pstats/primes.prof"));
    let costs = Costs::of(&profile, "seconds");
    assert_eq!(costs.node("leaves").calls, Some((1 << 15) - 1));
    assert_eq!(costs.node("is_prime").calls, Some(20_000));
}

#[test]
fn every_function_of_the_file_matches_one_of_its_table() {
    let (file, table) = (
        read(fixture("pstats/primes.prof")),
        read(fixture("pstats_text/whole.txt")),
    );
    assert!(
        profscope_analysis::match_functions(&file, &table)
            .iter()
            .all(Option::is_some)
    );
}

#[test]
fn pyinstrument_s_counts_of_minus_one_are_unknown() {
    // {("a.py", 1, "f"): (-1, -1, 2, 2, {})}
    let integer = |number: i32| [&b"i"[..], &number.to_le_bytes()].concat();
    let key = [&b")\x03z\x04a.py"[..], &integer(1), b"z\x01f"].concat();
    let figures = [-1, -1, 2, 2].map(integer).concat();
    let profile = read([&b"{"[..], &key, b")\x05", &figures, b"{00"].concat());
    assert_eq!(Costs::of(&profile, "seconds").node("f").calls, None);
}

#[test]
fn a_table_s_counts_of_minus_one_are_unknown() {
    let profile = read(
        "-1 function calls in 0.300 seconds\n\
         ncalls tottime percall cumtime percall filename:lineno(function)\n\
         -1 0.300 -0.300 0.300 -0.300 a.py:1(f)\n",
    );
    let node = Costs::of(&profile, "seconds").node("f");
    assert_eq!((node.self_cost, node.calls), (Some(300_000), None));
    assert_eq!(profile.notes.warnings, []);
}

#[test]
fn yappi_s_counts_are_the_other_way_round() {
    // {("a.py", 1, "f"): (63, 1, 2, 2, {})}
    let integer = |number: i32| [&b"i"[..], &number.to_le_bytes()].concat();
    let key = [&b")\x03z\x04a.py"[..], &integer(1), b"z\x01f"].concat();
    let figures = [63, 1, 2, 2].map(integer).concat();
    let file = read([&b"{"[..], &key, b")\x05", &figures, b"{00"].concat());
    let table = read(
        "1 function calls (63 primitive calls) in 2.000 seconds\n\
         ncalls tottime percall cumtime percall filename:lineno(function)\n\
         1/63 2.000 2.000 2.000 0.032 a.py:1(f)\n",
    );
    for profile in [file, table] {
        assert_eq!(Costs::of(&profile, "seconds").node("f").calls, Some(63));
    }
}

#[test]
fn the_module_profile_s_file_is_read_from_every_version_of_python() {
    for version in ["3.7", "3.9", "3.13", "3.15"] {
        let profile = read(fixture(&format!("pstats/src/odd-{version}.prof")));
        let costs = Costs::of(&profile, "seconds");
        assert_eq!(costs.call("<module>", "fold").count, Some(1), "{version}");
        assert_eq!(costs.node("<code object>").calls, Some(1), "{version}");
    }
}

#[test]
fn the_sampling_profiler_s_lines_are_joined_and_its_counts_are_no_calls() {
    let (file, table) = (
        read(fixture("pstats/sampled.pstats")),
        read(fixture("pstats_text/sampled-pstats.txt")),
    );
    let (exact, printed) = (Costs::of(&file, "seconds"), Costs::of(&table, "seconds"));
    assert_eq!(exact.graph.total, printed.graph.total * 1000);
    for name in ["glaze", "fire", "<module>"] {
        assert_eq!(
            exact.inclusive(name),
            printed.inclusive(name) * 1000,
            "{name}"
        );
        assert_eq!(
            (exact.node(name).calls, printed.node(name).calls),
            (None, None)
        );
    }
    // Its three lines are on most of its stacks together, and line 16 is its only caller.
    let text = String::from_utf8(fixture("pstats_text/sampled-pstats.txt")).unwrap();
    let row = text
        .lines()
        .find(|line| line.ends_with(":16(fire)"))
        .unwrap();
    let samples: i64 = row.trim().split('/').next().unwrap().parse().unwrap();
    assert_eq!(exact.inclusive("stack"), samples * 1_000_000);
    assert_eq!(printed.node("stack").inclusive, None);
}

#[test]
fn the_sampling_profiler_s_table_has_the_unit_of_its_heading() {
    let text = String::from_utf8(fixture("pstats_text/sampled.txt")).unwrap();
    let profile = read(&text);
    let costs = Costs::of(&profile, "seconds");
    assert_eq!(
        (costs.self_cost("glaze"), costs.inclusive("fire")),
        (123_000 + 28_000, 48_000 + 103_000)
    );

    let rows: Vec<_> = text.lines().skip(5).take(10).collect();
    assert_eq!(
        Costs::of(&read(rows.join("\n")), "samples").self_cost("glaze"),
        123 + 28
    );

    let top: Vec<_> = text.lines().take(6).collect();
    let top = read(top.join("\n"));
    assert_eq!(Costs::of(&top, "seconds").graph.total, 151_000);
    assert!(warns(&top, "81% of the time"));
}
