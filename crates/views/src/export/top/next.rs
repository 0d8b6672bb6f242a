//! What is worth asking after `top`: more about the function of the first finding.

use crate::figures::scene::Scene;
use crate::tables::has_lines;
use crate::texts::findings::items;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NextStep {
    Lines,
    /// What the function calls, where most of its cost is in calls.
    TreeBelow,
    /// What calls the function, where most of its cost is its own.
    TreeAbove,
    /// Its callers and callees, where calls are only counted.
    Calls,
}

pub struct NextSteps {
    /// The function's name, as commands take it.
    pub function: String,
    /// At most two. The profile has the data for each.
    pub steps: Vec<NextStep>,
}

pub(crate) fn next_steps(scene: &Scene) -> Option<NextSteps> {
    scene.unfolded(|scene| {
        let id = items(scene)
            .iter()
            .find_map(|item| item.function)
            .or_else(|| scene.hottest())?;
        let node = scene.graph.node(id);
        let self_cost = node.self_cost.unwrap_or(0);
        let of_calls = if !scene.graph.has_call_costs() {
            scene.records_calls().then_some(NextStep::Calls)
        } else if node
            .inclusive
            .is_some_and(|inclusive| inclusive - self_cost > self_cost)
        {
            Some(NextStep::TreeBelow)
        } else {
            scene.graph.callers(id).next().map(|_| NextStep::TreeAbove)
        };
        Some(NextSteps {
            function: scene.unique_names([id]).of(id).to_string(),
            steps: has_lines(scene, id)
                .then_some(NextStep::Lines)
                .into_iter()
                .chain(of_calls)
                .collect(),
        })
    })
}
