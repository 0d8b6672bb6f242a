//! What every format is read into. A profile holds what the file states; `analysis` derives the rest.

mod absorb;
mod addresses;
mod build_id;
mod builder;
mod bytes;
mod code;
mod companions;
mod elapsed;
mod event;
mod excerpt;
mod format;
mod labels;
mod merge;
mod merger;
mod notes;
mod objects;
mod overloads;
mod part;
mod redact;
mod rows;
mod series;
mod sites;
mod strings;
mod timeline;
mod trial;
mod validate;
mod varint;

pub use absorb::absorb;
pub use addresses::{Address, Addresses, FrameCode, Location, RecordedAddress, Role, Stated};
pub use build_id::BuildId;
pub use builder::Builder;
pub use code::{Disassembly, Instruction, Routine};
pub use companions::{
    CompanionNotes, CompanionUse, Fate, InlinedCode, KERNEL_OBJECT, Lack, Verdict, WantedFile,
};
pub use elapsed::{CountsIn, DividedRun, Stint};
pub use event::{Event, Formula, Meaning, Unit};
pub use excerpt::{Excerpt, Keep};
pub use format::Format;
pub use labels::{Label, LabelFilter, LabelledStack, Labels};
pub use merge::{merge, merge_as_series};
pub use merger::{Gathering, LeftOut, Merged, Merger};
pub use notes::{Fact, FactKey, Notes, Skipped, Warning, WarningKind};
pub use objects::{
    FileMapping, Host, Inode, KernelAnchor, Machine, Object, ObjectKind, RecordedPaths, Recording,
};
pub use overloads::Overloads;
pub use part::{Part, PartKind, Process, Run, Thread};
pub use redact::{Redaction, Redactor};
pub use rows::{Rows, add_cost, add_each_cost, without_trailing_zeros};
pub use series::{Identities, Kinship, PackedSums, RunOrder, Series, Subset};
pub use sites::{Place, Site, SiteKind, Sites};
pub use strings::Strings;
pub use timeline::{
    Backdrop, Basis, Contribution, Counter, CounterKind, Coverage, Division, Extent, Layer, Lull,
    LullKind, Marker, MarkerKind, MarkerRow, Meter, Reading, Sample, SampleKind, State, TimeRange,
    Timeline, Track, WaitRecord,
};
pub use trial::{OutputMatch, Trial};
pub use varint::{unzigzag, zigzag};

use crate::names::Package;
use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// Into [`Profile::functions`].
    FunctionId,
    /// Into [`Profile::frames`].
    FrameId,
    /// Into [`Profile::names`].
    NameId,
    /// Into [`Profile::paths`]. The default is the empty path, which means unknown.
    PathId,
    /// Into [`Addresses::objects`].
    ObjectId,
    /// Into [`Profile::runs`].
    RunId,
    /// Into [`Profile::threads`].
    ThreadId,
    /// Into [`Profile::processes`].
    ProcessId,
    /// Into [`Labels::list`].
    LabelId,
    /// Into [`Labels::sets`].
    LabelSetId,
    /// Into [`Timeline::kinds`].
    SampleKindId,
    /// A [`Track`] while it is built.
    TrackId
}

impl PathId {
    pub const UNKNOWN: Self = Self(0);
}

/// What a file says about inclusive cost. Views decide by this, and never by the file's format.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Evidence {
    /// Self costs only.
    #[default]
    Flat,
    /// Each edge has the inclusive cost of its calls.
    Edges,
    /// The file states each function's inclusive cost; edges may have costs.
    Stated,
    /// The file has whole stacks, from which inclusive costs and calls follow exactly.
    Stacks,
}

/// What a profile's figures can be used for. Views decide by these flags, so that they need not know any format.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capabilities {
    pub evidence: Evidence,
    /// Edges carry call counts.
    pub counts_calls: bool,
    /// Edge costs, and so inclusive costs, were apportioned or come from cut stacks.
    pub estimates_edges: bool,
    /// A function without a row of self cost has an unknown cost, not 0.
    pub absent_is_unknown: bool,
    /// The file lists only some of the run's functions, so one that it lacks may still have had a cost.
    pub omits_functions: bool,
    /// A function without a file is built into the runtime. V8, for example, gives no script for its built-ins.
    pub has_builtins: bool,
    /// The command in the notes starts with the program that was measured, and not with the profiler's own name.
    pub states_program: bool,
    /// Names may end in Valgrind's `'2` and `'caller` suffixes.
    pub context_suffixes: bool,
    /// Names may hold the line that was running, as py-spy's and rbspy's do.
    pub names_lines: bool,
    /// The reader has appended the parameter list to each method's name. [`Overloads`] tells which names need it.
    pub adds_parameters: bool,
    /// Parts are moments in time: one is shown, and they never add up.
    pub snapshots: bool,
    /// Some stacks lack their outer frames, so inclusive costs may be too low.
    pub has_cut_stacks: bool,
    /// The reader can tell whether stacks are cut, so that need not be guessed from their shapes.
    pub knows_cut_stacks: bool,
    /// All its code was compiled while it ran, so no build has the names that it lacks.
    pub is_compiled_at_run_time: bool,
    /// An executable or another [companion](CompanionNotes) would add names, lines or instructions.
    pub takes_companions: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FunctionKind {
    #[default]
    Function,
    Loop,
}

/// What a cost can belong to. Two may be equal in every field, as static functions of one name can be, so only the
/// [`FunctionId`] tells them apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Function {
    pub name: NameId,
    pub file: PathId,
    pub object: PathId,
    /// The program that was running, in a profile of a whole system.
    pub application: PathId,
    pub kind: FunctionKind,
    /// The line where the function starts, if that is needed to tell it from others of its name in the file. 0 is
    /// unknown.
    pub line: u32,
    /// Where in that line a script's function starts, from 1. A source map needs it. 0 is unknown.
    pub column: u32,
    /// The function's address. It is set only if the address is what tells the rows of a report apart.
    pub address: Option<u64>,
}

/// A caller and a callee, listed once for the whole profile. Each [`Part`] has the count and the cost of the calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub caller: FunctionId,
    pub callee: FunctionId,
    /// The file gives a cost for these calls, and not only a count.
    pub has_cost: bool,
}

/// A node of the prefix tree of stacks. Parents come before their children.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    pub parent: Option<FrameId>,
    pub function: FunctionId,
    /// Where this frame was executing: its call to the next frame, or the sampled line. Line 0 is unknown.
    pub file: PathId,
    pub line: u32,
    pub code: FrameCode,
}

/// All that one file, or a merge of several, has measured.
///
/// Its tables refer to each other by index, which keeps it compact and lets it be copied to another worker as bytes.
/// Only the builder makes one, and it has checked the indices of its tables and that self costs cannot overflow. The
/// tables say what exists, and the [`Part`]s say what it cost.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub format: Format,
    pub capabilities: Capabilities,
    pub events: Vec<Event>,
    /// The event that the file or its producer puts first.
    pub preferred_event: Option<usize>,
    pub formulas: Vec<Formula>,
    pub names: Strings,
    pub paths: Strings,
    pub functions: Vec<Function>,
    pub edges: Vec<Edge>,
    pub frames: Vec<Frame>,
    pub addresses: Addresses,
    /// The executions that were measured. There is at least one, and each part belongs to one.
    pub runs: Vec<Run>,
    /// Set if the runs are of one program and each is whole, so that they can be set against each other.
    pub series: Option<Series>,
    pub parts: Vec<Part>,
    pub threads: Vec<Thread>,
    /// Each process whose threads are known.
    pub processes: Vec<Process>,
    /// `None` unless the file says when each of its samples was taken.
    pub timeline: Option<Timeline>,
    pub labels: Labels,
    /// The unit in which the times of snapshots are given, such as instructions or milliseconds.
    pub clock: Option<Event>,
    /// The snapshot to show first.
    pub preferred_part: Option<usize>,
    /// One for each object whose code is known.
    pub disassemblies: Vec<Disassembly>,
    pub notes: Notes,
}

impl Profile {
    /// The command line of the program that was measured, if the file gives it and it is not redacted.
    pub fn command(&self) -> Option<&str> {
        self.notes.value_of(FactKey::Command)
    }

    /// The program that wrote the file, if that is known.
    pub fn creator(&self) -> Option<&str> {
        self.notes.value_of(FactKey::Creator)
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    pub fn name(&self, id: FunctionId) -> &str {
        self.names.get(self.function(id).name.0)
    }

    pub fn path(&self, id: PathId) -> Option<&str> {
        Some(self.paths.get(id.0)).filter(|path| !path.is_empty())
    }

    /// The frames that the leaves of samples refer to. In a profile without stacks, these frames have no parents and
    /// only give a function and a line.
    pub fn sampled_frames(&self) -> &[Frame] {
        match &self.timeline {
            Some(timeline) if self.frames.is_empty() => &timeline.lone_frames,
            _ => &self.frames,
        }
    }

    /// Whether the profile still has to go through the pass that names its addresses before it can be shown. Until
    /// then, even a flat profile keeps a frame for each sample, because the frame holds the address.
    pub fn awaits_names(&self) -> bool {
        matches!(
            self.addresses.locations.first(),
            Some(Location::Recorded(_))
        ) || self.capabilities.evidence == Evidence::Flat && !self.frames.is_empty()
    }

    pub fn disassembly(&self, object: PathId) -> Option<&Disassembly> {
        self.disassemblies.iter().find(|each| each.object == object)
    }

    pub fn package_of_builtin(&self, id: FunctionId) -> Option<Package> {
        let has_no_file = self.functions.get(id.index())?.file == PathId::UNKNOWN;
        (self.capabilities.has_builtins && has_no_file).then(|| Package::runtime("V8"))
    }

    /// Whether the profile records every call that was made, as a trace does, and not only samples.
    pub fn has_every_call(&self) -> bool {
        self.parts.iter().any(|part| !part.stack_calls.is_empty())
    }

    /// Whether the profile says who calls whom. A printed table may state inclusive costs without saying that.
    pub fn records_calls(&self) -> bool {
        match self.capabilities.evidence {
            Evidence::Flat => false,
            Evidence::Stated => !self.edges.is_empty(),
            Evidence::Edges | Evidence::Stacks => true,
        }
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// The ids of all functions except the vacant entries. A function that was taken out, such as a placeholder that
    /// got a real name or a pseudo-frame, leaves its entry empty, so that the later functions keep their ids.
    pub fn used_function_ids(&self) -> impl Iterator<Item = FunctionId> {
        self.function_ids()
            .filter(|&id| *self.function(id) != Function::default())
    }

    /// All functions, ordered so that twins (functions of the same name) are likely to come in the same order in
    /// another run: by line, then address, then a caller's name. The file's own order may not do, because a report
    /// sorts by cost, which changes from run to run.
    pub fn twins_in_stable_order(&self) -> Vec<FunctionId> {
        let mut ids: Vec<_> = self.function_ids().collect();
        if self.capabilities.absent_is_unknown {
            let mut first_caller = vec![None; self.functions.len()];
            for edge in &self.edges {
                let known = &mut first_caller[edge.callee.index()];
                let name = self.name(edge.caller);
                *known = Some(known.map_or(name, |known: &str| known.min(name)));
            }
            ids.sort_by_key(|&id| {
                let function = self.function(id);
                (function.line, function.address, first_caller[id.index()])
            });
        } else if self.functions.iter().any(|function| function.line > 0) {
            ids.sort_by_key(|&id| self.function(id).line);
        }
        ids
    }

    /// How often each loop went round in these parts.
    pub fn iterations(&self, parts: &[usize]) -> hashbrown::HashMap<FunctionId, i64> {
        let mut sums = hashbrown::HashMap::new();
        for rows in parts.iter().map(|&part| &self.parts[part].iterations) {
            for (row, &id) in rows.ids().iter().enumerate() {
                let sum: &mut i64 = sums.entry(FunctionId(id)).or_default();
                *sum = sum.saturating_add(rows.get(row, 0));
            }
        }
        sums
    }

    /// The parts that are shown until the user chooses: one snapshot, or all that no later run holds again.
    pub fn default_parts(&self) -> Vec<usize> {
        match self.preferred_part {
            Some(part) if self.capabilities.snapshots => vec![part],
            _ => {
                let counts = |&part: &usize| {
                    !self
                        .runs
                        .get(self.parts[part].run.index())
                        .is_some_and(|run| run.is_superseded)
                };
                (0..self.parts.len()).filter(counts).collect()
            }
        }
    }
}
