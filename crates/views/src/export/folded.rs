//! Folded stacks, for flamegraph.pl and its kin.

use super::conversion::{Remarks, UNASSIGNED, plain, unit_symbol};
use super::converted::Converted;
use super::folded_lines::FoldedLines;
use super::namesakes::{Identity, distinct_names};
use super::stacks;
use profscope_analysis::Selection;
use profscope_model::profile::{Evidence, Frame, Unit};

pub fn convert(selection: Selection) -> Converted {
    let Converted { bytes: lines, note } = lines(selection);
    Converted {
        bytes: lines.to_bytes(),
        note,
    }
}

pub(super) fn lines(selection: Selection) -> Converted<FoldedLines> {
    let (
        Selection {
            profile, measure, ..
        },
        mut remarks,
    ) = (selection, Remarks::about(selection));
    let wanted = distinct_names(profile, Identity::Name, &mut remarks);
    let names: Vec<_> = wanted.iter().map(|name| frame_name(name)).collect();
    if profile
        .used_function_ids()
        .any(|id| names[id.index()] != wanted[id.index()])
    {
        remarks.add("Names that the format cannot hold are changed a little, as by `:` for `;`.");
    }
    let is_flat = profile.capabilities.evidence != Evidence::Stacks
        && !profile.edges.iter().any(|edge| edge.has_cost);
    let mut lines = FoldedLines::new(measure.event.decimals);
    let name_ids: Vec<_> = names.iter().map(|name| lines.name(name)).collect();
    let mut unassigned = selection.total();
    let add_stack = |stack: &[Frame], costs: &[i64]| {
        let group = is_flat.then(|| {
            let function = profile.function(stack[0].function);
            let path = profile
                .path(function.object)
                .or(profile.path(function.file));
            lines.name(&frame_name(path.unwrap_or("all")))
        });
        let frames = stack
            .iter()
            .rev()
            .map(|frame| name_ids[frame.function.index()]);
        lines.add(group.into_iter().chain(frames), costs[0]);
        unassigned = unassigned.saturating_sub(costs[0]);
    };
    stacks::visit(
        selection,
        std::slice::from_ref(measure),
        &|function| names[function.index()].len() + ";".len(),
        &mut remarks,
        add_stack,
    );
    let of_unassigned = lines.name(UNASSIGNED);
    lines.add([of_unassigned].into_iter(), unassigned);
    if is_flat {
        remarks.add(
            "The profile holds no costs of calls, so each function stands on its object or file.",
        );
    }
    if lines.costs().iter().any(|&cost| cost < 0) {
        remarks.add("Negative costs are left out, so the total is higher than the profile's.");
    }
    if lines.costs().iter().all(|&cost| cost == 0) {
        remarks.add("This event has no cost, so there are no stacks.");
    }
    if let Some(unit) =
        unit_symbol(measure.event.unit).filter(|_| measure.event.unit != Unit::Samples)
    {
        remarks.add(&format!(
            "The format has no units: each count is in {unit}."
        ));
    }
    Converted {
        bytes: lines,
        note: remarks.note(),
    }
}

/// Changes a name so that the format can hold it. `;` would end the name, `# ` or `> ` at the start of a line would
/// make it a comment or a quote, and a number at its end would pass for a first weight.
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
