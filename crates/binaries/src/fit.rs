//! Checks whether a binary that has the right name is the right build. In another build, the profile's addresses fall
//! in the middle of instructions, and its return addresses do not follow calls.

use crate::binary::Binary;
use crate::decode::{self, Decoded, Detail, Flow};
use profscope_model::profile::Role;
use std::collections::BTreeSet;

/// More than one misplaced address in this many is a sign of another build. The right binary has a few too: frame
/// pointers can mislead, and some code has data between its instructions.
const ADDRESSES_PER_MISFIT: usize = 50;

/// Whether the address has the place within its instruction that its role implies.
fn is_aligned(role: Role, address: u64, instruction: &Decoded) -> bool {
    let (starts, ends) = (
        instruction.addresses.start == address,
        instruction.addresses.end - 1 == address,
    );
    match role {
        Role::Executing => starts,
        Role::Calling => ends,
        Role::Innermost => starts || ends,
        Role::AfterCall => true,
        Role::CallSite => starts && instruction.flow != Flow::Onward,
    }
}

/// Whether the profile's addresses suggest that the binary is another build. `claims` are those addresses with their
/// roles; a caller's address is a byte of its call instruction. `strays` counts further addresses that cannot be in the
/// binary at all.
pub(crate) fn speaks_against(
    binary: &Binary,
    claims: &BTreeSet<(u64, Role)>,
    strays: usize,
) -> bool {
    let (mut checked, mut misfits, mut returns, mut returns_without_call) = (strays, strays, 0, 0);
    let mut function = Vec::<Decoded>::new();
    for &(address, role) in claims {
        if function
            .last()
            .is_none_or(|last| last.addresses.end <= address)
        {
            let decoded = binary
                .function_at(address)
                .and_then(|addresses| decode::function(binary, &addresses, Detail::Outline));
            function = decoded.unwrap_or_default();
        }
        let at = function.partition_point(|instruction| instruction.addresses.end <= address);
        let instruction = function.get(at);
        let is_outside_code =
            || binary.main.has_code() && binary.code(&(address..address)).is_none();
        if instruction.is_none() && !is_outside_code() {
            continue;
        }
        checked += 1;
        misfits += usize::from(
            !instruction.is_some_and(|instruction| is_aligned(role, address, instruction)),
        );
        if matches!(role, Role::Calling | Role::AfterCall) {
            returns += 1;
            returns_without_call +=
                usize::from(instruction.is_none_or(|instruction| instruction.flow != Flow::Call));
        }
    }
    // Signals and Go's scheduler push return addresses that follow no call, so such addresses count against the binary
    // only if they are the majority.
    misfits * ADDRESSES_PER_MISFIT > checked || returns_without_call * 2 > returns
}
