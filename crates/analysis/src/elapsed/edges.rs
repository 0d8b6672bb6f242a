//! The starts and ends of all threads' stints, in the order of time. They are merged as they are needed, since a list
//! of them would take more memory than the samples.

use super::roles::{Cast, Role};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

/// The start or the end of a stint, or of several running ones that follow each other without a break.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    pub time: i64,
    pub stint: u32,
    pub is_start: bool,
    /// The first stint of the next thread.
    limit: u32,
}

/// It leaves out the stints of bystanders.
pub(super) struct Edges<'a> {
    cast: &'a Cast,
    /// The next edge of each thread, the earliest on top.
    next: BinaryHeap<Reverse<Edge>>,
}

impl<'a> Edges<'a> {
    pub fn of(cast: &'a Cast) -> Self {
        let firsts = cast
            .threads
            .iter()
            .filter_map(|place| first_start(cast, place.start as u32, place.end as u32));
        Self {
            cast,
            next: firsts.map(Reverse).collect(),
        }
    }
}

impl Iterator for Edges<'_> {
    type Item = Edge;

    fn next(&mut self) -> Option<Edge> {
        let mut top = self.next.peek_mut()?;
        let edge = top.0;
        let following = if edge.is_start {
            Some(end_of(self.cast, edge))
        } else {
            first_start(self.cast, edge.stint + 1, edge.limit)
        };
        match following {
            Some(following) => top.0 = following,
            None => drop(PeekMut::pop(top)),
        }
        Some(edge)
    }
}

fn first_start(cast: &Cast, from: u32, limit: u32) -> Option<Edge> {
    let stint = (from..limit).find(|&stint| cast.roles[stint as usize] != Role::Bystander)?;
    Some(Edge {
        time: cast.stints[stint as usize].range.from,
        stint,
        is_start: true,
        limit,
    })
}

fn end_of(Cast { stints, roles, .. }: &Cast, start: Edge) -> Edge {
    let runs_on = |this: usize| {
        roles[this] == Role::Runs
            && roles[this + 1] == Role::Runs
            && stints[this].range.to == stints[this + 1].range.from
    };
    let last = start.limit - 1;
    let stint = (start.stint..last)
        .find(|&stint| !runs_on(stint as usize))
        .unwrap_or(last);
    Edge {
        time: stints[stint as usize].range.to,
        stint,
        is_start: false,
        ..start
    }
}
