//! Each export is read back by the program that it is meant for. `./dev test` installs those programs and runs these.

use std::process::Command;

/// In steps of 10 ns, `main` spends 0.4 ms itself and 0.6 ms in `work`.
const XDEBUG: &str = "creator: xdebug 3.2.0\nevents: Time_(10ns)\nfl=a.php\nfn=work\n2 60000\n\
                      fl=a.php\nfn=main\n1 40000\ncfl=a.php\ncfn=work\ncalls=1 0\n1 60000\nsummary: 100000\n";

/// Two functions of one name in one script, with 7 and 21 samples.
const TWINS: &str = r#"{"nodes": [{"id": 1, "callFrame": {"functionName": "main"}, "children": [2, 3]},
    {"id": 2, "callFrame": {"functionName": "draw", "url": "a.js", "lineNumber": 4}, "hitCount": 7},
    {"id": 3, "callFrame": {"functionName": "draw", "url": "a.js", "lineNumber": 80}, "hitCount": 21}]}"#;

/// Exports a profile, runs `consumer` on the result, and gives what that prints, with its spacing collapsed.
fn read_back(profile: &str, format: &str, consumer: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("input"), profile).unwrap();
    let run = |program: &str, arguments: &[&str]| {
        let output = Command::new(program)
            .args(arguments)
            .current_dir(&folder)
            .output()
            .expect(program);
        assert!(
            output.status.success(),
            "{program}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout)
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    run(
        env!("CARGO_BIN_EXE_profscope"),
        &["export", "input", "--to", format, "-o", "exported"],
    );
    run(consumer[0], &[&consumer[1..], &["exported"]].concat())
}

#[track_caller]
fn assert_has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "`{piece}` is not in: {text}");
    }
}

#[test]
#[ignore = "needs Go"]
fn go_tool_pprof_finds_units_totals_namesakes_and_notes() {
    let pprof = |profile, report| {
        read_back(
            profile,
            "pprof",
            &["go", "tool", "pprof", "-symbolize=none", report],
        )
    };
    assert_has(
        &pprof(XDEBUG, "-top"),
        &["of 1000us total", "600us 60.00% work", "1000us 100% main"],
    );
    assert_has(&pprof(XDEBUG, "-comments"), &["Call counts are left out"]);
    assert_has(
        &pprof(TWINS, "-top"),
        &["of 28 total", "21 75.00% draw @#2", "7 25.00% draw @#1"],
    );
}

#[test]
#[ignore = "needs Valgrind"]
fn callgrind_annotate_finds_units_totals_namesakes_and_notes() {
    let annotate = |profile| {
        read_back(
            profile,
            "callgrind",
            &["callgrind_annotate", "--show-percs=no", "--auto=no"],
        )
    };
    assert_has(
        &annotate(XDEBUG),
        &[
            "Unit of Time_(10ns): 10ns",
            "100,000 PROGRAM TOTALS",
            "60,000 a.php:work",
        ],
    );
    assert_has(
        &annotate(TWINS),
        &[
            "28 PROGRAM TOTALS",
            "21 a.js:draw @#2",
            "7 a.js:draw @#1",
            "have a mark added",
        ],
    );
}

#[test]
#[ignore = "needs Graphviz"]
fn dot_finds_names_shares_and_marks() {
    let drawn = |profile| read_back(profile, "dot", &["dot", "-Tsvg"]);
    assert_has(
        &drawn(XDEBUG),
        &[">work<", ">self 60.0%<", ">100% · self 40.0%<"],
    );
    assert_has(
        &drawn(&XDEBUG[..XDEBUG.find("summary").unwrap()]),
        &["Incomplete profile"],
    );
    // The costs of calls within a cycle are estimates.
    assert_has(
        &drawn(
            "events: Ir\nfn=a\n1 10\ncfn=b\ncalls=2 1\n1 45\nfn=b\n1 20\ncfn=a\ncalls=1 1\n1 15\n",
        ),
        &[">≈"],
    );
}
