//! The one way in which readers make a profile.
//!
//! No method fails. The first passed limit or overflow is kept with its line, and reading stops at the next
//! [`Builder::check`]. Costs are slices by event, in which trailing zeros may be left out.

use super::rows::RowIndex;
use super::sites::{SelfCostRecords, SiteWriter};
use super::strings::StringIndex;
use super::*;
use crate::limits::{self, Limit};
use crate::{Error, Result};
use hashbrown::HashMap;

#[derive(Default)]
struct PartIndex {
    self_cost: RowIndex,
    edges: RowIndex,
    stacks: RowIndex,
    inclusive: RowIndex,
    calls: RowIndex,
    iterations: RowIndex,
    sites: SiteWriter,
}

#[derive(Default)]
pub(crate) struct Builder {
    /// Readers set `capabilities`, `clock`, `formulas`, the preferences, and the details of events and parts directly.
    pub profile: Profile,
    /// The line that is being read, from 1; 0 where the format has no lines.
    pub line: u64,
    /// The input's last line has no line end, so it may have been cut.
    pub ends_mid_line: bool,
    part: usize,
    part_indexes: Vec<PartIndex>,
    name_index: StringIndex,
    path_index: StringIndex,
    /// By name. Few names have a second function, and only those are in `function_index`.
    first_functions: Vec<Option<FunctionId>>,
    function_index: HashMap<Function, FunctionId>,
    twin_index: HashMap<(Function, u32), FunctionId>,
    edge_index: HashMap<(FunctionId, FunctionId), u32>,
    frame_index: HashMap<Frame, FrameId>,
    frame_depths: Vec<u32>,
    fault: Option<Error>,
}

impl Builder {
    pub fn new(format: Format) -> Self {
        Self {
            profile: Profile {
                format,
                ..Profile::default()
            },
            ..Self::default()
        }
    }

    pub fn check(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    #[cold]
    pub fn fail(&mut self, error: Error) {
        self.fault.get_or_insert(error.at(self.line));
    }

    #[inline(always)]
    fn has_room(&mut self, limit: Limit, amount: usize) -> bool {
        amount as u64 <= limit.most
            || limit
                .check(amount as u64)
                .map_err(|error| self.fail(error))
                .is_ok()
    }

    #[inline]
    fn must_fit(&mut self, sum: Option<()>) {
        if sum.is_none() {
            self.overflowed();
        }
    }

    #[cold]
    #[inline(never)]
    pub fn overflowed(&mut self) {
        self.fail(limits::overflow());
    }

    pub fn fact(&mut self, label: &str, value: &str) {
        self.profile.notes.fact(label, value, false);
    }

    /// A fact that redaction removes: a command line, a process id, a host, a path.
    pub fn private_fact(&mut self, label: &str, value: &str) {
        self.profile.notes.fact(label, value, true);
    }

    /// Gives a [`WarningKind::Caution`] about the current line. No warning may hold a name or path from the file.
    pub fn warn(&mut self, message: &str) {
        self.profile
            .notes
            .warn(WarningKind::Caution, self.current_line(), message);
    }

    /// Gives a [`WarningKind::Caution`] about the file as a whole.
    pub fn warn_file(&mut self, message: &str) {
        self.profile.notes.warn(WarningKind::Caution, None, message);
    }

    /// Says that measurements are missing or damaged at the current line. This makes a gate fail, so it is not for
    /// anything that a profiler writes when all went well.
    pub fn warn_incomplete(&mut self, message: &str) {
        self.profile
            .notes
            .warn(WarningKind::Incomplete, self.current_line(), message);
    }

    /// [`Builder::warn_incomplete`] for an earlier line, which only later ones have shown to be damaged.
    pub fn warn_incomplete_at(&mut self, line: u64, message: &str) {
        self.profile
            .notes
            .warn(WarningKind::Incomplete, Some(line), message);
    }

    /// [`Builder::warn_incomplete`] where no one line is at fault.
    pub fn warn_file_incomplete(&mut self, message: &str) {
        self.profile
            .notes
            .warn(WarningKind::Incomplete, None, message);
    }

    fn current_line(&self) -> Option<u64> {
        Some(self.line).filter(|&line| line > 0)
    }

    /// Lists the current line as no part of the profile.
    pub fn skip(&mut self, text: &str) {
        self.profile.notes.skip(self.line, text);
    }

    /// The index of the event of this name, which is added if it is new.
    pub fn event(&mut self, event: Event) -> usize {
        let known = self
            .profile
            .events
            .iter()
            .position(|known| known.name == event.name);
        known.unwrap_or_else(|| self.new_event(event))
    }

    pub(super) fn new_event(&mut self, event: Event) -> usize {
        if self.has_room(limits::EVENTS, self.profile.events.len() + 1) {
            self.profile.events.push(event);
        }
        self.profile.events.len() - 1
    }

    /// Adds an event that is the sum of others, and gives its index. It is for stacks, once all of them are added.
    pub fn sum_of_events(&mut self, event: Event, terms: &[usize]) -> usize {
        let sum = self.new_event(event);
        let fits = self
            .profile
            .parts
            .iter_mut()
            .try_for_each(|part| part.stacks.set_to_sum(sum, terms));
        self.must_fit(fits);
        sum
    }

    /// Adds a part, makes it the current one and gives its index. A file of one part need not call this.
    pub fn start_part(&mut self, label: String) -> usize {
        if self.has_room(limits::PARTS, self.profile.parts.len() + 1) {
            self.profile.parts.push(Part {
                label,
                ..Part::default()
            });
            self.part_indexes.push(PartIndex::default());
        }
        self.part = self.profile.parts.len() - 1;
        self.part
    }

    pub fn resume_part(&mut self, part: usize) {
        self.part = part;
    }

    pub fn part(&mut self) -> &mut Part {
        self.indexed_part().0
    }

    #[inline(always)]
    fn indexed_part(&mut self) -> (&mut Part, &mut PartIndex) {
        if self.part_indexes.is_empty() {
            self.start_part(String::new());
        }
        (
            &mut self.profile.parts[self.part],
            &mut self.part_indexes[self.part],
        )
    }

    pub fn name(&mut self, name: &str) -> NameId {
        let fits = self.has_room(limits::NAME_BYTES, self.profile.names.bytes());
        NameId(
            self.name_index
                .intern(&mut self.profile.names, if fits { name } else { "" }),
        )
    }

    /// A file, object or application. The empty path means unknown.
    pub fn path(&mut self, path: &str) -> PathId {
        let fits = self.has_room(limits::NAME_BYTES, self.profile.paths.bytes());
        PathId(
            self.path_index
                .intern(&mut self.profile.paths, if fits { path } else { "" }),
        )
    }

    /// The one function that equals this in every field.
    pub fn function(&mut self, function: Function) -> FunctionId {
        let name = function.name.index();
        self.first_functions
            .resize(self.first_functions.len().max(name + 1), None);
        let Some(first) = self.first_functions[name] else {
            let id = self.distinct_function(function);
            return *self.first_functions[name].insert(id);
        };
        if self.profile.functions[first.index()] == function {
            return first;
        }
        let id = self
            .function_index
            .get(&function)
            .copied()
            .unwrap_or_else(|| self.distinct_function(function));
        self.function_index.insert(function, id);
        id
    }

    /// One of several functions that are equal in every field, by its number among them.
    pub(super) fn twin(&mut self, function: Function, number: u32) -> FunctionId {
        if number == 0 {
            return self.function(function);
        }
        let id = self
            .twin_index
            .get(&(function, number))
            .copied()
            .unwrap_or_else(|| self.distinct_function(function));
        self.twin_index.insert((function, number), id);
        id
    }

    /// [`Builder::function`] from texts, any of which may be empty.
    pub fn function_named(&mut self, name: &str, file: &str, object: &str) -> FunctionId {
        let (name, file, object) = (self.name(name), self.path(file), self.path(object));
        self.function(Function {
            name,
            file,
            object,
            ..Function::default()
        })
    }

    /// A new function, even if another looks the same: for readers that decide identity themselves.
    pub fn distinct_function(&mut self, function: Function) -> FunctionId {
        if self.has_room(limits::FUNCTIONS, self.profile.functions.len() + 1) {
            self.profile.functions.push(function);
        }
        FunctionId(self.profile.functions.len() as u32 - 1)
    }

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
        if !self.has_room(limits::EDGES, self.profile.edges.len()) {
            return;
        }
        let edges = &mut self.profile.edges;
        let id = *self.edge_index.entry((caller, callee)).or_insert_with(|| {
            edges.push(Edge {
                caller,
                callee,
                has_cost: false,
            });
            edges.len() as u32 - 1
        });
        edges[id as usize].has_cost |= costs.is_some();
        let (part, index) = self.indexed_part();
        let counted = index.edges.add(&mut part.edges, id, 0, &[calls]);
        let sum = counted.and(
            index
                .edges
                .add(&mut part.edges, id, 1, costs.unwrap_or(&[])),
        );
        self.must_fit(sum);
    }

    pub fn frame(&mut self, frame: Frame) -> FrameId {
        if let Some(&id) = self.frame_index.get(&frame) {
            return id;
        }
        let depth = 1 + frame
            .parent
            .map_or(0, |parent| self.frame_depths[parent.index()]);
        let id = FrameId(self.profile.frames.len() as u32);
        if !self.has_room(limits::FRAMES, id.index() + 1)
            || !self.has_room(limits::STACK_DEPTH, depth as usize)
        {
            return FrameId(0);
        }
        self.profile.frames.push(frame);
        self.frame_depths.push(depth);
        self.frame_index.insert(frame, id);
        id
    }

    /// [`Builder::frame`] where the file gives no line.
    pub fn frame_of(&mut self, parent: Option<FrameId>, function: FunctionId) -> FrameId {
        self.frame(Frame {
            parent,
            function,
            file: PathId::UNKNOWN,
            line: 0,
        })
    }

    /// Adds the cost of the stack that ends in `leaf`. Self costs, edges and line costs all follow from it.
    #[inline]
    pub fn add_stack(&mut self, leaf: FrameId, costs: &[i64]) {
        let (part, index) = self.indexed_part();
        let sum = index.stacks.add(&mut part.stacks, leaf.0, 0, costs);
        self.must_fit(sum);
    }

    /// Notes where within a function a cost arose. It adds to no total.
    pub fn add_site(&mut self, site: &Site, costs: &[i64]) {
        let (part, index) = self.indexed_part();
        part.sites.push(&mut index.sites, site, costs);
    }

    /// The quick way to add many sites of self cost, if the last site was in this function and file.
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
            part.sites.extend_run(&mut index.sites, place, add);
        }
    }

    pub fn state_inclusive(&mut self, function: FunctionId, costs: &[i64]) {
        let (part, index) = self.indexed_part();
        let sum = index
            .inclusive
            .add(&mut part.inclusive, function.0, 0, costs);
        self.must_fit(sum);
    }

    /// All calls to a function, recursive ones included, or a loop's entries. It takes the place of the edges' sum.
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

    /// Sets the current part's total. Call it after the last self cost: the difference belongs to no function.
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

    /// After this, no sum of self costs can overflow, whichever parts and functions it takes.
    pub fn finish(mut self) -> Result<Profile> {
        self.check()?;
        self.indexed_part();
        let mut profile = self.profile;
        profile
            .parts
            .iter_mut()
            .zip(&self.part_indexes)
            .for_each(|(part, index)| part.sites.seal(&index.sites));
        for event in 0..profile.events.len() {
            let magnitude = |part: &Part| {
                let unassigned = part
                    .unassigned
                    .get(event)
                    .map_or(0, |cost| cost.unsigned_abs());
                part.self_cost.magnitude(event)
                    + part.stacks.magnitude(event)
                    + u128::from(unassigned)
            };
            if profile.parts.iter().map(magnitude).sum::<u128>() > i64::MAX as u128 {
                return Err(limits::overflow());
            }
        }
        if profile.capabilities.evidence == Evidence::Edges && profile.edges.is_empty() {
            profile.capabilities.evidence = Evidence::Flat;
        }
        Ok(profile)
    }
}
