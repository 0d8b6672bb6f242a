//! The frames that only lead to the program: the loader, the C library's start, a runtime's module system.

use crate::figures::forest::{CallNode, Forest};
use crate::figures::scene::Scene;
use crate::files::roles::Role;
use profscope_model::profile::FunctionId;

/// Only a root with this share of the whole is looked into.
const LEAST_ROOT: f64 = 0.05;
/// A start-up frame passes at least `LEAST_PASSED_ON` of its cost to one callee, and spends at most `MOST_SPENT` of the
/// total itself.
const LEAST_PASSED_ON: f64 = 0.5;
const MOST_SPENT: f64 = 0.01;
/// A function of the program's own counts as start-up only if it passes this much on.
const NEARLY_ALL: f64 = 0.98;
const DEEPEST: usize = 100;

/// For each root that has any, the path of its start-up frames. The frame that follows them is the program's.
pub(crate) fn start_up_paths(scene: &Scene, forest: &Forest) -> Vec<Vec<FunctionId>> {
    let roots = forest.children(None);
    let whole: f64 = roots.iter().map(CallNode::size).sum();
    let large = roots
        .into_iter()
        .filter(|root| root.size() >= LEAST_ROOT * whole);
    large
        .map(|root| start_up_path(scene, forest, root, whole))
        .filter(|path| !path.is_empty())
        .collect()
}

fn start_up_path(scene: &Scene, forest: &Forest, root: CallNode, whole: f64) -> Vec<FunctionId> {
    let passes_on = |call_node: &CallNode| {
        let children = forest.children(Some(call_node));
        let spent = call_node.size() - children.iter().map(CallNode::size).sum::<f64>();
        children.into_iter().next().filter(|next| {
            next.size() >= LEAST_PASSED_ON * call_node.size() && spent <= MOST_SPENT * whole
        })
    };
    let chain: Vec<_> = std::iter::successors(Some(root), passes_on)
        .take(DEEPEST)
        .collect();
    let packages = scene.data.packages();
    // A launcher script counts as the program's own code, but it is anonymous and passes nearly all its cost on.
    let is_launcher = |at: usize| {
        let hands_on = chain
            .get(at + 1)
            .is_some_and(|next| next.size() >= NEARLY_ALL * chain[at].size());
        hands_on && scene.is_anonymous(chain[at].function)
    };
    let of_program: Vec<_> = (0..chain.len())
        .filter(|&at| packages.is_program(chain[at].function))
        .collect();
    let Some(&first) = of_program
        .iter()
        .find(|&&at| !is_launcher(at))
        .or(of_program.last())
    else {
        return Vec::new();
    };
    let is_main = |call_node: &CallNode| {
        packages.role(call_node.function) == Role::Main
            && call_node.size() >= NEARLY_ALL * chain[first].size()
    };
    chain[..chain.iter().rposition(is_main).unwrap_or(first)]
        .iter()
        .map(|call_node| call_node.function)
        .collect()
}
