//! Cost by source line or by instruction, within one function.

use super::Measure;
use super::stacks::frame_costs;
use crate::order::Order;
use crate::profile::{FunctionId, Place, Profile, SiteKind};
use hashbrown::HashMap;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CallCost {
    pub callee: FunctionId,
    pub calls: i64,
    pub cost: i64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct JumpCount {
    pub to_line: u32,
    pub to_address: u64,
    pub taken: i64,
    pub executed: i64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct PlaceCost {
    pub place: Place,
    pub own: i64,
    pub calls: Vec<CallCost>,
    pub jumps: Vec<JumpCount>,
}

struct Places {
    by_address: bool,
    places: Vec<PlaceCost>,
    index: HashMap<Place, usize>,
    call_index: HashMap<(usize, FunctionId), usize>,
    jump_index: HashMap<(usize, u64), usize>,
}

impl Places {
    fn add(&mut self, mut place: Place, kind: SiteKind, cost: i64) {
        if !self.by_address {
            place.address = 0;
        }
        let at = *self.index.entry(place).or_insert_with(|| {
            self.places.push(PlaceCost { place, ..PlaceCost::default() });
            self.places.len() - 1
        });
        let found = &mut self.places[at];
        match kind {
            SiteKind::Own => found.own = found.own.saturating_add(cost),
            SiteKind::Call { callee, calls } => {
                let call = *self.call_index.entry((at, callee)).or_insert(found.calls.len());
                found.calls.resize(found.calls.len().max(call + 1), CallCost { callee, calls: 0, cost: 0 });
                let call = &mut found.calls[call];
                (call.calls, call.cost) = (call.calls.saturating_add(calls), call.cost.saturating_add(cost));
            }
            SiteKind::Jump { to_line, to_address, taken, executed } => {
                let target = if self.by_address { to_address } else { to_line.into() };
                let jump = *self.jump_index.entry((at, target)).or_insert(found.jumps.len());
                found
                    .jumps
                    .resize(found.jumps.len().max(jump + 1), JumpCount { to_line, to_address, taken: 0, executed: 0 });
                let jump = &mut found.jumps[jump];
                (jump.taken, jump.executed) =
                    (jump.taken.saturating_add(taken), jump.executed.saturating_add(executed));
            }
        }
    }
}

/// The places of the wanted functions, by address or else by file and line.
pub fn place_costs(
    profile: &Profile,
    parts: &[usize],
    measure: &Measure,
    is_wanted: impl Fn(FunctionId) -> bool,
    by_address: bool,
) -> Vec<PlaceCost> {
    let mut found = Places {
        by_address,
        places: Vec::new(),
        index: HashMap::new(),
        call_index: HashMap::new(),
        jump_index: HashMap::new(),
    };
    for &part in parts {
        profile.parts[part].sites.visit(&is_wanted, |site, costs| {
            found.add(site.place, site.kind, measure.apply(|event| costs.get(event).copied().unwrap_or(0)));
        });
    }
    if found.places.is_empty() && !by_address {
        add_frames(profile, frame_costs(profile, parts, measure), &is_wanted, &mut found);
    }
    found.places.order_by_key(|found| (found.place.address, found.place.file, found.place.line));
    found.places
}

fn add_frames(profile: &Profile, own: Vec<Option<i64>>, is_wanted: &impl Fn(FunctionId) -> bool, found: &mut Places) {
    let place = |at: usize| Place { file: profile.frames[at].file, line: profile.frames[at].line, address: 0 };
    let mut totals: Vec<_> = own.iter().map(|cost| cost.unwrap_or(0)).collect();
    for (at, frame) in profile.frames.iter().enumerate().rev() {
        if let Some(parent) = frame.parent {
            totals[parent.index()] = totals[parent.index()].saturating_add(totals[at]);
        }
    }
    // A call counts once for each stack, so it is skipped where the same call is already further up.
    // `nearest` leads from a frame to the closest wanted call above it that was counted.
    let mut counted: Vec<((Place, FunctionId), Option<usize>)> = Vec::new();
    let mut nearest = vec![None; profile.frames.len()];
    for (at, frame) in profile.frames.iter().enumerate().filter(|&(at, _)| own[at].is_some()) {
        if is_wanted(frame.function) {
            found.add(place(at), SiteKind::Own, own[at].unwrap_or(0));
        }
        let Some(parent) = frame.parent.map(|parent| parent.index()) else { continue };
        nearest[at] = nearest[parent];
        let call = (place(parent), frame.function);
        let mut above = std::iter::successors(nearest[at], |&outer: &usize| counted[outer].1);
        if is_wanted(profile.frames[parent].function) && !above.any(|outer| counted[outer].0 == call) {
            found.add(call.0, SiteKind::Call { callee: call.1, calls: 0 }, totals[at]);
            counted.push((call, nearest[at]));
            nearest[at] = Some(counted.len() - 1);
        }
    }
}
