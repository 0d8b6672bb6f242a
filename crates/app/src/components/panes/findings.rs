//! What stands above the table: the findings, and the bar of packages.

use crate::command::Command;
use crate::components::basics::controls::{button, handler, sender, sentence, span, when};
use crate::components::basics::screen_state::{PaneProps, ScreenState};
use crate::components::widgets::rows::tone_class;
use crate::dom::around;
use crate::pane::Pane;
use crate::question::GetFindings;
use crate::subscription::Subscription;
use crate::view_state::ViewChange;
use profscope_protocol::{Finding, Findings, Grouping, PackageShare, Within};
use yew::prelude::*;

pub struct FindingsView {
    findings: Subscription<GetFindings>,
}

impl FindingsView {
    /// The first findings are requested before the table, because they would push it down if they came later. After
    /// that, findings wait so that the table comes first.
    fn ask(&self, screen: &ScreenState) {
        if self.findings.reply().is_none() || screen.is_settled {
            self.findings.ask(&screen.question_context, GetFindings);
        } else {
            self.findings.wait();
        }
    }
}

impl Component for FindingsView {
    type Message = ();
    type Properties = PaneProps;

    fn create(context: &Context<Self>) -> Self {
        let findings = Subscription::new(Pane::Findings, context.link().callback(|()| ()));
        let component = Self { findings };
        component.ask(&context.props().screen);
        component
    }

    fn changed(&mut self, context: &Context<Self>, _: &PaneProps) -> bool {
        self.ask(&context.props().screen);
        true
    }

    fn update(&mut self, context: &Context<Self>, (): ()) -> bool {
        self.ask(&context.props().screen);
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        match self.findings.reply() {
            Some(reply) if reply.answer != Findings::default() => {
                drawn(&context.props().screen, &reply.answer)
            }
            _ => Html::default(),
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.findings.drawn();
    }
}

fn drawn(screen: &ScreenState, findings: &Findings) -> Html {
    // Several findings may be about one function. Only the first is marked.
    let is_selected =
        |finding: &&Finding| finding.function.is_some() && finding.function == screen.selected;
    let selected = findings.list.iter().find(is_selected);
    let rows = findings
        .list
        .iter()
        .map(|finding| row(screen, finding, Some(finding) == selected));
    let list = when(
        !findings.list.is_empty(),
        || html! { <ol aria-label="Findings">{ Html::from_iter(rows) }</ol> },
    );
    let head = findings.head.as_ref().map(
        |head| html! { <p class="head"><strong>{ &head.lead }</strong>{ " " }{ &head.rest }</p> },
    );
    let packages = findings
        .packages
        .iter()
        .map(|package| segment(screen, package));
    let bar = when(!findings.packages.is_empty(), || {
        html! { <div class="packages" role="group" aria-label="Self cost by package">{ Html::from_iter(packages) }</div> }
    });
    html! { <div class="findings" role="group" aria-label="Summary" tabindex="0">{ head }{ list }{ bar }</div> }
}

/// A click selects the finding's function and its line, unless it is on a link of its own.
fn row(screen: &ScreenState, finding: &Finding, is_selected: bool) -> Html {
    let dispatch = &screen.dispatch;
    let (function, line) = (
        finding.function,
        finding.line.filter(|_| screen.info.has_lines),
    );
    let onclick = handler(dispatch, move |event: MouseEvent| {
        let function = function.filter(|_| around(&event, "a, button").is_none())?;
        Some(line.map_or(Command::Visit(function), |line| {
            Command::VisitAnd(function, ViewChange::Line(line))
        }))
    });
    let place = match function.zip(line) {
        _ if finding.place.is_empty() => Html::default(),
        Some((function, line)) => button(&finding.place)
            .class("link place")
            .title("Show this line")
            .sends(
                dispatch,
                Command::VisitAnd(function, ViewChange::LineInSource(line)),
            ),
        None => span("place", &finding.place),
    };
    let range = finding.range.filter(|&range| screen.view_state.lens.slice.range != Some(range)).map(|range| {
        html! { <>{ " " }{ button("Choose this range").class("link place").sends(dispatch, ViewChange::Range(Some(range))) }</> }
    });
    let runs = finding.runs.map(|runs| {
        let change = ViewChange::Runs(Some(runs));
        let command = function.map_or_else(|| change.clone().into(), |function| Command::VisitAnd(function, change.clone()));
        html! { <>{ " " }{ button("Compare these runs").class("link place").sends(dispatch, command) }</> }
    });
    let figure = when(!finding.figure.is_empty(), || {
        let style = format!("--bar:{}%", (100.0 * finding.bar).ceil() as u32);
        html! { <span class={classes!("amount", tone_class(finding.tone))} {style}>{ &finding.figure }</span> }
    });
    let headline = when(
        !finding.headline.0.is_empty(),
        || html! { <><span class="headline">{ sentence(dispatch, &finding.headline) }</span>{ " " }{ place }{ " " }</> },
    );
    html! {
        <li class={classes!(function.map(|_| "selects"), is_selected.then_some("selected"))} {onclick}>
            { figure }
            <p>
                { headline }
                <span class="evidence">{ sentence(dispatch, &finding.evidence) }</span>
                { range }{ runs }
                { finding.advice.as_ref().map(|advice| html! { <>{ " " }{ span("advice", advice) }</> }) }
            </p>
        </li>
    }
}

/// One package's part of the bar. A click lists the package's functions, and a second click lists all functions again.
fn segment(screen: &ScreenState, package: &PackageShare) -> Html {
    let within = package.group.map(Within::Group);
    let is_open =
        screen.view_state.grouping == Some(Grouping::Package) && screen.view_state.within == within;
    let change = if is_open {
        ViewChange::Group(None, None)
    } else {
        ViewChange::Group(Some(Grouping::Package), within)
    };
    let text = format!("{} {}", package.name, package.percent);
    // Keep the last two parts of an import path, which say the most.
    let short_name = package
        .name
        .rmatch_indices('/')
        .nth(1)
        .map_or(&*package.name, |(at, _)| &package.name[at + 1..]);
    html! {
        <button type="button" class={classes!(package.hue.class(), is_open.then_some("open"))}
            style={format!("flex-grow:{}", (package.width * 1000.0) as u32)} title={text}
            onclick={sender(&screen.dispatch, change.into())}>
            <span>{ short_name }</span>{ " " }<span>{ &package.percent }</span>
        </button>
    }
}
