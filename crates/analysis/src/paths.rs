//! The shape of a tree of stacks, without costs. It is the same for every event and range, so it is computed only once.

use super::Joining;
use super::joining::representative;
use hashbrown::HashMap;
use profscope_model::profile::{Frame, FunctionId};

/// What becomes of a function that is called again further down its own stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recursion {
    Kept,
    /// The stack continues from the function's first call, so `main;f;g;f;h` becomes `main;f;h`. The work of a
    /// recursive function is then in one place, however deep it ran. A tree that is made from a call graph is always
    /// collapsed.
    Collapsed,
}

/// One function at the end of one path from a root.
#[derive(Debug, Clone, Copy)]
pub struct PathNode {
    parent: PackedNode,
    pub function: FunctionId,
}

impl PathNode {
    pub fn parent(self) -> Option<u32> {
        self.parent.get()
    }
}

/// The index of a node, or none, in half the bytes of an `Option`. A tree may have millions of nodes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct PackedNode(u32);

impl PackedNode {
    pub fn new(node: Option<u32>) -> Self {
        Self(node.unwrap_or(NO_NODE))
    }

    pub fn get(self) -> Option<u32> {
        (self.0 != NO_NODE).then_some(self.0)
    }
}

/// A tree that is made from another, its source, by renaming and leaving out functions.
#[derive(Debug, Default)]
pub struct Paths {
    /// In depth-first order: each node is followed by all nodes below it, so a pass goes through memory in order.
    /// Siblings are different functions.
    pub nodes: Vec<PathNode>,
    /// For each node of the source, the node that takes its cost.
    targets: Vec<PackedNode>,
}

impl Paths {
    /// The node that takes the cost of a node of the source. There is none if all of that node's stack was left out.
    pub fn target(&self, source: usize) -> Option<u32> {
        self.targets[source].get()
    }

    pub fn of_frames(frames: &[Frame], joining: Option<&Joining>) -> Self {
        let shown = frames
            .iter()
            .map(|frame| Some(representative(joining, frame.function)));
        Self::of_shown_frames(frames, shown, Recursion::Kept)
    }

    /// `shown` gives, for each frame, the function to show it as. A frame with `None` leaves its cost and its callees
    /// to its caller.
    pub fn of_shown_frames(
        frames: &[Frame],
        shown: impl Iterator<Item = Option<FunctionId>>,
        recursion: Recursion,
    ) -> Self {
        let parents = frames
            .iter()
            .map(|frame| frame.parent.map(|parent| parent.0));
        Self::new(&mut parents.zip(shown), recursion)
    }

    /// `source` gives each node's parent, which came before it, and the function that it is shown as.
    pub(super) fn new(
        source: &mut dyn Iterator<Item = (Option<u32>, Option<FunctionId>)>,
        recursion: Recursion,
    ) -> Self {
        let mut builder = Builder::default();
        let mut targets = Vec::<PackedNode>::with_capacity(source.size_hint().0);
        builder.nodes.reserve(targets.capacity());
        builder.relatives.reserve(targets.capacity());
        for (parent, function) in source {
            let parent = parent.and_then(|parent| targets[parent as usize].get());
            let node = function.map(|function| match recursion {
                Recursion::Kept => builder.child(parent, function),
                Recursion::Collapsed => builder
                    .on_stack(parent, function)
                    .unwrap_or_else(|| builder.child(parent, function)),
            });
            targets.push(PackedNode::new(node.or(parent)));
        }
        builder.finish(targets)
    }
}

const NO_NODE: u32 = u32::MAX;
/// Most nodes have one child or two, which a list finds faster than a hash table does. Further ones go into the table.
const MOST_LISTED_CHILDREN: usize = 6;

/// Keeps siblings distinct while nodes are added.
#[derive(Default)]
struct Builder {
    nodes: Vec<PathNode>,
    /// By node.
    relatives: Vec<Relatives>,
    /// Roots, and the children that their parent's list has no room for.
    unlisted: HashMap<(Option<u32>, FunctionId), u32>,
}

struct Relatives {
    last_child: u32,
    sibling_before: u32,
}

impl Builder {
    fn child(&mut self, parent: Option<u32>, function: FunctionId) -> u32 {
        let new = self.nodes.len() as u32;
        let last_child =
            parent.map_or(NO_NODE, |parent| self.relatives[parent as usize].last_child);
        let (mut sibling, mut listed) = (last_child, 0);
        while let Some(known) = self.nodes.get(sibling as usize) {
            if known.function == function {
                return sibling;
            }
            (sibling, listed) = (self.relatives[sibling as usize].sibling_before, listed + 1);
        }
        match parent.filter(|_| listed < MOST_LISTED_CHILDREN) {
            Some(parent) => self.relatives[parent as usize].last_child = new,
            None => match *self.unlisted.entry((parent, function)).or_insert(new) {
                known if known != new => return known,
                _ => {}
            },
        }
        self.nodes.push(PathNode {
            parent: PackedNode::new(parent),
            function,
        });
        self.relatives.push(Relatives {
            last_child: NO_NODE,
            sibling_before: last_child,
        });
        new
    }

    fn on_stack(&self, innermost: Option<u32>, function: FunctionId) -> Option<u32> {
        /// How far up the stack to search. The bound keeps the time linear; a longer recursion just stays uncollapsed.
        const LONGEST_ROUND: usize = 256;
        let stack = std::iter::successors(innermost, |&at| self.nodes[at as usize].parent());
        stack
            .take(LONGEST_ROUND)
            .find(|&at| self.nodes[at as usize].function == function)
    }

    /// Puts the nodes in the order of [`Paths::nodes`]. Siblings stay in the order in which they were added.
    fn finish(self, mut targets: Vec<PackedNode>) -> Paths {
        drop((self.relatives, self.unlisted));
        let added = self.nodes;
        // By node: at first the size of its subtree. Once the node is placed, the entry holds the place of its next
        // child.
        let mut counts = vec![1u32; added.len()];
        for (at, node) in added.iter().enumerate().rev() {
            if let Some(parent) = node.parent() {
                counts[parent as usize] += counts[at];
            }
        }
        let blank = PathNode {
            parent: PackedNode::new(None),
            function: FunctionId(0),
        };
        let mut nodes = vec![blank; added.len()];
        let (mut places, mut next_root) = (Vec::<u32>::with_capacity(added.len()), 0);
        for (at, node) in added.into_iter().enumerate() {
            let size = counts[at];
            let next = node
                .parent()
                .map_or(&mut next_root, |parent| &mut counts[parent as usize]);
            let place = std::mem::replace(next, *next + size);
            counts[at] = place + 1;
            let parent = PackedNode::new(node.parent().map(|parent| places[parent as usize]));
            nodes[place as usize] = PathNode { parent, ..node };
            places.push(place);
        }
        for target in &mut targets {
            *target = PackedNode::new(target.get().map(|node| places[node as usize]));
        }
        Paths { nodes, targets }
    }
}
