//! One line of folded stacks, and what tells such lines from prose, logs and tables.

use crate::formats::Head;
use hashbrown::HashSet;

pub(super) const MOST_DECIMALS: u8 = 9;

/// `digits` divided by ten to the power of `decimals`.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    pub digits: i128,
    pub decimals: u8,
}

impl Weight {
    /// `12`, `12.5` or `1.25e+01`. One that is too large saturates, and is refused when it is added.
    pub fn parse(word: &str) -> Option<Self> {
        let (number, exponent) = match word.split_once(['e', 'E']) {
            Some((number, exponent)) => (number, exponent.parse::<i16>().ok()?.into()),
            None => (word, 0i32),
        };
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if whole.is_empty() && fraction.is_empty()
            || number.ends_with('.')
            || !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit())
        {
            return None;
        }
        let fraction = fraction[..fraction.len().min(18)].trim_end_matches('0');
        let push = |sum: i128, digit: u8| sum.saturating_mul(10).saturating_add((digit - b'0').into());
        let digits = whole.bytes().chain(fraction.bytes()).fold(0, push);
        let places = fraction.len() as i32 - exponent;
        let decimals = places.clamp(0, MOST_DECIMALS.into());
        let factor = 10i128.saturating_pow(places.abs_diff(decimals));
        let digits = match places < decimals {
            true => digits.saturating_mul(factor),
            false => digits.saturating_add(factor / 2) / factor,
        };
        Some(Self { digits, decimals: decimals as u8 })
    }
}

/// The stack, and the weight that ends the line.
pub(super) fn split_weight(line: &str) -> Option<(&str, Weight)> {
    let (stack, weight) = line.trim_ascii().rsplit_once([' ', '\t'])?;
    Some((stack.trim_ascii_end(), Weight::parse(weight)?))
}

/// Outermost first. The `;` of a Rust array type such as `[u8; 4]` belongs to its name.
pub(super) fn names(stack: &str) -> impl Iterator<Item = &str> {
    let (mut start, mut scanned, mut open) = (0, 0, 0usize);
    let ends = memchr::memchr_iter(b';', stack.as_bytes()).chain([stack.len()]);
    ends.filter_map(move |end| {
        if stack[end..].starts_with("; ") {
            for byte in stack[scanned.max(start)..end].bytes() {
                open = (open + usize::from(byte == b'[')).saturating_sub(usize::from(byte == b']'));
            }
            scanned = end;
            if open > 0 {
                return None;
            }
        }
        let name = stack[start..end].trim_ascii();
        (start, open) = (end + 1, 0);
        Some(name).filter(|name| !name.is_empty())
    })
}

/// Whether a `;` joins two names, where prose would put a space after it.
pub(super) fn is_chained(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b';', bytes).any(|at| at > 0 && bytes.get(at + 1).is_some_and(|next| !b" \t;".contains(next)))
}

/// Whether the text holds a date or a time of day, as the lines of a log do.
fn has_time_stamp(text: &str) -> bool {
    let fits = |shape: &[u8]| {
        let agrees = |(byte, shape): (&u8, &u8)| byte == shape || *shape == b'0' && byte.is_ascii_digit();
        text.as_bytes().windows(shape.len()).any(|window| window.iter().zip(shape).all(agrees))
    };
    [&b"00:00:00"[..], b"0000-00-00 ", b"0000-00-00;", b"0000-00-00T", b"00.00.0000", b"00/00/0000"]
        .into_iter()
        .any(fits)
}

pub(super) fn probe(head: &Head) -> bool {
    let is_number = |line: &str| line.bytes().all(|byte| byte.is_ascii_digit());
    let lines: Vec<&str> = head.text.lines().map(str::trim_ascii).filter(|line| !is_number(line)).collect();
    let mut stacks = Vec::new();
    let (mut others, mut others_chained, mut heading) = (0, 0, None);
    for (index, &line) in lines.iter().enumerate() {
        let may_be_cut = index + 1 == lines.len() && index > 0 && !head.text.ends_with('\n');
        match split_weight(line) {
            Some((stack, _)) if is_chained(stack) && !has_time_stamp(stack) => stacks.push(stack),
            Some((stack, _)) if !stack.contains(';') => {}
            _ if may_be_cut || line.starts_with('#') || line.starts_with("```") => {}
            _ => {
                others += 1;
                others_chained += usize::from(is_chained(line));
                heading = if stacks.is_empty() { Some(line) } else { heading };
            }
        }
    }
    let Some(first) = stacks.first() else { return false };
    let columns = |line: &str| line.matches(';').count();
    let is_even = stacks.iter().all(|stack| columns(stack) == columns(first));
    let has_figures = |stack: &&str| names(stack).skip(1).any(|name| Weight::parse(&name.replace(',', ".")).is_some());
    let is_table = is_even && (heading.map(columns) == Some(columns(first)) || stacks.iter().all(has_figures));
    if is_table || others_chained >= stacks.len() {
        return false;
    }
    // Stacks form a tree: they share their outermost names.
    let roots: HashSet<_> = stacks.iter().map(|stack| names(stack).next()).collect();
    let shared = stacks.len() - roots.len();
    let is_like_code = |stack: &&str| !stack.contains(' ') || stack.contains(['_', '(', ':', '`']);
    match others {
        0 => shared > 0 || !is_even || stacks.len() == 1 || stacks.iter().all(is_like_code),
        _ => shared * 2 >= stacks.len() && (shared >= 2 || others <= 8),
    }
}
