//! The bars above and below a chart, and what a screen reader gets in place of its canvas.

use super::{ChartCanvas, Message, Props};
use crate::components::basics::controls::{Choice, block, button, select, span, when};
use crate::components::widgets::figure::{Footer, breadcrumbs, saving};
use crate::font;
use crate::view_state::ViewChange;
use profscope_protocol::{Chart, ChartKind, ChartMatches, ChartView, PictureKind, PictureQuery};
use yew::prelude::*;

/// The outline for screen readers lists boxes of at least this share of the width, up to `MOST_OUTLINED` of them.
const LEAST_OUTLINED: f64 = 0.02;
const MOST_OUTLINED: usize = 60;

impl ChartCanvas {
    pub(super) fn top_bar(&self, context: &Context<Self>, chart: &Chart) -> Html {
        let props = context.props();
        let dispatch = &props.screen.dispatch;
        let (mut items, hint) = match &props.view.kind {
            ChartKind::Flame { zoom, .. } => (
                breadcrumbs(dispatch, zoom, &chart.breadcrumbs),
                "Double-click or turn the wheel to zoom",
            ),
            ChartKind::Sandwich(_) => (Vec::new(), "Click a box to put it in the middle"),
            ChartKind::TimeOrder { .. } => {
                let choices = chart.threads.iter().map(|thread| Choice {
                    value: thread.part.to_string(),
                    text: thread.name.clone(),
                    chosen: thread.is_shown,
                    command: ViewChange::OrderThread(thread.part).into(),
                });
                let has_several = props.screen.info.parts.len().max(chart.threads.len()) > 1;
                let threads = when(has_several && !chart.threads.is_empty(), || {
                    select(dispatch, "Thread", choices.collect())
                });
                (vec![threads], "Double-click or turn the wheel to zoom")
            }
        };
        items.push(match &chart.matches {
            Some(matches) => self.stepper(context, matches),
            None => when(chart.breadcrumbs.is_empty(), || span("hint clipped", hint)),
        });
        items.push(props.tools.clone());
        block("crumbs", items)
    }

    fn stepper(&self, context: &Context<Self>, matches: &ChartMatches) -> Html {
        let more = if matches.are_more { "+" } else { "" };
        let text = match (self.match_number, matches.spots.len()) {
            (_, 0) if matches!(context.props().view.kind, ChartKind::TimeOrder { .. }) => {
                "No match in this thread".into()
            }
            (_, 0) => "No match here".into(),
            (Some(number), count) => {
                format!("Match {} of {count}{more} · {}", number + 1, matches.share)
            }
            (None, 1) => format!("1 match · {}", matches.share),
            (None, count) => format!("{count}{more} matches · {}", matches.share),
        };
        let step = |text, label, step| {
            let onclick = context.link().callback(move |_| Message::Step(step));
            button(text)
                .class("close")
                .label(label)
                .enabled(!matches.spots.is_empty())
                .calls(onclick)
        };
        block(
            "actions matches",
            vec![
                span("hint", &text),
                step("‹", "Previous match", -1),
                step("›", "Next match", 1),
            ],
        )
    }

    pub(super) fn footer(&self, context: &Context<Self>, chart: &Chart) -> Html {
        let props = context.props();
        let (dispatch, collapses) = (&props.screen.dispatch, props.view.collapses_recursion);
        let recursion = button("Collapse recursion")
            .title("Put all calls of a recursive function into its outermost one");
        let tools = vec![
            when(chart.has_recursion, || {
                recursion
                    .pressed(collapses)
                    .sends(dispatch, ViewChange::KeepRecursion(collapses))
            }),
            button("Fit").calls(context.link().callback(|_| Message::Fit)),
        ];
        let has_rows = !chart.rows.is_empty();
        let footer = Footer {
            caption: if has_rows { &chart.caption } else { "" },
            is_estimate: chart.is_estimate,
            tools,
            colouring: chart.colouring,
            save: has_rows.then(|| context.link().callback(|_| Message::Save)),
        };
        footer.view(dispatch)
    }

    /// Saves what is in view as SVG.
    pub(super) fn save(&self, props: &Props) {
        let query = PictureQuery {
            kind: PictureKind::Chart(ChartView {
                detail: self.viewport.stretch,
                ..props.view.clone()
            }),
            width: self.room().width as u32,
            height: self.room().height as u32,
            selected: props.screen.selected,
            colouring: props.screen.view_state.colouring,
            sample_width: Some(font::sample_width()),
        };
        props.screen.dispatch.emit(saving(query, props.label));
    }
}

/// The widest boxes as a list.
pub(super) fn outline(chart: &Chart) -> Html {
    let boxes = chart
        .rows
        .iter()
        .zip(1..)
        .flat_map(|(row, level)| row.iter().map(move |each| (each, level)));
    let wide = boxes.filter(|(each, _)| each.stretch.length() >= LEAST_OUTLINED);
    let items = wide.filter_map(|(each, level)| {
        let label = &chart.functions[each.function? as usize].label;
        let percent = (each.stretch.length() * 100.0).round() as u32;
        Some(html! { <li>{ format!("Row {level}: {label}, {percent}% of the width") }</li> })
    });
    html! { <ul>{ Html::from_iter(items.take(MOST_OUTLINED)) }</ul> }
}
