//! The strip above the panes, in which samples are chosen: by run, by time, by thread or label, or a heap's snapshot.

mod bar;
mod choosing;
mod lanes;
mod range;
mod range_fields;
mod run_choosing;
mod runs;

use crate::components::basics::controls::{Choice, select, when};
use crate::components::basics::screen_state::ScreenState;
use crate::components::widgets::picture::PictureView;
use crate::view_state::ViewChange;
use bar::baseline_button;
use lanes::LanesView;
use profscope_protocol::{PartChoice, PictureKind, Slice};
use runs::RunsView;
use std::rc::Rc;
use yew::prelude::*;

pub fn pane(screen: &Rc<ScreenState>) -> Html {
    match screen.info.series {
        Some(_) => {
            html! { <div class="strips"><RunsView screen={screen.clone()} />{ samples(screen) }</div> }
        }
        None => samples(screen),
    }
}

fn samples(screen: &Rc<ScreenState>) -> Html {
    match screen.info.snapshot {
        Some(peak) => html! {
            <section class="strip timeline" aria-label="Snapshots">
                <PictureView screen={screen.clone()} kind={PictureKind::HeapChart} label="Heap over time"
                    tools={snapshot_tools(screen, peak)} />
            </section>
        },
        None => when(
            screen.info.lane_count > 0,
            || html! { <LanesView screen={screen.clone()} /> },
        ),
    }
}

fn snapshot_tools(screen: &ScreenState, peak: u32) -> Html {
    let chosen = screen
        .view_state
        .lens
        .slice
        .parts
        .as_ref()
        .and_then(|parts| parts.first().copied());
    let shown = chosen.unwrap_or(peak);
    let choice = |(part, snapshot): (u32, &PartChoice)| {
        let text = snapshot.label.clone()
            + if snapshot.lacks_stacks {
                " · size only"
            } else {
                ""
            };
        Choice {
            value: text.clone(),
            text,
            chosen: part == shown,
            command: ViewChange::Parts(Some(vec![part])).into(),
        }
    };
    let snapshots = (0..).zip(&screen.info.parts).map(choice).collect();
    let slice = Slice {
        parts: Some(vec![shown]),
        ..Slice::default()
    };
    let tools = [
        select(&screen.dispatch, "Snapshot", snapshots),
        when(screen.compared.is_none(), || baseline_button(screen, slice)),
    ];
    when(screen.info.parts.len() > 1, || Html::from_iter(tools))
}
