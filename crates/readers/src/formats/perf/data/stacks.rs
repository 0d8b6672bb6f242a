//! From the addresses of a sample to its frames. Each address is looked up only once.

use super::attributes::Attributes;
use super::description::Description;
use super::processes::{AddressSpace, FilePlace, KERNEL, MappedFile, Processes};
use super::sample::RawSample;
use crate::formats::perf::tally::{Step, Tally};
use hashbrown::HashMap;
use profscope_binaries::{
    Caller, Companions, KernelImage, Locator, Machine, ObjectId, Registers, Role, StackCopy,
    SymbolTable, UnwindRule, kernel_symbols, perf_map,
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
/// Stacks that end early are worth a warning if they are more than one in this many. The loader's always do.
const NOTABLE_SHARE: u64 = 100;

/// By perf's number of a register: DWARF's.
const X86_REGISTERS: [(u32, u16); 16] = [
    (0, 0),
    (1, 3),
    (2, 2),
    (3, 1),
    (4, 4),
    (5, 5),
    (6, 6),
    (7, 7),
    (16, 8),
    (17, 9),
    (18, 10),
    (19, 11),
    (20, 12),
    (21, 13),
    (22, 14),
    (23, 15),
];
const X86_PROGRAM_COUNTER: u32 = 8;
/// Both number the registers before it alike.
const AARCH64_PROGRAM_COUNTER: u32 = 32;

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
    Unknown,
}

/// How many of the copied stacks ended in each way.
#[derive(Default)]
struct Endings {
    all: u64,
    without_binary: u64,
    beyond_copy: u64,
    without_rule: u64,
}

pub(super) struct Stacks<'a> {
    companions: &'a Companions,
    locator: Locator<'a>,
    unwinds: bool,
    located: HashMap<(Option<FilePlace>, Role), Rc<Located>>,
    /// By the object that stands for the list: the kernel, or a perf map.
    symbol_lists: HashMap<String, Option<SymbolTable>>,
    endings: Endings,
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
                .of_recording(description.machine, &description.kernel_release),
            unwinds,
            located: HashMap::new(),
            symbol_lists: HashMap::new(),
            endings: Endings::default(),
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
        let registers = user_registers(sample, event, context.description.machine);
        let (mut chain_mode, mut role) = (mode, Role::Executing);
        for address in sample.call_chain.iter() {
            if address >= FIRST_MARK {
                chain_mode = match address {
                    KERNEL_MARK => Mode::Kernel,
                    USER_MARK => Mode::User,
                    _ => Mode::Other,
                };
                role = Role::Executing;
            } else if chain_mode != Mode::User || registers.is_none() {
                steps.extend(
                    &self
                        .locate(space_of(chain_mode), address, role, context)
                        .steps,
                );
                role = Role::Calling;
            }
        }
        if let Some(registers) = registers {
            self.unwind(registers, sample.user_stack, user, steps, context);
        }
        if steps.is_empty() {
            steps.extend(
                &self
                    .locate(space_of(mode), sample.address, Role::Executing, context)
                    .steps,
            );
        }
    }

    fn unwind(
        &mut self,
        mut registers: Registers,
        bytes: &[u8],
        space: Option<&AddressSpace>,
        steps: &mut Vec<Step>,
        context: &mut Context,
    ) {
        let stack = StackCopy {
            address: registers.stack_pointer().unwrap_or(0),
            bytes,
        };
        let mut role = Role::Executing;
        self.endings.all += 1;
        for depth in 0..MOST_UNWOUND_FRAMES {
            let address = registers.program_counter;
            if depth > 0 && space.and_then(|space| space.place(address)).is_none() {
                break;
            }
            let located = self.locate(space, address, role, context);
            steps.extend(&located.steps);
            let caller = match &located.way_out {
                WayOut::Rule(rule) => rule.step(&mut registers, &stack),
                WayOut::NeedsBinary(object) => {
                    self.locator.cut_stack(*object);
                    return self.endings.without_binary += 1;
                }
                WayOut::Unknown => break,
            };
            role = match caller {
                Caller::Calling => Role::Calling,
                Caller::Interrupted => Role::Executing,
                Caller::None => return,
                Caller::BeyondCopy => return self.endings.beyond_copy += 1,
                Caller::Unknown => break,
            };
        }
        self.endings.without_rule += 1;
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
        let located = Rc::new(
            match place.map(|place| (&context.processes.files[place.file], place.offset)) {
                Some((MappedFile::Binary(path, build_id), offset)) => {
                    let build_id = build_id
                        .as_ref()
                        .or(context.description.build_ids.get(path));
                    let object = self.locator.object(path, build_id.cloned());
                    self.in_binary(object, offset, role, context)
                }
                Some((MappedFile::Jit(process), address)) => {
                    let (path, companions) = (format!("/tmp/perf-{process}.map"), self.companions);
                    let list = self
                        .symbol_lists
                        .entry(path.clone())
                        .or_insert_with(|| perf_map(*process, companions, context.out));
                    in_list(list.as_ref(), address, &path, context)
                }
                Some((MappedFile::Kernel(path), address)) => {
                    let companions = self.companions;
                    let load = || {
                        kernel_symbols(
                            &kernel_image(context.description, context.processes),
                            companions,
                            context.out,
                        )
                    };
                    in_list(
                        self.symbol_lists
                            .entry_ref(KERNEL_OBJECT)
                            .or_insert_with(load)
                            .as_ref(),
                        address,
                        path,
                        context,
                    )
                }
                None => in_list(None, 0, "", context),
            },
        );
        self.located.insert((place, role), located.clone());
        located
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
        let rule = self.unwinds.then(|| binary.unwind_rule(address)).flatten();
        Located {
            steps: spots
                .into_iter()
                .map(|spot| tally.located_step(spot, path, out))
                .collect(),
            way_out: rule.map_or(WayOut::Unknown, WayOut::Rule),
        }
    }

    pub fn finish(self, out: &mut Builder) {
        let Endings {
            all,
            without_binary,
            beyond_copy,
            without_rule,
        } = self.endings;
        if without_binary > 0 {
            out.mark_stacks_as_cut();
            out.warn_file(&format!(
                "{without_binary} of {all} stacks end in an executable or library that is missing, so inclusive costs are lower bounds."
            ));
        }
        if beyond_copy * NOTABLE_SHARE > all {
            out.warn_file(&format!(
                "{beyond_copy} of {all} stacks are deeper than what perf copied, and lack their outer frames, as in perf. \
                 Record with `--call-graph dwarf,65528`."
            ));
        }
        if without_rule * NOTABLE_SHARE > all {
            out.warn_file(&format!("{without_rule} of {all} stacks end in code without unwind tables, and lack their outer frames."));
        }
        self.locator.finish(out);
        let mut missing: Vec<_> = self
            .symbol_lists
            .into_iter()
            .filter(|(_, list)| list.is_none())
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

fn in_list(
    list: Option<&SymbolTable>,
    address: u64,
    object: &str,
    Context { tally, out, .. }: &mut Context,
) -> Located {
    let symbol = list.and_then(|list| list.at(address));
    let name = symbol.map(|symbol| out.name(&demangled_briefly(&symbol.name)));
    Located {
        steps: vec![tally.named_step(name, out.path(object), out)],
        way_out: WayOut::Unknown,
    }
}

fn kernel_image(description: &Description, processes: &Processes) -> KernelImage {
    let (anchor, anchor_address) = processes.kernel_anchor.clone().unwrap_or_default();
    KernelImage {
        build_id: description.build_ids.get(KERNEL_OBJECT).cloned(),
        release: description.kernel_release.clone(),
        anchor,
        anchor_address,
    }
}

/// `None` unless the sample has registers to unwind from.
fn user_registers(
    sample: &RawSample,
    event: &Attributes,
    machine: Option<Machine>,
) -> Option<Registers> {
    let mask = event.user_registers;
    let value = |number: u32| {
        let place = (mask & ((1 << number) - 1)).count_ones();
        sample
            .user_registers
            .get(place as usize)
            .filter(|_| mask >> number & 1 == 1)
    };
    // A file that has lost its end no longer names its machine, but perf records a set of its own for each.
    let machine = machine.unwrap_or(match mask {
        0xff_0fff => Machine::X86_64,
        _ if mask & 0x1_ffff_ffff == 0x1_ffff_ffff => Machine::Aarch64,
        _ => Machine::Other,
    });
    let (program_counter, numbers) = match machine {
        Machine::X86_64 => (X86_PROGRAM_COUNTER, X86_REGISTERS.as_slice()),
        Machine::Aarch64 => (
            AARCH64_PROGRAM_COUNTER,
            &std::array::from_fn::<_, 32, _>(|number| (number as u32, number as u16))[..],
        ),
        Machine::Other => return None,
    };
    let mut registers = Registers::new(machine, value(program_counter)?);
    for &(of_perf, of_dwarf) in numbers {
        registers.set(of_dwarf, value(of_perf));
    }
    Some(registers)
}
