//! Sized boxes and edges in; positions and routes out. Nothing else knows the layout library.

use graphlay::{CycleStrategy, Edge, Effort, GraphBuilder, LayoutOptions, PortSides, RoutingStyle, Size};

pub(crate) type Point = (f32, f32);

const MARGIN: f32 = 14.0;
const LABEL_HEIGHT: f64 = 13.0;

#[derive(PartialEq, Clone)]
pub(crate) struct LayoutRequest {
    /// Width and height.
    pub boxes: Vec<Point>,
    /// From, to, and the width of the label.
    pub edges: Vec<(usize, usize, f32)>,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub size: Point,
    pub centres: Vec<Point>,
    /// Each edge's points, and the centre of its label.
    pub routes: Vec<(Vec<Point>, Option<Point>)>,
}

/// Empty if the library gives up.
pub(crate) fn lay_out(request: &LayoutRequest) -> Layout {
    let mut graph = GraphBuilder::new();
    let ids: Vec<_> =
        request.boxes.iter().map(|&(width, height)| graph.add_box(Size::new(width.into(), height.into()))).collect();
    for &(from, to, label_width) in &request.edges {
        let mut edge = Edge::new(ids[from], ids[to]);
        edge.label_size = (label_width > 0.0).then(|| Size::new(label_width.into(), LABEL_HEIGHT));
        graph.add_edge(edge);
    }
    let mut options = LayoutOptions::process_map();
    options.effort = Effort::Fast;
    options.cycles.strategy = CycleStrategy::FollowFlow;
    options.routing.style = RoutingStyle::Diagonal;
    options.routing.port_sides = PortSides::FacingOnly;
    let spacing = &mut options.spacing;
    (spacing.layer_gap, spacing.node_gap, spacing.dummy_gap, spacing.edge_label_margin) = (30.0, 16.0, 10.0, 6.0);
    let Ok(laid_out) = graphlay::layout(&graph.build(), &options) else { return Layout::default() };

    let point = |point: &graphlay::Point| (point.x as f32, point.y as f32);
    let mut centres: Vec<_> = laid_out.nodes.iter().map(|node| point(&node.center)).collect();
    let route = |edge: &graphlay::EdgeRoute| {
        (edge.points.iter().map(point).collect::<Vec<_>>(), edge.label_anchor.as_ref().map(point))
    };
    let mut routes: Vec<_> = laid_out.edges.iter().map(route).collect();

    let boxes = centres.iter().copied().zip(request.boxes.iter().copied());
    let labels = routes.iter().zip(&request.edges).filter_map(|(route, edge)| Some((route.1?, (edge.2, 0.0))));
    let bends = routes.iter().flat_map(|route| &route.0).map(|&point| (point, (0.0, 0.0)));
    let (mut low, mut high) = ((f32::MAX, f32::MAX), (f32::MIN, f32::MIN));
    for ((x, y), (width, height)) in boxes.chain(labels).chain(bends) {
        low = (low.0.min(x - width / 2.0 - MARGIN), low.1.min(y - height / 2.0 - MARGIN));
        high = (high.0.max(x + width / 2.0 + MARGIN), high.1.max(y + height / 2.0 + MARGIN));
    }
    for point in centres.iter_mut().chain(routes.iter_mut().flat_map(|(points, label)| points.iter_mut().chain(label)))
    {
        *point = (point.0 - low.0, point.1 - low.1);
    }
    Layout { size: (high.0 - low.0, high.1 - low.1), centres, routes }
}
