//! The kinds of line in a gprof report. Headings and markers get translated, so little here depends on their words.

use crate::common::fields::{Fields, count, is_digits, is_rule, real};

/// Times and percentages are kept in millionths.
pub(super) const DECIMALS: u8 = 6;
pub(in crate::formats) const ONE: i64 = 1_000_000;
/// The last digit that gprof prints.
pub(super) const HUNDREDTH: i64 = ONE / 100;

#[derive(Clone, Copy)]
pub(super) struct Mention<'a> {
    pub name: &'a str,
    pub index: i64,
    /// The index stands in parentheses: the entry was suppressed.
    pub hidden: bool,
    pub in_cycle: bool,
}

pub(super) struct FlatLine<'a> {
    pub percent: i64,
    pub cumulative: i64,
    pub self_cost: i64,
    pub calls: Option<i64>,
    pub name: &'a str,
    pub index: Option<i64>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub self_cost: i64,
    pub children: i64,
    /// The calls from other functions.
    pub calls: Option<i64>,
    pub self_calls: i64,
}

#[derive(Clone, Copy)]
pub(super) struct Share {
    pub time: i64,
    /// All calls to the callee, or to its cycle, from outside.
    pub of_calls: i64,
}

pub(super) enum LineShape<'a> {
    Flat(FlatLine<'a>),
    Primary(Mention<'a>, Entry),
    /// A caller or a callee. Recursive calls have no share of time.
    Arc(Mention<'a>, i64, Option<Share>),
    CycleMember,
    Spontaneous,
    Rule,
}

pub(super) fn shape(text: &str) -> Option<LineShape<'_>> {
    if is_rule(text) {
        return Some(LineShape::Rule);
    }
    if is_marker(text) && !text.contains(['/', '=']) && !["<pre>", "<code>", "<br>"].contains(&text)
    {
        return Some(LineShape::Spontaneous);
    }
    flat(text)
        .map(LineShape::Flat)
        .or_else(|| primary(text))
        .or_else(|| arc(text))
}

/// With a sampling rate of 0, gprof prints times that are not numbers.
fn decimal(word: &str) -> Option<i64> {
    if ["nan", "-nan", "inf"].contains(&word) {
        return Some(0);
    }
    let (whole, fraction) = word.split_once(['.', ','])?;
    let scale = 10i64.pow(u32::from(DECIMALS).checked_sub(fraction.len().try_into().ok()?)?);
    // Twelve digits leave room to add and subtract times without checks.
    let whole = count(whole).filter(|&whole| whole < ONE * ONE)?;
    Some(whole * ONE + count(fraction)? * scale)
}

fn flat(text: &str) -> Option<FlatLine<'_>> {
    let mut fields = Fields(text);
    let percent = fields.take(decimal)?;
    let cumulative = fields.take(decimal)?;
    let self_cost = fields.take(decimal)?;
    let calls = fields.take(count);
    if calls.is_some() {
        fields.take(decimal).and(fields.take(decimal))?;
    }
    let (name, index) = match mention(fields.rest()) {
        Some(mention) => (mention.name, Some(mention.index)),
        None => (fields.rest(), None),
    };
    let is_row = is_name(name) && self_cost <= cumulative && percent <= 200 * ONE;
    is_row.then_some(FlatLine {
        percent,
        cumulative,
        self_cost,
        calls,
        name,
        index,
    })
}

fn primary(text: &str) -> Option<LineShape<'_>> {
    let mut fields = Fields(text);
    fields.take(leading_index)?;
    let _percent = fields.take(decimal)?;
    let self_cost = fields.take(decimal)?;
    let children = fields.take(decimal)?;
    let calls = fields.take(calls_and_self_calls);
    let entry = Entry {
        self_cost,
        children,
        calls: calls.map(|calls| calls.0),
        self_calls: calls.map_or(0, |calls| calls.1),
    };
    Some(LineShape::Primary(mention(fields.rest())?, entry))
}

fn arc(text: &str) -> Option<LineShape<'_>> {
    let mut fields = Fields(text);
    if let Some(calls) = fields.take(count) {
        return Some(LineShape::Arc(mention(fields.rest())?, calls, None));
    }
    let time = fields.take(decimal)? + fields.take(decimal)?;
    if fields.take(calls_and_self_calls).is_some() {
        return mention(fields.rest()).map(|_| LineShape::CycleMember);
    }
    let (calls, of_calls) = fields.take(|word| word.split_once('/'))?;
    Some(LineShape::Arc(
        mention(fields.rest())?,
        count(calls)?,
        Some(Share {
            time,
            of_calls: count(of_calls)?,
        }),
    ))
}

/// Parses the `[12]` that starts a line. gprof cuts it to six characters, so a large index has no closing bracket.
fn leading_index(word: &str) -> Option<i64> {
    count(word.strip_prefix(['[', '('])?.trim_end_matches([']', ')']))
}

fn calls_and_self_calls(word: &str) -> Option<(i64, i64)> {
    let (calls, self_calls) = word.split_once('+').unwrap_or((word, "0"));
    count(calls).zip(count(self_calls))
}

fn mention(text: &str) -> Option<Mention<'_>> {
    let (name, index) = text.rsplit_once([' ', '\t'])?;
    let hidden = index.starts_with('(');
    let index =
        count(
            index
                .strip_prefix(['[', '('])?
                .strip_suffix(if hidden { ')' } else { ']' })?,
        )?;
    let name = name.trim_ascii_end();
    let member = name
        .rfind(" <")
        .filter(|&at| is_membership(&name[at + 1..]))
        .map(|at| name[..at].trim_ascii_end());
    is_name(name).then_some(Mention {
        name: member.unwrap_or(name),
        index,
        hidden,
        in_cycle: member.is_some(),
    })
}

/// Text that starts with a digit is not a name but the remains of a column.
fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
}

fn is_marker(text: &str) -> bool {
    let inside = text
        .strip_prefix('<')
        .and_then(|text| text.strip_suffix('>'));
    inside.is_some_and(|inside| !inside.is_empty() && !inside.contains(['<', '>', ':']))
}

/// `<cycle 1>` or `<1. ciklus>`, but not the `<int, 3>` of `operator< <int, 3>`.
fn is_membership(text: &str) -> bool {
    is_whole_cycle(text) && !text.contains(',')
}

pub(super) fn is_whole_cycle(name: &str) -> bool {
    is_marker(name)
        && name.contains(|c: char| c.is_ascii_digit())
        && name.contains(char::is_alphabetic)
}

/// Starts as a row does, whatever follows.
pub(super) fn starts_like_row(text: &str) -> bool {
    let mut fields = Fields(text);
    let first = fields.take(leading_index).or_else(|| fields.take(decimal));
    first.is_some() && (fields.rest().is_empty() || !is_name(fields.rest()))
}

/// Has a row's columns, though not at its start.
pub(super) fn has_columns(text: &str) -> bool {
    text.split_ascii_whitespace()
        .skip(1)
        .take(2)
        .filter_map(decimal)
        .count()
        == 2
}

pub(super) fn is_name_index(text: &str) -> bool {
    let mut fields = Fields(text);
    fields.take(leading_index).is_some() && is_name(fields.rest())
}

pub(super) fn is_heading(text: &str) -> bool {
    const TITLES: [&str; 5] = [
        "Flat profile:",
        "Call graph",
        "Call graph (explanation follows)",
        "Index by function name",
        "no time accumulated",
    ];
    const WORDS: &str = "% %time time cumulative self total seconds cycles calls /call name index children called \
                         called/total called+self parents descendants descendents (K) (M) (G)";
    let words = || text.split_ascii_whitespace();
    let is_per_call = |word: &str| word.get(..3).is_some_and(|unit| unit.ends_with("s/"));
    let is_translated = words().take(2).any(|word| word == "%")
        || words().filter(|word| is_per_call(word)).count() == 2;
    TITLES.iter().any(|title| title.split(' ').eq(words()))
        || words().all(|word| WORDS.split(' ').any(|known| known == word))
        || is_translated
            && (5..=9).contains(&words().count())
            && !text.contains(|c: char| c.is_ascii_digit())
}

/// gprof's explanations are in English in every translation.
pub(super) fn starts_explanation(text: &str) -> bool {
    const STARTS: [&str; 5] = [
        "% the percentage of the total",
        "This table describes the call tree",
        "call graph profile:",
        "flat profile:",
        "Copyright (C)",
    ];
    STARTS.iter().any(|start| {
        start
            .split(' ')
            .eq(text.split_ascii_whitespace().take(start.split(' ').count()))
    })
}

/// The length and unit of a sample. A translated line is only known by the title above it.
pub(super) fn sample_period(text: &str, below_title: bool) -> Option<(f64, &str)> {
    if let Some(rest) = text.strip_prefix("Each sample counts as") {
        let mut fields = Fields(rest);
        return Some((
            real(fields.take(Some)?).unwrap_or(0.0),
            fields.rest().strip_suffix('.').unwrap_or("seconds"),
        ));
    }
    let period = (below_title && text.contains(" seconds"))
        .then(|| text.split_ascii_whitespace().find_map(real))??;
    Some((period, "seconds"))
}

/// The line above a table, with the total that it states, if any.
pub(super) fn granularity(text: &str) -> Option<Option<i64>> {
    let words = || text.split_ascii_whitespace();
    let is_translated = || {
        let (_, rest) = text.split_once(':')?;
        let mut numbers = rest.split_ascii_whitespace().filter(|word| !is_name(word));
        numbers.next().filter(|bytes| is_digits(bytes))?;
        decimal(numbers.next()?.strip_suffix('%')?).and(decimal(numbers.next()?))
    };
    (words().next()?.ends_with("granularity:") || is_translated().is_some())
        .then(|| words().rev().find_map(decimal))
}
