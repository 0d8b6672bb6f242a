//! Wording that messages and components share.

/// Such as "1 file" or "3 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Splits a name before the word in which it first differs from the most similar of the others. Where room is short,
/// the start can then give way to what tells the name apart.
pub fn split_after_shared_start<'a>(
    name: &'a str,
    others: impl Iterator<Item = &'a str>,
) -> (&'a str, &'a str) {
    /// This many characters of a long word stay with the part that differs. A shorter start is not split off.
    const FEW_CHARACTERS: usize = 5;
    let shared_count = |other: &str| {
        let pairs = name.chars().zip(other.chars());
        pairs.take_while(|(a, b)| a == b).count()
    };
    let count = others.map(shared_count).max().unwrap_or(0);
    let shared: Vec<char> = name.chars().take(count).collect();
    let in_word = shared.iter().rev().take_while(|c| c.is_alphanumeric());
    let start = &shared[..count - in_word.take(FEW_CHARACTERS).count()];
    if start.len() < FEW_CHARACTERS {
        return ("", name);
    }
    name.split_at(start.iter().map(|c| c.len_utf8()).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_split_before_the_word_that_tells_it_apart() {
        for (name, other, start) in [
            ("before.heap1.pb.gz", "before.heap2.pb.gz", "before."),
            ("größe-a.out", "größe-b.out", "größe-"),
            ("profile20260101", "profile20260102", "profile20"),
            ("a.out.1", "b.out.1", ""),
            ("x/a.out", "x/b.out", ""),
        ] {
            let others = ["other", other].into_iter();
            let expected = (start, &name[start.len()..]);
            assert_eq!(split_after_shared_start(name, others), expected);
        }
    }
}
