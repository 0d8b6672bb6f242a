//! `--executable`, the files that the tool finds by itself, and disassembly.

mod support;

use serde_json::Value;
use support::*;

fn kiln(name: &str) -> String {
    fixture(&format!("perf_data/src/{name}"))
}

fn function_names(export: &Value) -> Vec<&str> {
    let functions = export["functions"].as_array().unwrap();
    functions
        .iter()
        .map(|function| function["name"].as_str().unwrap())
        .collect()
}

#[test]
fn executables_come_one_by_one_in_a_folder_or_among_the_files() {
    let (data, [folder, program, library]) = (
        fixture("perf_data/dwarf.data"),
        ["", "kiln", "libglaze.so"].map(kiln),
    );
    let one_by_one = json(&[
        "export",
        &data,
        "--to=json",
        "--executable",
        &program,
        "--executable",
        &library,
    ]);
    assert!(
        ["stir", "glaze"]
            .iter()
            .all(|name| function_names(&one_by_one).contains(name))
    );
    assert_eq!(
        json(&["export", &data, "--to=json", "--executable", &folder]),
        one_by_one
    );
    assert_eq!(
        json(&["export", &program, &data, &library, "--to=json"]),
        one_by_one
    );
    let (_, table, notes) = run(
        &["diff", &kiln("dwarf.txt"), &data, "--executable", &folder],
        "",
    );
    assert!(table.contains("No function changed."), "{table}");
    assert!(
        notes.contains("Matched by build id") && !notes.contains("warning"),
        "{notes}"
    );
    assert!(
        !function_names(&json(&[
            "export",
            &data,
            "--to=json",
            "--executable",
            &folder,
            "--no-inline"
        ]))
        .contains(&"stir")
    );
}

#[test]
fn it_says_which_files_it_wants_and_why_one_was_of_no_use() {
    let (code, _, notes) = run(
        &[
            "top",
            &fixture("perf_data/dwarf.data"),
            "--executable",
            &kiln("other/kiln"),
            "--executable",
            &kiln("ash"),
        ],
        "",
    );
    assert_eq!(code, 0);
    for phrase in [
        "kiln was left out. It is not the build that was recorded",
        "ash was left out. The profile has no use",
        "add with --executable: libglaze.so (",
        "the recorded build of kiln (",
    ] {
        assert!(notes.contains(phrase), "{notes}");
    }
}

#[cfg(unix)]
#[test]
fn binaries_are_found_in_perfs_cache() {
    // The recording ends in a list that has each file's name behind its build id.
    let recording = std::fs::read(fixture("perf_data/dwarf.data")).unwrap();
    let name = memchr::memmem::rfind(&recording, b"/opt/kiln/kiln\0").unwrap();
    let id: String = recording[name - 24..name - 4]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let place = format!(".build-id/{}/{}/elf", &id[..2], &id[2..]);
    let cache = folder("perf-cache", &[(&place, "")]);
    std::fs::copy(kiln("kiln"), format!("{cache}/{place}")).unwrap();
    let mut top = tool(&["top", &fixture("perf_data/dwarf.data")]);
    assert!(printed(top.env("PERF_BUILDID_DIR", cache)).contains("stir"));
}

#[test]
fn of_several_builds_with_the_right_name_the_one_that_fits_is_taken() {
    let (right, wrong) = (kiln("kiln"), kiln("other/kiln"));
    let copies = folder("two-builds", &[("a/kiln", ""), ("b/kiln", "")]);
    let [first, last] = ["a", "b"].map(|name| format!("{copies}/{name}/kiln"));
    for profile in [
        fixture("perf_data/pipe.data"),
        kiln("dwarf.txt"),
        kiln("kiln.callgrind.gz"),
    ] {
        let alone = json(&["export", &profile, "--to=json", "--executable", &right]);
        for (in_first, in_last) in [(&right, &wrong), (&wrong, &right)] {
            std::fs::copy(in_first, &first).unwrap();
            std::fs::copy(in_last, &last).unwrap();
            let arguments = [
                "export",
                &profile,
                "--to=json",
                "--executable",
                &first,
                "--executable",
                &last,
            ];
            assert_eq!(json(&arguments), alone, "{profile}");
            let notes = run(&arguments, "").2;
            assert_eq!(
                notes.contains("b/kiln was left out. The profile's addresses do not fit"),
                *in_last == wrong
            );
        }
    }
}

#[test]
fn annotate_lists_every_instruction_with_the_samples_that_perf_has_at_it() {
    let (data, folder) = (fixture("perf_data/dwarf.data"), kiln(""));
    let annotate = |more: &[&str]| {
        [
            &[
                "annotate",
                &data,
                "--instructions",
                "--limit=0",
                "--executable",
                &folder,
                "--event=samples",
            ],
            more,
        ]
        .concat()
        .join("\n")
    };
    let text = |more: &[&str]| run(&annotate(more).lines().collect::<Vec<_>>(), "").1;
    let script = std::fs::read_to_string(kiln("dwarf-no-inline.txt")).unwrap();
    let listed = json(
        &annotate(&["fire", "--format=json"])
            .lines()
            .collect::<Vec<_>>(),
    );
    let mut sum = 0;
    for line in listed["lines"].as_array().unwrap() {
        let innermost = format!(
            ": \n\t{:>16} fire+",
            line["address"].as_str().unwrap().trim_start_matches("0x")
        );
        assert_eq!(line["self"], script.matches(&innermost).count(), "{line}");
        assert!(line["instruction"].is_string());
        sum += line["self"].as_i64().unwrap();
    }
    assert_eq!(listed["function"]["inclusive"], sum);
    assert!(
        text(&["main"]).contains("call 310 <glaze@plt>")
            && text(&["main"]).contains("mov %rsp,%rbp")
    );
    assert!(text(&["main", "--syntax=intel"]).contains("mov rbp,rsp"));
    assert!(text(&["stir"]).contains("Inlined into fire"));
    let redacted = text(&["main", "--redact=paths"]);
    assert!(
        redacted.contains("0x337") && !redacted.contains("%rsp") && !redacted.contains("call "),
        "{redacted}"
    );
}
