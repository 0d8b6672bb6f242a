//! The nodes of a recording as a tree. It is checked whole before any of it is added, so a damaged one can be left out.

use super::damaged;
use super::json::{Child, Node, Recording};
use super::places::Places;
use hashbrown::HashSet;
use profscope_model::Result;

/// Nodes are known by their place in the recording's list.
pub(in crate::formats) struct Tree<'a> {
    pub recording: &'a Recording,
    /// The index of each node by its id. Every sample's id is in it.
    pub places: Places,
    pub parents: Vec<Option<usize>>,
    /// The indexes of all nodes, each after its parent.
    pub order: Vec<usize>,
}

impl<'a> Tree<'a> {
    pub fn of(recording: &'a Recording) -> Result<Self> {
        let ids = recording.nodes.iter().map(|node| node.id);
        let places = Places::new(ids).ok_or_else(|| damaged("two nodes have the same id"))?;
        let parents = parents(recording, &places)?;
        let order = parents_first(&parents)?;
        if !recording.samples.iter().all(|id| places.get(id).is_some()) {
            return Err(damaged("a sample refers to a node that is missing"));
        }
        Ok(Self {
            recording,
            places,
            parents,
            order,
        })
    }
}

/// What a recording lacked before [`fill_gaps`].
#[derive(Clone, Copy, Default)]
pub(in crate::formats) struct Gaps {
    pub lacks_sampled_nodes: bool,
    pub lacks_callers: bool,
}

/// Repairs a recording that has lost some of its chunks. A sample whose node is lost gets a new `(root)` node, and so
/// belongs to no function. A node whose parent is lost becomes the outermost frame of its stacks.
pub(in crate::formats) fn fill_gaps(recording: &mut Recording) -> Gaps {
    let mut known: HashSet<u64> = recording.nodes.iter().map(|node| node.id).collect();
    let mut gaps = Gaps::default();
    for node in &mut recording.nodes {
        gaps.lacks_callers |= node.parent.take_if(|id| !known.contains(id)).is_some();
        node.children
            .retain(|child| !matches!(child, Child::Id(id) if !known.contains(id)));
    }
    for id in recording.samples.iter().filter(|&id| known.insert(id)) {
        gaps.lacks_sampled_nodes = true;
        recording.nodes.push(Node {
            id,
            function_name: "(root)".into(),
            ..Node::default()
        });
    }
    gaps
}

/// A node may name its parent, its children, or both.
fn parents(recording: &Recording, places: &Places) -> Result<Vec<Option<usize>>> {
    let find = |id: &u64| {
        let place = places.get(*id);
        place.ok_or_else(|| damaged("a node refers to one that is missing"))
    };
    let nodes = recording.nodes.iter();
    let mut parents = nodes
        .clone()
        .map(|node| node.parent.as_ref().map(find).transpose())
        .collect::<Result<Vec<_>>>()?;
    for (parent, node) in nodes.enumerate() {
        for child in &node.children {
            let Child::Id(child) = child else {
                return Err(damaged("its nodes are both listed and nested"));
            };
            if parents[find(child)?]
                .replace(parent)
                .is_some_and(|other| other != parent)
            {
                return Err(damaged("a node has two parents"));
            }
        }
    }
    Ok(parents)
}

fn parents_first(parents: &[Option<usize>]) -> Result<Vec<usize>> {
    let count = parents.len();
    let (mut order, mut is_listed) = (Vec::with_capacity(count), vec![false; count]);
    let mut waiting = Vec::new();
    for first in 0..count {
        let ancestors = std::iter::successors(Some(first), |&node| parents[node]);
        let unlisted = ancestors.take_while(|&node| !is_listed[node]);
        waiting.extend(unlisted.take(count + 1));
        if waiting.len() > count {
            return Err(damaged("a node is its own ancestor"));
        }
        while let Some(node) = waiting.pop() {
            is_listed[node] = true;
            order.push(node);
        }
    }
    Ok(order)
}
