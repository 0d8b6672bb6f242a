//! What stands above the table: the findings, and the bar of packages.

use super::controls::{block, sender, sentence, when};
use super::profile::Scene;
use crate::view::Change;
use profscope_protocol::{Grouping, Overview, PackageShare};
use yew::prelude::*;

pub fn findings(scene: &Scene, overview: &Overview) -> Html {
    let sentences = overview.findings.iter().map(|finding| html! { <p>{ sentence(&scene.dispatch, finding) }</p> });
    let packages = overview.packages.iter().map(|package| segment(scene, package));
    let bar = when(!overview.packages.is_empty(), || {
        html! { <div class="packages" role="group" aria-label="Self cost by package">{ Html::from_iter(packages) }</div> }
    });
    when(!overview.findings.is_empty() || !overview.packages.is_empty(), || {
        block("findings", sentences.chain([bar]).collect())
    })
}

/// A click lists the package's functions, and a second one all functions again.
fn segment(scene: &Scene, package: &PackageShare) -> Html {
    let is_open = scene.view.grouping == Some(Grouping::Package) && scene.view.within == package.group;
    let change =
        if is_open { Change::Group(None, None) } else { Change::Group(Some(Grouping::Package), package.group) };
    let text = format!("{} {}", package.name, package.percent);
    // An import path says most at its end.
    let short_name = package.name.rmatch_indices('/').nth(1).map_or(&*package.name, |(at, _)| &package.name[at + 1..]);
    html! {
        <button type="button" class={classes!(package.hue.class(), is_open.then_some("open"))}
            style={format!("flex-grow:{}", (package.width * 1000.0) as u32)} aria-label={text.clone()} title={text}
            onclick={sender(&scene.dispatch, change.into())}>
            <span>{ short_name }</span><span>{ &package.percent }</span>
        </button>
    }
}
