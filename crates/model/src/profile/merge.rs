//! Adds profiles up. Each keeps its parts, so any of them can still be chosen.

use super::absorb::matching_event;
use super::*;
use crate::{Error, Result};
use hashbrown::HashMap;

pub(super) fn can_merge(first: &Profile, other: &Profile) -> Result<()> {
    let kind = |profile: &Profile| match profile.capabilities.evidence {
        // A thread that called nothing is flat only by chance.
        Evidence::Flat if first.format == other.format && profile.format == Format::CALLGRIND => {
            Evidence::Edges
        }
        evidence => evidence,
    };
    if kind(first) != kind(other) || first.capabilities.snapshots != other.capabilities.snapshots {
        let first = first.format_title();
        let other = other.format_title();
        return Err(Error::new(format!(
            "This {other} file records calls in another way than the first ({first}), so they cannot be added up."
        )));
    }
    if !first
        .events
        .iter()
        .any(|event| other.events.iter().any(|known| known.matches(event)))
    {
        return Err(Error::new(
            "This file has no event in common with the first, so they cannot be added up.",
        ));
    }
    Ok(())
}

/// Takes each profile with the name of its file. Of heap profiles, each gives the snapshot that it would open on.
pub fn merge(mut profiles: Vec<(String, Profile)>) -> Result<Profile> {
    if profiles.len() <= 1 {
        return profiles
            .pop()
            .map(|(_, profile)| profile)
            .ok_or_else(|| Error::new("There is nothing to merge."));
    }
    let mut out = Builder::new(profiles[0].1.format.clone());
    for (_, profile) in &profiles {
        can_merge(&profiles[0].1, profile)?;
        for event in &profile.events {
            let event = Event {
                samples: None,
                ..event.clone()
            };
            match matching_event(&out.profile().events, profile, &event) {
                Some(known) if event.step() < out.profile().events[known].step() => {
                    out.replace_event(known, event);
                }
                Some(_) => {}
                None => {
                    out.new_event(event);
                }
            }
        }
    }
    let timed = profiles
        .iter()
        .filter(|(_, profile)| profile.timeline.is_some());
    if (1..profiles.len()).contains(&timed.count()) {
        out.warn_file(
            "Not every file says when its samples were taken, so the sum has no timeline.",
        );
    }
    let mut counts_calls = true;
    let mut uses = HashMap::new();
    for (name, profile) in profiles {
        // Files of different folders may have one name, and each is a part that the user chooses by its label.
        let name = match *uses
            .entry(name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            1 => name,
            count => format!("{name} ({count})"),
        };
        counts_calls &= profile.capabilities.counts_calls || profile.edges.is_empty();
        absorb(&mut out, &profile, Some(&name), |id| id);
        if profile.capabilities.snapshots {
            out.warn_file(
                "Snapshots of different runs do not line up, so each file gave only its largest with stacks.",
            );
        }
    }
    let mut capabilities = out.profile().capabilities;
    capabilities.counts_calls &= counts_calls;
    out.set_capabilities(capabilities);
    warn_of_unrecorded(&mut out);
    out.finish()
}

fn warn_of_unrecorded(out: &mut Builder) {
    let is_lacked = |event: &usize| {
        out.profile()
            .parts
            .iter()
            .any(|part| part.unrecorded.contains(event))
    };
    let lacked: Vec<_> = (0..out.profile().events.len())
        .filter(is_lacked)
        .map(|at| &*out.profile().events[at].name)
        .collect();
    if !lacked.is_empty() {
        let events = lacked.join(", ");
        out.warn_file(&format!(
            "Not every file records {events}. Totals there are those of the files that do."
        ));
    }
}
