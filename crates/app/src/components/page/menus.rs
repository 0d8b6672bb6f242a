//! The View, Compare and Export menus.

use crate::command::{Command, Dispatch, Panel};
use crate::components::basics::controls::{block, button, dropdown, option, span, when};
use crate::components::widgets::sizes_field::SizesField;
use crate::dom::find;
use crate::font;
use crate::settings::{Settings, THEMES};
use crate::view_kinds::TableId;
use crate::view_state::{ViewChange, ViewState};
use crate::workspace::{OpenProfile, Workspace};
use profscope_protocol::{
    Export, Inlining, Key, Lens, PictureKind, PictureQuery, ProfileInfo, Redact, RunOrder, Slice,
};
use yew::prelude::*;

pub fn menu(
    workspace: &Workspace,
    dispatch: &Dispatch,
    panel: Panel,
    title: &'static str,
    items: &dyn Fn() -> Vec<Html>,
) -> Html {
    dropdown(
        dispatch,
        panel,
        workspace.overlays.panel == Some(panel),
        title,
        items,
    )
}

fn group(title: &'static str, items: Vec<Html>) -> Html {
    when(
        !items.is_empty(),
        || html! { <fieldset><legend>{ title }</legend>{ Html::from_iter(items) }</fieldset> },
    )
}

fn item(dispatch: &Dispatch, text: &str, command: Command) -> Html {
    button(text).class("item").sends(dispatch, command)
}

pub fn view(
    workspace: &Workspace,
    dispatch: &Dispatch,
    profile: &OpenProfile,
    info: &ProfileInfo,
) -> Vec<Html> {
    let (view_state, settings) = (&profile.view_state, workspace.settings);
    let columns = info.extra_columns.iter().map(|(key, title)| {
        option(
            dispatch,
            None,
            title,
            view_state.extras.contains(key),
            ViewChange::ToggleExtra(key.clone()).into(),
        )
    });
    let mut names = Vec::new();
    if let Some(what) = &info.joinable {
        names.push(option(
            dispatch,
            None,
            &format!("Join {what}"),
            view_state.lens.joins_names,
            ViewChange::JoinNames(!view_state.lens.joins_names).into(),
        ));
    }
    if let Some(inlining) = info.companions.inlining.filter(|_| !workspace.is_report) {
        let is_own = inlining == Inlining::OwnName;
        let toggled = Command::Inlining(if is_own {
            Inlining::HostName
        } else {
            Inlining::OwnName
        });
        names.push(option(
            dispatch,
            None,
            "Inlined code under its own name",
            is_own,
            toggled,
        ));
    }
    if info.has_long_names {
        let toggled = Command::Settings(Settings {
            full_names: !settings.full_names,
            ..settings
        });
        names.push(option(
            dispatch,
            None,
            "Full names",
            settings.full_names,
            toggled,
        ));
    }
    let themes = THEMES.iter().map(|&(theme, text)| {
        option(
            dispatch,
            Some("theme"),
            text,
            settings.theme == theme,
            Command::Settings(Settings { theme, ..settings }),
        )
    });
    vec![
        group("Runs", run_options(dispatch, view_state, info)),
        group("Names", names),
        group("More columns", columns.collect()),
        group("Theme", vec![block("inline", themes.collect())]),
        item(
            dispatch,
            "About this profile",
            Command::Panel(Some(Panel::Facts)),
        ),
    ]
}

/// The order of a series, and the sizes of its inputs.
fn run_options(dispatch: &Dispatch, view_state: &ViewState, info: &ProfileInfo) -> Vec<Html> {
    let (Some(series), view) = (&info.series, &view_state.lens.series) else {
        return Vec::new();
    };
    let chosen = view
        .order
        .filter(|order| series.orders.contains(order))
        .unwrap_or(series.usual_order);
    let order = |&order: &RunOrder| {
        let text = match order {
            RunOrder::Given => "As given",
            RunOrder::Recorded => "By time of recording",
            RunOrder::Modified => "By date of file",
            RunOrder::Name => "By name",
        };
        option(
            dispatch,
            Some("order"),
            text,
            order == chosen,
            ViewChange::OrderRuns(order).into(),
        )
    };
    let mut items: Vec<_> = series
        .orders
        .iter()
        .filter(|_| series.orders.len() > 1)
        .map(order)
        .collect();
    items.push(option(
        dispatch,
        None,
        "In reverse",
        view.is_reversed,
        ViewChange::ReverseRuns(!view.is_reversed).into(),
    ));
    items.extend((!series.is_of_one_process).then(|| {
        html! { <SizesField sizes={view.sizes.clone()} run_count={series.run_count} dispatch={dispatch.clone()} /> }
    }));
    items
}

pub fn compare(workspace: &Workspace, dispatch: &Dispatch, profile: &OpenProfile) -> Vec<Html> {
    let others = workspace
        .profiles
        .iter()
        .filter(|other| other.id != profile.id && other.info().is_some());
    let baselines = others.map(|other| {
        let is_baseline = profile
            .baseline
            .as_ref()
            .is_some_and(|baseline| baseline.id == Some(other.id));
        let command = Command::Compare {
            profile: profile.id,
            baseline: Some(other.id),
        };
        button(&other.name)
            .class("item")
            .pressed(is_baseline)
            .sends(dispatch, command)
    });
    let baselines: Vec<Html> = baselines.collect();
    let separate = when(profile.can_separate(), || {
        item(
            dispatch,
            "Open each run in a tab of its own",
            Command::Separate(profile.id),
        )
    });
    if baselines.is_empty() {
        let hint = span(
            "hint",
            "Open a second profile to compare it with this one, or to merge the two.",
        );
        return vec![
            hint,
            item(dispatch, "Open another profile…", Command::PickProfiles),
            separate,
        ];
    }
    let mergeable: Vec<&OpenProfile> = workspace
        .profiles
        .iter()
        .filter(|each| each.can_merge())
        .collect();
    let partners = mergeable
        .iter()
        .filter(|other| other.id != profile.id && profile.can_merge());
    let mut merges: Vec<Html> = partners
        .map(|other| {
            item(
                dispatch,
                &format!("Merge with {}", other.name),
                Command::Merge(vec![profile.id, other.id]),
            )
        })
        .collect();
    if mergeable.len() > 2 {
        let all = Command::Merge(mergeable.iter().map(|each| each.id).collect());
        merges.push(item(
            dispatch,
            &format!("Merge all {} open profiles", mergeable.len()),
            all,
        ));
    }
    vec![
        group("Compare with a baseline", baselines),
        group("Add up", merges),
        separate,
    ]
}

pub fn export(
    workspace: &Workspace,
    dispatch: &Dispatch,
    profile: &OpenProfile,
    info: &ProfileInfo,
) -> Vec<Html> {
    let view_state = &profile.view_state;
    let room = find("[role=tabpanel] .canvas")
        .map(|canvas| (canvas.client_width() as u32, canvas.client_height() as u32));
    let (width, height) = room.unwrap_or((1200, 800));
    let query = |kind: PictureKind| PictureQuery {
        kind,
        width,
        height,
        selected: view_state.selected,
        colouring: view_state.colouring,
        sample_width: Some(font::sample_width()),
    };
    let picture = view_state
        .picture(view_state.tab(info), view_state.selected)
        .or_else(|| view_state.picture(ViewState::default().tab(info), None));
    let download = |(text, purpose, export, ending): (&str, &str, Option<Export>, &str)| {
        let save = item(dispatch, text, Command::Save(export?, ending.into()));
        Some(block("explained", vec![save, span("hint", purpose)]))
    };
    let views = [
        (
            "CSV",
            "The function table",
            Some(Export::Csv(
                view_state.table(TableId::Functions, Key::default()),
            )),
            "csv",
        ),
        (
            "SVG",
            "The picture",
            picture.map(|kind| Export::Svg(query(kind))),
            "svg",
        ),
        (
            "DOT",
            "For Graphviz",
            info.has_graph
                .then(|| Export::Dot(query(view_state.graph()))),
            "dot",
        ),
    ];
    let conversions = [
        ("JSON", "All numbers", Some(Export::Json), "json"),
        (
            "Callgrind",
            "For KCachegrind",
            Some(Export::Callgrind),
            "callgrind",
        ),
        (
            "Folded stacks",
            "For flamegraph.pl",
            Some(Export::Folded),
            "folded",
        ),
        ("pprof", "For go tool pprof", Some(Export::Pprof), "pb.gz"),
    ];
    let conversions = left_out_of_conversions(view_state, info)
        .into_iter()
        .chain(conversions.into_iter().filter_map(download));
    let redactions = [
        (None, "Nothing"),
        (Some(Redact::Paths), "Paths"),
        (Some(Redact::Names), "Paths and names"),
    ];
    let redactions = redactions.map(|(redact, text)| {
        option(
            dispatch,
            Some("redact"),
            text,
            workspace.export_options.redact == redact,
            Command::Redact(redact),
        )
    });
    let include = Command::IncludeSource(!workspace.export_options.include_source);
    let share = vec![
        block(
            "explained",
            vec![
                item(dispatch, "Save report", Command::SaveReport),
                span("hint", "One HTML file"),
            ],
        ),
        when(workspace.export_options.redact.is_none(), || {
            option(
                dispatch,
                None,
                "Include source",
                workspace.export_options.include_source,
                include,
            )
        }),
        when(
            workspace.export_options.redact.is_none() && info.companions.has_disassembly,
            || {
                let is_included = workspace.export_options.include_disassembly;
                option(
                    dispatch,
                    None,
                    "Include disassembly",
                    is_included,
                    Command::IncludeDisassembly(!is_included),
                )
            },
        ),
        item(dispatch, "Copy link", Command::CopyLink),
    ];
    vec![
        group("Redact", vec![block("inline", redactions.into())]),
        group("Share", share),
        group(
            "Download what is shown",
            views.into_iter().filter_map(download).collect(),
        ),
        group(
            title_of_conversions(&view_state.lens),
            conversions.collect(),
        ),
    ]
}

/// A conversion holds the chosen samples after hiding and focus, and its title must not promise more.
fn title_of_conversions(lens: &Lens) -> &'static str {
    match (
        lens.slice == Slice::default() && lens.series.runs.is_none(),
        lens.is_narrowed(),
    ) {
        (true, false) => "Download the profile as recorded",
        (false, false) => "Download the chosen samples",
        (true, true) => "Download the profile after hiding and focus",
        (false, true) => "Download the chosen samples after hiding and focus",
    }
}

/// Says what the screen shows but a conversion leaves out, if anything.
fn left_out_of_conversions(view_state: &ViewState, info: &ProfileInfo) -> Option<Html> {
    let lens = &view_state.lens;
    let loses_joining = lens.joins_names && !lens.clone().for_export(&Export::Json).joins_names;
    let changes = [
        (loses_joining && info.joinable.is_some(), "joined names"),
        (info.is_comparison, "the baseline"),
    ];
    let changes: Vec<_> = changes
        .into_iter()
        .filter_map(|(is_on, change)| is_on.then_some(change))
        .collect();
    (!changes.is_empty()).then(|| span("hint", &format!("Without {}", changes.join(" or "))))
}
