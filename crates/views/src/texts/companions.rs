//! Which executables and libraries were added to a profile, and which it still needs.

use crate::base::numbers;
use crate::files::data::Data;
use profscope_model::profile::{InlinedCode, Profile};
use profscope_protocol::{CompanionInfo, Inlining};

/// A recording of a whole system can need thousands of files.
const MOST_WANTED_LISTED: usize = 50;

/// Describes the files that the profile still needs, the costliest first. Each comes with its share of the self cost
/// and the number of stacks that are cut in it.
pub fn wanted_files(profile: &Profile) -> Vec<String> {
    let wanted = profile.wanted_files();
    let mut texts = Vec::new();
    for &(file, share) in wanted.iter().take(MOST_WANTED_LISTED) {
        let cost = (share > 0.0).then(|| numbers::percent(share));
        let cuts = (file.cut_stacks > 0).then(|| {
            format!(
                "cuts {}",
                numbers::counted(file.cut_stacks as usize, "stack")
            )
        });
        let figures: Vec<_> = cost.into_iter().chain(cuts).collect();
        texts.push(match figures.join(", ") {
            figures if figures.is_empty() => file.title(),
            figures => format!("{} ({figures})", file.title()),
        });
    }
    let rest = wanted.len() - texts.len();
    texts.extend((rest > 0).then(|| format!("{rest} more")));
    texts
}

pub(super) fn info(data: &Data) -> CompanionInfo {
    let (profile, notes) = (&data.profile, &data.profile.notes.companions);
    let mut routines = data
        .profiles()
        .flat_map(|profile| &profile.disassemblies)
        .flat_map(|each| each.routines.first());
    CompanionInfo {
        are_taken: profile.capabilities.takes_companions,
        wanted: wanted_files(profile),
        matches: notes.matches(),
        inlining: notes.inlined_code.map(|shown| match shown {
            InlinedCode::OwnName => Inlining::OwnName,
            InlinedCode::HostName => Inlining::HostName,
        }),
        has_disassembly: data.has_disassembly(),
        has_both_syntaxes: routines.any(|routine| {
            routine
                .instructions
                .first()
                .is_some_and(|first| !first.intel_text.is_empty())
        }),
    }
}

pub(crate) fn facts(profile: &Profile) -> impl Iterator<Item = (String, String)> {
    let wanted = Some(wanted_files(profile).join(", ")).filter(|wanted| !wanted.is_empty());
    let facts = [
        ("Files added", profile.notes.companions.matches()),
        ("Files wanted", wanted),
    ];
    facts
        .into_iter()
        .filter_map(|(label, value)| Some((label.into(), value?)))
}
