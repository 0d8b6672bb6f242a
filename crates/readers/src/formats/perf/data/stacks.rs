//! Turns the addresses of a sample into frames. Few addresses differ, so each is looked up once and cached.

use super::address_space::{AddressSpace, FilePlace};
use super::attributes::{Attributes, field};
use super::description::Description;
use super::processes::{KERNEL, MappedFile, Processes};
use super::registers;
use super::sample::RawSample;
use crate::formats::perf::cuts::{Cuts, Depth, EarlyEnd};
use crate::formats::perf::tally::{Step, Tally, UNKNOWN_NAME};
use hashbrown::HashMap;
use profscope_binaries::{Caller, Companions, Registers, StackCopy, Unwinder, WayOut};
use profscope_model::names::demangled_briefly;
use profscope_model::profile::{
    Address, Builder, FrameCode, InlinedCode, KERNEL_OBJECT, Lack, Location, Object, ObjectId,
    ObjectKind, RecordedAddress, Recording, Role, Stated, WantedFile,
};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Values from here on in a call chain are not addresses. They mark whether the addresses that follow belong to the
/// kernel or to the program.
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
    step: Step,
    /// How to unwind to the caller. It is looked up only if samples have registers.
    way_out: WayOut,
}

pub(super) struct Stacks<'a> {
    unwinder: Unwinder<'a>,
    recording: Recording,
    usual_inlining: InlinedCode,
    /// Samples have registers, which unwind rules can make use of.
    needs_rules: bool,
    located: HashMap<(Option<FilePlace>, Role), Rc<Located>>,
    /// How many stacks could not be unwound for the lack of each object's binary.
    cut_stacks: BTreeMap<ObjectId, u64>,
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
    /// `file` is the name of the `perf.data`.
    pub fn new(description: &Description, file: &str, companions: &'a Companions) -> Self {
        let unwinds = description.events.iter().any(Attributes::copies_stacks);
        // `perf script` shows inlined functions only in the stacks that it has unwound.
        let usual = if unwinds {
            InlinedCode::OwnName
        } else {
            InlinedCode::HostName
        };
        Self {
            unwinder: Unwinder::new(companions),
            recording: Recording {
                file: file.into(),
                host: description.host.clone(),
                machine: description.machine,
            },
            usual_inlining: usual,
            needs_rules: description
                .events
                .iter()
                .any(|event| event.has(field::USER_REGISTERS)),
            located: HashMap::new(),
            cut_stacks: BTreeMap::new(),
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
                steps.push(located.step);
                // A function that has not pushed a frame record hides its caller from the chain. On AArch64 the link
                // register still holds that caller's address.
                if (chain_mode, role) == (Mode::User, Role::Executing)
                    && let WayOut::Rule(rule) = &located.way_out
                    && let Some(link) = registers::link_register(sample, event)
                    && let Some(caller) = rule.return_address_in_link_register(link)
                    && chain.peek() != Some(&caller)
                {
                    steps.push(self.locate(user, caller, Role::Calling, context).step);
                }
                role = Role::Calling;
            }
        }
        self.cuts.note_depth(depth, event.depth_limit(), || {
            is_whole(steps, &mut self.unwinder, context.out)
        });
        if let Some(registers) = registers {
            let end = self.unwind(registers, sample.user_stack, user, steps, context);
            if let Some(end) = end.filter(|_| !is_whole(steps, &mut self.unwinder, context.out)) {
                self.cuts.note_early_end(end);
            }
        }
        if steps.is_empty() {
            steps.push(
                self.locate(space_of(mode), sample.address, Role::Executing, context)
                    .step,
            );
        }
    }

    /// Unwinds a copied stack into `steps`. Returns why it stopped early, or `None` if it reached the stack's end.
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
            steps.push(located.step);
            let caller = match &located.way_out {
                WayOut::Rule(rule) => rule.step(&mut registers, &stack),
                WayOut::NeedsBinary(object) => {
                    *self.cut_stacks.entry(*object).or_default() += 1;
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

    /// For a caller, `address` is a return address, which may lie in the next function. So the byte before it is used.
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
            None => without_address(UNKNOWN_NAME, "", context),
        });
        self.located.insert((place, role), located.clone());
        located
    }

    fn in_file(&mut self, place: FilePlace, role: Role, context: &mut Context) -> Located {
        let (description, processes) = (context.description, context.processes);
        let (path, build_id, kind) = match &processes.files[place.file] {
            MappedFile::Binary {
                path,
                build_id,
                mapping,
            } => (
                path.clone(),
                build_id.as_ref().or(description.build_ids.get(path)),
                ObjectKind::File { mapping: *mapping },
            ),
            &MappedFile::Jit(process) => (
                format!("/tmp/perf-{process}.map"),
                None,
                ObjectKind::CompiledAtRunTime { process },
            ),
            MappedFile::Kernel(path) => (
                path.clone(),
                description.build_ids.get(KERNEL_OBJECT),
                ObjectKind::Kernel(processes.kernel_anchor.clone().unwrap_or_default()),
            ),
            // perf uses the function's name as the name of its object too.
            MappedFile::KernelFunction(name) => {
                return without_address(&demangled_briefly(name), name, context);
            }
        };
        let (is_file, out) = (matches!(kind, ObjectKind::File { .. }), &mut *context.out);
        let object = out.object(Object {
            path: path.clone(),
            build_id: build_id.cloned(),
            kind,
            recording: Some(self.recording.clone()),
        });
        let code = out.location(Location::Recorded(RecordedAddress {
            object: Some(object),
            address: if is_file {
                Address::FileOffset(place.offset)
            } else {
                Address::Loaded(place.offset)
            },
            role,
            stated: Stated::Nothing,
            usual_inlining: self.usual_inlining,
        }));
        Located {
            step: context.tally.recorded_step(UNKNOWN_NAME, &path, code, out),
            way_out: if is_file && self.needs_rules {
                self.unwinder.way_out(object, place.offset, out)
            } else {
                WayOut::Unknown
            },
        }
    }

    pub fn finish(self, out: &mut Builder) {
        self.cuts.finish(out);
        out.take_companions();
        for (object, cut_stacks) in self.cut_stacks {
            out.want_file(WantedFile {
                object: out.profile().addresses.objects[object.index()].path.clone(),
                lack: Lack::Missing,
                cut_stacks,
            });
        }
    }
}

/// Whether the stack, which is given innermost first, reaches the function in which its thread started.
fn is_whole(steps: &[Step], unwinder: &mut Unwinder, out: &mut Builder) -> bool {
    let outermost = steps.last().map(|step| step.code).unwrap_or_default();
    match out.profile().addresses.recorded(outermost) {
        Some(RecordedAddress {
            object: Some(object),
            address: Address::FileOffset(offset),
            ..
        }) => unwinder.starts_thread(object, offset, out),
        _ => false,
    }
}

/// Makes a frame that records no address, for code about which no companion file could tell more.
fn without_address(name: &str, object: &str, context: &mut Context) -> Located {
    Located {
        step: context
            .tally
            .recorded_step(name, object, FrameCode::UNKNOWN, context.out),
        way_out: WayOut::Unknown,
    }
}
