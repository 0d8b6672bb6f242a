//! Takes runs out of a series, as the profile that their files would have made by themselves.

use crate::Result;
use crate::profile::absorb::{Scope, absorb_scope};
use crate::profile::merge::successive::mark_superseded;
use crate::profile::merger::{ONLY_LATEST, SOME_LEFT_OUT};
use crate::profile::*;
use hashbrown::HashMap;

/// Some runs of a series, with tables of their own.
pub struct Subset {
    pub profile: Profile,
    /// By function and by path: its id in the series.
    pub function_origins: Vec<FunctionId>,
    pub path_origins: Vec<PathId>,
}

/// What the functions and paths of one run are to be known as. All ids are those of the series.
#[derive(Debug, Clone, Default)]
pub struct Identities {
    pub functions: HashMap<FunctionId, Function>,
    pub paths: HashMap<PathId, PathId>,
}

impl Profile {
    pub fn subset(&self, runs: &[RunId]) -> Result<Subset> {
        let parts = (0..self.parts.len()).filter(|&part| runs.contains(&self.parts[part].run));
        let scope = Scope::of_parts(self, parts.collect(), None);
        let mut out = self.builder_for(self.notes_of(runs));
        let mut listed = self.only_runs(runs);
        // The run of a single file has no name.
        if let [only] = runs {
            listed[only.index()].name.clear();
        }
        let absorbed = absorb_scope(&mut out, self, listed, &scope);
        let mut profile = out.finish()?;
        for event in &mut profile.events {
            let of_run = |id: &RunId| {
                Some(
                    self.runs[id.index()]
                        .samples
                        .iter()
                        .find(|(name, _)| *name == event.name)?
                        .1,
                )
            };
            event.samples = runs.iter().map(of_run).sum();
        }
        if let [only] = &mut profile.runs[..] {
            *only = Run {
                duration: only.duration,
                ..Run::default()
            };
        } else {
            profile.series = self.series;
            mark_superseded(&mut profile);
        }
        let mut subset = Subset {
            function_origins: vec![FunctionId::default(); profile.functions.len()],
            path_origins: vec![PathId::UNKNOWN; profile.paths.count()],
            profile,
        };
        for id in self.function_ids().filter(|&id| scope.has_function(id)) {
            subset.function_origins[absorbed.functions[id.index()].index()] = id;
        }
        for (copy, number) in absorbed
            .paths
            .iter()
            .zip(0..)
            .filter(|(copy, _)| **copy != PathId::UNKNOWN)
        {
            subset.path_origins[copy.index()] = PathId(number);
        }
        Ok(subset)
    }

    /// The same series, with the functions and paths of each run known by other identities. `identities` is by run.
    pub fn with_identities(&self, identities: &[Identities]) -> Result<Self> {
        let mut out = self.builder_for(self.notes.clone());
        for (run, (parts, identities)) in
            self.parts_by_run().into_iter().zip(identities).enumerate()
        {
            let scope = Scope::of_parts(self, parts, Some(identities));
            absorb_scope(&mut out, self, self.only_runs(&[RunId(run as u32)]), &scope);
        }
        let mut profile = out.finish()?;
        for (copy, event) in profile.events.iter_mut().zip(&self.events) {
            copy.samples = event.samples;
        }
        profile.series = self.series;
        Ok(profile)
    }

    fn builder_for(&self, notes: Notes) -> Builder {
        let recorded = self
            .events
            .iter()
            .filter(|event| !event.meaning.is_worked_out());
        Builder::describing(&Self {
            format: self.format.clone(),
            events: recorded.cloned().collect(),
            notes,
            ..Self::default()
        })
    }

    /// The list of all runs, in which only the wanted ones are filled in.
    fn only_runs(&self, wanted: &[RunId]) -> Vec<Run> {
        let mut runs = vec![Run::default(); self.runs.len()];
        for id in wanted {
            runs[id.index()] = self.runs[id.index()].clone();
        }

        runs
    }

    /// The notes of these runs, and those that came of naming the addresses of all.
    fn notes_of(&self, runs: &[RunId]) -> Notes {
        let mut out = Builder::default();
        for id in runs {
            out.add_notes(&self.runs[id.index()].notes);
        }
        let mut notes = out.profile().notes.clone();
        let of_files = || self.runs.iter().flat_map(|run| &run.notes.warnings);
        for warning in &self.notes.warnings {
            let is_of_others = [SOME_LEFT_OUT, ONLY_LATEST].contains(&&*warning.message)
                || of_files().any(|own| own.message == warning.message);
            if !is_of_others {
                notes.warn(warning.kind, warning.line, &warning.message);
            }
        }
        notes.companions = self.notes.companions.clone();
        notes
    }
}
