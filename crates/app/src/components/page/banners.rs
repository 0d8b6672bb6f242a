//! What the page has to say: messages, offers, progress and the status bar.

use crate::command::{Command, Dispatch, Panel};
use crate::components::basics::controls::{block, button, clipped, prose, remover, span, when};
use crate::text::counted;
use crate::workspace::{Offer, OpenProfile, Pair, Stage, Workspace};
use yew::prelude::*;

const MOST_WANTED_NAMED: usize = 3;

pub fn banners(workspace: &Workspace, dispatch: &Dispatch) -> Html {
    let messages = workspace.messages().map(|(index, message)| {
        html! {
            <div class={if message.is_error { "banner error" } else { "banner" }}>
                <p role={if message.is_error { "alert" } else { "status" }} tabindex="0">{ prose(&message.text) }</p>
                { remover("Dismiss").sends(dispatch, Command::DismissMessage(index)) }
            </div>
        }
    });
    block(
        "banners",
        messages
            .chain(workspace.offer().map(|each| offer(each, dispatch)))
            .chain(wanted_files(workspace, dispatch))
            .collect(),
    )
}

/// The banner that names the first few files that the profile wants. The About dialog has the whole list.
fn wanted_files(workspace: &Workspace, dispatch: &Dispatch) -> Option<Html> {
    let profile = workspace
        .current()
        .filter(|profile| !profile.hides_wanted_files && !workspace.is_report)?;
    let wanted = Some(&profile.info()?.companions.wanted).filter(|wanted| !wanted.is_empty())?;
    let (named, rest) = wanted.split_at(wanted.len().min(MOST_WANTED_NAMED));
    let end = if rest.is_empty() { "." } else { " and more." };
    let privacy = "They are read on this device only, and never run";
    let items = vec![
        span(
            "",
            &format!("For more names, add {}{end}", named.join(", ")),
        ),
        button("Add files")
            .title(privacy)
            .sends(dispatch, Command::PickProfiles),
        button("Add a folder")
            .title(privacy)
            .sends(dispatch, Command::PickCompanionFolder),
        when(!rest.is_empty(), || {
            button("List all").sends(dispatch, Command::Panel(Some(Panel::Facts)))
        }),
        remover("Dismiss").sends(dispatch, Command::DismissWantedFiles),
    ];
    Some(block("banner offer wanted", items))
}

fn offer(
    Offer {
        pair,
        family,
        is_one_program,
    }: Offer,
    dispatch: &Dispatch,
) -> Html {
    let text = match pair {
        _ if is_one_program => "These files seem to be of one program.",
        Some(_) => "Two profiles were opened together.",
        None => "Several of these profiles can be added up.",
    };
    let compare = pair.map(|Pair { before, after }| {
        let command = Command::Compare {
            profile: after,
            baseline: Some(before),
        };
        button("Compare these two")
            .class("primary")
            .title("The first is the baseline")
            .sends(dispatch, command)
    });
    let merge = when(!family.is_empty(), || {
        button(&format!("Merge these {}", family.len()))
            .sends(dispatch, Command::Merge(family.clone()))
    });
    let dismiss = remover("Dismiss").sends(dispatch, Command::DismissOffer);
    block(
        "banner offer",
        vec![span("", text), compare.unwrap_or_default(), merge, dismiss],
    )
}

pub fn progress(workspace: &Workspace, profile: &OpenProfile, dispatch: &Dispatch) -> Html {
    let (doing, share) = match profile.stage {
        Stage::Reading { share, .. } => ("Reading", Some(((share * 100.0) as u32).to_string())),
        Stage::Queued => ("Waiting to read", None),
        Stage::Ready { .. } => ("Comparing", None),
        Stage::Fetching | Stage::Dead(_) | Stage::LacksModule(_) => ("Loading", None),
    };
    // The `value` of `html!` is meant for fields, and would not set this attribute.
    let mut bar = yew::virtual_dom::VTag::new("progress");
    bar.add_attribute("aria-label", doing);
    bar.add_attribute("max", "100");
    if let Some(share) = share {
        bar.add_attribute("value", share);
    }
    let cancel = when(!workspace.is_report, || {
        button("Cancel").sends(dispatch, Command::Close(profile.id))
    });
    block(
        "interlude waiting",
        vec![
            clipped("", &format!("{doing} {}", profile.name)),
            bar.into(),
            cancel,
        ],
    )
}

pub fn death(profile: &OpenProfile, cause: &str, dispatch: &Dispatch) -> Html {
    html! {
        <div class="interlude">
            <p role="alert">{ format!("{}: its worker stopped again. {cause}", profile.name) }</p>
            { button("Read it again").class("primary").sends(dispatch, Command::ReadAgain(profile.id)) }
        </div>
    }
}

pub fn missing_module(profile: &OpenProfile, dispatch: &Dispatch) -> Html {
    let cause = profile.missing_module().unwrap_or_default();
    html! {
        <div class="interlude">
            <p role="alert">{ format!("{} is not open yet. {cause}", profile.name) }</p>
            { button("Try again").class("primary").sends(dispatch, Command::RetryModules) }
        </div>
    }
}

pub fn status_bar(workspace: &Workspace, dispatch: &Dispatch) -> Html {
    let link = |text: &str, class, panel| {
        button(text)
            .class(class)
            .sends(dispatch, Command::Panel(Some(panel)))
    };
    let mut items = Vec::new();
    match workspace.current().and_then(OpenProfile::info) {
        Some(info) => {
            let headline = if info.headline.is_empty() {
                &info.format
            } else {
                &info.headline
            };
            let about = button(headline)
                .class("link clipped")
                .title("About this profile");
            items.push(about.sends(dispatch, Command::Panel(Some(Panel::Facts))));
            if info.skipped_lines > 0 {
                let text = format!("{} skipped", counted(info.skipped_lines as usize, "line"));
                items.push(link(&text, "link", Panel::Facts));
            }
            if !info.warnings.is_empty() {
                items.push(link(
                    &counted(info.warnings.len(), "warning"),
                    "link warning",
                    Panel::Facts,
                ));
            }
            items.push(span("promise", "This profile stays on your device"));
        }
        None => items.extend([
            link("Licences", "link", Panel::Licences),
            span("promise", "Nothing is uploaded"),
        ]),
    }
    html! {
        <footer class="status">
            { Html::from_iter(items) }
            <div class="toast" aria-live="polite">{ workspace.overlays.toast.as_deref().map(|text| span("", text)) }</div>
        </footer>
    }
}
