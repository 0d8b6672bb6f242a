//! The row of each box.

use super::LayoutRequest;

/// What a box takes up with the gap below it, by which the height of a graph is guessed.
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
        .map(|&(a, b, _)| {
            if position[a] < position[b] {
                (a, b)
            } else {
                (b, a)
            }
        })
        .collect();
    edges.sort_by_key(|edge| position[edge.0]);
    let push_down = |ranks: &mut [usize]| {
        edges
            .iter()
            .for_each(|&(above, below)| ranks[below] = ranks[below].max(ranks[above] + 1))
    };
    let mut ranks = vec![0; count];
    push_down(&mut ranks);
    for &node in order.iter().rev() {
        let callees = || {
            edges
                .iter()
                .filter(|edge| edge.0 == node)
                .map(|edge| ranks[edge.1])
        };
        let callers = edges.iter().filter(|edge| edge.1 == node).count();
        if let Some(nearest) = callees().min().filter(|_| callees().count() > callers) {
            ranks[node] = nearest - 1;
        }
    }

    // A row that is too wide for the pane's shape hands its lesser boxes, leaves first, to the next.
    let width = |node: usize| request.boxes[node].0 + BOX_GAP;
    let (aspect, rows) = (
        request.room.0 / request.room.1,
        ranks.iter().max().map_or(1, |last| last + 1),
    );
    let when_even = ((0..count).map(width).sum::<f32>() * ROW_HEIGHT * aspect).sqrt() * 1.15;
    let widest = when_even
        .max(request.room.0 * 0.9)
        .max(rows as f32 * ROW_HEIGHT * aspect * 0.8);
    let mut rank = 0;
    while ranks.iter().any(|&other| other >= rank) {
        let row = || (0..count).filter(|&node| ranks[node] == rank);
        let is_crowded = row().count() > 2 && row().map(width).sum::<f32>() > widest;
        match row()
            .max_by_key(|&node| edges.iter().all(|edge| edge.0 != node))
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
    let roots = (0..count).filter(|&node| request.edges.iter().all(|edge| edge.1 != node));
    let (mut is_seen, mut finished) = (vec![false; count], Vec::new());
    for start in roots.chain(0..count) {
        let mut path =
            Vec::from_iter((!std::mem::replace(&mut is_seen[start], true)).then_some(start));
        while let Some(&node) = path.last() {
            match request
                .edges
                .iter()
                .find(|edge| edge.0 == node && !is_seen[edge.1])
            {
                Some(edge) => {
                    is_seen[edge.1] = true;
                    path.push(edge.1);
                }
                None => finished.extend(path.pop()),
            }
        }
    }
    finished.reverse();
    finished
}
