//! What stands above the table: the findings, and the bar of packages.

use super::controls::{sender, sentence, when};
use super::profile::{Scene, SceneProps};
use crate::inquiry::Inquiry;
use crate::status::Pane;
use crate::view::Change;
use profscope_protocol::{Answer, Findings, Grouping, PackageShare, Question, Within};
use yew::prelude::*;

pub struct FindingsView(Inquiry);

impl Component for FindingsView {
    type Message = ();
    type Properties = SceneProps;

    fn create(context: &Context<Self>) -> Self {
        Self(Inquiry::new(
            Pane::Findings,
            context.link().callback(|()| ()),
        ))
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (scene, reply) = (&context.props().scene, self.0.reply());
        // The first findings come before the table, which they would push down. Later ones let the table go first.
        let may_ask = scene.is_read && (reply.is_none() || scene.is_settled);
        self.0
            .ask(&scene.subject, may_ask.then_some(Question::Findings));
        match reply.as_ref().map(|reply| &reply.answer) {
            Some(Answer::Findings(findings)) if *findings != Findings::default() => {
                drawn(scene, findings)
            }
            _ => Html::default(),
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.0.drawn();
    }
}

fn drawn(scene: &Scene, findings: &Findings) -> Html {
    let sentences = findings
        .sentences
        .iter()
        .map(|finding| html! { <p>{ sentence(&scene.dispatch, finding) }</p> });
    let packages = findings
        .packages
        .iter()
        .map(|package| segment(scene, package));
    let bar = when(!findings.packages.is_empty(), || {
        html! { <div class="packages" role="group" aria-label="Self cost by package">{ Html::from_iter(packages) }</div> }
    });
    html! { <div class="findings" role="group" aria-label="Summary">{ Html::from_iter(sentences) }{ bar }</div> }
}

/// A click lists the package's functions, and a second one all functions again.
fn segment(scene: &Scene, package: &PackageShare) -> Html {
    let within = package.group.map(Within::Group);
    let is_open = scene.view.grouping == Some(Grouping::Package) && scene.view.within == within;
    let change = if is_open {
        Change::Group(None, None)
    } else {
        Change::Group(Some(Grouping::Package), within)
    };
    let text = format!("{} {}", package.name, package.percent);
    // An import path says most at its end.
    let short_name = package
        .name
        .rmatch_indices('/')
        .nth(1)
        .map_or(&*package.name, |(at, _)| &package.name[at + 1..]);
    html! {
        <button type="button" class={classes!(package.hue.class(), is_open.then_some("open"))}
            style={format!("flex-grow:{}", (package.width * 1000.0) as u32)} title={text}
            onclick={sender(&scene.dispatch, change.into())}>
            <span>{ short_name }</span>{ " " }<span>{ &package.percent }</span>
        </button>
    }
}
