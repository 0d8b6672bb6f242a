use super::{Flaw, structure};
use crate::Error;
use crate::profile::rows::RowIndex;
use crate::profile::*;

/// `main` calls `work`. With one event, one part, two functions, one edge and no path, 2 is past the end of each.
fn with_edges() -> Builder {
    let mut out = Builder::default();
    out.event(Event::new("Ir", "", Unit::Count));
    out.set_evidence(Evidence::Edges);
    let main = out.function_named("main", "", "");
    let work = out.function_named("work", "", "");
    out.add_self_cost(work, &[5]);
    out.add_edge(main, work, 1, Some(&[5]));
    out
}

/// The same run as two frames.
fn with_stacks() -> Builder {
    let mut out = Builder::default();
    out.event(Event::new("samples", "", Unit::Samples));
    out.set_evidence(Evidence::Stacks);
    let main = out.function_named("main", "", "");
    let work = out.function_named("work", "", "");
    let root = out.frame_of(None, main);
    let leaf = out.frame_of(Some(root), work);
    out.add_stack(leaf, &[5]);
    out
}

fn row(id: u32, values: &[i64]) -> Rows {
    let mut rows = Rows::default();
    RowIndex::default().add(&mut rows, id, 0, values).unwrap();
    rows
}

#[track_caller]
fn check(sound: fn() -> Builder, flaw: Flaw, damage: fn(&mut Profile)) {
    let mut profile = sound().finish().unwrap();
    damage(&mut profile);
    assert_eq!(structure(&profile), Err(flaw));
}

#[test]
fn functions_edges_and_frames_refer_to_what_exists() {
    check(with_edges, Flaw::FunctionName, |p| {
        p.functions[0].name = NameId(3)
    });
    check(with_edges, Flaw::FunctionPath, |p| {
        p.functions[0].file = PathId(1)
    });
    check(with_edges, Flaw::FunctionPath, |p| {
        p.functions[0].object = PathId(1)
    });
    check(with_edges, Flaw::FunctionPath, |p| {
        p.functions[1].application = PathId(1)
    });
    check(with_edges, Flaw::EdgeFunction, |p| {
        p.edges[0].caller = FunctionId(2)
    });
    check(with_edges, Flaw::EdgeFunction, |p| {
        p.edges[0].callee = FunctionId(2)
    });
    check(with_stacks, Flaw::FrameFunction, |p| {
        p.frames[1].function = FunctionId(2)
    });
    check(with_stacks, Flaw::FramePath, |p| {
        p.frames[1].file = PathId(1)
    });
}

#[test]
fn parents_come_before_their_children() {
    check(with_stacks, Flaw::FrameBeforeParent, |p| {
        p.frames[0].parent = Some(FrameId(1))
    });
    check(with_stacks, Flaw::FrameBeforeParent, |p| {
        p.frames[1].parent = Some(FrameId(1))
    });
}

#[test]
fn the_preferred_event_and_part_exist() {
    check(with_edges, Flaw::PreferredEvent, |p| {
        p.preferred_event = Some(1)
    });
    check(with_edges, Flaw::PreferredPart, |p| {
        p.preferred_part = Some(1)
    });
}

#[test]
fn rows_belong_to_what_exists() {
    check(with_edges, Flaw::RowFunction, |p| {
        p.parts[0].self_cost = row(2, &[1])
    });
    check(with_edges, Flaw::RowFunction, |p| {
        p.parts[0].inclusive = row(2, &[1])
    });
    check(with_edges, Flaw::RowFunction, |p| {
        p.parts[0].calls = row(2, &[1])
    });
    check(with_edges, Flaw::RowFunction, |p| {
        p.parts[0].iterations = row(2, &[1])
    });
    check(with_edges, Flaw::RowEdge, |p| {
        p.parts[0].edges = row(1, &[1])
    });
    check(with_stacks, Flaw::RowFrame, |p| {
        p.parts[0].stacks = row(2, &[1])
    });
}

#[test]
fn costs_belong_to_events() {
    check(with_edges, Flaw::CostEvent, |p| {
        p.parts[0].self_cost = row(0, &[1, 1])
    });
    check(with_edges, Flaw::CostEvent, |p| {
        p.parts[0].inclusive = row(0, &[1, 1])
    });
    check(with_edges, Flaw::CostEvent, |p| {
        p.parts[0].edges = row(0, &[1, 1, 1])
    });
    check(with_stacks, Flaw::CostEvent, |p| {
        p.parts[0].stacks = row(0, &[1, 1])
    });
    check(with_edges, Flaw::CostEvent, |p| {
        p.parts[0].unassigned = vec![0, 1]
    });
    check(with_edges, Flaw::UnrecordedEvent, |p| {
        p.parts[0].unrecorded = vec![1]
    });
}

#[test]
fn the_evidence_agrees_with_the_rows() {
    check(with_stacks, Flaw::StacksWithoutEvidence, |p| {
        p.capabilities.evidence = Evidence::Edges
    });
    check(with_stacks, Flaw::SumsBesideStacks, |p| {
        p.parts[0].self_cost = row(0, &[1])
    });
    check(with_edges, Flaw::SumsBesideStacks, |p| {
        p.parts[0].self_cost = Rows::default();
        p.capabilities.evidence = Evidence::Stacks;
    });
    check(with_edges, Flaw::InclusiveWithoutEvidence, |p| {
        p.parts[0].inclusive = row(0, &[5])
    });
    check(with_edges, Flaw::EdgeCostsWithoutEvidence, |p| {
        p.capabilities.evidence = Evidence::Flat
    });
}

#[test]
fn the_builder_refuses_a_site_in_an_unknown_function() {
    let mut out = with_edges();
    let site = Site {
        function: FunctionId(2),
        place: Place::default(),
        kind: SiteKind::SelfCost,
    };
    out.add_site(&site, &[1]);
    assert_eq!(out.finish(), Err(Error::from(Flaw::SiteFunction)));
}
