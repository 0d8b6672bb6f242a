//! Cost by source line or by instruction, within one function or over all.

use super::joining::representative;
use super::{Joining, Selection};
use hashbrown::HashMap;
use profscope_model::profile::{FunctionId, Instruction, PathId, Place, Profile, SiteKind};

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
    pub self_cost: i64,
    pub calls: Vec<CallCost>,
    pub jumps: Vec<JumpCount>,
    /// The wanted function was inlined here, so the surrounding instructions belong to the function that it was inlined
    /// into.
    pub is_in_host: bool,
}

struct Places {
    by_address: bool,
    places: Vec<PlaceCost>,
    index: HashMap<Place, usize>,
    call_index: HashMap<(usize, FunctionId), usize>,
    jump_index: HashMap<(usize, u64), usize>,
}

impl Places {
    /// The place under which a cost is added up. By line, the address is dropped. By address, it is moved to the start
    /// of its instruction, because a caller's address may lie anywhere within the call instruction.
    fn key(&self, profile: &Profile, function: FunctionId, place: Place) -> Place {
        if !self.by_address {
            return Place {
                address: 0,
                ..place
            };
        }
        let disassembly = profile.disassembly(profile.function(function).object);
        match disassembly.and_then(|disassembly| disassembly.instruction_at(place.address)) {
            Some(&Instruction {
                address,
                file,
                line: line @ 1..,
                ..
            }) => Place {
                file,
                line,
                address,
            },
            Some(&Instruction { address, .. }) => Place { address, ..place },
            None => place,
        }
    }

    fn add(&mut self, place: Place, kind: SiteKind, cost: i64) -> &mut PlaceCost {
        let at = *self.index.entry(place).or_insert_with(|| {
            self.places.push(PlaceCost {
                place,
                ..PlaceCost::default()
            });
            self.places.len() - 1
        });
        let found = &mut self.places[at];
        match kind {
            SiteKind::SelfCost => found.self_cost = found.self_cost.saturating_add(cost),
            SiteKind::Call { callee, calls } => {
                let call = *self
                    .call_index
                    .entry((at, callee))
                    .or_insert(found.calls.len());
                found.calls.resize(
                    found.calls.len().max(call + 1),
                    CallCost {
                        callee,
                        calls: 0,
                        cost: 0,
                    },
                );
                let call = &mut found.calls[call];
                call.calls = call.calls.saturating_add(calls);
                call.cost = call.cost.saturating_add(cost);
            }
            SiteKind::Jump {
                to_line,
                to_address,
                taken,
                executed,
            } => {
                let target = if self.by_address {
                    to_address
                } else {
                    to_line.into()
                };
                let jump = *self
                    .jump_index
                    .entry((at, target))
                    .or_insert(found.jumps.len());
                found.jumps.resize(
                    found.jumps.len().max(jump + 1),
                    JumpCount {
                        to_line,
                        to_address,
                        taken: 0,
                        executed: 0,
                    },
                );
                let jump = &mut found.jumps[jump];
                jump.taken = jump.taken.saturating_add(taken);
                jump.executed = jump.executed.saturating_add(executed);
            }
        }
        found
    }
}

/// The places of the wanted functions, by address or else by file and line. With `joining`, both the wanted functions
/// and the callees are representatives. An instruction is a place of every function that it lies in, inlined or not.
pub fn place_costs(
    selection: Selection,
    joining: Option<&Joining>,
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
    let is_wanted = |id| is_wanted(representative(joining, id));
    let Selection {
        profile, measure, ..
    } = selection;
    for part in selection.chosen_parts() {
        part.sites.visit(is_wanted, |site, costs| {
            let kind = match site.kind {
                SiteKind::Call { callee, calls } => SiteKind::Call {
                    callee: representative(joining, callee),
                    calls,
                },
                kind => kind,
            };
            found.add(
                found.key(profile, site.function, site.place),
                kind,
                measure.apply(|event| costs.get(event).copied().unwrap_or(0)),
            );
        });
    }
    if found.places.is_empty() {
        add_frames(
            profile,
            selection.frame_costs(),
            joining,
            &is_wanted,
            &mut found,
        );
    }
    found
        .places
        .sort_by_key(|found| (found.place.address, found.place.file, found.place.line));
    found.places
}

/// The self cost of one line, as far as it arose in one function.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LineCost {
    pub function: FunctionId,
    pub file: PathId,
    pub line: u32,
    pub self_cost: i64,
}

/// All known lines that have a self cost, the costliest first.
pub fn line_costs(selection: Selection, joining: Option<&Joining>) -> Vec<LineCost> {
    let Selection {
        profile, measure, ..
    } = selection;
    let mut lines = Vec::<LineCost>::new();
    let mut index = HashMap::new();
    let mut add = |function, file, line, self_cost: i64| {
        if line == 0 || self_cost == 0 {
            return;
        }
        let function = representative(joining, function);
        let at = *index.entry((function, file, line)).or_insert_with(|| {
            lines.push(LineCost {
                function,
                file,
                line,
                self_cost: 0,
            });
            lines.len() - 1
        });
        lines[at].self_cost = lines[at].self_cost.saturating_add(self_cost);
    };
    // As in `place_costs`, the lines come from the frames only if the profile has no sites with lines.
    if selection.chosen_parts().any(|part| part.sites.has_lines) {
        for part in selection.chosen_parts() {
            part.sites.visit(
                |_| true,
                |site, costs| {
                    if site.kind == SiteKind::SelfCost {
                        let cost = measure.apply(|event| costs.get(event).copied().unwrap_or(0));
                        add(site.function, site.place.file, site.place.line, cost);
                    }
                },
            );
        }
    } else {
        for (frame, cost) in profile.frames.iter().zip(selection.frame_costs()) {
            add(frame.function, frame.file, frame.line, cost.unwrap_or(0));
        }
    }
    lines.sort_by_key(|line| std::cmp::Reverse(line.self_cost));
    lines
}

/// By function, for those that are wanted: the first line that it is known to have in its own file.
pub fn first_lines(profile: &Profile, is_wanted: &[bool]) -> Vec<Option<Place>> {
    let mut firsts: Vec<Option<Place>> = vec![None; profile.functions.len()];
    let mut offer = |id: FunctionId, file, line| {
        let own_file = profile.function(id).file;
        let first = &mut firsts[id.index()];
        if line > 0
            && (file == own_file || own_file == PathId::UNKNOWN)
            && first.is_none_or(|first| line < first.line)
        {
            *first = Some(Place {
                file,
                line,
                address: 0,
            });
        }
    };
    for frame in profile
        .frames
        .iter()
        .filter(|frame| is_wanted[frame.function.index()])
    {
        offer(frame.function, frame.file, frame.line);
    }
    for part in &profile.parts {
        part.sites.visit(
            |id| is_wanted[id.index()],
            |site, _| offer(site.function, site.place.file, site.place.line),
        );
    }
    firsts
}

fn add_frames(
    profile: &Profile,
    self_cost: Vec<Option<i64>>,
    joining: Option<&Joining>,
    is_wanted: &impl Fn(FunctionId) -> bool,
    found: &mut Places,
) {
    let place = |at: usize, found: &Places| {
        let frame = &profile.frames[at];
        let place = Place {
            file: frame.file,
            line: frame.line,
            address: profile.addresses.instruction(frame.code),
        };
        found.key(profile, frame.function, place)
    };
    let by_address = found.by_address;
    let shares_instruction = |at: usize| by_address && profile.frames[at].code.is_inlined();
    // An inlined frame shares its instruction with its parent. Of the frames that share this frame's instruction, this
    // finds the outermost wanted one.
    let wanted_at = |at: usize| {
        let host = |&at: &usize| {
            Some(
                profile.frames[at]
                    .parent
                    .filter(|_| shares_instruction(at))?
                    .index(),
            )
        };
        let wanted = std::iter::successors(Some(at), host)
            .filter(|&at| is_wanted(profile.frames[at].function));
        wanted.last()
    };
    let mut totals: Vec<_> = self_cost.iter().map(|cost| cost.unwrap_or(0)).collect();
    for (at, frame) in profile.frames.iter().enumerate().rev() {
        if let Some(parent) = frame.parent {
            totals[parent.index()] = totals[parent.index()].saturating_add(totals[at]);
        }
    }
    // A call counts once for each stack, so it is skipped where the same call is already further up.
    // `nearest` leads from a frame to the closest wanted call above it that was counted.
    let mut counted: Vec<CountedCall> = Vec::new();
    let mut nearest = vec![None; profile.frames.len()];
    for (at, frame) in profile
        .frames
        .iter()
        .enumerate()
        .filter(|&(at, _)| self_cost[at].is_some())
    {
        if let Some(wanted) = wanted_at(at) {
            let own = found.add(
                place(at, found),
                SiteKind::SelfCost,
                self_cost[at].unwrap_or(0),
            );
            own.is_in_host |= shares_instruction(wanted);
        }
        let Some(parent) = frame.parent.map(|parent| parent.index()) else {
            continue;
        };
        nearest[at] = nearest[parent];
        if shares_instruction(at) || wanted_at(parent).is_none() {
            continue;
        }
        let from = place(parent, found);
        let callee = representative(joining, frame.function);
        let mut above = std::iter::successors(nearest[at], |&outer: &usize| counted[outer].outer);
        if !above.any(|outer| counted[outer].from == from && counted[outer].callee == callee) {
            found.add(from, SiteKind::Call { callee, calls: 0 }, totals[at]);
            counted.push(CountedCall {
                from,
                callee,
                outer: nearest[at],
            });
            nearest[at] = Some(counted.len() - 1);
        }
    }
}

/// A call on a stack whose cost has been added to its place.
struct CountedCall {
    from: Place,
    callee: FunctionId,
    /// The index of the next such call towards the root.
    outer: Option<usize>,
}
