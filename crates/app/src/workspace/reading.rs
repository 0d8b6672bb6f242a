//! Gives each profile a worker, and sees to what follows: pairing, comparing, and reading again after a death.

use super::{Baseline, Comparing, Origin, Profile, Stage, Workspace, task};
use crate::bridge::{Bridge, Failure, FailureKind, Input, Notice, Opened};
use crate::dom::counted;
use std::rc::Rc;
use web_sys::File;

const MOST_READS_AT_ONCE: usize = 2;
const MOST_REJECTED_NAMED: usize = 20;

/// A `gmon.out` or an executable that waits for the other.
pub struct Half {
    file: File,
    is_executable: bool,
    /// What to tell the user, until that is done.
    request: Option<String>,
}

impl Workspace {
    /// Starts whatever can start now.
    pub fn advance(&mut self) {
        if !self.profiles.iter().any(Profile::is_loading) {
            self.pair_halves();
        }
        for index in 0..self.profiles.len() {
            let reading = self.profiles.iter().filter(|profile| matches!(profile.stage, Stage::Reading(..))).count();
            let profile = &self.profiles[index];
            match (&profile.stage, &profile.comparing) {
                (Stage::Queued, _) if reading < MOST_READS_AT_ONCE => self.read(index),
                (Stage::Ready(bridge, _), Some(Comparing::Wanted(baseline))) => {
                    self.start_comparing(index, bridge.clone(), *baseline);
                }
                _ => {}
            }
        }
    }

    fn read(&mut self, index: usize) {
        let profile = &mut self.profiles[index];
        let (id, deaths) = (profile.id, profile.deaths);
        let bridge =
            Bridge::start(self.post.reform(move |notice| task(move |workspace| workspace.notice(id, deaths, notice))));
        profile.stage = Stage::Reading(bridge.clone(), 0.0);
        let input = match profile.origin.clone() {
            Origin::Files(files) => Input::Files(files),
            Origin::Report(bytes) => Input::Report(bytes),
        };
        self.spawn(Box::pin(async move {
            let outcome = bridge.open(input).await;
            task(move |workspace| match outcome {
                Ok(opened) => workspace.opened(id, bridge, opened),
                Err(Failure { kind: FailureKind::Died, message }) => {
                    workspace.notice(id, deaths, Notice::Died(message))
                }
                Err(failure) => workspace.refused(id, failure),
            })
        }));
    }

    fn opened(&mut self, id: u32, bridge: Bridge, Opened { summary, rejected }: Opened) {
        let Some(profile) = self.get_mut(id).filter(|profile| profile.bridge() == Some(&bridge)) else { return };
        if profile.comparing.is_none() {
            Rc::make_mut(&mut profile.view).keep_to(&summary);
        }
        profile.stage = Stage::Ready(bridge, Rc::new(summary));
        if !rejected.is_empty() {
            let mut text = format!("{} left out:", counted(rejected.len(), "file"));
            for (index, (file, message)) in rejected.iter().enumerate() {
                text += &if index < MOST_REJECTED_NAMED { format!("\n{file}: {message}") } else { format!("\n{file}") };
            }
            self.fail(text);
        }
    }

    fn refused(&mut self, id: u32, Failure { kind, message }: Failure) {
        let Some(profile) = self.get(id) else { return };
        let named = message.starts_with(&format!("{}:", profile.name));
        let message = if named { message } else { format!("{}: {message}", profile.name) };
        let file = match &profile.origin {
            Origin::Files(files) if files.len() == 1 => files[0].clone(),
            _ => return self.give_up(id, message),
        };
        match kind {
            FailureKind::NeedsExecutable | FailureKind::NeedsGmon => {
                let is_executable = kind == FailureKind::NeedsGmon;
                self.halves.retain(|half| half.is_executable != is_executable || half.request.is_some());
                self.halves.push(Half { file, is_executable, request: Some(message) });
                self.batch.failed = true;
            }
            _ if profile.maybe_source => self.add_loose_source(file),
            _ => return self.give_up(id, message),
        }
        self.close(id);
    }

    fn pair_halves(&mut self) {
        let executables: Vec<File> =
            self.halves.iter().filter(|half| half.is_executable).map(|half| half.file.clone()).collect();
        if executables.is_empty() || executables.len() == self.halves.len() {
            let requests: Vec<String> = self.halves.iter_mut().filter_map(|half| half.request.take()).collect();
            return requests.into_iter().for_each(|request| self.fail(request));
        }
        for gmon in std::mem::take(&mut self.halves).into_iter().filter(|half| !half.is_executable) {
            self.add(gmon.file.name(), Origin::Files([&[gmon.file], &executables[..]].concat()));
        }
    }

    /// `deaths` tells which of the profile's workers speaks.
    fn notice(&mut self, id: u32, deaths: u32, notice: Notice) {
        let Some(profile) = self.get_mut(id).filter(|profile| profile.deaths == deaths) else { return };
        match (notice, &mut profile.stage) {
            (Notice::Progress(share), Stage::Reading(_, progress)) => *progress = share,
            (Notice::Progress(_), _) => {}
            (Notice::Died(cause), _) => {
                profile.deaths += 1;
                profile.comparing = profile.baseline.take().map(|baseline| Comparing::Wanted(Some(baseline.id)));
                if deaths == 0 {
                    profile.stage = Stage::Queued;
                    let text =
                        format!("{}: its worker stopped, so it is read again in a new one. {cause}", profile.name);
                    self.fail(text);
                } else {
                    (profile.stage, profile.comparing) = (Stage::Dead(cause), None);
                }
            }
        }
    }

    pub(super) fn compare(&mut self, id: u32, baseline: Option<u32>) {
        (self.batch.offered, self.batch.failed, self.panel) = (false, false, None);
        self.show(id);
        if let Some(profile) = self.get_mut(id) {
            profile.comparing = Some(Comparing::Wanted(baseline));
            profile.view = Rc::new(profile.view.for_other_baseline());
        }
    }

    fn start_comparing(&mut self, index: usize, bridge: Bridge, baseline: Option<u32>) {
        let other = baseline.and_then(|id| self.get(id));
        if other.is_some_and(Profile::is_loading) {
            return;
        }
        // A baseline that could not be read has been reported already, and leaves the profile as it is alone.
        let other_bridge = other.and_then(Profile::bridge).cloned();
        let baseline = other.filter(|_| other_bridge.is_some());
        let baseline =
            baseline.map(|other| Baseline { id: other.id, name: other.name.clone(), link: other.link.clone() });
        let id = self.profiles[index].id;
        self.profiles[index].comparing = Some(Comparing::Running);
        self.spawn(Box::pin(async move {
            let outcome = bridge.compare_with(other_bridge.as_ref()).await;
            task(move |workspace| {
                let Some(profile) = workspace.get_mut(id).filter(|each| each.bridge() == Some(&bridge)) else { return };
                profile.comparing.take_if(|comparing| matches!(comparing, Comparing::Running));
                match outcome {
                    Ok(summary) => {
                        Rc::make_mut(&mut profile.view).keep_to(&summary);
                        profile.stage = Stage::Ready(bridge, Rc::new(summary));
                        profile.baseline = baseline;
                        profile.revision += 1;
                    }
                    Err(Failure { message, .. }) => {
                        let other = baseline.map(|baseline| baseline.name).unwrap_or_default();
                        let text = format!("{} cannot be compared with {other}. {message}", profile.name);
                        workspace.fail(text);
                    }
                }
            })
        }));
    }
}
