//! The bar on top: open profiles, the event and the menus.

use super::menus;
use crate::command::{Command, Dispatch, Panel};
use crate::components::basics::controls::{
    Choice, block, button, handler, remover, select, sender, span, when,
};
use crate::dom::{find, listed_files};
use crate::text::split_after_shared_start;
use crate::view_state::ViewChange;
use crate::workspace::{OpenProfile, Stage, Workspace};
use web_sys::HtmlInputElement;
use yew::prelude::*;

/// `picker` becomes the `<input>` that opens profiles.
pub fn header(workspace: &Workspace, dispatch: &Dispatch, picker: &NodeRef) -> Html {
    let onchange = handler(dispatch, |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let files = listed_files(input.files());
        // Clear the input, or choosing the same file again would fire no change event.
        input.set_value("");
        (!files.is_empty()).then_some(Command::OpenFiles(files))
    });
    let current = workspace.current();
    let tabs = workspace.profiles.iter().map(|each| {
        tab(
            workspace,
            each,
            current.is_some_and(|shown| shown.id == each.id),
            dispatch,
        )
    });
    let open = || {
        button("+ Open")
            .title("Open more profiles (o)")
            .sends(dispatch, Command::PickProfiles)
    };
    let events = current.and_then(|profile| event_menu(dispatch, profile));
    let mut menus = current
        .map(|profile| menus(workspace, dispatch, profile))
        .unwrap_or_default();
    menus.push(
        button("?")
            .label("Keyboard shortcuts")
            .sends(dispatch, Command::Panel(Some(Panel::Shortcuts))),
    );
    html! {
        <header class="top">
            <input ref={picker} type="file" multiple=true hidden=true aria-label="Profiles" {onchange} />
            <h1>{ "Profscope" }</h1>
            <nav aria-label="Open profiles">
                { block("profile-tabs", tabs.collect()) }
                { when(current.is_some() && !workspace.is_report, open) }
            </nav>
            { block("tools", vec![events.unwrap_or_default(), block("menus", menus)]) }
        </header>
    }
}

/// Scrolls the row of tabs by the least that shows the current one.
pub fn reveal_current_tab() {
    let Some((row, tab)) = find(".profile-tabs").zip(find(".profile-tab:has([aria-current])"))
    else {
        return;
    };
    let (room, wanted) = (
        row.get_bounding_client_rect(),
        tab.get_bounding_client_rect(),
    );
    let shift = (wanted.right() - room.right())
        .ceil()
        .max(0.0)
        .min((wanted.left() - room.left()).floor());
    row.scroll_by_with_x_and_y(shift, 0.0);
}

fn tab(
    workspace: &Workspace,
    profile: &OpenProfile,
    is_current: bool,
    dispatch: &Dispatch,
) -> Html {
    let close = remover(&format!("Close {}", profile.name));
    let others = workspace
        .profiles
        .iter()
        .filter(|other| other.id != profile.id);
    let (start, rest) = split_after_shared_start(&profile.name, others.map(|other| &*other.name));
    let progress = match profile.stage {
        Stage::Reading { share, .. } => Some(format!("--progress:{}%", (share * 100.0) as u32)),
        _ => None,
    };
    html! {
        <div key={profile.id} class={classes!("profile-tab", profile.is_loading().then_some("loading"))} style={progress}>
            <button type="button" title={profile.name.clone()} aria-label={profile.name.clone()}
                aria-current={is_current.then_some("true")} onclick={sender(dispatch, Command::Show(profile.id))}>
                { when(!start.is_empty(), || span("clipped shared", start)) }
                { span("clipped", rest) }
            </button>
            { when(!workspace.is_report, || close.sends(dispatch, Command::Close(profile.id))) }
        </div>
    }
}

fn event_menu(dispatch: &Dispatch, profile: &OpenProfile) -> Option<Html> {
    let info = profile.info()?;
    let chosen = info.event(&profile.view_state.lens);
    let offered = || {
        info.events
            .iter()
            .filter(|event| event.is_offered || Some(*event) == chosen)
    };
    let events = offered().map(|event| Choice {
        value: event.name.clone(),
        text: event.label.clone(),
        chosen: Some(event) == chosen,
        command: ViewChange::Event(event.name.clone()).into(),
    });
    Some(select(dispatch, "Event", events.collect()))
}

fn menus(workspace: &Workspace, dispatch: &Dispatch, profile: &OpenProfile) -> Vec<Html> {
    let Some(info) = profile.info() else {
        return Vec::new();
    };
    vec![
        menus::menu(workspace, dispatch, Panel::ViewMenu, "View", &|| {
            menus::view(workspace, dispatch, profile, info)
        }),
        when(!workspace.is_report, || {
            menus::menu(workspace, dispatch, Panel::CompareMenu, "Compare", &|| {
                menus::compare(workspace, dispatch, profile)
            })
        }),
        menus::menu(workspace, dispatch, Panel::ExportMenu, "Export", &|| {
            menus::export(workspace, dispatch, profile, info)
        }),
    ]
}
