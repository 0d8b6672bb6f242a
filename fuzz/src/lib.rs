//! What every target does: read the bytes, run the analyses, and check that no cost appears or vanishes.

mod views;

use profscope_analysis::*;
use profscope_model::names;
use profscope_model::profile::{FunctionId, InlinedCode, Profile, Redaction, Redactor, merge};
use profscope_readers::binaries::{Companion, Companions, Options};
use profscope_readers::open;
use std::rc::Rc;

/// Sums of derived measures may saturate; below this they cannot.
const MODEST: u64 = 1 << 40;

pub fn exercise(format: &str, bytes: &[u8], executable: Option<&[u8]>) {
    let executable = executable.map(|bytes| ("program", bytes));
    exercise_with(format, bytes, executable.as_slice());
}

/// Each companion is a name and its bytes.
pub fn exercise_with(format: &str, bytes: &[u8], companions: &[(&str, &[u8])]) {
    let choice = byte_sum(bytes)
        + companions
            .iter()
            .map(|(_, bytes)| byte_sum(bytes))
            .sum::<usize>();
    let companion = |&(name, bytes): &(&str, &[u8])| Companion {
        name: name.into(),
        source: Rc::new(bytes.to_vec()),
    };
    let options = Options {
        inlined_code: [
            None,
            Some(InlinedCode::OwnName),
            Some(InlinedCode::HostName),
        ][choice % 3],
        ..Options::default()
    };
    let companions = Companions::new(companions.iter().map(companion).collect(), options);
    if let Ok(profile) = open::read(bytes, companions) {
        examine(format, profile, choice);
    }
}

fn byte_sum(bytes: &[u8]) -> usize {
    bytes.iter().map(|&byte| usize::from(byte)).sum()
}

/// `choice` comes from the input, which so also decides what is looked at.
fn examine(format: &str, profile: Profile, choice: usize) {
    if profile.format.name() != format {
        return;
    }
    let measures = measures(&profile);
    let chosen = &measures[choice % measures.len()];
    analyse(&profile, &profile.default_parts(), chosen, choice);
    if profile.parts.len() > 1 {
        analyse(
            &profile,
            &[choice % profile.parts.len()],
            &measures[default_measure(&profile)],
            choice,
        );
    }
    match choice % 5 {
        0 => matches_itself(&profile),
        1 => doubles_when_merged(&profile),
        2 => survives_as_bytes(&profile),
        _ => keeps_numbers_when_redacted(
            &profile,
            if choice % 5 == 3 {
                Redaction::Paths
            } else {
                Redaction::Names
            },
        ),
    }
    views::show(profile, &chosen.event.name, choice);
}

fn self_sum(graph: &Graph) -> i128 {
    graph
        .present()
        .filter_map(|id| graph.node(id).self_cost)
        .map(i128::from)
        .sum()
}

fn analyse(profile: &Profile, parts: &[usize], measure: &Measure, choice: usize) {
    let selection = Selection::new(profile, parts, measure);
    let graph = Graph::new(selection);
    let self_costs = || graph.nodes.iter().filter_map(|node| node.self_cost);
    let adds_up =
        !measure.is_derived || self_costs().all(|self_cost| self_cost.unsigned_abs() < MODEST);
    if !measure.is_derived {
        let unassigned = parts
            .iter()
            .filter_map(|&part| profile.parts[part].unassigned.get(measure.terms[0].0));
        assert_eq!(
            self_sum(&graph) + unassigned.map(|&cost| i128::from(cost)).sum::<i128>(),
            graph.total.into()
        );
    }

    // All of its cost may belong to no function.
    let Some(chosen) = choice
        .checked_rem(profile.functions.len())
        .map(|id| FunctionId(id as u32))
    else {
        return;
    };

    let is_hidden = |id: FunctionId| (id.index() + choice).is_multiple_of(3);
    let hidden = graph.hiding(is_hidden);
    assert_eq!(hidden.total, graph.total);
    assert!(!hidden.present().any(is_hidden));
    if adds_up && self_costs().all(|self_cost| self_cost >= 0) {
        // Only a hidden function without a visible caller takes its cost along.
        let visible = graph
            .present()
            .filter(|&id| !is_hidden(id))
            .filter_map(|id| graph.node(id).self_cost);
        assert!((visible.map(i128::from).sum()..=self_sum(&graph)).contains(&self_sum(&hidden)));
    }
    let focused = hidden.focused(|id| id == chosen);
    assert_eq!(focused.total, graph.total);

    if let Some(joining) = Joining::new(profile) {
        let folded = Graph::with_joining(selection, Some(&joining), &Default::default());
        assert!(!adds_up || self_sum(&folded) == self_sum(&graph));
    }

    let by_file: Vec<_> = profile
        .functions
        .iter()
        .map(|function| function.file.0)
        .collect();
    let by_turns: Vec<_> = profile.function_ids().map(|id| id.0 % 3).collect();
    for (group_of, count) in [(by_file, profile.paths.count()), (by_turns, 3)] {
        let groups = group_costs(&graph, &group_of, count.max(1));
        let sum: i128 = groups
            .iter()
            .filter_map(|group| group.self_cost)
            .map(i128::from)
            .sum();
        assert!(!adds_up || sum == self_sum(&graph));
    }

    descend(&graph, Direction::TopDown);
    descend(&graph, Direction::BottomUp);
    descend(&focused, Direction::TopDown);
    place_costs(selection, None, |id| id == chosen, choice.is_multiple_of(2));
    names::ParsedName::new(&names::demangled(profile.name(chosen))).class();
    names::Package::of_function(&names::ParsedName::new(profile.name(chosen)), "", "");
}

/// Follows the costliest child. In a call graph, children share their parent's cost.
fn descend(graph: &Graph, direction: Direction) {
    let tree = Tree::new(graph, direction);
    let mut children = tree.children(None);
    for _ in 0..20 {
        let Some(parent) = children.into_iter().max_by_key(|child| child.cost) else {
            return;
        };
        children = tree.children(Some(&parent));
        let sum: i128 = children.iter().map(|child| i128::from(child.cost)).sum();
        assert!(graph.stacks.is_some() || sum <= parent.cost.into());
    }
}

fn totals(profile: &Profile) -> Vec<i128> {
    let parts = profile.default_parts();
    let total = |event| {
        parts
            .iter()
            .map(|&part| i128::from(profile.parts[part].total(event)))
            .sum()
    };
    (0..profile.events.len()).map(total).collect()
}

fn matches_itself(profile: &Profile) {
    assert!(
        match_functions(profile, profile)
            .into_iter()
            .eq(profile.function_ids().map(Some))
    );
}

fn survives_as_bytes(profile: &Profile) {
    let copy = Profile::from_bytes(&profile.to_bytes());
    assert_eq!(copy.as_ref(), Ok(profile));
}

fn doubles_when_merged(profile: &Profile) {
    let Ok(merged) = merge(vec![
        ("a".into(), profile.clone()),
        ("b".into(), profile.clone()),
    ]) else {
        return;
    };
    assert_eq!(
        totals(&merged),
        totals(profile)
            .iter()
            .map(|total| 2 * total)
            .collect::<Vec<_>>()
    );
    assert_eq!(merged.functions.len(), profile.functions.len());
}

fn keeps_numbers_when_redacted(profile: &Profile, level: Redaction) {
    let mut redacted = profile.clone();
    Redactor::new(level).redact(&mut redacted);
    let nodes = |profile| {
        Graph::new(Selection::new(
            profile,
            &[0],
            &Measure::of_event(profile, 0),
        ))
        .nodes
        .into_iter()
        .map(|node| node.self_cost)
    };
    assert!(nodes(&redacted).eq(nodes(profile)));
    match_functions(profile, &redacted);
}
