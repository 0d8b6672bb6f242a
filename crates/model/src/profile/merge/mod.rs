//! Adds profiles up one at a time. While memory allows, each file keeps its own parts, so that the user can still
//! choose it alone.

mod shares;
pub(super) mod successive;

use super::absorb::{Pool, absorb_runs, matching_event};
use super::*;
use crate::{Error, Result};
use hashbrown::HashMap;
use shares::without_shares;

/// The first this many files keep their own parts, however large those are.
const FEWEST_FILES_APART: usize = 100;
/// Once the separate parts take this many bytes, further files go into the [`Pool`].
const MOST_BYTES_APART: usize = 160_000_000;

fn can_merge(first: &Profile, other: &Profile) -> Result<()> {
    let kind = |profile: &Profile| match profile.capabilities.evidence {
        // Callgrind writes a file for each thread. If the thread called nothing, its file looks flat, but it can still
        // be added to the others.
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

/// Takes each profile with the name of its file, and keeps all runs apart. A profile may itself be a sum, whose runs
/// then keep their names.
pub fn merge(profiles: Vec<(String, Profile)>) -> Result<Profile> {
    let mut sum = Sum::with_room(usize::MAX);
    for (name, profile) in profiles {
        sum.add(name, profile)?;
    }
    sum.finish()
}

/// [`merge`] for repeated runs of one program, in the order in which they are given.
pub fn merge_as_series(profiles: Vec<(String, Profile)>) -> Result<Profile> {
    let mut sum = Sum::with_room(usize::MAX).describing_runs();
    for (name, profile) in profiles {
        sum.add(name, profile)?;
    }
    let mut profile = sum.finish()?;
    profile.series = (profile.runs.len() > 1).then_some(Series {
        order: RunOrder::Given,
        kinship: Kinship::Stated,
        hides_arbitrary_order: false,
    });
    Ok(profile)
}

/// A sum of profiles under construction. A heap profile with snapshots adds only the snapshot that it would show first.
pub(super) struct Sum {
    /// The first profile, with the name of its file. If no second one comes, it is the result and is never copied.
    /// Otherwise only its description is kept here, to check later files against.
    first: Option<(String, Profile)>,
    out: Builder,
    pool: Pool,
    /// How many more bytes of parts may be kept apart.
    room: usize,
    /// How many files have been added to `out`. `timed_count` is how many of them have a timeline.
    file_count: usize,
    timed_count: usize,
    counts_calls: bool,
    uses_of_names: HashMap<String, u32>,
    /// Each run keeps the notes and the numbers of samples of its own file.
    describes_runs: bool,
}

impl Default for Sum {
    fn default() -> Self {
        Self::with_room(MOST_BYTES_APART)
    }
}

impl Sum {
    pub fn with_room(room: usize) -> Self {
        Self {
            first: None,
            out: Builder::default(),
            pool: Pool::default(),
            room,
            file_count: 0,
            timed_count: 0,
            counts_calls: true,
            uses_of_names: HashMap::new(),
            describes_runs: false,
        }
    }

    pub fn describing_runs(self) -> Self {
        Self {
            describes_runs: true,
            ..self
        }
    }

    /// Fails, and changes nothing, if the profile cannot be added to the first one. An exceeded limit is reported only
    /// by [`Self::finish`].
    pub fn add(&mut self, name: String, profile: Profile) -> Result<()> {
        let Some((first_name, first)) = &mut self.first else {
            self.first = Some((name, profile));
            return Ok(());
        };
        let profile = without_shares(profile)?;
        can_merge(first, &profile)?;
        // This cannot fail: the two profiles share an event that is not a percentage, so the first keeps that event.
        *first = without_shares(std::mem::take(first))?;
        if self.file_count == 0 {
            let description = Profile {
                capabilities: first.capabilities,
                ..Builder::describing(first).profile().clone()
            };
            let (first_name, first) = (first_name.clone(), std::mem::replace(first, description));
            self.out = Builder::new(first.format.clone());
            // Adding the events of both files first settles the finer scale, so `take_events_of` need not copy the sum.
            add_events(&mut self.out, &first);
            add_events(&mut self.out, &profile);
            self.absorb(first_name, &first);
        }
        self.take_events_of(&profile);
        self.absorb(name, &profile);
        Ok(())
    }

    /// Adds the profile's events to the sum. If one has a finer scale than the sum's, all costs so far must be
    /// rescaled. That is rare, so it is done by copying the whole sum into a new builder.
    fn take_events_of(&mut self, profile: &Profile) {
        let known = &self.out.profile().events;
        let is_finer = |event: &Event| {
            matching_event(known, profile, event)
                .is_some_and(|index| event.step() < known[index].step())
        };
        if !profile.events.iter().any(is_finer) {
            let first_new = known.len();
            add_events(&mut self.out, profile);
            return self.out.mark_unrecorded_from(first_new);
        }
        let mut finer = Builder::new(self.out.profile().format.clone());
        add_events(&mut finer, self.out.profile());
        add_events(&mut finer, profile);
        match self.take_profile() {
            Ok(so_far) => absorb(&mut finer, &so_far, |id| id),
            Err(error) => finer.fail(error),
        }
        self.out = finer;
    }

    fn absorb(&mut self, name: String, profile: &Profile) {
        let mut runs = profile.runs.clone();
        if let [only] = &mut runs[..]
            && only.name.is_empty()
        {
            only.name = name;
            if self.describes_runs {
                let sampled = |event: &Event| Some((event.name.clone(), event.samples?));
                (only.notes, only.samples) = (
                    profile.notes.clone(),
                    profile.events.iter().filter_map(sampled).collect(),
                );
            }
        }
        for run in &mut runs {
            run.name = self.distinct(std::mem::take(&mut run.name));
        }
        // Only a run that is kept apart can be found to be superseded later.
        let may_be_superseded =
            self.describes_runs && profile.events.iter().any(|event| event.counts_since_start);
        let is_full = self.room == 0 && self.file_count >= FEWEST_FILES_APART && !may_be_superseded;
        absorb_runs(
            &mut self.out,
            profile,
            runs,
            is_full.then_some(&mut self.pool),
        );
        self.room = self
            .room
            .saturating_sub(profile.parts.iter().map(Part::bytes).sum());
        self.file_count += 1;
        self.timed_count += usize::from(profile.timeline.is_some());
        self.counts_calls &= profile.capabilities.counts_calls || profile.edges.is_empty();
        if profile.capabilities.snapshots {
            self.out.warn_file(
                "Snapshots of different runs do not line up, so each file gave only its largest with stacks.",
            );
        }
    }

    /// Makes a run's name unique by appending a number: `out`, `out (2)`. Files in different folders may have the same
    /// name, and the user chooses a run by its name.
    fn distinct(&mut self, name: String) -> String {
        let uses = self.uses_of_names.entry_ref(&name).or_default();
        *uses += 1;
        if *uses == 1 || name.is_empty() {
            name
        } else {
            format!("{name} ({uses})")
        }
    }

    fn take_profile(&mut self) -> Result<Profile> {
        std::mem::take(&mut self.pool).finish(&mut self.out);
        std::mem::take(&mut self.out).finish()
    }

    pub fn finish(mut self) -> Result<Profile> {
        if self.file_count == 0 {
            let only = self.first.map(|(_, profile)| profile);
            return only.ok_or_else(|| Error::new("There is nothing to merge."));
        }
        if (1..self.file_count).contains(&self.timed_count) {
            self.out.warn_file(
                "Not every file says when its samples were taken, so the sum has no timeline.",
            );
        }
        let mut capabilities = self.out.profile().capabilities;
        capabilities.counts_calls &= self.counts_calls;
        self.out.set_capabilities(capabilities);
        warn_of_unrecorded(&mut self.out);
        let mut sum = self.take_profile()?;
        // Only py-spy's files have this event, and a sum must not open without the others.
        let is_partial = |&event: &usize| {
            sum.events[event].meaning == Meaning::Active
                && sum
                    .parts
                    .iter()
                    .any(|part| part.unrecorded.contains(&event))
        };
        sum.preferred_event = sum.preferred_event.filter(|event| !is_partial(event));
        Ok(sum)
    }
}

/// Gives `out` each event of the profile, in a scale that is at least as fine. It converts no costs.
fn add_events(out: &mut Builder, profile: &Profile) {
    for event in &profile.events {
        let event = Event {
            samples: None,
            ..event.clone()
        };
        match matching_event(&out.profile().events, profile, &event) {
            Some(known) if event.step() >= out.profile().events[known].step() => {}
            Some(known) => out.replace_event(known, event),
            None => drop(out.new_event(event)),
        }
    }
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

#[cfg(test)]
mod tests;
