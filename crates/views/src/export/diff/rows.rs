//! The rows of a comparison's table: the functions or the groups that have changed.

use crate::compare::comparison::{Changed, Comparison};
use crate::compare::groups::changed_groups;
use crate::export::left_out::LeftOut;
use crate::figures::groups::{self, Groups};
use crate::figures::scene::Scene;
use profscope_model::profile::FunctionId;
use profscope_protocol::Grouping;

/// The rows are sorted by the size of the change in a figure, or by their names.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    SelfCost,
    Inclusive,
    Calls,
    Name,
}

#[derive(Debug, Clone, Copy)]
pub struct Listing {
    pub grouping: Option<Grouping>,
    pub order: Order,
    /// How many rows to list at most.
    pub limit: usize,
}

#[derive(Clone)]
pub(super) enum Subject {
    Function(FunctionId),
    Group { short: String, whole: String },
}

pub(super) type Row = Changed<Subject>;

pub(super) struct Rows {
    pub grouping: Option<Grouping>,
    pub listed: Vec<Row>,
    /// With those that are not listed.
    count: usize,
}

impl Rows {
    pub fn new(scene: &Scene, comparison: &Comparison, listing: Listing) -> Self {
        let mut rows = match listing.grouping {
            None => {
                let functions = comparison
                    .functions
                    .iter()
                    .filter(|function| scene.matches.passes(function.id));
                Vec::from_iter(
                    functions.map(|function| Row::new(Subject::Function(function.id), function)),
                )
            }
            Some(grouping) => {
                let groups = Groups::of_scene(scene, grouping);
                let row = |group: &Changed<u32>| {
                    let (short, whole) = groups.names(scene, group.id);
                    Row::new(Subject::Group { short, whole }, group)
                };
                changed_groups(scene, &groups).iter().map(row).collect()
            }
        };
        rows.retain(|row| row.sizes() != [0.0; 3] || row.note(scene).is_some());
        let mut by_size = |figure: usize| {
            let key = |row: &Row| (row.sizes()[figure], row.sizes());
            rows.sort_by(|a, b| {
                key(b)
                    .partial_cmp(&key(a))
                    .unwrap_or(std::cmp::Ordering::Equal)
            });
        };
        match listing.order {
            Order::SelfCost => by_size(0),
            Order::Inclusive => by_size(1),
            Order::Calls => by_size(2),
            Order::Name => rows.sort_by_cached_key(|row| match &row.id {
                Subject::Function(id) => scene.data.name_index().shown(*id).to_lowercase(),
                Subject::Group { short, .. } => short.to_lowercase(),
            }),
        }
        let count = rows.len();
        rows.truncate(listing.limit);
        Self {
            grouping: listing.grouping,
            listed: rows,
            count,
        }
    }

    /// The title of the column of names.
    pub fn title(&self) -> &'static str {
        self.grouping.map_or("Function", groups::title)
    }

    /// What the rows are, in the plural.
    pub fn kind(&self) -> &'static str {
        if self.grouping.is_some() {
            "groups"
        } else {
            "functions"
        }
    }

    /// What is left out if this many rows are printed.
    pub fn left_out_of(&self, printed: usize) -> Option<LeftOut> {
        LeftOut::by_limit(self.kind(), self.count - printed)
    }
}

impl Row {
    fn new<Id>(id: Subject, changed: &Changed<Id>) -> Self {
        Self {
            id,
            self_cost: changed.self_cost.clone(),
            inclusive: changed.inclusive.clone(),
            calls: changed.calls,
        }
    }

    /// "new", "gone", "unlisted" or "noise".
    pub fn note(&self, scene: &Scene) -> Option<&'static str> {
        let state = match self.id {
            Subject::Function(id) => scene.operand_state(id),
            Subject::Group { .. } => None,
        };
        state
            .map(|state| state.word())
            .or(self.self_cost.is_noise.then_some("noise"))
    }
}
