//! Runs are compared by what they cost, where their files have only shares or counts of samples on their face.

mod support;

use support::*;

#[test]
fn tables_of_perf_report_are_compared_by_their_event_counts() {
    let table = |name, count: u32| {
        let title = format!("# Samples: 4K of event 'cycles'\n# Event count (approx.): {count}\n");
        file(name, &(title + "  100.00%  app  app  [.] parse\n"))
    };
    let (before, after) = (table("cycles-before", 4000), table("cycles-after", 6000));
    let (code, output, _) = run(&["diff", &before, &after, "--fail-above", "2"], "");
    assert!(code == 1 && output.contains("grew by 50"), "{output}");
}

#[test]
fn flight_recordings_with_different_periods_are_compared_by_time() {
    let [coarse, fine] = ["jfr/src/press-20ms.jfr.gz", "jfr/press.jfr.gz"].map(fixture);
    // Both runs took as long, and the second has four times as many samples of Java code.
    let (code, output, _) = run(&["diff", &coarse, &fine, "--fail-above", "30"], "");
    assert!(
        code == 0 && output.contains("Time running: 3.08 s → 3.39 s"),
        "{output}"
    );
}

#[test]
fn a_method_s_parameters_are_written_only_beside_an_overload() {
    let profile = json(&["export", &fixture("jfr/press.jfr.gz"), "--to", "json"]);
    let functions = profile["functions"].as_array().unwrap();
    for name in ["Press.pack", "Press.weigh(int)", "Press.weigh(String)"] {
        assert!(
            functions.iter().any(|function| function["name"] == name),
            "{name}"
        );
    }
}
