//! How the page's seven tables differ. The grid follows these rules, and never asks which table it is.

use crate::pane::Pane;
use crate::positions::Ranking;
use crate::view_kinds::TableId;
use crate::view_state::ViewState;

/// What a table's rows have to do with the selected function.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    /// The rows are all functions. The selected one is among them, and moving to a row selects its function.
    AllFunctions,
    /// The rows are the callers or the callees of the selected function.
    Neighbours,
    /// The rows are the lines or the instructions of the selected function.
    Listing,
    /// The rows are lines of any function.
    AllLines,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nesting {
    Flat,
    /// The user can replace the rows by groups, and open one group.
    Groups,
    /// Rows open and close in place.
    Tree,
}

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub pane: Pane,
    pub subject: Subject,
    pub nesting: Nesting,
}

impl Rules {
    pub fn of(table_id: TableId) -> Self {
        let (pane, subject, nesting) = match table_id {
            TableId::Functions => (Pane::Functions, Subject::AllFunctions, Nesting::Groups),
            TableId::Tree => (Pane::Picture, Subject::AllFunctions, Nesting::Tree),
            TableId::Callers | TableId::Callees => {
                (Pane::Details, Subject::Neighbours, Nesting::Flat)
            }
            TableId::Lines | TableId::Instructions => {
                (Pane::Picture, Subject::Listing, Nesting::Flat)
            }
            TableId::CostliestLines => (Pane::Picture, Subject::AllLines, Nesting::Flat),
        };
        Self {
            pane,
            subject,
            nesting,
        }
    }

    /// Whether the table is empty while no function is selected.
    pub fn needs_selection(self) -> bool {
        matches!(self.subject, Subject::Neighbours | Subject::Listing)
    }

    /// Whether the rows are source code, whose rows are less high than those of names.
    pub fn is_code(self) -> bool {
        matches!(self.subject, Subject::Listing | Subject::AllLines)
    }

    /// For a table of all functions: whether this change gives it other rows, so that it scrolls back to the top.
    /// `None` for the other tables, whose rows change exactly when their question does.
    pub fn lists_other_functions(self, old: &ViewState, new: &ViewState) -> Option<bool> {
        let is_arranged_anew = match self.nesting {
            Nesting::Flat => return None,
            Nesting::Groups => (new.grouping, new.within) != (old.grouping, old.within),
            Nesting::Tree => new.bottom_up != old.bottom_up,
        };
        Some(is_arranged_anew || Ranking::of(&new.lens) != Ranking::of(&old.lens))
    }
}
