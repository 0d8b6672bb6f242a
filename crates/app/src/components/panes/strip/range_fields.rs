//! The two fields in which a range is typed. The range is applied when the user presses Enter or leaves the field.

use crate::command::Dispatch;
use crate::components::basics::controls::when;
use crate::view_state::ViewChange;
use profscope_protocol::TimeRange;
use web_sys::HtmlInputElement;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub range: Option<TimeRange>,
    /// What an empty field stands for.
    pub all: TimeRange,
    pub dispatch: Dispatch,
}

pub enum Message {
    /// The index of the field (0 or 1) and its new text.
    Typed(usize, String),
    Entered,
}

#[derive(Default)]
pub struct RangeFields {
    texts: [String; 2],
    is_invalid: bool,
}

impl Component for RangeFields {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        Self {
            texts: context
                .props()
                .range
                .map(TimeRange::ends)
                .unwrap_or_default(),
            is_invalid: false,
        }
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        if context.props().range != old.range {
            *self = <Self as Component>::create(context);
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Typed(field, text) => self.texts[field] = text,
            Message::Entered => {
                let [from, to] = &self.texts;
                let range = TimeRange::parse_ends(from, to);
                self.is_invalid = range.is_none();
                if let Some(range) = range {
                    let is_all = (range.from, range.to) == (TimeRange::START, TimeRange::END);
                    context
                        .props()
                        .dispatch
                        .emit(ViewChange::Range((!is_all).then_some(range)).into());
                }
            }
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (link, placeholders) = (context.link(), context.props().all.ends());
        let field = |field: usize, label: &'static str| {
            let oninput = link.callback(move |event: InputEvent| {
                Message::Typed(
                    field,
                    event.target_unchecked_into::<HtmlInputElement>().value(),
                )
            });
            html! {
                <input type="text" aria-label={label} value={self.texts[field].clone()} autocomplete="off"
                    placeholder={placeholders[field].clone()} aria-invalid={self.is_invalid.then_some("true")} {oninput}
                    onchange={link.callback(|_| Message::Entered)} />
            }
        };
        html! {
            <div class="range-fields">
                { field(0, "From, in seconds") }{ "to" }{ field(1, "To, in seconds") }{ "s" }
                { when(self.is_invalid, || html! {
                    <span class="notice error" role="alert">{ "Give two times such as 1.5, the earlier first." }</span>
                }) }
            </div>
        }
    }
}
