//! One function's costs by place in an event or a rate that the user has added as a column.

use crate::tables::columns::Field;
use crate::tables::extras::{Extra, ExtraKind};
use crate::tables::value::Value;
use hashbrown::HashMap;
use profscope_analysis::{Measure, PlaceCost};
use profscope_model::profile::{FunctionId, Place};

type ByPlace = HashMap<Place, PlaceCost>;

enum Costs {
    Event(ByPlace),
    Rate { misses: ByPlace, accesses: ByPlace },
}

pub(super) struct ExtraCosts {
    extra: Extra,
    costs: Costs,
}

impl ExtraCosts {
    /// `None` where the function has nothing in that event.
    pub fn new(extra: Extra, places_in: impl Fn(&Measure) -> Vec<PlaceCost>) -> Option<Self> {
        let by_place = |measure| -> ByPlace {
            places_in(measure)
                .into_iter()
                .map(|cost| (cost.place, cost))
                .collect()
        };
        let costs = match &extra.kind {
            ExtraKind::Event { measure, .. } => Costs::Event(by_place(measure)),
            ExtraKind::Rate(rate) => Costs::Rate {
                misses: by_place(&rate.misses),
                accesses: by_place(&rate.accesses),
            },
        };
        let has_any = match &costs {
            Costs::Event(costs) => costs
                .values()
                .any(|cost| cost.self_cost != 0 || cost.calls.iter().any(|call| call.cost != 0)),
            Costs::Rate { misses, .. } => misses.values().any(|cost| cost.self_cost != 0),
        };
        has_any.then_some(Self { extra, costs })
    }

    pub fn field(&self, index: usize) -> Field {
        match self.costs {
            Costs::Event(_) => self
                .extra
                .field(index, "The cost of this place, or of these calls"),
            Costs::Rate { .. } => self.extra.field(index, &self.extra.meaning),
        }
    }

    pub fn of_place(&self, place: Place) -> Value {
        let self_cost = |costs: &ByPlace| costs.get(&place).map_or(0, |cost| cost.self_cost);
        match &self.costs {
            Costs::Event(costs) => count_unless_zero(self_cost(costs)),
            Costs::Rate { misses, accesses } => match (self_cost(misses), self_cost(accesses)) {
                (misses @ 1.., accesses @ 1..) => {
                    Value::Share(Some(misses as f64 / accesses as f64))
                }
                _ => Value::Blank,
            },
        }
    }

    pub fn of_call(&self, place: Place, callee: FunctionId) -> Value {
        let Costs::Event(costs) = &self.costs else {
            return Value::Blank;
        };
        let call = costs
            .get(&place)
            .and_then(|cost| cost.calls.iter().find(|call| call.callee == callee));
        count_unless_zero(call.map_or(0, |call| call.cost))
    }
}

fn count_unless_zero(cost: i64) -> Value {
    if cost == 0 {
        Value::Blank
    } else {
        Value::count(Some(cost))
    }
}
