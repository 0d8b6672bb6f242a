//! The markers and counters of Chrome's traces and Firefox's profiles, and what sums and redaction make of them.

mod support;

use profscope_model::profile::*;
use serde_json::{Value, json};
use support::*;

/// Each marker and reading, with its run and its times in milliseconds.
fn listed(profile: &Profile) -> Vec<String> {
    let mut lines = Vec::new();
    for Backdrop {
        run,
        marker_rows,
        counters,
        ..
    } in &profile.timeline.as_ref().unwrap().backdrops
    {
        for MarkerRow {
            kind,
            names,
            markers,
        } in marker_rows
        {
            for Marker { range, name } in markers {
                lines.push(format!(
                    "{} {kind:?} {} {}..{}",
                    run.0,
                    names[*name as usize],
                    range.from / 1_000_000,
                    range.to / 1_000_000
                ));
            }
        }
        for Counter { kind, readings } in counters {
            lines.extend(readings.iter().map(|each| {
                format!(
                    "{} {kind:?} {} at {}",
                    run.0,
                    each.value,
                    each.time / 1_000_000
                )
            }));
        }
    }
    lines
}

/// V8 samples thread 1 from 1,000 ms to 1,200 ms.
fn trace() -> String {
    let event = |phase: &str, name: &str, milliseconds: u32, more: Value| {
        let mut event =
            json!({"ph": phase, "name": name, "pid": 1, "tid": 1, "ts": milliseconds * 1000});
        event
            .as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        event
    };
    let nodes = json!([{"id": 1, "callFrame": {"functionName": "(root)"}}, {"id": 2, "parent": 1, "callFrame": {"functionName": "draw"}}]);
    let chunk = json!({"cpuProfile": {"nodes": nodes, "samples": vec![2; 21]}, "timeDeltas": ([vec![0], vec![10_000; 20]].concat())});
    json!([
        event(
            "P",
            "Profile",
            1000,
            json!({"id": "1", "args": {"data": {"startTime": 1_000_000}}})
        ),
        event(
            "P",
            "ProfileChunk",
            1200,
            json!({"id": "1", "args": {"data": chunk}})
        ),
        event("X", "RunTask", 1010, json!({"dur": 49_000})),
        event("X", "RunTask", 1100, json!({"dur": 60_000})),
        event(
            "X",
            "RunTask",
            1100,
            json!({"dur": 60_000, "pid": 2, "tid": 2})
        ),
        event("B", "MinorGC", 1120, json!({})),
        event("E", "MinorGC", 1125, json!({})),
        event(
            "b",
            "fetch /users/7",
            1020,
            json!({"cat": "blink.user_timing"})
        ),
        event(
            "e",
            "fetch /users/7",
            1090,
            json!({"cat": "blink.user_timing"})
        ),
        event(
            "I",
            "UpdateCounters",
            1050,
            json!({"args": {"data": {"jsHeapSizeUsed": 4096}}})
        ),
        event("C", "queue", 1060, json!({"args": {"of acme": 3}})),
        event("C", "queue", 5000, json!({"args": {"of acme": 9}})),
    ])
    .to_string()
}

#[test]
fn a_trace_keeps_the_markers_and_counters_of_its_sampled_threads() {
    assert_eq!(
        listed(&read(trace())),
        [
            "0 Collection MinorGC 120..125",
            "0 LongTask RunTask 100..160",
            "0 Span fetch /users/7 20..90",
            "0 Heap 4096 at 50",
            "0 Named(\"queue of acme\") 3 at 60"
        ]
    );
}

#[test]
fn a_sum_keeps_the_markers_of_each_run_and_redaction_replaces_their_own_names() {
    let mut sum = merge(vec![
        ("a".into(), read(trace())),
        ("b".into(), read(trace())),
    ])
    .unwrap();
    Redactor::new(Redaction::Paths).redact(&mut sum);
    let lines = listed(&sum);
    assert_eq!(
        lines[5..],
        [
            "1 Collection MinorGC 120..125",
            "1 LongTask RunTask 100..160",
            "1 Span span1 20..90",
            "1 Heap 4096 at 50",
            "1 Named(\"counter1\") 3 at 60"
        ]
    );
    let bytes = sum.to_bytes();
    assert!(
        ["users", "acme"]
            .iter()
            .all(|word| memchr::memmem::find(&bytes, word.as_bytes()).is_none())
    );
}

#[test]
fn firefox_has_the_same_markers_in_its_raw_and_its_processed_form() {
    let payloads = [
        json!({"type": "UserTiming", "name": "load"}),
        json!({"type": "GCMinor"}),
        json!({"type": "GCMinor"}),
        json!({"type": "DOMEvent"}),
    ];
    let (starts, ends, phases) = (
        [json!(12), json!(20), json!(null), json!(15)],
        [json!(18), json!(null), json!(23), json!(16)],
        [1, 2, 3, 1],
    );
    let rows: Vec<_> = (0..4)
        .map(|row| json!([0, starts[row], ends[row], phases[row], 0, payloads[row]]))
        .collect();
    let raw = json!({"schema": {"name": 0, "startTime": 1, "endTime": 2, "phase": 3, "category": 4, "data": 5}, "data": rows});
    let processed = json!({"data": payloads, "name": [0, 0, 0, 0], "startTime": starts, "endTime": ends, "phase": phases, "length": 4});
    for markers in [raw, processed] {
        let file = json!({
            "meta": {"preprocessedProfileVersion": 50},
            "counters": [{"name": "malloc", "samples": {"time": [11, 21], "count": [500, -200]}}],
            "threads": [{
                "name": "main", "markers": "MARKERS", "stringArray": ["draw"],
                "samples": {"stack": [0, 0], "time": [10, 30]},
                "stackTable": {"frame": [0], "prefix": [null]}, "frameTable": {"func": [0]}, "funcTable": {"name": [0]},
            }],
        });
        // Firefox writes the schema before the rows, which a map that sorts its keys would not.
        let table = match markers.get("schema") {
            Some(schema) => format!(r#"{{"schema":{schema},"data":{}}}"#, markers["data"]),
            None => markers.to_string(),
        };
        let profile = read(file.to_string().replace("\"MARKERS\"", &table));
        assert_eq!(
            listed(&profile),
            [
                "0 Collection GCMinor 10..13",
                "0 Span load 2..8",
                "0 Heap 500 at 1",
                "0 Heap 300 at 11"
            ]
        );
    }
}
