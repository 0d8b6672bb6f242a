//! What keys and clicks do in a table.

use super::{Props, TableView};
use crate::command::Command;
use crate::dom::{around, number_around};
use crate::view_state::{ViewChange, toggle};
use profscope_protocol::{ColumnKind, Focus, Hidden, Row, Sort, Standing};
use yew::MouseEvent;

pub(super) const KEYS: [&str; 9] = [
    "ArrowDown",
    "ArrowUp",
    "PageDown",
    "PageUp",
    "Home",
    "End",
    "ArrowLeft",
    "ArrowRight",
    "Enter",
];

impl TableView {
    fn move_cursor(&mut self, props: &Props, row: u32) {
        // Enter may be pressed before the rows for the filter's last letter arrive. Select the first row when they do.
        if props.holds_selection() && row == 0 && !self.has_wanted_rows(props) {
            (self.cursor, self.select_cursor) = (Some(row), true);
            return self.scroll_to(0.0);
        }
        let Some(last) = self.table.row_count.checked_sub(1) else {
            return;
        };
        self.cursor = Some(row.min(last));
        self.scroll_to(self.scroll.showing(row.min(last)));
        self.select_cursor = props.holds_selection();
        if self.select_cursor {
            self.select_cursor_row(props);
        }
    }

    pub(super) fn press(&mut self, props: &Props, key: &str) -> Option<Command> {
        let (cursor, page) = (self.cursor.unwrap_or(0), self.scroll.page().max(1));
        let row = self.row(cursor);
        let expanded = row.and_then(|row| row.expanded);
        let target = match (key, expanded) {
            ("ArrowLeft" | "Enter", Some(true)) | ("ArrowRight" | "Enter", Some(false)) => {
                return Some(self.toggled(props, row?).into());
            }
            ("x" | "f", _) => return self.narrowing(props, key).map(Command::from),
            ("Enter", _) => return activation(props, row?),
            ("ArrowLeft", _) => {
                let (_, parent) = row?.path.split_last()?;
                self.table.first_row
                    + self
                        .table
                        .rows
                        .iter()
                        .position(|other| other.path == parent)? as u32
            }
            ("ArrowDown", _) | ("ArrowRight", Some(true)) => {
                self.cursor.map_or(0, |cursor| cursor + 1)
            }
            ("ArrowUp", _) => cursor.saturating_sub(1),
            ("PageDown", _) => cursor + page,
            ("PageUp", _) => cursor.saturating_sub(page),
            ("Home", _) => 0,
            ("End", _) => u32::MAX,
            _ => return None,
        };
        self.move_cursor(props, target);
        None
    }

    /// Hides with `x`, or focuses with `f`, what the cursor is on. Without a cursor that is the group that is open.
    fn narrowing(&self, props: &Props, key: &str) -> Option<ViewChange> {
        let row = self.cursor.and_then(|cursor| self.row(cursor));
        let (hide, focus) = match row.and_then(|row| row.function) {
            Some(function) => (
                Some(Hidden::Function(function)),
                Some(Focus::Function(function)),
            ),
            None => {
                let group = row.map_or(self.table.within.as_ref(), |row| row.group.as_ref())?;
                (group.hide.clone(), group.focus)
            }
        };
        if key == "x" {
            hide.map(ViewChange::Hide)
        } else {
            focus.map(|focus| props.screen.view_state.toggling_focus(focus))
        }
    }

    /// Opens a closed row of the tree, or closes an open one.
    fn toggled(&self, props: &Props, row: &Row) -> ViewChange {
        let mut open = props
            .screen
            .view_state
            .expanded
            .clone()
            .unwrap_or_else(|| self.table.opened.clone());
        toggle(&mut open, row.path.clone());
        ViewChange::OpenRows(open)
    }

    pub(super) fn click(&mut self, props: &Props, event: &MouseEvent) -> Option<Command> {
        if let Some(index) = number_around(event, "data-column") {
            let column = self.table.columns.get(index as usize)?;
            let descending = match self
                .table
                .sort
                .as_ref()
                .filter(|sort| sort.column == column.key)
            {
                Some(sort) => !sort.descending,
                None => matches!(
                    column.kind,
                    ColumnKind::Number | ColumnKind::Cost | ColumnKind::Trend
                ),
            };
            return Some(
                ViewChange::Sort(
                    props.table_id,
                    Sort {
                        column: column.key.clone(),
                        descending,
                    },
                )
                .into(),
            );
        }
        let index = number_around(event, "aria-rowindex")?.checked_sub(2)?;
        self.cursor = Some(index);
        let row = self.row(index)?;
        if let (Standing::Folded, Some(function)) =
            (row.standing, row.function.filter(|_| !row.path.is_empty()))
        {
            return Some(Command::VisitAnd(function, ViewChange::Unfold(function)));
        }
        if row.expanded.is_some() && around(event, ".twisty").is_some() {
            return Some(self.toggled(props, row).into());
        }
        if row.expanded.is_some() && event.detail() == 2 {
            let change = self.toggled(props, row);
            return Some(Command::of_double_click(change, self.click_made_step));
        }
        let command = activation(props, row);
        self.click_made_step = row.function != props.screen.view_state.selected;
        command
    }
}

fn activation(props: &Props, row: &Row) -> Option<Command> {
    match (&row.group, row.line) {
        (Some(group), _) => {
            Some(ViewChange::Group(props.screen.view_state.grouping, Some(group.key)).into())
        }
        (None, Some(line)) => row
            .function
            .map(|function| Command::VisitAnd(function, ViewChange::Line(line))),
        (None, None) => row.function.map(Command::Visit),
    }
}
