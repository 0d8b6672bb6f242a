//! Sorts a million names quickly.

use std::borrow::Cow;
use std::ops::Range;

/// The indexes of `texts` in alphabetical order, whatever their case. It ranks by eight bytes at a time, and looks
/// further only where those tie: C++ names share long beginnings, which comparing them whole would read again and
/// again.
pub fn text_order(texts: &[Cow<str>], descending: bool) -> impl Iterator<Item = usize> + use<> {
    let mut entries: Vec<_> = (0..texts.len() as u32).map(|index| (0, index)).collect();
    let mut tied = vec![(0..entries.len(), 0)];
    while let Some((range, offset)) = tied.pop() {
        settle(
            &mut entries[range.clone()],
            range.start,
            texts,
            offset,
            descending,
            &mut tied,
        );
    }
    entries.into_iter().map(|entry| entry.1 as usize)
}

/// Orders entries that are alike up to `offset` by their next word that differs, and lists those that still tie.
fn settle(
    entries: &mut [(i64, u32)],
    first: usize,
    texts: &[Cow<str>],
    offset: usize,
    descending: bool,
    tied: &mut Vec<(Range<usize>, usize)>,
) {
    let offset = end_of_shared(entries, texts, offset);
    let goes_on = rank_by_word(entries, texts, offset, descending);
    entries.sort_unstable();
    if !goes_on {
        return;
    }
    let mut start = 0;
    for end in 1..entries.len() + 1 {
        if entries
            .get(end)
            .is_none_or(|entry| entry.0 != entries[start].0)
        {
            if end - start > 1 {
                tied.push((first + start..first + end, offset + 8));
            }
            start = end;
        }
    }
}

/// Skips the words from `offset` on that all the texts have in common.
fn end_of_shared(entries: &[(i64, u32)], texts: &[Cow<str>], offset: usize) -> usize {
    let words = |entry: &(i64, u32)| {
        texts[entry.1 as usize]
            .as_bytes()
            .get(offset..)
            .unwrap_or(&[])
            .as_chunks::<8>()
            .0
    };
    let mut shared = entries.first().map_or(&[][..], words);
    for entry in entries.iter().skip(1) {
        let other = words(entry);
        let mut count = 0;
        while count < shared.len().min(other.len())
            && u64::from_le_bytes(shared[count]) == u64::from_le_bytes(other[count])
        {
            count += 1;
        }
        shared = &shared[..count];
        if count == 0 {
            break;
        }
    }
    offset + 8 * shared.len()
}

/// Sets each entry's rank from its eight bytes at `offset`. Returns whether any of the texts is longer than that.
fn rank_by_word(
    entries: &mut [(i64, u32)],
    texts: &[Cow<str>],
    offset: usize,
    descending: bool,
) -> bool {
    let mut goes_on = false;
    for (rank, index) in entries {
        let rest = texts[*index as usize]
            .as_bytes()
            .get(offset..)
            .unwrap_or(&[]);
        goes_on |= rest.len() > 8;
        *rank = (lower_case_word(rest) ^ 1 << 63) as i64 ^ -i64::from(descending);
    }
    goes_on
}

/// The first eight bytes as one big-endian number, padded with zeros, with ASCII letters in lower case.
fn lower_case_word(text: &[u8]) -> u64 {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let short = || {
        text.iter()
            .zip((0..8).rev())
            .fold(0, |word, (&byte, place)| {
                word | u64::from(byte) << (8 * place)
            })
    };
    let word = text
        .first_chunk()
        .map_or_else(short, |&bytes| u64::from_be_bytes(bytes));
    let is_from = |byte: u8| (word & (EACH_BYTE * 0x7f)) + EACH_BYTE * u64::from(0x80 - byte);
    word | (is_from(b'A') & !is_from(b'Z' + 1) & !word & (EACH_BYTE * 0x80)) >> 2
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn texts_are_ordered_as_by_whole_comparison(texts in prop::collection::vec("(aaaaaaa[aA]?){0,4}[aAzZ_@é]{0,3}", 0..40)) {
            let mut expected: Vec<_> = (0..texts.len()).collect();
            expected.sort_by_key(|&index| texts[index].to_ascii_lowercase());
            let texts: Vec<_> = texts.iter().map(Cow::from).collect();
            prop_assert_eq!(text_order(&texts, false).collect::<Vec<_>>(), expected);
        }
    }
}
