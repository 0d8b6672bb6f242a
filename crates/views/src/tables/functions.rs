//! The main table: all functions, or those of one group. Where libraries are folded, it lists only own functions, and
//! their self costs include their library calls. A row's id is its function's id.

use super::columns::{ColumnId, Field, FigureKind};
use super::extras::{Extra, ExtraKind};
use super::sheet::{Sheet, Sorting, Surroundings};
use super::value::{self, Value};
use crate::base::kinds::KindTerms;
use crate::base::memo::MemoKey;
use crate::figures::badges;
use crate::figures::change::Figure;
use crate::figures::groups::Groups;
use crate::figures::own_code::cost_with_libraries;
use crate::figures::scene::Scene;
use crate::selection::operands::Operands;
use crate::series::{CostKind, Trends};
use hashbrown::HashMap;
use profscope_analysis::{Accuracy, Charges, Node};
use profscope_model::profile::{Function, FunctionId, PathId};
use profscope_protocol::{
    ColumnKind, Grouping, Key, Priority, Row, SeriesView, Sort, Tone, Within,
};
use std::rc::Rc;

pub(super) const NO_MATCH: &str = "No function matches the filter.";

/// The group whose functions are listed.
struct OpenGroup {
    groups: Rc<Groups>,
    /// `None` if there is no such group, and so no function to list.
    number: Option<u32>,
}

pub(super) struct FunctionSheet<'a> {
    scene: &'a Scene<'a>,
    group: Option<OpenGroup>,
    extras: Vec<Extra>,
    /// The figures for each of `extras`.
    extra_figures: Vec<ExtraFigures>,
    sought: Option<FunctionId>,
    terms: &'static KindTerms,
    iterations: HashMap<FunctionId, i64>,
    has_inclusive: bool,
    has_calls: bool,
    /// Set if libraries are folded.
    charges: Option<Rc<Operands<Charges>>>,
    trends: Option<Trends>,
}

/// The self costs by function that an added column is made of.
enum ExtraFigures {
    Event(Rc<Vec<Figure>>),
    Rate {
        misses: Rc<Vec<Figure>>,
        accesses: Rc<Vec<Figure>>,
    },
}

impl ExtraFigures {
    fn new(scene: &Scene, extra: &Extra) -> Self {
        match &extra.kind {
            ExtraKind::Event { measure, .. } => Self::Event(scene.other_costs(measure)),
            ExtraKind::Rate(rate) => Self::Rate {
                misses: scene.other_costs(&rate.misses),
                accesses: scene.other_costs(&rate.accesses),
            },
        }
    }

    fn value(&self, id: FunctionId) -> Value {
        match self {
            Self::Event(costs) => Value::Amount(
                costs[id.index()].value,
                costs[id.index()].accuracy,
                Tone::Hot,
            ),
            Self::Rate { misses, accesses } => {
                let counts = misses[id.index()]
                    .value
                    .zip(accesses[id.index()].value.filter(|&accesses| accesses > 0));
                Value::Share(counts.map(|(misses, accesses)| misses as f64 / accesses as f64))
            }
        }
    }
}

/// The sorted order is remembered, because scrolling asks for it again and again.
#[derive(PartialEq)]
struct OrderKey {
    group: Option<(Grouping, Option<u32>)>,
    sort: Sort,
    shares: bool,
    /// The order of the runs decides that of their trends.
    series: SeriesView,
}

impl MemoKey for OrderKey {
    type Value = Vec<u32>;
}

impl<'a> FunctionSheet<'a> {
    pub fn new(
        scene: &'a Scene<'a>,
        within: Option<(Grouping, Within)>,
        extras: &[String],
        find: Option<Key>,
        sort: Option<&Sort>,
    ) -> Self {
        let group = within.map(|(grouping, within)| {
            let groups = Groups::of_scene(scene, grouping);
            OpenGroup {
                number: groups.number(scene, within),
                groups,
            }
        });
        let any_node = |has: fn(&Node) -> bool| {
            scene
                .graphs()
                .any(|graph| graph.nodes.iter().any(|node| node.present && has(node)))
        };
        // The added columns are self costs, which would not go with the costs beside them.
        let extras: Vec<_> = Extra::chosen(scene, extras)
            .filter(|_| !scene.lens.own_code.is_folded)
            .collect();
        let figure_of_trends = match sort {
            Some(sort) if sort.column.starts_with(ColumnId::Inclusive.key()) => CostKind::Inclusive,
            _ if scene.lens.own_code.is_folded => CostKind::WithLibraries,
            _ => CostKind::SelfCost,
        };
        let later_run = &scene.projection.operands.after;
        Self {
            scene,
            group,
            extra_figures: extras
                .iter()
                .map(|extra| ExtraFigures::new(scene, extra))
                .collect(),
            extras,
            sought: find.and_then(|id| scene.function(id)),
            terms: KindTerms::of_profile(&scene.data.profile),
            iterations: later_run.profile(scene.data).iterations(&later_run.parts),
            has_inclusive: any_node(|node| node.inclusive.is_some()),
            has_calls: any_node(|node| node.calls.is_some()),
            charges: scene.lens.own_code.is_folded.then(|| scene.charges()),
            trends: Trends::new(scene, figure_of_trends),
        }
    }

    fn any_function(&self, has: impl Fn(&Function) -> bool) -> bool {
        self.scene.data.profile.functions.iter().any(has)
    }

    /// The columns that say which function a row is.
    fn identity_fields(&self) -> Vec<Field> {
        let meaning = "Its name; hover over it for the whole name";
        let mut fields = vec![Field::new(
            ColumnId::Name,
            ColumnKind::Name,
            self.terms.column_title,
            meaning,
        )];
        // A comparison has no room for a column of places.
        let wants_places = self.scene.before.is_none() && !self.terms.is_named_by_place;
        if wants_places
            && self.any_function(|function| {
                function.file != PathId::UNKNOWN || function.object != PathId::UNKNOWN
            })
        {
            let meaning = "Its source file, or else its library or executable";
            fields.push(
                Field::new(ColumnId::Place, ColumnKind::Text, "Place", meaning)
                    .with_priority(Priority::OnRequest),
            );
        }
        if self.any_function(|function| {
            function.application != PathId::UNKNOWN && function.application != function.object
        }) {
            let meaning = "The program that was running";
            fields.push(
                Field::new(
                    ColumnId::Application,
                    ColumnKind::Text,
                    "Application",
                    meaning,
                )
                .optional(),
            );
        }
        fields
    }

    fn figure_fields(&self) -> Vec<Field> {
        let (scene, terms) = (self.scene, self.terms);
        let (title, meaning) = match self.charges {
            Some(_) => (
                "With libraries",
                "Its self cost and that of its library calls, without own functions that those call back",
            ),
            None => ("Self", terms.self_meaning),
        };
        let mut fields = Field::of_figure(
            scene,
            ColumnId::SelfCost,
            FigureKind::SelfCost,
            title,
            meaning,
        );
        fields.extend(self.fields_of_many_runs());
        let mut lesser = Vec::new();
        if self.has_inclusive {
            let meaning = "Its own cost and that of all it calls, each counted once. ≈ is an estimate, ≥ a lower bound";
            lesser.extend(Field::of_figure(
                scene,
                ColumnId::Inclusive,
                FigureKind::Inclusive,
                "Inclusive",
                meaning,
            ));
        }
        if self.has_calls {
            lesser.extend(Field::of_figure(
                scene,
                ColumnId::Calls,
                FigureKind::Calls,
                terms.calls_title,
                terms.calls_meaning,
            ));
        }
        fields.extend(lesser.into_iter().map(Field::at_most_wanted));
        fields
    }

    fn fields_of_many_runs(&self) -> Vec<Field> {
        let spread = self.scene.medians.map(|_| {
            let meaning =
                "The size that a change of the self cost must exceed to be more than chance";
            Field::new(ColumnId::Spread, ColumnKind::Number, "Spread", meaning)
                .in_scale(self.scene.scale.compact())
        });
        let trend = self.trends.as_ref().map(|trends| {
            let cost = match trends.figure() {
                CostKind::SelfCost => "self cost",
                CostKind::Inclusive => "inclusive cost",
                CostKind::WithLibraries => "cost with libraries",
            };
            let meaning = format!("Its {cost} in each run, from 0 up. It sorts by the growth from the first runs to the last");
            Field::new(ColumnId::Trend, ColumnKind::Trend, "All runs", &meaning)
        });
        spread
            .into_iter()
            .chain(trend)
            .map(Field::at_most_wanted)
            .collect()
    }

    /// The columns that a comparison has no room for.
    fn fields_of_one_run(&self) -> Vec<Field> {
        let mut fields = Vec::new();
        if self.terms.iterates {
            let number = |id, title, meaning| Field::new(id, ColumnKind::Number, title, meaning);
            fields.extend([
                number(
                    ColumnId::Iterations,
                    "Iterations",
                    "Passes through the loop's head, over all entries",
                ),
                number(
                    ColumnId::PerEntry,
                    "Per entry",
                    "Iterations divided by entries",
                )
                .optional(),
                Field::new(
                    ColumnId::Inside,
                    ColumnKind::Text,
                    "Inside",
                    "The function or loop that encloses it",
                )
                .optional(),
            ]);
        } else if self.charges.is_some() && self.scene.records_calls() {
            let meaning = "The library function that has most of its cost, if one has";
            fields.push(
                Field::new(ColumnId::MostlyIn, ColumnKind::Text, "Mostly in", meaning).optional(),
            );
        } else if self.has_inclusive && self.has_calls && self.extras.is_empty() {
            let per_call = Field::new(
                ColumnId::PerCall,
                ColumnKind::Number,
                "Per call",
                "Inclusive cost divided by calls",
            );
            fields.push(per_call.in_scale(self.scene.scale).optional());
        }
        fields.extend(
            self.extras
                .iter()
                .enumerate()
                .map(|(index, extra)| extra.field(index, &extra.meaning)),
        );
        fields
    }

    fn enclosing(&self, id: FunctionId) -> Value {
        let callers = self
            .scene
            .graph
            .callers(id)
            .filter(|_| self.scene.terms(id).iterates);
        let names = callers
            .map(|call| self.scene.name(call.caller))
            .collect::<Vec<_>>()
            .join(", ");
        Value::Text(names.clone(), names)
    }

    fn mostly_in(&self, id: FunctionId) -> Option<Value> {
        let (scene, charges) = (self.scene, self.charges.as_ref()?);
        let whole = cost_with_libraries(scene, charges, id).after?;
        let entry = charges
            .after
            .of(id)
            .first()
            .filter(|call| call.cost > whole / 2)?
            .entry;
        Some(Value::Text(scene.name(entry), scene.full_name(entry)))
    }

    /// The ids of all rows, whatever the filter, so that typing in it never sorts again.
    fn sorted(&self, sorting: &Sorting) -> Vec<u32> {
        let scene = self.scene;
        if sorting.field.id == ColumnId::Name && self.group.is_none() && self.charges.is_none() {
            return by_name(scene, sorting.descending);
        }
        let mut row_ids = self.keys();
        if scene.before.is_some() {
            // Ties in the sorted column are broken by the change in inclusive cost. So among functions whose self cost
            // is unchanged, those whose callees changed come first.
            row_ids = value::sorted(
                scene,
                &row_ids,
                &|row_id| Value::Difference(scene.inclusive_change(FunctionId(row_id))),
                true,
            );
        }
        sorting.sorted(scene, self, &row_ids)
    }
}

/// The ranks of names are the same under every lens, so they are worked out only once.
fn by_name(scene: &Scene, descending: bool) -> Vec<u32> {
    let ranks = scene.data.name_ranks();
    let rank = |id: FunctionId| i64::from(ranks[id.index()]) * if descending { -1 } else { 1 };
    let mut ranked: Vec<_> = scene.functions().map(|id| (rank(id), id.0)).collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, id)| id).collect()
}

impl Sheet for FunctionSheet<'_> {
    fn fields(&self) -> Vec<Field> {
        let of_one_run = if self.scene.before.is_none() {
            self.fields_of_one_run()
        } else {
            Vec::new()
        };
        [self.identity_fields(), self.figure_fields(), of_one_run].concat()
    }

    fn keys(&self) -> Vec<u32> {
        let ownership = self.charges.as_ref().map(|_| self.scene.ownership());
        let is_member = |&id: &FunctionId| {
            ownership
                .as_ref()
                .is_none_or(|ownership| ownership.is_own[id.index()])
                && self
                    .group
                    .as_ref()
                    .is_none_or(|group| Some(group.groups.of(id)) == group.number)
        };
        self.scene
            .functions()
            .filter(is_member)
            .map(|id| id.0)
            .collect()
    }

    fn value(&self, row_id: u32, column: ColumnId) -> Value {
        let (scene, id) = (self.scene, FunctionId(row_id));
        let node = scene.graph.node(id);
        match column {
            ColumnId::Name => Value::Function(id),
            ColumnId::Place => Value::Place(id),
            ColumnId::Application => {
                let application = scene.data.function(id).application;
                Value::Text(
                    scene.data.short_path(application).into(),
                    scene.data.path(application).into(),
                )
            }
            ColumnId::SelfCost => Value::Figure(match &self.charges {
                Some(charges) => cost_with_libraries(scene, charges, id),
                None => scene.self_change(id),
            }),
            ColumnId::MostlyIn => self.mostly_in(id).unwrap_or(Value::Blank),
            ColumnId::Inclusive => Value::Figure(scene.inclusive_change(id)),
            ColumnId::Calls => Value::Figure(scene.calls_change(id)),
            ColumnId::PerCall => Value::mean(
                node.inclusive,
                node.calls,
                node.accuracy.max(node.calls_accuracy),
            ),
            ColumnId::Iterations => Value::count(self.iterations.get(&id).copied()),
            ColumnId::PerEntry => Value::mean(
                self.iterations.get(&id).copied(),
                node.calls,
                Accuracy::Exact,
            ),
            ColumnId::Inside => self.enclosing(id),
            ColumnId::Spread => Value::count(
                scene
                    .medians_of(id)
                    .and_then(|medians| Some(medians.spread?.round() as i64)),
            ),
            ColumnId::Trend => self
                .trends
                .as_ref()
                .and_then(|trends| trends.of(scene.key(id)))
                .map_or(Value::Blank, Value::Trend),
            ColumnId::Extra(index) => self.extra_figures[index].value(id),
            _ => Value::Blank,
        }
    }

    fn row(&self, row_id: u32) -> Row {
        Row {
            function: Some(self.scene.key(FunctionId(row_id))),
            badges: badges::of_function(self.scene, FunctionId(row_id)),
            ..Row::default()
        }
    }

    fn surroundings(&self) -> Surroundings {
        let matches = self.scene.matches;
        let finds_nothing = matches.is_active()
            && !self
                .keys()
                .into_iter()
                .any(|row_id| matches.passes(FunctionId(row_id)));
        Surroundings {
            found: self.sought.map(|id| id.0),
            within: self
                .group
                .as_ref()
                .and_then(|group| Some(group.groups.described(self.scene, group.number?))),
            note: if finds_nothing { NO_MATCH } else { "" }.into(),
            ..Surroundings::default()
        }
    }

    fn usual_sort(&self) -> Option<ColumnId> {
        let is_costless = self.scene.graphs().all(|graph| graph.total == 0);
        Some(if is_costless && self.has_calls {
            ColumnId::Calls
        } else {
            ColumnId::SelfCost
        })
    }

    fn order(&self, scene: &Scene, sorting: Option<&Sorting>) -> Rc<Vec<u32>> {
        let Some(sorting) = sorting else {
            return Rc::new(self.keys());
        };
        let group = self
            .group
            .as_ref()
            .map(|group| (group.groups.grouping, group.number));
        let key = OrderKey {
            group,
            sort: sorting.as_sort(),
            shares: scene.lens.shares,
            series: scene.lens.series.clone(),
        };
        let order = scene.projection.memos.get(key, || self.sorted(sorting));
        if !scene.matches.is_active() {
            return order;
        }
        Rc::new(
            order
                .iter()
                .copied()
                .filter(|&row_id| scene.matches.passes(FunctionId(row_id)))
                .collect(),
        )
    }

    fn is_narrowed(&self) -> bool {
        self.scene.matches.is_active() || self.group.is_some()
    }
}
