//! Removes pseudo-frames from a profile's stacks, whichever format it came in. A pseudo-frame stands for something
//! other than code, such as `Thread 1` in the stack `Thread 1;main;work`.
//!
//! A thread or a process at the outer end of a stack becomes a part. A label or an allocator at the inner end passes
//! its cost to its caller. A thread's name is then not a function's name, so redaction treats it like that of any other
//! thread.

mod parts;
mod roles;

use super::Builder;
use crate::Result;
use crate::profile::*;
use parts::Parts;
use roles::{Role, Roles};

/// Gives the profile itself if all of its frames are code.
pub(super) fn remove(profile: Profile) -> Result<Profile> {
    without(profile, |profile| Roles::of(profile))
}

/// [`remove`] for only the labels and allocators that end a stack.
pub(super) fn remove_innermost(profile: Profile) -> Result<Profile> {
    without(profile, |profile| Roles::of_innermost(profile))
}

fn without(profile: Profile, find: fn(&Profile) -> Option<Roles>) -> Result<Profile> {
    let capabilities = profile.capabilities;
    let may_have_some = capabilities.evidence == Evidence::Stacks && !capabilities.snapshots;
    let Some(roles) = may_have_some.then(|| find(&profile)).flatten() else {
        return Ok(profile);
    };
    let mut copier = Copier::new(&profile, &roles);
    copier.copy_functions();
    copier.copy_frames();
    for part in 0..profile.parts.len() {
        copier.copy_costs(part);
        copier.copy_labels(part);
        copier.copy_sites(part);
    }
    if let Some(timeline) = &profile.timeline {
        copier.copy_samples(timeline);
    }
    copier.out.finish()
}

struct Copier<'a> {
    profile: &'a Profile,
    roles: &'a Roles<'a>,
    out: Builder,
    parts: Parts<'a>,
    /// For each frame of the old profile: its copy, or for a pseudo-frame the copy of its nearest caller that is code.
    leaves: Vec<Option<FrameId>>,
}

/// Where the cost of an old stack goes.
struct Destination {
    part: usize,
    leaf: Option<FrameId>,
}

impl<'a> Copier<'a> {
    fn new(profile: &'a Profile, roles: &'a Roles<'a>) -> Self {
        let mut out = Builder::describing(profile);
        out.set_capabilities(profile.capabilities);
        // Paths and labels keep their ids, so whatever refers to them is copied as it is.
        for path in profile.paths.iter() {
            out.path(path);
        }
        out.profile.addresses.clone_from(&profile.addresses);
        out.profile.runs.clone_from(&profile.runs);
        out.profile.labels.list.clone_from(&profile.labels.list);
        out.profile.labels.sets.clone_from(&profile.labels.sets);
        out.profile.disassemblies.clone_from(&profile.disassemblies);
        Self {
            profile,
            roles,
            out,
            parts: Parts::new(profile, roles),
            leaves: Vec::with_capacity(profile.frames.len()),
        }
    }

    /// Copies the functions under their old ids, because links (URLs) hold those ids. A function that occurs only in
    /// pseudo-frames leaves an empty entry in its place.
    fn copy_functions(&mut self) {
        let profile = self.profile;
        let mut is_code = vec![false; profile.functions.len()];
        for (frame, &role) in profile.frames.iter().zip(&self.roles.roles) {
            is_code[frame.function.index()] |= role == Role::Code;
        }
        for (id, is_code) in profile.function_ids().zip(is_code) {
            let function = is_code.then(|| Function {
                name: self.out.name(profile.name(id)),
                ..*profile.function(id)
            });
            self.out.distinct_function(function.unwrap_or_default());
        }
    }

    fn copy_frames(&mut self) {
        for (frame, &role) in self.profile.frames.iter().zip(&self.roles.roles) {
            let parent = frame.parent.and_then(|parent| self.leaves[parent.index()]);
            self.leaves.push(match role {
                Role::Code => Some(self.out.frame(Frame { parent, ..*frame })),
                Role::NoCode | Role::Marker => parent,
            });
        }
    }

    /// The new part and leaf for a stack of the old `part`. This also makes the new part the builder's current one.
    /// Returns `None` for a [`Role::Marker`], whose cost is dropped.
    fn destination(&mut self, part: usize, leaf: Option<FrameId>) -> Option<Destination> {
        let frame = leaf.map(FrameId::index);
        if frame.is_some_and(|frame| self.roles.roles[frame] == Role::Marker) {
            return None;
        }
        let owner = frame.map_or(0, |frame| self.roles.owner_numbers[frame]);
        Some(Destination {
            part: self.parts.resume(part, owner, &mut self.out),
            leaf: frame.and_then(|frame| self.leaves[frame]),
        })
    }

    fn costs(&self, rows: &Rows, row: usize) -> Vec<i64> {
        let events = 0..self.profile.events.len();
        events.map(|event| rows.get(row, event)).collect()
    }

    fn copy_costs(&mut self, part: usize) {
        let old = &self.profile.parts[part];
        for (row, &frame) in old.stacks.ids().iter().enumerate() {
            if let Some(to) = self.destination(part, Some(FrameId(frame))) {
                self.out.add_to_leaf(to.leaf, &self.costs(&old.stacks, row));
            }
        }
        if old.unassigned.iter().any(|&cost| cost != 0) {
            self.parts.resume(part, 0, &mut self.out);
            self.out.add_to_leaf(None, &old.unassigned);
        }
        for (frame, calls) in old.stack_calls.column(0) {
            if let (Role::Code, Some(copy)) = (self.roles.roles[frame], self.leaves[frame]) {
                let owner = self.roles.owner_numbers[frame];
                self.parts.resume(part, owner, &mut self.out);
                self.out.count_stack_calls(copy, calls);
            }
        }
    }

    fn copy_labels(&mut self, part: usize) {
        let labelled = &self.profile.parts[part].labelled;
        for (row, &id) in labelled.ids().iter().enumerate() {
            let LabelledStack { leaf, set } = self.profile.labels.stacks[id as usize];
            if let Some(Destination { leaf, .. }) = self.destination(part, leaf) {
                let costs = self.costs(labelled, row);
                self.out.add_labelled(LabelledStack { leaf, set }, &costs);
            }
        }
    }

    /// A site has no stack that could name a thread or process, so it goes to the part without an owner. The formats
    /// that have both stacks and sites do not name their threads by pseudo-frames.
    fn copy_sites(&mut self, part: usize) {
        let copy = |site: &Site, costs: &[i64]| {
            self.parts.resume(part, 0, &mut self.out);
            self.out.add_site(site, costs);
        };
        self.profile.parts[part].sites.visit(|_| true, copy);
    }

    fn copy_samples(&mut self, timeline: &Timeline) {
        self.out.note_time_step(timeline.step);
        for kind in &timeline.kinds {
            // The copy numbers its threads anew, and may split them.
            self.out.add_sample_kind(SampleKind {
                holder: None,
                ..kind.clone()
            });
        }
        for backdrop in &timeline.backdrops {
            self.out.copy_backdrop(backdrop, backdrop.run);
        }
        for part in 0..self.profile.parts.len() {
            for (number, old) in timeline.tracks_of(part).iter().enumerate() {
                timeline.visit(old, TimeRange::ALWAYS, |sample| {
                    if let Some(Destination { part, leaf }) = self.destination(part, sample.leaf) {
                        let track = self.parts.track(part, number, &mut self.out);
                        self.out.add_sample(track, Sample { leaf, ..sample });
                    }
                });
            }
        }
    }
}
