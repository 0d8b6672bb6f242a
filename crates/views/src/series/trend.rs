//! The small line in each row of the table: a function's cost in all runs.

use super::costs::{CostKind, OrderedCosts};
use super::history::with_history;
use crate::base::numbers::Scale;
use crate::figures::scene::Scene;
use crate::files::keys::Keys;
use profscope_analysis::series::median;
use profscope_protocol::Key;
use std::rc::Rc;

/// A line has at most this many points. Each stands for the highest of its runs, so that no spike is lost.
const MOST_POINTS: usize = 48;

/// A function's cost in each run, in the order of the runs.
pub(crate) struct Trend {
    pub costs: Vec<i64>,
    pub scale: Scale,
}

pub(crate) struct Trends {
    costs: OrderedCosts,
    keys: Rc<Keys>,
    figure: CostKind,
    scale: Scale,
}

impl Trends {
    /// `None` unless the scene is of a series.
    pub fn new(scene: &Scene, figure: CostKind) -> Option<Self> {
        with_history(scene, |history| Self {
            costs: OrderedCosts::clone(history),
            keys: history.scene.data.keys().clone(),
            figure,
            scale: history.scene.scale.compact(),
        })
    }

    pub fn figure(&self) -> CostKind {
        self.figure
    }

    pub fn of(&self, key: Key) -> Option<Trend> {
        Some(Trend {
            costs: self.costs.costs_of(self.keys.function(key)?, self.figure),
            scale: self.scale,
        })
    }
}

impl Trend {
    /// From 0 to 100. The line stands on 0, so that noise looks as small as it is.
    pub fn heights(&self) -> Vec<u8> {
        let highest = self.costs.iter().copied().max().unwrap_or(0).max(1) as f64;
        let points = self
            .costs
            .chunks(self.costs.len().div_ceil(MOST_POINTS).max(1));
        points
            .map(|costs| {
                (100.0 * costs.iter().copied().max().unwrap_or(0) as f64 / highest).round() as u8
            })
            .collect()
    }

    /// The median of the last third of the runs, less that of the first third.
    pub fn growth(&self) -> f64 {
        let costs: Vec<_> = self.costs.iter().map(|&cost| cost as f64).collect();
        let third = (costs.len() / 3).max(1).min(costs.len());
        median(&costs[costs.len() - third..]) - median(&costs[..third])
    }

    pub fn described(&self) -> String {
        let costs = || self.costs.iter().copied();
        let [first, last, low, high] = [
            costs().next(),
            costs().next_back(),
            costs().min(),
            costs().max(),
        ]
        .map(|cost| self.scale.short(cost.unwrap_or(0) as f64));
        format!("First run: {first}. Last run: {last}. Lowest: {low}. Highest: {high}.")
    }
}
