//! The functions and calls of a report. They are kept until its end, since only the sum of the rows shows whether they
//! are self costs, and a function's object may be missing where it is first named.

use super::row::Mention;
use hashbrown::{HashMap, HashSet};
use profscope_model::profile::{Builder, Evidence};

struct Listed {
    file: String,
    name: String,
    object: String,
    /// `None` for a function that is named only as a caller or a callee.
    costs: Option<Vec<i64>>,
    /// The number of calls to the function. It is known only if its callers are listed.
    calls: Option<i64>,
}

/// Calls to or from the function of a row.
pub(super) struct Calls {
    pub other: usize,
    pub count: i64,
    pub costs: Vec<i64>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    SelfCosts,
    InclusiveCosts,
}

#[derive(Default)]
pub(super) struct Listing {
    functions: Vec<Listed>,
    places: HashMap<(String, String), usize>,
    /// Pairs of a caller and its calls, in which `other` is the callee.
    calls: Vec<(usize, Calls)>,
    /// The pairs of caller and callee seen so far. A call may be listed both under its caller and above its callee.
    pairs: HashSet<(usize, usize)>,
    lists_callees: bool,
}

impl Listing {
    pub fn is_empty(&self) -> bool {
        self.functions.is_empty()
    }

    pub fn function(&mut self, mention: &Mention) -> usize {
        let known = |path: &str| {
            if path == "???" {
                String::new()
            } else {
                path.into()
            }
        };
        let (file, name) = (known(mention.file), mention.name.to_owned());
        let place = *self
            .places
            .entry((file.clone(), name.clone()))
            .or_insert_with(|| {
                self.functions.push(Listed {
                    file,
                    name,
                    object: String::new(),
                    costs: None,
                    calls: None,
                });
                self.functions.len() - 1
            });
        if self.functions[place].object.is_empty() {
            self.functions[place].object = known(mention.object);
        }
        place
    }

    /// Gives `false` if the function has a row already.
    pub fn set_costs(&mut self, function: usize, costs: Vec<i64>) -> bool {
        let known = &mut self.functions[function].costs;
        known.is_none() && known.replace(costs).is_none()
    }

    pub fn add_caller(&mut self, callee: usize, calls: Calls) {
        let sum = self.functions[callee].calls.get_or_insert(0);
        *sum = sum.saturating_add(calls.count);
        self.add_calls(
            calls.other,
            Calls {
                other: callee,
                ..calls
            },
        );
    }

    pub fn add_callee(&mut self, caller: usize, calls: Calls) {
        self.lists_callees = true;
        self.add_calls(caller, calls);
    }

    fn add_calls(&mut self, caller: usize, calls: Calls) {
        if self.pairs.insert((caller, calls.other)) {
            self.calls.push((caller, calls));
        }
    }

    /// The cost of each function that has a row, in the first event.
    pub fn costs(&self) -> impl Iterator<Item = i64> {
        self.functions
            .iter()
            .filter_map(|function| Some(function.costs.as_ref()?[0]))
    }

    pub fn write(&self, meaning: Meaning, out: &mut Builder) {
        out.set_evidence(match meaning {
            Meaning::SelfCosts if self.lists_callees => Evidence::Edges,
            Meaning::SelfCosts if self.calls.is_empty() => Evidence::Flat,
            // Callers alone do not add up to an inclusive cost, which then stays unknown.
            _ => Evidence::Stated,
        });
        let mut ids = Vec::new();
        for function in &self.functions {
            let id = out.function_named(&function.name, &function.file, &function.object);
            match (&function.costs, meaning) {
                (Some(costs), Meaning::SelfCosts) => out.add_self_cost(id, costs),
                (Some(costs), Meaning::InclusiveCosts) => out.state_inclusive(id, costs),
                (None, _) => {}
            }
            if let Some(calls) = function.calls {
                out.state_calls(id, calls);
            }
            ids.push(id);
        }
        for (caller, calls) in &self.calls {
            out.add_edge(
                ids[*caller],
                ids[calls.other],
                calls.count,
                Some(&calls.costs),
            );
        }
    }
}
