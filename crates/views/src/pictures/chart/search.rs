//! Where in a chart the selected function and the filter's matches are, even if they are too narrow to be drawn.

use super::flame::Flame;
use super::kinds::{lay_out, recursion};
use super::time_order::TimeOrder;
use crate::base::memo::MemoKey;
use crate::figures::scene::Scene;
use profscope_analysis::Direction;
use profscope_model::profile::FunctionId;
use profscope_protocol::{ChartKind, ChartMatches, ChartView, Pattern, Spot, Stretch};

const MOST_SPOTS: usize = 1000;
/// In a tree of callers there is no test for whether a node leads to a match. So such a chart is laid out at this width
/// in pixels, and its boxes are searched.
const SEARCH_WIDTH: f32 = 4000.0;

#[derive(PartialEq)]
struct MatchesKey {
    view: ChartView,
    pattern: Pattern,
    shares: bool,
}

impl MemoKey for MatchesKey {
    type Value = ChartMatches;
}

#[derive(PartialEq)]
struct SelectionKey {
    view: ChartView,
    function: FunctionId,
    shares: bool,
}

impl MemoKey for SelectionKey {
    type Value = Option<Spot>;
}

/// The view without its zoom in `detail`, since search results do not depend on where the user looks.
fn whole(view: &ChartView) -> ChartView {
    ChartView {
        detail: Stretch::WHOLE,
        ..view.clone()
    }
}

/// Finds the boxes of the wanted functions. The flag is `false` if some may have been missed.
fn search(
    scene: &Scene,
    view: &ChartView,
    is_wanted: &dyn Fn(FunctionId) -> bool,
) -> (Vec<Spot>, bool) {
    match &view.kind {
        ChartKind::Flame {
            bottom_up: false,
            zoom,
        } => Flame::new(scene, Direction::TopDown, recursion(view))
            .map(|flame| flame.search(&scene.path(zoom), is_wanted))
            .unwrap_or_default(),
        ChartKind::TimeOrder { part } => {
            let order = TimeOrder::new(scene, *part, recursion(view));
            (
                order
                    .map(|order| order.search(is_wanted))
                    .unwrap_or_default(),
                true,
            )
        }
        ChartKind::Flame { .. } | ChartKind::Sandwich(_) => {
            let layout = lay_out(scene, &whole(view), SEARCH_WIDTH);
            let found = layout
                .boxes()
                .filter(|(_, placed)| placed.function().is_some_and(is_wanted));
            (found.map(|(spot, _)| spot).collect(), true)
        }
    }
}

pub(super) fn widest_place(scene: &Scene, view: &ChartView, function: FunctionId) -> Option<Spot> {
    let key = SelectionKey {
        view: whole(view),
        function,
        shares: scene.lens.shares,
    };
    let find = || widest(search(scene, view, &|id| id == function).0.into_iter());
    *scene.projection.memos.get(key, find)
}

/// The widest spot, or the first of several equally wide ones.
pub(super) fn widest(spots: impl Iterator<Item = Spot>) -> Option<Spot> {
    spots.reduce(|widest, spot| {
        if spot.stretch.length() > widest.stretch.length() {
            spot
        } else {
            widest
        }
    })
}

pub(super) fn matches(scene: &Scene, view: &ChartView) -> ChartMatches {
    let key = MatchesKey {
        view: whole(view),
        pattern: scene.lens.filter.clone(),
        shares: scene.lens.shares,
    };
    let find = || {
        let (mut spots, is_all) = search(scene, view, &|id| scene.matches.finds(id));
        let are_more = !is_all || spots.len() > MOST_SPOTS;
        if !matches!(view.kind, ChartKind::TimeOrder { .. }) {
            spots.sort_by(|a, b| b.stretch.length().total_cmp(&a.stretch.length()));
        }
        spots.truncate(MOST_SPOTS);
        ChartMatches {
            share: matched_share(scene, view),
            spots,
            are_more,
        }
    };
    ChartMatches::clone(&scene.projection.memos.get(key, find))
}

fn matched_share(scene: &Scene, view: &ChartView) -> String {
    if let ChartKind::TimeOrder { part } = view.kind
        && let Some(order) = TimeOrder::new(scene, part, recursion(view))
    {
        return format!(
            "{} of this thread",
            order.share_of(&|id| scene.matches.finds(id))
        );
    }
    let found: Vec<_> = scene
        .functions()
        .filter(|&id| scene.matches.finds(id))
        .collect();
    let amount = scene.cost_of_set(&found);
    format!(
        "{} of the total",
        scene.scale.marked_percent(amount.cost, amount.accuracy)
    )
}
