//! Finds the line numbers that come along when a text is copied from a web page or an editor.

/// Numbers that count up for this many lines are a gutter.
const SHORTEST_GUTTER: usize = 4;
const GUTTER_SAMPLE: usize = 60;
/// How many lines that start with 1 are tried as the gutter's first. The page above it may show a 1 of its own, such as
/// a count of stars.
const MOST_FALSE_STARTS: usize = 8;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum GutterStyle {
    /// Each line starts with its number.
    #[default]
    Beside,
    /// Each number has a line to itself, above the line that it counts.
    Between,
}

/// What follows `number` and its separator, if the line starts with them.
pub(super) fn after_number(line: &[u8], number: u64) -> Option<&[u8]> {
    let line = line.trim_ascii_start();
    let digits = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if digits == 0 || std::str::from_utf8(&line[..digits]).ok()?.parse() != Ok(number) {
        return None;
    }
    match &line[digits..] {
        [] | [b'.'] | [b'.', b'\r'] => Some(&[]),
        [b' ', b'|', b' ', rest @ ..] | [b':' | b'.' | b'|', b' ' | b'\t', rest @ ..] => Some(rest),
        [b':' | b'|' | b' ' | b'\t' | b'\r', rest @ ..] => Some(rest),
        _ => None,
    }
}

/// Whether the text looks like a word, a comment, one of bpftrace's maps, or a row with a percentage.
fn is_worded(text: &[u8]) -> bool {
    let starts_word = |first: &u8| first.is_ascii_alphabetic() || b"#@".contains(first);
    text.trim_ascii().first().is_some_and(starts_word) || text.contains(&b'%')
}

/// Whether the lines are numbered from 1, and if so how. A gutter that was copied as one block above the text is not
/// detected: readers skip it like any other text of the page.
pub(super) fn find_gutter(lines: &[&[u8]]) -> Option<GutterStyle> {
    let is_bare = |line: &[u8], number| after_number(line, number).is_some_and(<[u8]>::is_empty);
    let starts = lines
        .iter()
        .enumerate()
        .filter(|(_, line)| after_number(line, 1).is_some());
    starts.take(MOST_FALSE_STARTS).find_map(|(first, _)| {
        let lines = || {
            lines[first..]
                .iter()
                .filter(|line| !line.is_empty())
                .take(GUTTER_SAMPLE)
        };
        // Cost lines can count up too, but no word follows their numbers.
        let beside: Vec<_> = lines()
            .zip(1..)
            .map_while(|(line, number)| after_number(line, number))
            .collect();
        let worded = beside.iter().filter(|rest| is_worded(rest)).count();
        if beside.len() >= SHORTEST_GUTTER && worded >= 2 {
            return Some(GutterStyle::Beside);
        }
        let mut numbers = 0;
        let mut texts = 0;
        let mut follows_number = false;
        for line in lines() {
            if is_bare(line, numbers + 1) {
                numbers += 1;
                follows_number = true;
            } else if follows_number {
                texts += 1;
                follows_number = false;
            } else {
                break;
            }
        }
        (texts >= SHORTEST_GUTTER).then_some(GutterStyle::Between)
    })
}
