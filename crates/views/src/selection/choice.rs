//! Resolves the user's choice of event, samples and order into operands. No other module does so.

use crate::base::memo::{MemoKey, Memos};
use crate::files::baseline::Baseline;
use crate::files::basis::Basis;
use crate::files::data::Data;
use crate::selection::cut::{Criterion, Cut};
use crate::selection::operands::{Operand, Operands, Origin};
use hashbrown::HashSet;
use profscope_analysis::Measure;
use profscope_model::profile::{Excerpt, Keep, Profile};
use profscope_protocol::{Against, Lens, Repeats, Slice};

/// The part of a lens that says what is measured.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Choice {
    event: Option<String>,
    /// Its part and label ids are those of the session's own profile, whichever side of a comparison that is on.
    slice: Slice,
    against: Option<Against>,
    swapped: bool,
    repeats: Repeats,
}

/// How far the chosen parts of the profile were found in its baseline.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum PartMatch {
    /// Every chosen part was found. This is also the value when no parts are chosen or there is no baseline.
    #[default]
    All,
    /// This many chosen parts were not found. They count as having cost nothing in the baseline.
    Lacking(usize),
    /// No chosen part was found. That would leave nothing to compare with, so the choice of parts is not applied.
    None,
}

/// The pieces of the user's choice that cannot be applied to the baseline.
#[derive(Debug, Clone, Default)]
pub(crate) struct Misfit {
    pub part_match: PartMatch,
    /// A cut that is applied to neither operand, because the baseline lacks the times or the labels that it needs.
    pub cut: Option<Cut>,
}

impl Misfit {
    /// Says what the baseline lacks, such as "no times". If neither the cut nor the parts fit, it speaks of the cut.
    pub fn lacking(&self) -> Option<&'static str> {
        match self.cut.as_ref().map(|cut| &cut.criterion) {
            Some(Criterion::Range(_)) => Some("no times"),
            Some(Criterion::Labels(_)) => Some("no such labels"),
            None => (self.part_match == PartMatch::None).then_some("no such threads"),
        }
    }
}

pub(crate) struct Chosen {
    pub operands: Operands<Operand>,
    pub misfit: Misfit,
}

/// The key has no event: an excerpt holds the costs of every event, so it stays valid when the user picks another.
#[derive(PartialEq)]
struct ExcerptKey {
    is_of_baseline: bool,
    parts: Vec<usize>,
    cut: Cut,
}

impl MemoKey for ExcerptKey {
    type Value = Excerpt;
    const KEPT: usize = 2;
}

impl Choice {
    pub fn of(lens: &Lens) -> Self {
        Self {
            event: lens.event.clone(),
            slice: lens.slice.clone(),
            against: lens.against.clone(),
            swapped: lens.swapped,
            repeats: lens.repeats,
        }
    }

    /// Without a baseline, repeated runs are always added up. Two choices that differ only in that are then equal.
    pub fn normalised_for(self, data: &Data) -> Self {
        Self {
            repeats: if data.baseline.is_some() {
                self.repeats
            } else {
                Repeats::AddedUp
            },
            ..self
        }
    }

    /// The lens's event and order of the operands, but with all samples.
    pub fn of_whole_runs(lens: &Lens) -> Self {
        Self {
            event: lens.event.clone(),
            swapped: lens.swapped,
            repeats: Repeats::AddedUp,
            ..Self::default()
        }
    }

    /// Parts, events, times and labels that the profile does not have are ignored.
    pub fn resolve(&self, data: &Data, memos: &Memos) -> Chosen {
        let measures = data.measure(self.event.as_deref());
        let mut own = operand_of(&self.slice, &data.profile, measures.profile);
        let mut misfit = Misfit::default();
        let other = match (&data.baseline, measures.baseline) {
            (Some(baseline), Some(measure)) => {
                misfit.cut = own.cut.take_if(|cut| !cut.fits(&baseline.profile));
                let (parts, part_match) = partners(&data.profile, &own.parts, baseline);
                if part_match == PartMatch::None {
                    own.parts = data.profile.default_parts();
                }
                misfit.part_match = part_match;
                if let Basis::Windows {
                    common: Some(common),
                    ..
                } = data.basis_in(self.event.as_deref())
                {
                    own.cut.get_or_insert(Cut::to(common));
                }
                Some(Operand {
                    origin: Origin::Baseline,
                    parts,
                    measure,
                    ..own.clone()
                })
            }
            _ => self.other_samples(&data.profile, &own),
        };
        let (before, after) = match other {
            Some(other) if self.swapped => (Some(own), other),
            other => (other, own),
        };
        let operands = Operands { before, after }.map(|_, operand| {
            let operand = with_excerpt(operand, data, memos);
            match self.repeats {
                Repeats::MedianRun if data.baseline.is_some() => operand.median_run(data),
                _ => operand,
            }
        });
        Chosen { operands, misfit }
    }

    /// The second operand when the profile is compared with itself. `None` if the lens asks for no such comparison, or
    /// if no parts are left to compare with.
    fn other_samples(&self, profile: &Profile, own: &Operand) -> Option<Operand> {
        let mut other = own.clone();
        match (self.against.as_ref()?, &mut other.cut) {
            (Against::Slice(slice), _) => other = operand_of(slice, profile, other.measure),
            (Against::Rest, Some(cut)) => cut.keep = Keep::Rest,
            (Against::Rest, None) if profile.capabilities.snapshots => return None,
            (Against::Rest, None) => {
                let is_other = |part: &usize| own.parts.binary_search(part).is_err();
                other.parts = (0..profile.parts.len()).filter(is_other).collect();
            }
        }
        other.origin = Origin::OtherSamples;
        Some(other).filter(|other| !other.parts.is_empty())
    }
}

fn operand_of(slice: &Slice, profile: &Profile, measure: Measure) -> Operand {
    Operand {
        origin: Origin::Profile,
        parts: known_parts(slice, profile),
        measure,
        cut: Cut::of(slice, profile),
        excerpt: None,
    }
}

fn with_excerpt(operand: &Operand, data: &Data, memos: &Memos) -> Operand {
    let excerpt = operand.cut.as_ref().map(|cut| {
        let key = ExcerptKey {
            is_of_baseline: operand.origin == Origin::Baseline,
            parts: operand.parts.clone(),
            cut: cut.clone(),
        };
        memos.get(key, || cut.apply(operand.profile(data), &operand.parts))
    });
    Operand {
        excerpt,
        ..operand.clone()
    }
}

/// The slice's parts that the profile has, sorted. If it has none of them, the profile's default parts.
pub(crate) fn known_parts(slice: &Slice, profile: &Profile) -> Vec<usize> {
    let chosen = slice.parts.iter().flatten().map(|&part| part as usize);
    let mut parts: Vec<_> = chosen.filter(|&part| part < profile.parts.len()).collect();
    parts.sort();
    parts.dedup();
    if profile.capabilities.snapshots {
        parts.truncate(1);
    }
    if parts.is_empty() {
        profile.default_parts()
    } else {
        parts
    }
}

/// The baseline's parts that correspond to the chosen ones.
fn partners(profile: &Profile, chosen: &[usize], baseline: &Baseline) -> (Vec<usize>, PartMatch) {
    if chosen == profile.default_parts() {
        return (baseline.profile.default_parts(), PartMatch::All);
    }
    if let Some(namesakes) = threads_of_same_names(profile, chosen, &baseline.profile) {
        return (namesakes, PartMatch::All);
    }
    let partners = chosen
        .iter()
        .filter_map(|&part| baseline.partners_of_parts[part]);
    let partners: Vec<_> = partners.collect();
    match chosen.len() - partners.len() {
        0 => (partners, PartMatch::All),
        _ if partners.is_empty() => (baseline.profile.default_parts(), PartMatch::None),
        lacking => (partners, PartMatch::Lacking(lacking)),
    }
}

/// Matches threads by name, since a pool may differ in size between runs: all 4 `worker` threads of `profile` match all
/// 8 of `other`. `None` unless `chosen` holds every thread of its names and `other` has each of those names.
fn threads_of_same_names(
    profile: &Profile,
    chosen: &[usize],
    other: &Profile,
) -> Option<Vec<usize>> {
    fn name(profile: &Profile, part: usize) -> Option<&str> {
        Some(&profile.threads[profile.parts[part].thread?.index()].name)
    }
    let names_of = |profile, parts: &[usize]| -> Option<HashSet<_>> {
        parts.iter().map(|&part| name(profile, part)).collect()
    };
    let names = names_of(profile, chosen)?;
    let parts_named = |profile: &Profile| -> Vec<_> {
        let is_named = |&part: &usize| name(profile, part).is_some_and(|name| names.contains(name));
        (0..profile.parts.len()).filter(is_named).collect()
    };
    let theirs = parts_named(other);
    (parts_named(profile) == chosen && names_of(other, &theirs)? == names).then_some(theirs)
}
