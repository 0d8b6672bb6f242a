//! A profile in another profiler's format or as JSON, after joining, focus and hiding.
//!
//! Those steps work on graphs, but the converters take profiles. So the graphs of all events are made into a profile
//! again.

use super::all_events::AllEvents;
use super::conversion::all_events;
use super::converted::Converted;
use super::json;
use crate::figures::scene::Scene;
use crate::selection::operands::Operand;
use crate::selection::projection::{GraphMaker, IdleFrames};
use crate::selection::transforms::Transformed;
use profscope_analysis::{Accuracy, Selection, StackTree};
use profscope_model::Result;
use profscope_model::profile::{
    Builder, Capabilities, Evidence, FrameId, Function, FunctionId, Profile,
};

/// Whether the lens shows other functions or figures than the file has.
pub(super) fn is_needed(scene: &Scene) -> bool {
    scene.lens.is_narrowed() || scene.lens.joins_names && scene.data.joining.is_some()
}

/// The graph of each event in turn.
fn graphs<'a>(scene: &'a Scene, operand: &'a Operand) -> impl Iterator<Item = Transformed> + 'a {
    all_events(operand.selection(scene.data))
        .into_iter()
        .map(|measure| {
            let operand = Operand {
                measure,
                ..operand.clone()
            };
            GraphMaker {
                idle_frames: IdleFrames::Kept,
                ..scene.graph_maker()
            }
            .shown_and_unshown(&operand)
        })
}

pub(super) fn to_json(scene: &Scene, operand: &Operand) -> Converted {
    let mut figures = AllEvents::default();
    for shown in graphs(scene, operand) {
        figures.add(&shown.graph);
    }
    let selection = operand.selection(scene.data);
    json::write(selection, &figures, &|id| scene.written_name(id))
}

pub(super) fn convert<Bytes>(
    scene: &Scene,
    operand: &Operand,
    convert: fn(Selection) -> Converted<Bytes>,
) -> Result<Converted<Bytes>> {
    let mut narrowed = Narrowed::new(scene);
    let (mut figures, mut unassigned) = (AllEvents::default(), Vec::new());
    for (event, shown) in graphs(scene, operand).enumerate() {
        unassigned.push(
            shown
                .graph
                .unassigned()
                .saturating_sub(shown.unshown.outside_focus.cost),
        );
        match &shown.graph.stacks {
            Some(stacks) => narrowed.add_stacks(stacks, event),
            None => figures.add(&shown.graph),
        }
    }
    narrowed.add_calls(&figures);
    // Without stacks, the costs within a focus are apportioned. What rounding loses must not become unassigned cost.
    let is_apportioned =
        scene.lens.focus.is_some() && scene.data.profile.capabilities.evidence != Evidence::Stacks;
    if !is_apportioned {
        narrowed.out.set_unassigned(&unassigned);
    }
    let profile: Profile = narrowed.out.finish()?;
    let converted = convert(Selection::new(&profile, &[0], &operand.measure));

    let is_estimate = |id| {
        figures
            .costs_of_function(id)
            .any(|costs| costs.self_accuracy != Accuracy::Exact)
    };
    let has_estimates = figures.functions().any(is_estimate)
        || figures
            .calls
            .iter()
            .any(|call| call.accuracy == Accuracy::Estimate);
    let lacks_counts =
        profile.capabilities.counts_calls && figures.calls.iter().any(|call| call.count.is_none());
    let sentences = [
        Some("After hiding, focus or joining names, an export has no lines, threads or labels."),
        has_estimates.then_some(
            "Some costs are estimates, since a call graph does not say whose calls they arose in.",
        ),
        lacks_counts.then_some("Calls whose number is unknown count as 1."),
        converted.note.as_deref(),
    ];
    Ok(Converted {
        note: Some(
            sentences
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" "),
        ),
        bytes: converted.bytes,
    })
}

/// The new profile. It gets only those functions that are left.
struct Narrowed<'a> {
    scene: &'a Scene<'a>,
    out: Builder,
    /// By function of the scene: its id in the new profile, once it has one.
    copies: Vec<Option<FunctionId>>,
}

impl<'a> Narrowed<'a> {
    fn new(scene: &'a Scene<'a>) -> Self {
        let profile = &scene.data.profile;
        let mut out = Builder::describing(profile);
        out.set_capabilities(Capabilities {
            snapshots: false,
            ..profile.capabilities
        });
        Self {
            scene,
            out,
            copies: vec![None; scene.data.function_count()],
        }
    }

    fn function(&mut self, id: FunctionId) -> FunctionId {
        let (data, out) = (self.scene.data, &mut self.out);
        *self.copies[id.index()].get_or_insert_with(|| {
            let old = data.function(id);
            let function = Function {
                name: out.name(&self.scene.written_name(id)),
                file: out.path(data.path(old.file)),
                object: out.path(data.path(old.object)),
                application: out.path(data.path(old.application)),
                ..old
            };
            out.distinct_function(function)
        })
    }

    fn add_stacks(&mut self, stacks: &StackTree, event: usize) {
        let mut frames: Vec<FrameId> = Vec::new();
        let mut costs = vec![0; event + 1];
        for node in &stacks.nodes {
            let function = self.function(node.function);
            let frame = self.out.frame_of(
                node.parent().map(|parent| frames[parent as usize]),
                function,
            );
            frames.push(frame);
            if node.self_cost != 0 {
                costs[event] = node.self_cost;
                self.out.add_stack(frame, &costs);
            }
        }
    }

    fn add_calls(&mut self, figures: &AllEvents) {
        let states_inclusive = self.scene.data.profile.capabilities.evidence == Evidence::Stated;
        for id in figures.functions() {
            let (function, costs) = (self.function(id), || figures.costs_of_function(id));
            if let Some(self_costs) = known(costs().map(|costs| costs.self_cost)) {
                self.out.add_self_cost(function, &self_costs);
            }
            if let Some(inclusive) =
                known(costs().map(|costs| costs.inclusive)).filter(|_| states_inclusive)
            {
                self.out.state_inclusive(function, &inclusive);
            }
        }
        for (place, call) in figures.calls.iter().enumerate() {
            let (caller, callee) = (self.function(call.caller), self.function(call.callee));
            // Calls through a hidden function have no count, and readers of Callgrind's format ignore a count of 0.
            let count = call.count.unwrap_or(1);
            self.out.add_edge(
                caller,
                callee,
                count,
                known(figures.costs_of_call(place)).as_deref(),
            );
        }
    }
}

/// By event, with 0 for an unknown cost. `None` if all are unknown.
fn known(costs: impl Iterator<Item = Option<i64>>) -> Option<Vec<i64>> {
    let costs: Vec<_> = costs.collect();
    let has_any = costs.iter().any(Option::is_some);
    has_any.then(|| costs.iter().map(|cost| cost.unwrap_or(0)).collect())
}
