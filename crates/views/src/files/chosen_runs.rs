//! The runs that the user has chosen of a series. They become a profile and a baseline of their own, so every view shows
//! them as it would show their files.

use crate::base::memo::Memos;
use crate::files::baseline::Baseline;
use crate::files::catalog::Catalog;
use crate::files::data::Data;
use crate::files::keys::Origins;
use profscope_model::Result;
use profscope_model::profile::{self, PathId, Profile, RunId, Subset};
use profscope_protocol::{RunChoice, RunOrder, RunSpan, SeriesView};
use std::rc::Rc;

/// There are two types of order because the page is built without the model.
const ORDERS: [(RunOrder, profile::RunOrder); 4] = [
    (RunOrder::Given, profile::RunOrder::Given),
    (RunOrder::Recorded, profile::RunOrder::Recorded),
    (RunOrder::Modified, profile::RunOrder::Modified),
    (RunOrder::Name, profile::RunOrder::Name),
];

pub fn order_in_profile(order: RunOrder) -> profile::RunOrder {
    ORDERS
        .iter()
        .find(|pair| pair.0 == order)
        .expect("every order is listed")
        .1
}

pub(crate) fn order_in_protocol(order: profile::RunOrder) -> RunOrder {
    ORDERS
        .iter()
        .find(|pair| pair.1 == order)
        .expect("every order is listed")
        .0
}

/// The order that the view asks for if the series has it, and else the series' own. `None` for any other profile.
pub(crate) fn order_of(profile: &Profile, view: &SeriesView) -> Option<profile::RunOrder> {
    let wanted = view
        .order
        .map(order_in_profile)
        .filter(|&order| profile.has_order(order));
    Some(wanted.unwrap_or(profile.series?.order))
}

pub(crate) fn ordered_runs(profile: &Profile, view: &SeriesView) -> Vec<RunId> {
    let mut runs = order_of(profile, view).map_or_else(Vec::new, |order| profile.runs_in(order));
    if view.is_reversed {
        runs.reverse();
    }
    runs
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct RunIds {
    shown: Vec<RunId>,
    baseline: Option<Vec<RunId>>,
}

impl RunIds {
    /// `None` if the view chooses no runs that the data has.
    pub fn of_view(data: &Data, view: &SeriesView) -> Option<Self> {
        let choice = view.runs.filter(|_| data.is_series())?;
        Self::new(&ordered_runs(&data.profile, view), choice)
    }

    pub fn new(order: &[RunId], choice: RunChoice) -> Option<Self> {
        let ids = |span: RunSpan| order[span.places()].to_vec();
        choice.fits(order.len()).then(|| Self {
            shown: ids(choice.shown),
            baseline: choice.compared().map(ids),
        })
    }
}

pub(crate) struct ChosenRuns {
    pub ids: RunIds,
    pub data: Data,
    pub memos: Memos,
    /// By path: its id in the series.
    pub path_origins: Vec<PathId>,
}

impl ChosenRuns {
    pub fn new(series: &Data, ids: RunIds) -> Result<Self> {
        let joining_of = |subset: &Subset| {
            let joining = series.joining.as_ref();
            joining.map(|joining| joining.of_subset(&subset.profile, &subset.function_origins))
        };
        let shown = series.profile.subset(&ids.shown)?;
        let joining = joining_of(&shown);
        let mut origins = Origins {
            functions: shown.function_origins,
            paths: shown.path_origins,
        };
        let mut catalog = Catalog::with_joining(Rc::new(shown.profile), joining);
        if let Some(runs) = &ids.baseline {
            let before = series.profile.subset(runs)?;
            let joining = joining_of(&before);
            let baseline = Baseline::new(
                before.profile,
                joining,
                &catalog.profile,
                catalog.joining.as_ref(),
            )?;
            origins.functions.extend(
                baseline
                    .vanished
                    .iter()
                    .map(|id| before.function_origins[id.index()]),
            );
            origins.paths.extend(before.path_origins);
            catalog.baseline = Some(baseline);
        }
        let mut chosen = Self {
            ids,
            data: Data::of_subset(series, catalog, &origins),
            memos: Memos::default(),
            path_origins: origins.paths,
        };
        chosen.take_sources_of(series);
        Ok(chosen)
    }

    pub fn take_sources_of(&mut self, series: &Data) {
        let source_here = |(&origin, number)| Some(series.source(origin)?.for_file(PathId(number)));
        self.data.sources = self
            .path_origins
            .iter()
            .zip(0..)
            .filter_map(source_here)
            .collect();
    }
}
