//! Folded stacks, for flamegraph.pl and its kin.

use super::conversion::{Remarks, UNASSIGNED, plain, unit_symbol};
use super::converted::Converted;
use super::namesakes::{Identity, distinct_names};
use super::stacks;
use crate::base::numbers::decimal;
use profscope_analysis::Selection;
use profscope_model::profile::{Evidence, Unit};
use std::collections::BTreeMap;

pub fn convert(selection: Selection) -> Converted {
    let (
        Selection {
            profile, measure, ..
        },
        mut remarks,
    ) = (selection, Remarks::about(selection));
    let wanted = distinct_names(profile, Identity::Name, &mut remarks);
    let names: Vec<_> = wanted.iter().map(|name| frame_name(name)).collect();
    if names != wanted {
        remarks.add("Names that the format cannot hold are changed a little, as by `:` for `;`.");
    }
    let is_flat = profile.capabilities.evidence != Evidence::Stacks
        && !profile.edges.iter().any(|edge| edge.has_cost);
    let mut lines = BTreeMap::<String, i64>::new();
    let mut unassigned = selection.total();
    stacks::visit(
        selection,
        std::slice::from_ref(measure),
        &mut remarks,
        |stack, costs| {
            let mut line = stack
                .iter()
                .rev()
                .map(|frame| &*names[frame.function.index()])
                .collect::<Vec<_>>()
                .join(";");
            if is_flat {
                let function = profile.function(stack[0].function);
                let group = profile
                    .path(function.object)
                    .or(profile.path(function.file));
                line = format!("{};{line}", frame_name(group.unwrap_or("all")));
            }
            let sum = lines.entry(line).or_default();
            *sum = sum.saturating_add(costs[0]);
            unassigned = unassigned.saturating_sub(costs[0]);
        },
    );
    *lines.entry(UNASSIGNED.into()).or_default() += unassigned;
    if is_flat {
        remarks.add(
            "The profile holds no costs of calls, so each function stands on its object or file.",
        );
    }
    if lines.values().any(|&cost| cost < 0) {
        remarks.add("Negative costs are left out, so the total is higher than the profile's.");
    }
    if lines.values().all(|&cost| cost == 0) {
        remarks.add("This event has no cost, so there are no stacks.");
    }
    if let Some(unit) =
        unit_symbol(measure.event.unit).filter(|_| measure.event.unit != Unit::Samples)
    {
        remarks.add(&format!(
            "The format has no units: each count is in {unit}."
        ));
    }
    let mut text = String::new();
    for (stack, &cost) in lines.iter().filter(|line| *line.1 > 0) {
        text.extend([stack, " ", &decimal(cost, measure.event.decimals), "\n"]);
    }
    Converted {
        bytes: text.into(),
        note: remarks.note(),
    }
}

/// `;` would end the name, `# ` or `> ` at the start of a line would make it a comment or a quote,
/// and a number at its end would pass for a first weight.
fn frame_name(name: &str) -> String {
    let name = plain(name).replace(';', ":");
    let name = if name.starts_with("# ") || name.starts_with("> ") {
        format!("_{name}")
    } else {
        name
    };
    match name.rsplit_once(' ') {
        Some((start, end))
            if end.parse::<f64>().is_ok() && end.ends_with(|last: char| !last.is_alphabetic()) =>
        {
            format!("{start}_{end}")
        }
        _ => name,
    }
}
