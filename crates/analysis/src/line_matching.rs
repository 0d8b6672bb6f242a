//! Which line of a function in one run is which in another, although lines were added or removed above it.
//!
//! Lines that are alike in both runs are anchors: they call the same functions, or have exactly the same cost. Any
//! other line is taken to have moved along with the anchor above it, or else with the one below.

use crate::PlaceCost;
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;

/// Small costs are often equal by chance.
const LEAST_TELLING_COST: i64 = 100;

#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Callees(Vec<FunctionId>),
    SelfCost(i64),
}

fn likeness(line: &PlaceCost) -> Option<Likeness> {
    let mut callees: Vec<_> = line.calls.iter().map(|call| call.callee).collect();
    callees.sort();
    if callees.is_empty() {
        (line.self_cost >= LEAST_TELLING_COST).then_some(Likeness::SelfCost(line.self_cost))
    } else {
        Some(Likeness::Callees(callees))
    }
}

/// For each likeness, the one line that has it, or `None` if several do.
fn by_likeness(lines: &[PlaceCost]) -> HashMap<Likeness, Option<usize>> {
    let mut found = HashMap::new();
    for (at, line) in lines.iter().enumerate() {
        if let Some(likeness) = likeness(line) {
            found
                .entry(likeness)
                .and_modify(|only| *only = None)
                .or_insert(Some(at));
        }
    }
    found
}

/// By line of `after`: the index of its counterpart in `before`. Both must be sorted by file and line, and use the same
/// ids for files and functions. No line has two counterparts.
pub fn match_lines(before: &[PlaceCost], after: &[PlaceCost]) -> Vec<Option<usize>> {
    let mut partners = vec![None; after.len()];
    let mut is_taken = vec![false; before.len()];
    let earlier = by_likeness(before);
    for (likeness, later) in by_likeness(after) {
        if let (Some(later), Some(&Some(earlier))) = (later, earlier.get(&likeness))
            && before[earlier].place.file == after[later].place.file
        {
            (partners[later], is_taken[earlier]) = (Some(earlier), true);
        }
    }
    let shift_of = |at: usize| {
        Some((
            at,
            i64::from(before[partners[at]?].place.line) - i64::from(after[at].place.line),
        ))
    };
    let anchors: Vec<_> = (0..after.len()).filter_map(shift_of).collect();
    let key = |line: &PlaceCost| (line.place.file, i64::from(line.place.line));
    for (at, line) in after.iter().enumerate() {
        let (file, number) = key(line);
        let below = anchors.partition_point(|anchor| anchor.0 < at);
        let around = [
            below.checked_sub(1).map(|above| &anchors[above]),
            anchors.get(below),
        ];
        let mut shifts: Vec<_> = around
            .into_iter()
            .flatten()
            .filter(|anchor| after[anchor.0].place.file == file)
            .map(|anchor| anchor.1)
            .collect();
        if shifts.is_empty() {
            shifts.push(0);
        }
        let mut counterparts = shifts.into_iter().filter_map(|shift| {
            before
                .binary_search_by_key(&(file, number + shift), key)
                .ok()
        });
        if partners[at].is_none()
            && let Some(earlier) = counterparts.find(|&earlier| !is_taken[earlier])
        {
            (partners[at], is_taken[earlier]) = (Some(earlier), true);
        }
    }
    partners
}
