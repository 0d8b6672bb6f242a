//! Profiles in their tabs: reading, comparing, merging, and what becomes of them when a worker fails.

use super::*;

#[test]
fn a_file_is_read_in_a_worker_that_ends_with_its_tab() {
    let mut page = Page::start(Start::Link(String::new()));
    let dropped = file("a.out");
    page.run(Command::Dropped(vec![dropped.clone()]));
    let worker = page.worker(1);
    assert_eq!(
        page.effects,
        [Effect::Read {
            worker,
            origin: Origin::Files(vec![dropped]),
            companions: Companions::default(),
        }]
    );
    assert_eq!(page.workspace.phase(), Phase::Loading);
    page.read(1);
    assert_eq!(page.workspace.phase(), Phase::Showing(1));
    page.run(Command::Close(1));
    assert_eq!(page.effects, [Effect::EndWorker(worker)]);
    page.kill(worker);
    assert_eq!(page.workspace.phase(), Phase::Empty);
    assert!(page.messages().is_empty());
}

#[test]
fn two_files_are_read_at_once_and_many_are_merged() {
    let mut page = Page::given(&["a", "b", "c"]);
    assert!(matches!(page.profile(3).stage, Stage::Queued));
    page.read(2);
    assert!(matches!(page.profile(3).stage, Stage::Reading { .. }));
    assert_eq!(Page::given(&["a"; 13]).tabs(), ["a + 12 more"]);
}

#[test]
fn runs_of_one_format_share_a_tab_and_two_folders_have_one_each() {
    let tabs = |paths: &[&str]| Page::given(paths).tabs().len();
    assert_eq!(tabs(&["1.pprof", "2.pprof"]), 2);
    assert_eq!(tabs(&["1.pprof", "2.pprof", "damaged", "3.pprof"]), 1);
    assert_eq!(tabs(&["1.pprof", "2.pprof", "3.callgrind"]), 3);
    assert_eq!(tabs(&["0.callgrind", "1.pprof", "2.pprof", "3.pprof"]), 2);
    let page = Page::given(&[
        "after/1.pprof",
        "after/2.pprof",
        "before/1.pprof",
        "before/2.pprof",
    ]);
    assert!(page.tabs()[0].starts_with("before"), "{:?}", page.tabs());
    assert!(page.tabs()[1].starts_with("after"), "{:?}", page.tabs());
}

#[test]
fn a_refused_file_leaves_an_error_and_no_tab() {
    let mut page = Page::given(&["a.out"]);
    let worker = page.worker(1);
    page.refuse(1, FailureKind::Invalid);
    assert_eq!(page.effects, [Effect::EndWorker(worker)]);
    assert_eq!(page.messages(), ["a.out: No."]);
    assert_eq!(page.workspace.phase(), Phase::Error);
    page.run(Command::DismissMessage(0));
    assert_eq!(page.workspace.phase(), Phase::Empty);
}

#[test]
fn two_profiles_that_came_together_can_be_compared() {
    let mut page = Page::showing(&["old", "new"]);
    assert_eq!(
        page.workspace.offer().unwrap().pair,
        Some(Pair {
            before: 1,
            after: 2
        })
    );
    page.compare(2, 1);
    assert_eq!(page.workspace.phase(), Phase::Loading);
    page.finish_comparing(Ok(ProfileInfo::default()));
    assert_eq!(page.workspace.phase(), Phase::Showing(2));
    assert_eq!(page.baseline_of(2), Some("old"));
    assert!(page.workspace.offer().is_none());
}

#[test]
fn a_comparison_that_fails_leaves_the_profile_as_it_was() {
    let mut page = Page::showing(&["old", "new"]);
    page.compare(2, 1);
    page.finish_comparing(Err(Failure::invalid("No.")));
    assert_eq!(page.messages(), ["new cannot be compared with old. No."]);
    assert_eq!(page.baseline_of(2), None);
    assert_eq!(page.workspace.phase(), Phase::Showing(2));
}

#[test]
fn only_the_first_death_of_a_worker_is_mended_unasked() {
    let mut page = Page::showing(&["a.out"]);
    let first = page.worker(1);
    page.kill(first);
    assert_ne!(page.worker(1), first);
    // A death is also reported by each call that was waiting.
    page.kill(first);
    assert_eq!(
        page.messages(),
        ["a.out: its worker stopped, so it is read again in a new one. Bug."]
    );
    page.kill(page.worker(1));
    assert_eq!(page.workspace.phase(), Phase::Error);
    page.run(Command::ReadAgain(1));
    page.read(1);
    assert_eq!(page.workspace.phase(), Phase::Showing(1));
}

#[test]
fn a_comparison_outlives_its_worker() {
    let mut page = Page::showing(&["old", "new"]);
    page.compare(2, 1);
    page.finish_comparing(Ok(ProfileInfo::default()));
    page.kill(page.worker(2));
    page.read(2);
    page.finish_comparing(Ok(ProfileInfo::default()));
    assert_eq!(page.baseline_of(2), Some("old"));
}

#[test]
fn namesakes_go_by_their_paths_and_then_by_numbers() {
    let page = Page::given(&["x/a.out", "y/a.out", "x/b.out"]);
    assert_eq!(page.tabs(), ["x/a.out", "y/a.out", "b.out"]);
    let page = Page::given(&["a.out", "a.out", "a.out"]);
    assert_eq!(page.tabs(), ["a.out", "a.out (2)", "a.out (3)"]);
}

#[test]
fn a_saved_report_opens_as_it_was_saved() {
    let mut page = Page::start(Start::Report {
        parameters: "name=new&baseline-name=old&v=1&view=flame".into(),
        profile_count: 1,
    });
    page.read(1);
    assert_eq!(page.tabs(), ["new"]);
    assert_eq!(page.baseline_of(1), Some("old"));
    assert_eq!(page.view_tab(), Some(ViewTab::Flame));
}

#[test]
fn a_file_whose_module_is_missing_keeps_its_tab_until_the_retry() {
    let mut page = Page::given(&["a.out"]);
    let first = page.worker(1);
    page.refuse(1, FailureKind::ModuleMissing);
    assert_eq!(page.effects, [Effect::EndWorker(first)]);
    assert_eq!(page.tabs(), ["a.out"]);
    assert_eq!(page.profile(1).missing_module(), Some("No."));

    page.run(Command::RetryModules);
    assert_ne!(page.worker(1), first);
    page.read(1);
    assert_eq!(page.workspace.phase(), Phase::Showing(1));
}

#[test]
fn a_comparison_waits_for_the_module_of_its_baseline() {
    let mut page = Page::given(&["old.out", "new.out"]);
    page.refuse(1, FailureKind::ModuleMissing);
    page.read(2);
    page.compare(2, 1);
    let waited_for = page.workspace.waits_for_module(page.profile(2));
    assert_eq!(waited_for.map(|profile| profile.id), Some(1));

    page.run(Command::RetryModules);
    page.read(1);
    page.finish_comparing(Ok(ProfileInfo::default()));
    assert_eq!(page.baseline_of(2), Some("old.out"));
}

#[test]
fn a_saved_report_opens_no_other_profile() {
    let mut page = Page::start(Start::Report {
        parameters: "name=saved&v=1".into(),
        profile_count: 1,
    });
    page.read(1);
    page.run(Command::Dropped(vec![file("other.out")]));
    assert_eq!(page.tabs(), ["saved"]);
    assert_eq!(page.messages().len(), 1);
}

#[test]
fn a_report_that_does_not_name_its_baseline_can_stop_comparing() {
    let mut page = Page::start(Start::Report {
        parameters: "v=1".into(),
        profile_count: 1,
    });
    let comparison = ProfileInfo {
        is_comparison: true,
        ..ProfileInfo::default()
    };
    page.read_as(1, comparison);
    assert_eq!(page.baseline_of(1), Some("Saved baseline"));
    page.run(Command::Compare {
        profile: 1,
        baseline: None,
    });
    page.finish_comparing(Ok(ProfileInfo::default()));
    assert_eq!(page.baseline_of(1), None);
}

#[test]
fn other_samples_let_the_call_tree_open_its_own_rows_again() {
    let mut page = Page::showing(&["a.out"]);
    let range = profscope_protocol::TimeRange::parse("1,2");
    for change in [ViewChange::Parts(Some(vec![1])), ViewChange::Range(range)] {
        page.run(ViewChange::OpenRows(vec![
            vec![Key::of_number(1)],
            vec![Key::of_number(1), Key::of_number(2)],
        ]));
        page.run(change);
        assert_eq!(page.profile(1).view_state.expanded, None);
    }
}

#[test]
fn only_profiles_that_have_one_family_are_offered_for_merging() {
    let offered = |families: [Option<&str>; 3]| {
        let mut page = Page::given(&["a", "b", "c"]);
        for (id, family) in (1..).zip(families) {
            let info = ProfileInfo {
                family: family.map(String::from),
                ..ProfileInfo::default()
            };
            page.read_as(id, info);
        }
        page.workspace.offer().map(|offer| offer.family)
    };
    assert_eq!(offered([Some("cpu"), None, Some("cpu")]), Some(vec![1, 3]));
    assert_eq!(offered([None; 3]), None);
}
