//! Plays the runner's part: gives the workspace events, and looks at its state and its effects.

mod history;
mod messages;
mod steps;

use super::*;
use crate::files::FileHandle;
use crate::view_state::ViewTab;
use history::History;
use profscope_protocol::{Failure, FailureKind, Opened, ProfileInfo, Renumbering};

fn file(path: &str) -> DroppedFile {
    let name = path.rsplit('/').next().unwrap().into();
    DroppedFile {
        file: FileHandle {
            name,
            path: path.into(),
            size: 100,
            last_modified: 0,
            opaque: Rc::new(()),
        },
        path: path.into(),
    }
}

struct Page {
    workspace: Workspace,
    /// Those of the last event.
    effects: Vec<Effect>,
    history: History,
}

impl Page {
    fn start(start: Start) -> Self {
        let (workspace, effects) = Workspace::new(Settings::default(), start);
        let mut page = Self {
            workspace,
            effects,
            history: History::new(),
        };
        page.write_history();
        page
    }

    fn given(paths: &[&str]) -> Self {
        let mut page = Self::start(Start::Link(String::new()));
        page.open(paths);
        page
    }

    /// The profiles have the ids 1, 2 and so on.
    fn showing(paths: &[&str]) -> Self {
        let mut page = Self::given(paths);
        for id in 1..=paths.len() {
            page.read(id as u32);
        }
        page
    }

    fn send(&mut self, event: PageEvent) {
        self.effects = self.workspace.update(event);
        self.write_history();
    }

    /// Carries out the effects on the history, and leaves the others for the test to look at.
    fn write_history(&mut self) {
        for effect in std::mem::take(&mut self.effects) {
            match effect {
                Effect::ReplaceHistory(entry) => self.history.replace(entry),
                Effect::PushHistory(number) => {
                    let is_accepted = self.history.push(number);
                    let event = PageEvent::HistoryPushed { is_accepted };
                    assert_eq!(self.workspace.update(event), []);
                }
                other => self.effects.push(other),
            }
        }
    }

    fn run(&mut self, command: impl Into<Command>) {
        self.send(PageEvent::Command(command.into()));
    }

    fn open(&mut self, paths: &[&str]) {
        self.run(Command::OpenFiles(
            paths.iter().map(|path| file(path)).collect(),
        ));
    }

    fn profile(&self, id: u32) -> &OpenProfile {
        self.workspace.get(id).unwrap()
    }

    fn worker(&self, id: u32) -> WorkerId {
        self.profile(id).worker().unwrap()
    }

    fn read(&mut self, id: u32) {
        self.read_as(id, ProfileInfo::default(), None);
    }

    fn read_taking_companions(&mut self, id: u32, renumbering: Option<Renumbering>) {
        let mut info = ProfileInfo::default();
        info.companions.are_taken = true;
        self.read_as(id, info, renumbering);
    }

    fn read_as(&mut self, id: u32, info: ProfileInfo, renumbering: Option<Renumbering>) {
        let opened = Opened {
            info,
            names: Vec::new(),
            rejected: Vec::new(),
            renumbering,
        };
        self.send(PageEvent::Read {
            worker: self.worker(id),
            outcome: Ok(opened),
        });
    }

    fn refuse(&mut self, id: u32, kind: FailureKind) {
        let failure = Failure {
            kind,
            message: "No.".into(),
        };
        self.send(PageEvent::Read {
            worker: self.worker(id),
            outcome: Err(failure),
        });
    }

    fn fetch_and_read(&mut self, profile: u32, size: u64) {
        self.send(PageEvent::Fetched {
            profile,
            outcome: Ok(FileHandle {
                size,
                ..file("a.out").file
            }),
        });
        self.read(profile);
    }

    fn kill(&mut self, worker: WorkerId) {
        self.send(PageEvent::WorkerDied {
            worker,
            cause: "Bug.".into(),
        });
    }

    fn compare(&mut self, profile: u32, baseline: u32) {
        self.run(Command::Compare {
            profile,
            baseline: Some(baseline),
        });
    }

    /// Answers the comparison that the last event asked for.
    fn finish_comparing(&mut self, outcome: Result<ProfileInfo, Failure>) {
        let asked = self.effects.drain(..).find_map(|effect| match effect {
            Effect::Compare { worker, baseline } => Some((worker, baseline)),
            _ => None,
        });
        let (worker, other) = asked.expect("a comparison was asked for");
        self.send(PageEvent::Compared {
            worker,
            baseline: other.map(|other| other.baseline),
            outcome,
        });
    }

    fn baseline_of(&self, id: u32) -> Option<&str> {
        self.workspace.baseline_name(self.profile(id))
    }

    fn tabs(&self) -> Vec<&str> {
        self.workspace
            .profiles
            .iter()
            .map(|profile| profile.name.as_str())
            .collect()
    }

    fn messages(&self) -> Vec<&str> {
        self.workspace
            .messages()
            .map(|(_, message)| message.text.as_str())
            .collect()
    }

    fn view_tab(&self) -> Option<ViewTab> {
        self.workspace.current().unwrap().view_state.tab
    }
}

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
            origin: Origin::Files(vec![dropped.file]),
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
fn a_gmon_out_waits_for_its_executable() {
    let mut page = Page::given(&["gmon.out"]);
    page.refuse(1, FailureKind::NeedsExecutable);
    assert_eq!(page.messages(), ["gmon.out: No."]);
    page.open(&["program"]);
    page.refuse(2, FailureKind::NeedsProfile);
    let Some(Effect::Read {
        origin: Origin::Gmon { gmon, executables },
        ..
    }) = page.effects.last()
    else {
        panic!("the pair is not read: {:?}", page.effects);
    };
    assert_eq!([&gmon.name, &executables[0].name], ["gmon.out", "program"]);
    page.read(3);
    assert_eq!(page.tabs(), ["gmon.out"]);
    assert_eq!(page.messages(), ["gmon.out was read with program."]);
    assert_eq!(page.workspace.phase(), Phase::Showing(3));
}

#[test]
fn a_folder_gives_profiles_sources_and_one_note_on_the_rest() {
    let mut page = Page::given(&["p/logo.png", "p/main.c", "p/program", "p/a.out"]);
    page.refuse(1, FailureKind::OtherFile);
    page.refuse(2, FailureKind::NeedsProfile);
    page.read(3);
    assert_eq!(page.tabs(), ["a.out"]);
    assert_eq!(page.workspace.sources[0].path, "p/main.c");
    assert_eq!(
        page.messages(),
        ["Left out 2 files without a profile: logo.png, program"]
    );
    assert_eq!(page.workspace.phase(), Phase::Showing(3));
}

#[test]
fn an_unknown_text_dropped_on_the_source_view_is_source() {
    let mut page = Page::showing(&["a.out"]);
    page.run(ViewChange::Tab(ViewTab::Source));
    page.run(Command::Dropped(vec![file("script")]));
    page.refuse(2, FailureKind::OtherText);
    assert_eq!(page.workspace.sources[0].path, "script");
    assert_eq!(page.workspace.phase(), Phase::Showing(1));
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
fn an_executable_waits_for_a_gmon_out_whose_module_is_missing() {
    let mut page = Page::given(&["gmon.out", "program"]);
    page.refuse(1, FailureKind::ModuleMissing);
    page.refuse(2, FailureKind::NeedsProfile);
    assert_eq!(page.messages().len(), 0);

    page.run(Command::RetryModules);
    page.refuse(1, FailureKind::NeedsExecutable);
    assert!(matches!(
        page.profile(3).arrival.origin,
        Origin::Gmon { .. }
    ));
    assert_eq!(page.messages().len(), 0);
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
fn a_recording_that_comes_with_its_binaries_is_read_once() {
    let mut page = Page::given(&["perf.data", "program"]);
    assert_eq!(page.profile(1).worker(), None);
    page.refuse(2, FailureKind::NeedsProfile);
    assert_eq!(page.profile(1).companions.files[0].name, "program");
    page.read_taking_companions(1, None);
    assert_eq!(page.workspace.phase(), Phase::Showing(1));
    assert!(page.workspace.overlays.messages.is_empty());
}

#[test]
fn a_companion_renumbers_the_view_and_a_failure_leaves_the_profile_as_it_was() {
    let mut page = Page::given(&["a.out"]);
    page.read_taking_companions(1, None);
    page.run(Command::Visit(1));
    let worker = page.worker(1);
    page.open(&["program"]);
    page.refuse(2, FailureKind::NeedsProfile);
    let functions = vec![None, Some(7)];
    page.read_taking_companions(
        1,
        Some(Renumbering {
            functions,
            ..Renumbering::default()
        }),
    );
    assert_eq!(
        (page.worker(1), page.profile(1).view_state.selected),
        (worker, Some(7))
    );

    page.open(&["library"]);
    page.refuse(3, FailureKind::NeedsProfile);
    page.refuse(1, FailureKind::Invalid);
    assert_eq!(page.workspace.phase(), Phase::Showing(1));
    assert_eq!(page.profile(1).companions.files.len(), 1);
}

#[test]
fn a_link_compares_the_sums_of_two_archives() {
    let mut page = Page::start(Start::Link("#profile=new.zip&baseline=old.zip".into()));
    for (profile, name) in [(1, "new.zip"), (2, "old.zip")] {
        let outcome = Ok(file(name).file);
        page.send(PageEvent::Fetched { profile, outcome });
        page.refuse(profile, FailureKind::Archive);
        let outcome = Ok(["1.out", "2.out", "3.out", "main.c"].map(file).into());
        page.send(PageEvent::Unpacked { profile, outcome });
        assert_eq!(page.profile(profile).arrival.origin.files().len(), 3);
        page.read(profile);
    }
    page.finish_comparing(Ok(ProfileInfo::default()));
    assert_eq!(page.tabs(), ["new.zip", "old.zip"]);
    assert_eq!(page.baseline_of(1), Some("old.zip"));
    assert_eq!(page.workspace.sources[0].path, "main.c");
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
    page.read_as(1, comparison, None);
    assert_eq!(page.baseline_of(1), Some("Saved baseline"));
    page.run(Command::Compare {
        profile: 1,
        baseline: None,
    });
    page.finish_comparing(Ok(ProfileInfo::default()));
    assert_eq!(page.baseline_of(1), None);
}

#[test]
fn a_loose_source_file_is_source_if_there_is_a_profile_for_it() {
    let mut page = Page::given(&["sieve.c", "sieve", "perf.data"]);
    page.refuse(1, FailureKind::OtherText);
    page.refuse(2, FailureKind::NeedsProfile);
    page.read_taking_companions(3, None);
    assert_eq!(page.workspace.sources[0].path, "sieve.c");
    assert!(page.messages().is_empty());

    page.open(&["util.c"]);
    page.refuse(4, FailureKind::OtherText);
    assert_eq!(page.workspace.sources[1].path, "util.c");
    assert_eq!(page.workspace.phase(), Phase::Showing(3));

    let mut alone = Page::given(&["sieve.c"]);
    alone.refuse(1, FailureKind::OtherText);
    assert_eq!(alone.messages(), ["sieve.c: No."]);
}

#[test]
fn other_samples_let_the_call_tree_open_its_own_rows_again() {
    let mut page = Page::showing(&["a.out"]);
    let range = profscope_protocol::TimeRange::parse("1,2");
    for change in [ViewChange::Parts(Some(vec![1])), ViewChange::Range(range)] {
        page.run(ViewChange::OpenRows(vec![vec![1], vec![1, 2]]));
        page.run(change);
        assert_eq!(page.profile(1).view_state.expanded, None);
    }
}

#[test]
fn an_executable_and_the_choice_of_inlining_reach_both_runs_of_a_comparison() {
    use profscope_protocol::Inlining;
    let mut info = ProfileInfo::default();
    info.companions.are_taken = true;
    info.companions.inlining = Some(Inlining::OwnName);
    let read_both = |page: &mut Page| {
        for id in [2, 1] {
            page.read_as(id, info.clone(), None);
        }
    };
    let mut page = Page::given(&["old", "new"]);
    read_both(&mut page);
    page.compare(2, 1);
    page.finish_comparing(Ok(info.clone()));

    page.open(&["program"]);
    page.refuse(3, FailureKind::NeedsProfile);
    read_both(&mut page);
    page.finish_comparing(Ok(info.clone()));
    page.run(Command::Inlining(Inlining::HostName));
    read_both(&mut page);
    page.finish_comparing(Ok(info.clone()));
    for id in [1, 2] {
        let companions = &page.profile(id).companions;
        assert_eq!(companions.files[0].name, "program");
        assert_eq!(companions.inlining, Some(Inlining::HostName));
    }
    assert_eq!(page.baseline_of(2), Some("old"));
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
            page.read_as(id, info, None);
        }
        page.workspace.offer().map(|offer| offer.family)
    };
    assert_eq!(offered([Some("cpu"), None, Some("cpu")]), Some(vec![1, 3]));
    assert_eq!(offered([None; 3]), None);
}
