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
