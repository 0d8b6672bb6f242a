//! One line of folded stacks, and what tells such lines from prose, logs and tables.

use crate::common::reader::Head;
use hashbrown::HashSet;
use profscope_model::names::names_thread_or_process;

pub(super) const MOST_DECIMALS: u8 = 9;

/// `digits` divided by ten to the power of `decimals`.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    pub digits: i128,
    pub decimals: u8,
}

impl Weight {
    /// In units of the last decimal that can be kept.
    pub fn finest(self) -> i128 {
        self.digits
            .saturating_mul(10i128.pow((MOST_DECIMALS - self.decimals).into()))
    }

    /// `12`, `12.`, `12.5` or `1.25e+01`. One that is too large saturates, and is refused when it is added.
    pub fn parse(word: &str) -> Option<Self> {
        let (number, exponent) = match word.split_once(['e', 'E']) {
            Some((number, exponent)) => (number, exponent.parse::<i16>().ok()?.into()),
            None => (word, 0i32),
        };
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if whole.is_empty() && fraction.is_empty()
            || !whole
                .bytes()
                .chain(fraction.bytes())
                .all(|byte| byte.is_ascii_digit())
        {
            return None;
        }
        let fraction = fraction[..fraction.len().min(18)].trim_end_matches('0');
        let push =
            |sum: i128, digit: u8| sum.saturating_mul(10).saturating_add((digit - b'0').into());
        let digits = whole.bytes().chain(fraction.bytes()).fold(0, push);
        let places = fraction.len() as i32 - exponent;
        let decimals = places.clamp(0, MOST_DECIMALS.into());
        let factor = 10i128.saturating_pow(places.abs_diff(decimals));
        let digits = if places < decimals {
            digits.saturating_mul(factor)
        } else {
            digits.saturating_add(factor / 2) / factor
        };
        Some(Self {
            digits,
            decimals: decimals as u8,
        })
    }
}

/// The stack, and the weight that ends the line. py-spy writes an empty stack for samples outside any Python code.
pub(super) fn split_weight(line: &str) -> Option<(&str, Weight)> {
    let (stack, weight) = line.trim_ascii_end().rsplit_once([' ', '\t'])?;
    Some((stack.trim_ascii(), Weight::parse(weight)?))
}

/// Outermost first.
pub(super) fn names(mut stack: &str) -> impl Iterator<Item = &str> {
    let pieces = std::iter::from_fn(move || {
        let (name, rest) = (!stack.is_empty()).then(|| stack.split_at(name_length(stack)))?;
        stack = rest.strip_prefix(';').unwrap_or(rest);
        Some(name.trim_ascii())
    });
    pieces.filter(|name| !name.is_empty())
}

/// Returns the length of the first name. The format cannot escape a `;`, so one within a name is told by its context.
fn name_length(stack: &str) -> usize {
    let bytes = stack.as_bytes();
    let mut start = command_line_length(stack).unwrap_or(0);
    let mut open_arrays = 0usize;
    while let Some(end) = memchr::memchr(b';', &bytes[start..]).map(|length| start + length) {
        let piece = &bytes[start..end];
        let after = &bytes[end + 1..];
        if after.starts_with(b" ") {
            for &byte in piece {
                open_arrays = (open_arrays + usize::from(byte == b'['))
                    .saturating_sub(usize::from(byte == b']'));
            }
        }
        // Rust's `[u8; 4]`.
        let is_in_array_type = open_arrays > 0 && after.starts_with(b" ");
        // `Lshop/Till;::run` and, with what it has inlined, `Lshop/Till;::run->Lshop/Basket;::add`, from the JVM.
        let ends_java_class = bytes[0] == b'L' && after.starts_with(b"::");
        // The name of a thread is any text, but no name of a function starts with a blank.
        let is_in_thread = after.starts_with(b" ") && stack.starts_with("thread (");
        start = match rest_of_brackets(piece, after) {
            Some(length) => end + 1 + length,
            None if is_in_array_type || ends_java_class || is_in_thread => end + 1,
            None => return end,
        };
    }
    stack.len()
}

/// py-spy names a process `process 41:"python -c import a; a.run()"`. This is the length up to the closing quote.
fn command_line_length(stack: &str) -> Option<usize> {
    let (id, command) = stack.strip_prefix("process ")?.split_once(":\"")?;
    id.parse::<u32>().ok()?;
    let length = command
        .find("\";")
        .or_else(|| command.strip_suffix('"').map(str::len))?;
    Some(stack.len() - command.len() + length)
}

/// Whether the text ends within such a command line, which goes on in the next line if it holds a line end.
pub(super) fn ends_within_command(text: &str) -> bool {
    if !text.starts_with("process ") {
        return false;
    }
    let last_process = text.rsplit(";process ").next().unwrap_or(text);
    last_process.split_once(":\"").is_some_and(|(_, command)| {
        let is_closed = |(stack, _): (&str, Weight)| stack.ends_with('"');
        !command.contains("\";") && !split_weight(command).is_some_and(is_closed)
    })
}

/// How much of `after` closes round brackets that `before` leaves open, as in `f(Ljava/io/File;I)` or `f (a;b.py:3)`.
fn rest_of_brackets(before: &[u8], after: &[u8]) -> Option<usize> {
    if before.ends_with(b")") {
        return None;
    }
    memchr::memrchr2(b'(', b')', before).filter(|&last| before[last] == b'(')?;
    memchr::memchr2(b'(', b')', after).filter(|&next| after[next] == b')')
}

/// Whether a `;` joins two names, where prose would put a space after it.
pub(super) fn is_chained(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b';', bytes).any(|at| {
        at > 0
            && bytes
                .get(at + 1)
                .is_some_and(|next| !b" \t;".contains(next))
    })
}

/// Whether the text holds a date or a time of day, as the lines of a log do.
fn has_time_stamp(text: &str) -> bool {
    let fits = |shape: &[u8]| {
        let agrees =
            |(byte, shape): (&u8, &u8)| byte == shape || *shape == b'0' && byte.is_ascii_digit();
        text.as_bytes()
            .windows(shape.len())
            .any(|window| window.iter().zip(shape).all(agrees))
    };
    [
        &b"00:00:00"[..],
        b"0000-00-00 ",
        b"0000-00-00;",
        b"0000-00-00T",
        b"00.00.0000",
        b"00/00/0000",
    ]
    .into_iter()
    .any(fits)
}

pub(super) fn probe(head: &Head) -> bool {
    let is_number = |line: &str| {
        line.bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.')
    };
    let lines: Vec<&str> = head
        .text
        .lines()
        .map(str::trim_ascii)
        .filter(|line| !is_number(line))
        .collect();
    let mut stacks = Vec::new();
    let mut others = 0;
    let mut others_chained = 0;
    let mut heading = None;
    for (index, &line) in lines.iter().enumerate() {
        let may_be_cut = index + 1 == lines.len() && index > 0 && !head.text.ends_with('\n');
        match split_weight(line) {
            Some((stack, _)) if is_chained(stack) && !has_time_stamp(stack) => stacks.push(stack),
            Some((stack, _)) if !stack.contains(';') => {}
            _ if may_be_cut || line.starts_with('#') || line.starts_with("```") => {}
            _ => {
                others += 1;
                others_chained += usize::from(is_chained(line));
                heading = if stacks.is_empty() {
                    Some(line)
                } else {
                    heading
                };
            }
        }
    }
    let Some(first) = stacks.first() else {
        return false;
    };
    let has_owner = |stack: &&str| names(stack).next().is_some_and(names_thread_or_process);
    if stacks.iter().all(has_owner) {
        return true;
    }
    let columns = |line: &str| line.matches(';').count();
    let is_even = stacks.iter().all(|stack| columns(stack) == columns(first));
    let has_figures = |stack: &&str| {
        names(stack)
            .skip(1)
            .any(|name| Weight::parse(&name.replace(',', ".")).is_some())
    };
    let is_table =
        is_even && (heading.map(columns) == Some(columns(first)) || stacks.iter().all(has_figures));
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
