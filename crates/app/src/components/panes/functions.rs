//! The pane of the function table: findings, filter, grouping, chips and notices.

use super::findings::FindingsView;
use super::own_code;
use crate::components::basics::controls::{
    Choice, block, button, clipped, handler, notice, option, remover, select, span, when,
};
use crate::components::basics::pane_layout::maximise_button;
use crate::components::basics::screen_state::ScreenState;
use crate::components::widgets::table::TableView;
use crate::dom::focus;
use crate::pane::Pane;
use crate::view_kinds::TableId;
use crate::view_state::ViewChange;
use profscope_protocol::{Grouping, Hidden, Overview};
use std::rc::Rc;
use web_sys::HtmlInputElement;
use yew::prelude::*;

/// The other warnings are one click away, in the profile's facts.
const MOST_WARNINGS_SHOWN: usize = 2;

pub fn pane(screen: &Rc<ScreenState>, overview: &Overview, filter_error: Option<&str>) -> Html {
    let warnings = screen
        .info
        .warnings
        .iter()
        .filter(|warning| !warning.is_about_times || screen.view_state.lens.slice.range.is_some())
        .take(MOST_WARNINGS_SHOWN)
        .map(|warning| &warning.text);
    let notices = warnings
        .filter(|warning| !overview.notices.contains(warning))
        .chain(&overview.notices);
    let error =
        filter_error.map(|error| html! { <p class="notice error" role="alert">{ error }</p> });
    html! {
        <section class="functions" aria-label="Function list">
            <FindingsView screen={screen.clone()} />
            { block("bar", vec![filter(screen, overview, filter_error.is_some()), own_code::switch(screen, &overview.own_code), grouping(screen), maximise_button(screen, Pane::Functions)]) }
            <div class="filter-notes">{ error.unwrap_or_else(|| filter_tools(screen)) }</div>
            { block("chips", chips(screen, overview)) }
            { block("notices", notices.map(|text| notice(text)).collect()) }
            <TableView screen={screen.clone()} table_id={TableId::Functions} passed_keys={screen.table_keys.clone()} />
        </section>
    }
}

fn filter(screen: &ScreenState, overview: &Overview, is_invalid: bool) -> Html {
    let lens = &screen.view_state.lens;
    let oninput = screen.dispatch.reform(|event: InputEvent| {
        ViewChange::Filter(event.target_unchecked_into::<HtmlInputElement>().value()).into()
    });
    let table_keys = screen.table_keys.clone();
    let onkeydown = handler(&screen.dispatch, move |event: KeyboardEvent| {
        let key = event.key();
        if key == "ArrowDown" || key == "Enter" {
            event.prevent_default();
            table_keys.pass("Home");
        }
        if key != "Escape" {
            return None;
        }
        focus(".functions .grid");
        Some(ViewChange::Filter(String::new()).into())
    });
    let placeholder = format!("Filter {}", overview.function_count);
    let regex = button(".*")
        .class("quiet")
        .label("Regular expression")
        .pressed(lens.filter.is_regex);
    html! {
        <div class="filter">
            <input type="search" aria-label="Filter functions" {placeholder} value={lens.filter.text.clone()}
                spellcheck="false" autocomplete="off"
                aria-invalid={is_invalid.then_some("true")} {oninput} {onkeydown} />
            { regex.sends(&screen.dispatch, ViewChange::Regex(!lens.filter.is_regex)) }
        </div>
    }
}

/// The filter's options, which show only while the filter has text.
fn filter_tools(screen: &ScreenState) -> Html {
    let (dispatch, filter) = (&screen.dispatch, &screen.view_state.lens.filter);
    when(!filter.text.trim().is_empty(), || {
        let names_only = option(
            dispatch,
            None,
            "Match names only",
            filter.names_only,
            ViewChange::NamesOnly(!filter.names_only).into(),
        );
        let hide = button("Hide these functions")
            .class("quiet action")
            .title("Their cost goes to their callers");
        block(
            "inline",
            vec![
                names_only,
                span("spacer", ""),
                hide.sends(dispatch, ViewChange::HideMatches),
            ],
        )
    })
}

fn grouping(screen: &ScreenState) -> Html {
    let offered = [None]
        .into_iter()
        .chain(screen.info.groupings.iter().copied().map(Some));
    let choices = offered.map(|grouping| {
        let (value, text) = match grouping {
            None => ("none", "No grouping"),
            Some(Grouping::Package) => ("package", "By package"),
            Some(Grouping::Object) => ("object", "By object"),
            Some(Grouping::File) => ("file", "By file"),
            Some(Grouping::Scope) => ("scope", "By class or namespace"),
            Some(Grouping::Cycle) => ("cycle", "By cycle"),
        };
        let command = ViewChange::Group(grouping, None).into();
        Choice {
            value: value.into(),
            text: text.into(),
            chosen: grouping == screen.view_state.grouping,
            command,
        }
    });
    when(!screen.info.groupings.is_empty(), || {
        select(&screen.dispatch, "Group", choices.collect())
    })
}

fn chips(screen: &ScreenState, overview: &Overview) -> Vec<Html> {
    let lens = &screen.view_state.lens;
    // The overview may still belong to the previous lens, so check its items against the present one.
    let is_hidden = |(hidden, _): &&(Hidden, String)| lens.hidden.contains(hidden);
    let hidden = overview.hidden.iter().filter(is_hidden);
    let mut chips: Vec<_> = hidden
        .map(|(hidden, name)| {
            (
                format!("Hidden: {name}"),
                ViewChange::Unhide(hidden.clone()),
            )
        })
        .collect();
    if let (Some(_), Some(name)) = (lens.focus, &overview.focus) {
        chips.push((format!("Focus: {name}"), ViewChange::Focus(None)));
    }
    if lens.own_code.is_folded && !lens.own_code.opened.is_empty() {
        let text = match lens.own_code.opened.len() {
            1 => "Unfolded: 1 library call".into(),
            count => format!("Unfolded: {count} library calls"),
        };
        chips.push((text, ViewChange::FoldLibraries(true)));
    }
    if let Some(what) = screen.info.joinable.as_ref().filter(|_| !lens.joins_names) {
        chips.push((format!("Apart: {what}"), ViewChange::JoinNames(true)));
    }
    if let (Some(_), Some(parts)) = (&lens.slice.parts, &overview.parts) {
        chips.push((parts.clone(), ViewChange::Parts(None)));
    }
    let labels = &lens.slice.labels;
    let ids = labels.chosen.iter().chain(&labels.excluded);
    for (&id, name) in ids.zip(
        overview
            .chosen_labels
            .iter()
            .chain(&overview.excluded_labels),
    ) {
        chips.push((name.clone(), ViewChange::Labels(labels.without(&[id]))));
    }
    let chip = |(text, undo): (String, ViewChange)| {
        let remove = remover(&format!("Remove {text}")).sends(&screen.dispatch, undo);
        block("chip", vec![clipped("", &text), remove])
    };
    chips.into_iter().map(chip).collect()
}
