//! The pass that names a profile's addresses. It makes a new profile and leaves the recorded one as it is, so it can be
//! run again with other companions, and no file has to be read again for that.

mod frames;
mod listing;
mod locator;
mod scripts;
mod sites;

use crate::{Companions, Misfit};
use locator::Locator;
use profscope_model::Result;
use profscope_model::profile::{Builder, Profile};
use std::rc::Rc;

pub struct Named {
    /// The recorded profile itself, if there was nothing to name.
    pub profile: Rc<Profile>,
    /// The files that were matched by name and did not fit, while another file of the same name might. After they are
    /// [set aside](Companions::set_aside), running the pass again tries the other file.
    pub misfits: Vec<Misfit>,
}

/// Gives the profile the names, lines and disassembly that the companions know. `recorded` is as a reader left it, or a
/// sum of such profiles. Its functions, paths and parts keep their ids.
pub fn name_addresses(recorded: &Rc<Profile>, companions: &Companions) -> Result<Named> {
    let may_gain = recorded.capabilities.takes_companions && !companions.files().is_empty();
    if !may_gain && !recorded.awaits_names() {
        return Ok(Named {
            profile: recorded.clone(),
            misfits: Vec::new(),
        });
    }
    let mut out = Builder::reopening(recorded);
    let mut locator = Locator::new(companions, &recorded.addresses.objects);
    let leaves = frames::name(recorded, &mut locator, &mut out);
    out.add_stacks_of(recorded, &leaves);
    if recorded.addresses.are_in_sites {
        sites::name(&mut locator, &mut out);
    }
    scripts::name(companions, &mut out);
    let misfits = locator.finish(&recorded.notes.companions.wanted, &mut out);
    if let Some(warning) = &recorded.addresses.warning_if_unmatched
        && out.profile().notes.companions.matches().is_none()
    {
        out.warn_file(warning);
    }
    Ok(Named {
        profile: out.finish_reopened()?.into(),
        misfits,
    })
}
