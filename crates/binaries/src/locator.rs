//! What a reader asks about the addresses of one profile.

use crate::binary::Binary;
use crate::fit::{self, Role};
use crate::lines::{Level, Line};
use crate::matching::{self, Description};
use crate::{BuildId, Companions, FileMapping, Host, Inode, Machine, listing};
use hashbrown::HashMap;
use profscope_model::names::may_be_mangled;
use profscope_model::profile::{
    Builder, Frame, FrameCode, FunctionId, InlinedCode, Lack, NameId, PathId, Verdict, WantedFile,
};
use std::collections::BTreeSet;
use std::rc::Rc;

/// However a file is loaded, its code keeps its place within a page.
const PAGE_BYTES: u64 = 4096;

const MISFIT: &str = "An executable or library was matched by its name, but the profile's addresses do not fit its code. \
                      It is most likely another build, so its names and lines may be wrong, and it is not disassembled.";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ObjectId(usize);

/// One of the functions that an address lies in.
#[derive(Clone, Copy, Default)]
pub struct Spot {
    /// `None` in a stripped file.
    pub name: Option<NameId>,
    pub file: PathId,
    pub line: u32,
    pub code: FrameCode,
}

impl Spot {
    /// As yet without a parent.
    pub fn frame(&self, function: FunctionId) -> Frame {
        Frame {
            parent: None,
            function,
            file: self.file,
            line: self.line,
            code: self.code,
        }
    }
}

struct Object {
    path: String,
    build_id: Option<BuildId>,
    /// The first in which a sample fell.
    mapping: Option<FileMapping>,
    /// `None` until it is needed.
    binary: Option<Result<Rc<Binary>, Lack>>,
    /// What is to be checked, if it was matched by name.
    claims: BTreeSet<(u64, Role)>,
    /// Addresses that cannot be its own at all.
    strays: usize,
    has_unnamed_code: bool,
    cut_stacks: u64,
}

impl Object {
    fn description<'a>(
        &'a self,
        machine: Option<Machine>,
        host: Option<&'a Host>,
    ) -> Description<'a> {
        Description {
            path: &self.path,
            build_id: self.build_id.as_ref(),
            machine,
            host,
            mapping: self.mapping,
        }
    }
}

/// One path may stand for several files in one recording, as in containers or after a new build.
#[derive(PartialEq, Eq, Hash)]
struct ObjectKey {
    path: String,
    build_id: Option<BuildId>,
    /// Only where there is no build id.
    inode: Option<Inode>,
}

/// Knows the objects of one profile, and finds the binary of each when it is first asked about.
pub struct Locator<'a> {
    companions: &'a Companions,
    inlined_code: InlinedCode,
    machine: Option<Machine>,
    host: Option<Host>,
    objects: Vec<Object>,
    ids: HashMap<ObjectKey, ObjectId>,
}

impl<'a> Locator<'a> {
    /// `usual` is what the profile's own tools do, which holds unless the user has chosen.
    pub fn new(companions: &'a Companions, usual: InlinedCode) -> Self {
        Self {
            companions,
            inlined_code: companions.options.inlined_code.unwrap_or(usual),
            machine: None,
            host: None,
            objects: Vec::new(),
            ids: HashMap::new(),
        }
    }

    /// For a `perf.data`: lets the finder look for what was not given, and refuses files for another processor.
    pub fn of_recording(self, machine: Option<Machine>, host: &Host) -> Self {
        Self {
            machine,
            host: Some(host.clone()),
            ..self
        }
    }

    pub fn object(&mut self, path: &str, build_id: Option<BuildId>) -> ObjectId {
        self.mapped_object(path, build_id, None)
    }

    /// [`Locator::object`] for a profile that says which file was mapped.
    pub fn mapped_object(
        &mut self,
        path: &str,
        build_id: Option<BuildId>,
        mapping: Option<FileMapping>,
    ) -> ObjectId {
        let key = ObjectKey {
            path: path.into(),
            build_id: build_id.clone(),
            inode: mapping
                .filter(|_| build_id.is_none())
                .map(|mapping| mapping.inode),
        };
        *self.ids.entry(key).or_insert_with(|| {
            self.objects.push(Object {
                path: path.into(),
                build_id,
                mapping,
                binary: None,
                claims: BTreeSet::new(),
                strays: 0,
                has_unnamed_code: false,
                cut_stacks: 0,
            });
            ObjectId(self.objects.len() - 1)
        })
    }

    pub fn path(&self, id: ObjectId) -> &str {
        &self.objects[id.0].path
    }

    pub fn binary(&mut self, id: ObjectId, out: &mut Builder) -> Option<Rc<Binary>> {
        let object = &mut self.objects[id.0];
        if object.binary.is_none() {
            let description = object.description(self.machine, self.host.as_ref());
            object.binary =
                Some(matching::binary_of(&description, self.companions, out).map(Rc::new));
        }
        object.binary.clone()?.ok()
    }

    /// The address of the code that lies this far into the object's file.
    pub fn address_at_offset(
        &mut self,
        id: ObjectId,
        offset: u64,
        out: &mut Builder,
    ) -> Option<u64> {
        let binary = self.binary(id, out)?;
        let address = binary.address_at_offset(offset);
        self.objects[id.0].strays += usize::from(address.is_none() && binary.main.has_code());
        address
    }

    /// The address of `symbol+offset`. `loaded` is the same place in memory or in the file.
    pub fn address_in_symbol(
        &mut self,
        id: ObjectId,
        symbol: &str,
        offset: u64,
        loaded: u64,
        out: &mut Builder,
    ) -> Option<u64> {
        let binary = self.binary(id, out)?;
        let starts = binary.starts_of(symbol);
        let addresses = starts.iter().map(|start| start.wrapping_add(offset));
        let fitting: Vec<_> = addresses
            .filter(|address| address % PAGE_BYTES == loaded % PAGE_BYTES)
            .collect();
        self.objects[id.0].strays += usize::from(fitting.is_empty() && !starts.is_empty());
        fitting.first().copied().filter(|_| fitting.len() == 1)
    }

    /// Says that the profile shows some of the object's code without a name.
    pub fn lack_name(&mut self, id: ObjectId) {
        self.objects[id.0].has_unnamed_code = true;
    }

    /// Says that a stack ended in the object, since there is no binary for it.
    pub fn cut_stack(&mut self, id: ObjectId) {
        self.objects[id.0].cut_stacks += 1;
    }

    /// Notes what the profile says of an address, which shows whether a binary of the right name is the right one.
    pub fn claim(&mut self, id: ObjectId, address: u64, role: Role) {
        let object = &mut self.objects[id.0];
        if object.build_id.is_none() {
            object.claims.insert((address, role));
        }
    }

    /// The functions that an address lies in, the innermost first. There is at least one, if there is a binary.
    pub fn spots(
        &mut self,
        id: ObjectId,
        address: u64,
        role: Role,
        out: &mut Builder,
    ) -> Vec<Spot> {
        self.spots_as(self.inlined_code, id, address, role, out)
    }

    /// [`Locator::spots`] for a profile that shows inlined code by itself, unless the user has chosen otherwise.
    pub fn spots_as(
        &mut self,
        usual: InlinedCode,
        id: ObjectId,
        address: u64,
        role: Role,
        out: &mut Builder,
    ) -> Vec<Spot> {
        let Some(binary) = self.binary(id, out) else {
            return Vec::new();
        };
        // A signal handler returns to the very start of some code, without a call before it.
        let is_return = matches!(role, Role::Calling | Role::InCall);
        let (address, role) = match address.checked_add(1) {
            Some(next) if is_return && binary.ends_signal_at(next) => (next, Role::Executing),
            _ => (address, role),
        };
        self.claim(id, address, role);
        let mut inlined = binary.levels(address);
        let host = inlined.pop().unwrap_or_else(|| Level {
            name: None,
            line: binary.line(address),
        });
        let shown = self.companions.options.inlined_code.unwrap_or(usual);
        if !inlined.is_empty() {
            out.note_inlined_code(shown);
        }
        let symbol = binary.name_at(address);
        // With inlined frames perf goes by DWARF, which calls `f.cold` and `f.part.0` just `f`, but lacks the scope of a
        // static C++ function.
        let host_name = match (host.name, symbol) {
            (Some(name), Some(symbol))
                if shown == InlinedCode::HostName
                    || may_be_mangled(&symbol) && !may_be_mangled(&name) =>
            {
                Some(symbol)
            }
            (name, symbol) => name.or(symbol),
        };
        let mut spot = |name: Option<String>, line: Line, code| Spot {
            name: name.map(|name| out.name(&binary.brief(&name))),
            file: out.path(line.file),
            line: line.number,
            code,
        };
        let code = FrameCode::at(address);
        inlined.retain(|level| shown == InlinedCode::OwnName && level.name.is_some());
        let mut spots: Vec<_> = inlined
            .into_iter()
            .map(|level| spot(level.name, level.line, code.inlined()))
            .collect();
        spots.push(spot(host_name, host.line, code));
        spots
    }

    /// Whether the claims so far speak against the object's binary.
    fn misfits(&self, id: ObjectId) -> bool {
        let object = &self.objects[id.0];
        let (Some(Ok(binary)), None) = (&object.binary, &object.build_id) else {
            return false;
        };
        fit::speaks_against(binary, &object.claims, object.strays)
    }

    /// Lets another reading try a namesake of a binary that does not fit.
    fn set_aside(&self, id: ObjectId, binary: &Binary) {
        let object = self.objects[id.0].description(self.machine, self.host.as_ref());
        let namesakes = object.candidates(self.companions);
        self.companions
            .set_aside(object.path, &binary.main, &namesakes);
    }

    /// Gives up a binary that the claims speak against, for a reader that has not used it yet.
    pub fn refuse_if_misfit(&mut self, id: ObjectId, out: &mut Builder) {
        let misfits = self.misfits(id);
        self.objects[id.0].claims.clear();
        if misfits
            && let Some(Ok(binary)) = self.objects[id.0].binary.replace(Err(Lack::OtherBuild))
        {
            self.set_aside(id, &binary);
            let verdict = Verdict::Refused(matching::MISFIT_REASON.into());
            out.note_companion(&binary.main.file.name, verdict);
        }
    }

    /// Adds the disassembly, and says what is still wanted. All costs must have been added.
    pub fn finish(self, out: &mut Builder) {
        out.take_companions();
        let mut fitting = Vec::new();
        for (id, object) in (0..).map(ObjectId).zip(&self.objects) {
            let lack = match &object.binary {
                Some(Ok(binary)) if self.misfits(id) => {
                    self.set_aside(id, binary);
                    out.note_companion(&binary.main.file.name, Verdict::Misfit);
                    out.warn_file(MISFIT);
                    Some(Lack::Misfit)
                }
                Some(Ok(binary)) => {
                    fitting.push((out.path(&object.path), binary.clone()));
                    match object.has_unnamed_code {
                        true if !binary.main.has_code() => Some(Lack::Code),
                        true if binary.is_stripped() && object.path.starts_with('/') => {
                            Some(Lack::Symbols)
                        }
                        _ => None,
                    }
                }
                Some(Err(Lack::OtherBuild)) => Some(Lack::OtherBuild),
                _ => object.has_unnamed_code.then_some(Lack::Missing),
            };
            if let Some(lack) = lack {
                out.want_file(WantedFile {
                    object: object.path.clone(),
                    lack,
                    cut_stacks: object.cut_stacks,
                });
            }
        }
        // Its headers would have said which object it is.
        for file in self.companions.executables() {
            if let Err(error) = &file.opened {
                out.note_companion(&file.name, Verdict::Refused(error.to_string()));
            }
        }
        listing::add_disassemblies(&fitting, self.companions.options.most_instructions, out);
    }
}
