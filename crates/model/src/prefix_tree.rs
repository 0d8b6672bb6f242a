//! Keeps the nodes of a tree of stacks distinct while it grows, in little memory.

use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::{BuildHasher, Hash};

/// Finds a node in a list of nodes, each of which names its parent.
///
/// A new stack appends a chain of nodes, each directly after its parent. Most nodes of a large tree are like that, and
/// are found by looking at the entry after the parent. Only the other nodes are hashed.
#[derive(Default)]
pub struct NodeIndex {
    others: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl NodeIndex {
    /// The place of `node` in `nodes`, at whose end it is added if it is new. `parent` is the place of its parent.
    #[inline]
    pub fn find_or_add<T: Copy + Eq + Hash>(
        &mut self,
        nodes: &mut Vec<T>,
        parent: Option<u32>,
        node: T,
    ) -> u32 {
        let behind_parent = parent.map_or(0, |parent| parent + 1);
        match nodes.get(behind_parent as usize) {
            Some(known) if *known == node => behind_parent,
            Some(_) => self.find_or_add_hashed(nodes, node),
            None => {
                nodes.push(node);
                behind_parent
            }
        }
    }

    fn find_or_add_hashed<T: Copy + Eq + Hash>(&mut self, nodes: &mut Vec<T>, node: T) -> u32 {
        let entry = self.others.entry(
            self.hasher.hash_one(node),
            |&place| nodes[place as usize] == node,
            |&place| self.hasher.hash_one(nodes[place as usize]),
        );
        let add = || {
            nodes.push(node);
            nodes.len() as u32 - 1
        };
        *entry.or_insert_with(add).get()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_prefix_has_one_node_in_whatever_order_stacks_come() {
        let (mut index, mut nodes) = (NodeIndex::default(), Vec::new());
        let mut leaf_of = |stack: &str| {
            let step = |parent, name| Some(index.find_or_add(&mut nodes, parent, (parent, name)));
            stack.chars().fold(None, step).unwrap()
        };
        let stacks = [
            "abc", "abd", "b", "abce", "ab", "ba", "abd", "abc", "ba", "abce",
        ];
        assert_eq!(stacks.map(&mut leaf_of), [2, 3, 4, 5, 1, 6, 3, 2, 6, 5]);
    }
}
