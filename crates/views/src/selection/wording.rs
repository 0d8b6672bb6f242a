//! What to call the samples that are chosen. Each text reads within a sentence.

use crate::base::numbers::count;
use crate::files::data::Data;
use crate::files::threads::part_label;
use crate::selection::cut::{Criterion, Cut};
use crate::selection::operands::{Operand, Operands, Origin, Side};
use profscope_model::profile::{Keep, Label, Profile};

/// The name of one thread or part of the session's profile, or how many there are.
pub(crate) fn parts_text(data: &Data, parts: &[usize]) -> String {
    let threads = data.threads();
    match &threads.having(parts)[..] {
        _ if parts.len() == 1 || data.profile.threads.is_empty() => {
            plain_parts_text(&data.profile, parts)
        }
        [only] => only.title(),
        several => format!(
            "{} of {} threads",
            count(several.len()),
            count(threads.list.len())
        ),
    }
}

fn plain_parts_text(profile: &Profile, parts: &[usize]) -> String {
    match *parts {
        [only] => part_label(profile, only),
        _ => format!("{} of {} parts", parts.len(), profile.parts.len()),
    }
}

pub(crate) fn label_text(Label { key, value }: &Label) -> String {
    if value.is_empty() {
        format!("no {key}")
    } else {
        format!("{key}={value}")
    }
}

pub(crate) fn cut_text(cut: &Cut) -> String {
    match (&cut.criterion, cut.keep) {
        (Criterion::Range(_), Keep::Rest) => "the rest of the run".into(),
        (Criterion::Labels(_), Keep::Rest) => "the other samples".into(),
        (Criterion::Range(range), Keep::Found) => range.to_string(),
        (Criterion::Labels(filter), Keep::Found) => {
            let excluded = filter
                .excluded
                .iter()
                .map(|label| format!("all but {}", label_text(label)));
            let texts: Vec<_> = filter
                .chosen
                .iter()
                .map(label_text)
                .chain(excluded)
                .collect();
            texts.join(", ")
        }
    }
}

/// Describes the chosen parts and the cut of an operand. `None` if the operand holds its whole file.
pub(crate) fn slice_text(data: &Data, operand: &Operand) -> Option<String> {
    let profile = operand.profile(data);
    let parts = (operand.parts.len() < profile.parts.len()).then(|| match operand.origin {
        Origin::Baseline => plain_parts_text(profile, &operand.parts),
        Origin::Profile | Origin::OtherSamples => parts_text(data, &operand.parts),
    });
    match (operand.cut.as_ref().map(cut_text), parts) {
        (Some(cut), Some(parts)) => Some(format!("{cut} in {parts}")),
        (cut, parts) => cut.or(parts),
    }
}

/// Why a view is empty where the user has chosen samples that cost nothing, as in a range in which nothing ran.
pub(crate) fn costless_choice(data: &Data, operands: &Operands<Operand>) -> Option<&'static str> {
    let is_costless = |(_, operand): (Side, &Operand)| operand.selection(data).total() == 0;
    slice_text(data, &operands.after).filter(|_| operands.iter().all(is_costless))?;
    Some(match operands.after.cut.as_ref().and_then(Cut::range) {
        Some(_) => "This range has no cost in this event.",
        None => "What is chosen has no cost in this event.",
    })
}

/// The name of one side of a comparison, such as "the earlier run".
pub(crate) fn operand_name(data: &Data, operands: &Operands<Operand>, side: Side) -> String {
    match side {
        _ if operands.compare_within_profile() => {
            slice_text(data, operands.get(side)).unwrap_or_else(|| "the whole run".into())
        }
        Side::Before => "the earlier run".into(),
        Side::After => "the later run".into(),
    }
}
