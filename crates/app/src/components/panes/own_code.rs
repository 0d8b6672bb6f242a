//! The switch that folds libraries, and the menu that corrects what is taken for own code.

use crate::command::{Command, Panel};
use crate::components::basics::controls::{
    block, button, clipped, handler, option, remover, sender, span, when,
};
use crate::components::basics::screen_state::ScreenState;
use crate::dom::aria;
use crate::view_state::ViewChange;
use profscope_protocol::{Code, OwnPackage, OwnRule, OwnSummary};
use web_sys::HtmlInputElement;
use yew::prelude::*;

pub fn switch(screen: &ScreenState, summary: &OwnSummary) -> Html {
    let (dispatch, own_code) = (&screen.dispatch, &screen.view_state.lens.own_code);
    let is_open = screen.menu == Some(Panel::OwnCode);
    let can_fold = summary.has_both || own_code.is_folded;
    if !can_fold && summary.packages.len() < 2 && own_code.rules.is_empty() {
        return Html::default();
    }
    let fold = button("Own code")
        .title(&format!(
            "Show only own code, with the cost of its library calls (c). Own code is: {}",
            summary.text
        ))
        .pressed(own_code.is_folded)
        .enabled(can_fold)
        .sends(dispatch, ViewChange::FoldLibraries(!own_code.is_folded));
    let onclick = sender(
        dispatch,
        Command::Panel((!is_open).then_some(Panel::OwnCode)),
    );
    html! {
        <div class="menu own-code">
            { fold }
            <button type="button" aria-label="Choose what is own code" title="Choose what is own code" aria-expanded={aria(is_open)} {onclick} />
            { when(is_open, || block("menu-items", menu(screen, summary))) }
        </div>
    }
}

fn menu(screen: &ScreenState, summary: &OwnSummary) -> Vec<Html> {
    let dispatch = &screen.dispatch;
    let package = |package: &OwnPackage| {
        let rule = OwnRule {
            code: Code::Package(package.key),
            is_own: !package.is_own,
        };
        option(
            dispatch,
            None,
            &package.name,
            package.is_own,
            ViewChange::CorrectOwnCode(rule).into(),
        )
    };
    let path = |(rule, name): &(OwnRule, String)| {
        let text = format!("{}: {name}", if rule.is_own { "Own" } else { "Not own" });
        let opposite = OwnRule {
            is_own: !rule.is_own,
            ..rule.clone()
        };
        let remove = remover(&format!("Remove {text}"))
            .sends(dispatch, ViewChange::CorrectOwnCode(opposite));
        block("chip", vec![clipped("", &text), remove])
    };
    let field = |label: &'static str, is_own: bool| {
        let onkeydown = handler(dispatch, move |event: KeyboardEvent| {
            let input = event.target_unchecked_into::<HtmlInputElement>();
            let path = Some(input.value().trim().to_owned())
                .filter(|path| event.key() == "Enter" && !path.is_empty())?;
            input.set_value("");
            Some(
                ViewChange::CorrectOwnCode(OwnRule {
                    code: Code::Path(path),
                    is_own,
                })
                .into(),
            )
        });
        html! { <label class="path"><span>{ label }</span><input type="text" placeholder="Type a path, and press Enter" spellcheck="false" autocomplete="off" {onkeydown} /></label> }
    };
    vec![
        span("hint", &format!("Own code is: {}.", summary.text)),
        html! { <fieldset><legend>{ "Packages that are own code" }</legend>{ Html::from_iter(summary.packages.iter().map(package)) }</fieldset> },
        field("Also own", true),
        field("Not own", false),
        block("chips", summary.rules.iter().map(path).collect()),
    ]
}
