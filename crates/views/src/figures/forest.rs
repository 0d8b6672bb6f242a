//! The call trees of both operands merged into one, for the flame graph and the call tree.

use crate::figures::change::{Change, Figure};
use crate::figures::scene::Scene;
use crate::selection::operands::{Operands, Pair};
use profscope_analysis::{Accuracy, Branch, Direction, Graph, Recursion, Tree};
use profscope_model::profile::FunctionId;
use std::rc::Rc;

pub(crate) const NO_CALL_COSTS: &str = "This file does not say what each call costs, so there is no tree of calls. \
    If it is a printed table, open the file that it was printed from. Otherwise have the profiler record whole stacks.";

#[derive(Clone)]
pub(crate) struct CallNode {
    pub function: FunctionId,
    branches: Pair<Branch>,
    /// The factor for the `before` cost in [`CallNode::size`].
    weight_before: f64,
}

impl CallNode {
    pub fn cost(&self) -> i64 {
        self.branches.after.as_ref().map_or(0, |branch| branch.cost)
    }

    /// How much room the node gets. The costs of both operands are added, so that children still fit within their
    /// parent and a call that has vanished still shows.
    pub fn size(&self) -> f64 {
        let cost = |branch: &Option<Branch>| {
            branch
                .as_ref()
                .map_or(0.0, |branch| branch.cost.max(0) as f64)
        };
        cost(&self.branches.before) * self.weight_before + cost(&self.branches.after)
    }

    pub fn accuracy(&self) -> Accuracy {
        if !self.branches.values().all(|branch| branch.is_exact) {
            Accuracy::Estimate
        } else if self.branches.values().any(|branch| branch.is_lower_bound) {
            Accuracy::AtLeast
        } else {
            Accuracy::Exact
        }
    }

    pub fn change(&self, scene: &Scene) -> Change {
        scene.change_of(
            self.branches
                .map(|branch| Figure::new(Some(branch.cost), self.accuracy())),
        )
    }
}

pub(crate) fn direction(bottom_up: bool) -> Direction {
    if bottom_up {
        Direction::BottomUp
    } else {
        Direction::TopDown
    }
}

/// The graphs for a tree that starts at this function and has its recursion collapsed. Collapsing whole stacks would take the
/// cost from `b` in `a → b → a`, so they hold only the frames from the function down.
pub(crate) fn graphs_below(scene: &Scene, function: FunctionId) -> Operands<Rc<Graph>> {
    scene.projection.graphs.map(|_, graph| match graph.stacks {
        Some(_) => Rc::new(graph.focused(|id| id == function)),
        None => graph.clone(),
    })
}

pub(crate) struct Forest<'a> {
    trees: Operands<Tree<'a>>,
    /// When shares are compared, this factor scales the `before` total to the `after` total. Without it, a short range
    /// would vanish beside the rest of its run.
    weight_before: f64,
}

impl<'a> Forest<'a> {
    /// `None` where calls have no costs.
    pub fn new(scene: &Scene<'a>, bottom_up: bool) -> Option<Self> {
        Self::with_recursion(scene, direction(bottom_up), Recursion::Kept)
    }

    /// `None` where calls have no costs.
    pub fn with_recursion(
        scene: &Scene<'a>,
        direction: Direction,
        recursion: Recursion,
    ) -> Option<Self> {
        Self::of_graphs(scene, &scene.projection.graphs, direction, recursion)
    }

    /// `graphs` are the scene's, or made from them. `None` where calls have no costs.
    pub fn of_graphs(
        scene: &Scene,
        graphs: &'a Operands<Rc<Graph>>,
        direction: Direction,
        recursion: Recursion,
    ) -> Option<Self> {
        let trees = || graphs.map(|_, graph| Tree::with_recursion(graph, direction, recursion));
        let weight_before = match scene.before {
            Some(before) if scene.lens.shares && before.total > 0 && scene.graph.total > 0 => {
                scene.graph.total as f64 / before.total as f64
            }
            _ => 1.0,
        };
        scene
            .graphs()
            .any(|graph| graph.has_call_costs())
            .then(|| Self {
                trees: trees(),
                weight_before,
            })
    }

    /// A node with the whole cost of `function`, wherever it was called.
    pub fn node_of(&self, function: FunctionId) -> CallNode {
        let branches = self
            .trees
            .map(|_, tree| Some(tree.branch_of(function)).filter(|branch| branch.cost != 0));
        CallNode {
            function,
            branches: branches.into(),
            weight_before: self.weight_before,
        }
    }

    /// Returns a test for whether a node is a wanted function, or has one below it, in either operand. The forest must
    /// be top-down.
    pub fn leads_to(
        &self,
        is_wanted: &dyn Fn(FunctionId) -> bool,
    ) -> impl Fn(&CallNode) -> bool + use<> {
        let tests = self.trees.map(|_, tree| tree.leads_to(is_wanted));
        move |call_node| {
            tests
                .iter()
                .any(|(side, leads)| call_node.branches.get(side).is_some_and(leads))
        }
    }

    /// The children of `parent`, or the roots for `None`. The largest is first.
    pub fn children(&self, parent: Option<&CallNode>) -> Vec<CallNode> {
        let (mut call_nodes, mut index) = (Vec::new(), hashbrown::HashMap::new());
        for (side, tree) in self.trees.iter() {
            let branch = parent.and_then(|parent| parent.branches.get(side));
            if parent.is_some() && branch.is_none() {
                continue;
            }
            for child in tree.children(branch) {
                let at = *index.entry(child.function).or_insert(call_nodes.len());
                call_nodes.resize(
                    call_nodes.len().max(at + 1),
                    CallNode {
                        function: child.function,
                        branches: Pair::NEITHER,
                        weight_before: self.weight_before,
                    },
                );
                call_nodes[at].branches.set(side, child);
            }
        }
        call_nodes.sort_by(|a, b| b.size().total_cmp(&a.size()));
        call_nodes
    }

    /// The nodes along a path of functions, as far as it exists.
    pub fn follow(&self, path: &[FunctionId]) -> Vec<CallNode> {
        let mut call_nodes = Vec::new();
        for &function in path {
            match self
                .children(call_nodes.last())
                .into_iter()
                .find(|call_node| call_node.function == function)
            {
                Some(call_node) => call_nodes.push(call_node),
                None => break,
            }
        }
        call_nodes
    }

    /// Extends `from` by the largest child for as long as that holds a fair part of its parent.
    pub fn hottest_path(&self, from: &[FunctionId]) -> Vec<FunctionId> {
        const SMALLEST_SHARE: f64 = 0.1;
        const DEEPEST: usize = 500;
        let mut call_nodes = self.follow(from);
        let start = call_nodes.len();
        while let Some(child) = self
            .children(call_nodes.last())
            .into_iter()
            .next()
            .filter(|_| call_nodes.len() < DEEPEST)
        {
            if call_nodes.len() > start
                && call_nodes
                    .last()
                    .is_some_and(|parent| child.size() < SMALLEST_SHARE * parent.size())
            {
                break;
            }
            call_nodes.push(child);
        }
        call_nodes
            .iter()
            .map(|call_node| call_node.function)
            .collect()
    }
}
