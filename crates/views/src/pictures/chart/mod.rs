//! The flame graph, the sandwich and the time order. All are rows of boxes, which the page draws on a canvas.

mod flame;
mod kinds;
mod layout;
mod look;
mod picture;
mod search;
mod time_order;

use super::shapes::{LARGEST_SIDE, SMALLEST_SIDE};
use super::style::{self, Style};
use crate::base::memo::MemoKey;
use crate::figures::scene::Scene;
use hashbrown::HashMap;
use kinds::lay_out;
use layout::{Layout, Placed, Resolution};
use profscope_model::profile::FunctionId;
use profscope_protocol::{
    BoxQuery, Breadcrumb, Chart, ChartBox, ChartFunction, ChartQuery, ChartView, Colouring,
    Picture, ShortName, Standing,
};
use std::rc::Rc;

/// A box narrower than this many pixels has no room for a name, even at the most that the page zooms in before it asks
/// for a new layout.
const NARROWEST_NAMED: f64 = 12.0;

#[derive(PartialEq)]
struct LayoutKey {
    view: ChartView,
    width: u32,
    shares: bool,
}

impl MemoKey for LayoutKey {
    type Value = Layout;
}

fn width_of(query: &ChartQuery) -> u32 {
    query.width.clamp(SMALLEST_SIDE, LARGEST_SIDE)
}

fn remembered_layout(scene: &Scene, query: &ChartQuery) -> Rc<Layout> {
    let key = LayoutKey {
        view: query.view.clone(),
        width: width_of(query),
        shares: scene.lens.shares,
    };
    scene
        .projection
        .memos
        .get(key, || lay_out(scene, &query.view, width_of(query) as f32))
}

pub(super) fn draw(scene: &Scene, view: &ChartView, width: f32, style: Style) -> Picture {
    picture::picture(scene, view, &lay_out(scene, view, width), width, style)
}

pub(crate) fn tooltip_of_box(scene: &Scene, query: &BoxQuery) -> String {
    let layout = remembered_layout(scene, &query.chart);
    let placed = layout
        .rows
        .get(query.row as usize)
        .and_then(|row| row.get(query.index as usize));
    placed
        .map(|placed| look::tooltip_text(scene, &layout, placed))
        .unwrap_or_default()
}

pub(crate) fn chart(scene: &Scene, query: &ChartQuery) -> Chart {
    let (view, layout) = (&query.view, remembered_layout(scene, query));
    let colouring = style::colouring(
        scene,
        Some(view),
        query.colouring.unwrap_or(Colouring::Package),
    );
    let narrowest_named = NARROWEST_NAMED * Resolution::new(view, width_of(query) as f32).fine;
    let is_named = |placed: &Placed| placed.stretch.length() >= narrowest_named;

    let (mut ids, mut places_of_ids, mut colours) = (Vec::new(), HashMap::new(), Vec::new());
    let mut packed = |placed: &Placed| ChartBox {
        stretch: placed.stretch,
        function: placed.function().map(|id| {
            *places_of_ids.entry(id).or_insert_with(|| {
                ids.push(id);
                ids.len() as u32 - 1
            })
        }),
        colour: place_among(&mut colours, look::colour(scene, colouring, placed)),
        lead: if is_named(placed) {
            look::lead(scene, placed)
        } else {
            String::new()
        },
    };
    let rows = layout
        .rows
        .iter()
        .map(|row| row.iter().map(&mut packed).collect())
        .collect();

    // Only the functions whose names can be seen need to be told apart.
    let mut has_name = vec![false; ids.len()];
    for id in layout
        .boxes()
        .filter(|(_, placed)| is_named(placed))
        .filter_map(|(_, placed)| placed.function())
    {
        has_name[places_of_ids[&id] as usize] = true;
    }
    let named = ids
        .iter()
        .zip(&has_name)
        .filter(|(_, has_name)| **has_name)
        .map(|(&id, _)| id);
    let labels = scene.short_names(named.chain(layout.zoom.iter().copied()));
    let function = |(&id, has_name): (&FunctionId, bool)| ChartFunction {
        key: scene.key(id),
        label: if has_name {
            labels.of(id).clone()
        } else {
            ShortName::default()
        },
        is_match: scene.matches.finds(id),
        standing: if has_name {
            scene.standing(id)
        } else {
            Standing::Own
        },
    };
    let breadcrumb = |&id: &FunctionId| Breadcrumb {
        label: labels.of(id).clone(),
        full_name: scene.full_name(id),
    };
    let selection = query
        .selected
        .and_then(|id| scene.function(id))
        .and_then(|id| {
            let drawn = layout
                .boxes()
                .filter(|(_, placed)| placed.function() == Some(id));
            search::widest(drawn.map(|(spot, _)| spot))
                .or_else(|| search::widest_place(scene, view, id))
        });
    Chart {
        rows,
        functions: ids.iter().zip(has_name).map(function).collect(),
        colours,
        first_row: layout.first_row as u32,
        selection,
        matches: scene
            .matches
            .is_active()
            .then(|| search::matches(scene, view)),
        time: layout.time,
        threads: layout.threads.clone(),
        caption: look::caption(scene, view, &layout, colouring),
        is_estimate: layout.is_estimate,
        has_recursion: look::has_recursion(scene),
        breadcrumbs: layout.zoom.iter().map(breadcrumb).collect(),
        colouring,
    }
}

/// The index of `colour`, which is added if it is new. There are only a few dozen colours, so a `u8` holds it.
fn place_among(colours: &mut Vec<String>, colour: String) -> u8 {
    let place = colours.iter().position(|known| *known == colour);
    place.unwrap_or_else(|| {
        colours.push(colour);
        colours.len() - 1
    }) as u8
}
