//! What the lines of a body mean, once they are parsed.

use super::aliases::Aliases;
use super::combine::Combiner;
use super::events::Producer;
use profscope_model::profile::{
    Builder, Frame, FrameCode, FrameId, Function, FunctionId, NameId, PathId, Place, Site, SiteKind,
};

/// The columns that `positions:` can name; one that it does not name stays 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub address: u64,
    pub block: u64,
    pub line: u64,
}

impl Position {
    pub fn of_line(line: u32) -> Self {
        Self {
            line: line.into(),
            ..Self::default()
        }
    }

    /// Returns 0, meaning unknown, for a line number that does not fit in 32 bits.
    #[inline(always)]
    pub fn line(&self) -> u32 {
        self.line.try_into().unwrap_or(0)
    }
}

/// The function that a cost line belongs to, and the file that it is in.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub function: FunctionId,
    pub file: PathId,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Key {
    Object,
    File,
    InlinedFile,
    Function,
    CalleeObject,
    CalleeFile,
    Callee,
    /// `JumpFile` and `JumpFunction` say where a jump leads. They are read only because they may define an id.
    JumpFile,
    JumpFunction,
}

impl Key {
    #[inline(always)]
    pub fn parse(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"fn" => Self::Function,
            b"fl" => Self::File,
            b"fi" | b"fe" => Self::InlinedFile,
            b"ob" => Self::Object,
            b"cfn" => Self::Callee,
            b"cfi" | b"cfl" => Self::CalleeFile,
            b"cob" => Self::CalleeObject,
            b"jfi" => Self::JumpFile,
            b"jfn" | b"frfn" => Self::JumpFunction,
            _ => return None,
        })
    }

    /// Which of the three id tables it uses.
    #[inline(always)]
    pub fn table(self) -> usize {
        match self {
            Self::Function | Self::Callee | Self::JumpFunction => NAME_TABLE,
            Self::Object | Self::CalleeObject => OBJECT_TABLE,
            Self::File | Self::InlinedFile | Self::CalleeFile | Self::JumpFile => FILE_TABLE,
        }
    }
}

pub(super) const NAME_TABLE: usize = 0;
const OBJECT_TABLE: usize = 1;
const FILE_TABLE: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct Jump {
    pub target: Position,
    pub taken: i64,
    pub executed: i64,
}

impl Jump {
    #[inline(always)]
    pub fn site_kind(&self) -> SiteKind {
        SiteKind::Jump {
            to_line: self.target.line(),
            to_address: self.target.address,
            taken: self.taken,
            executed: self.executed,
        }
    }
}

/// Which columns `positions:` names. They always come in this order.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub address: bool,
    pub block: bool,
    pub line: bool,
}

impl Default for Columns {
    fn default() -> Self {
        Self {
            address: false,
            block: false,
            line: true,
        }
    }
}

impl Columns {
    pub fn count(self) -> usize {
        usize::from(self.address) + usize::from(self.block) + usize::from(self.line)
    }
}

/// The object, file, function and position that the lines so far have set. Each part starts with a new cursor.
#[derive(Default)]
pub(super) struct Cursor {
    object: PathId,
    function_file: PathId,
    file: PathId,
    /// The name, file and object of the current `fn=`. It becomes a function only with its first cost line: until then
    /// the `fn=` merely defines an id.
    named: Option<(NameId, PathId, PathId)>,
    function: Option<FunctionId>,
    callee_object: Option<PathId>,
    callee_file: Option<PathId>,
    callee: NameId,
    pub position: Position,
    /// The callee and the count, if the next cost line is that of a call.
    pub call: Option<(FunctionId, i64)>,
    /// The pending jump, if the next cost line gives the position that it jumps from.
    pub jump: Option<Jump>,
    /// The innermost frame so far of the xtree stack that is being read.
    stack: Option<FrameId>,
}

impl Cursor {
    /// Whether no object or pending callee file would affect the next record, so that its text alone decides what it
    /// means. This is the usual state in Xdebug's files, which name no objects.
    pub fn is_like_xdebug(&self) -> bool {
        self.object == PathId::UNKNOWN && self.callee_object.is_none() && self.callee_file.is_none()
    }
}

/// How a function has appeared, which tells `repair` whether it is real.
#[derive(Clone, Copy, Default)]
pub(super) struct Mentions {
    pub has_lines: bool,
    pub file_given: bool,
    pub object_given: bool,
}

/// The state that cost lines depend on. `plain` and the fast paths share it, so they can take turns at any line.
#[derive(Default)]
pub(super) struct Body {
    pub producer: Producer,
    pub columns: Columns,
    pub aliases: [Aliases; 3],
    pub at: Cursor,
    /// The line's costs by column, as the parser leaves them.
    pub costs: Vec<i64>,
    pub mentions: Vec<Mentions>,
    pub saw_call_count: bool,
    /// The profile's event for each column, since parts may differ in their events. `None` if column N is event N.
    events: Option<Vec<usize>>,
    costs_by_event: Vec<i64>,
    /// A cache by name: the file, object and function that the name last stood for, and nearly always will again.
    by_name: Vec<Option<(PathId, PathId, FunctionId)>>,
    pub combiner: Combiner,
}

impl Body {
    pub fn set_events(&mut self, events: Vec<usize>, all_events: usize) {
        self.costs = vec![0; events.len()];
        self.costs_by_event = vec![0; all_events];
        self.combiner.set_events(all_events);
        self.events = Some(events).filter(|events| !events.iter().copied().eq(0..events.len()));
    }

    pub fn event_of_column(&self, column: usize) -> usize {
        self.events.as_ref().map_or(column, |events| events[column])
    }

    pub fn flush(&mut self, out: &mut Builder) {
        self.combiner.flush(out);
    }

    #[inline(always)]
    pub fn set(&mut self, key: Key, string: u32) {
        let at = &mut self.at;
        let path = PathId(string);
        match key {
            Key::Object => at.object = path,
            Key::File => (at.function_file, at.file) = (path, path),
            Key::InlinedFile => at.file = path,
            Key::Function => {
                at.named = Some((NameId(string), at.function_file, at.object));
                at.function = None;
                at.file = at.function_file;
            }
            Key::CalleeObject => at.callee_object = Some(path),
            Key::CalleeFile => at.callee_file = Some(path),
            Key::Callee => at.callee = NameId(string),
            Key::JumpFile | Key::JumpFunction => {}
        }
    }

    /// `cob=` and `cfi=` last for one call. Without them the callee is in the current file, even an inlined one.
    #[inline(always)]
    pub fn call(&mut self, calls: i64, out: &mut Builder) {
        let object = self.at.callee_object.take();
        let file = self.at.callee_file.take();
        let callee = self.resolve(
            self.at.callee,
            file.unwrap_or(self.at.file),
            object.unwrap_or(self.at.object),
            out,
        );
        let mentions = &mut self.mentions[callee.index()];
        mentions.file_given |= file.is_some();
        mentions.object_given |= object.is_some();
        self.saw_call_count |= calls != 0;
        self.at.call = Some((callee, calls));
    }

    #[inline(always)]
    fn resolve(
        &mut self,
        name: NameId,
        file: PathId,
        object: PathId,
        out: &mut Builder,
    ) -> FunctionId {
        match self.by_name.get(name.index()) {
            Some(&Some((known_file, known_object, id)))
                if known_file == file && known_object == object =>
            {
                id
            }
            _ => self.look_up(name, file, object, out),
        }
    }

    #[inline(never)]
    fn look_up(
        &mut self,
        name: NameId,
        file: PathId,
        object: PathId,
        out: &mut Builder,
    ) -> FunctionId {
        let shown = if name == NameId::default() {
            out.name("???")
        } else {
            name
        };
        let known = self.by_name.get(name.index()).copied().flatten();
        let id = match known {
            // A function is identified by its object, file and name, so static functions of one name stay apart. In an
            // xtree report the name alone counts: each frame has the file of its line, so inlining would split a
            // function.
            Some((.., id)) if self.producer == Producer::Xtree => id,
            _ => out.function(Function {
                name: shown,
                file,
                object,
                ..Function::default()
            }),
        };
        self.by_name
            .resize(self.by_name.len().max(name.index() + 1), None);
        self.by_name[name.index()] = Some((file, object, id));
        self.mentions
            .resize(out.profile().functions.len(), Mentions::default());
        id
    }

    #[inline(always)]
    fn function(&mut self, out: &mut Builder) -> FunctionId {
        if let Some(function) = self.at.function {
            return function;
        }
        let (name, file, object) =
            self.at
                .named
                .unwrap_or((NameId::default(), self.at.file, self.at.object));
        let function = self.resolve(name, file, object, out);
        self.mentions[function.index()].has_lines = true;
        *self.at.function.insert(function)
    }

    #[inline(always)]
    pub fn has_function(&self) -> bool {
        self.at.named.is_some()
    }

    /// The current function and file, if the next cost line would be a plain self cost: it ends no call or jump, is no
    /// part of an xtree stack, and has its columns in the order of the profile's events.
    #[inline(always)]
    pub fn settled_owner(&self) -> Option<Owner> {
        let is_waiting = self.at.call.is_some() || self.at.jump.is_some();
        let is_usual =
            self.has_function() && self.events.is_none() && self.producer != Producer::Xtree;
        Some(Owner {
            function: self.at.function.filter(|_| is_usual && !is_waiting)?,
            file: self.at.file,
        })
    }

    /// Does the work of [`Body::cost_line`] for a line of Xdebug's. Returns its function and its row in the combiner.
    pub fn recurring_cost_line(
        &mut self,
        line: u32,
        used: usize,
        out: &mut Builder,
    ) -> (FunctionId, usize) {
        let function = self.function(out);
        let call = self.at.call.take();
        self.at.position = Position::of_line(line);
        let row = self.combiner.add_recurring(
            function,
            (self.at.file, line),
            call,
            &self.costs[..used],
            out,
        );
        (function, row)
    }

    /// Sets the cursor as `fl=`, `fn=` and a first cost line would, for a function that is already known.
    pub fn enter(&mut self, name: NameId, function: FunctionId, out: &Builder) {
        self.set(Key::File, out.profile().function(function).file.0);
        self.set(Key::Function, name.0);
        self.at.function = Some(function);
    }

    /// Takes a cost line whose first `used` costs are in `self.costs`.
    #[inline(never)]
    pub fn cost_line(&mut self, position: Position, used: usize, out: &mut Builder) {
        let function = self.function(out);
        let call = self.at.call.take();
        let place = Place {
            file: self.at.file,
            line: position.line(),
            address: position.address,
        };
        // By the specification a call's site becomes the base of relative positions; Callgrind's writer disagrees.
        if call.is_none() || !self.producer.is_callgrind() {
            self.at.position = position;
        }
        if let Some(jump) = self.at.jump.take() {
            let kind = jump.site_kind();
            out.add_site(
                &Site {
                    function,
                    place,
                    kind,
                },
                &[],
            );
            if used == 0 && call.is_none() {
                return;
            }
        }
        let costs = match &self.events {
            None => &self.costs[..used],
            Some(events) => in_event_order(&self.costs[..used], events, &mut self.costs_by_event),
        };
        if self.producer == Producer::Xtree {
            self.at.stack = extend_stack(
                self.at.stack,
                function,
                place,
                call.is_some(),
                (used > 0).then_some(costs),
                out,
            );
        } else if self.producer.is_callgrind() || self.columns.address {
            self.combiner.add_single(function, place, call, costs, out);
        } else {
            self.combiner
                .add_recurring(function, (place.file, place.line), call, costs, out);
        }
    }
}

fn in_event_order<'a>(costs: &[i64], events: &[usize], ordered: &'a mut [i64]) -> &'a [i64] {
    ordered.fill(0);
    for (&cost, &event) in costs.iter().zip(events) {
        ordered[event] = cost;
    }
    ordered
}

/// An xtree record is one whole stack: a call for each outer frame, and then the cost of the innermost.
fn extend_stack(
    parent: Option<FrameId>,
    function: FunctionId,
    place: Place,
    is_call: bool,
    costs: Option<&[i64]>,
    out: &mut Builder,
) -> Option<FrameId> {
    let frame = Frame {
        parent,
        function,
        file: place.file,
        line: place.line,
        code: FrameCode::UNKNOWN,
    };
    match costs {
        _ if is_call => Some(out.frame(frame)),
        Some(costs) => {
            let leaf = out.frame(frame);
            out.add_stack(leaf, costs);
            None
        }
        None => parent,
    }
}
