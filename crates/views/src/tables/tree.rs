//! The call tree: the roots, and the children of each open row below it. A row's id is the index of its line.

use super::columns::{ColumnId, Field, FigureKind};
use super::sheet::{Empty, Sheet, Sorting, Surroundings};
use super::value::Value;
use crate::figures::badges;
use crate::figures::change::Change;
use crate::figures::forest::{CallNode, Forest, NO_CALL_COSTS};
use crate::figures::scene::Scene;
use crate::figures::start_up::start_up_paths;
use hashbrown::HashSet;
use profscope_model::profile::FunctionId;
use profscope_protocol::{ColumnKind, Key, Row, TableQuery};
use std::rc::Rc;

/// The hot path is opened as far as it has this share of the whole.
const LEAST_ON_HOT_PATH: f64 = 0.1;
const DEEPEST_HOT_PATH: u32 = 60;
/// Under a filter, the rows that lead to matches are opened, the costliest first, until this many are open.
const MOST_OPENED_FOR_FILTER: usize = 200;

pub(super) struct Request<'q> {
    pub bottom_up: bool,
    /// The paths of the open rows. With `None`, the tree chooses which rows to open.
    pub open: Option<&'q [Vec<Key>]>,
    pub with_start_up: bool,
}

struct Line {
    node: CallNode,
    /// Its caller, which may be a start-up frame without a row.
    parent: Option<u32>,
    depth: u32,
    is_open: bool,
    /// Whether this row or one above it matches the filter. If so, all of its children are listed.
    is_within_match: bool,
    /// Whether this row and each row above it is the costliest among its siblings.
    is_on_hot_path: bool,
}

type NodeTest<'a> = Box<dyn Fn(&CallNode) -> bool + 'a>;

struct TreeSheet<'a> {
    scene: &'a Scene<'a>,
    forest: Forest<'a>,
    bottom_up: bool,
    /// Tests whether a node is a match or leads to one, and so is listed. `None` without a filter.
    leads_to_match: Option<NodeTest<'a>>,
    /// The tree's nodes. The children of a line are made only when it is opened.
    lines: Vec<Line>,
    /// The lines that are rows, from the top down.
    row_ids: Vec<u32>,
    /// The paths of the rows that the tree chose to open.
    opened: Vec<Vec<FunctionId>>,
    /// The paths to the last frame of each run of start-up frames.
    start_up: Vec<Vec<FunctionId>>,
    sought: Option<FunctionId>,
}

pub(super) fn sheet<'a>(
    scene: &'a Scene<'a>,
    request: &Request,
    query: &TableQuery,
) -> Box<dyn Sheet + 'a> {
    let bottom_up = request.bottom_up;
    let Some(forest) = Forest::new(scene, bottom_up) else {
        return Box::new(Empty(NO_CALL_COSTS));
    };
    let leads_to_match = leads_to_match(scene, &forest, bottom_up);
    let mut tree = TreeSheet {
        start_up: if bottom_up {
            Vec::new()
        } else {
            start_up_paths(scene, &forest)
        },
        sought: query.find.and_then(|id| scene.function(id)),
        scene,
        forest,
        bottom_up,
        leads_to_match,
        lines: Vec::new(),
        row_ids: Vec::new(),
        opened: Vec::new(),
    };
    tree.list_rows(request, Sorting::of(&tree, query.sort.as_ref()).as_ref());
    Box::new(tree)
}

/// `None` without a filter.
fn leads_to_match<'a>(scene: &'a Scene, forest: &Forest, bottom_up: bool) -> Option<NodeTest<'a>> {
    scene.matches.is_active().then(|| -> NodeTest {
        if bottom_up {
            Box::new(|node| scene.matches.finds(node.function))
        } else {
            Box::new(forest.leads_to(&|id| scene.matches.finds(id)))
        }
    })
}

/// The hottest path on from `from`, among the rows that the tree lists. Under a filter it leads to a match first, and
/// goes no further than `from` if there is none.
pub(crate) fn hottest_path(scene: &Scene, bottom_up: bool, from: &[FunctionId]) -> Vec<FunctionId> {
    let Some(forest) = Forest::new(scene, bottom_up) else {
        return Vec::new();
    };
    let mut nodes = forest.follow(from);
    if let Some(leads_to_match) = leads_to_match(scene, &forest, bottom_up) {
        let is_match = |node: &CallNode| scene.matches.finds(node.function);
        let mut has_match = nodes.iter().any(is_match);
        while !has_match {
            let mut children = forest.children(nodes.last()).into_iter();
            let Some(child) = children.find(&leads_to_match) else {
                return nodes.iter().map(|node| node.function).collect();
            };
            has_match = is_match(&child);
            nodes.push(child);
        }
    }
    let start: Vec<_> = nodes.iter().map(|node| node.function).collect();
    forest.hottest_path(&start)
}

impl TreeSheet<'_> {
    fn line(&self, row_id: u32) -> &Line {
        &self.lines[row_id as usize]
    }

    /// The functions from the root down to this line.
    fn path(&self, row_id: u32) -> Vec<FunctionId> {
        let row_ids = std::iter::successors(Some(row_id), |&row_id| self.line(row_id).parent);
        let mut path: Vec<_> = row_ids
            .map(|row_id| self.line(row_id).node.function)
            .collect();
        path.reverse();
        path
    }

    /// Walks down the open rows, with each row's children in order.
    fn list_rows(&mut self, request: &Request, sorting: Option<&Sorting>) {
        let last_first = |tree: &Self, row_ids: Vec<u32>| {
            let sorted = sorting.map(|sorting| sorting.sorted(tree.scene, tree, &row_ids));
            sorted.unwrap_or(row_ids).into_iter().rev()
        };
        let chosen: Option<HashSet<_>> = request.open.map(|open| {
            let paths = open
                .iter()
                .map(|row_ids| (row_ids.len(), self.scene.path(row_ids)));
            // `Scene::path` stops at the first unknown key. What is left names a row that the user did not open, so it
            // is dropped.
            paths
                .filter_map(|(length, path)| (path.len() == length).then_some(path))
                .collect()
        });
        let whole: f64 = if self.bottom_up {
            0.0
        } else {
            self.forest.children(None).iter().map(CallNode::size).sum()
        };
        let top_rows = if request.with_start_up {
            self.grow(None, 0)
        } else {
            self.rows_below_start_up()
        };
        let mut waiting: Vec<_> = last_first(self, top_rows).collect();
        while let Some(row_id) = waiting.pop() {
            self.row_ids.push(row_id);
            let is_open = match &chosen {
                Some(chosen) => !chosen.is_empty() && chosen.contains(&self.path(row_id)),
                None => self.opens_by_itself(self.line(row_id), whole),
            };
            if is_open {
                if chosen.is_none() {
                    self.opened.push(self.path(row_id));
                }
                self.lines[row_id as usize].is_open = true;
                let children = self.grow(Some(row_id), self.line(row_id).depth + 1);
                waiting.extend(last_first(self, children));
            }
        }
    }

    /// Whether a row starts open when the user has chosen none. `whole` is the size of all roots together.
    fn opens_by_itself(&self, line: &Line, whole: f64) -> bool {
        if self.bottom_up {
            return false;
        }
        if self.scene.matches.is_active() {
            return !line.is_within_match && self.opened.len() < MOST_OPENED_FOR_FILTER;
        }
        let is_hot = |child: &CallNode| child.size() >= LEAST_ON_HOT_PATH * whole;
        let has_hot_child = || {
            self.forest
                .children(Some(&line.node))
                .first()
                .is_some_and(is_hot)
        };
        line.is_on_hot_path && line.depth < DEEPEST_HOT_PATH && (line.depth == 0 || has_hot_child())
    }

    /// Adds the lines below `parent` or at the top, and gives their row ids with the costliest first.
    fn grow(&mut self, parent: Option<u32>, depth: u32) -> Vec<u32> {
        let above = parent.map(|parent| self.line(parent));
        let is_within_match = above.is_some_and(|line| line.is_within_match);
        let is_on_hot_path = above.is_none_or(|line| line.is_on_hot_path);
        let mut children = self.forest.children(above.map(|line| &line.node));
        if let Some(leads_to_match) = self.leads_to_match.as_ref().filter(|_| !is_within_match) {
            children.retain(leads_to_match);
        }
        let first = self.lines.len() as u32;
        self.lines
            .extend(children.into_iter().enumerate().map(|(rank, node)| Line {
                is_within_match: is_within_match || self.scene.matches.finds(node.function),
                is_on_hot_path: is_on_hot_path && rank == 0,
                node,
                parent,
                depth,
                is_open: false,
            }));
        (first..self.lines.len() as u32).collect()
    }

    /// The roots, with each start-up frame among them replaced by its children.
    fn rows_below_start_up(&mut self) -> Vec<u32> {
        let (mut top, mut waiting) = (Vec::new(), self.grow(None, 0));
        while let Some(row_id) = waiting.pop() {
            let path = self.path(row_id);
            if !self.line(row_id).is_within_match
                && self.start_up.iter().any(|frames| frames.starts_with(&path))
            {
                waiting.extend(self.grow(Some(row_id), 0));
            } else {
                top.push(row_id);
            }
        }
        top.reverse();
        top
    }

    fn share_of_parent(&self, line: &Line) -> Option<f64> {
        let parent = line.parent.filter(|_| line.depth > 0);
        let whole = parent.map_or(self.scene.graph.total, |parent| {
            self.line(parent).node.cost()
        });
        (whole != 0).then(|| line.node.cost() as f64 / whole as f64)
    }

    /// What the node's children leave of its cost.
    fn self_cost(&self, node: &CallNode) -> Change {
        let children = self.forest.children(Some(node));
        let rest = children
            .iter()
            .fold(node.cost(), |rest, child| rest.saturating_sub(child.cost()));
        let accuracy = children
            .iter()
            .map(CallNode::accuracy)
            .fold(node.accuracy(), Ord::max);
        Change {
            after: Some(rest),
            accuracy,
            ..Change::default()
        }
    }
}

impl Sheet for TreeSheet<'_> {
    fn fields(&self) -> Vec<Field> {
        let scene = self.scene;
        let name = |meaning| Field::new(ColumnId::Name, ColumnKind::Name, "Function", meaning);
        let cost = |kind, meaning| Field::of_figure(scene, ColumnId::Cost, kind, "Cost", meaning);
        let mut fields = Vec::new();
        if self.bottom_up {
            fields.push(name("Each function, with its callers below it"));
            fields.extend(cost(
                FigureKind::SelfCost,
                "The self cost of the top function that came by this path",
            ));
        } else {
            fields.push(name("Each function, with its callees below it"));
            fields.extend(cost(
                FigureKind::Inclusive,
                "The inclusive cost on this path",
            ));
        }
        if scene.before.is_none() {
            let meaning = "Its share of the row that it stands under";
            fields.push(
                Field::new(ColumnId::OfParent, ColumnKind::Number, "Of parent", meaning)
                    .at_most_wanted(),
            );
        }
        if scene.before.is_none() && !self.bottom_up {
            let meaning = "The cost of its own code on this path";
            let self_cost = Field::of_figure(
                scene,
                ColumnId::SelfCost,
                FigureKind::SelfCost,
                "Self",
                meaning,
            );
            fields.extend(self_cost.into_iter().map(Field::optional));
        }
        fields
    }

    fn keys(&self) -> Vec<u32> {
        self.row_ids.clone()
    }

    fn value(&self, row_id: u32, column: ColumnId) -> Value {
        let line = self.line(row_id);
        match column {
            ColumnId::Name => Value::Function(line.node.function),
            ColumnId::Cost => Value::Figure(line.node.change(self.scene)),
            ColumnId::OfParent => Value::Share(self.share_of_parent(line)),
            ColumnId::SelfCost => Value::Figure(self.self_cost(&line.node)),
            _ => Value::Blank,
        }
    }

    fn row(&self, row_id: u32) -> Row {
        let line = self.line(row_id);
        let has_children = !self.forest.children(Some(&line.node)).is_empty();
        Row {
            function: Some(self.scene.key(line.node.function)),
            path: self.scene.keys(&self.path(row_id)),
            depth: line.depth,
            expanded: has_children.then_some(line.is_open),
            badges: badges::of_function(self.scene, line.node.function),
            ..Row::default()
        }
    }

    fn surroundings(&self) -> Surroundings {
        let note = if self.row_ids.is_empty() && self.scene.matches.is_active() {
            "No function with a cost matches the filter."
        } else if self.scene.graph.stacks.is_none() {
            "≈ marks an estimate: the file holds calls, not whole stacks."
        } else {
            ""
        };
        Surroundings {
            found: self
                .row_ids
                .iter()
                .copied()
                .find(|&row_id| Some(self.line(row_id).node.function) == self.sought),
            opened: self
                .opened
                .iter()
                .map(|path| self.scene.keys(path))
                .collect(),
            start_up_frames: self.start_up.iter().map(Vec::len).sum(),
            note: note.into(),
            ..Surroundings::default()
        }
    }

    fn usual_sort(&self) -> Option<ColumnId> {
        Some(ColumnId::Cost)
    }

    /// Siblings were sorted as the rows were listed.
    fn order(&self, _: &Scene, _: Option<&Sorting>) -> Rc<Vec<u32>> {
        Rc::new(self.keys())
    }
}
