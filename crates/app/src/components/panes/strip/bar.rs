//! The bar below the lanes: the range in figures, what can be done with the chosen samples, and the legend.

use super::range::Axis;
use super::range_fields::RangeFields;
use crate::components::basics::controls::{block, button, span, when};
use crate::components::basics::screen_state::ScreenState;
use crate::view_state::ViewChange;
use profscope_protocol::{Against, LegendEntry, Slice, TimeRange};
use yew::prelude::*;

/// `dragged` is the range while the pointer holds it.
pub fn bar(
    screen: &ScreenState,
    axis: Option<Axis>,
    dragged: Option<TimeRange>,
    legend: &[LegendEntry],
) -> Html {
    let (view_state, dispatch) = (&screen.view_state, &screen.dispatch);
    let (slice, zoom) = (&view_state.lens.slice, view_state.time_zoom);
    let has_choice = *slice != Slice::default();
    let event = screen.info.event(&view_state.lens);
    let has_cost = event.is_some_and(|event| event.has_cost);
    let can_compare =
        has_choice && has_cost && !screen.compares_files() && view_state.lens.against.is_none();
    let fields = axis.zip(screen.info.time).map(|(axis, all)| {
        html! { <RangeFields range={dragged.or(slice.range)} all={axis.rounded(all)} dispatch={dispatch.clone()} /> }
    });
    // Each item keeps its position in this list, shown or not. Otherwise Yew would recreate the fields, and they would
    // lose the focus.
    let items = vec![
        fields.unwrap_or_default(),
        when(slice.range.is_some(), || {
            button("×")
                .class("close")
                .label("Remove the range")
                .sends(dispatch, ViewChange::Range(None))
        }),
        when(axis.is_some() && !has_choice, || {
            span("hint", "Drag across the lanes to choose a range")
        }),
        when(can_compare, || rest_button(screen, slice)),
        when(can_compare, || baseline_button(screen, slice.clone())),
        when(slice.range.is_some() && slice.range != zoom, || {
            button("Zoom to range").sends(dispatch, ViewChange::TimeZoom(slice.range))
        }),
        when(zoom.is_some(), || {
            button("Show all time").sends(dispatch, ViewChange::TimeZoom(None))
        }),
        when(!legend.is_empty(), || {
            block("legend", legend.iter().map(legend_entry).collect())
        }),
    ];
    when(axis.is_some() || can_compare, || block("slice-bar", items))
}

fn legend_entry(LegendEntry { name, paint }: &LegendEntry) -> Html {
    html! {
        <span title={name.clone()}><span class={classes!("swatch", paint.class())} />{ span("clipped", name) }</span>
    }
}

fn rest_button(screen: &ScreenState, slice: &Slice) -> Html {
    let text = if slice.range.is_some() {
        "Compare with the rest of the run"
    } else {
        "Compare with the rest"
    };
    let change = ViewChange::CompareWithin {
        against: Against::Rest,
        shares: true,
    };
    button(text)
        .class("primary")
        .sends(&screen.dispatch, change)
}

/// The button that makes `slice` the baseline. Heap snapshots are compared by absolute size. Ranges and threads are
/// compared by shares, because their sizes depend only on what the user chose.
pub fn baseline_button(screen: &ScreenState, slice: Slice) -> Html {
    let change = ViewChange::CompareWithin {
        against: Against::Slice(slice),
        shares: screen.info.snapshot.is_none(),
    };
    button("Use as baseline")
        .title("Compare whatever you choose next with this")
        .sends(&screen.dispatch, change)
}
