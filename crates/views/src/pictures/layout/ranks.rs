//! The row of each box.

use super::request::{Connection, LayoutRequest};

/// The height of a box and the gap below it, from which the height of a graph is estimated.
const ROW_HEIGHT: f32 = 105.0;
const BOX_GAP: f32 = 16.0;

pub(super) fn ranks(request: &LayoutRequest) -> Vec<usize> {
    let count = request.boxes.len();
    let order = callers_first(request);
    let mut position = vec![0; count];
    for (index, &node) in order.iter().enumerate() {
        position[node] = index;
    }
    // A call that leads back is laid out as if it were reversed.
    let mut edges: Vec<_> = request
        .edges
        .iter()
        .map(|&edge| {
            if position[edge.from] < position[edge.to] {
                edge
            } else {
                Connection {
                    from: edge.to,
                    to: edge.from,
                    ..edge
                }
            }
        })
        .collect();
    edges.sort_by_key(|edge| position[edge.from]);
    let push_down = |ranks: &mut [usize]| {
        for edge in &edges {
            ranks[edge.to] = ranks[edge.to].max(ranks[edge.from] + 1);
        }
    };
    let mut ranks = vec![0; count];
    push_down(&mut ranks);
    for &node in order.iter().rev() {
        let callees = || {
            edges
                .iter()
                .filter(|edge| edge.from == node)
                .map(|edge| ranks[edge.to])
        };
        let callers = edges.iter().filter(|edge| edge.to == node).count();
        if let Some(nearest) = callees().min().filter(|_| callees().count() > callers) {
            ranks[node] = nearest - 1;
        }
    }

    // A row that is too wide for the pane's shape hands its lesser boxes, leaves first, to the next.
    let width = |node: usize| request.boxes[node].width + BOX_GAP;
    let (aspect, rows) = (
        request.room.width / request.room.height,
        ranks.iter().max().map_or(1, |last| last + 1),
    );
    let when_even = ((0..count).map(width).sum::<f32>() * ROW_HEIGHT * aspect).sqrt() * 1.15;
    let widest = when_even
        .max(request.room.width * 0.9)
        .max(rows as f32 * ROW_HEIGHT * aspect * 0.8);
    let mut rank = 0;
    while ranks.iter().any(|&other| other >= rank) {
        let row = || (0..count).filter(|&node| ranks[node] == rank);
        let is_crowded = row().count() > 2 && row().map(width).sum::<f32>() > widest;
        match row()
            .max_by_key(|&node| edges.iter().all(|edge| edge.from != node))
            .filter(|_| is_crowded)
        {
            Some(node) => {
                ranks[node] += 1;
                push_down(&mut ranks);
            }
            None => rank += 1,
        }
    }
    ranks
}

/// Reverse postorder from the roots, so that only the calls that close a cycle lead backwards.
fn callers_first(request: &LayoutRequest) -> Vec<usize> {
    let count = request.boxes.len();
    let roots = (0..count).filter(|&node| request.edges.iter().all(|edge| edge.to != node));
    let (mut is_seen, mut finished) = (vec![false; count], Vec::new());
    for start in roots.chain(0..count) {
        let mut path =
            Vec::from_iter((!std::mem::replace(&mut is_seen[start], true)).then_some(start));
        while let Some(&node) = path.last() {
            match request
                .edges
                .iter()
                .find(|edge| edge.from == node && !is_seen[edge.to])
            {
                Some(edge) => {
                    is_seen[edge.to] = true;
                    path.push(edge.to);
                }
                None => finished.extend(path.pop()),
            }
        }
    }
    finished.reverse();
    finished
}
