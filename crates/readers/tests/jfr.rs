//! Java Flight Recorder, against `jfr print`.

mod support;

use support::*;

#[test]
fn samples_are_those_of_jfr_print() {
    let profile = read(fixture("jfr/ledger.jfr"));
    let costs = Costs::of(&profile, "samples");
    assert_eq!(
        (costs.graph.total, costs.self_cost("Ledger.checksum")),
        (70, 28)
    );
    assert_eq!(
        (
            costs.self_cost("Ledger.lines"),
            costs.inclusive("Ledger.lines")
        ),
        (5, 41)
    );
    let auditor = profile
        .parts
        .iter()
        .find(|part| part.label.contains("auditor"));
    assert_eq!(auditor.unwrap().total(0), 28);
}

#[test]
fn allocations_are_the_sum_of_their_weights() {
    let profile = read(fixture("jfr/ledger.jfr"));
    let costs = Costs::of(&profile, "allocated_bytes");
    assert_eq!(
        (costs.graph.total, costs.inclusive("Ledger.lines")),
        (340_492_320, 340_490_888)
    );
}

#[test]
fn chunks_add_up() {
    let profile = read(fixture("jfr/ledger.jfr").repeat(2));
    assert_eq!(
        Costs::of(&profile, "samples").self_cost("Ledger.checksum"),
        2 * 28
    );
}

#[test]
fn the_environment_appears_nowhere() {
    let file = fixture("jfr/ledger.jfr");
    let kept = read(&file).to_bytes();
    let holds = |bytes: &[u8], word: &str| memchr::memmem::find(bytes, word.as_bytes()).is_some();
    assert!(holds(&kept, "checksum"));
    for secret in ["LEDGER_PASSWORD", "opensesame"] {
        assert!(holds(&file, secret) && !holds(&kept, secret), "{secret}");
    }
}
