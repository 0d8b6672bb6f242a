//! Looks up a profile's addresses in its objects' binaries, and tracks which files fit and which are missing.

use super::listing;
use crate::binary::Binary;
use crate::lines::{Level, Line};
use crate::symbols::SymbolTable;
use crate::{Companions, Misfit, fit, matching, symbol_lists};
use hashbrown::HashMap;
use profscope_model::names::{demangled_briefly, inlined_java_methods, may_be_mangled};
use profscope_model::profile::{
    Address, Builder, FrameCode, InlinedCode, KERNEL_OBJECT, Lack, Location, NameId, Object,
    ObjectId, ObjectKind, PathId, RecordedAddress, Role, Stated, Verdict, WantedFile,
};
use std::collections::BTreeSet;
use std::rc::Rc;

const MISFIT: &str = "An executable or library was matched by its name, but the profile's addresses do not fit its code. \
                      It is most likely another build, so its names and lines may be wrong, and it is not disassembled.";

/// One of the functions that an address lies in.
#[derive(Clone, Copy, Default)]
pub(super) struct Spot {
    /// `None` in a stripped file.
    pub name: Option<NameId>,
    pub file: PathId,
    pub line: u32,
    pub code: FrameCode,
}

/// An object, and what has been learnt of it so far.
struct Lookup {
    object: Object,
    /// `None` until it is needed.
    binary: Option<Result<Rc<Binary>, Lack>>,
    /// The profile's addresses in this object, used to check a binary that was matched only by name.
    claims: BTreeSet<(u64, Role)>,
    /// How many addresses cannot be the binary's at all.
    strays: usize,
    has_unnamed_code: bool,
    /// Whether the profiler had the file when it printed the profile. If so, adding the file would give no more names.
    was_named_by_profiler: bool,
}

/// The list that names the code of the kernel, or of a JIT compiler.
struct SymbolList {
    table: Option<SymbolTable>,
    /// Whether the list has named any address. A list from an earlier process with the same id names none, and the
    /// right list is then still wanted.
    has_named_code: bool,
}

pub(super) struct Locator<'a> {
    companions: &'a Companions,
    /// By [`ObjectId`].
    lookups: Vec<Lookup>,
    /// By the object that stands for each list. The kernel's modules share the kernel's.
    symbol_lists: HashMap<Object, SymbolList>,
    misfits: Vec<Misfit>,
}

impl<'a> Locator<'a> {
    pub fn new(companions: &'a Companions, objects: &[Object]) -> Self {
        let mut locator = Self {
            companions,
            lookups: Vec::new(),
            symbol_lists: HashMap::new(),
            misfits: Vec::new(),
        };
        for object in objects {
            locator.add(object.clone());
        }
        locator
    }

    pub fn add(&mut self, object: Object) -> ObjectId {
        self.lookups.push(Lookup {
            object,
            binary: None,
            claims: BTreeSet::new(),
            strays: 0,
            has_unnamed_code: false,
            was_named_by_profiler: false,
        });
        ObjectId(self.lookups.len() as u32 - 1)
    }

    pub fn path(&self, id: ObjectId) -> &str {
        &self.lookups[id.index()].object.path
    }

    /// Whether the cost of code inlined at this address goes under its own name or its host's.
    pub fn inlining(&self, address: &RecordedAddress) -> InlinedCode {
        let chosen = self.companions.options.inlined_code;
        chosen.unwrap_or(address.usual_inlining)
    }

    pub fn binary(&mut self, id: ObjectId, out: &mut Builder) -> Option<Rc<Binary>> {
        let Lookup { object, binary, .. } = &mut self.lookups[id.index()];
        let found = binary.get_or_insert_with(|| matching::binary_of(object, self.companions, out));
        found.clone().ok()
    }

    /// Notes what the profile says of an address, which shows whether a binary of the right name is the right one.
    pub fn claim(&mut self, id: ObjectId, address: u64, role: Role) {
        let lookup = &mut self.lookups[id.index()];
        if lookup.object.build_id.is_none() {
            lookup.claims.insert((address, role));
        }
    }

    /// The functions that an address lies in, the outermost first. Empty if no companion knows the address. `function`
    /// is what the profile calls the code there.
    pub fn spots(
        &mut self,
        recorded: &RecordedAddress,
        function: &str,
        out: &mut Builder,
    ) -> Vec<Spot> {
        let Some(id) = recorded.object else {
            return Vec::new();
        };
        if let Address::Loaded(address) = recorded.address {
            return self.spots_in_list(id, address, out);
        }
        let spots = self.binary(id, out).and_then(|binary| {
            let address = self.address_in(&binary, id, recorded.address, function)?;
            let (address, role) = instruction(&binary, address, recorded.role)?;
            self.claim(id, address, role);
            Some(spots_in_binary(
                &binary,
                address,
                self.inlining(recorded),
                out,
            ))
        });
        let spots = spots.unwrap_or_default();
        let lookup = &mut self.lookups[id.index()];
        let is_printed = matches!(
            recorded.address,
            Address::Printed(_) | Address::InSymbol { .. }
        );
        let has_name = recorded.stated != Stated::Nothing
            || spots.first().is_some_and(|host| host.name.is_some());
        lookup.has_unnamed_code |= !has_name;
        // A name such as `[vdso]` is no file that the user could add, so it counts as named by perf.
        lookup.was_named_by_profiler |=
            is_printed && (has_name || !lookup.object.path.starts_with('/'));
        spots
    }

    /// The address that objdump shows.
    fn address_in(
        &mut self,
        binary: &Binary,
        id: ObjectId,
        address: Address,
        symbol: &str,
    ) -> Option<u64> {
        let strays = &mut self.lookups[id.index()].strays;
        match address {
            Address::FileOffset(offset) => {
                let address = binary.address_at_offset(offset);
                *strays += usize::from(address.is_none() && binary.main.has_code());
                address
            }
            Address::FromBase(distance) => binary.address_at_distance(distance),
            Address::Printed(printed) | Address::Loaded(printed) => {
                binary.address_of_printed(printed)
            }
            Address::InSymbol {
                offset,
                within_page,
            } => {
                let starts = binary.starts_of(symbol);
                let addresses = starts.iter().map(|start| start.wrapping_add(offset));
                let fitting: Vec<_> = addresses
                    .filter(|address| address % Address::PAGE_BYTES == u64::from(within_page))
                    .collect();
                *strays += usize::from(fitting.is_empty() && !starts.is_empty());
                fitting.first().copied().filter(|_| fitting.len() == 1)
            }
        }
    }

    fn spots_in_list(&mut self, id: ObjectId, address: u64, out: &mut Builder) -> Vec<Spot> {
        let mut object = self.lookups[id.index()].object.clone();
        if let ObjectKind::Kernel(_) = object.kind {
            object.path = KERNEL_OBJECT.into();
        }
        let list = self
            .symbol_lists
            .entry(object)
            .or_insert_with_key(|object| SymbolList {
                table: symbol_lists::symbols_of(object, self.companions, out),
                has_named_code: false,
            });
        let Some(symbol) = list.table.as_ref().and_then(|table| table.at(address)) else {
            return Vec::new();
        };
        list.has_named_code = true;
        let name = demangled_briefly(&symbol.name);
        let names = inlined_java_methods(&name).map_or_else(|| vec![&*name], Iterator::collect);
        let spot = |name| Spot {
            name: Some(out.name(name)),
            ..Spot::default()
        };
        names.into_iter().rev().map(spot).collect()
    }

    /// The object's binary, if the claims so far speak against it. It is then noted as a misfit.
    fn misfitting_binary(&mut self, id: ObjectId) -> Option<Rc<Binary>> {
        let lookup = &self.lookups[id.index()];
        let (Some(Ok(binary)), None) = (&lookup.binary, &lookup.object.build_id) else {
            return None;
        };
        fit::speaks_against(binary, &lookup.claims, lookup.strays).then(|| {
            let misfit =
                matching::misfit_with_alternative(&lookup.object, &binary.main, self.companions);
            self.misfits.extend(misfit);
            binary.clone()
        })
    }

    /// Rejects the object's binary if the claims speak against it. Call this before any name or line is taken from it.
    pub fn refuse_if_misfit(&mut self, id: ObjectId, out: &mut Builder) {
        if let Some(binary) = self.misfitting_binary(id) {
            self.lookups[id.index()].binary = Some(Err(Lack::OtherBuild));
            let verdict = Verdict::Refused(matching::MISFIT_REASON.into());
            out.note_companion(&binary.main.file.name, verdict);
        }
        self.lookups[id.index()].claims.clear();
    }

    /// Adds the disassembly, and says which files are still wanted. All costs must have been added. `wanted_by_reader`
    /// says how many stacks could not be unwound for the lack of each file.
    pub fn finish(mut self, wanted_by_reader: &[WantedFile], out: &mut Builder) -> Vec<Misfit> {
        let mut fitting = Vec::new();
        let mut lacks = Vec::new();
        for id in (0..self.lookups.len() as u32).map(ObjectId) {
            let lack = if let Some(binary) = self.misfitting_binary(id) {
                out.note_companion(&binary.main.file.name, Verdict::Misfit);
                out.warn_file(MISFIT);
                Some(Lack::Misfit)
            } else {
                let lookup = &self.lookups[id.index()];
                if let Some(Ok(binary)) = &lookup.binary {
                    binary.debug_info.note_late_reading(out);
                    fitting.push((out.path(&lookup.object.path), binary.clone()));
                }
                lookup.lack()
            };
            lacks.extend(lack.map(|lack| (self.path(id).to_owned(), lack)));
        }
        let unnamed = self
            .symbol_lists
            .iter()
            .filter(|(_, list)| !list.has_named_code);
        let unnamed: BTreeSet<_> = unnamed.map(|(object, _)| object.path.clone()).collect();
        lacks.extend(unnamed.into_iter().map(|path| (path, Lack::Missing)));
        let mut cut_stacks: HashMap<_, _> = wanted_by_reader
            .iter()
            .map(|file| (&file.object, file.cut_stacks))
            .collect();
        for (object, lack) in lacks {
            out.want_file(WantedFile {
                cut_stacks: cut_stacks.remove(&object).unwrap_or(0),
                object,
                lack,
            });
        }
        // A file that cannot be parsed has no build id to match, so it is reported whichever object it was meant for.
        for file in self.companions.executables() {
            if let Err(error) = &file.opened {
                out.note_companion(&file.name, Verdict::Refused(error.to_string()));
            }
        }
        listing::add_disassemblies(&fitting, self.companions.options.most_instructions, out);
        self.misfits
    }
}

impl Lookup {
    /// What the user could add for this object. It assumes that the binary, if there is one, fits.
    fn lack(&self) -> Option<Lack> {
        let needs_names = self.has_unnamed_code && !self.was_named_by_profiler;
        match &self.binary {
            Some(Err(Lack::OtherBuild)) => Some(Lack::OtherBuild),
            Some(Ok(binary)) if binary.debug_info.lacks_object_files() => Some(Lack::ObjectFiles),
            _ if !needs_names => None,
            Some(Ok(binary)) if !binary.main.has_code() => Some(Lack::Code),
            Some(Ok(binary)) => {
                let is_file =
                    self.object.path.starts_with('/') || self.object.recorded_paths().is_some();
                (binary.is_stripped() && is_file).then_some(Lack::Symbols)
            }
            _ => Some(Lack::Missing),
        }
    }
}

/// A byte of the instruction that a frame was executing, and what that implies about the instruction.
fn instruction(binary: &Binary, address: u64, role: Role) -> Option<(u64, Role)> {
    let address = address.checked_sub(u64::from(role == Role::AfterCall))?;
    let is_return = matches!(role, Role::Calling | Role::AfterCall);
    Some(match address.checked_add(1) {
        // A signal handler returns to the very start of some code, without a call before it.
        Some(next) if is_return && binary.ends_signal_at(next) => (next, Role::Executing),
        _ => (address, role),
    })
}

/// The functions at this address, the outermost first. There is at least one.
fn spots_in_binary(
    binary: &Binary,
    address: u64,
    shown: InlinedCode,
    out: &mut Builder,
) -> Vec<Spot> {
    let mut inlined = binary.levels(address);
    let host = inlined.pop().unwrap_or_else(|| Level {
        name: None,
        line: binary.line(address),
    });
    if !inlined.is_empty() {
        out.note_inlined_code(shown);
    }
    // With inlined frames, perf takes the host's name from DWARF, which calls `f.cold` and `f.part.0` just `f`. But
    // DWARF's name lacks the scope of a static C++ function, so the symbol is used for those.
    let host_name = match (host.name, binary.name_at(address)) {
        (Some(name), Some(symbol))
            if shown == InlinedCode::HostName
                || may_be_mangled(&symbol) && !may_be_mangled(&name) =>
        {
            Some(symbol)
        }
        (name, symbol) => name.or(symbol),
    };
    let code = out.location(Location::Instruction(address));
    let mut spot = |name: Option<String>, line: Line, code| Spot {
        name: name.map(|name| out.name(&binary.brief(&name))),
        file: out.path(line.file),
        line: line.number,
        code,
    };
    let mut spots = vec![spot(host_name, host.line, code)];
    inlined.retain(|level| shown == InlinedCode::OwnName && level.name.is_some());
    let inlined = inlined.into_iter().rev();
    spots.extend(inlined.map(|level| spot(level.name, level.line, code.inlined())));
    spots
}
