//! A profile, its baseline and its source files, as one list of functions.
//!
//! The profile's functions and paths keep their ids. Those that only the baseline has are numbered after them.

use profscope_core::analysis::{self, Measure};
use profscope_core::names;
use profscope_core::profile::{Function, FunctionId, PathId, Profile, Redaction, Redactor};
use profscope_core::{Error, Result};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Baseline {
    pub profile: Profile,
    /// The shared id of each of its functions.
    pub ids: Vec<FunctionId>,
    /// Its own id of each function that the profile lacks.
    vanished: Vec<FunctionId>,
    /// The shared id of each of its paths.
    paths: Vec<PathId>,
}

pub(crate) struct Data {
    pub profile: Profile,
    pub baseline: Option<Baseline>,
    /// By the id of the file's path.
    pub sources: Vec<(u32, String)>,
}

impl Baseline {
    pub fn new(before: Profile, after: &Profile) -> Result<Self> {
        if !before.events.iter().any(|event| after.events.iter().any(|other| other.matches(event))) {
            let names = |profile: &Profile| {
                profile.events.iter().take(6).map(|event| &*event.name).collect::<Vec<_>>().join(", ")
            };
            return Err(Error::new(format!(
                "These profiles have no event in common: one has {}, the other {}.",
                names(&before),
                names(after)
            )));
        }
        let known: hashbrown::HashMap<_, _> = after.paths.iter().zip(0..).collect();
        let unknown = after.paths.count() as u32..;
        let mut paths: Vec<_> = before
            .paths
            .iter()
            .zip(unknown)
            .map(|(path, new)| PathId(known.get(path).copied().unwrap_or(new)))
            .collect();
        let (mut ids, mut vanished) = (Vec::new(), Vec::new());
        for (id, partner) in before.function_ids().zip(analysis::match_functions(&before, after)) {
            if let Some(partner) = partner {
                // A vanished function belongs with the file and library that its old neighbours are in now.
                let (old, new) = (before.function(id), after.function(partner));
                for (old, new) in [(old.file, new.file), (old.object, new.object)] {
                    if paths[old.index()].index() >= after.paths.count() && new != PathId::UNKNOWN {
                        paths[old.index()] = new;
                    }
                }
            }
            ids.push(partner.unwrap_or(FunctionId((after.functions.len() + vanished.len()) as u32)));
            vanished.extend(partner.is_none().then_some(id));
        }
        Ok(Self { profile: before, ids, vanished, paths })
    }
}

impl Data {
    pub fn function_count(&self) -> usize {
        self.profile.functions.len() + self.baseline.as_ref().map_or(0, |baseline| baseline.vanished.len())
    }

    pub fn path_count(&self) -> usize {
        self.profile.paths.count() + self.baseline.as_ref().map_or(0, |baseline| baseline.profile.paths.count())
    }

    pub fn ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.function_count() as u32).map(FunctionId)
    }

    pub fn source(&self, file: PathId) -> Option<&str> {
        self.sources.iter().find(|source| source.0 == file.0).map(|source| &*source.1)
    }

    /// An id from the page, if there is such a function.
    pub fn known(&self, id: u32) -> Option<FunctionId> {
        Some(FunctionId(id)).filter(|id| id.index() < self.function_count())
    }

    fn vanished(&self, id: FunctionId) -> Option<(&Baseline, FunctionId)> {
        let baseline = self.baseline.as_ref()?;
        Some((baseline, baseline.vanished[id.index().checked_sub(self.profile.functions.len())?]))
    }

    /// As the file wrote it.
    pub fn raw_name(&self, id: FunctionId) -> &str {
        self.vanished(id).map_or_else(|| self.profile.name(id), |(baseline, id)| baseline.profile.name(id))
    }

    pub fn full_name(&self, id: FunctionId, fold: bool) -> Cow<'_, str> {
        let name = self.raw_name(id);
        names::demangled(if fold && self.profile.traits.context_suffixes { names::without_context(name) } else { name })
    }

    /// Its `name` is of no use: see [`Data::raw_name`].
    pub fn function(&self, id: FunctionId) -> Function {
        let Some((baseline, id)) = self.vanished(id) else { return *self.profile.function(id) };
        let (function, shared) = (baseline.profile.function(id), |path: PathId| baseline.paths[path.index()]);
        Function {
            file: shared(function.file),
            object: shared(function.object),
            application: shared(function.application),
            ..*function
        }
    }

    /// Empty if unknown.
    pub fn path(&self, id: PathId) -> &str {
        match (id.index().checked_sub(self.profile.paths.count()), &self.baseline) {
            (None, _) => self.profile.paths.get(id.0),
            (Some(index), Some(baseline)) if index < baseline.profile.paths.count() => {
                baseline.profile.paths.get(index as u32)
            }
            _ => "",
        }
    }

    /// The last part of a path; what only looks like one, such as `anon (range:…)`, stays whole.
    pub fn short_path(&self, id: PathId) -> &str {
        names::base_name(self.path(id))
    }

    /// The name of its file, or else of its object.
    pub fn place(&self, id: FunctionId) -> &str {
        let function = self.function(id);
        self.short_path(if function.file == PathId::UNKNOWN { function.object } else { function.file })
    }

    pub fn whole_place(&self, id: FunctionId) -> String {
        let function = self.function(id);
        let paths = [function.file, function.object].map(|path| self.path(path));
        paths.into_iter().filter(|path| !path.is_empty()).collect::<Vec<_>>().join(" · ")
    }

    /// Each measure that can be shown, with the baseline's where there is one. Both are in the finer of their units.
    pub fn measures(&self) -> Vec<(Measure, Option<Measure>)> {
        let measures = analysis::measures(&self.profile).into_iter();
        let Some(baseline) = &self.baseline else { return measures.map(|measure| (measure, None)).collect() };
        let theirs = analysis::measures(&baseline.profile);
        let with_partner = |ours: Measure| {
            let matching = || theirs.iter().filter(|theirs| theirs.event.matches(&ours.event));
            let theirs =
                matching().find(|theirs| theirs.event.name == ours.event.name).or_else(|| matching().next())?;
            let finer = if theirs.event.step() < ours.event.step() { &theirs.event } else { &ours.event };
            Some((ours.rescaled(finer), Some(theirs.rescaled(finer))))
        };
        measures.filter_map(with_partner).collect()
    }

    /// The named measure, or else the most useful one.
    pub fn measure(&self, name: Option<&str>) -> (Measure, Option<Measure>) {
        let mut measures = self.measures();
        let preferred = analysis::default_measure(&self.profile);
        let named = measures.iter().position(|(measure, _)| Some(&*measure.event.name) == name);
        let is_preferred = |(measure, _): &(Measure, _)| !measure.is_derived && measure.terms[0].0 == preferred;
        measures.swap_remove(named.or_else(|| measures.iter().position(is_preferred)).unwrap_or(0))
    }

    pub fn redacted(&self, level: Redaction) -> Self {
        let mut data = Self { profile: self.profile.clone(), baseline: self.baseline.clone(), sources: Vec::new() };
        let mut redactor = Redactor::new(level);
        redactor.redact(&mut data.profile);
        data.baseline.iter_mut().for_each(|baseline| redactor.redact(&mut baseline.profile));
        data
    }
}
