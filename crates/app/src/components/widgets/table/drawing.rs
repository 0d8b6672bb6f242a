//! The rows of a table, and the bars above and below them.

use super::rules::Subject;
use super::{Message, Props, TableView};
use crate::command::Command;
use crate::components::basics::controls::{block, button, clipped, span, when};
use crate::components::basics::screen_state::ScreenState;
use crate::components::widgets::rows::{RowState, TableRow};
use crate::components::widgets::widths::{Indentation, Layout};
use crate::text::counted;
use crate::view_state::ViewChange;
use profscope_protocol::{Export, Group};
use std::rc::Rc;
use yew::prelude::*;

impl TableView {
    pub(super) fn body(&self, props: &Props, layout: &Rc<Layout>, cursor_id: &str) -> Html {
        let indentation = Indentation::of(&self.table.rows);
        let rows = (self.table.first_row..)
            .zip(&self.table.rows)
            .map(|(index, row)| {
                let is_cursor = self.cursor == Some(index);
                let is_selected = match props.rules().subject {
                    Subject::AllFunctions => row.function.is_some() && row.function == props.screen.selected,
                    Subject::Listing | Subject::AllLines => is_cursor,
                    Subject::Neighbours => false,
                };
                let state = RowState {
                    index,
                    is_selected,
                    id: is_cursor.then(|| cursor_id.into()),
                    indentation,
                };
                html! { <TableRow key={index} table={self.table.clone()} layout={layout.clone()} {state} /> }
            });
        let (height, offset) = (
            self.scroll.height() as i64,
            self.scroll.offset(self.table.first_row) as i64,
        );
        html! {
            <div role="rowgroup" class="body" style={format!("height:{height}px;--offset:{offset}px")}>
                { Html::from_iter(rows) }
            </div>
        }
    }

    pub(super) fn footer(&self, context: &Context<Self>, left_out: usize) -> Html {
        let props = context.props();
        let columns = if self.all_columns {
            "Fewer columns".into()
        } else {
            counted(left_out, "more column")
        };
        let toggle = || {
            button(&columns)
                .class("quiet")
                .calls(context.link().callback(|_| Message::ToggleColumns))
        };
        let (dispatch, query) = (&props.screen.dispatch, props.query());
        let save = Command::Save(
            Export::Csv(query.clone()),
            format!("{}.csv", props.table_id.key()),
        );
        let items = vec![
            span(
                "hint",
                if self.table.row_count == 0 {
                    ""
                } else {
                    &self.table.note
                },
            ),
            when(self.table.start_up_frames > 0, || {
                let is_on = props.screen.view_state.with_start_up;
                let frames = button(&counted(
                    self.table.start_up_frames as usize,
                    "start-up frame",
                ))
                .class("quiet")
                .pressed(is_on);
                frames
                    .title("List the frames that only lead to the program")
                    .sends(dispatch, ViewChange::StartUp(!is_on))
            }),
            when(left_out > 0 || self.all_columns, toggle),
            button("Copy")
                .class("quiet")
                .title("Copy all rows")
                .sends(dispatch, Command::CopyTable(query)),
            button("CSV")
                .class("quiet")
                .title("Download all rows")
                .sends(dispatch, save),
        ];
        block("table-foot", items)
    }
}

/// The way back from a group that was drilled into, and what can be done with it.
pub(super) fn group_bar(screen: &ScreenState, group: &Group) -> Html {
    let dispatch = &screen.dispatch;
    let action = |text, title: &str, change| {
        button(text)
            .class("quiet action")
            .title(title)
            .sends(dispatch, change)
    };
    let focus = group.focus.map(|focus| {
        action(
            "Focus",
            "Keep only what runs within this group",
            ViewChange::Focus(Some(focus)),
        )
    });
    let hide = group.hide.clone().map(|hidden| {
        action(
            "Hide group",
            "Its cost goes to its callers",
            ViewChange::Hide(hidden),
        )
    });
    let back = button("‹ All groups").class("quiet").sends(
        dispatch,
        ViewChange::Group(screen.view_state.grouping, None),
    );
    let actions = block("actions", [focus, hide].into_iter().flatten().collect());
    block(
        "crumbs",
        vec![back, clipped("current", &group.name), actions],
    )
}
