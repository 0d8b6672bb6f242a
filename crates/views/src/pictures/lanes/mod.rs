//! The lanes above the panes. They show the whole run, so that they stay as they are while samples are chosen in them.
//! If two files with times are compared, they show both on one axis.

mod activity;
mod backdrop;

use super::shapes::{LARGEST_SIDE, path};
use crate::base::memo::Memos;
use crate::base::numbers::Scale;
use crate::figures::lanes::{Members, Row, Strip};
use crate::files::data::Data;
use crate::files::short_names::ShortNames;
use crate::selection::choice::Choice;
use crate::selection::operand_threads::PartMap;
use crate::selection::operands::{Operand, Operands};
use activity::Activity;
use backdrop::{Axis, counter_lane, marker_lane};
use profscope_analysis::Accuracy;
use profscope_model::profile::LabelId;
use profscope_protocol::{
    Hue, LANE_HEIGHT, Lane, LaneContent, LanePaint, Lanes, LanesQuery, LegendEntry, Lens, Shape,
    Wait,
};

const MOST_ROWS: u32 = 200;
const BAR_HEIGHT: f32 = 10.0;

pub(crate) fn lanes(data: &Data, lens: &Lens, memos: &Memos, query: &LanesQuery) -> Lanes {
    let query = &LanesQuery {
        width: query.width.min(LARGEST_SIDE),
        ..query.clone()
    };
    let operands = Choice::of_whole_runs(lens).resolve(data, memos).operands;
    let strip = Strip::new(data, &operands, memos);
    let axis = operands.time_of_lanes(data).map(|all| {
        let zoom = query
            .zoom
            .map(|zoom| zoom.within(all))
            .filter(|zoom| zoom.from < zoom.to);
        Axis {
            time: zoom.unwrap_or(all),
            width: query.width,
        }
    });
    let activities = strip
        .lists
        .map(|side, _| Activity::new(data, lens, memos, operands.get(side), query, axis?.time));
    let part_maps = strip
        .lists
        .map(|side, _| PartMap::new(data, operands.get(side)));
    let rows = strip.rows(&query.toggled);
    let wanted = || {
        rows.iter()
            .skip(query.first_row as usize)
            .take(query.rows.min(MOST_ROWS) as usize)
    };
    let bars_of = |row: &Row| Some(activities.get(row.side).as_ref()?.bars(row.entry.parts()));
    // Both runs of a comparison are drawn to one scale.
    let sides = rows
        .iter()
        .filter(|row| query.rows > 0 && matches!(row.entry.members, Members::Side(_)));
    let bars_of_sides: Vec<_> = sides
        .filter_map(|row| Some((row.side, bars_of(row)?)))
        .collect();
    let scale_of_sides = bars_of_sides
        .iter()
        .map(|(_, bars)| bars.tallest())
        .fold(1.0, f64::max);

    let lane = |row @ &Row {
                    entry,
                    side,
                    depth,
                    section,
                }: &Row| {
        let (operand, activity) = (operands.get(side), activities.get(side).as_ref());
        let scale = Scale::new(&operand.measure.event, strip.lists.get(side).total);
        let plain = Lane {
            name: entry.name.clone(),
            description: entry.title.clone(),
            depth,
            section,
            ..Lane::default()
        };
        let quiet = || Lane {
            is_quiet: true,
            ..plain.clone()
        };
        let backdrops = operand
            .profile(data)
            .timeline
            .as_ref()
            .map_or(&[][..], |timeline| &timeline.backdrops);
        let content = match (&entry.members, axis) {
            (&Members::Markers { backdrop, row }, Some(axis)) => {
                return marker_lane(&backdrops[backdrop].marker_rows[row], axis, quiet());
            }
            (&Members::Counter { backdrop, counter }, Some(axis)) => {
                return counter_lane(&backdrops[backdrop].counters[counter], axis, quiet());
            }
            (Members::Markers { .. } | Members::Counter { .. } | Members::Heading, _) => {
                return quiet();
            }
            (Members::Thread(parts) | Members::Threads(parts), _) => {
                parts_content(part_maps.get(side), parts)
            }
            (Members::Label(id), _) => label_content(data, lens, operand, *id),
            (Members::Side(_) | Members::Key, _) => LaneContent::Nothing,
        };
        let shapes = match (activity, &entry.members) {
            (Some(activity), Members::Side(_)) => {
                let of_side = bars_of_sides.iter().filter(|(each, _)| *each == side);
                of_side
                    .flat_map(|(_, bars)| activity.shapes(bars, scale_of_sides))
                    .collect()
            }
            _ if section.is_some_and(|section| section.is_open) => Vec::new(),
            (Some(activity), members) => {
                let bars = bars_of(row).unwrap_or_default();
                activity.shapes(
                    &bars,
                    activity.scale_of(&bars, matches!(members, Members::Thread(_))),
                )
            }
            (None, _) => vec![bar(scale.share(entry.cost as f64), query.width)],
        };
        let accuracy = if operand.measure.event.meaning.is_worked_out() {
            Accuracy::Estimate
        } else {
            Accuracy::Exact
        };
        Lane {
            description: format!(
                "{}\n{}",
                entry.title,
                scale.summarised(Some(entry.cost), accuracy)
            ),
            cost: scale.compact().short(entry.cost as f64),
            content,
            shapes,
            ..plain
        }
    };
    let drawn: Vec<_> = wanted().map(lane).collect();
    Lanes {
        title: match (&strip.lists, &data.baseline) {
            (
                Operands {
                    before: Some(_), ..
                },
                _,
            ) => "Both runs".into(),
            (Operands { after, .. }, Some(_)) => format!("After: {}", after.title),
            (Operands { after, .. }, None) => after.title.clone(),
        },
        row_count: rows.len() as u32,
        first_row: query.first_row,
        legend: legend(data, lens, query, &drawn),
        rows: drawn,
    }
}

fn parts_content(part_map: &PartMap, parts: &[usize]) -> LaneContent {
    match &part_map.to_choose(parts)[..] {
        [] => LaneContent::Unmatched,
        parts => LaneContent::Parts(parts.iter().map(|&part| part as u32).collect()),
    }
}

fn label_content(data: &Data, lens: &Lens, operand: &Operand, id: LabelId) -> LaneContent {
    let Some(LabelId(id)) = operand.label_in_profile(data, id) else {
        return LaneContent::Unmatched;
    };
    let labels = &data.profile.labels.list;
    let key_of = |id: u32| labels.get(id as usize).map(|label| &label.key);
    let choice = &lens.slice.labels;
    let named = choice.chosen.iter().chain(&choice.excluded).copied();
    LaneContent::Label {
        id,
        of_same_key: named.filter(|&other| key_of(other) == key_of(id)).collect(),
    }
}

fn bar(share: f64, width: u32) -> Shape {
    let length = (share.clamp(0.0, 1.0) * f64::from(width)).ceil() as u32;
    path(
        "share",
        format!("M0 {}h{length}", LANE_HEIGHT / 2),
        BAR_HEIGHT,
    )
}

fn legend(data: &Data, lens: &Lens, query: &LanesQuery, lanes: &[Lane]) -> Vec<LegendEntry> {
    let packages = data.packages();
    let selected = query
        .selected
        .and_then(|key| data.function_with_key(key, lens.joins_names));
    let selected = selected.map(|id| {
        (
            ShortNames::new(data, lens, [id]).of(id).name.clone(),
            LanePaint::Selected,
        )
    });
    let waits = Wait::ALL.map(|wait| (wait.name().into(), LanePaint::Wait(wait)));
    let package_of = |hue| {
        let number =
            (0..packages.list().len() as u32).find(|&number| packages.hue(number) == Some(hue))?;
        Some((packages.name(number).into(), LanePaint::Package(hue)))
    };
    let hues = (0..Hue::RANKS).map(Hue::Ranked).chain([Hue::Kernel]);
    let entries = selected
        .into_iter()
        .chain(waits)
        .chain(hues.filter_map(package_of));
    entries
        .filter(|(_, paint)| {
            let class = paint.class();
            lanes
                .iter()
                .flat_map(|lane| &lane.shapes)
                .any(|shape| shape.class == class)
        })
        .map(|(name, paint)| LegendEntry { name, paint })
        .collect()
}
