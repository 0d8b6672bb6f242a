//! What the tool advises fits the profile at hand.

mod support;

use support::*;

#[test]
fn a_python_profile_without_lines_gets_no_advice_for_c() {
    for path in ["pstats/primes.prof", "pstats_text/whole.txt"] {
        let (_, output, errors) = run(&["annotate", &fixture(path), "is_prime"], "");
        let text = output + &errors;
        assert!(
            text.contains("py-spy record") && !text.contains("Callgrind"),
            "{text}"
        );
    }
}
