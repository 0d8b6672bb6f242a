//! x86-64, in AT&T's syntax and in Intel's.

use super::{Decoded, Detail, Flow, target_text};
use crate::binary::Binary;
use iced_x86::{
    Decoder, DecoderOptions, Formatter, GasFormatter, Instruction, IntelFormatter,
    MemorySizeOptions, Mnemonic, OpKind, Register,
};

/// The formatter adds a size suffix to these mnemonics, which objdump leaves out.
const WITHOUT_SUFFIX: [&str; 6] = ["callq", "jmpq", "retq", "leaveq", "pushq", "popq"];

/// objdump leaves out the count of these shifts if it is 1.
const SHIFTS: [Mnemonic; 5] = [
    Mnemonic::Shl,
    Mnemonic::Shr,
    Mnemonic::Sar,
    Mnemonic::Rol,
    Mnemonic::Ror,
];

fn as_objdump<F: Formatter>(mut formatter: F) -> F {
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_small_hex_numbers_in_decimal(false);
    options.set_add_leading_zero_to_hex_numbers(false);
    options.set_show_branch_size(false);
    options.set_rip_relative_addresses(true);
    options.set_show_zero_displacements(true);
    formatter
}

pub(super) fn decode(code: &[u8], start: u64, binary: &Binary, detail: Detail) -> Vec<Decoded> {
    let (mut att, mut intel) = (
        as_objdump(GasFormatter::new()),
        as_objdump(IntelFormatter::new()),
    );
    intel
        .options_mut()
        .set_memory_size_options(MemorySizeOptions::Always);
    let decode_one = |instruction: Instruction| {
        let target = (instruction.op0_kind() == OpKind::NearBranch64)
            .then(|| instruction.near_branch_target());
        let flow = match (instruction.mnemonic(), target) {
            (Mnemonic::Call, _) => Flow::Call,
            (Mnemonic::Jmp, _) | (_, Some(_)) => Flow::Jump(target),
            _ => Flow::Onward,
        };
        let (mut text, mut intel_text) = (String::new(), String::new());
        if detail == Detail::Text {
            text = in_att_syntax(&instruction, &mut att);
            intel.format(&instruction, &mut intel_text);
            name_target(&instruction, flow, [&mut text, &mut intel_text], binary);
        }
        Decoded {
            addresses: instruction.ip()..instruction.next_ip(),
            flow,
            text,
            intel_text,
        }
    };
    Decoder::with_ip(64, code, start, DecoderOptions::NONE)
        .into_iter()
        .map(decode_one)
        .collect()
}

fn in_att_syntax(instruction: &Instruction, formatter: &mut GasFormatter) -> String {
    let mut text = String::new();
    formatter
        .options_mut()
        .set_always_show_scale(instruction.memory_index() != Register::None);
    formatter.format_mnemonic(instruction, &mut text);
    if WITHOUT_SUFFIX.contains(&text.rsplit(' ').next().unwrap_or_default()) {
        text.pop();
    }
    let count = formatter.operand_count(instruction);
    if count > 0 {
        text.push(' ');
        formatter.format_all_operands(instruction, &mut text);
    }
    if SHIFTS.contains(&instruction.mnemonic()) {
        text = text.replacen(" $0x1,", " ", 1);
    }
    // If `imul` reads and writes the same register, the formatter names it once, but objdump names it twice.
    if instruction.mnemonic() == Mnemonic::Imul && count < instruction.op_count() {
        text = format!(
            "{text},{}",
            formatter.format_register(instruction.op0_register())
        );
    }
    text
}

fn name_target(instruction: &Instruction, flow: Flow, texts: [&mut String; 2], binary: &Binary) {
    if instruction.op0_kind() == OpKind::NearBranch64 {
        let target = target_text(instruction.near_branch_target(), binary);
        for text in texts {
            text.truncate(text.rfind(' ').map_or(0, |blank| blank + 1));
            text.push_str(&target);
        }
    } else if flow != Flow::Onward && instruction.is_ip_rel_memory_operand() {
        // Rust, and C with -fno-plt, call through the GOT.
        let slot = instruction.ip_rel_memory_address();
        if let Some(name) = binary.name_in_slot(slot) {
            for text in texts {
                text.push_str(&format!(" # {slot:x} <{name}>"));
            }
        }
    }
}
