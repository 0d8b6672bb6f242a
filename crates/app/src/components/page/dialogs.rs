//! The profile's facts, the shortcuts and the licences.

use crate::command::{Command, Dispatch, Panel};
use crate::components::basics::controls::{button, notice, pairs, when};

use crate::text::counted;
use crate::workspace::{OpenProfile, Workspace};
use profscope_protocol::ProfileInfo;

use web_sys::HtmlDialogElement;
use yew::prelude::*;

const OPEN_SHORTCUT: (&str, &str) = ("o", "Open profiles");
const SHORTCUTS: [(&str, &str); 20] = [
    (
        "1 to 6",
        "Call graph, flame graph, call tree, treemap, source, time order",
    ),
    ("/", "Filter the functions"),
    (
        "↑ ↓",
        "Move in a table; also Page Up, Page Down, Home and End",
    ),
    ("← →", "Close or open a row of the call tree"),
    ("Enter", "Follow a caller or callee, or open a group"),
    ("c", "Show only own code, or all functions again"),
    ("h", "Open the hottest path in the call tree"),
    (
        "x",
        "Hide the selected function, or the group at the cursor",
    ),
    (
        "f",
        "Focus on the selected function, or the package at the cursor",
    ),
    (
        "m",
        "Maximise the pane that has the focus, or show all panes again",
    ),
    (
        "+ − 0",
        "Zoom or fit the call graph, which the arrows move, or a chart",
    ),
    (
        "Arrows",
        "In the flame graph and the time order: go from box to box, or with Shift move the view",
    ),
    (
        "← →",
        "In the bars of a series: go from run to run, or with Shift choose more runs or fewer",
    ),
    (
        "Enter, z",
        "Select that box's function, or zoom into the box",
    ),
    (
        "n, N",
        "Go to the next or the previous match of the filter in a chart",
    ),
    (
        "[ ]",
        "Go to the start or the end of the range of time, which ← → then move",
    ),
    (
        "Back",
        "Undo the last change of the view; Forward redoes it",
    ),
    (
        "Esc",
        "Close a menu, or undo the filter, zoom, opened chains, maximising, group, focus or range",
    ),
    OPEN_SHORTCUT,
    ("?", "Show this list"),
];

pub fn dialog(workspace: &Workspace, dispatch: &Dispatch) -> Html {
    let (title, content) = match (
        workspace.overlays.panel,
        workspace.current().and_then(OpenProfile::info),
    ) {
        (Some(Panel::Facts), Some(info)) => ("About this profile", facts(info)),
        (Some(Panel::Shortcuts), _) => ("Keyboard shortcuts", shortcuts(workspace)),
        (Some(Panel::Licences), _) => (
            "Licences",
            html! { <pre>{ &workspace.overlays.licences }</pre> },
        ),
        _ => return Html::default(),
    };
    html! { <Dialog {title} {content} dispatch={dispatch.clone()} /> }
}

fn shortcuts(workspace: &Workspace) -> Html {
    let rows: Vec<_> = SHORTCUTS
        .into_iter()
        .filter(|&shortcut| !(workspace.is_report && shortcut == OPEN_SHORTCUT))
        .map(|(key, effect)| (key.into(), effect.into()))
        .collect();
    pairs("facts keys", &rows)
}

fn facts(info: &ProfileInfo) -> Html {
    let heading = |text: String| html! { <h3>{ text }</h3> };
    let skipped = format!("{} skipped", counted(info.skipped_lines as usize, "line"));
    let warnings = info.warnings.iter().map(|warning| notice(&warning.text));
    html! {
        <>
            { pairs("facts", &info.facts) }
            { when(!info.warnings.is_empty(), || heading("Warnings".into())) }
            { Html::from_iter(warnings) }
            { when(info.skipped_lines > 0, || heading(skipped)) }
            { when(!info.skipped.is_empty(), || pairs("facts skipped", &info.skipped)) }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    title: &'static str,
    content: Html,
    dispatch: Dispatch,
}

struct Dialog {
    element: NodeRef,
}

impl Component for Dialog {
    type Message = ();
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self {
            element: NodeRef::default(),
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let Props {
            title,
            content,
            dispatch,
        } = context.props();
        // Close the dialog with its own `close()`, which gives the focus back to where it was.
        let element = self.element.clone();
        let close = Callback::from(move |_| {
            if let Some(dialog) = element.cast::<HtmlDialogElement>() {
                dialog.close();
            }
        });
        html! {
            <dialog ref={&self.element} aria-label={*title} closedby="any" onclose={dispatch.reform(|_| Command::Panel(None))}>
                <div class="dialog-title">
                    <h2>{ *title }</h2>
                    { button("×").class("close").label("Close").calls(close) }
                </div>
                <div class="dialog-content" tabindex="0">{ content.clone() }</div>
            </dialog>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, is_first: bool) {
        if is_first && let Some(dialog) = self.element.cast::<HtmlDialogElement>() {
            let _ = dialog.show_modal();
        }
    }
}
