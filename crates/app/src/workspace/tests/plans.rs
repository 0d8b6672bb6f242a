//! What becomes of each of the files that the user gives, at once or one after the other.

use super::*;
use profscope_protocol::{Focus, Hidden, Inlining, Key};

impl Page {
    fn companions_of(&self, id: u32) -> Vec<&str> {
        let files = self.profile(id).companions.files.iter();
        files.map(|file| file.name.as_str()).collect()
    }

    fn readings(&self) -> usize {
        let is_reading = |effect: &&Effect| matches!(effect, Effect::Read { .. });
        self.effects.iter().filter(is_reading).count()
    }
}

#[test]
fn a_gmon_out_waits_for_the_executable_that_fits() {
    let mut page = Page::given(&["gmon.out"]);
    assert_eq!(
        (page.messages(), page.readings()),
        (vec!["gmon.out: No."], 0)
    );
    page.open(&["library"]);
    page.refuse(2, FailureKind::Invalid);
    assert_eq!(page.messages(), ["gmon.out: No."]);
    page.open(&["program"]);
    assert_eq!(page.companions_of(3), ["program"]);
    page.read(3);
    assert_eq!(page.tabs(), ["gmon.out"]);
    assert_eq!(page.workspace.phase(), Phase::Showing(3));

    page.open(&["library"]);
    assert_eq!(
        (page.tabs(), page.messages()),
        (vec!["gmon.out"], vec!["library: No."])
    );
}

#[test]
fn an_executable_waits_for_its_profile() {
    for name in ["gmon.out", "perf.data"] {
        let mut page = Page::given(&["program"]);
        assert_eq!(page.messages(), ["program: No."]);
        page.open(&[name]);
        assert_eq!(page.companions_of(2), ["program"]);
    }
}

#[test]
fn only_the_profiles_of_a_folder_get_tabs_and_the_rest_one_note() {
    let mut page = Page::given(&[
        "p/logo.png",
        "p/main.c",
        "p/program",
        "p/a.out",
        "p/lib.zip",
    ]);
    assert_eq!((page.tabs(), page.readings()), (vec!["a.out"], 1));
    page.read(1);
    assert_eq!(page.workspace.sources[0].path, "p/main.c");
    assert_eq!(
        page.messages(),
        ["Left out 3 files without a profile: logo.png, lib.zip, program"]
    );
    assert_eq!(page.workspace.phase(), Phase::Showing(1));
}

#[test]
fn a_recording_that_comes_with_its_binaries_is_read_once_whatever_it_is_called() {
    let mut page = Page::given(&["program", "recording"]);
    assert_eq!(page.companions_of(1), ["program"]);
    page.read_taking_companions(1);
    assert_eq!(page.workspace.phase(), Phase::Showing(1));
    assert!(page.workspace.overlays.messages.is_empty());
}

#[test]
fn an_unknown_text_dropped_on_the_source_view_is_source() {
    let mut page = Page::showing(&["a.out"]);
    page.run(ViewChange::Tab(ViewTab::Source));
    page.run(Command::Dropped(vec![file("script")]));
    assert_eq!(page.workspace.sources[0].path, "script");
    assert_eq!(page.workspace.phase(), Phase::Showing(1));
}

#[test]
fn a_loose_source_file_is_source_if_there_is_a_profile_for_it() {
    let mut page = Page::given(&["sieve.c", "sieve", "perf.data"]);
    page.read_taking_companions(1);
    assert_eq!(page.workspace.sources[0].path, "sieve.c");
    assert!(page.messages().is_empty());

    page.open(&["util.c"]);
    assert_eq!(page.workspace.sources[1].path, "util.c");
    assert_eq!(page.workspace.phase(), Phase::Showing(1));

    assert_eq!(Page::given(&["sieve.c"]).messages(), ["sieve.c: No."]);
}

#[test]
fn a_link_compares_the_sums_of_two_archives() {
    let mut page = Page::start(Start::Link("#profile=new.zip&baseline=old.zip".into()));
    for (profile, name) in [(1, "new.zip"), (2, "old.zip")] {
        let outcome = Ok(file(name));
        page.send(PageEvent::Fetched { profile, outcome });
        let in_archive = |inner| file(&format!("{name}/{inner}"));
        let outcome = Ok(["1.out", "2.out", "3.out", "main.c"].map(in_archive).into());
        page.send(PageEvent::Unpacked { profile, outcome });
        assert_eq!(page.profile(profile).arrival.origin.files().len(), 3);
        page.read(profile);
    }
    page.finish_comparing(Ok(ProfileInfo::default()));
    assert_eq!(page.tabs(), ["new.zip", "old.zip"]);
    assert_eq!(page.baseline_of(1), Some("old.zip"));
    assert_eq!(page.workspace.sources[0].path, "new.zip/main.c");
}

#[test]
fn hiding_and_focus_outlive_a_companion_a_failed_one_and_a_baseline() {
    let mut page = Page::given(&["new", "old"]);
    page.read_taking_companions(1);
    page.read(2);
    page.run(ViewChange::Hide(Hidden::Function(Key::of_digest(7))));
    page.run(ViewChange::Focus(Some(Focus::Function(Key::of_digest(8)))));
    let (worker, lens) = (page.worker(1), page.profile(1).view_state.lens.clone());
    page.open(&["program"]);
    page.read_taking_companions(1);
    page.open(&["library"]);
    page.refuse(1, FailureKind::Invalid);
    assert_eq!(page.companions_of(1), ["program"]);
    page.compare(1, 2);
    page.finish_comparing(Ok(ProfileInfo::default()));
    assert_eq!(page.workspace.phase(), Phase::Showing(1));
    assert_eq!(
        (page.worker(1), &page.profile(1).view_state.lens),
        (worker, &lens)
    );
}

#[test]
fn executables_and_inlining_reach_both_runs_whether_they_come_before_the_comparison_or_after() {
    let mut info = ProfileInfo::default();
    info.companions.are_taken = true;
    info.companions.inlining = Some(Inlining::OwnName);
    let mut page = Page::given(&["new", "old"]);
    page.read_as(1, info.clone());
    page.read_as(2, info.clone());
    page.open(&["program"]);
    page.read_as(1, info.clone());
    page.run(Command::Inlining(Inlining::HostName));
    page.read_as(1, info.clone());
    assert!(page.companions_of(2).is_empty());

    page.compare(1, 2);
    page.read_as(2, info.clone());
    page.finish_comparing(Ok(info.clone()));
    page.open(&["library"]);
    page.read_as(1, info.clone());
    page.read_as(2, info.clone());
    page.finish_comparing(Ok(info.clone()));
    for id in [1, 2] {
        assert_eq!(page.companions_of(id), ["program", "library"]);
        assert_eq!(
            page.profile(id).companions.inlining,
            Some(Inlining::HostName)
        );
    }
    assert_eq!(page.baseline_of(1), Some("old"));
}

#[test]
fn a_linked_view_is_shown_only_once_the_worker_has_given_its_keys() {
    let mut page = Page::start(Start::Link("#profile=a.out&select=main&view=tree".into()));
    page.fetch_and_read(1, 100);
    assert_eq!(page.workspace.phase(), Phase::Loading);
    let Some(Effect::ReadLink {
        worker, parameters, ..
    }) = page.effects.pop()
    else {
        panic!("the link is not read");
    };
    let key = Key::of_digest(7);
    let outcome = Ok(parameters.replace("main", &key.to_string()));
    page.send(PageEvent::LinkRead { worker, outcome });
    assert_eq!(page.workspace.phase(), Phase::Showing(1));
    assert_eq!(
        (page.profile(1).view_state.selected, page.view_tab()),
        (Some(key), Some(ViewTab::Tree))
    );
}
