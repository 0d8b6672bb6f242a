//! From the addresses of a sample to its frames. Each address is looked up only once.

use super::address_space::{AddressSpace, FilePlace};
use super::attributes::{Attributes, field};
use super::description::Description;
use super::processes::{KERNEL, MappedFile, Processes};
use super::registers;
use super::sample::RawSample;
use crate::formats::perf::cuts::{self, Cuts, Depth, EarlyEnd};
use crate::formats::perf::tally::{Step, Tally};
use hashbrown::HashMap;
use profscope_binaries::{
    Caller, Companions, KernelImage, Locator, ObjectId, Registers, Role, StackCopy, SymbolTable,
    UnwindRule, kernel_symbols, perf_map,
};
use profscope_model::names::demangled_briefly;
use profscope_model::profile::{Builder, InlinedCode, KERNEL_OBJECT, Lack, WantedFile};
use std::rc::Rc;

/// The highest values in a call chain are no addresses, but say whose those behind them are.
const FIRST_MARK: u64 = -4095i64 as u64;
const KERNEL_MARK: u64 = -128i64 as u64;
const USER_MARK: u64 = -512i64 as u64;

/// A copy has at most 64 kB, and a frame takes 8 bytes or more. Only faulty tables lead further.
const MOST_UNWOUND_FRAMES: usize = 8192;

/// Whose code an address is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Kernel,
    User,
    /// A hypervisor or its guest.
    Other,
}

impl Mode {
    pub fn of_record(flags: u16) -> Self {
        match flags & 7 {
            1 => Self::Kernel,
            2 => Self::User,
            _ => Self::Other,
        }
    }
}

/// What is known of one address.
struct Located {
    /// Innermost first.
    steps: Vec<Step>,
    way_out: WayOut,
}

enum WayOut {
    Rule(UnwindRule),
    /// The object's binary would tell.
    NeedsBinary(ObjectId),
    /// The process starts in this code.
    None,
    Unknown,
}

/// A list of symbols that names code without a file.
struct SymbolList {
    table: Option<SymbolTable>,
    /// The list of an earlier process with the same id names nothing, and the right one is still wanted.
    has_named_code: bool,
}

pub(super) struct Stacks<'a> {
    companions: &'a Companions,
    locator: Locator<'a>,
    /// Samples have registers, which unwind rules can make use of.
    needs_rules: bool,
    located: HashMap<(Option<FilePlace>, Role), Rc<Located>>,
    /// By the object that stands for the list: the kernel, or a perf map.
    symbol_lists: HashMap<String, SymbolList>,
    cuts: Cuts,
}

/// All else that a lookup needs.
pub(super) struct Context<'c> {
    pub description: &'c Description,
    pub processes: &'c Processes,
    pub tally: &'c mut Tally,
    pub out: &'c mut Builder,
}

impl<'a> Stacks<'a> {
    pub fn new(description: &Description, companions: &'a Companions) -> Self {
        let unwinds = description.events.iter().any(Attributes::copies_stacks);
        // `perf script` shows inlined functions only in the stacks that it has unwound.
        let usual = if unwinds {
            InlinedCode::OwnName
        } else {
            InlinedCode::HostName
        };
        Self {
            companions,
            locator: Locator::new(companions, usual)
                .of_recording(description.machine, &description.host),
            needs_rules: description
                .events
                .iter()
                .any(|event| event.has(field::USER_REGISTERS)),
            located: HashMap::new(),
            symbol_lists: HashMap::new(),
            cuts: Cuts::default(),
        }
    }

    /// Adds the sample's frames to `steps`, the innermost first.
    pub fn add_steps(
        &mut self,
        sample: &RawSample,
        event: &Attributes,
        mode: Mode,
        steps: &mut Vec<Step>,
        context: &mut Context,
    ) {
        let processes = context.processes;
        let (kernel, user) = (
            processes.space(KERNEL),
            processes.space(sample.moment.process),
        );
        let space_of = |mode| match mode {
            Mode::Kernel => kernel,
            Mode::User => user,
            Mode::Other => None,
        };
        let registers = registers::for_unwinding(sample, event, context.description.machine);
        let (mut chain_mode, mut role) = (mode, Role::Executing);
        let mut depth = Depth {
            all: 0,
            of_program: 0,
        };
        let mut chain = sample.call_chain.iter().peekable();
        while let Some(address) = chain.next() {
            if address >= FIRST_MARK {
                chain_mode = match address {
                    KERNEL_MARK => Mode::Kernel,
                    USER_MARK => Mode::User,
                    _ => Mode::Other,
                };
                role = Role::Executing;
            } else if chain_mode != Mode::User || registers.is_none() {
                depth.all += 1;
                let located = self.locate(space_of(chain_mode), address, role, context);
                steps.extend(&located.steps);
                // A function that has made no frame record is followed in the chain by its caller's caller.
                if (chain_mode, role) == (Mode::User, Role::Executing)
                    && let WayOut::Rule(rule) = &located.way_out
                    && let Some(link) = registers::link_register(sample, event)
                    && let Some(caller) = rule.return_address_in_link_register(link)
                    && chain.peek() != Some(&caller)
                {
                    steps.extend(&self.locate(user, caller, Role::Calling, context).steps);
                }
                role = Role::Calling;
            }
        }
        self.cuts.note_depth(depth, event.depth_limit(), || {
            cuts::is_whole(steps, context.tally, context.out)
        });
        if let Some(registers) = registers {
            let end = self.unwind(registers, sample.user_stack, user, steps, context);
            if let Some(end) = end.filter(|_| !cuts::is_whole(steps, context.tally, context.out)) {
                self.cuts.note_early_end(end);
            }
        }
        if steps.is_empty() {
            steps.extend(
                &self
                    .locate(space_of(mode), sample.address, Role::Executing, context)
                    .steps,
            );
        }
    }

    /// Gives `None` if it reaches the end of the stack.
    fn unwind(
        &mut self,
        mut registers: Registers,
        bytes: &[u8],
        space: Option<&AddressSpace>,
        steps: &mut Vec<Step>,
        context: &mut Context,
    ) -> Option<EarlyEnd> {
        let stack = StackCopy {
            address: registers.stack_pointer().unwrap_or(0),
            bytes,
        };
        let mut role = Role::Executing;
        for depth in 0..MOST_UNWOUND_FRAMES {
            let address = registers.program_counter;
            let is_mapped = space.and_then(|space| space.place(address)).is_some();
            if depth > 0 && !is_mapped {
                break;
            }
            let located = self.locate(space, address, role, context);
            steps.extend(&located.steps);
            let caller = match &located.way_out {
                WayOut::Rule(rule) => rule.step(&mut registers, &stack),
                WayOut::NeedsBinary(object) => {
                    self.locator.cut_stack(*object);
                    return Some(EarlyEnd::MissingBinary);
                }
                WayOut::None => return None,
                // While the kernel loads a program, the registers are still those of the one before.
                WayOut::Unknown if !is_mapped => return None,
                WayOut::Unknown => break,
            };
            role = match caller {
                Caller::Calling => Role::Calling,
                Caller::Interrupted => Role::Executing,
                Caller::None => return None,
                Caller::BeyondCopy => return Some(EarlyEnd::BeyondCopy),
                Caller::Unknown => break,
            };
        }
        Some(EarlyEnd::NoUnwindRule)
    }

    /// For a caller, `address` is where its call returns to. That may be the next function already.
    fn locate(
        &mut self,
        space: Option<&AddressSpace>,
        address: u64,
        role: Role,
        context: &mut Context,
    ) -> Rc<Located> {
        let address = address.wrapping_sub(u64::from(role == Role::Calling));
        let place = space.and_then(|space| space.place(address));
        if let Some(known) = self.located.get(&(place, role)) {
            return known.clone();
        }
        let located = Rc::new(match place {
            Some(place) => self.in_file(place, role, context),
            None => in_function(None, "", context),
        });
        self.located.insert((place, role), located.clone());
        located
    }

    fn in_file(&mut self, place: FilePlace, role: Role, context: &mut Context) -> Located {
        let (description, processes) = (context.description, context.processes);
        let companions = self.companions;
        match &processes.files[place.file] {
            MappedFile::Binary {
                path,
                build_id,
                mapping,
            } => {
                let build_id = build_id.as_ref().or(description.build_ids.get(path));
                let object = self
                    .locator
                    .mapped_object(path, build_id.cloned(), *mapping);
                self.in_binary(object, place.offset, role, context)
            }
            MappedFile::Jit(process) => {
                let path = format!("/tmp/perf-{process}.map");
                let list = self.symbol_lists.entry_ref(&*path).or_insert_with(|| {
                    SymbolList::new(perf_map(
                        *process,
                        &description.host,
                        companions,
                        context.out,
                    ))
                });
                list.locate(place.offset, &path, context)
            }
            MappedFile::Kernel(path) => {
                let list = self
                    .symbol_lists
                    .entry_ref(KERNEL_OBJECT)
                    .or_insert_with(|| {
                        let image = kernel_image(description, processes);
                        SymbolList::new(kernel_symbols(&image, companions, context.out))
                    });
                list.locate(place.offset, path, context)
            }
            // perf calls its object by the same name.
            MappedFile::KernelFunction(name) => in_function(Some(name), name, context),
        }
    }

    fn in_binary(
        &mut self,
        object: ObjectId,
        offset: u64,
        role: Role,
        Context { tally, out, .. }: &mut Context,
    ) -> Located {
        let path = out.path(self.locator.path(object));
        let found = self
            .locator
            .binary(object, out)
            .zip(self.locator.address_at_offset(object, offset, out));
        let Some((binary, address)) = found else {
            self.locator.lack_name(object);
            return Located {
                steps: vec![tally.named_step(None, path, out)],
                way_out: WayOut::NeedsBinary(object),
            };
        };
        let spots = self.locator.spots(object, address, role, out);
        if spots.iter().any(|spot| spot.name.is_none()) {
            self.locator.lack_name(object);
        }
        let rule = self
            .needs_rules
            .then(|| binary.unwind_rule(address))
            .flatten();
        Located {
            steps: spots
                .into_iter()
                .map(|spot| tally.located_step(spot, path, out))
                .collect(),
            way_out: match rule {
                Some(rule) => WayOut::Rule(rule),
                None if binary.is_start_up_code(address) => WayOut::None,
                None => WayOut::Unknown,
            },
        }
    }

    pub fn finish(self, out: &mut Builder) {
        self.cuts.finish(out);
        self.locator.finish(out);
        let mut missing: Vec<_> = self
            .symbol_lists
            .into_iter()
            .filter(|(_, list)| !list.has_named_code)
            .map(|(object, _)| object)
            .collect();
        missing.sort();
        for object in missing {
            out.want_file(WantedFile {
                object,
                lack: Lack::Missing,
                cut_stacks: 0,
            });
        }
    }
}

impl SymbolList {
    fn new(table: Option<SymbolTable>) -> Self {
        Self {
            table,
            has_named_code: false,
        }
    }

    fn locate(&mut self, address: u64, object: &str, context: &mut Context) -> Located {
        let symbol = self.table.as_ref().and_then(|table| table.at(address));
        self.has_named_code |= symbol.is_some();
        in_function(symbol.as_ref().map(|symbol| &*symbol.name), object, context)
    }
}

/// For code of which no more is known than its symbol, if that.
fn in_function(
    symbol: Option<&str>,
    object: &str,
    Context { tally, out, .. }: &mut Context,
) -> Located {
    let name = symbol.map(|symbol| out.name(&demangled_briefly(symbol)));
    Located {
        steps: vec![tally.named_step(name, out.path(object), out)],
        way_out: WayOut::Unknown,
    }
}

fn kernel_image(description: &Description, processes: &Processes) -> KernelImage {
    let (anchor, anchor_address) = processes.kernel_anchor.clone().unwrap_or_default();
    KernelImage {
        build_id: description.build_ids.get(KERNEL_OBJECT).cloned(),
        host: description.host.clone(),
        anchor,
        anchor_address,
    }
}
