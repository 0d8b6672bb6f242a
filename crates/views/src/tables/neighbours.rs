//! The callers or the callees of one function. A row's id is its place among them.

use super::columns::{ColumnId, Field, FigureKind};
use super::sheet::{Empty, Sheet, Surroundings};
use super::value::Value;
use crate::figures::badges;
use crate::figures::scene::{Neighbour, NeighbourCalls, Scene};
use profscope_analysis::Call;
use profscope_model::profile::FunctionId;
use profscope_protocol::{ColumnKind, Row};

struct NeighbourSheet<'a> {
    scene: &'a Scene<'a>,
    function: FunctionId,
    kind: Neighbour,
    neighbours: Vec<NeighbourCalls>,
    has_costs: bool,
    has_counts: bool,
}

pub(super) fn sheet<'a>(
    scene: &'a Scene<'a>,
    function: FunctionId,
    kind: Neighbour,
) -> Box<dyn Sheet + 'a> {
    if !scene.records_calls() {
        return Box::new(Empty("This file records no calls."));
    }
    let any_call = |has: fn(&Call) -> bool| scene.graphs().any(|graph| graph.calls.iter().any(has));
    Box::new(NeighbourSheet {
        scene,
        function,
        kind,
        neighbours: scene.neighbours(function, kind),
        has_costs: any_call(|call| call.cost.is_some()),
        has_counts: any_call(|call| call.count.is_some()),
    })
}

impl Sheet for NeighbourSheet<'_> {
    fn fields(&self) -> Vec<Field> {
        let (title, meaning) = match self.kind {
            Neighbour::Caller => ("Callers", "The functions that call it"),
            Neighbour::Callee => ("Callees", "The functions that it calls"),
        };
        let mut fields = vec![Field::new(ColumnId::Name, ColumnKind::Name, title, meaning)];
        if self.has_costs {
            let meaning = "The inclusive cost of these calls";
            fields.extend(Field::of_figure(
                self.scene,
                ColumnId::Cost,
                FigureKind::Inclusive,
                "Cost",
                meaning,
            ));
        }
        if self.has_counts {
            fields.extend(Field::of_figure(
                self.scene,
                ColumnId::Calls,
                FigureKind::Calls,
                "Calls",
                "How many calls",
            ));
        }
        fields
    }

    fn keys(&self) -> Vec<u32> {
        (0..self.neighbours.len() as u32).collect()
    }

    fn value(&self, row_id: u32, column: ColumnId) -> Value {
        let NeighbourCalls { function, calls } = &self.neighbours[row_id as usize];
        match column {
            ColumnId::Name => Value::Function(*function),
            ColumnId::Cost => Value::Figure(self.scene.call_cost_change(calls)),
            ColumnId::Calls => Value::Figure(self.scene.call_count_change(calls)),
            _ => Value::Blank,
        }
    }

    fn row(&self, row_id: u32) -> Row {
        let neighbour = &self.neighbours[row_id as usize];
        let badges = badges::of_neighbour(self.scene, self.function, neighbour);
        Row {
            function: Some(self.scene.key(neighbour.function)),
            badges,
            ..Row::default()
        }
    }

    fn surroundings(&self) -> Surroundings {
        let note = match self.kind {
            _ if !self.neighbours.is_empty() => "",
            Neighbour::Caller => "No callers.",
            Neighbour::Callee => "No callees.",
        };
        Surroundings {
            note: note.into(),
            ..Surroundings::default()
        }
    }

    fn usual_sort(&self) -> Option<ColumnId> {
        Some(if self.has_costs && self.scene.graph.total != 0 {
            ColumnId::Cost
        } else {
            ColumnId::Calls
        })
    }
}
