//! The ways in which profiles come in: files, text, examples, links, reports and merges.

use super::{Comparing, Origin, Profile, Stage, Workspace, task};
use crate::host;
use crate::link::Parameters;
use crate::sources::is_plainly_source;
use crate::view::View;
use gloo::utils::window;
use js_sys::Array;
use std::rc::Rc;
use web_sys::File;

/// More files than this are opened as one merged profile.
const MOST_TABS_AT_ONCE: usize = 12;

/// The files that came last.
#[derive(Default)]
pub struct Batch {
    pub number: u32,
    pub failed: bool,
    /// Whether to offer comparing or merging them.
    pub offered: bool,
}

pub struct Offer {
    /// The baseline, and the profile to compare with it.
    pub pair: Option<(u32, u32)>,
    /// Empty, or at least two.
    pub family: Vec<u32>,
}

impl Workspace {
    pub(super) fn begin_batch(&mut self) {
        self.batch = Batch { number: self.batch.number + 1, ..Batch::default() };
        self.messages.clear();
        self.panel = None;
    }

    fn batch_profiles(&self) -> impl Iterator<Item = &Profile> {
        self.profiles.iter().filter(|profile| profile.batch == self.batch.number)
    }

    pub(super) fn last_open_failed(&self) -> bool {
        self.batch.failed && self.batch_profiles().next().is_none()
    }

    pub fn offer(&self) -> Option<Offer> {
        if !self.batch.offered {
            return None;
        }
        let families: Option<Vec<(u32, &str)>> =
            self.batch_profiles().map(|profile| Some((profile.id, profile.summary()?.family.as_str()))).collect();
        let families = families?;
        let members = |family: &str| -> Vec<u32> {
            families.iter().filter(|each| each.1 == family && !family.is_empty()).map(|each| each.0).collect()
        };
        let family = families.iter().map(|each| members(each.1)).filter(|ids| ids.len() > 1).max_by_key(Vec::len);
        let pair = if let [before, after] = families[..] { Some((before.0, after.0)) } else { None };
        (pair.is_some() || family.is_some()).then(|| Offer { pair, family: family.unwrap_or_default() })
    }

    /// The first of a batch is shown.
    pub(super) fn add(&mut self, name: String, origin: Origin) -> &mut Profile {
        self.last_id += 1;
        if self.batch_profiles().next().is_none() {
            self.show(self.last_id);
        }
        self.profiles.push_mut(Profile {
            id: self.last_id,
            name,
            stage: Stage::Queued,
            view: Rc::default(),
            baseline: None,
            comparing: None,
            origin,
            link: None,
            batch: self.batch.number,
            revision: 0,
            deaths: 0,
            maybe_source: false,
        })
    }

    pub(super) fn add_files(&mut self, files: Vec<File>) -> &mut Profile {
        let first = files.first().map(File::name).unwrap_or_default();
        let name = if files.len() > 1 { format!("{first} + {} more", files.len() - 1) } else { first };
        self.add(name, Origin::Files(files))
    }

    pub(super) fn open_files(&mut self, mut files: Vec<File>) {
        self.begin_batch();
        if files.len() > MOST_TABS_AT_ONCE {
            files.retain(|file| !is_plainly_source(&file.name()));
        }
        if files.is_empty() {
            self.batch.failed = true;
            self.fail(
                "No profile is among these files. To add source files, open a profile's Source view first.".into(),
            );
        } else if files.len() > MOST_TABS_AT_ONCE {
            self.add_files(files);
        } else {
            self.batch.offered = true;
            for file in files {
                self.add_files(vec![file]);
            }
        }
    }

    pub(super) fn open_text(&mut self, text: &str) {
        let file = File::new_with_str_sequence(&Array::of1(&text.into()), "Pasted text");
        self.open_files(file.into_iter().collect());
    }

    pub(super) fn merge(&mut self, ids: &[u32]) {
        let mut files = Vec::new();
        for profile in ids.iter().filter_map(|id| self.get(*id)) {
            if let Origin::Files(own) = &profile.origin {
                // A file that is in two of them, as after an earlier merge, counts once.
                files.extend(own.iter().filter(|file| !files.contains(*file)).cloned().collect::<Vec<_>>());
            }
        }
        self.begin_batch();
        self.add_files(files);
    }

    pub(super) fn open_example(&mut self, name: &str, baseline: Option<&str>) {
        self.begin_batch();
        let id = self.fetch(name, false);
        let baseline = baseline.map(|name| self.fetch(name, false));
        self.prepare(id, View::default(), baseline);
    }

    pub(super) fn open_at_start(&mut self) {
        let Some(report) = host::report() else { return self.follow_link() };
        let parameters = Parameters::parse(&report.view);
        for bytes in report.profiles {
            let name = parameters.get("name").unwrap_or("Saved report");
            self.add(name.into(), Origin::Report(bytes)).view = Rc::new(parameters.view());
        }
    }

    pub(super) fn follow_link(&mut self) {
        let parameters = Parameters::parse(&window().location().hash().unwrap_or_default());
        let Some(path) = parameters.get("profile") else { return };
        self.begin_batch();
        let id = self.linked(path);
        let baseline = parameters.get("baseline").map(|path| self.linked(path));
        self.show(id);
        self.prepare(id, parameters.view(), baseline);
    }

    fn linked(&mut self, path: &str) -> u32 {
        let open = self.profiles.iter().find(|profile| profile.link.as_deref() == Some(path));
        open.map(|profile| profile.id).unwrap_or_else(|| self.fetch(path, true))
    }

    fn prepare(&mut self, id: u32, mut view: View, baseline: Option<u32>) {
        let Some(profile) = self.get_mut(id) else { return };
        if profile.baseline.as_ref().map(|baseline| baseline.id) != baseline {
            profile.comparing = Some(Comparing::Wanted(baseline));
        } else if let Some(summary) = profile.summary() {
            view.keep_to(summary);
        }
        profile.view = Rc::new(view);
    }

    /// From this host if `is_link`, else from the examples.
    fn fetch(&mut self, path: &str, is_link: bool) -> u32 {
        let path = path.to_string();
        let profile = self.add(path.clone(), Origin::Files(Vec::new()));
        profile.stage = Stage::Fetching;
        profile.link = is_link.then(|| path.clone());
        let id = profile.id;
        self.spawn(Box::pin(async move {
            let file = if is_link { host::fetch_profile(&path).await } else { host::example(&path).await };
            task(move |workspace| match (file, workspace.get_mut(id)) {
                (Ok(file), Some(profile)) => {
                    profile.name = file.name();
                    profile.origin = Origin::Files(vec![file]);
                    profile.stage = Stage::Queued;
                }
                (Err(message), Some(_)) => workspace.give_up(id, message),
                (_, None) => {}
            })
        }));
        id
    }

    pub(super) fn give_up(&mut self, id: u32, message: String) {
        self.batch.failed = true;
        self.close(id);
        self.fail(message);
    }
}
