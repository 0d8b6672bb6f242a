//! Plays the runner's part: gives the workspace events, and looks at its state and its effects.

mod embedding;
mod history;
mod messages;
mod plans;
mod steps;
mod tabs;

use super::*;
use crate::files::FileHandle;
use crate::view_kinds::ViewTab;
use history::History;
use profscope_plan::Content;
use profscope_protocol::{Failure, FailureKind, Inspection, Opened, ProfileInfo};
use std::collections::VecDeque;

fn file(path: &str) -> FileHandle {
    FileHandle {
        name: path.rsplit('/').next().unwrap().into(),
        path: path.into(),
        size: 100,
        last_modified: 0,
        is_from_embedder: false,
        opaque: Rc::new(()),
    }
}

/// In these tests, a file's name says what it holds.
fn inspection(file: &FileHandle) -> Inspection {
    let content = match &*file.name {
        "gmon.out" => Content::ProfileNeedingExecutable,
        "program" | "library" | "sieve" => Content::Executable,
        "script" | "sieve.c" | "util.c" => Content::Text,
        "logo.png" => Content::Other,
        name if name.ends_with(".zip") => Content::Archive,
        name => {
            let format = ["callgrind", "pprof"]
                .into_iter()
                .find(|format| name.ends_with(format));
            return Inspection {
                format: format.unwrap_or_default().into(),
                ..Inspection::profile()
            };
        }
    };
    Inspection::new(content, "No.")
}

struct Page {
    workspace: Workspace,
    /// The effects of the last event.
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
        page.play_runner();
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
        self.play_runner();
    }

    /// Carries out the effects on the history, inspects files, and leaves the others for the test to look at.
    fn play_runner(&mut self) {
        let mut effects = VecDeque::from(std::mem::take(&mut self.effects));
        while let Some(effect) = effects.pop_front() {
            match effect {
                Effect::ReplaceHistory(entry) => self.history.replace(entry),
                Effect::PushHistory(number) => {
                    let is_accepted = self.history.push(number);
                    let event = PageEvent::HistoryPushed { is_accepted };
                    assert_eq!(self.workspace.update(event), []);
                }
                Effect::Inspect { worker, files } => {
                    let outcome = Ok(files.iter().map(inspection).collect());
                    effects.extend(
                        self.workspace
                            .update(PageEvent::Inspected { worker, outcome }),
                    );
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
        self.read_as(id, ProfileInfo::default());
    }

    fn read_taking_companions(&mut self, id: u32) {
        let mut info = ProfileInfo::default();
        info.companions.are_taken = true;
        self.read_as(id, info);
    }

    fn read_as(&mut self, id: u32, info: ProfileInfo) {
        let opened = Opened {
            info,
            suggested_runs: None,
            names: Vec::new(),
            left_out: Vec::new(),
            unused: Vec::new(),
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
                ..file("a.out")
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
