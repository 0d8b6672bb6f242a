use super::adjacency::Adjacency;

const NONE: u32 = u32::MAX;

/// The strongly connected components of a graph, numbered callees first.
#[derive(Debug, Clone, Default)]
pub struct Components {
    /// By node.
    pub of: Vec<u32>,
    pub count: usize,
}

impl Components {
    pub(super) fn members(&self) -> Adjacency {
        Adjacency::new(self.count, &self.of)
    }
}

/// Tarjan's algorithm, with a stack of its own in place of recursion.
pub fn components<I: Iterator<Item = usize>>(
    node_count: usize,
    successors: impl Fn(usize) -> I,
) -> Components {
    let mut found = Components {
        of: vec![NONE; node_count],
        count: 0,
    };
    let mut discovered = vec![NONE; node_count];
    let (mut open, mut path) = (Vec::new(), Vec::new());
    let mut clock = 0;
    for root in 0..node_count {
        let mut next = Some(root).filter(|&root| discovered[root] == NONE);
        loop {
            if let Some(node) = next.take() {
                discovered[node] = clock;
                open.push(node);
                path.push((node, clock, successors(node)));
                clock += 1;
            }
            let Some((node, lowest, rest)) = path.last_mut() else {
                break;
            };
            match rest.next() {
                Some(successor) if discovered[successor] == NONE => next = Some(successor),
                Some(successor) if found.of[successor] == NONE => {
                    *lowest = discovered[successor].min(*lowest)
                }
                Some(_) => {}
                None => {
                    let (node, lowest) = (*node, *lowest);
                    path.pop();
                    if lowest == discovered[node] {
                        while let Some(member) = open.pop_if(|member| discovered[*member] >= lowest)
                        {
                            found.of[member] = found.count as u32;
                        }
                        found.count += 1;
                    } else if let Some(parent) = path.last_mut() {
                        parent.1 = parent.1.min(lowest);
                    }
                }
            }
        }
    }
    found
}
