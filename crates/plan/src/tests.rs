use super::*;

fn plan(arrival: Arrival, files: &[(&str, Content)]) -> [Vec<String>; 6] {
    let given = |&(name, content): &(&str, Content)| Given {
        handle: (),
        name: name.into(),
        arrival,
        inspection: Inspection::new(content, ""),
    };
    let plan = Plan::new(files.iter().map(given).collect());
    [
        plan.profiles,
        plan.incomplete,
        plan.companions,
        plan.archives,
        plan.sources,
        plan.strays,
    ]
    .map(|list| list.into_iter().map(|file| file.name).collect())
}

const MIXED: [(&str, Content); 8] = [
    ("b.out", Content::Profile),
    ("main.c", Content::Text),
    ("notes", Content::Text),
    ("perf-7.map", Content::Companion),
    ("logo.png", Content::Other),
    ("runs.zip", Content::Archive),
    ("gmon.out", Content::ProfileNeedingExecutable),
    ("profile.c", Content::Profile),
];

#[test]
fn files_go_by_their_content_and_texts_by_their_names_too() {
    let expected: [&[&str]; 6] = [
        &["b.out", "profile.c"],
        &["gmon.out"],
        &["perf-7.map"],
        &["runs.zip"],
        &["main.c"],
        &["notes", "logo.png"],
    ];
    assert_eq!(plan(Arrival::Chosen, &MIXED), expected);
}

#[test]
fn an_archive_within_a_folder_is_not_unpacked() {
    let [.., archives, _, strays] = plan(Arrival::Enclosed, &MIXED);
    assert!(archives.is_empty());
    assert_eq!(strays, ["notes", "logo.png", "runs.zip"]);
}

#[test]
fn a_gmon_out_is_opened_once_any_executable_is_there() {
    let files = [MIXED[6], ("program", Content::Executable)];
    let [profiles, incomplete, companions, ..] = plan(Arrival::Chosen, &files);
    assert_eq!([profiles, companions], [["gmon.out"], ["program"]]);
    assert!(incomplete.is_empty());
}

#[test]
fn a_profile_named_after_its_script_is_not_source() {
    assert!(has_source_name("Main.CPP"));
    assert!(!has_source_name("cachegrind.out.index.php"));
    assert!(!has_source_name("gprof.txt"));
}
