//! The addresses that a reader finds, and what companions add to them: names, lines and disassembly.

use super::Builder;
use crate::limits;
use crate::profile::sites::SiteWriter;
use crate::profile::{
    CompanionUse, Disassembly, FrameCode, Function, FunctionId, InlinedCode, Location, Object,
    ObjectId, Site, Verdict, WantedFile,
};

impl Builder {
    /// The id of this object, or of an earlier one that is the same code.
    pub fn object(&mut self, object: Object) -> ObjectId {
        let objects = &mut self.profile.addresses.objects;
        let known = self.object_index.entry(object.identity());
        *known.or_insert_with(|| {
            objects.push(object);
            ObjectId(objects.len() as u32 - 1)
        })
    }

    /// The [`FrameCode`] for frames at this location. The location is added if it is new.
    pub fn location(&mut self, location: Location) -> FrameCode {
        if !self.has_room(limits::FRAMES, self.profile.addresses.locations.len()) {
            return FrameCode::UNKNOWN;
        }
        let locations = &mut self.profile.addresses.locations;
        *self.location_index.entry(location).or_insert_with(|| {
            locations.push(location);
            FrameCode::of_location(locations.len() - 1)
        })
    }

    /// See [`Addresses::are_in_sites`](crate::profile::Addresses).
    pub fn mark_addresses_as_in_sites(&mut self) {
        self.profile.addresses.are_in_sites = true;
    }

    /// See [`Addresses::stacks_depend_on_binaries`](crate::profile::Addresses).
    pub fn mark_stacks_as_depending_on_binaries(&mut self) {
        self.profile.addresses.stacks_depend_on_binaries = true;
    }

    /// Gives a warning about the whole file, which is dropped if the naming pass matches a companion. Call this only
    /// after all addresses have been added.
    pub fn warn_if_unmatched(&mut self, message: &str) {
        if self.profile.awaits_names() {
            self.profile.addresses.warning_if_unmatched = Some(message.into());
        } else {
            self.warn_file(message);
        }
    }

    /// Says that an executable or another companion would add to this profile.
    pub fn take_companions(&mut self) {
        self.profile.capabilities.takes_companions = true;
    }

    /// Says that some stacks lack their outer frames.
    pub fn mark_stacks_as_cut(&mut self) {
        self.profile.capabilities.has_cut_stacks = true;
    }

    pub fn note_companion(&mut self, name: &str, verdict: Verdict) {
        let name = name.into();
        let notes = &mut self.profile.notes.companions;
        notes.note_use(CompanionUse { name, verdict });
    }

    pub fn note_executable_tried_by_name(&mut self) {
        self.profile.notes.companions.has_tried_executable_by_name = true;
    }

    pub fn want_file(&mut self, wanted: WantedFile) {
        self.profile.notes.companions.want(wanted);
    }

    /// Says that some cost lies in inlined code, and where the profile puts it.
    pub fn note_inlined_code(&mut self, shown: InlinedCode) {
        self.profile.notes.companions.inlined_code = Some(shown);
    }

    /// Gives a function another name or place. No function may be looked up by its old fields afterwards.
    pub fn change_function(&mut self, id: FunctionId, function: Function) {
        self.profile.functions[id.index()] = function;
    }

    /// Replaces every site by what `change` returns for it. Call this only after the last site has been added.
    pub fn change_sites(&mut self, change: impl Fn(Site) -> Site) {
        for (part, index) in self.profile.parts.iter_mut().zip(&mut self.part_indexes) {
            let old = std::mem::take(&mut part.sites);
            index.sites = SiteWriter::default();
            old.visit(
                |_| true,
                |&site, costs| part.sites.push(&mut index.sites, &change(site), costs),
            );
        }
    }

    /// Adds the routines to the disassembly of the same object. If the two come from different builds, all of the
    /// object's routines are dropped, because one address would stand for different code.
    pub fn add_disassembly(&mut self, new: Disassembly) {
        let all = &mut self.profile.disassemblies;
        let known = match all.iter().position(|known| known.object == new.object) {
            Some(known) => &mut all[known],
            None => all.push_mut(Disassembly {
                routines: Vec::new(),
                build: new.build.clone(),
                ..new
            }),
        };
        if known.build != new.build || known.build.is_none() {
            (known.build, known.routines) = (None, Vec::new());
            return self.warn_file(
                "This holds two builds of one executable or library, so none of its instructions are shown.",
            );
        }
        known.routines.extend(new.routines);
        known.routines.sort_by_key(|routine| routine.start);
        known.routines.dedup_by_key(|routine| routine.start);
    }
}
