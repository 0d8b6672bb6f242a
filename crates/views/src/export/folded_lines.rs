//! The lines of a folded file, held as a tree. Their text repeats every caller's name, and can be a thousand times as large.

use crate::base::numbers::decimal;
use hashbrown::HashMap;
use profscope_model::prefix_tree::NodeIndex;
use std::io::{self, Write};

/// The node that stands for no frame, and is the parent of the outermost ones.
const ROOT: u32 = 0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Name(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    parent: u32,
    name: Name,
}

pub struct FoldedLines {
    /// By name: its text and a `;`.
    texts: Vec<String>,
    names: HashMap<String, Name>,
    nodes: Vec<Node>,
    index: NodeIndex,
    /// By node: the cost of the stack that ends in it.
    costs: Vec<i64>,
    decimals: u8,
}

impl FoldedLines {
    pub(super) fn new(decimals: u8) -> Self {
        Self {
            texts: Vec::new(),
            names: HashMap::new(),
            nodes: vec![Node {
                parent: u32::MAX,
                name: Name(0),
            }],
            index: NodeIndex::default(),
            costs: vec![0],
            decimals,
        }
    }

    pub(super) fn name(&mut self, text: &str) -> Name {
        *self.names.entry(text.into()).or_insert_with(|| {
            self.texts.push(format!("{text};"));
            Name(self.texts.len() as u32 - 1)
        })
    }

    /// The stack has its outermost frame first.
    pub(super) fn add(&mut self, stack: impl Iterator<Item = Name>, cost: i64) {
        let leaf = stack.fold(ROOT, |parent, name| {
            self.index
                .find_or_add(&mut self.nodes, Some(parent), Node { parent, name })
        });
        self.costs.resize(self.nodes.len(), 0);
        let sum = &mut self.costs[leaf as usize];
        *sum = sum.saturating_add(cost);
    }

    /// The cost of each stack. A node that is only the beginning of longer stacks has 0.
    pub(super) fn costs(&self) -> &[i64] {
        &self.costs
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes)
            .expect("writing to memory cannot fail");
        bytes
    }

    /// Writes the stacks that have a cost above 0, in the order of their bytes.
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let steps = self.steps_in_order();
        let below = |node: u32| {
            let first_of =
                |parent: u32| steps.partition_point(|&(rank, _)| rank >> 32 < parent.into());
            steps[first_of(node)..first_of(node + 1)].iter()
        };
        let mut callers = String::new();
        // The steps that are left at each depth, and how long the text of their callers is.
        let mut path = vec![(below(ROOT), 0)];
        while let Some((waiting, length)) = path.last_mut() {
            let Some(&(_, step)) = waiting.next() else {
                path.pop();
                continue;
            };
            callers.truncate(*length);
            let node = step / 2;
            let text = self.text_of(2 * self.nodes[node as usize].name.0 + step % 2);
            if step % 2 == 0 {
                writeln!(
                    out,
                    "{callers}{text} {}",
                    decimal(self.costs[node as usize], self.decimals)
                )?;
            } else {
                callers += text;
                path.push((below(node), callers.len()));
            }
        }
        Ok(())
    }

    /// The text of a name in one of two forms: `2 * name` gives `f`, which ends a stack, and `2 * name + 1` gives `f;`,
    /// which leads on. They are ranked separately because another name can sort between them: `f`, `f2`, `f;g`.
    fn text_of(&self, number: u32) -> &str {
        let text = &self.texts[number as usize / 2];
        if number.is_multiple_of(2) {
            &text[..text.len() - 1]
        } else {
            text
        }
    }

    /// Step `2 * node` writes the line of a node, and the next step goes on to its children. Each comes with its rank:
    /// the node's parent in the high half, and the place of the step's text among all texts in the low one.
    fn steps_in_order(&self) -> Vec<(i64, u32)> {
        let mut numbers: Vec<_> = (0..2 * self.texts.len() as u32).collect();
        numbers.sort_by_key(|&number| self.text_of(number));
        let mut places = vec![0; numbers.len()];
        for (number, place) in numbers.into_iter().zip(0..) {
            places[number as usize] = place;
        }
        let mut has_children = vec![false; self.nodes.len()];
        let mut steps = Vec::new();
        for (number, &Node { parent, name }) in self.nodes.iter().enumerate().skip(1).rev() {
            has_children[parent as usize] = true;
            for (is_wanted, kind) in [self.costs[number] > 0, has_children[number]]
                .into_iter()
                .zip(0..)
            {
                let rank = i64::from(parent) << 32 | places[(2 * name.0 + kind) as usize];
                steps.extend(is_wanted.then_some((rank, 2 * number as u32 + kind)));
            }
        }
        steps.sort_unstable();
        steps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_added_up_and_come_in_the_order_of_their_bytes() {
        let mut lines = FoldedLines::new(0);
        for (stack, cost) in [
            ("g;f", 1),
            ("f;g", 2),
            ("f2", 3),
            ("f", 4),
            ("f;g;h", -5),
            ("f;g", 6),
            ("f~;f", 7),
        ] {
            let names: Vec<_> = stack.split(';').map(|text| lines.name(text)).collect();
            lines.add(names.into_iter(), cost);
        }
        assert_eq!(lines.to_bytes(), b"f 4\nf2 3\nf;g 8\nf~;f 7\ng;f 1\n");
    }
}
