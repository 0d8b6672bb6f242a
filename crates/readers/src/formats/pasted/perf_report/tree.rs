//! The tree under a row. The trees repeat each other, so each gives only what its own function calls: the first steps of
//! the branch that starts with that function's name.

use super::row::hundredths;

/// A call of a row's function, with its share of the whole.
pub(super) struct Step {
    pub callee: String,
    pub cost: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Elsewhere,
    /// Just below the function's own name, which has this cost.
    BelowOwnName(i64),
    /// Among the branches that start in this column, and those below them.
    AmongCallees(usize),
}

pub(super) struct Tree {
    name: String,
    inclusive: i64,
    /// Where the outermost branches start.
    top_column: Option<usize>,
    position: Position,
}

pub(super) fn starts_tree(text: &str) -> bool {
    let text = text.trim_ascii_start();
    text.starts_with('|') || text.starts_with("--") && !text.starts_with("----")
}

impl Tree {
    pub fn under(name: String, inclusive: i64) -> Self {
        Self {
            name,
            inclusive,
            top_column: None,
            position: Position::Elsewhere,
        }
    }

    pub fn take(&mut self, text: &str) -> Option<Step> {
        let content = text.trim_start_matches([' ', '|']);
        let column = text.len() - content.len();
        let step = |callee: &str, cost| {
            Some(Step {
                callee: callee.into(),
                cost,
            })
        };
        // An only branch has no percentage, and has a dash where the others have a bar.
        let (column, cost, name) = if let Some(name) = content.strip_prefix("---") {
            (column + 1, self.inclusive, name)
        } else if let Some((share, name)) = content
            .strip_prefix("--")
            .and_then(|rest| rest.split_once("--"))
        {
            (column, hundredths(share.trim_ascii())?, name)
        } else if let Position::BelowOwnName(cost) = self.position
            && !content.is_empty()
        {
            self.position = Position::Elsewhere;
            return step(content, cost);
        } else {
            return None;
        };
        let name = name.trim_ascii();
        if column <= *self.top_column.get_or_insert(column) {
            self.position = if same_symbol(name, &self.name) {
                Position::BelowOwnName(cost)
            } else {
                Position::Elsewhere
            };
            return None;
        }
        if let Position::BelowOwnName(_) = self.position {
            self.position = Position::AmongCallees(column);
        }
        step(name, cost).filter(|_| self.position == Position::AmongCallees(column))
    }
}

fn same_symbol(a: &str, b: &str) -> bool {
    symbol_key(a) == symbol_key(b)
}

/// A row fills an address up with zeros, and a tree does not.
pub(super) fn symbol_key(name: &str) -> &str {
    let name = name.trim_end_matches(" (inlined)");
    name.strip_prefix("0x")
        .map_or(name, |digits| digits.trim_start_matches('0'))
}
