//! Works out which box stands on which, from their positions, and what each costs. A tooltip's count is rounded to a
//! whole number and a width to its last digit, so the cost is taken from whichever is more precise.

use super::boxes::FlameBox;
use profscope_model::profile::Builder;
use profscope_model::{Result, limits};

/// Amounts are in thousandths of a count.
pub(super) const PARTS_OF_ONE: i128 = 1000;
/// A few narrow boxes can share one rounded place.
const MOST_TRIED: usize = 8;

pub(super) struct Node<'a> {
    pub drawn: &'a FlameBox,
    /// The index of the node that this one stands on, which is an earlier one. The box of the whole run has none.
    pub caller: Option<usize>,
    /// Its amount, less those of the boxes on it once they are known.
    pub own: i128,
}

/// How a box's width and its count give its amount.
#[derive(Clone, Copy)]
struct Ruler {
    whole_width: f64,
    whole_count: f64,
}

impl Ruler {
    fn amount(self, drawn: &FlameBox) -> Result<i128> {
        let count_per_width = self.whole_count / self.whole_width;
        let measured = drawn.width * count_per_width;
        let blur = drawn.precision * count_per_width;
        let gap = (measured - drawn.count).abs();
        // The counts of the box and of the whole are each off by up to a half. A larger gap is no rounding.
        let is_rounded = gap > blur && gap <= blur + 1.0;
        let count = if is_rounded { measured } else { drawn.count };
        if count >= i64::MAX as f64 {
            return Err(limits::overflow());
        }
        let fraction = (count.fract() * PARTS_OF_ONE as f64).round();
        Ok(count as i128 * PARTS_OF_ONE + fraction as i128)
    }
}

/// A box of the row below, with what has been found to stand on it so far.
struct Support {
    node: usize,
    /// The sum of the amounts of the boxes that stand on it.
    load: i128,
    box_count: i128,
}

impl Support {
    fn of(node: usize) -> Self {
        Self {
            node,
            load: 0,
            box_count: 0,
        }
    }
}

/// Finds the box of the row below that holds the middle of `drawn`. If rounding leaves several candidates, it prefers
/// one that still has room for `amount`.
fn support_of(drawn: &FlameBox, amount: i128, below: &[Support], nodes: &[Node]) -> Option<usize> {
    let middle = drawn.left + drawn.width / 2.0;
    let node = |at: usize| &nodes[below[at].node];
    let end =
        below.partition_point(|support| nodes[support.node].drawn.left <= middle + drawn.precision);
    let distance = |at: usize| {
        let FlameBox { left, width, .. } = node(at).drawn;
        (left - middle).max(middle - left - width).max(0.0)
    };
    let excess = |at: usize| (below[at].load + amount - node(at).own).max(0);
    (end.saturating_sub(MOST_TRIED)..end)
        .filter(|&at| distance(at) <= drawn.precision)
        .min_by(|&a, &b| {
            let by_room = excess(a).cmp(&excess(b));
            by_room.then(distance(a).total_cmp(&distance(b)))
        })
}

/// `boxes` are sorted into rows, of which the first is that of the whole.
pub(super) fn nodes<'a>(boxes: &'a [FlameBox], out: &mut Builder) -> Result<Vec<Node<'a>>> {
    let mut rows = boxes.chunk_by(|a, b| a.top == b.top);
    let wholes = rows.next().unwrap_or_default();
    let ruler = Ruler {
        whole_width: wholes.iter().map(|drawn| drawn.width).sum(),
        whole_count: wholes.iter().map(|drawn| drawn.count).sum(),
    };
    let mut nodes = Vec::with_capacity(boxes.len());
    for drawn in wholes {
        nodes.push(Node {
            drawn,
            caller: None,
            own: ruler.amount(drawn)?,
        });
    }
    let mut below: Vec<_> = (0..nodes.len()).map(Support::of).collect();
    for row in rows {
        let first = nodes.len();
        let mut supports = Vec::new();
        for drawn in row {
            let amount = ruler.amount(drawn)?;
            let Some(support) = support_of(drawn, amount, &below, &nodes) else {
                out.warn_file_incomplete("Some boxes stand on no other, and are left out.");
                continue;
            };
            below[support].load += amount;
            below[support].box_count += 1;
            supports.push(support);
            nodes.push(Node {
                drawn,
                caller: Some(below[support].node),
                own: amount,
            });
        }
        let rooms: Vec<_> = below.iter().map(|each| nodes[each.node].own).collect();
        for (node, support) in (first..).zip(supports) {
            let amount = fitted(nodes[node].own, &below[support], rooms[support], out);
            nodes[node].own = amount;
            nodes[below[support].node].own -= amount;
        }
        below = (first..nodes.len()).map(Support::of).collect();
    }
    Ok(nodes)
}

/// Callees that were rounded up may add up to more than their caller. They then share its amount, which is `room`.
fn fitted(amount: i128, support: &Support, room: i128, out: &mut Builder) -> i128 {
    if support.load <= room {
        return amount;
    }
    if support.load - room > (support.box_count + 1) * PARTS_OF_ONE {
        out.warn_file_incomplete(
            "Some boxes count more than the one that they stand on, and are scaled down to fit it.",
        );
    }
    amount.saturating_mul(room) / support.load
}
