//! Finds the cycles of a call graph. The analyses need them, and so does a reader that reproduces gprof's figures.

const NONE: u32 = u32::MAX;

/// The strongly connected components of a graph, numbered callees first.
#[derive(Debug, Clone, Default)]
pub struct Components {
    /// The number of each node's component.
    pub of: Vec<u32>,
    pub count: usize,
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
    let mut open = Vec::new();
    let mut path = Vec::new();
    let mut clock = 0;
    for root in 0..node_count {
        let mut next = Some(root).filter(|&root| discovered[root] == NONE);
        loop {
            if let Some(node) = next.take() {
                discovered[node] = clock;
                open.push(node);
                path.push(Visit {
                    node,
                    lowest: clock,
                    rest: successors(node),
                });
                clock += 1;
            }
            let Some(Visit { node, lowest, rest }) = path.last_mut() else {
                break;
            };
            match rest.next() {
                Some(successor) if discovered[successor] == NONE => next = Some(successor),
                Some(successor) if found.of[successor] == NONE => {
                    *lowest = discovered[successor].min(*lowest)
                }
                Some(_) => {}
                None => {
                    let node = *node;
                    let lowest = *lowest;
                    path.pop();
                    if lowest == discovered[node] {
                        while let Some(member) = open.pop_if(|member| discovered[*member] >= lowest)
                        {
                            found.of[member] = found.count as u32;
                        }
                        found.count += 1;
                    } else if let Some(parent) = path.last_mut() {
                        parent.lowest = parent.lowest.min(lowest);
                    }
                }
            }
        }
    }
    found
}

/// A node on the path of the depth-first search.
struct Visit<I> {
    node: usize,
    /// The earliest discovery time among the open nodes that this node is known to reach: Tarjan's low-link.
    lowest: u32,
    /// The successors that are still to be looked at.
    rest: I,
}
