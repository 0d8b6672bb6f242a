//! The strip of a series: what the page needs to choose runs, and a bar for each.

use super::conclusions::conclusions;
use super::costs::CostKind;
use super::history::History;
use super::labels::RunNames;
use crate::files::chosen_runs::{order_in_profile, order_in_protocol, ordered_runs};
use crate::files::data::Data;
use profscope_protocol::{BarsQuery, Lens, RunBar, RunBars, RunOrder, SeriesInfo};

pub(crate) fn info(data: &Data) -> Option<SeriesInfo> {
    let (profile, series) = (
        &data.profile,
        data.profile.series.filter(|_| data.is_series())?,
    );
    Some(SeriesInfo {
        run_count: profile
            .runs_in(profscope_model::profile::RunOrder::Given)
            .len() as u32,
        orders: RunOrder::ALL
            .into_iter()
            .filter(|&order| profile.has_order(order_in_profile(order)))
            .collect(),
        usual_order: order_in_protocol(series.order),
        is_of_one_process: profile.is_of_one_process(),
    })
}

/// Names the runs that the lens compares, such as "Before: a.out · After: b.out".
pub(crate) fn sides(data: &Data, lens: &Lens) -> Option<String> {
    let order = ordered_runs(&data.profile, &lens.series);
    let runs = lens
        .series
        .runs
        .filter(|runs| data.is_series() && runs.fits(order.len()))?;
    let names = RunNames::new(&data.profile, &order);
    let [mut before, mut after] = [runs.compared()?, runs.shown].map(|span| names.of_span(span));
    if lens.swapped {
        (before, after) = (after, before);
    }
    Some(format!("Before: {before} · After: {after}"))
}

pub(crate) fn bars(history: &History, query: &BarsQuery) -> RunBars {
    let (scene, totals) = (history.scene, history.totals());
    let selected = query.selected.and_then(|key| scene.function(key));
    let (parts, name) = (
        selected.map(|id| history.costs_of(id, CostKind::Inclusive)),
        selected.map(|id| scene.name(id)),
    );
    let highest = totals.iter().copied().max().unwrap_or(0);
    let height = |cost: i64| (cost as f64 / highest.max(1) as f64).clamp(0.0, 1.0) as f32;
    let bar = |(place, &total): (usize, &i64)| {
        let part = parts.as_ref().map(|parts| parts[place]);
        let of_function = part
            .zip(name.as_ref())
            .map(|(part, name)| format!(", of which {} in {name}", scene.scale.short(part as f64)));
        let remark = if history.run(place).is_sound {
            ""
        } else {
            ". It is incomplete or lacks this event"
        };
        RunBar {
            label: history.names.labels[place].clone(),
            description: format!(
                "{}: {}{}{remark}",
                history.names.names[place],
                scene.scale.short(total as f64),
                of_function.unwrap_or_default()
            ),
            height: height(total),
            part: height(part.unwrap_or(0).min(total)),
        }
    };
    RunBars {
        bars: totals.iter().enumerate().map(bar).collect(),
        legend: format!(
            "{}, up to {}",
            history.name_of_totals(),
            scene.scale.short(highest as f64)
        ),
        marks: conclusions(history).marks.clone(),
        selected: name,
    }
}
