//! The costs by line of one operand, with the ids and paths that both operands share.

use crate::base::numbers::Scale;
use crate::figures::scene::Scene;
use crate::selection::operands::{Operand, Side};
use profscope_analysis::{self as analysis, Accuracy, Graph, LineCost, Measure, PlaceCost};
use profscope_model::profile::{Disassembly, Evidence, FunctionId, Instruction, Place};
use profscope_protocol::Syntax;

/// By what a function's cost is broken down.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Positions {
    Lines,
    Addresses,
}

#[derive(Clone, Copy)]
pub(crate) struct OperandLines<'a> {
    scene: &'a Scene<'a>,
    side: Side,
}

impl<'a> OperandLines<'a> {
    pub fn of_after(scene: &'a Scene<'a>) -> Self {
        Self {
            scene,
            side: Side::After,
        }
    }

    /// The lines of the operand that has this function. If both have it, that is `after`.
    pub fn of_function(scene: &'a Scene<'a>, id: FunctionId) -> Self {
        Self {
            scene,
            side: scene.side_of(id),
        }
    }

    /// The lines of the earlier run, if both runs have this function.
    pub fn earlier(self, id: FunctionId) -> Option<Self> {
        let is_in_both = self.side == Side::After && self.scene.before?.node(id).present;
        is_in_both.then_some(Self {
            side: Side::Before,
            ..self
        })
    }

    pub fn operand(self) -> &'a Operand {
        self.scene.projection.operands.get(self.side)
    }

    pub fn graph(self) -> &'a Graph {
        self.scene.projection.graphs.get(self.side)
    }

    /// A scale whose shares are of this operand's total.
    pub fn scale(self) -> Scale {
        Scale {
            total: self.graph().total,
            ..self.scene.scale
        }
    }

    /// How these figures differ from those of the other panes.
    pub fn note(self) -> Option<String> {
        let run = if self.scene.before.is_some() {
            self.scene.operand_name(self.side)
        } else {
            "this profile".into()
        };
        if self.scene.lens.is_narrowed() {
            Some(format!(
                "Lines show {run} as recorded, without hiding or focus."
            ))
        } else {
            self.scene
                .before
                .map(|_| format!("Lines show {run} alone."))
        }
    }

    /// Why there are no lines, if the range is to blame: V8 counts the samples of each line, but times only stacks.
    pub fn lost_to_range(self) -> Option<&'static str> {
        let (operand, profile) = (self.operand(), self.operand().profile(self.scene.data));
        let is_lost = operand.cut.is_some()
            && profile.capabilities.evidence == Evidence::Stacks
            && profile.parts.iter().any(|part| part.sites.has_lines);
        is_lost.then_some(
            "This file does not say when each line ran. Remove the range to see costs by line.",
        )
    }

    /// The accuracy of the cost of the calls from one line of `caller` to `callee`. Recursive calls count nested levels
    /// again, so they can come to more than the whole run.
    pub fn accuracy_of_calls(self, caller: FunctionId, callee: FunctionId) -> Accuracy {
        let mut calls = self.graph().callees(caller);
        let capabilities = self.operand().profile(self.scene.data).capabilities;
        if calls.any(|call| call.callee == callee && call.accuracy == Accuracy::Nested) {
            Accuracy::Nested
        } else if capabilities.has_cut_stacks {
            Accuracy::AtLeast
        } else {
            Accuracy::Exact
        }
    }

    pub fn places(self, id: FunctionId, measure: &Measure, positions: Positions) -> Vec<PlaceCost> {
        let by_address = positions == Positions::Addresses;
        let (data, joins_names, operand) =
            (self.scene.data, self.scene.lens.joins_names, self.operand());
        let selection = operand.selection(data).measured_in(measure);
        let is_wanted = |id_in_file| operand.shared_id(data, id_in_file, joins_names) == id;
        let mut places = analysis::place_costs(
            selection,
            operand.joining(data, joins_names),
            is_wanted,
            by_address,
        );
        for found in &mut places {
            found.place.file = operand.shared_path(data, found.place.file);
            for call in &mut found.calls {
                call.callee = operand.shared_id(data, call.callee, joins_names);
            }
        }
        places
    }

    /// The disassembly of the function's object. Its path ids are those of the operand's file, not the shared ones.
    pub fn disassembly(self, id: FunctionId) -> Option<&'a Disassembly> {
        let (data, operand) = (self.scene.data, self.operand());
        let mut all = operand.profile(data).disassemblies.iter();
        all.find(|each| operand.shared_path(data, each.object) == data.function(id).object)
    }

    pub fn place_of(self, instruction: &Instruction) -> Place {
        Place {
            file: self
                .operand()
                .shared_path(self.scene.data, instruction.file),
            line: instruction.line,
            address: instruction.address,
        }
    }

    /// The instruction's text, in the syntax that the user has chosen.
    pub fn text_of(self, instruction: &Instruction) -> &str {
        if self.scene.lens.syntax == Syntax::Intel && !instruction.intel_text.is_empty() {
            &instruction.intel_text
        } else {
            &instruction.text
        }
    }

    /// The `count` costliest lines of all functions, the costliest first.
    pub fn costliest(self, count: usize) -> Vec<LineCost> {
        let (data, joins_names, operand) =
            (self.scene.data, self.scene.lens.joins_names, self.operand());
        let shared = |line: &LineCost| LineCost {
            function: operand.shared_id(data, line.function, joins_names),
            file: operand.shared_path(data, line.file),
            ..*line
        };
        analysis::line_costs(operand.selection(data), operand.joining(data, joins_names))
            .iter()
            .take(count)
            .map(shared)
            .collect()
    }
}
