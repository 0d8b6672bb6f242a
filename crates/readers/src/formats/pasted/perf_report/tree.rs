//! The tree under a row. The trees repeat each other, so each gives only what its own function calls: every step that
//! follows that function's name.

use super::row::hundredths;
use hashbrown::HashSet;

/// A call of a row's function, with its share of the whole.
pub(super) struct Step {
    pub callee: String,
    pub cost: i64,
    pub route: Route,
}

/// What lies between the top of the tree and a step.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Route {
    /// The function's name, once.
    Direct,
    /// That name several times: the function calls itself, or an overload.
    Recursive,
    /// Other names too.
    Indirect,
}

/// A line on the way from the top of the tree to the current one.
struct Node {
    /// The column where the line's branch starts. All lines of an unbranched chain have the column of its first.
    column: usize,
    cost: i64,
    /// The route of the steps directly below this line, if the line names the row's function.
    route: Option<Route>,
    /// The callee's name, if this line was counted as a step.
    counted: Option<String>,
}

pub(super) struct Tree {
    name: String,
    inclusive: i64,
    path: Vec<Node>,
    /// The callees already counted on the current path. A call counts once per stack, however often it recurs there.
    counted: HashSet<String>,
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
            path: Vec::new(),
            counted: HashSet::new(),
        }
    }

    pub fn take(&mut self, text: &str) -> Option<Step> {
        let content = text.trim_start_matches([' ', '|']);
        let column = text.len() - content.len();
        let shared = content
            .strip_prefix("--")
            .and_then(|rest| rest.split_once("--"));
        // An only branch has no percentage, and has a dash where the others have a bar.
        let (column, cost, name) = if let Some(name) = content.strip_prefix("---") {
            self.leave(column + 1);
            (column + 1, self.inclusive, name)
        } else if let Some((share, name)) = shared {
            self.leave(column);
            (column, hundredths(share.trim_ascii())?, name)
        } else {
            let above = self.path.last().filter(|_| !content.is_empty())?;
            (above.column, above.cost, content)
        };
        self.enter(column, cost, name.trim_ascii())
    }

    /// Ends the branches that start in this column or further right.
    fn leave(&mut self, column: usize) {
        while let Some(node) = self.path.pop_if(|node| node.column >= column) {
            if let Some(callee) = node.counted {
                self.counted.remove(&callee);
            }
        }
    }

    fn enter(&mut self, column: usize, cost: i64, name: &str) -> Option<Step> {
        let above = self.path.last().map(|node| node.route);
        let step = above.flatten().filter(|_| self.counted.insert(name.into()));
        let route = match above {
            None => Route::Direct,
            Some(Some(Route::Direct | Route::Recursive)) => Route::Recursive,
            Some(_) => Route::Indirect,
        };
        self.path.push(Node {
            column,
            cost,
            route: same_symbol(name, &self.name).then_some(route),
            counted: step.map(|_| name.into()),
        });
        step.map(|route| Step {
            callee: name.into(),
            cost,
            route,
        })
    }
}

fn same_symbol(a: &str, b: &str) -> bool {
    symbol_key(a) == symbol_key(b)
}

/// Normalises a name for comparison. A row pads an address with zeros and a tree does not.
pub(super) fn symbol_key(name: &str) -> &str {
    let name = name.trim_end_matches(" (inlined)");
    name.strip_prefix("0x")
        .map_or(name, |digits| digits.trim_start_matches('0'))
}
