//! All that a session holds whatever the lens, and so all that a saved report holds.

use crate::files::baseline::Baseline;
use crate::files::catalog::Catalog;
use crate::files::keys::{self, Keys, Origins};
use crate::files::packages::Packages;
use crate::files::short_names::NameIndex;
use crate::files::source::SourceText;
use crate::files::threads::Threads;
use hashbrown::HashSet;
use profscope_analysis::{self as analysis, Joining};
use profscope_model::Result;
use profscope_model::names;
use profscope_model::order::text_order;
use profscope_model::profile::{FunctionId, PathId, Profile, Redaction, Redactor, RunOrder};
use profscope_protocol::{Code, Focus, Hidden, Key, Lens};
use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

/// The functions that a pattern or a path found before redaction, for [`Hidden::List`] and [`Code::List`].
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct FunctionList {
    pub number: u32,
    pub functions: Vec<FunctionId>,
}

/// A [`Catalog`], with what the user has added to it and what is worked out from its names when first needed.
pub(crate) struct Data {
    catalog: Catalog,
    pub sources: Vec<SourceText>,
    pub lists: Vec<FunctionList>,
    /// The profile before its addresses were named. Keys are derived from it, so that they survive a renaming.
    pub recorded: Option<Rc<Profile>>,
    keys: OnceCell<Rc<Keys>>,
    package_keys: OnceCell<Vec<Key>>,
    packages: OnceCell<Packages>,
    name_index: OnceCell<NameIndex>,
    name_ranks: OnceCell<Vec<u32>>,
    threads: OnceCell<Threads>,
    baseline_threads: OnceCell<Threads>,
}

impl Deref for Data {
    type Target = Catalog;

    fn deref(&self) -> &Catalog {
        &self.catalog
    }
}

impl Data {
    /// If `packages` is `None`, the packages are worked out from the names when first needed.
    pub fn new(catalog: Catalog, packages: Option<Packages>) -> Self {
        Self {
            catalog,
            sources: Vec::new(),
            lists: Vec::new(),
            recorded: None,
            keys: OnceCell::new(),
            package_keys: OnceCell::new(),
            packages: packages.map_or_else(OnceCell::new, OnceCell::from),
            name_index: OnceCell::new(),
            name_ranks: OnceCell::new(),
            threads: OnceCell::new(),
            baseline_threads: OnceCell::new(),
        }
    }

    /// The data of some runs of `series`. `origins` has the id in the series of each function and path of the catalog.
    /// Keys and packages are those of the series, so that a function is the same whichever runs are shown.
    pub fn of_subset(series: &Self, catalog: Catalog, origins: &Origins) -> Self {
        let list_here = |list: &FunctionList| {
            let listed: HashSet<_> = list.functions.iter().collect();
            let functions = catalog
                .ids()
                .filter(|id| listed.contains(&origins.functions[id.index()]));
            FunctionList {
                number: list.number,
                functions: functions.collect(),
            }
        };
        Self {
            lists: series.lists.iter().map(list_here).collect(),
            keys: Rc::new(series.keys().of_subset(origins)).into(),
            package_keys: series.package_keys().clone().into(),
            ..Self::new(
                catalog,
                Some(series.packages().of_subset(&origins.functions)),
            )
        }
    }

    /// Whether the user can choose among runs.
    pub fn is_series(&self) -> bool {
        self.profile.series.is_some() && self.baseline.is_none()
    }

    /// Fails, and changes nothing, if the baseline cannot be compared with the profile.
    pub fn set_baseline(&mut self, baseline: Option<Profile>) -> Result<()> {
        let baseline = baseline.map(|before| {
            let mut before = Rc::new(before);
            analysis::series::settle(&mut before);
            let joining = Joining::new(&before);
            Baseline::new(
                Rc::unwrap_or_clone(before),
                joining,
                &self.profile,
                self.joining.as_ref(),
            )
        });
        self.catalog.baseline = baseline.transpose()?;
        // Ids beyond the profile's own referred to the old baseline, so whatever holds such ids is dropped.
        self.sources
            .retain(|source| self.catalog.is_of_profile(source.file));
        (self.packages, self.name_index, self.name_ranks) = Default::default();
        self.baseline_threads.take();
        (self.keys, self.package_keys) = Default::default();
        Ok(())
    }

    pub fn keys(&self) -> &Rc<Keys> {
        self.keys
            .get_or_init(|| Keys::new(self, self.recorded.as_deref()).into())
    }

    /// The shown function for a key from the page. `None` if neither file has that function.
    pub fn function_with_key(&self, key: Key, joins_names: bool) -> Option<FunctionId> {
        Some(self.shown_function(self.keys().function(key)?, joins_names))
    }

    pub fn package_key(&self, number: u32) -> Key {
        self.package_keys()[number as usize]
    }

    pub fn package_with_key(&self, key: Key) -> Option<u32> {
        keys::index_of(key, self.package_keys().iter().copied())
    }

    fn package_keys(&self) -> &Vec<Key> {
        self.package_keys.get_or_init(|| {
            let packages = self.packages().list().iter();
            packages
                .map(|package| keys::key_of((&package.name, package.kind as u8)))
                .collect()
        })
    }

    /// The lens without any focus or hidden item whose key is unknown. A key outlives its function when a baseline is
    /// removed, or when an executable gives code another name.
    pub fn applicable(&self, lens: &Lens) -> Lens {
        let mut lens = lens.clone();
        lens.focus.take_if(|focus| match *focus {
            Focus::Function(key) => self.keys().function(key).is_none(),
            Focus::Package(key) => self.package_with_key(key).is_none(),
        });
        lens.hidden.retain(|hidden| match *hidden {
            Hidden::Function(key) => self.keys().function(key).is_some(),
            Hidden::File(key) | Hidden::Object(key) => self.keys().path(key).is_some(),
            Hidden::Package(key) => self.package_with_key(key).is_some(),
            Hidden::Matching(_) | Hidden::List(_) => true,
        });
        lens.own_code.rules.retain(|rule| match rule.code {
            Code::Package(key) => self.package_with_key(key).is_some(),
            Code::Path(_) | Code::List(_) => true,
        });
        lens
    }

    pub fn listed(&self, number: u32) -> Vec<FunctionId> {
        let lists = self.lists.iter().filter(|list| list.number == number);
        lists
            .flat_map(|list| list.functions.iter().copied())
            .collect()
    }

    pub fn packages(&self) -> &Packages {
        self.packages.get_or_init(|| Packages::new(self))
    }

    /// The threads of the profile, not of its baseline.
    pub fn threads(&self) -> &Threads {
        self.threads.get_or_init(|| Threads::new(&self.profile))
    }

    pub fn baseline_threads(&self) -> Option<&Threads> {
        let profile = &self.baseline.as_ref()?.profile;
        Some(self.baseline_threads.get_or_init(|| Threads::new(profile)))
    }

    pub fn name_index(&self) -> &NameIndex {
        self.name_index.get_or_init(|| NameIndex::new(self))
    }

    /// By function: the alphabetical rank of its short name. Functions that join into one share a rank.
    pub fn name_ranks(&self) -> &[u32] {
        self.name_ranks.get_or_init(|| {
            let ids: Vec<_> = self
                .ids()
                .filter(|&id| self.representative(id) == id)
                .collect();
            let names: Vec<_> = ids
                .iter()
                .map(|&id| self.name_index().shown(id).into())
                .collect();
            let mut ranks = vec![0; self.function_count()];
            for (at, rank) in text_order(&names, false).zip(0..) {
                ranks[ids[at].index()] = rank;
            }
            self.ids()
                .map(|id| ranks[self.representative(id).index()])
                .collect()
        })
    }

    pub fn source(&self, file: PathId) -> Option<&SourceText> {
        self.sources.iter().find(|source| source.file == file)
    }

    /// A redacted copy, which has no source text. The runs of a series are numbered in `order`.
    pub fn redacted(&self, level: Redaction, order: Option<RunOrder>) -> Self {
        let mut packages = self.packages().clone();
        match level {
            Redaction::Names => packages.redact_names(),
            Redaction::Paths => packages.redact_paths(names::without_process_ids),
        }
        let (mut catalog, mut redactor) = (self.catalog.clone(), Redactor::new(level));
        let profile = Rc::make_mut(&mut catalog.profile);
        if let Some((series, order)) = profile.series.as_mut().zip(order) {
            series.order = order;
        }
        redactor.redact(profile);
        if let Some(baseline) = &mut catalog.baseline {
            redactor.redact(&mut baseline.profile);
        }
        Self {
            lists: self.lists.clone(),
            // The copy keeps the original keys, because the page's keys were derived from the real names.
            keys: self.keys().clone().into(),
            package_keys: self.package_keys().clone().into(),
            ..Self::new(catalog, Some(packages))
        }
    }
}
