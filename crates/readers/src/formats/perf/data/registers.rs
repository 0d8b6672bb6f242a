//! The program's registers in a sample, which perf numbers in its own way.

use super::attributes::Attributes;
use super::sample::RawSample;
use profscope_binaries::Registers;
use profscope_model::profile::Machine;

/// Pairs of perf's and DWARF's number for the same register.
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
/// On AArch64, perf and DWARF use the same numbers for all registers below the program counter.
const AARCH64_PROGRAM_COUNTER: u32 = 32;
const AARCH64_LINK_REGISTER: u32 = 30;

/// Returns the value of the register with this perf number, if the sample holds it.
fn register(sample: &RawSample, event: &Attributes, number: u32) -> Option<u64> {
    let mask = event.user_registers;
    let place = (mask & ((1 << number) - 1)).count_ones();
    let value = sample.user_registers.get(place as usize);
    value.filter(|_| mask >> number & 1 == 1)
}

/// With frame pointers, perf records this register on AArch64. On other processors the value means nothing.
pub(super) fn link_register(sample: &RawSample, event: &Attributes) -> Option<u64> {
    register(sample, event, AARCH64_LINK_REGISTER)
}

/// `None` unless the sample has a copied stack, and the registers to unwind it from.
pub(super) fn for_unwinding(
    sample: &RawSample,
    event: &Attributes,
    machine: Option<Machine>,
) -> Option<Registers> {
    if !event.copies_stacks() {
        return None;
    }
    let mask = event.user_registers;
    let value = |number| register(sample, event, number);
    // A truncated file does not name its machine, but the set of registers that perf records gives it away.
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
