//! Takes a finished profile up again, so that its addresses can be named. Functions, paths and parts keep their ids;
//! only the frames are built anew.

use super::{Builder, PartIndex, flatten, pseudo_frames};
use crate::Result;
use crate::profile::sites::SiteWriter;
use crate::profile::*;

impl Builder {
    /// Starts a builder with a copy of `profile`, except for its addresses, its frames, and the costs and samples of
    /// those frames.
    pub fn reopening(profile: &Profile) -> Self {
        // Every field is named, so that a new one does not compile until it is decided whether it is copied.
        let Profile {
            capabilities,
            names,
            paths,
            functions,
            edges,
            runs,
            series,
            parts,
            threads,
            processes,
            labels,
            clock,
            preferred_part,
            disassemblies,
            // `describing` copies these five.
            format: _,
            events: _,
            preferred_event: _,
            formulas: _,
            notes: _,
            // The caller builds these anew.
            frames: _,
            timeline: _,
            addresses: _,
        } = profile;
        let mut out = Self::describing(profile);
        for name in names.iter() {
            out.name(name);
        }
        for path in paths.iter() {
            out.path(path);
        }
        for &function in functions {
            // `function` finds the earlier of two equal functions instead of adding the second. The second is then
            // added separately, so that every function keeps its id.
            let count = out.profile.functions.len();
            if out.function(function).index() < count {
                out.distinct_function(function);
            }
        }
        for part in parts {
            out.part_indexes.push(PartIndex {
                sites: SiteWriter::at_end_of(&part.sites),
                ..PartIndex::default()
            });
            out.profile.parts.push(Part {
                stacks: Rows::default(),
                stack_calls: Rows::default(),
                labelled: Rows::default(),
                ..part.clone()
            });
        }
        let copy = &mut out.profile;
        (copy.capabilities, copy.preferred_part) = (*capabilities, *preferred_part);
        (copy.edges, copy.runs, copy.series) = (edges.clone(), runs.clone(), *series);
        (copy.threads, copy.processes) = (threads.clone(), processes.clone());
        (copy.labels.list, copy.labels.sets) = (labels.list.clone(), labels.sets.clone());
        (copy.clock, copy.disassemblies) = (clock.clone(), disassemblies.clone());
        copy.notes.companions = CompanionNotes::default();
        out
    }

    /// Adds the costs and samples that [`Builder::reopening`] left out. `leaves` has, for each frame of `profile`, the
    /// innermost of the frames that take its place.
    pub fn add_stacks_of(&mut self, profile: &Profile, leaves: &[FrameId]) {
        let leaf = |old: Option<FrameId>| old.map(|old| leaves[old.index()]);
        let mut costs = vec![0; profile.events.len()];
        for (number, part) in profile.parts.iter().enumerate() {
            self.resume_part(number);
            for (row, &frame) in part.stacks.ids().iter().enumerate() {
                part.stacks.copy_row(row, &mut costs);
                self.add_stack(leaves[frame as usize], without_trailing_zeros(&costs));
            }
            for (frame, calls) in part.stack_calls.column(0) {
                self.count_stack_calls(leaves[frame], calls);
            }
            for (row, &id) in part.labelled.ids().iter().enumerate() {
                let LabelledStack { leaf: old, set } = profile.labels.stacks[id as usize];
                part.labelled.copy_row(row, &mut costs);
                let leaf = leaf(old);
                self.add_labelled(LabelledStack { leaf, set }, &costs);
            }
        }
        if let Some(timeline) = &profile.timeline {
            self.note_time_step(timeline.step);
            for kind in &timeline.kinds {
                self.add_sample_kind(kind.clone());
            }
            for backdrop in &timeline.backdrops {
                self.copy_backdrop(backdrop, backdrop.run);
            }
            for number in 0..profile.parts.len() {
                self.resume_part(number);
                for old in timeline.tracks_of(number) {
                    let track = self.start_track();
                    timeline.visit(old, TimeRange::ALWAYS, |sample| {
                        let leaf = leaf(sample.leaf);
                        self.add_sample(track, Sample { leaf, ..sample });
                    });
                }
            }
        }
        self.blank_replaced_functions(profile);
        if profile.capabilities.evidence == Evidence::Flat {
            self.flatten_stacks();
        }
    }

    /// A placeholder such as `0x4a10` is of no use once all its frames have real names. Its entry stays, without a
    /// name, so that the later functions keep their ids.
    fn blank_replaced_functions(&mut self, old: &Profile) {
        let mut is_replaced = vec![false; self.profile.functions.len()];
        for (frames, is_old) in [(&old.frames, true), (&self.profile.frames, false)] {
            for frame in frames {
                is_replaced[frame.function.index()] = is_old;
            }
        }
        for (function, _) in
            (self.profile.functions.iter_mut().zip(is_replaced)).filter(|each| each.1)
        {
            *function = Function::default();
        }
    }

    /// Turns each stack into a self cost of its innermost frame, for a profile that recorded no callers.
    fn flatten_stacks(&mut self) {
        let mut frames = std::mem::take(&mut self.profile.frames);
        for (part, index) in self.profile.parts.iter_mut().zip(&mut self.part_indexes) {
            let events = self.profile.events.len();
            if flatten(part, index, &frames, &self.profile.addresses, events).is_none() {
                self.fault.get_or_insert(crate::limits::overflow());
            }
        }
        for frame in &mut frames {
            frame.parent = None;
        }
        self.recorder.timeline.lone_frames = frames;
    }

    /// [`Builder::finish`] for a reopened profile. The new names may show that some of its frames are an allocator's.
    pub fn finish_reopened(self) -> Result<Profile> {
        pseudo_frames::remove_innermost(self.finish()?)
    }
}
