//! The call tree: the roots, and the children of each open row below it.

use super::fields::{Figure, by, figure, number, optional, text};
use super::{Field, Sheet, Value, value};
use crate::change::Change;
use crate::forest::{Forest, NO_CALL_COSTS, Twig};
use crate::scene::Scene;
use hashbrown::HashSet;
use profscope_protocol::{ColumnKind, Hidden, Row, TableQuery};
use std::cell::RefCell;
use std::rc::Rc;

struct Line {
    twig: Twig,
    parent: Option<u32>,
    is_open: bool,
}

type Lines = Rc<RefCell<Vec<Line>>>;

fn path(lines: &[Line], key: u32) -> Vec<u32> {
    let keys = std::iter::successors(Some(key), |&key| lines[key as usize].parent);
    let mut path: Vec<_> = keys.map(|key| lines[key as usize].twig.function.0).collect();
    path.reverse();
    path
}

pub(super) fn sheet<'a>(scene: &'a Scene<'a>, bottom_up: bool, open: &[Vec<u32>], query: &TableQuery) -> Sheet<'a> {
    let Some(forest) = Forest::new(scene, bottom_up).map(Rc::new) else { return Sheet::with_note(NO_CALL_COSTS) };
    let lines = Lines::default();
    let fields = fields(scene, &forest, &lines, bottom_up);
    let sort =
        query.sort.clone().filter(|sort| fields.iter().any(|field| field.column.key == sort.column)).or(by("cost"));
    let sorting = sort
        .as_ref()
        .and_then(|sort| Some((fields.iter().find(|field| field.column.key == sort.column)?, sort.descending)));
    // Adds a row's children, and gives them with the first to be shown last.
    let grow = |parent: Option<u32>| {
        let mut children = forest.children(parent.map(|parent| lines.borrow()[parent as usize].twig.clone()).as_ref());
        children.retain(|twig| parent.is_some() || !bottom_up || scene.matches.passes(twig.function));
        let first = lines.borrow().len() as u32;
        lines.borrow_mut().extend(children.into_iter().map(|twig| Line { twig, parent, is_open: false }));
        let keys: Vec<_> = (first..lines.borrow().len() as u32).collect();
        sorting
            .map_or(keys.clone(), |(field, descending)| value::sorted(scene, &keys, &field.value, descending))
            .into_iter()
            .rev()
    };
    let open: HashSet<_> = open.iter().collect();
    let (mut keys, mut waiting) = (Vec::new(), grow(None).collect::<Vec<_>>());
    while let Some(key) = waiting.pop() {
        keys.push(key);
        if !open.is_empty() && open.contains(&path(&lines.borrow(), key)) {
            lines.borrow_mut()[key as usize].is_open = true;
            waiting.extend(grow(Some(key)));
        }
    }
    let found = keys.iter().copied().find(|&key| Some(lines.borrow()[key as usize].twig.function.0) == query.find);
    let note = if scene.graph.stacks.is_some() {
        ""
    } else {
        "≈ marks an estimate: the file holds calls, not whole stacks."
    };
    let row = move |key: u32| {
        let lines = lines.borrow();
        let line = &lines[key as usize];
        let (id, has_children) = (line.twig.function, !forest.children(Some(&line.twig)).is_empty());
        let expanded = has_children.then_some(line.is_open);
        Row {
            function: Some(id.0),
            hide: Some(Hidden::Function(id.0)),
            path: path(&lines, key),
            expanded,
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
        note: note.into(),
        ..Sheet::default()
    }
}

fn fields<'a>(scene: &'a Scene<'a>, forest: &Rc<Forest<'a>>, lines: &Lines, bottom_up: bool) -> Vec<Field<'a>> {
    fn of_line<T, F: Fn(&Line, &[Line]) -> T>(lines: &Lines, get: F) -> impl Fn(u32) -> T + use<T, F> {
        let lines = lines.clone();
        move |key| get(&lines.borrow()[key as usize], &lines.borrow())
    }
    let meaning =
        if bottom_up { "Each function, with its callers below it" } else { "Each function, with its callees below it" };
    let mut fields = vec![text(
        ("name", "Function", meaning),
        ColumnKind::Name,
        of_line(lines, |line, _| Value::PlacedFunction(line.twig.function)),
    )];
    let (meaning, kind) = match bottom_up {
        true => ("The self cost of the top function that came by this path", Figure::Own),
        false => ("The inclusive cost on this path", Figure::Inclusive),
    };
    fields.extend(figure(scene, ("cost", "Cost", meaning), kind, of_line(lines, |line, _| line.twig.change(scene))));
    if scene.before.is_none() {
        let of_parent = of_line(lines, |line, lines| {
            let whole = line.parent.map_or(scene.graph.total, |parent| lines[parent as usize].twig.cost());
            Value::Share((whole != 0).then(|| line.twig.cost() as f64 / whole as f64))
        });
        fields.push(number(("of-parent", "Of parent", "Its share of the row that it stands under"), of_parent));
    }
    if scene.before.is_none() && !bottom_up {
        let forest = forest.clone();
        let own = of_line(lines, move |line, _| {
            let children = forest.children(Some(&line.twig));
            let own = children.iter().fold(line.twig.cost(), |rest, child| rest.saturating_sub(child.cost()));
            let accuracy = children.iter().map(Twig::accuracy).fold(line.twig.accuracy(), Ord::max);
            Change { after: Some(own), accuracy, ..Change::default() }
        });
        fields.extend(
            figure(scene, ("self", "Self", "The cost of its own code on this path"), Figure::Own, own)
                .into_iter()
                .map(optional),
        );
    }
    fields
}
