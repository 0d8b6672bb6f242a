//! How the cost of each line of a function, with its calls, differs from that of the same line in the earlier run.

use crate::figures::change::{Change, Figure};
use crate::figures::operand_lines::{OperandLines, Positions};
use crate::figures::scene::Scene;
use crate::selection::operands::Pair;
use hashbrown::HashMap;
use profscope_analysis::{Accuracy, PlaceCost, match_lines};
use profscope_model::profile::{FunctionId, Place};

pub(super) struct LineChanges {
    changes: HashMap<Place, Change>,
    /// The cost of the earlier run's lines that have no counterpart.
    gone: i64,
}

impl LineChanges {
    /// `None` unless both runs have lines for the function. `later` are those of `lines`.
    pub fn new(
        scene: &Scene,
        lines: OperandLines,
        function: FunctionId,
        later: &[PlaceCost],
    ) -> Option<Self> {
        let earlier_lines = lines.earlier(function)?;
        let in_order = |mut places: Vec<PlaceCost>| {
            places.retain(|found| found.place.line > 0);
            places.sort_by_key(|found| (found.place.file, found.place.line));
            Some(places).filter(|places| !places.is_empty())
        };
        let earlier = in_order(earlier_lines.places(
            function,
            &earlier_lines.operand().measure,
            Positions::Lines,
        ))?;
        let later = in_order(later.to_vec())?;
        // Recursive calls count nested levels again, so they are left out.
        let cost = |lines: OperandLines, line: &PlaceCost| {
            let calls = line
                .calls
                .iter()
                .filter(|call| lines.accuracy_of_calls(function, call.callee) != Accuracy::Nested);
            calls.fold(line.self_cost, |sum, call| call.cost.saturating_add(sum))
        };
        let mut gone = earlier.iter().fold(0i64, |sum, line| {
            sum.saturating_add(cost(earlier_lines, line))
        });
        let mut changes = HashMap::new();
        for (line, partner) in later.iter().zip(match_lines(&earlier, &later)) {
            let before = partner.map_or(0, |at| cost(earlier_lines, &earlier[at]));
            gone = gone.saturating_sub(before);
            let costs = Pair {
                before: Some(before),
                after: Some(cost(lines, line)),
            };
            changes.insert(
                line.place,
                scene.change_of(costs.map(|&cost| Figure::new(Some(cost), Accuracy::Exact))),
            );
        }
        Some(Self { changes, gone })
    }

    pub fn of(&self, place: Place) -> Option<Change> {
        self.changes
            .get(&place)
            .copied()
            .filter(|change| change.amount() != 0.0)
    }

    pub fn note(&self, scene: &Scene) -> String {
        let start = "Δ pairs the lines of the two runs by their calls and their order, so it may err where code was edited.";
        match self.gone {
            0 => start.into(),
            gone => format!(
                "{start} Lines that only the earlier run has cost {}.",
                scene.scale.short(gone as f64)
            ),
        }
    }
}
