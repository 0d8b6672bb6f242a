//! The one way in which a profile is made. A reader says what its file states through the methods of [`Builder`], and
//! may look at the profile so far, but cannot change it in any other way.
//!
//! This file has the parts, names, functions and frames. `events` says what was measured, `costs` adds the
//! measurements, `time` and `labels` say more about each sample, `backdrop` has markers and counters, `addresses` keeps addresses and what
//! executables tell about them, and `notes` has the
//! facts and warnings. At the end, `pseudo_frames` takes out the frames that are no code. `reopening`
//! takes a finished profile up again, to name its addresses.

mod addresses;
mod backdrop;
mod costs;
mod events;
mod labels;
mod notes;
mod pseudo_frames;
mod reopening;
mod time;

pub(super) use costs::{flatten, site_of};

use super::rows::RowIndex;
use super::sites::SiteWriter;
use super::strings::StringIndex;
use super::timeline::Recorder;
use super::*;
use crate::limits::{self, Limit};
use crate::prefix_tree::NodeIndex;
use crate::{Error, Result};
use backdrop::BackdropIndex;
use hashbrown::HashMap;
use labels::LabelIndex;

/// Finds the rows of one [`Part`] by their ids, while costs are added to them.
#[derive(Default)]
pub(super) struct PartIndex {
    self_cost: RowIndex,
    edges: RowIndex,
    pub stacks: RowIndex,
    stack_calls: RowIndex,
    labelled: RowIndex,
    inclusive: RowIndex,
    calls: RowIndex,
    iterations: RowIndex,
    pub sites: SiteWriter,
}

/// A profile under construction, with the indexes that keep its names, functions, edges and frames distinct.
///
/// No method fails, so that a reader's loop over lines needs no error path. The first passed limit or overflow is kept
/// with its line, and reading stops at the next [`Builder::check`].
#[derive(Default)]
pub struct Builder {
    profile: Profile,
    /// The line that is being read, from 1; 0 where the format has no lines.
    pub line: u64,
    /// The input's last line has no line end, so it may have been cut.
    pub ends_mid_line: bool,
    /// The run that new parts and processes belong to.
    run: RunId,
    /// The part that costs are added to.
    part: usize,
    part_indexes: Vec<PartIndex>,
    name_index: StringIndex,
    path_index: StringIndex,
    /// The first function of each name, indexed by [`NameId`]. Few names have a second function, so most lookups end
    /// here without hashing. Only the further functions of a name are in `function_index`.
    first_functions: Vec<Option<FunctionId>>,
    function_index: HashMap<Function, FunctionId>,
    twin_index: HashMap<(Function, u32), FunctionId>,
    edge_index: HashMap<(FunctionId, FunctionId), u32>,
    frame_index: NodeIndex,
    frame_depths: Vec<u32>,
    object_index: HashMap<objects::Identity, ObjectId>,
    location_index: HashMap<Location, FrameCode>,
    label_index: LabelIndex,
    recorder: Recorder,
    backdrop_index: BackdropIndex,
    /// The coarsest time step among the profiles that were merged in.
    rounded_step: Option<i64>,
    /// The builder copies from a finished profile, whose pseudo-frames are gone already. So `finish` does not look for
    /// them again, whatever the frames are called.
    is_copy: bool,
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

    /// Starts with the format, events and notes of `profile`, and with none of its functions or costs.
    pub fn describing(profile: &Profile) -> Self {
        let mut builder = Self::new(profile.format.clone());
        builder.profile.events = profile.events.clone();
        builder.profile.preferred_event = profile.preferred_event;
        builder.profile.formulas = profile.formulas.clone();
        builder.profile.notes = profile.notes.clone();
        builder.is_copy = true;
        builder
    }

    /// What has been added so far.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn set_capabilities(&mut self, capabilities: Capabilities) {
        self.profile.capabilities = capabilities;
    }

    /// Sets the evidence, and leaves the other capabilities as they are.
    pub fn set_evidence(&mut self, evidence: Evidence) {
        self.profile.capabilities.evidence = evidence;
    }

    /// Returns the first exceeded limit or other failure, if there was one.
    pub fn check(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    #[cold]
    pub fn fail(&mut self, error: Error) {
        self.fault.get_or_insert(error.at(self.line));
    }

    #[inline(always)]
    fn has_room(&mut self, limit: Limit, amount: usize) -> bool {
        if amount as u64 <= limit.most {
            return true;
        }
        if let Err(error) = limit.check(amount as u64) {
            self.fail(error);
        }
        false
    }

    #[inline]
    fn must_fit(&mut self, sum: Option<()>) {
        if sum.is_none() {
            self.overflowed();
        }
    }

    #[cold]
    pub fn overflowed(&mut self) {
        self.fail(limits::overflow());
    }

    /// Adds a run to a sum, and makes it the current one.
    pub(in crate::profile) fn start_run(&mut self, run: Run) -> RunId {
        self.run = RunId(self.profile.runs.len() as u32);
        self.profile.runs.push(run);
        self.run
    }

    /// Makes an earlier run the current one again.
    pub(in crate::profile) fn resume_run(&mut self, run: RunId) {
        self.run = run;
    }

    /// Adds a part, makes it the current one and gives its index. A file of one part need not call this.
    pub fn start_part(&mut self, kind: PartKind, label: String) -> usize {
        if self.has_room(limits::PARTS, self.profile.parts.len() + 1) {
            self.profile.parts.push(Part {
                kind,
                run: self.run,
                label,
                ..Part::default()
            });
            self.part_indexes.push(PartIndex::default());
        }
        self.part = self.profile.parts.len() - 1;
        self.part
    }

    /// Frees the indexes and the spare capacity of the current part. Nothing may be added to the part afterwards.
    pub(in crate::profile) fn close_part(&mut self) {
        let (part, index) = self.indexed_part();
        part.sites.seal(&index.sites);
        part.sites.shrink_to_fit();
        for rows in [&mut part.self_cost, &mut part.edges, &mut part.stacks] {
            rows.shrink_to_fit();
        }
        *index = PartIndex {
            sites: std::mem::take(&mut index.sites),
            ..PartIndex::default()
        };
    }

    /// Makes an earlier part the current one again.
    pub fn resume_part(&mut self, part: usize) {
        self.part = part;
    }

    pub fn relabel_part(&mut self, label: String) {
        self.part().label = label;
    }

    /// Says that the current part is the sum of `members` parts.
    pub(in crate::profile) fn mark_part_as_pool(&mut self, members: u32) {
        self.part().kind = PartKind::Pool { members };
        self.relabel_part(format!("{members} more, added up"));
    }

    pub fn add_process(&mut self, title: String) -> ProcessId {
        let run = self.run;
        self.profile.processes.push(Process { title, run });
        ProcessId(self.profile.processes.len() as u32 - 1)
    }

    pub fn add_thread(&mut self, thread: Thread) -> ThreadId {
        self.profile.threads.push(thread);
        ThreadId(self.profile.threads.len() as u32 - 1)
    }

    /// Says which thread the current part's costs belong to.
    pub fn set_part_thread(&mut self, thread: ThreadId) {
        self.part().thread = Some(thread);
    }

    /// Says when the current part, a snapshot, was taken.
    pub fn set_part_time(&mut self, time: i64) {
        self.part().time = Some(time);
    }

    /// Sets the unit in which the times of snapshots are given, such as instructions or milliseconds.
    pub fn set_clock(&mut self, clock: Event) {
        self.profile.clock = Some(clock);
    }

    /// Chooses the snapshot to show first.
    pub fn prefer_part(&mut self, part: usize) {
        self.profile.preferred_part = Some(part);
    }

    fn part(&mut self) -> &mut Part {
        self.indexed_part().0
    }

    #[inline(always)]
    fn indexed_part(&mut self) -> (&mut Part, &mut PartIndex) {
        if self.part_indexes.is_empty() {
            self.start_part(PartKind::Run, String::new());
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

    /// The id of the path of a file, object or application. The empty path means unknown.
    pub fn path(&mut self, path: &str) -> PathId {
        let fits = self.has_room(limits::NAME_BYTES, self.profile.paths.bytes());
        PathId(
            self.path_index
                .intern(&mut self.profile.paths, if fits { path } else { "" }),
        )
    }

    /// The id of the function that equals `function` in every field. It is added if it is new.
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

    /// Twins are distinct functions that are equal in every field. Returns the id of twin `number` of `function`,
    /// counted from 0, and adds that twin if it is new.
    pub(in crate::profile) fn twin(&mut self, function: Function, number: u32) -> FunctionId {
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
        let name = self.name(name);
        let file = self.path(file);
        let object = self.path(object);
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

    /// Sets the file of a function that came from [`Builder::distinct_function`], for a format that tells it only
    /// later.
    pub fn set_function_file(&mut self, function: FunctionId, file: PathId) {
        self.profile.functions[function.index()].file = file;
    }

    /// The id of the frame that equals `frame` in every field. It is added if it is new.
    pub fn frame(&mut self, frame: Frame) -> FrameId {
        // Past a limit the tree stops growing, so that a reader that checks only later does not run out of memory.
        if self.fault.is_some() && !self.profile.frames.is_empty() {
            return FrameId(0);
        }
        let parent = frame.parent.map(|parent| parent.0);
        let id = FrameId(
            self.frame_index
                .find_or_add(&mut self.profile.frames, parent, frame),
        );
        if id.index() == self.frame_depths.len() {
            let depth = 1 + parent.map_or(0, |parent| self.frame_depths[parent as usize]);
            self.frame_depths.push(depth);
            self.has_room(limits::FRAMES, id.index() + 1);
            self.has_room(limits::STACK_DEPTH, depth as usize);
        }
        id
    }

    /// Reserves room for `count` more frames, for a reader that knows their number. A list that grows by doubling takes
    /// up to twice the memory.
    pub fn expect_frames(&mut self, count: usize) {
        self.profile.frames.reserve_exact(count);
        self.frame_depths.reserve_exact(count);
    }

    /// [`Builder::frame`] where the file gives no line.
    pub fn frame_of(&mut self, parent: Option<FrameId>, function: FunctionId) -> FrameId {
        self.frame(Frame {
            parent,
            function,
            file: PathId::UNKNOWN,
            line: 0,
            code: FrameCode::UNKNOWN,
        })
    }

    /// Checks the whole profile, so that no later code has to: the [structure](super::validate) is sound, and no sum of
    /// self costs can overflow, whichever parts and functions it takes. Then it removes the pseudo-frames.
    pub fn finish(mut self) -> Result<Profile> {
        self.check()?;
        if self.profile.parts.is_empty() {
            self.start_part(PartKind::Run, String::new());
        }
        if self.profile.runs.is_empty() {
            self.start_run(Run::default());
        }
        self.finish_timeline();
        let mut profile = self.profile;
        for (part, index) in profile.parts.iter_mut().zip(&self.part_indexes) {
            part.sites.seal(&index.sites);
        }
        if profile.capabilities.evidence == Evidence::Edges && profile.edges.is_empty() {
            profile.capabilities.evidence = Evidence::Flat;
        }
        validate::sums_fit(&profile)?;
        validate::structure(&profile)?;
        if self.is_copy {
            return Ok(profile);
        }
        // Removing pseudo-frames may copy the profile. The indexes are as large as the tables, so free them first.
        drop((self.frame_index, self.frame_depths, self.part_indexes));
        pseudo_frames::remove(profile)
    }
}
