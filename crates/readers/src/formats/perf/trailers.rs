//! The fields that `perf script` prints behind a sample's frame, or on a line below its call chain. None of them
//! adds to a profile, but none must become part of a name.

use super::words::{ADDRESS_WIDTH, hexadecimal, is_digits, words};

/// Each starts a field that may hold anything: registers, machine code, instructions per cycle.
const KEYWORDS: [&[u8]; 4] = [b"ABI:", b"ilen:", b"insn:", b"IPC:"];

/// The text before the trailing fields.
pub(super) fn without_trailers(text: &[u8]) -> &[u8] {
    // A name may hold a word such as `4K`, so those count only where nothing but trailers follows them.
    let mut first = None;
    let mut previous_end = 0;
    for range in words(text) {
        let word = &text[range.clone()];
        if is_keyword(word) || is_branch_record(word) {
            return &text[..first.unwrap_or(previous_end)];
        }
        // A physical address has no blank before its padding, and so is narrower than any other.
        let is_physical_address =
            range.end - previous_end == ADDRESS_WIDTH && hexadecimal(word).is_some();
        first = if is_page_size(word) || is_physical_address {
            first.or(Some(previous_end))
        } else {
            None
        };
        previous_end = range.end;
    }
    &text[..first.unwrap_or(text.len())]
}

/// Whether the line holds trailing fields and nothing else.
pub(super) fn is_trailer_line(line: &[u8]) -> bool {
    without_trailers(without_branch_target(line)).is_empty()
}

/// Removes the target of a branch, `FRAME => FRAME`. The sample was taken at the first frame.
pub(super) fn without_branch_target(text: &[u8]) -> &[u8] {
    let leads_to_address = |&at: &usize| {
        let target = &text[at + "=>".len()..];
        words(target)
            .next()
            .is_some_and(|word| word.start > 0 && hexadecimal(&target[word]).is_some())
    };
    let arrows = memchr::memchr_iter(b'=', text).filter(|&at| text[at..].starts_with(b"=>"));
    let arrow = arrows
        .filter(|&at| at == 0 || text[at - 1] == b' ')
        .find(leads_to_address);
    arrow.map_or(text, |at| text[..at].trim_ascii_end())
}

/// Whether the word is one of `KEYWORDS`, alone or with a number as in `ABI:2`. A name such as `IPC::Channel` is not.
fn is_keyword(word: &[u8]) -> bool {
    let mut rests = KEYWORDS
        .iter()
        .filter_map(|keyword| word.strip_prefix(*keyword));
    rests.any(|rest| rest.iter().all(u8::is_ascii_digit))
}

/// `4K`, `2M` or `N/A`.
fn is_page_size(word: &[u8]) -> bool {
    word == b"N/A"
        || matches!(word, [number @ .., b'B' | b'K' | b'M' | b'G' | b'T'] if is_digits(number))
}

/// `FROM/TO/P/-/-/CYCLES`, where the three flags say: predicted or missed, in a transaction, aborted.
fn is_branch_record(word: &[u8]) -> bool {
    word.windows(7).any(|flags| {
        matches!(
            flags,
            [
                b'/',
                b'P' | b'M' | b'-',
                b'/',
                b'X' | b'-',
                b'/',
                b'A' | b'-',
                b'/'
            ]
        )
    })
}
