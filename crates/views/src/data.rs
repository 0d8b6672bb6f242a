//! A profile, its baseline and its source files, as one list of functions.
//!
//! The profile's functions and paths keep their ids. Those that only the baseline has are numbered after them.

use crate::baseline::Baseline;
use crate::labels::NameIndex;
use crate::packages::Packages;
use crate::runs::RunFile;
use crate::source::SourceText;
use profscope_core::Result;
use profscope_core::analysis::{self, Folding, Measure, folded_name};
use profscope_core::names;
use profscope_core::profile::{Function, FunctionId, PathId, Place, Profile, Redaction, Redactor};
use std::borrow::Cow;
use std::cell::OnceCell;

/// The functions that a pattern found before redaction, for [`Hidden::List`](profscope_protocol::Hidden).
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct HiddenList {
    pub number: u32,
    pub functions: Vec<FunctionId>,
}

/// One measure in each file. In a comparison, both are in the finer of their units.
pub(crate) struct Measures {
    pub profile: Measure,
    pub baseline: Option<Measure>,
}

pub(crate) struct Data {
    pub profile: Profile,
    pub folding: Option<Folding>,
    pub baseline: Option<Baseline>,
    pub sources: Vec<SourceText>,
    pub hidden_lists: Vec<HiddenList>,
    packages: OnceCell<Packages>,
    name_index: OnceCell<NameIndex>,
    /// By function of the profile.
    first_lines: OnceCell<Vec<Option<Place>>>,
}

impl Data {
    pub fn new(profile: Profile) -> Self {
        let folding = Folding::new(&profile);
        Self::of_parts(profile, folding, None, None)
    }

    /// Without `packages`, they are worked out from the names.
    pub fn of_parts(
        profile: Profile,
        folding: Option<Folding>,
        baseline: Option<Baseline>,
        packages: Option<Packages>,
    ) -> Self {
        Self {
            profile,
            folding,
            baseline,
            sources: Vec::new(),
            hidden_lists: Vec::new(),
            packages: packages.map_or_else(OnceCell::new, OnceCell::from),
            name_index: OnceCell::new(),
            first_lines: OnceCell::new(),
        }
    }

    /// Fails, and changes nothing, if the two have no event in common.
    pub fn set_baseline(&mut self, baseline: Option<Profile>) -> Result<()> {
        let baseline =
            baseline.map(|before| Baseline::new(before, &self.profile, self.folding.as_ref()));
        self.baseline = baseline.transpose()?;
        (self.packages, self.name_index) = Default::default();
        Ok(())
    }

    pub fn packages(&self) -> &Packages {
        self.packages.get_or_init(|| Packages::new(self))
    }

    pub fn name_index(&self) -> &NameIndex {
        self.name_index.get_or_init(|| NameIndex::new(self))
    }

    /// The first line with a cost that a function has in its own file.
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

    /// The baseline, if that is the file meant.
    pub fn baseline_if(&self, file: RunFile) -> Option<&Baseline> {
        self.baseline.as_ref().filter(|_| file == RunFile::Baseline)
    }

    pub fn profiles(&self) -> impl Iterator<Item = &Profile> {
        [
            Some(&self.profile),
            self.baseline.as_ref().map(|baseline| &baseline.profile),
        ]
        .into_iter()
        .flatten()
    }

    /// Whether either file lacks measurements.
    pub fn is_incomplete(&self) -> bool {
        self.profiles().any(|profile| profile.notes.is_incomplete())
    }

    pub fn has_contexts(&self) -> bool {
        self.profiles()
            .any(|profile| profile.capabilities.context_suffixes)
    }

    pub fn names_lines(&self) -> bool {
        self.profiles()
            .any(|profile| profile.capabilities.names_lines)
    }

    /// The function that stands for `id` when levels and lines are folded.
    #[inline]
    pub fn representative(&self, id: FunctionId) -> FunctionId {
        match self.vanished(id) {
            Some((baseline, own_id)) => baseline.folded_ids[own_id.index()],
            None => analysis::representative(self.folding.as_ref(), id),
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

    pub fn source(&self, file: PathId) -> Option<&SourceText> {
        self.sources.iter().find(|source| source.file == file)
    }

    /// Whether the profile has this path, and not only its baseline.
    pub fn is_of_profile(&self, path: PathId) -> bool {
        path.index() < self.profile.paths.count()
    }

    /// The function that stands for an id from the page, if there is such a function.
    pub fn shown_function(&self, id: u32, fold: bool) -> Option<FunctionId> {
        let id = Some(FunctionId(id)).filter(|id| id.index() < self.function_count())?;
        Some(if fold { self.representative(id) } else { id })
    }

    fn vanished(&self, id: FunctionId) -> Option<(&Baseline, FunctionId)> {
        let baseline = self.baseline.as_ref()?;
        Some((
            baseline,
            baseline.vanished[id.index().checked_sub(self.profile.functions.len())?],
        ))
    }

    /// As the file wrote it.
    pub fn raw_name(&self, id: FunctionId) -> &str {
        self.vanished(id).map_or_else(
            || self.profile.name(id),
            |(baseline, id)| baseline.profile.name(id),
        )
    }

    /// As the file wrote it, less what folding removes.
    pub fn written_name(&self, id: FunctionId, fold: bool) -> Cow<'_, str> {
        let (profile, id) = self
            .vanished(id)
            .map_or((&self.profile, id), |(baseline, id)| {
                (&baseline.profile, id)
            });
        if fold {
            folded_name(profile, profile.name(id))
        } else {
            profile.name(id).into()
        }
    }

    pub fn full_name(&self, id: FunctionId, fold: bool) -> Cow<'_, str> {
        match self.written_name(id, fold) {
            Cow::Borrowed(name) => names::demangled(name),
            joined_lines => joined_lines,
        }
    }

    /// Its `name` is of no use: see [`Data::raw_name`].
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

    /// The name of its file, or else of its object.
    pub fn place(&self, id: FunctionId) -> &str {
        let function = self.function(id);
        match names::sampled_line(self.raw_name(id)).filter(|_| self.names_lines()) {
            Some(placed) if placed.file == "(unknown)" => "",
            Some(placed) => crate::labels::short_file(placed.file),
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

    /// All that can be shown: in a comparison, those that both files have.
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

    /// The named measure, or else the most useful one.
    pub fn measure(&self, name: Option<&str>) -> Measures {
        let mut measures = self.measures();
        let preferred = analysis::default_measure(&self.profile);
        let named = measures
            .iter()
            .position(|each| Some(&*each.profile.event.name) == name);
        let is_preferred =
            |each: &Measures| !each.profile.is_derived && each.profile.terms[0].0 == preferred;
        measures.swap_remove(
            named
                .or_else(|| measures.iter().position(is_preferred))
                .unwrap_or(0),
        )
    }

    pub fn redacted(&self, level: Redaction) -> Self {
        let mut packages = self.packages().clone();
        match level {
            Redaction::Names => packages.redact_names(),
            Redaction::Paths => packages.redact_paths(names::without_process_ids),
        }
        let mut data = Self::of_parts(
            self.profile.clone(),
            self.folding.clone(),
            self.baseline.clone(),
            Some(packages),
        );
        data.hidden_lists.clone_from(&self.hidden_lists);
        let mut redactor = Redactor::new(level);
        redactor.redact(&mut data.profile);
        data.baseline
            .iter_mut()
            .for_each(|baseline| redactor.redact(&mut baseline.profile));
        data
    }
}
