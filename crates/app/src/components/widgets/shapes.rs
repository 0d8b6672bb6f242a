//! A picture's items as SVG elements. They are drawn in batches to keep the main thread's tasks short (under 50 ms):
//! making a thousand at once would block the page.

use crate::subscription::Reply;
use profscope_protocol::{Element, Item, PictureQuery, Shape};
use std::rc::Rc;
use yew::prelude::*;
use yew::virtual_dom::VTag;

const BATCH_ITEMS: usize = 150;

pub fn batch_count(reply: &Reply<PictureQuery>) -> usize {
    reply.answer.items.len().div_ceil(BATCH_ITEMS)
}

pub fn batches(reply: &Rc<Reply<PictureQuery>>, count: usize) -> Html {
    (0..count)
        .map(|batch| html! { <Shapes key={batch} reply={reply.clone()} {batch} /> })
        .collect()
}

#[derive(Properties)]
struct ShapesProps {
    reply: Rc<Reply<PictureQuery>>,
    batch: usize,
}

impl PartialEq for ShapesProps {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.reply, &other.reply) && self.batch == other.batch
    }
}

/// A component of its own, so that it is drawn once for each answer.
#[function_component]
fn Shapes(props: &ShapesProps) -> Html {
    let group = |(index, item): (usize, &Item)| {
        let mut group = VTag::new("g");
        group.add_attribute("class", item.class.clone());
        group.add_attribute("data-item", index.to_string());
        group.add_children(item.shapes.iter().map(element));
        Html::from(group)
    };
    props
        .reply
        .answer
        .items
        .iter()
        .enumerate()
        .skip(props.batch * BATCH_ITEMS)
        .take(BATCH_ITEMS)
        .map(group)
        .collect()
}

pub fn element(shape: &Shape) -> Html {
    let Element {
        tag,
        attributes,
        text,
        spans,
    } = shape.element();
    let mut element = VTag::new(tag);
    for (name, value) in attributes {
        element.add_attribute(name, value);
    }
    if !text.is_empty() {
        element.add_child(text.into());
    }
    element.add_children(spans.into_iter().map(|(class, text)| {
        let mut span = VTag::new("tspan");
        span.add_attribute("class", class);
        span.add_child(text.into());
        span.into()
    }));
    element.into()
}
