//! A profile and its baseline as one list of functions and one of paths.
//!
//! The profile's functions and paths keep their ids. Those that only the baseline has are numbered after them.

use crate::files::baseline::Baseline;
use crate::files::basis::{self, Basis};
use profscope_analysis::{self as analysis, Joining, Measure, joined_name};
use profscope_model::names;
use profscope_model::profile::{
    Function, FunctionId, Meaning, Overloads, PathId, Place, Profile, Unit,
};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

/// One measure in each file. In a comparison, both are in the finer of their units.
pub(crate) struct Measures {
    pub profile: Measure,
    pub baseline: Option<Measure>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Catalog {
    pub profile: Rc<Profile>,
    pub joining: Option<Joining>,
    pub baseline: Option<Baseline>,
    /// By function of the profile: the result of [`Catalog::first_line`].
    #[serde(skip)]
    first_lines: OnceCell<Vec<Option<Place>>>,
    #[serde(skip)]
    overloads: OnceCell<Overloads>,
    /// Every question asks for its measure, and finding this out adds up the costs of all parts.
    #[serde(skip)]
    opens_on_elapsed: OnceCell<bool>,
}

impl Catalog {
    pub fn new(mut profile: Rc<Profile>) -> Self {
        analysis::series::settle(&mut profile);
        let joining = Joining::new(&profile);
        Self::with_joining(profile, joining)
    }

    pub fn with_joining(mut profile: Rc<Profile>, joining: Option<Joining>) -> Self {
        if analysis::can_add_elapsed(&profile) {
            analysis::add_elapsed(Rc::make_mut(&mut profile));
        }
        Self {
            joining,
            profile,
            baseline: None,
            first_lines: OnceCell::new(),
            overloads: OnceCell::new(),
            opens_on_elapsed: OnceCell::new(),
        }
    }

    /// The first line that a function is known to have in its own file. It is worked out only for functions that may be
    /// anonymous, whose short names show it.
    pub fn first_line(&self, id: FunctionId) -> Option<Place> {
        let all = self.first_lines.get_or_init(|| {
            let may_be_anonymous = |id| names::may_be_anonymous(self.profile.name(id));
            analysis::first_lines(
                &self.profile,
                &self
                    .profile
                    .function_ids()
                    .map(may_be_anonymous)
                    .collect::<Vec<_>>(),
            )
        });
        all.get(id.index()).copied().flatten()
    }

    pub fn profiles(&self) -> impl Iterator<Item = &Profile> {
        [
            Some(&*self.profile),
            self.baseline.as_ref().map(|baseline| &baseline.profile),
        ]
        .into_iter()
        .flatten()
    }

    /// Whether either file lacks measurements.
    pub fn is_incomplete(&self) -> bool {
        self.profiles().any(|profile| profile.notes.is_incomplete())
    }

    pub fn has_disassembly(&self) -> bool {
        self.profiles()
            .any(|profile| !profile.disassemblies.is_empty())
    }

    pub fn remove_disassembly(&mut self) {
        Rc::make_mut(&mut self.profile).disassemblies.clear();
        if let Some(baseline) = &mut self.baseline {
            baseline.profile.disassemblies.clear();
        }
    }

    pub fn has_contexts(&self) -> bool {
        self.profiles()
            .any(|profile| profile.capabilities.context_suffixes)
    }

    pub fn names_lines(&self) -> bool {
        self.profiles()
            .any(|profile| profile.capabilities.names_lines)
    }

    /// The function that stands for `id` when levels and lines are joined.
    pub fn representative(&self, id: FunctionId) -> FunctionId {
        match self.vanished(id) {
            Some((baseline, own_id)) => baseline.joined_ids[own_id.index()],
            None => analysis::representative(self.joining.as_ref(), id),
        }
    }

    pub fn function_count(&self) -> usize {
        self.profile.functions.len()
            + self
                .baseline
                .as_ref()
                .map_or(0, |baseline| baseline.vanished.len())
    }

    pub fn path_count(&self) -> usize {
        self.profile.paths.count()
            + self
                .baseline
                .as_ref()
                .map_or(0, |baseline| baseline.profile.paths.count())
    }

    pub fn ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.function_count() as u32).map(FunctionId)
    }

    /// Whether the profile has this path, and not only its baseline.
    pub fn is_of_profile(&self, path: PathId) -> bool {
        path.index() < self.profile.paths.count()
    }

    /// The function that is shown for this one.
    pub fn shown_function(&self, id: FunctionId, joins_names: bool) -> FunctionId {
        if joins_names {
            self.representative(id)
        } else {
            id
        }
    }

    fn vanished(&self, id: FunctionId) -> Option<(&Baseline, FunctionId)> {
        let baseline = self.baseline.as_ref()?;
        Some((
            baseline,
            baseline.vanished[id.index().checked_sub(self.profile.functions.len())?],
        ))
    }

    /// The function's name as the file wrote it.
    pub fn raw_name(&self, id: FunctionId) -> &str {
        self.vanished(id).map_or_else(
            || self.profile.name(id),
            |(baseline, id)| baseline.profile.name(id),
        )
    }

    /// The function's name as the file wrote it, less what joining removes.
    pub fn written_name(&self, id: FunctionId, joins_names: bool) -> Cow<'_, str> {
        let overloads = self.overloads.get_or_init(|| Overloads::of(&self.profile));
        if let Some(name) = overloads.bare_name(&self.profile, id) {
            return name.into();
        }
        let (profile, id) = self
            .vanished(id)
            .map_or((&*self.profile, id), |(baseline, id)| {
                (&baseline.profile, id)
            });
        if joins_names {
            joined_name(profile, profile.name(id))
        } else {
            profile.name(id).into()
        }
    }

    pub fn joined_name(&self, id: FunctionId) -> Cow<'_, str> {
        self.written_name(id, true)
    }

    pub fn joined_full_name(&self, id: FunctionId) -> Cow<'_, str> {
        self.full_name(id, true)
    }

    /// The written name, demangled.
    pub fn full_name(&self, id: FunctionId, joins_names: bool) -> Cow<'_, str> {
        match self.written_name(id, joins_names) {
            Cow::Borrowed(name) => names::demangled(name),
            joined_lines => joined_lines,
        }
    }

    /// The function, with shared path ids. Its `name` may refer to the baseline's table, so use [`Catalog::raw_name`].
    pub fn function(&self, id: FunctionId) -> Function {
        let Some((baseline, id)) = self.vanished(id) else {
            return *self.profile.function(id);
        };
        let (function, shared) = (baseline.profile.function(id), |path: PathId| {
            baseline.paths[path.index()]
        });
        Function {
            file: shared(function.file),
            object: shared(function.object),
            application: shared(function.application),
            ..*function
        }
    }

    /// Empty if unknown.
    pub fn path(&self, id: PathId) -> &str {
        match (
            id.index().checked_sub(self.profile.paths.count()),
            &self.baseline,
        ) {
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

    /// The name of the function's file, or else of its object.
    pub fn place(&self, id: FunctionId) -> &str {
        let function = self.function(id);
        match names::sampled_line(self.raw_name(id)).filter(|_| self.names_lines()) {
            Some(placed) if placed.file == "(unknown)" => "",
            Some(placed) => short_file(placed.file),
            None => self.short_path(if function.file == PathId::UNKNOWN {
                function.object
            } else {
                function.file
            }),
        }
    }

    pub fn whole_place(&self, id: FunctionId) -> String {
        let function = self.function(id);
        let paths = [function.file, function.object].map(|path| self.path(path));
        paths
            .into_iter()
            .filter(|path| !path.is_empty())
            .collect::<Vec<_>>()
            .join(" · ")
    }

    /// The measures that can be shown. In a comparison, only those that both files have.
    pub fn measures(&self) -> Vec<Measures> {
        let measures = analysis::measures(&self.profile).into_iter();
        let Some(baseline) = &self.baseline else {
            return measures
                .map(|profile| Measures {
                    profile,
                    baseline: None,
                })
                .collect();
        };
        let theirs = analysis::measures(&baseline.profile);
        let with_partner = |ours: Measure| {
            let matching = || {
                theirs
                    .iter()
                    .filter(|theirs| theirs.event.matches(&ours.event))
            };
            let theirs = matching()
                .find(|theirs| theirs.event.name == ours.event.name)
                .or_else(|| matching().next())?;
            let finer = if theirs.event.step() < ours.event.step() {
                &theirs.event
            } else {
                &ours.event
            };
            Some(Measures {
                profile: ours.rescaled(finer),
                baseline: Some(theirs.rescaled(finer)),
            })
        };
        measures.filter_map(with_partner).collect()
    }

    /// Whether the profile or its baseline is better shown without its threads' waits for each other.
    pub fn has_idle_threads(&self) -> bool {
        self.profiles().any(|profile| {
            profile
                .preferred_event
                .is_some_and(|event| profile.events[event].meaning == Meaning::Active)
        })
    }

    /// The named measure, or else the most useful one.
    pub fn measure(&self, name: Option<&str>) -> Measures {
        let mut measures = self.measures();
        let preferred = analysis::default_measure(&self.profile);
        let named = measures
            .iter()
            .position(|each| Some(&*each.profile.event.name) == name);
        let is_preferred =
            |each: &Measures| !each.profile.is_derived && each.profile.terms[0].0 == preferred;
        // An event in percent adds up to 100% in every run, so a comparison prefers any other event.
        let is_telling =
            |each: &Measures| self.baseline.is_none() || each.profile.event.unit != Unit::Percent;
        let usual = measures
            .iter()
            .position(|each| is_preferred(each) && is_telling(each))
            .or_else(|| measures.iter().position(is_telling));
        let of_clock = || {
            let meaning = match &self.baseline {
                _ if self.has_idle_threads() => Meaning::Active,
                Some(baseline) => baseline.basis.event(self.profiles())?,
                None => self
                    .opens_on_elapsed
                    .get_or_init(|| basis::opens_on_elapsed(&self.profile))
                    .then_some(Meaning::Elapsed)?,
            };
            measures
                .iter()
                .position(|each| each.profile.event.meaning == meaning)
        };
        let chosen = named.or_else(of_clock).or(usual);
        measures.swap_remove(chosen.unwrap_or(0))
    }

    /// What is compared if the user has named this event, or none. Any but the usual event is compared as it is, and elapsed
    /// time is always that of whole runs. Naming an event also settles whether doubtful windows hold the same work.
    pub fn basis_in(&self, event: Option<&str>) -> Basis {
        let Some(baseline) = &self.baseline else {
            return Basis::Costs;
        };
        let (measure, usual) = (self.measure(event).profile, self.measure(None).profile);
        match baseline.basis {
            Basis::Windows {
                is_doubtful: true, ..
            } if event.is_some() && measure.event.meaning != Meaning::Elapsed => Basis::Costs,
            basis if measure == usual => basis,
            _ if measure.event.meaning == Meaning::Elapsed => Basis::WholeRuns,
            _ => Basis::Costs,
        }
    }
}

/// A file's name. A name that many packages use comes with its folder, as in `parser/mod.rs`.
pub(crate) fn short_file(path: &str) -> &str {
    let name = names::base_name(path);
    let is_generic = ["__init__.py", "__main__.py", "index.js", "mod.rs"].contains(&name);
    match path.rmatch_indices(['/', '\\']).nth(1) {
        _ if !is_generic => name,
        Some((at, _)) => &path[at + 1..],
        None => path,
    }
}
