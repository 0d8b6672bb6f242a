//! What a profile's companions add to it: names and lines for its addresses, and their disassembly.

use super::Builder;
use crate::profile::sites::SiteWriter;
use crate::profile::{
    CompanionUse, Disassembly, FunctionId, InlinedCode, NameId, Site, Verdict, WantedFile,
};

impl Builder {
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

    pub fn want_file(&mut self, wanted: WantedFile) {
        self.profile.notes.companions.want(wanted);
    }

    /// Says that some cost lies in inlined code, and where the profile puts it.
    pub fn note_inlined_code(&mut self, shown: InlinedCode) {
        self.profile.notes.companions.inlined_code = Some(shown);
    }

    /// For a function that came from [`Builder::distinct_function`], or once no more are added.
    pub fn rename_function(&mut self, function: FunctionId, name: NameId) {
        self.profile.functions[function.index()].name = name;
    }

    /// Gives every site anew, as `change` makes it. It is for a profile whose last site has been added.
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

    /// Joins it to what is known of the same object.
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
