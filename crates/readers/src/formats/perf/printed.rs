//! Keeps the addresses that `perf script` printed, so that binaries can later add lines, instructions and names.

use super::cuts::KERNEL_START;
use super::frames::FrameLine;
use super::tally::{Step, UNKNOWN_NAME};
use hashbrown::HashMap;
use profscope_model::names::is_address;
use profscope_model::profile::{
    Address, Builder, FrameCode, InlinedCode, Location, Object, RecordedAddress, Role, Stated,
};

/// Records the address of a frame line, assuming the usual case: the frame is a caller, and no inlined function is
/// printed at its address. [`PrintedAddresses`] corrects the other cases.
pub(super) fn usual_code(
    line: &FrameLine,
    name: &str,
    object: &str,
    out: &mut Builder,
) -> FrameCode {
    // The kernel is `[kernel.kallsyms]` and anonymous memory `//anon`. A perf map would add nothing to the text.
    let is_binary = object == "[vdso]"
        || !object.starts_with('[') && !object.starts_with("//") && !object.ends_with(".map");
    if !is_binary || object.is_empty() {
        return FrameCode::UNKNOWN;
    }
    let is_named = name != UNKNOWN_NAME && !is_address(name);
    let recorded = RecordedAddress {
        object: Some(out.object(Object::file(object, None))),
        address: match line.offset {
            Some(offset) if is_named => Address::InSymbol {
                offset,
                within_page: (line.address % Address::PAGE_BYTES) as u16,
            },
            _ => Address::Printed(line.address),
        },
        role: Role::AfterCall,
        stated: if is_named {
            Stated::Name
        } else {
            Stated::Nothing
        },
        usual_inlining: InlinedCode::HostName,
    };
    out.location(Location::Recorded(recorded))
}

/// What a frame implies about the address of the next frame outside it.
pub(super) fn role_of_caller(address: u64, name: &str) -> Role {
    match name {
        // The kernel is entered at an instruction of the program, and not by a call.
        _ if address >= KERNEL_START => Role::Executing,
        // The frame outside a signal's trampoline was interrupted, so its address does not follow a call either.
        "__restore_rt" | "__kernel_rt_sigreturn" => Role::Innermost,
        _ => Role::AfterCall,
    }
}

/// Corrects the frames for which [`usual_code`] assumed wrongly, which shows only once the whole sample is read.
#[derive(Default)]
pub(super) struct PrintedAddresses {
    /// The corrected codes, by the usual code and the actual role and inlining.
    variants: HashMap<(FrameCode, Role, InlinedCode), FrameCode>,
}

impl PrintedAddresses {
    /// `steps` are those of one sample, the innermost first.
    pub fn settle(&mut self, steps: &mut [Step], out: &mut Builder) {
        let mut role = Role::Executing;
        let is_in_same_code =
            |inner: &Step, outer: &Step| inner.inlined && inner.address == outer.address;
        for at_address in steps.chunk_by_mut(is_in_same_code) {
            let Some((host, inlined)) = at_address.split_last_mut() else {
                continue;
            };
            if !inlined.is_empty() {
                host.code = self.variant(host.code, role, InlinedCode::OwnName, out);
                for step in inlined {
                    step.code = host.code.inlined();
                }
            } else if role != Role::AfterCall {
                host.code = self.variant(host.code, role, InlinedCode::HostName, out);
            }
            role = host.role_of_caller;
        }
    }

    fn variant(
        &mut self,
        usual: FrameCode,
        role: Role,
        usual_inlining: InlinedCode,
        out: &mut Builder,
    ) -> FrameCode {
        *self
            .variants
            .entry((usual, role, usual_inlining))
            .or_insert_with(|| {
                let recorded = out.profile().addresses.recorded(usual);
                recorded.map_or(FrameCode::UNKNOWN, |recorded| {
                    out.location(Location::Recorded(RecordedAddress {
                        role,
                        usual_inlining,
                        ..recorded
                    }))
                })
            })
    }
}
