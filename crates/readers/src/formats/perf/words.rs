//! Words and numbers within a line, as bytes: names need not be UTF-8.

use std::ops::Range;

/// perf pads an address to this width.
pub(super) const ADDRESS_WIDTH: usize = 16;

pub(super) fn words(line: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end
            + line[end..]
                .iter()
                .position(|byte| !byte.is_ascii_whitespace())?;
        end = line[start..]
            .iter()
            .position(u8::is_ascii_whitespace)
            .map_or(line.len(), |length| start + length);
        Some(start..end)
    })
}

pub(super) fn is_digits(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_digit)
}

pub(super) fn decimal(word: &[u8]) -> Option<i64> {
    let push = |sum: i64, &digit: &u8| sum.checked_mul(10)?.checked_add((digit - b'0').into());
    is_digits(word).then(|| word.iter().try_fold(0, push))?
}

pub(super) fn hexadecimal(word: &[u8]) -> Option<u64> {
    let push = |sum: u64, &digit: &u8| Some(sum << 4 | u64::from(char::from(digit).to_digit(16)?));
    (1..=ADDRESS_WIDTH)
        .contains(&word.len())
        .then(|| word.iter().try_fold(0, push))?
}

/// The text before the last word, with its padding, and that word.
pub(super) fn split_last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_end();
    text.split_at(
        text.iter()
            .rposition(u8::is_ascii_whitespace)
            .map_or(0, |space| space + 1),
    )
}
