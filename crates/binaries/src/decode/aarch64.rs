//! AArch64, whose instructions all have four bytes.

use super::{Decoded, Detail, Flow, target_text};
use crate::binary::Binary;
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Opcode, Operand};

/// The instructions whose operands count bits. objdump writes those in decimal, as it does offsets in memory.
const BIT_COUNTING: [&str; 12] = [
    "lsl", "lsr", "asr", "ror", "tbz", "tbnz", "ubfx", "sbfx", "ubfiz", "sbfiz", "bfi", "bfxil",
];

pub(super) fn decode(code: &[u8], start: u64, binary: &Binary, detail: Detail) -> Vec<Decoded> {
    let decoder = InstDecoder::default();
    let decode_one = |(word, address): (&[u8; 4], u64)| {
        let instruction = decoder.decode(&mut U8Reader::new(word)).ok();
        let target = instruction
            .as_ref()
            .and_then(|instruction| target(instruction, address));
        let text = match (&instruction, target) {
            _ if detail == Detail::Outline => String::new(),
            // The decoder does not know SVE instructions, so write the raw word.
            (None, _) => format!(".inst {:#010x}", u32::from_le_bytes(*word)),
            (Some(instruction), None) => as_objdump(&instruction.to_string()),
            // The decoder writes a target as a distance such as `$+0x10`, which is always the last operand.
            (Some(instruction), Some(target)) => {
                let text = as_objdump(&instruction.to_string());
                let before = text.split('$').next().unwrap_or_default();
                format!("{before}{}", target_text(target, binary))
            }
        };
        Decoded {
            addresses: address..address + 4,
            flow: instruction.map_or(Flow::Onward, |instruction| flow(instruction.opcode, target)),
            text,
            intel_text: String::new(),
        }
    };
    code.as_chunks()
        .0
        .iter()
        .zip((start..).step_by(4))
        .map(decode_one)
        .collect()
}

/// Rewrites the decoder's text in objdump's style. The decoder writes all numbers in hexadecimal, and `b.hs` and `b.lo`
/// for `b.cs` and `b.cc`.
fn as_objdump(text: &str) -> String {
    let text = text.replace("b.hs ", "b.cs ").replace("b.lo ", "b.cc ");
    let counts_bits = BIT_COUNTING.contains(&text.split(' ').next().unwrap_or_default());
    let decimal_from = if counts_bits {
        0
    } else {
        text.find('[').unwrap_or(text.len())
    };
    let mut pieces = text[decimal_from..].split("0x");
    let mut written = [&text[..decimal_from], pieces.next().unwrap_or_default()].concat();
    for piece in pieces {
        let (digits, rest) = piece.split_at(
            piece
                .find(|c: char| !c.is_ascii_hexdigit())
                .unwrap_or(piece.len()),
        );
        written += &u64::from_str_radix(digits, 16)
            .map_or_else(|_| format!("0x{piece}"), |number| format!("{number}{rest}"));
    }
    written
}

fn target(instruction: &Instruction, address: u64) -> Option<u64> {
    let base = if instruction.opcode == Opcode::ADRP {
        address & !0xfff
    } else {
        address
    };
    instruction
        .operands
        .iter()
        .find_map(|operand| match operand {
            Operand::PCOffset(distance) => Some(base.wrapping_add_signed(*distance)),
            _ => None,
        })
}

fn flow(opcode: Opcode, target: Option<u64>) -> Flow {
    use Opcode::*;
    match opcode {
        BL | BLR | BLRAA | BLRAAZ | BLRAB | BLRABZ => Flow::Call,
        B | Bcc(_) | BR | CBZ | CBNZ | TBZ | TBNZ => Flow::Jump(target),
        _ => Flow::Onward,
    }
}
