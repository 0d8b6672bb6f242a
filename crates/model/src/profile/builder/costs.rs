//! The measurements, which go to the current part. Costs are slices by event, and trailing zeros may be left out.

use super::{Builder, PartIndex};
use crate::limits;
use crate::profile::rows::RowIndex;
use crate::profile::sites::{SelfCostRecords, SiteWriter};
use crate::profile::{
    Addresses, Edge, Frame, FrameCode, FrameId, FunctionId, Part, PathId, Place, Profile, Site,
    SiteKind, add_each_cost,
};

impl Builder {
    #[inline]
    pub fn add_self_cost(&mut self, function: FunctionId, costs: &[i64]) {
        let (part, index) = self.indexed_part();
        let sum = index
            .self_cost
            .add(&mut part.self_cost, function.0, 0, costs);
        self.must_fit(sum);
    }

    /// `costs` is the inclusive cost of the calls, or `None` where the file gives none.
    pub fn add_edge(
        &mut self,
        caller: FunctionId,
        callee: FunctionId,
        calls: i64,
        costs: Option<&[i64]>,
    ) {
        let id = self.edge(Edge {
            caller,
            callee,
            has_cost: costs.is_some(),
        });
        let (part, index) = self.indexed_part();
        let counted = index
            .edges
            .add(&mut part.edges, id, Part::EDGE_CALLS, &[calls]);
        let sum = counted.and(index.edges.add(
            &mut part.edges,
            id,
            Part::FIRST_EDGE_COST,
            costs.unwrap_or(&[]),
        ));
        self.must_fit(sum);
    }

    /// The id of the edge between the same two functions. It is added if it is new.
    #[inline(always)]
    fn edge(&mut self, edge: Edge) -> u32 {
        if !self.has_room(limits::EDGES, self.profile.edges.len()) {
            return 0;
        }
        let edges = &mut self.profile.edges;
        let id = *self
            .edge_index
            .entry((edge.caller, edge.callee))
            .or_insert_with(|| {
                edges.push(edge);
                edges.len() as u32 - 1
            });
        edges[id as usize].has_cost |= edge.has_cost;
        id
    }

    /// Gives the current part, which must be new, the self costs, calls and sites of a part of `profile` all at once. That
    /// profile must have the builder's events, and `functions` a distinct id for each of its functions. No more of these
    /// can be added to the part.
    pub(in crate::profile) fn copy_sums(
        &mut self,
        profile: &Profile,
        from: &Part,
        functions: &[FunctionId],
        paths: &[PathId],
    ) {
        let edges = from.edges.renumbered(|id| {
            let edge = profile.edges[id as usize];
            self.edge(Edge {
                caller: functions[edge.caller.index()],
                callee: functions[edge.callee.index()],
                ..edge
            })
        });
        let (part, index) = self.indexed_part();
        (part.self_cost, part.edges) = (
            from.self_cost.renumbered(|id| functions[id as usize].0),
            edges,
        );
        part.sites = from.sites.renumbered(functions, paths);
        index.sites = SiteWriter::at_end_of(&part.sites);
    }

    /// Adds the cost of the stack that ends in `leaf`. Self costs, edges and line costs all follow from it.
    #[inline]
    pub fn add_stack(&mut self, leaf: FrameId, costs: &[i64]) {
        let (part, index) = self.indexed_part();
        let sum = index.stacks.add(&mut part.stacks, leaf.0, 0, costs);
        self.must_fit(sum);
    }

    /// [`Builder::add_stack`], where a cost without a stack belongs to no function.
    pub fn add_to_leaf(&mut self, leaf: Option<FrameId>, costs: &[i64]) {
        self.add_from_event(0, leaf, costs);
    }

    /// [`Builder::add_to_leaf`] for a cost in one event.
    pub fn add_to_leaf_in(&mut self, event: usize, leaf: Option<FrameId>, cost: i64) {
        self.add_from_event(event, leaf, &[cost]);
    }

    fn add_from_event(&mut self, first: usize, leaf: Option<FrameId>, costs: &[i64]) {
        let (part, index) = self.indexed_part();
        let sum = match leaf {
            Some(leaf) => index.stacks.add(&mut part.stacks, leaf.0, first, costs),
            None => {
                part.unassigned
                    .resize(part.unassigned.len().max(first + costs.len()), 0);
                add_each_cost(&mut part.unassigned[first..], costs).then_some(())
            }
        };
        self.must_fit(sum);
    }

    /// Says that the frame was entered this many more times.
    pub fn count_stack_calls(&mut self, frame: FrameId, calls: i64) {
        let (part, index) = self.indexed_part();
        let sum = index
            .stack_calls
            .add(&mut part.stack_calls, frame.0, 0, &[calls]);
        self.must_fit(sum);
    }

    /// Notes where within a function a cost arose. It adds to no total.
    pub fn add_site(&mut self, site: &Site, costs: &[i64]) {
        let (part, index) = self.indexed_part();
        part.sites.push(&mut index.sites, site, costs);
    }

    /// A fast path for adding many sites of self cost. It calls `add` only if the last site was in this function and
    /// file; otherwise it does nothing.
    #[inline(always)]
    pub fn add_self_cost_sites(
        &mut self,
        place: (FunctionId, PathId),
        add: impl FnOnce(&mut SelfCostRecords),
    ) {
        if let (Some(part), Some(index)) = (
            self.profile.parts.get_mut(self.part),
            self.part_indexes.get_mut(self.part),
        ) {
            part.sites.extend_segment(&mut index.sites, place, add);
        }
    }

    pub fn state_inclusive(&mut self, function: FunctionId, costs: &[i64]) {
        let (part, index) = self.indexed_part();
        let sum = index
            .inclusive
            .add(&mut part.inclusive, function.0, 0, costs);
        self.must_fit(sum);
    }

    /// States the number of calls to a function, recursive ones included, or how often a loop was entered. This figure
    /// is used instead of the sum of the counts on the function's incoming edges.
    pub fn state_calls(&mut self, function: FunctionId, calls: i64) {
        let (part, index) = self.indexed_part();
        let sum = index.calls.add(&mut part.calls, function.0, 0, &[calls]);
        self.must_fit(sum);
    }

    pub fn state_iterations(&mut self, function: FunctionId, iterations: i64) {
        let (part, index) = self.indexed_part();
        let sum = index
            .iterations
            .add(&mut part.iterations, function.0, 0, &[iterations]);
        self.must_fit(sum);
    }

    /// Sets the current part's total. Call it after the last self cost: whatever the total has beyond the self costs
    /// belongs to no function.
    pub fn state_total(&mut self, event: usize, total: i64) {
        let part = self.part();
        let missing = total.checked_sub(part.total(event));
        part.unassigned
            .resize(part.unassigned.len().max(event + 1), 0);
        let rest = &mut part.unassigned[event];
        let sum = missing
            .and_then(|missing| rest.checked_add(missing))
            .map(|sum| *rest = sum);
        self.must_fit(sum);
    }

    /// Sets the current part's costs that belong to no function, such as those of samples without a stack.
    pub fn set_unassigned(&mut self, costs: &[i64]) {
        self.part().unassigned = costs.to_vec();
    }

    /// Says which events the current part's file did not record.
    pub(in crate::profile) fn set_unrecorded(&mut self, events: Vec<usize>) {
        self.part().unrecorded = events;
    }

    /// Says that no part so far has recorded this event or any later one.
    pub(in crate::profile) fn mark_unrecorded_from(&mut self, first: usize) {
        let events = first..self.profile.events.len();
        if !events.is_empty() {
            for part in &mut self.profile.parts {
                part.unrecorded.extend(events.clone());
            }
        }
    }

    /// The current part's total so far.
    pub fn part_total(&self, event: usize) -> i64 {
        self.profile
            .parts
            .get(self.part)
            .map_or(0, |part| part.total(event))
    }
}

/// Turns each stack of a part into a self cost of its innermost frame. Gives `None` on overflow.
pub(in crate::profile) fn flatten(
    part: &mut Part,
    index: &mut PartIndex,
    frames: &[Frame],
    addresses: &Addresses,
    event_count: usize,
) -> Option<()> {
    let stacks = std::mem::take(&mut part.stacks);
    index.stacks = RowIndex::default();
    let mut costs = vec![0; event_count];
    for (row, &frame) in stacks.ids().iter().enumerate() {
        let frame = frames[frame as usize];
        stacks.copy_row(row, &mut costs);
        index
            .self_cost
            .add(&mut part.self_cost, frame.function.0, 0, &costs)?;
        if let Some(site) = site_of(frame, addresses) {
            part.sites.push(&mut index.sites, &site, &costs);
        }
    }
    Some(())
}

/// The site of a frame's self cost. `None` if the frame has neither a line nor an address.
pub(in crate::profile) fn site_of(frame: Frame, addresses: &Addresses) -> Option<Site> {
    (frame.line > 0 || frame.code != FrameCode::UNKNOWN).then(|| Site {
        function: frame.function,
        place: Place {
            file: frame.file,
            line: frame.line,
            address: addresses.instruction(frame.code),
        },
        kind: SiteKind::SelfCost,
    })
}
