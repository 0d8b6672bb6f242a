//! The bars above and below a picture: the treemap's breadcrumbs, and the footer with the graph's buttons.

use super::{Message, PictureView, Props};
use crate::components::basics::controls::{block, button, sender, span, when};
use crate::components::widgets::figure::{Footer, breadcrumbs, saving};
use crate::view_state::ViewChange;
use profscope_protocol::{Item, Picture, PictureKind, Target};
use yew::prelude::*;

impl PictureView {
    pub(super) fn breadcrumbs(&self, props: &Props) -> Html {
        let PictureKind::Treemap { zoom, .. } = &props.kind else {
            return Html::default();
        };
        let names = self
            .picture()
            .map_or(&[][..], |picture| &picture.breadcrumbs);
        let mut steps = breadcrumbs(&props.screen.dispatch, zoom, names);
        let is_group = |item: &Item| matches!(item.target, Some(Target::Path(_)));
        let hint = match self.picture() {
            Some(picture) if picture.items.iter().any(is_group) => {
                "Click a box to select it, or a heading to zoom in"
            }
            _ => "Click a box to select it",
        };
        steps.push(when(names.is_empty(), || span("hint clipped", hint)));
        block("crumbs", steps)
    }

    pub(super) fn footer(&self, context: &Context<Self>) -> Html {
        let props = context.props();
        let (dispatch, picture) = (
            &props.screen.dispatch,
            self.picture().filter(|picture| !picture.items.is_empty()),
        );
        let mut tools = vec![props.tools.clone()];
        if let PictureKind::Graph {
            around,
            ref revealed,
            ..
        } = props.kind
        {
            tools.extend(
                (!revealed.is_empty())
                    .then(|| button("Close chains").sends(dispatch, ViewChange::CloseChains)),
            );
            let near = button("Around selection")
                .title("Show only the selection's neighbourhood")
                .pressed(around);
            let can = |ability: fn(&Picture) -> bool| picture.is_some_and(ability);
            tools.extend([
                near.sends(dispatch, ViewChange::Around(!around)),
                button("Fewer")
                    .enabled(can(|picture| picture.can_shrink))
                    .sends(dispatch, ViewChange::Detail(-1)),
                button("More")
                    .enabled(can(|picture| picture.can_grow))
                    .sends(dispatch, ViewChange::Detail(1)),
                button("Fit").calls(context.link().callback(|_| Message::Fit)),
            ]);
        }
        let footer = Footer {
            caption: picture.map_or("", |picture| &picture.caption),
            is_estimate: picture.is_some_and(|picture| picture.is_estimate),
            tools,
            colouring: picture.and_then(|picture| picture.colouring),
            save: picture
                .and(self.query(props))
                .map(|query| sender(dispatch, saving(query, props.label))),
        };
        footer.view(dispatch)
    }
}
