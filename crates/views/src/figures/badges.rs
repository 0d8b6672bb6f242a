//! The badges that follow a function's name, such as "new" or "↻".

use crate::figures::scene::{NeighbourCalls, OperandState, Scene};
use crate::selection::operands::Side;
use profscope_model::profile::FunctionId;
use profscope_protocol::Badge;

const RECURSION: &str = "↻";
const CALLS_ITSELF: &str = "It calls itself";

fn badge(text: &str, meaning: &str) -> Badge {
    Badge {
        text: text.into(),
        meaning: meaning.into(),
    }
}

pub(crate) fn of_function(scene: &Scene, id: FunctionId) -> Vec<Badge> {
    let mut badges = Vec::new();
    if let Some(state) = scene.operand_state(id) {
        let run = scene.operand_name(scene.side_of(id));
        let meaning = match state {
            OperandState::Unlisted => format!(
                "Only {run} lists it. The other lists only its top functions, and counts as 0"
            ),
            OperandState::New | OperandState::Gone => format!("Only {run} has it"),
        };
        badges.push(badge(state.word(), &meaning));
    }
    if scene.is_noise(scene.self_change(id)) {
        badges.push(badge(
            "noise",
            "The change in self cost is within sampling noise",
        ));
    }
    badges.extend(of_kind(scene, id));
    if scene.is_marked_recursive(id) {
        let meaning = match scene.node(id).cycle {
            // Cycle numbers refer to the `after` graph, so a cycle of the `before` graph is given none.
            Some(_) if scene.side_of(id) == Side::Before => {
                "It was in a cycle of functions that call each other".into()
            }
            Some(cycle) => format!(
                "It and the other members of cycle {} call each other",
                cycle + 1
            ),
            None => CALLS_ITSELF.into(),
        };
        badges.push(badge(RECURSION, &meaning));
    }
    badges
}

/// The badges of a caller or a callee of `centre`.
pub(crate) fn of_neighbour(
    scene: &Scene,
    centre: FunctionId,
    neighbour: &NeighbourCalls,
) -> Vec<Badge> {
    let mut badges = Vec::new();
    if neighbour.function == centre {
        badges.push(badge(RECURSION, CALLS_ITSELF));
    }
    badges.extend(of_kind(scene, neighbour.function));
    if neighbour.calls.values().any(|call| call.bridged) {
        badges.push(badge("indirect", "Through hidden functions"));
    }
    badges
}

pub(crate) fn runtime() -> Badge {
    badge("runtime", "It comes with the language or the system")
}

fn of_kind(scene: &Scene, id: FunctionId) -> Option<Badge> {
    scene
        .terms(id)
        .badge
        .map(|(text, meaning)| badge(text, meaning))
}
