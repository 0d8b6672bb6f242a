//! A row of costs in the reports of Valgrind's scripts.

use crate::common::fields::{Fields, is_digits, real};

pub(super) struct Row<'a> {
    /// By event.
    pub costs: Vec<i64>,
    /// The row's share of the first event, in percent.
    pub share: Option<f64>,
    /// It has the mark or the running sum that cg_annotate gives to the outer rows of its tables.
    pub is_outer: bool,
    pub subject: &'a str,
}

/// `1,234`, or `.` for 0. A difference of two runs may be negative.
pub(super) fn cost(word: &str) -> Option<i64> {
    if word == "." {
        return Some(0);
    }
    let digits = word.replace(',', "");
    is_digits(digits.strip_prefix('-').unwrap_or(&digits)).then(|| digits.parse().ok())?
}

/// Takes `( 0.73%)` or `(46.4%, 86.7%)`, and gives what is in the brackets.
fn take_shares<'a>(fields: &mut Fields<'a>) -> Option<&'a str> {
    let (shares, rest) = fields.rest().strip_prefix('(')?.split_once(')')?;
    let is_share = |share: &str| {
        share.trim() == "n/a" || share.trim_matches([' ', '-', '%']).parse::<f64>().is_ok()
    };
    shares.split(',').all(is_share).then(|| {
        fields.0 = rest;
        shares
    })
}

impl<'a> Row<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut fields = Fields(text);
        let mut row = Self {
            is_outer: fields
                .take(|word| ["<", ">"].contains(&word).then_some(()))
                .is_some(),
            costs: Vec::new(),
            share: None,
            subject: "",
        };
        while let Some(cost) = fields.take(cost) {
            if let Some(shares) = take_shares(&mut fields).filter(|_| row.costs.is_empty()) {
                row.is_outer |= shares.contains(',');
                row.share = shares
                    .split('%')
                    .next()
                    .and_then(|share| real(share.trim()));
            }
            row.costs.push(cost);
        }
        row.subject = fields.rest();
        (!row.costs.is_empty()).then_some(row)
    }
}

/// `file:name (2,000x) [object]`
pub(super) struct Mention<'a> {
    pub file: &'a str,
    pub name: &'a str,
    pub calls: Option<i64>,
    pub object: &'a str,
}

impl<'a> Mention<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        // Names hold `::`, so the first colon ends the file.
        let (file, rest) = text
            .split_once(':')
            .filter(|(_, rest)| !rest.starts_with([':', ' ']))?;
        let is_object = |object: &str| !object.starts_with("clone ") && !object.starts_with("abi:");
        let bracketed = rest
            .strip_suffix(']')
            .and_then(|open| open.rsplit_once(" ["));
        let (rest, object) = bracketed
            .filter(|(_, object)| is_object(object))
            .unwrap_or((rest, ""));
        let counted = rest
            .strip_suffix("x)")
            .and_then(|open| open.rsplit_once(" ("));
        let (name, calls) = counted
            .and_then(|(name, calls)| Some((name, Some(cost(calls)?))))
            .unwrap_or((rest, None));
        (!name.is_empty()).then_some(Self {
            file,
            name,
            calls,
            object,
        })
    }

    pub fn of(file: &'a str, name: &'a str) -> Self {
        Self {
            file,
            name,
            calls: None,
            object: "",
        }
    }
}
