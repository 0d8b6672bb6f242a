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
