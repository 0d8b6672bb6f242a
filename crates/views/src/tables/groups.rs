//! The main table when functions are grouped. A row's id is its group's number.

use super::columns::{ColumnId, Field, FigureKind};
use super::functions::NO_MATCH;
use super::sheet::{Sheet, Surroundings};
use super::value::Value;
use crate::figures::badges;
use crate::figures::change::{Change, Figure};
use crate::figures::groups::{self, Groups};
use crate::figures::scene::Scene;
use crate::selection::operands::Operands;
use profscope_analysis::GroupCost;
use profscope_protocol::{ColumnKind, Grouping, Key, Row};
use std::rc::Rc;

pub(super) struct GroupSheet<'a> {
    scene: &'a Scene<'a>,
    groups: Rc<Groups>,
    /// By group: how many of its functions, in either operand, pass the filter.
    members: Vec<i64>,
    /// `None` without a filter. With one, a group's figures are those of its matches.
    costs_of_matches: Option<Rc<Operands<Vec<GroupCost>>>>,
    sought: Option<u32>,
}

impl<'a> GroupSheet<'a> {
    pub fn new(scene: &'a Scene<'a>, grouping: Grouping, find: Option<Key>) -> Self {
        let groups = Groups::of_scene(scene, grouping);
        let mut members = vec![0; groups.count];
        for id in scene.functions().filter(|&id| scene.matches.passes(id)) {
            members[groups.of(id) as usize] += 1;
        }
        let is_filtered = scene.matches.is_active();
        let costs_of_matches = is_filtered.then(|| groups.costs_of_matches(scene));
        let sought = find
            .and_then(|id| scene.function(id))
            .map(|id| groups.of(id));
        Self {
            scene,
            groups,
            members,
            costs_of_matches,
            sought,
        }
    }

    fn costs(&self) -> &Operands<Vec<GroupCost>> {
        let of_matches = self.costs_of_matches.as_deref();
        of_matches.unwrap_or_else(|| self.groups.costs(self.scene))
    }

    fn has(&self, figure: fn(&GroupCost) -> Option<i64>) -> bool {
        self.costs()
            .iter()
            .flat_map(|(_, costs)| costs)
            .any(|cost| figure(cost).is_some())
    }

    fn figures(&self, group: u32, figure: fn(&GroupCost) -> Figure) -> Change {
        let in_run = |_, costs: &Vec<GroupCost>| {
            Some(&costs[group as usize])
                .filter(|cost| cost.members > 0)
                .map(figure)
        };
        self.scene.change_of(self.costs().map(in_run).into())
    }
}

impl Sheet for GroupSheet<'_> {
    fn fields(&self) -> Vec<Field> {
        let (scene, title) = (self.scene, groups::title(self.groups.grouping));
        let (members, meaning) = match self.costs_of_matches {
            Some(_) => (
                "Matches",
                "How many of its functions pass the filter. Only those count here",
            ),
            None => ("Functions", "How many functions it has"),
        };
        let mut fields = vec![
            Field::new(
                ColumnId::Name,
                ColumnKind::Name,
                title,
                "Click a row to see its functions",
            ),
            Field::new(ColumnId::Members, ColumnKind::Number, members, meaning).optional(),
        ];
        let meaning = "The self costs of its functions";
        fields.extend(Field::of_figure(
            scene,
            ColumnId::SelfCost,
            FigureKind::SelfCost,
            "Self",
            meaning,
        ));
        let mut lesser = Vec::new();
        if self.has(|cost| cost.inclusive) {
            let meaning = "The cost while any of its functions is running or calling, counted once";
            lesser.extend(Field::of_figure(
                scene,
                ColumnId::Inclusive,
                FigureKind::Inclusive,
                "Inclusive",
                meaning,
            ));
        }
        if self.has(|cost| cost.calls) {
            let meaning = "Calls from outside the group";
            lesser.extend(Field::of_figure(
                scene,
                ColumnId::Calls,
                FigureKind::Calls,
                "Calls",
                meaning,
            ));
        }
        fields.extend(lesser.into_iter().map(Field::at_most_wanted));
        fields
    }

    fn keys(&self) -> Vec<u32> {
        (0..self.groups.count as u32)
            .filter(|&group| self.members[group as usize] > 0)
            .collect()
    }

    fn value(&self, group: u32, column: ColumnId) -> Value {
        match column {
            ColumnId::Name => {
                let (short, whole) = self.groups.names(self.scene, group);
                Value::Group {
                    short,
                    whole,
                    hue: self.groups.hue(self.scene, group),
                }
            }
            ColumnId::Members => Value::count(Some(self.members[group as usize])),
            ColumnId::SelfCost => Value::Figure(self.figures(group, |cost| {
                Figure::new(cost.self_cost, cost.self_accuracy)
            })),
            ColumnId::Inclusive => Value::Figure(
                self.figures(group, |cost| Figure::new(cost.inclusive, cost.accuracy)),
            ),
            ColumnId::Calls => Value::Figure(
                self.figures(group, |cost| Figure::new(cost.calls, cost.calls_accuracy))
                    .absolute(),
            ),
            _ => Value::Blank,
        }
    }

    fn row(&self, group: u32) -> Row {
        let badges = self
            .groups
            .is_runtime(self.scene, group)
            .then(badges::runtime)
            .into_iter()
            .collect();
        Row {
            group: Some(self.groups.described(self.scene, group)),
            badges,
            ..Row::default()
        }
    }

    fn surroundings(&self) -> Surroundings {
        let finds_nothing = self.scene.matches.is_active() && self.keys().is_empty();
        Surroundings {
            found: self.sought,
            note: if finds_nothing { NO_MATCH } else { "" }.into(),
            ..Surroundings::default()
        }
    }

    fn usual_sort(&self) -> Option<ColumnId> {
        Some(ColumnId::SelfCost)
    }
}
