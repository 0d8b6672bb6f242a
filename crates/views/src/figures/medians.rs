//! The figures of each function in a comparison of repeated runs, which take the place of those of the sums.

use crate::figures::change::Change;
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;

pub(crate) type Medians = HashMap<FunctionId, FunctionMedians>;

#[derive(Clone, Copy)]
pub(crate) struct FunctionMedians {
    pub self_cost: Change,
    pub inclusive: Change,
    pub calls: Change,
    /// The size that a change of the self cost must exceed to count as real.
    pub spread: Option<f64>,
}
