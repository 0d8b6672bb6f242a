//! Folded stacks, for flamegraph.pl and its kin.

use super::conversion::{Remarks, UNASSIGNED, plain, total};
use super::{Converted, Subject, decimal, stacks};
use profscope_core::profile::{Evidence, Profile};
use std::collections::BTreeMap;

pub fn convert(subject: &Subject) -> Converted {
    let Subject { profile, parts, measure } = *subject;
    let names = distinct_names(profile);
    let is_flat = profile.traits.evidence != Evidence::Stacks && !profile.edges.iter().any(|edge| edge.has_cost);
    let (mut lines, mut remarks) = (BTreeMap::<String, i64>::new(), Remarks::default());
    let mut unassigned = total(subject, measure);
    stacks::visit(profile, parts, std::slice::from_ref(measure), &mut remarks, |stack, costs| {
        let mut line = stack.iter().rev().map(|frame| &*names[frame.function.index()]).collect::<Vec<_>>().join(";");
        if is_flat {
            let function = profile.function(stack[0].function);
            let group = profile.path(function.object).or(profile.path(function.file));
            line = format!("{};{line}", frame_name(group.unwrap_or("all")));
        }
        let sum = lines.entry(line).or_default();
        *sum = sum.saturating_add(costs[0]);
        unassigned = unassigned.saturating_sub(costs[0]);
    });
    *lines.entry(UNASSIGNED.into()).or_default() += unassigned;
    if is_flat {
        remarks.add("The profile holds no costs of calls, so each function stands on its object or file.");
    }
    if lines.values().any(|&cost| cost < 0) {
        remarks.add("Negative costs are left out, so the total is higher than the profile's.");
    }
    if lines.values().all(|&cost| cost == 0) {
        remarks.add("This event has no cost, so there are no stacks.");
    }
    let mut text = String::new();
    for (stack, &cost) in lines.iter().filter(|line| *line.1 > 0) {
        text.extend([stack, " ", &decimal(cost, measure.event.decimals), "\n"]);
    }
    Converted { bytes: text.into(), note: remarks.note() }
}

/// By function. Those that share a name get their file or object, since the format has only names.
fn distinct_names(profile: &Profile) -> Vec<String> {
    let mut uses = vec![0u32; profile.functions.iter().map(|function| function.name.index() + 1).max().unwrap_or(0)];
    profile.functions.iter().for_each(|function| uses[function.name.index()] += 1);
    let name = |id| {
        let (function, name) = (profile.function(id), profile.name(id));
        match profile.path(function.file).or(profile.path(function.object)) {
            Some(place) if uses[function.name.index()] > 1 => frame_name(&format!("{name} @{place}")),
            _ => frame_name(name),
        }
    };
    profile.function_ids().map(name).collect()
}

/// `;` would end the name, `#` or `>` at the start of a line would make it a comment or a quote,
/// and a number at its end would pass for a first weight.
fn frame_name(name: &str) -> String {
    let name = plain(name).replace(';', ":");
    let name = if name.starts_with(['#', '>']) { format!("_{name}") } else { name };
    match name.rsplit_once(' ') {
        Some((start, end)) if end.parse::<f64>().is_ok() && end.ends_with(|last: char| !last.is_alphabetic()) => {
            format!("{start}_{end}")
        }
        _ => name,
    }
}
