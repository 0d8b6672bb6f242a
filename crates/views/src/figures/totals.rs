//! The total that a comparison is about, which may count idle time too.

use crate::figures::change::Change;
use crate::figures::scene::Scene;
use crate::files::basis::Basis;
use profscope_analysis::Graph;
use profscope_model::profile::{Meaning, Unit};

impl Scene<'_> {
    /// The change of the total. It is unknown if the files hold only shares, which always add up to 100%.
    pub fn total_change(&self) -> Change {
        match self.scale.unit {
            Unit::Percent => Change::default(),
            _ => Change::between(
                &self
                    .projection
                    .graphs
                    .map(|_, graph| self.compared_total(graph)),
            ),
        }
    }

    /// What the two files are compared by. It is about the costs alone if the user has chosen some samples, or shares.
    pub fn basis(&self) -> Basis {
        let operand = self.projection.operands.of_profile();
        let is_whole = self.lens.slice.range.is_none() && !self.lens.shares;
        match self.data.basis_in(self.lens.event.as_deref()) {
            Basis::WholeRuns if operand.whole_runs(self.data).is_none() => Basis::Costs,
            basis if is_whole => basis,
            _ => Basis::Costs,
        }
    }

    /// The idle time that a comparison counts. Whole runs are compared by the clock, which goes on while they do nothing.
    pub fn counted_idle(&self, graph: &Graph) -> i64 {
        if graph.idle != 0 && self.basis() == Basis::WholeRuns {
            graph.idle
        } else {
            0
        }
    }

    pub fn compared_total(&self, graph: &Graph) -> i64 {
        graph.total.saturating_add(self.counted_idle(graph))
    }

    /// Whether the total was read off a clock. Sampling then moves only its parts.
    pub fn is_total_measured(&self) -> bool {
        self.event().meaning == Meaning::Elapsed
    }

    pub fn is_total_noise(&self) -> bool {
        !self.is_total_measured() && self.is_noise(self.total_change())
    }
}
