//! The field in which the size of each run's input is typed. The sizes are applied when the user presses Enter or leaves it.

use crate::command::Dispatch;
use crate::components::basics::controls::when;
use crate::view_state::ViewChange;
use profscope_protocol::{parse_sizes, sizes_text};
use web_sys::HtmlInputElement;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub sizes: Vec<f64>,
    pub run_count: u32,
    pub dispatch: Dispatch,
}

pub enum Message {
    Typed(String),
    Entered,
}

pub struct SizesField {
    text: String,
    is_invalid: bool,
}

impl Component for SizesField {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        Self {
            text: sizes_text(&context.props().sizes),
            is_invalid: false,
        }
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        if context.props().sizes != old.sizes {
            *self = <Self as Component>::create(context);
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Typed(text) => self.text = text,
            Message::Entered => {
                let Props {
                    run_count,
                    dispatch,
                    ..
                } = context.props();
                let fits = |sizes: &Vec<f64>| {
                    sizes.is_empty()
                        || sizes.len() == *run_count as usize
                            && sizes.iter().any(|size| *size != sizes[0])
                };
                let sizes = parse_sizes(&self.text).filter(fits);
                self.is_invalid = sizes.is_none();
                if let Some(sizes) = sizes {
                    dispatch.emit(ViewChange::Sizes(sizes).into());
                }
            }
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let link = context.link();
        let oninput = link.callback(|event: InputEvent| {
            Message::Typed(event.target_unchecked_into::<HtmlInputElement>().value())
        });
        let error = format!(
            "Give {} numbers above 0, one for each run and not all equal.",
            context.props().run_count
        );
        html! {
            <label class="sizes" title="With these, the findings name what grows faster than the input">
                <span>{ "Sizes of the inputs" }</span>
                <input type="text" value={self.text.clone()} placeholder="1, 2, 4" autocomplete="off"
                    aria-invalid={self.is_invalid.then_some("true")} {oninput} onchange={link.callback(|_| Message::Entered)} />
                { when(self.is_invalid, || html! { <span class="notice error" role="alert">{ error }</span> }) }
            </label>
        }
    }
}
