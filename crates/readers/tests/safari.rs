//! The figures follow from `tests/fixtures/safari/src/write.py`.

mod support;

use profscope_readers::open;
use serde_json::{Value, json};
use support::*;

const MILLISECOND: i64 = 1_000_000;
const FILES: [&str; 2] = ["safari/one-page.json", "safari/with-worker.json"];

/// The older layout, with one key of its recording replaced.
fn with(key: &str, value: Value) -> String {
    let mut file: Value = serde_json::from_slice(&fixture(FILES[0])).unwrap();
    file["recording"][key] = value;
    file.to_string()
}

#[test]
fn both_layouts_give_the_page_s_costs_lines_and_times() {
    for file in FILES {
        let profile = read(fixture(file));
        let (samples, time) = (
            Costs::of(&profile, "samples"),
            Costs::of(&profile, "seconds"),
        );
        assert_eq!(
            (samples.self_cost("project"), samples.inclusive("pan")),
            (2, 4)
        );
        assert_eq!(time.inclusive("(anonymous 30:14)"), 7 * MILLISECOND);
        assert_eq!(time.self_cost("hypot"), 2 * MILLISECOND);
        assert_eq!(
            time.lines("project"),
            [(3, 2 * MILLISECOND), (4, 2 * MILLISECOND)]
        );
        assert_eq!(
            sample_times(&profile, 0),
            [0, 2, 4, 499].map(|time| time * MILLISECOND)
        );
        assert_eq!(profile.notes.warnings, []);
    }
}

#[test]
fn each_worker_with_samples_is_a_thread_on_the_page_s_clock() {
    let profile = read(fixture(FILES[1]));
    let parts: Vec<_> = profile
        .parts
        .iter()
        .map(|part| (&*part.label, part.total(1)))
        .collect();
    assert_eq!(
        parts,
        [("Page", 7 * MILLISECOND), ("tiles.js", 8 * MILLISECOND)]
    );
    assert_eq!(sample_times(&profile, 1), [MILLISECOND, 5 * MILLISECOND]);
}

#[test]
fn headers_and_cookies_are_never_kept() {
    const SECRETS: [&str; 3] = ["gingerbread", "opensesame", "/account"];
    for file in FILES {
        let text = String::from_utf8(fixture(file)).unwrap();
        assert!(SECRETS.iter().all(|secret| text.contains(secret)));
        let pretty = format!("{:#}", serde_json::from_str::<Value>(&text).unwrap());
        // Other readers list the lines that follow their JSON, and an error might quote its place.
        let twice = format!("{pretty}\n{pretty}");
        let damaged = text.replace("\"gingerbread\"", "gingerbread");
        assert!(read(&twice).notes.is_incomplete());
        for input in [text, pretty, twice, damaged] {
            let outcome = format!("{:?}", open::read(input.as_bytes(), Default::default()));
            assert!(outcome.contains("atlas.js") || outcome.contains("damaged"));
            assert!(!SECRETS.iter().any(|secret| outcome.contains(secret)));
        }
    }
}

#[test]
fn samples_are_found_behind_any_amount_of_requests() {
    let requests = json!(vec![json!({"entry": "x".repeat(1000)}); 10_000]);
    assert!(read(with("records", requests)) == read(fixture(FILES[0])));
}

#[test]
fn a_recording_without_samples_says_how_to_get_some() {
    let text = r#"{"version":1,"recording":{"instrumentTypes":[],"records":[],"samples":[]}}"#;
    assert!(refusal(text).message.contains("JavaScript & Events"));
}

#[test]
fn damage_is_named() {
    for (key, value, phrase) in [
        ("sampleDurations", json!([1, 1, 1]), "one duration for each"),
        ("sampleDurations", json!([1, 1, 1, -1]), "negative"),
        ("sampleDurations", json!([1, 1, 1, 1e30]), "73 years"),
        ("sampleStackTraces", json!([{"stackFrames": []}]), "no time"),
    ] {
        let error = refusal(with(key, value));
        assert!(error.message.contains(phrase), "{phrase}: {error}");
    }
    let with_a_hole = read(with("sampleDurations", json!([1, 1, 1, null])));
    assert!(with_a_hole.notes.is_incomplete());
}
