//! What a stranger should know first: a short ranked list that names the function to edit. In a comparison, it lists the
//! causes of the change. Each figure is one that the tables can show too.

mod advice;
pub(crate) mod causes;
mod distortion;
mod division;
mod head;
mod inlining;
mod item;
mod lulls;
mod outside;
mod overheads;
mod package_shares;
mod pauses;
mod range;
mod serial;
mod spots;
mod waits;
pub(crate) mod wording;

pub(crate) use head::clock_of_findings;
pub(crate) use item::{Item, finished, locate};

use crate::base::memo::MemoKey;
use crate::figures::hot_spots::HotSpots;
use crate::figures::scene::{FEW_SAMPLES, Scene};
use crate::figures::sentence::Draft;
use crate::figures::{explanation, hot_spots};
use profscope_model::profile::Meaning;
use profscope_protocol::{Findings, Head};
use std::cmp::Reverse;

/// If the first finding has less than this share, it is also said where the run divides.
const SAYS_ENOUGH: f64 = 0.25;
const NEARLY_ALL: f64 = 0.9;

#[derive(PartialEq)]
struct FindingsKey {
    full_names: bool,
    unique_names: bool,
    shares: bool,
}

impl MemoKey for FindingsKey {
    type Value = Findings;
}

pub(crate) fn findings(scene: &Scene) -> Findings {
    scene.unfolded(|scene| {
        let find = || Findings {
            head: head(scene),
            list: finished(scene, &items(scene)),
            packages: package_shares::package_shares(scene),
        };
        Findings::clone(&scene.projection.memos.get(
            FindingsKey {
                full_names: scene.lens.full_names,
                unique_names: scene.lens.unique_names,
                shares: scene.lens.shares,
            },
            find,
        ))
    })
}

/// `scene` must be unfolded.
pub(crate) fn items(scene: &Scene) -> Vec<Item> {
    if scene.before.is_none() {
        return of_one_run(scene);
    }
    match &*explanation::of_scene(scene) {
        Some(explained) => causes::list(scene, explained),
        None => Vec::new(),
    }
}

/// `scene` must be unfolded.
pub(crate) fn head(scene: &Scene) -> Option<Head> {
    head::head(scene, head::clock_of_findings(scene).as_ref())
}

fn of_one_run(scene: &Scene) -> Vec<Item> {
    let hot = hot_spots::of_scene(scene);
    let mut items = if hot.shown > 0.0 && scene.functions().len() > 1 {
        of_costs(scene, &hot)
    } else {
        Vec::new()
    };
    let Some(clock) = head::clock_of_findings(scene) else {
        return items;
    };
    // In a range in which nothing ran, the shares would be those of the edges of a sample or two.
    let has_no_samples = scene
        .projection
        .sample_costs
        .after
        .is_some_and(|sample| hot.shown < hot_spots::FEWEST_SAMPLES * sample);
    if has_no_samples
        && (clock.idle + clock.unexplained) as f64 >= NEARLY_ALL * clock.duration as f64
    {
        items.clear();
    }
    // What is about time and not about a cost follows the first cost, unless it is most of the run.
    let stall = lulls::stall(scene, &clock);
    let remark = lulls::remark(scene, &clock, stall.as_ref());
    let leads = stall.as_ref().and_then(|stall| stall.duration) >= Some(clock.duration / 2);
    let first_cost = items.iter().position(|item| item.amount.is_some());
    let place = first_cost.map_or(items.len(), |first| first + usize::from(!leads));
    items.splice(
        place..place,
        stall
            .into_iter()
            .chain(serial::solo(scene, &hot))
            .chain(remark),
    );
    items
}

fn of_costs(scene: &Scene, hot: &HotSpots) -> Vec<Item> {
    let mut items = spots::own(scene, hot);
    items.extend(waits::outside(scene, hot));
    items.extend(
        hot.outside
            .iter()
            .map(|group| outside::outside(scene, group)),
    );
    match overheads::garbage_collection(scene, hot) {
        Some(item) => items.push(item),
        None if scene.event().meaning != Meaning::Waiters
            && scene.projection.sample_costs.after.is_some() =>
        {
            pauses::name_allocator(scene, &mut items)
        }
        None => {}
    }
    items.sort_by_key(|item| Reverse(item.cost()));
    let first_share = items.first().map_or(0, Item::cost) as f64 / hot.shown;
    let stands_out = first_share >= hot_spots::STANDS_OUT;
    // If there is a remedy for a library call, its insides do not matter.
    let is_driver =
        hot.driven.is_some() && items.first().is_some_and(|first| first.advice.is_none());
    let within = if is_driver {
        spots::driven(scene, hot)
    } else {
        Vec::new()
    };
    let second = items.len().min(1);
    items.splice(second..second, within);
    items.extend(overheads::spread(scene, hot));

    let is_divided = first_share < SAYS_ENOUGH || is_driver;
    let of_range = range::range_finding(scene);
    let leads = of_range.is_some() || !stands_out;
    let outline = of_range.or_else(|| {
        is_divided
            .then(|| division::division(scene, hot.shown))
            .flatten()
    });
    let has_enough_samples = scene
        .projection
        .sample_costs
        .after
        .is_none_or(|sample| hot.shown >= FEW_SAMPLES * sample);
    let start = if stands_out || !has_enough_samples {
        ""
    } else {
        "No function stands out. "
    };
    let outline = outline.map(|outline| outline.text("."));
    if outline.is_some() || !start.is_empty() {
        let remark = Item::remark(Draft::from(start).then(outline.unwrap_or_default()));
        items.insert(if leads { 0 } else { items.len() }, remark);
    }
    if scene.event().is_never_freed {
        let amount = scene.scale.readable(hot.shown as i64);
        items.push(Item::remark(
            format!(
                "These {amount} were never freed: they were still allocated when the program ended."
            )
            .into(),
        ));
    }
    items.extend(distortion::distortion(scene, hot.shown));
    items
}
