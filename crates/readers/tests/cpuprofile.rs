mod support;

use profscope_analysis::{Measure, Selection, place_costs};
use serde_json::{Value, json};
use support::{Costs, fixture, gzip, read, refusal, warns};

#[test]
fn a_recording_from_node_adds_up() {
    let bytes = fixture("cpuprofile/node.cpuprofile");
    let (profile, json) = (
        read(&bytes),
        serde_json::from_slice::<Value>(&bytes).unwrap(),
    );
    assert_eq!(
        (profile.format.name(), &profile.notes.warnings[..]),
        ("cpuprofile", &[][..])
    );
    let (nodes, samples) = (
        json["nodes"].as_array().unwrap(),
        json["samples"].as_array().unwrap(),
    );
    let caller = |node: &&Value| {
        nodes.iter().find(|other| {
            other["children"]
                .as_array()
                .is_some_and(|ids| ids.contains(&node["id"]))
        })
    };
    let stack =
        |id: &Value| std::iter::successors(nodes.iter().find(|node| node["id"] == *id), caller);
    let costs = Costs::of(&profile, "samples");
    assert_eq!(costs.graph.total, samples.len() as i64);
    for name in ["parseSum", "evaluate", "recalculate", "report"] {
        let count = |depth| {
            samples
                .iter()
                .filter(|id| {
                    stack(id)
                        .take(depth)
                        .any(|node| node["callFrame"]["functionName"] == name)
                })
                .count() as i64
        };
        assert_eq!(
            (costs.self_cost(name), costs.inclusive(name)),
            (count(1), count(usize::MAX)),
            "{name}"
        );
    }
    let [start, first, end] = [&json["startTime"], &json["timeDeltas"][0], &json["endTime"]]
        .map(|time| time.as_i64().unwrap());
    assert_eq!(
        Costs::of(&profile, "microseconds").graph.total,
        end - start - first
    );
}

fn node(id: u64, name: &str, line: i64, children: &[u64]) -> Value {
    let frame =
        json!({"functionName": name, "url": "file:///a.js", "lineNumber": line, "columnNumber": 4});
    json!({"id": id, "callFrame": frame, "hitCount": id - 1, "children": children})
}

/// The samples are at 10, 40, 30 and 70; the recording ends at 100.
fn recording() -> Value {
    let mut nodes = [
        node(1, "(root)", -1, &[2]),
        node(2, "main", 0, &[3, 4]),
        node(3, "", 5, &[]),
        node(4, "", 8, &[]),
    ];
    nodes[1]["positionTicks"] = json!([{"line": 2, "ticks": 1}, {"line": 3, "ticks": 1}]);
    json!({"nodes": nodes, "endTime": 1100, "samples": [2, 3, 4, 2], "startTime": 1000, "timeDeltas": [10, 30, -10, 40]})
}

#[test]
fn a_sample_lasts_until_the_next_in_time() {
    let wrapped = json!({"profile": recording()});
    for text in [
        recording().to_string(),
        format!("Here it is:\n```\n{:#}\n```\n", recording()),
        wrapped.to_string(),
    ] {
        let profile = read(text);
        let time = Costs::of(&profile, "microseconds");
        assert_eq!(
            (
                time.self_cost("main"),
                time.self_cost("(anonymous 6:5)"),
                time.self_cost("(anonymous 9:5)")
            ),
            (50, 30, 10)
        );
        assert_eq!(
            (
                profile.functions.len(),
                profile.path(profile.functions[0].file)
            ),
            (3, Some("/a.js"))
        );
        let lines = place_costs(
            Selection::new(&profile, &[0], &Measure::of_event(&profile, 1)),
            None,
            |id| id == time.id("main"),
            false,
        );
        assert_eq!(
            lines
                .iter()
                .map(|found| (found.place.line, found.self_cost))
                .collect::<Vec<_>>(),
            [(2, 25), (3, 25)]
        );
    }
}

#[test]
fn a_file_cut_within_its_samples_shows_its_hit_counts() {
    let text = recording().to_string();
    let profile = read(&text[..text.len() - 5]);
    assert!(warns(&profile, "cut off"));
    assert_eq!(Costs::of(&profile, "samples").inclusive("main"), 1 + 2 + 3);
    assert!(refusal(&text[..200]).message.contains("cut off"));
}

#[test]
fn reads_the_nested_form() {
    let leaf = json!({"functionName": "leaf", "hitCount": 3, "children": []});
    let main = json!({"functionName": "main", "hitCount": 1, "children": [leaf]});
    let profile =
        read(json!({"head": {"functionName": "(root)", "children": [main]}, "startTime": 7, "endTime": 9}).to_string());
    let time = Costs::of(&profile, "microseconds");
    assert_eq!(
        (time.self_cost("leaf"), time.inclusive("main")),
        (1_500_000, 2_000_000)
    );
    assert!(warns(&profile, "estimates"));
}

#[test]
fn a_broken_tree_is_refused() {
    for (place, value, complaint) in [
        ("/nodes/3/children", json!([1]), "its own ancestor"),
        ("/nodes/3/children", json!([3]), "two parents"),
        ("/nodes/3/children", json!([9]), "missing"),
        ("/nodes/3/id", json!(3), "same id"),
        ("/samples/0", json!(9), "missing"),
        ("/samples/0", json!("x"), "damaged at column"),
    ] {
        let mut json = recording();
        *json.pointer_mut(place).unwrap() = value;
        assert!(
            refusal(json.to_string()).message.contains(complaint),
            "{place}"
        );
    }
}

#[test]
fn a_deep_tree_needs_no_deep_stack() {
    let nodes: Vec<_> = (1..=30_000)
        .rev()
        .map(|id| node(id, "f", 0, &[id + 1][..usize::from(id < 30_000)]))
        .collect();
    let profile = read(json!({"nodes": nodes, "samples": [30_000]}).to_string());
    assert_eq!(
        (
            profile.frames.len(),
            Costs::of(&profile, "samples").inclusive("f")
        ),
        (30_000, 1)
    );
}

#[test]
fn a_whole_message_of_the_protocol_is_read_even_if_it_is_cut() {
    for key in ["result", "params"] {
        let text = json!({"id": 9, key: {"profile": recording()}}).to_string();
        assert_eq!(read(&text), read(recording().to_string()));
        let cut = read(&text[..text.len() - 8]);
        assert_eq!(
            (
                Costs::of(&cut, "samples").graph.total,
                cut.notes.skipped_lines
            ),
            (1 + 2 + 3, 0)
        );
    }
}

#[test]
fn a_recording_without_nodes_says_that_it_holds_no_samples() {
    let empty = json!({"nodes": [], "samples": [], "startTime": 1, "endTime": 5});
    assert!(
        refusal(empty.to_string())
            .message
            .contains("holds no samples")
    );
}

#[test]
fn a_long_cut_file_reads_alike_with_and_without_compression() {
    let mut json = recording();
    json["samples"] = (0..100_000u32)
        .map(|sample| 2 + sample.count_ones() % 3)
        .collect();
    let packed = gzip(json.to_string().as_bytes());
    let profile = read(&packed[..packed.len() * 3 / 4]);
    assert!(profile.notes.is_incomplete());
    assert_eq!(Costs::of(&profile, "samples").inclusive("main"), 1 + 2 + 3);
}

#[test]
fn a_file_url_becomes_its_path() {
    for (url, path) in [
        (
            "file:///home/caf%C3%A9%20au%20lait/a.js",
            "/home/café au lait/a.js",
        ),
        ("file:///D:/Web%20Shop/a.js", r"D:\Web Shop\a.js"),
        ("file:///d%3A/a.js", r"d:\a.js"),
        ("file://files/team/a%23.js", r"\\files\team\a#.js"),
        ("file://localhost/100%/a.mjs?v=2", "/100%/a.mjs"),
        (r"D:\50%25\a.js", r"D:\50%25\a.js"),
        ("node:fs", "node:fs"),
    ] {
        let mut json = recording();
        json["nodes"][1]["callFrame"]["url"] = url.into();
        let profile = read(json.to_string());
        assert_eq!(profile.path(profile.functions[0].file), Some(path));
    }
}

#[test]
fn a_long_gap_between_samples_is_time_in_no_function() {
    let with_gap = |name, gap: i64| {
        let nodes = [
            node(1, "(root)", -1, &[2, 3]),
            node(2, "busy", 0, &[]),
            node(3, name, 5, &[]),
        ];
        let deltas = [0, 1000, 1000, gap, 1000];
        let json = json!({"nodes": nodes, "samples": [2, 2, 3, 2, 2], "timeDeltas": deltas, "endTime": 4000 + gap});
        read(json.to_string())
    };
    for (name, gap, self_cost) in [
        ("last", 900_000, 1000),
        ("last", 30_000, 30_000),
        ("(idle)", 900_000, 900_000),
    ] {
        let profile = with_gap(name, gap);
        let time = Costs::of(&profile, "microseconds");
        assert_eq!(
            (
                time.self_cost("busy"),
                time.self_cost(name),
                time.graph.unassigned()
            ),
            (4000, self_cost, gap - self_cost)
        );
        assert_eq!(
            (warns(&profile, "idle"), profile.notes.is_incomplete()),
            (self_cost < gap, false)
        );
    }
}

#[test]
fn a_number_that_a_mail_has_split_is_not_taken_for_two() {
    let text = r#"{"nodes":[{"id":1,"callFrame":{"functionName":"f"}},{"id":11,"callFrame":{"functionName":"g"}}],
"startTime":0,"endTime":9,"samples":[1,11,1]}"#;
    assert_eq!(Costs::of(&read(text), "samples").self_cost("g"), 1);
    let error = refusal(text.replace(",11,", ",1\n1,"));
    assert_eq!(error.line, Some(3));
    assert!(error.message.contains("damaged at column 1."));
}

#[test]
fn damage_far_into_one_line_is_named_by_its_column() {
    let start = format!(
        r#"{{"nodes":[{{"id":1,"callFrame":{{"functionName":"f"}}}}],"samples":[{}"#,
        "1,".repeat(1_500_000)
    );
    let message = refusal(format!("{start}x,1]}}")).message;
    assert!(
        message.contains(&format!("column {}.", start.len() + 1)),
        "{message}"
    );
}

/// The file is read a mebibyte at a time, and a number may be cut there after any of its characters.
#[test]
fn it_does_not_matter_where_a_chunk_ends() {
    let start = r#"{"nodes":[{"id":1,"callFrame":{"functionName":"f"},"#;
    for before_end in 0..16 {
        let blanks = " ".repeat((1 << 20) - start.len() - before_end);
        let text = format!(r#"{start}{blanks}"x":-1.5e+3}}],"samples":[1,1]}}"#);
        assert_eq!(Costs::of(&read(text), "samples").self_cost("f"), 2);
    }
}

#[test]
fn any_amount_of_text_may_be_around_it() {
    let (log, json) = ("Listening\n".repeat(250_000), recording().to_string());
    let profile = read(format!("{log}{json}\n{log}"));
    assert_eq!(profile.notes.skipped_lines, 500_000);
    assert!(!profile.notes.is_incomplete());
    assert!(warns(
        &read(format!("{json}\n{log}{json}")),
        "second profile"
    ));
}

#[test]
fn a_wrapper_adds_nothing_to_the_recording() {
    let json = recording().to_string();
    let wrapped = format!(r#"{{"startTime":5,"profile":{json},"endTime":99999}}"#);
    assert_eq!(read(wrapped), read(json));
}

#[test]
fn samples_that_are_listed_twice_or_with_a_gap_are_damage() {
    for samples in [r#"[1],"samples":[1]"#, "[1,,1]", "[1,]"] {
        let text = format!(
            r#"{{"nodes":[{{"id":1,"callFrame":{{"functionName":"f"}}}}],"samples":{samples}}}"#
        );
        assert!(refusal(text).message.contains("damaged"), "{samples}");
    }
}

#[test]
fn stacks_that_reach_v8_s_limit_are_marked_as_cut() {
    let is_cut = |outermost: &str, depth: u32| {
        let name = |id: u32| if id == 1 { outermost } else { "down" };
        let nodes = (1..=depth).map(|id| {
            let parent = (id > 1).then(|| id - 1);
            json!({"id": id, "parent": parent, "callFrame": {"functionName": name(id)}, "hitCount": 1})
        });
        let profile = read(json!({"nodes": nodes.collect::<Vec<_>>()}).to_string());
        assert_eq!(
            warns(&profile, "255 frames"),
            profile.capabilities.has_cut_stacks
        );
        profile.capabilities.has_cut_stacks
    };
    // Generators leave half of the limit, and inlined functions come on top of it.
    assert!(is_cut("main", 256) && is_cut("down", 129) && is_cut("down", 400));
    assert!(!is_cut("main", 240) && !is_cut("main", 400) && !is_cut("down", 40));
}

#[test]
fn a_heap_profile_has_a_lower_limit() {
    for (depth, is_cut) in [(100, false), (128, true)] {
        let call = |number: usize| {
            format!(
                r#"{{"callFrame": {{"functionName": "f{number}"}}, "selfSize": 8, "children": ["#
            )
        };
        let calls: String = (0..depth).map(call).collect();
        let text = format!(r#"{{"head": {calls}{}}}"#, "]}".repeat(depth));
        assert_eq!(read(text).capabilities.has_cut_stacks, is_cut);
    }
}
