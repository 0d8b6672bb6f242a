//! The lanes above the panes. They show the whole run, so that they stay as they are while samples are chosen in them.
//! In a comparison of two files they show the `after` operand.

mod activity;

use super::shapes::{LARGEST_SIDE, path};
use crate::base::memo::Memos;
use crate::base::numbers::Scale;
use crate::figures::lanes::{LaneList, Members, Row};
use crate::files::data::Data;
use crate::files::short_names::ShortNames;
use crate::selection::choice::Choice;
use crate::selection::operand_threads::PartMap;
use crate::selection::operands::Operand;
use activity::Activity;
use profscope_analysis::Accuracy;
use profscope_model::profile::LabelId;
use profscope_protocol::{
    Hue, LANE_HEIGHT, Lane, LaneContent, LanePaint, Lanes, LanesQuery, LegendEntry, Lens, Shape,
};

const MOST_ROWS: u32 = 200;
const BAR_HEIGHT: f32 = 10.0;

pub(crate) fn lanes(data: &Data, lens: &Lens, memos: &Memos, query: &LanesQuery) -> Lanes {
    let query = &LanesQuery {
        width: query.width.min(LARGEST_SIDE),
        ..query.clone()
    };
    let operand = &Choice::of_whole_runs(lens)
        .resolve(data, memos)
        .operands
        .after;
    let (list, part_map) = (
        LaneList::of(data, operand, memos),
        PartMap::new(data, operand),
    );
    let scale = Scale::new(&operand.measure.event, list.total);
    let mut activity = operand.time(data).and_then(|all| {
        let time = query
            .zoom
            .map(|zoom| zoom.within(all))
            .filter(|zoom| zoom.from < zoom.to);
        Activity::new(data, lens, memos, operand, query, time.unwrap_or(all))
    });
    let rows = list.rows(&query.toggled);
    let lane = |&Row {
                    entry,
                    is_indented,
                    section,
                }: &Row| Lane {
        name: entry.name.clone(),
        description: format!(
            "{}\n{}",
            entry.title,
            scale.summarised(Some(entry.cost), Accuracy::Exact)
        ),
        cost: scale.compact().short(entry.cost as f64),
        is_indented,
        section,
        content: match &entry.members {
            Members::Thread(parts) | Members::Threads(parts) => parts_content(&part_map, parts),
            Members::Label(id) => label_content(data, lens, operand, *id),
            Members::Key => LaneContent::Key,
        },
        shapes: match (&mut activity, &entry.members) {
            _ if section.is_some_and(|section| section.is_open) => Vec::new(),
            (Some(activity), Members::Thread(parts)) => activity.draw(parts, true),
            (Some(activity), Members::Threads(parts)) => activity.draw(parts, false),
            _ => vec![bar(scale.share(entry.cost as f64), query.width)],
        },
    };
    let wanted = rows
        .iter()
        .skip(query.first_row as usize)
        .take(query.rows.min(MOST_ROWS) as usize);
    Lanes {
        title: match data.baseline {
            Some(_) => format!("After: {}", list.title),
            None => list.title.clone(),
        },
        row_count: rows.len() as u32,
        first_row: query.first_row,
        rows: wanted.map(lane).collect(),
        legend: activity.map_or_else(Vec::new, |activity| legend(data, lens, query, &activity)),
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

fn legend(data: &Data, lens: &Lens, query: &LanesQuery, activity: &Activity) -> Vec<LegendEntry> {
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
    let waits = activity
        .waits
        .iter()
        .zip(0..)
        .map(|((name, _), number)| (name.clone(), LanePaint::Wait(number)));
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
        .filter(|(_, paint)| activity.used.contains(paint))
        .map(|(name, paint)| LegendEntry { name, paint })
        .collect()
}
