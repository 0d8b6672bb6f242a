//! A layered layout for call graphs: callers above callees, shaped to fit the pane.
//!
//! Boxes stand on the even levels. An edge has a slot of its own on every level that it passes, and its label takes the
//! slot just above the lower box, so neither an edge nor a label can run into a box. A general layout library would be
//! large, and knows nothing of the pane's shape.

mod order;
mod place;
mod ranks;
mod request;
mod slot;

pub(crate) use request::{Connection, LayoutRequest, Size};

use slot::Slot;

/// X and y.
pub(crate) type Point = (f32, f32);

const MARGIN: f32 = 8.0;
/// Room for a label of two lines and the head of an arrow.
const SMALLEST_GAP: f32 = 52.0;
const LARGEST_GAP: f32 = 90.0;
/// A gap grows by this share of its longest sideways run, so that edges do not lie flat.
const GAP_PER_RUN: f32 = 0.07;
const MOST_STRETCH: f32 = 28.0;
/// A narrow graph is shown larger, until it would fill this share of the room that it was given.
const LEAST_FILLING: f32 = 0.75;
const PORT_SPACING: f32 = 11.0;

#[derive(Default)]
pub(crate) struct Layout {
    pub size: Size,
    pub centres: Vec<Point>,
    /// By edge.
    pub routes: Vec<Route>,
}

pub(crate) struct Route {
    pub points: Vec<Point>,
    pub label_centre: Point,
}

/// The stretch of the picture's height that one level takes.
#[derive(Clone, Copy)]
struct Band {
    top: f32,
    bottom: f32,
}

pub(crate) fn lay_out(request: &LayoutRequest) -> Layout {
    let ranks = ranks::ranks(request);
    let as_slot = |(rank, size): (&usize, &Size)| Slot {
        level: 2 * rank,
        width: size.width,
        is_box: true,
        ..Slot::default()
    };
    let mut slots: Vec<_> = ranks.iter().zip(&request.boxes).map(as_slot).collect();
    let chain = |edge: &Connection| {
        let Connection {
            from,
            to,
            label_width,
        } = *edge;
        let (top, bottom) = if ranks[from] < ranks[to] {
            (from, to)
        } else {
            (to, from)
        };
        let mut chain = vec![top];
        for level in 2 * ranks[top] + 1..2 * ranks[bottom] {
            chain.push(slots.len());
            slots.push(Slot {
                level,
                width: if level + 1 == 2 * ranks[bottom] {
                    label_width
                } else {
                    0.0
                },
                ..Slot::default()
            });
        }
        chain.push(bottom);
        for pair in chain.windows(2) {
            slots[pair[0]].below.push(pair[1]);
            slots[pair[1]].above.push(pair[0]);
        }
        chain
    };
    let chains: Vec<_> = request.edges.iter().map(chain).collect();
    let levels = order::levels(&slots);
    let mut xs = place::positions(&slots, &levels);
    let left = slots
        .iter()
        .zip(&xs)
        .map(|(slot, x)| x - slot.width / 2.0)
        .fold(f32::MAX, f32::min);
    for x in xs.iter_mut() {
        *x += MARGIN - left;
    }
    let right = slots
        .iter()
        .zip(&xs)
        .map(|(slot, x)| x + slot.width / 2.0)
        .fold(0.0, f32::max);

    // Where the width decides the scale, the height that is left over goes to the edges.
    let (width, tight) = (right + MARGIN, bands(request, &slots, &levels, &xs, 0.0));
    let spare = request.room.height * (width / request.room.width).clamp(LEAST_FILLING, 1.0)
        - tight.last().map_or(0.0, |band| band.bottom)
        - 2.0 * MARGIN;
    let stretch = (spare / (levels.len() / 2).max(1) as f32).clamp(0.0, MOST_STRETCH);
    let drawing = Drawing {
        bands: bands(request, &slots, &levels, &xs, stretch),
        request,
        slots,
        xs,
    };
    let route = |(chain, edge): (&Vec<usize>, &Connection)| {
        let mut points = drawing.route(chain);
        if chain[0] != edge.from {
            points.reverse();
        }
        Route {
            points,
            label_centre: drawing.centre(chain[chain.len() - 2]),
        }
    };
    Layout {
        size: Size {
            width,
            height: drawing.bands.last().map_or(0.0, |band| band.bottom) + MARGIN,
        },
        centres: (0..request.boxes.len())
            .map(|slot| drawing.centre(slot))
            .collect(),
        routes: chains.iter().zip(&request.edges).map(route).collect(),
    }
}

/// The band of each level. `stretch` is added to each gap between rows of boxes.
fn bands(
    request: &LayoutRequest,
    slots: &[Slot],
    levels: &[Vec<usize>],
    xs: &[f32],
    stretch: f32,
) -> Vec<Band> {
    let mut bottom = MARGIN;
    let band = |(level, members): (usize, &Vec<usize>)| {
        let height = |&slot: &usize| match &slots[slot] {
            Slot { is_box: true, .. } => request.boxes[slot].height,
            _ if level % 2 == 0 => 0.0,
            Slot { above, below, .. } => {
                let run =
                    |end: usize| ((xs[end] - xs[slot]).abs() - slots[end].width / 2.0).max(0.0);
                (SMALLEST_GAP + GAP_PER_RUN * (run(above[0]) + run(below[0]))).min(LARGEST_GAP)
                    + stretch
            }
        };
        let top = bottom;
        bottom += members.iter().map(height).fold(
            if level % 2 == 0 {
                0.0
            } else {
                SMALLEST_GAP / 2.0
            },
            f32::max,
        );
        Band { top, bottom }
    };
    levels.iter().enumerate().map(band).collect()
}

struct Drawing<'a> {
    request: &'a LayoutRequest,
    slots: Vec<Slot>,
    xs: Vec<f32>,
    bands: Vec<Band>,
}

impl Drawing<'_> {
    fn centre(&self, slot: usize) -> Point {
        let Band { top, bottom } = self.bands[self.slots[slot].level];
        (self.xs[slot], (top + bottom) / 2.0)
    }

    /// The x at which the edge from `neighbour` meets a box. It leans towards `neighbour`, and keeps clear of the box's
    /// other edges.
    fn port(&self, slot: usize, neighbour: usize, siblings: &[usize]) -> f32 {
        let reach = (self.slots[slot].width / 2.0 - 16.0).max(4.0);
        let spacing = PORT_SPACING.min(2.0 * reach / siblings.len() as f32);
        let before = siblings
            .iter()
            .filter(|&&other| self.xs[other] < self.xs[neighbour])
            .count() as f32;
        let after = (siblings.len() - 1) as f32 - before;
        let lean = (self.xs[neighbour] - self.xs[slot]) * 0.6 + (before - after) * spacing * 0.1;
        self.xs[slot]
            + lean
                .max(-reach + before * spacing)
                .min(reach - after * spacing)
    }

    /// The points of an edge, from its top box to its bottom one.
    fn route(&self, chain: &[usize]) -> Vec<Point> {
        let mut points = Vec::new();
        for (index, &at) in chain.iter().enumerate() {
            let (slot, (x, y)) = (&self.slots[at], self.centre(at));
            let Band { top, bottom } = self.bands[slot.level];
            let half = || self.request.boxes[at].height / 2.0;
            match (slot.is_box, index) {
                (true, 0) => {
                    let x = self.port(at, chain[1], &slot.below);
                    points.extend([(x, y + half()), (x, bottom)]);
                }
                (true, _) => {
                    let x = self.port(at, chain[index - 1], &slot.above);
                    points.extend([(x, top), (x, y - half())]);
                }
                _ if slot.level % 2 == 0 => points.extend([(x, top), (x, bottom)]),
                _ => points.push((x, y)),
            }
        }
        points.dedup_by(|a, b| (a.0 - b.0).abs() + (a.1 - b.1).abs() < 0.5);
        points
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    const ROOM: Size = Size {
        width: 700.0,
        height: 700.0,
    };

    proptest! {
        #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_box_overlaps_another_or_lies_on_an_edge(
            widths in prop::collection::vec(40f32..220.0, 1..24),
            ends in prop::collection::vec((0usize..24, 0usize..24), 0..40),
        ) {
            let edges = ends.iter().map(|end| Connection { from: end.0 % widths.len(), to: end.1 % widths.len(), label_width: 30.0 }).filter(|edge| edge.from != edge.to);
            let request = LayoutRequest { boxes: widths.iter().map(|&width| Size { width, height: 42.0 }).collect(), edges: edges.collect(), room: ROOM };
            let layout = lay_out(&request);
            let is_within = |at: usize, point: Point, margin: Point| {
                let centre = layout.centres[at];
                (point.0 - centre.0).abs() < widths[at] / 2.0 + margin.0 && (point.1 - centre.1).abs() < 21.0 + margin.1
            };
            for (at, &centre) in layout.centres.iter().enumerate() {
                prop_assert!(centre.0 >= widths[at] / 2.0 && centre.0 + widths[at] / 2.0 <= layout.size.width);
                prop_assert!((0..at).all(|other| !is_within(other, centre, (widths[at] / 2.0, 21.0))));
            }
            for (Route { points, .. }, edge) in layout.routes.iter().zip(&request.edges) {
                prop_assert!(is_within(edge.from, points[0], (0.1, 0.1)) && is_within(edge.to, points[points.len() - 1], (0.1, 0.1)));
                let between = |pair: &[Point], share: f32| (pair[0].0 + (pair[1].0 - pair[0].0) * share, pair[0].1 + (pair[1].1 - pair[0].1) * share);
                for point in points.windows(2).flat_map(|pair| [0.1, 0.5, 0.9].map(|share| between(pair, share))) {
                    prop_assert!((0..widths.len()).all(|at| !is_within(at, point, (-0.1, -0.1))));
                }
            }
        }
    }

    #[test]
    fn a_wide_fan_is_spread_over_several_rows() {
        let edges = (1..25)
            .map(|to| Connection {
                from: 0,
                to,
                label_width: 0.0,
            })
            .collect();
        let layout = lay_out(&LayoutRequest {
            boxes: vec![
                Size {
                    width: 150.0,
                    height: 42.0
                };
                25
            ],
            edges,
            room: ROOM,
        });
        assert!(layout.size.width < 24.0 * 150.0 / 2.0, "{:?}", layout.size);
    }
}
