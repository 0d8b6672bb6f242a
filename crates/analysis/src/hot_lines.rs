//! The lines at which a few functions spend their cost, found for all of them in one pass over the profile.

use crate::joining::representative;
use crate::{Joining, Selection};
use hashbrown::HashMap;
use profscope_model::profile::{FunctionId, PathId, Place, SiteKind};

/// A function's calls to `callee`, or without one its own code.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spending {
    pub function: FunctionId,
    pub callee: Option<FunctionId>,
}

/// For each of `wanted`, its known lines, the costliest first. With `joining`, functions are representatives.
pub fn lines_of_spending(
    selection: Selection,
    joining: Option<&Joining>,
    wanted: &[Spending],
) -> Vec<Vec<Place>> {
    let Selection {
        profile, measure, ..
    } = selection;
    let is_wanted = |id| {
        wanted
            .iter()
            .any(|spending| spending.function == representative(joining, id))
    };
    let mut costs = vec![HashMap::<(PathId, u32), f64>::new(); wanted.len()];
    let mut add = |function, callee: Option<FunctionId>, file, line, cost: i64| {
        let spending = Spending {
            function: representative(joining, function),
            callee: callee.map(|id| representative(joining, id)),
        };
        for (_, costs) in wanted
            .iter()
            .zip(&mut costs)
            .filter(|(each, _)| **each == spending && line > 0 && cost != 0)
        {
            *costs.entry((file, line)).or_default() += cost as f64;
        }
    };
    for part in selection.chosen_parts().filter(|part| part.sites.has_lines) {
        part.sites.visit(is_wanted, |site, costs| {
            let callee = match site.kind {
                SiteKind::SelfCost => None,
                SiteKind::Call { callee, .. } => Some(callee),
                SiteKind::Jump { .. } => return,
            };
            let cost = measure.apply(|event| costs.get(event).copied().unwrap_or(0));
            add(
                site.function,
                callee,
                site.place.file,
                site.place.line,
                cost,
            );
        });
    }
    // V8 has sites for a function's own code, and frames whose line is only where the function starts.
    let has_sites = selection.chosen_parts().any(|part| part.sites.has_lines);
    if !has_sites && profile.frames.iter().any(|frame| frame.line > 0) {
        let mut totals = vec![0i64; profile.frames.len()];
        for (at, cost) in selection
            .chosen_parts()
            .flat_map(|part| measure.rows(&part.stacks, 0))
        {
            let frame = &profile.frames[at];
            totals[at] = totals[at].saturating_add(cost);
            if is_wanted(frame.function) {
                add(frame.function, None, frame.file, frame.line, cost);
            }
        }
        for (at, frame) in profile.frames.iter().enumerate().rev() {
            if let Some(parent) = frame.parent.map(|parent| parent.index()) {
                totals[parent] = totals[parent].saturating_add(totals[at]);
                let caller = &profile.frames[parent];
                if is_wanted(caller.function) {
                    add(
                        caller.function,
                        Some(frame.function),
                        caller.file,
                        caller.line,
                        totals[at],
                    );
                }
            }
        }
    }
    let ranked = |costs: HashMap<(PathId, u32), f64>| {
        let mut lines = Vec::from_iter(costs);
        lines.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        lines
            .into_iter()
            .map(|((file, line), _)| Place {
                file,
                line,
                address: 0,
            })
            .collect()
    };
    costs.into_iter().map(ranked).collect()
}
