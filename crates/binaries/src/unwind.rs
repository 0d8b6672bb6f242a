//! Unwinds one frame: from a function's registers and a copy of the stack to its caller's registers, by the tables that
//! the compiler wrote.
//!
//! If the tables or the copy are not enough, the stack ends there. Following frame pointers or searching the stack for
//! return addresses would get further, but would silently skip callers or invent them.

use crate::image::Image;
use crate::lines::{Reader, reader};
use gimli::{
    BaseAddresses, CfaRule, CieOrFde, DebugFrame, EhFrame, Encoding, EvaluationResult, Expression,
    FrameDescriptionEntry, RegisterRule, UnwindContext, UnwindSection, Value,
};
use profscope_model::profile::Machine;
use std::ops::Range;

/// The general registers of either processor, by DWARF's numbers.
const REGISTER_COUNT: usize = 32;
const MOST_EXPRESSION_STEPS: u32 = 200;
/// AArch64 signs a return address in the bits above these.
const AARCH64_ADDRESS_MASK: u64 = (1 << 48) - 1;
/// A call on AArch64 leaves its return address here. x86-64 has no register of this number for one.
const AARCH64_LINK_REGISTER: u16 = 30;

/// The state of one frame.
#[derive(Clone)]
pub struct Registers {
    machine: Machine,
    pub program_counter: u64,
    values: [u64; REGISTER_COUNT],
    /// A bit for each of `values`, set if that value is known.
    known: u32,
}

impl Registers {
    pub fn new(machine: Machine, program_counter: u64) -> Self {
        let mut registers = Self {
            machine,
            program_counter,
            values: [0; REGISTER_COUNT],
            known: 0,
        };
        if machine == Machine::X86_64 {
            // Register 16 is the program counter, which the unwind rules of PLT stubs use.
            registers.set(16, Some(program_counter));
        }
        registers
    }

    /// By DWARF's number.
    pub fn set(&mut self, number: u16, value: Option<u64>) {
        if let Some(slot) = self.values.get_mut(usize::from(number)) {
            *slot = value.unwrap_or(0);
            self.known = self.known & !(1 << number) | u32::from(value.is_some()) << number;
        }
    }

    fn get(&self, number: u16) -> Option<u64> {
        let value = self.values.get(usize::from(number))?;
        (self.known >> number & 1 == 1).then_some(*value)
    }

    fn stack_pointer_number(&self) -> u16 {
        if self.machine == Machine::Aarch64 {
            31
        } else {
            7
        }
    }

    pub fn stack_pointer(&self) -> Option<u64> {
        self.get(self.stack_pointer_number())
    }
}

/// The top of a thread's stack, as a sample holds it.
pub struct StackCopy<'a> {
    pub address: u64,
    pub bytes: &'a [u8],
}

impl StackCopy<'_> {
    fn word(&self, address: u64) -> Option<u64> {
        let offset = usize::try_from(address.checked_sub(self.address)?).ok()?;
        Some(u64::from_le_bytes(
            *self.bytes.get(offset..)?.first_chunk()?,
        ))
    }
}

/// How a value of the caller is worked out.
enum Formula {
    Unknown,
    Register(u16),
    /// A register plus a distance.
    Sum(u16, i64),
    /// The value was saved this far from the frame's address, which is the caller's stack pointer.
    SavedAt(i64),
    FrameAddressPlus(i64),
    /// The value was saved at the address that the expression gives.
    SavedAtResult(Expression<Reader>),
    Result(Expression<Reader>),
}

/// How to get from one instruction to its function's caller.
pub struct UnwindRule {
    frame_address: Formula,
    /// The registers that the function has changed.
    changed: Vec<(u16, Formula)>,
    /// `None` in the outermost function of a thread.
    return_register: Option<u16>,
    is_signal_return: bool,
    encoding: Encoding,
}

/// What a step outwards found.
#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    /// There is a caller, and the program counter is the address that its call returns to.
    Calling,
    /// A signal interrupted the caller, and the program counter is the interrupted instruction itself.
    Interrupted,
    /// There is no caller: the stack is complete.
    None,
    /// The copy of the stack is too short to tell.
    BeyondCopy,
    /// The tables do not lead outwards.
    Unknown,
}

impl UnwindRule {
    /// The return address, if the function has left it in the link register of AArch64, whose value is given.
    pub fn return_address_in_link_register(&self, value: u64) -> Option<u64> {
        let mut changed = self.changed.iter().map(|(number, _)| *number);
        let is_there = self.return_register == Some(AARCH64_LINK_REGISTER)
            && !changed.any(|number| number == AARCH64_LINK_REGISTER);
        Some(value & AARCH64_ADDRESS_MASK).filter(|&address| is_there && address != 0)
    }

    /// Makes `registers` those of the caller, if there is one.
    pub fn step(&self, registers: &mut Registers, stack: &StackCopy) -> Caller {
        let Some(return_register) = self.return_register else {
            return Caller::None;
        };
        let Some(frame_address) = self.value(&self.frame_address, 0, registers, stack) else {
            return Caller::Unknown;
        };
        let callee = registers.clone();
        registers.set(registers.stack_pointer_number(), Some(frame_address));
        for (number, formula) in &self.changed {
            // Unwind tables do not say when an epilogue has popped a register. If its slot is below the stack pointer,
            // it was popped and already has the caller's value.
            let is_popped = matches!(formula, Formula::SavedAt(distance)
                if frame_address.wrapping_add_signed(*distance) < stack.address);
            if !is_popped {
                registers.set(*number, self.value(formula, frame_address, &callee, stack));
            }
        }
        let Some(mut address) = registers.get(return_register) else {
            return Caller::BeyondCopy;
        };
        if registers.machine == Machine::Aarch64 {
            address &= AARCH64_ADDRESS_MASK;
        }
        registers.program_counter = address;
        let has_moved = registers.stack_pointer() > callee.stack_pointer()
            || registers.stack_pointer() == callee.stack_pointer()
                && address != callee.program_counter;
        match address {
            0 => Caller::None,
            _ if self.is_signal_return => Caller::Interrupted,
            _ if has_moved => Caller::Calling,
            _ => Caller::Unknown,
        }
    }

    fn value(
        &self,
        formula: &Formula,
        frame_address: u64,
        registers: &Registers,
        stack: &StackCopy,
    ) -> Option<u64> {
        match formula {
            Formula::Unknown => None,
            Formula::Register(number) => registers.get(*number),
            Formula::Sum(number, distance) => registers.get(*number)?.checked_add_signed(*distance),
            Formula::SavedAt(distance) => stack.word(frame_address.checked_add_signed(*distance)?),
            Formula::FrameAddressPlus(distance) => frame_address.checked_add_signed(*distance),
            Formula::SavedAtResult(expression) => {
                stack.word(self.evaluate(expression, frame_address, registers, stack)?)
            }
            Formula::Result(expression) => {
                self.evaluate(expression, frame_address, registers, stack)
            }
        }
    }

    fn evaluate(
        &self,
        expression: &Expression<Reader>,
        start: u64,
        registers: &Registers,
        stack: &StackCopy,
    ) -> Option<u64> {
        let mut evaluation = expression.clone().evaluation(self.encoding);
        evaluation.set_max_iterations(MOST_EXPRESSION_STEPS);
        evaluation.set_initial_value(start);
        let mut state = evaluation.evaluate();
        loop {
            state = match state.ok()? {
                EvaluationResult::Complete => {
                    return evaluation.value_result()?.to_u64(u64::MAX).ok();
                }
                EvaluationResult::RequiresMemory {
                    address, size: 8, ..
                } => evaluation.resume_with_memory(Value::Generic(stack.word(address)?)),
                EvaluationResult::RequiresRegister { register, .. } => {
                    evaluation.resume_with_register(Value::Generic(registers.get(register.0)?))
                }
                _ => return None,
            };
        }
    }
}

/// One section of unwind tables.
struct Table<S> {
    section: S,
    bases: BaseAddresses,
    /// Each function's addresses and the offset of its entry, sorted by address. `.eh_frame_hdr` has such a list, but a
    /// static program may lack that section.
    functions: Vec<(Range<u64>, usize)>,
}

impl<S: UnwindSection<Reader>> Table<S> {
    fn new(section: S, bases: BaseAddresses) -> Self {
        let (mut functions, mut last_common) = (Vec::new(), None);
        let mut entries = section.entries(&bases);
        while let Ok(Some(entry)) = entries.next() {
            let CieOrFde::Fde(entry) = entry else {
                continue;
            };
            // Nearly all functions share one CIE (common information entry), so the last one parsed is reused.
            let common = |section: &S, bases: &_, offset: S::Offset| match &last_common {
                Some((known, common)) if *known == offset => Ok(Clone::clone(common)),
                _ => Ok(last_common
                    .insert((offset, section.cie_from_offset(bases, offset)?))
                    .1
                    .clone()),
            };
            // The linker moves the functions that it has dropped to 0.
            if let Some(function) = entry
                .parse(common)
                .ok()
                .filter(|function| function.initial_address() != 0)
            {
                functions.push((
                    function.initial_address()..function.end_address(),
                    function.offset(),
                ));
            }
        }
        functions.sort_by_key(|(addresses, _)| addresses.start);
        Self {
            section,
            bases,
            functions,
        }
    }

    fn function_at(&self, address: u64) -> Option<&(Range<u64>, usize)> {
        let after = self
            .functions
            .partition_point(|(addresses, _)| addresses.start <= address);
        self.functions[..after]
            .last()
            .filter(|(addresses, _)| addresses.contains(&address))
    }

    fn rule(&self, address: u64, machine: Machine) -> Option<UnwindRule> {
        let offset = self.function_at(address)?.1.into();
        let function: FrameDescriptionEntry<Reader> = self
            .section
            .fde_from_offset(&self.bases, offset, S::cie_from_offset)
            .ok()?;
        let mut context = UnwindContext::new();
        let row = function
            .unwind_info_for_address(&self.section, &self.bases, &mut context, address)
            .ok()?;
        let mut changed = Vec::new();
        for (register, rule) in row.registers() {
            let formula = match rule {
                RegisterRule::SameValue => continue,
                RegisterRule::Offset(distance) => Formula::SavedAt(*distance),
                RegisterRule::ValOffset(distance) => Formula::FrameAddressPlus(*distance),
                RegisterRule::Register(other) => Formula::Register(other.0),
                RegisterRule::Expression(stored) => {
                    Formula::SavedAtResult(stored.get(&self.section).ok()?)
                }
                RegisterRule::ValExpression(stored) => {
                    Formula::Result(stored.get(&self.section).ok()?)
                }
                _ => Formula::Unknown,
            };
            changed.push((register.0, formula));
        }
        let return_register = function.cie().return_address_register();
        // On AArch64 a function that calls no other leaves the return address in its register.
        let has_caller = match row.register(return_register) {
            Some(rule) => rule != RegisterRule::Undefined,
            None => machine == Machine::Aarch64,
        };
        Some(UnwindRule {
            frame_address: match row.cfa() {
                CfaRule::RegisterAndOffset { register, offset } => {
                    Formula::Sum(register.0, *offset)
                }
                CfaRule::Expression(stored) => Formula::Result(stored.get(&self.section).ok()?),
            },
            changed,
            return_register: has_caller.then_some(return_register.0),
            is_signal_return: function.is_signal_trampoline(),
            encoding: function.cie().encoding(),
        })
    }
}

/// C and C++ programs have `.eh_frame`, and Go's have only `.debug_frame`.
pub(crate) struct UnwindTables {
    machine: Machine,
    of_exceptions: Option<Table<EhFrame<Reader>>>,
    of_debugger: Option<Table<DebugFrame<Reader>>>,
}

impl UnwindTables {
    /// `files` are of one binary, and there is at least one.
    pub fn read(files: &[&Image]) -> Self {
        let machine = files[0].machine;
        let vendor = if machine == Machine::Aarch64 {
            gimli::Vendor::AArch64
        } else {
            gimli::Vendor::Default
        };
        let load = |name| {
            files.iter().find_map(|image| {
                let section = image.section(name)?;
                Some((reader(image.bytes(section).ok()?), section.addresses.start))
            })
        };
        Self {
            machine,
            of_exceptions: load(".eh_frame").map(|(bytes, address)| {
                let mut section = EhFrame::from(bytes);
                section.set_address_size(8);
                section.set_vendor(vendor);
                Table::new(section, BaseAddresses::default().set_eh_frame(address))
            }),
            of_debugger: load(".debug_frame").map(|(bytes, _)| {
                let mut section = DebugFrame::from(bytes);
                section.set_address_size(8);
                section.set_vendor(vendor);
                Table::new(section, BaseAddresses::default())
            }),
        }
    }

    pub fn rule(&self, address: u64) -> Option<UnwindRule> {
        let first = self
            .of_exceptions
            .as_ref()
            .and_then(|table| table.rule(address, self.machine));
        first.or_else(|| self.of_debugger.as_ref()?.rule(address, self.machine))
    }

    /// The tables know where functions start and end, even in a stripped file.
    pub fn function_at(&self, address: u64) -> Option<Range<u64>> {
        let first = self
            .of_exceptions
            .as_ref()
            .and_then(|table| table.function_at(address));
        let found = first.or_else(|| self.of_debugger.as_ref()?.function_at(address));
        found.map(|(addresses, _)| addresses.clone())
    }
}
