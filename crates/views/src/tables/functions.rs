//! The main table: functions, or groups of them.

use super::extras::{Extra, ExtraKind};
use super::fields::{FigureKind, by, field, figure, number, optional, text, wanted, with_priority};
use super::{Field, Sheet, Value};
use crate::change::Figure;
use crate::groups;
use crate::scene::Scene;
use profscope_core::analysis::{Accuracy, GroupCost, Node};
use profscope_core::profile::{FunctionId, FunctionKind, PathId};
use profscope_protocol::{Badge, ColumnKind, Grouping, Priority, Row, Tone, Within};

fn note(scene: &Scene, has_rows: bool) -> String {
    if has_rows || !scene.matches.is_active() {
        ""
    } else {
        "No function matches the filter."
    }
    .into()
}

#[inline(never)]
fn any_node(scene: &Scene, has: impl Fn(&Node) -> bool) -> bool {
    scene
        .graphs()
        .any(|graph| graph.nodes.iter().any(|node| node.present && has(node)))
}

#[inline(never)]
pub(super) fn functions<'a>(
    scene: &'a Scene<'a>,
    within: Option<(Grouping, Within)>,
    extras: &[String],
    find: Option<u32>,
) -> Sheet<'a> {
    let data = scene.data;
    let within = within.map(|(grouping, within)| {
        let groups = scene.groups(grouping);
        let group = groups.number(scene, within);
        (groups, group)
    });
    let is_listed = |&id: &FunctionId| {
        within
            .as_ref()
            .is_none_or(|(groups, group)| groups.of(id) == *group)
    };
    let keys: Vec<_> = scene.functions().filter(is_listed).map(|id| id.0).collect();
    let any_function = |has: &dyn Fn(&profscope_core::profile::Function) -> bool| {
        data.profile.functions.iter().any(has)
    };
    let has_loops = any_function(&|function| function.kind == FunctionKind::Loop);

    let name = (
        "name",
        if has_loops {
            "Loop or function"
        } else {
            "Function"
        },
        "Its name; hover over it for the whole name",
    );
    // A comparison has no room for a column of places.
    let has_place_column = scene.before.is_none();
    let mut fields = vec![text(name, ColumnKind::Name, |id| {
        Value::Function(FunctionId(id))
    })];
    // A loop's name is its place.
    if has_place_column
        && !has_loops
        && any_function(&|function| {
            function.file != PathId::UNKNOWN || function.object != PathId::UNKNOWN
        })
    {
        let heading = (
            "place",
            "Place",
            "Its source file, or else its library or executable",
        );
        let place = text(heading, ColumnKind::Text, |id| Value::Place(FunctionId(id)));
        fields.push(with_priority(Priority::OnRequest, place));
    }
    if any_function(&|function| {
        function.application != PathId::UNKNOWN && function.application != function.object
    }) {
        fields.push(optional(text(
            ("application", "Application", "The program that was running"),
            ColumnKind::Text,
            |id| {
                let application = data.function(FunctionId(id)).application;
                Value::Text(
                    data.short_path(application).into(),
                    data.path(application).into(),
                )
            },
        )));
    }
    let self_cost = (
        "self",
        "Self",
        if has_loops {
            "Cost of the loop's body and what it calls, without inner loops"
        } else {
            "Cost of its own code, without what it calls"
        },
    );
    fields.extend(figure(scene, self_cost, FigureKind::SelfCost, |id| {
        scene.self_change(FunctionId(id))
    }));
    let has_inclusive = any_node(scene, |node| node.inclusive.is_some());
    if has_inclusive {
        let heading = (
            "inclusive",
            "Inclusive",
            "Its own cost and that of all it calls, each counted once. ≈ is an estimate, ≥ a lower bound",
        );
        fields.extend(
            figure(scene, heading, FigureKind::Inclusive, |id| {
                scene.inclusive_change(FunctionId(id))
            })
            .into_iter()
            .map(wanted),
        );
    }
    let has_calls = any_node(scene, |node| node.calls.is_some());
    if has_calls {
        let heading = if has_loops {
            ("calls", "Entries", "How often the loop was entered")
        } else {
            (
                "calls",
                "Calls",
                "How often it was called, recursive calls included",
            )
        };
        let calls = |id| scene.calls_change(FunctionId(id));
        fields.extend(
            figure(scene, heading, FigureKind::Calls, calls)
                .into_iter()
                .map(wanted),
        );
    }
    if scene.before.is_none() {
        if has_loops {
            fields.extend(loop_fields(scene));
        } else if has_inclusive && has_calls && extras.is_empty() {
            fields.push(optional(field(
                ("per-call", "Per call", "Inclusive cost divided by calls"),
                ColumnKind::Number,
                scene.scale,
                |id| {
                    let node = scene.graph.node(FunctionId(id));
                    Value::mean(
                        node.inclusive,
                        node.calls,
                        node.accuracy.max(node.calls_accuracy),
                    )
                },
            )));
        }
        fields.extend(Extra::chosen(scene, extras).map(|extra| extra_field(scene, extra)));
    }

    let row = |id| Row {
        function: Some(id),
        badges: scene.badges(FunctionId(id)),
        ..Row::default()
    };
    let is_costless = scene.graphs().all(|graph| graph.total == 0);
    Sheet {
        note: note(
            scene,
            keys.iter().any(|&id| scene.matches.passes(FunctionId(id))),
        ),
        is_listed: scene
            .matches
            .is_active()
            .then(|| Box::new(|id| scene.matches.passes(FunctionId(id))) as _),
        keys,
        fields,
        row: Some(Box::new(row)),
        // Of functions that did not change themselves, those whose callees did come first.
        tie_break: scene
            .before
            .map(|_| Box::new(|id| Value::Difference(scene.inclusive_change(FunctionId(id)))) as _),
        sort: by(if is_costless && has_calls {
            "calls"
        } else {
            "self"
        }),
        found: find.and_then(|id| scene.function(id)).map(|id| id.0),
        within: within.map(|(groups, group)| groups.described(scene, group)),
        ..Sheet::default()
    }
}

fn loop_fields<'a>(scene: &'a Scene<'a>) -> [Field<'a>; 3] {
    let iterations = std::rc::Rc::new(
        scene
            .data
            .profile
            .iterations(&scene.projection.runs.after.parts),
    );
    let of = move |id| iterations.get(&FunctionId(id)).copied();
    let also_of = of.clone();
    let inside = |id| {
        let outer: Vec<_> = scene
            .graph
            .callers(FunctionId(id))
            .filter(|_| scene.is_loop(FunctionId(id)))
            .map(|link| scene.name(link.caller))
            .collect();
        Value::Text(outer.join(", "), outer.join(", "))
    };
    [
        number(
            (
                "iterations",
                "Iterations",
                "Passes through the loop's head, over all entries",
            ),
            move |id| Value::count(of(id)),
        ),
        optional(number(
            ("per-entry", "Per entry", "Iterations divided by entries"),
            move |id| {
                Value::mean(
                    also_of(id),
                    scene.graph.node(FunctionId(id)).calls,
                    Accuracy::Exact,
                )
            },
        )),
        optional(text(
            ("inside", "Inside", "The function or loop that encloses it"),
            ColumnKind::Text,
            inside,
        )),
    ]
}

fn extra_field<'a>(scene: &'a Scene<'a>, extra: Extra) -> Field<'a> {
    let heading = (&*extra.key, &*extra.title, &*extra.meaning);
    match &extra.kind {
        ExtraKind::Rate(rate) => {
            let (misses, accesses) = (
                scene.other_costs(&rate.misses),
                scene.other_costs(&rate.accesses),
            );
            number(heading, move |id| {
                let counts = misses[id as usize]
                    .value
                    .zip(accesses[id as usize].value.filter(|&accesses| accesses > 0));
                Value::Share(counts.map(|(misses, accesses)| misses as f64 / accesses as f64))
            })
        }
        ExtraKind::Event { measure, scale } => {
            let costs = scene.other_costs(measure);
            field(heading, ColumnKind::Number, *scale, move |id| {
                Value::Amount(
                    costs[id as usize].value,
                    costs[id as usize].accuracy,
                    Tone::Hot,
                )
            })
        }
    }
}

pub(super) fn groups<'a>(scene: &'a Scene<'a>, grouping: Grouping, find: Option<u32>) -> Sheet<'a> {
    let groups = scene.groups(grouping);
    let mut members = vec![0; groups.count];
    let mut is_found = vec![false; groups.count];
    for id in scene.functions() {
        members[groups.of(id) as usize] += 1;
        is_found[groups.of(id) as usize] |= scene.matches.passes(id);
    }
    let keys: Vec<_> = (0..groups.count as u32)
        .filter(|&group| members[group as usize] > 0)
        .collect();
    let has = |figure: fn(&GroupCost) -> Option<i64>| {
        groups
            .costs(scene)
            .iter()
            .flat_map(|(_, costs)| costs)
            .any(|cost| figure(cost).is_some())
    };
    let change = |figure: fn(&GroupCost) -> Figure| {
        let groups = groups.clone();
        move |group: u32| {
            let in_run = |_, costs: &Vec<GroupCost>| {
                Some(&costs[group as usize])
                    .filter(|cost| cost.members > 0)
                    .map(figure)
            };
            scene.change_of(groups.costs(scene).map(in_run).into())
        }
    };
    let named = groups.clone();
    let mut fields = vec![
        text(
            (
                "name",
                groups::title(grouping),
                "Click a row to see its functions",
            ),
            ColumnKind::Name,
            move |group| {
                let (short, whole) = named.names(scene, group);
                Value::Group {
                    short,
                    whole,
                    hue: named.hue(scene, group),
                }
            },
        ),
        optional(number(
            ("functions", "Functions", "How many functions it has"),
            move |group| Value::count(Some(members[group as usize])),
        )),
    ];
    fields.extend(figure(
        scene,
        ("self", "Self", "The self costs of its functions"),
        FigureKind::SelfCost,
        change(|cost| Figure::new(cost.self_cost, cost.self_accuracy)),
    ));
    if has(|cost| cost.inclusive) {
        let heading = (
            "inclusive",
            "Inclusive",
            "The cost while any of its functions is running or calling, counted once",
        );
        fields.extend(
            figure(
                scene,
                heading,
                FigureKind::Inclusive,
                change(|cost| Figure::new(cost.inclusive, cost.accuracy)),
            )
            .into_iter()
            .map(wanted),
        );
    }
    if has(|cost| cost.calls) {
        let calls = figure(
            scene,
            ("calls", "Calls", "Calls from outside the group"),
            FigureKind::Calls,
            change(|cost| Figure::new(cost.calls, cost.calls_accuracy)),
        );
        fields.extend(calls.into_iter().map(wanted));
    }
    Sheet {
        note: note(scene, is_found.contains(&true)),
        is_listed: Some(Box::new(move |group| is_found[group as usize])),
        keys,
        fields,
        sort: by("self"),
        found: find
            .and_then(|id| scene.function(id))
            .map(|id| groups.of(id)),
        row: Some(Box::new(move |group| {
            let runtime = || Badge {
                text: "runtime".into(),
                meaning: "It comes with the language or the system".into(),
            };
            Row {
                group: Some(groups.described(scene, group)),
                badges: groups
                    .is_runtime(scene, group)
                    .then(runtime)
                    .into_iter()
                    .collect(),
                ..Row::default()
            }
        })),
        ..Sheet::default()
    }
}
