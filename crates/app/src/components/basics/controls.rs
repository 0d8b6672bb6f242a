//! Buttons and fields that send a command.

use crate::command::{Command, Dispatch, Panel};
use crate::dom::aria;
use profscope_protocol::{Hue, Phrase, Sentence, ShortName};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

pub struct Button {
    text: String,
    class: &'static str,
    title: Option<String>,
    label: Option<String>,
    pressed: Option<bool>,
    disabled: bool,
    acts_once: bool,
}

pub fn button(text: &str) -> Button {
    Button {
        text: text.into(),
        class: "",
        title: None,
        label: None,
        pressed: None,
        disabled: false,
        acts_once: false,
    }
}

/// The × of a tab, a banner or a chip. When one is removed, the next moves under the pointer, so the second click of a
/// double click is ignored.
pub fn remover(label: &str) -> Button {
    Button {
        acts_once: true,
        ..button("×").class("close").label(label)
    }
}

impl Button {
    pub fn class(self, class: &'static str) -> Self {
        Self { class, ..self }
    }

    pub fn title(self, title: &str) -> Self {
        Self {
            title: Some(title.into()),
            ..self
        }
    }

    /// The name of a button whose text does not say enough.
    pub fn label(self, label: &str) -> Self {
        Self {
            label: Some(label.into()),
            ..self.title(label)
        }
    }

    pub fn pressed(self, pressed: bool) -> Self {
        Self {
            pressed: Some(pressed),
            ..self
        }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self {
            disabled: !enabled,
            ..self
        }
    }

    pub fn sends(self, dispatch: &Dispatch, command: impl Into<Command>) -> Html {
        self.calls(sender(dispatch, command.into()))
    }

    pub fn calls(self, onclick: Callback<MouseEvent>) -> Html {
        let Self {
            text,
            class,
            title,
            label,
            pressed,
            disabled,
            acts_once,
        } = self;
        let onclick = Callback::from(move |event: MouseEvent| {
            if !acts_once || event.detail() <= 1 {
                onclick.emit(event);
            }
        });
        html! {
            <button type="button" {class} {title} aria-label={label} aria-pressed={pressed.map(aria)}
                {disabled} {onclick}>
                { text }
            </button>
        }
    }
}

pub fn sender(dispatch: &Dispatch, command: Command) -> Callback<MouseEvent> {
    dispatch.reform(move |_| command.clone())
}

/// Sends the command that an event leads to, if any.
pub fn handler<E: 'static>(
    dispatch: &Dispatch,
    command: impl Fn(E) -> Option<Command> + 'static,
) -> Callback<E> {
    let dispatch = dispatch.clone();
    Callback::from(move |event| {
        if let Some(command) = command(event) {
            dispatch.emit(command);
        }
    })
}

/// A checkbox or a radio button. `group` names a radio button's group.
pub fn option(
    dispatch: &Dispatch,
    group: Option<&'static str>,
    text: &str,
    checked: bool,
    command: Command,
) -> Html {
    let kind = if group.is_some() { "radio" } else { "checkbox" };
    html! {
        <label class="option">
            <input type={kind} name={group} {checked} onclick={sender(dispatch, command)} />
            <span>{ text }</span>
        </label>
    }
}

pub struct Choice {
    pub value: String,
    pub text: String,
    pub chosen: bool,
    pub command: Command,
}

pub fn select(dispatch: &Dispatch, label: &'static str, choices: Vec<Choice>) -> Html {
    // Once the user has touched an option, it ignores its `selected` attribute. A new key makes Yew recreate it.
    let options = choices.iter().enumerate().map(|(index, choice)| {
let key = 2 * index + usize::from(choice.chosen);
html! { <option {key} value={choice.value.clone()} selected={choice.chosen}>{ &choice.text }</option> }
});
    let options: Html = options.collect();
    let onchange = handler(dispatch, move |event: Event| {
        let index = usize::try_from(
            event
                .target_unchecked_into::<HtmlSelectElement>()
                .selected_index(),
        )
        .ok()?;
        Some(choices.get(index)?.command.clone())
    });
    html! { <select aria-label={label} {onchange}>{ options }</select> }
}

/// Two buttons of which one is pressed.
pub fn switch(
    dispatch: &Dispatch,
    texts: [&str; 2],
    second: bool,
    command: fn(bool) -> Command,
) -> Html {
    let side = |which: bool| {
        button(texts[usize::from(which)])
            .pressed(second == which)
            .sends(dispatch, command(which))
    };
    block("switch", vec![side(false), side(true)])
}

pub fn block(class: &'static str, children: Vec<Html>) -> Html {
    html! { <div {class}>{ Html::from_iter(children) }</div> }
}

pub fn span(class: &'static str, text: &str) -> Html {
    html! { <span {class}>{ text }</span> }
}

/// A function's short name, with its scope dimmed and its own name emphasised.
pub fn label(class: &'static str, label: &ShortName) -> Html {
    let parts = label.parts().map(|(class, text)| span(class, text));
    html! { <span class={classes!("function-name", class)}>{ Html::from_iter(parts) }</span> }
}

/// The colour of a package.
pub fn swatch(hue: Hue) -> Html {
    html! { <span class={classes!("swatch", hue.class())} /> }
}

/// Draws a sentence. Each function that it names is a link that selects that function.
pub fn sentence(dispatch: &Dispatch, sentence: &Sentence) -> Html {
    let phrase = |phrase: &Phrase| match phrase {
        Phrase::Text(text) => Html::from(text),
        Phrase::Function(mention) => {
            let (function, dispatch) = (mention.function, dispatch.clone());
            let onclick = Callback::from(move |event: MouseEvent| {
                event.prevent_default();
                dispatch.emit(Command::Visit(function));
            });
            html! { <a href="#" class="mention" title={mention.full_name.clone()} {onclick}>{ label("", &mention.label) }</a> }
        }
    };
    sentence.0.iter().map(phrase).collect()
}

/// A message, with what stands between backticks set as code.
pub fn prose(text: &str) -> Html {
    let piece = |(index, piece): (usize, &str)| {
        if index % 2 == 1 {
            html! { <code>{ piece }</code> }
        } else {
            piece.into()
        }
    };
    text.split('`').enumerate().map(piece).collect()
}

/// A line on a tinted ground, about the figures near it.
pub fn notice(text: &str) -> Html {
    html! { <span class="notice">{ prose(text) }</span> }
}

/// Says why a pane is empty.
pub fn nothing(reason: &str) -> Html {
    html! { <span class="nothing">{ prose(reason) }</span> }
}

/// Text that may be cut short, and is whole on hover.
pub fn clipped(class: &'static str, text: &str) -> Html {
    html! { <span class={classes!("clipped", class)} title={text.to_string()}>{ text }</span> }
}

pub fn when(condition: bool, content: impl FnOnce() -> Html) -> Html {
    if condition {
        content()
    } else {
        Html::default()
    }
}

/// Labels and their values.
pub fn pairs(class: &'static str, pairs: &[(String, String)]) -> Html {
    let pairs = pairs
        .iter()
        .map(|(label, value)| html! { <div><dt>{ label }</dt><dd>{ value }</dd></div> });
    html! { <dl {class}>{ Html::from_iter(pairs) }</dl> }
}

/// A button that opens a menu. The items are made only while it is open.
pub fn dropdown(
    dispatch: &Dispatch,
    panel: Panel,
    is_open: bool,
    title: &'static str,
    items: &dyn Fn() -> Vec<Html>,
) -> Html {
    let onclick = sender(dispatch, Command::Panel((!is_open).then_some(panel)));
    html! {
        <div class="menu">
            <button type="button" aria-expanded={aria(is_open)} {onclick}>{ title }</button>
            { when(is_open, || block("menu-items", items())) }
        </div>
    }
}
