//! The call tree: the roots, and the children of each open row below it.

use super::fields::{FigureKind, by, figure, number, optional, text, wanted};
use super::{Field, Sheet, Value, value};
use crate::change::Change;
use crate::forest::{CallNode, Forest, NO_CALL_COSTS};
use crate::scene::Scene;
use crate::start_up::start_up_paths;
use hashbrown::HashSet;
use profscope_protocol::{ColumnKind, Row, TableQuery};
use std::cell::RefCell;
use std::rc::Rc;

/// The hot path is opened as far as it has this share of the whole.
const LEAST_ON_HOT_PATH: f64 = 0.1;
const DEEPEST_HOT_PATH: u32 = 60;
/// The ways to what a filter finds are opened, the costliest first, until this many rows are open.
const MOST_OPENED_FOR_FILTER: usize = 200;

pub(super) struct Request<'q> {
    pub bottom_up: bool,
    /// `None` leaves the choice to the tree.
    pub open: Option<&'q [Vec<u32>]>,
    pub with_start_up: bool,
}

struct Line {
    call_node: CallNode,
    /// Its caller, which may be a start-up frame without a row.
    parent: Option<u32>,
    depth: u32,
    is_open: bool,
    /// It or a row above it matches the filter, so that all of its children are listed.
    is_within_match: bool,
    /// It and each row above it is the costliest among its siblings.
    is_on_hot_path: bool,
}

type Lines = Rc<RefCell<Vec<Line>>>;
type TwigTest<'a> = Box<dyn Fn(&CallNode) -> bool + 'a>;

fn path(lines: &[Line], key: u32) -> Vec<u32> {
    let keys = std::iter::successors(Some(key), |&key| lines[key as usize].parent);
    let mut path: Vec<_> = keys
        .map(|key| lines[key as usize].call_node.function.0)
        .collect();
    path.reverse();
    path
}

/// Makes the lines of the tree as they are needed.
struct Grower<'a> {
    scene: &'a Scene<'a>,
    forest: Rc<Forest<'a>>,
    lines: Lines,
    /// Under a filter: whether a node is listed although no match is above it.
    leads_to_match: Option<TwigTest<'a>>,
}

impl Grower<'_> {
    /// Adds the lines below `parent` or at the top, and gives them with the costliest first.
    fn grow(&self, parent: Option<u32>, depth: u32) -> Vec<u32> {
        let mut lines = self.lines.borrow_mut();
        let above = parent.map(|parent| &lines[parent as usize]);
        let (is_within_match, is_on_hot_path) = above.map_or((false, true), |line| {
            (line.is_within_match, line.is_on_hot_path)
        });
        let mut children = self.forest.children(above.map(|line| &line.call_node));
        if let Some(leads_to_match) = self.leads_to_match.as_ref().filter(|_| !is_within_match) {
            children.retain(leads_to_match);
        }
        let first = lines.len() as u32;
        lines.extend(
            children
                .into_iter()
                .enumerate()
                .map(|(rank, call_node)| Line {
                    is_within_match: is_within_match
                        || self.scene.matches.finds(call_node.function),
                    is_on_hot_path: is_on_hot_path && rank == 0,
                    call_node,
                    parent,
                    depth,
                    is_open: false,
                }),
        );
        (first..lines.len() as u32).collect()
    }

    /// The top rows: the roots, with each start-up frame among them replaced by its children.
    fn top_rows(&self, start_up: &[Vec<u32>]) -> Vec<u32> {
        let (mut top, mut waiting) = (Vec::new(), self.grow(None, 0));
        while let Some(key) = waiting.pop() {
            let path = path(&self.lines.borrow(), key);
            let is_match = self.lines.borrow()[key as usize].is_within_match;
            if !is_match && start_up.iter().any(|frames| frames.starts_with(&path)) {
                waiting.extend(self.grow(Some(key), 0));
            } else {
                top.push(key);
            }
        }
        top.reverse();
        top
    }
}

pub(super) fn sheet<'a>(scene: &'a Scene<'a>, request: &Request, query: &TableQuery) -> Sheet<'a> {
    let bottom_up = request.bottom_up;
    let Some(forest) = Forest::new(scene, bottom_up).map(Rc::new) else {
        return Sheet::with_note(NO_CALL_COSTS);
    };
    let lines = Lines::default();
    let fields = fields(scene, &forest, &lines, bottom_up);
    let sort = query
        .sort
        .clone()
        .filter(|sort| fields.iter().any(|field| field.column.key == sort.column))
        .or(by("cost"));
    let sorting = sort.as_ref().and_then(|sort| {
        Some((
            fields
                .iter()
                .find(|field| field.column.key == sort.column)?,
            sort.descending,
        ))
    });
    let last_first = |keys: Vec<u32>| {
        let sorted = sorting
            .map(|(field, descending)| value::sorted(scene, &keys, &field.value, descending));
        sorted.unwrap_or(keys).into_iter().rev()
    };
    let leads_to_match = scene
        .matches
        .is_active()
        .then(|| -> Box<dyn Fn(&CallNode) -> bool> {
            if bottom_up {
                Box::new(|call_node| scene.matches.finds(call_node.function))
            } else {
                Box::new(forest.leads_to(&|id| scene.matches.finds(id)))
            }
        });
    let grower = Grower {
        scene,
        forest: forest.clone(),
        lines: lines.clone(),
        leads_to_match,
    };
    let start_up = if bottom_up {
        Vec::new()
    } else {
        start_up_paths(scene, &forest)
    };
    let whole: f64 = if bottom_up {
        0.0
    } else {
        forest.children(None).iter().map(CallNode::size).sum()
    };
    let has_hot_child = |call_node: &CallNode| {
        forest
            .children(Some(call_node))
            .first()
            .is_some_and(|child| child.size() >= LEAST_ON_HOT_PATH * whole)
    };
    let chosen: Option<HashSet<_>> = request.open.map(|open| open.iter().collect());
    let (mut keys, mut opened) = (Vec::new(), Vec::new());
    let mut waiting: Vec<_> = last_first(grower.top_rows(if request.with_start_up {
        &[]
    } else {
        &start_up
    }))
    .collect();
    while let Some(key) = waiting.pop() {
        keys.push(key);
        let (is_open, depth) = {
            let lines = lines.borrow();
            let line = &lines[key as usize];
            let is_open = match &chosen {
                Some(chosen) => !chosen.is_empty() && chosen.contains(&path(&lines, key)),
                None if bottom_up => false,
                None if scene.matches.is_active() => {
                    !line.is_within_match && opened.len() < MOST_OPENED_FOR_FILTER
                }
                None => {
                    line.is_on_hot_path
                        && line.depth < DEEPEST_HOT_PATH
                        && (line.depth == 0 || has_hot_child(&line.call_node))
                }
            };
            (is_open, line.depth)
        };
        if is_open {
            opened.extend(chosen.is_none().then(|| path(&lines.borrow(), key)));
            lines.borrow_mut()[key as usize].is_open = true;
            waiting.extend(last_first(grower.grow(Some(key), depth + 1)));
        }
    }
    let sought = query.find.and_then(|id| scene.function(id));
    let found = keys
        .iter()
        .copied()
        .find(|&key| Some(lines.borrow()[key as usize].call_node.function) == sought);
    let note = if keys.is_empty() && scene.matches.is_active() {
        "No function with a cost matches the filter."
    } else if scene.graph.stacks.is_none() {
        "≈ marks an estimate: the file holds calls, not whole stacks."
    } else {
        ""
    };
    let row = move |key: u32| {
        let lines = lines.borrow();
        let line = &lines[key as usize];
        let (id, has_children) = (
            line.call_node.function,
            !forest.children(Some(&line.call_node)).is_empty(),
        );
        Row {
            function: Some(id.0),
            path: path(&lines, key),
            depth: line.depth,
            expanded: has_children.then_some(line.is_open),
            badges: scene.badges(id),
            ..Row::default()
        }
    };
    Sheet {
        keys,
        fields,
        row: Some(Box::new(row)),
        sort,
        is_sorted: true,
        found,
        opened,
        start_up_frames: start_up.iter().map(Vec::len).sum(),
        note: note.into(),
        ..Sheet::default()
    }
}

fn fields<'a>(
    scene: &'a Scene<'a>,
    forest: &Rc<Forest<'a>>,
    lines: &Lines,
    bottom_up: bool,
) -> Vec<Field<'a>> {
    fn of_line<T, F: Fn(&Line, &[Line]) -> T>(
        lines: &Lines,
        get: F,
    ) -> impl Fn(u32) -> T + use<T, F> {
        let lines = lines.clone();
        move |key| get(&lines.borrow()[key as usize], &lines.borrow())
    }
    let meaning = if bottom_up {
        "Each function, with its callers below it"
    } else {
        "Each function, with its callees below it"
    };
    let mut fields = vec![text(
        ("name", "Function", meaning),
        ColumnKind::Name,
        of_line(lines, |line, _| Value::Function(line.call_node.function)),
    )];
    let (meaning, kind) = match bottom_up {
        true => (
            "The self cost of the top function that came by this path",
            FigureKind::SelfCost,
        ),
        false => ("The inclusive cost on this path", FigureKind::Inclusive),
    };
    fields.extend(figure(
        scene,
        ("cost", "Cost", meaning),
        kind,
        of_line(lines, |line, _| line.call_node.change(scene)),
    ));
    if scene.before.is_none() {
        let of_parent = of_line(lines, |line, lines| {
            let whole = line
                .parent
                .filter(|_| line.depth > 0)
                .map_or(scene.graph.total, |parent| {
                    lines[parent as usize].call_node.cost()
                });
            Value::Share((whole != 0).then(|| line.call_node.cost() as f64 / whole as f64))
        });
        fields.push(wanted(number(
            (
                "of-parent",
                "Of parent",
                "Its share of the row that it stands under",
            ),
            of_parent,
        )));
    }
    if scene.before.is_none() && !bottom_up {
        let forest = forest.clone();
        let self_cost = of_line(lines, move |line, _| {
            let children = forest.children(Some(&line.call_node));
            let self_cost = children.iter().fold(line.call_node.cost(), |rest, child| {
                rest.saturating_sub(child.cost())
            });
            let accuracy = children
                .iter()
                .map(CallNode::accuracy)
                .fold(line.call_node.accuracy(), Ord::max);
            Change {
                after: Some(self_cost),
                accuracy,
                ..Change::default()
            }
        });
        fields.extend(
            figure(
                scene,
                ("self", "Self", "The cost of its own code on this path"),
                FigureKind::SelfCost,
                self_cost,
            )
            .into_iter()
            .map(optional),
        );
    }
    fields
}
