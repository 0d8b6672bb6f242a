//! From the profiles of a plan to the one profile that is shown: read each, add them up, and name the addresses.

use crate::Aids;
use crate::common::cut_stacks;
use crate::input::read_recorded;
use profscope_binaries::{Companions, Named, name_addresses};
use profscope_model::Result;
use profscope_model::profile::{LeftOut, Merged, Merger, Profile};
use std::rc::Rc;

/// A profile's file, on a disk or in a browser.
pub trait ProfileFile {
    fn name(&self) -> String;

    /// A pipe gives its bytes only once.
    fn can_be_read_again(&self) -> bool {
        true
    }

    /// Reads it from its start, with a [`Loader`](crate::input::Loader).
    fn read(&self, companions: &Companions) -> impl Future<Output = Result<Profile>>;
}

pub struct Opened {
    /// The profile as the files state it. [`named`] names its addresses again when other companions are added.
    pub recorded: Rc<Profile>,
    /// The profile to show. It is `recorded` itself if that has no addresses to name.
    pub named: Rc<Profile>,
    /// The names of the files that were added up.
    pub names: Vec<String>,
    pub left_out: Vec<LeftOut>,
}

/// Adds up all the files that fit the first good one.
pub async fn open(files: &[impl ProfileFile], companions: &mut Companions) -> Result<Opened> {
    loop {
        let mut merger = Merger::default();
        for file in files {
            merger.add(file.name(), file.read(companions).await);
        }
        let Merged {
            profile,
            names,
            left_out,
        } = merger.finish()?;
        let recorded = Rc::new(profile);
        let named = if recorded.addresses.stacks_depend_on_binaries {
            // Stacks that were unwound by the wrong build are wrong, and only another reading mends them.
            let Named { profile, misfits } = name_once(&recorded, companions)?;
            if !misfits.is_empty() && files.iter().all(ProfileFile::can_be_read_again) {
                companions.set_aside(misfits);
                continue;
            }
            profile
        } else {
            named(&recorded, companions)?
        };
        return Ok(Opened {
            recorded,
            named,
            names,
            left_out,
        });
    }
}

/// Names the addresses of a recorded profile. Of several files with an object's name, it takes the one that fits.
pub fn named(recorded: &Rc<Profile>, companions: &mut Companions) -> Result<Rc<Profile>> {
    loop {
        let Named { profile, misfits } = name_once(recorded, companions)?;
        if misfits.is_empty() {
            return Ok(profile);
        }
        companions.set_aside(misfits);
    }
}

fn name_once(recorded: &Rc<Profile>, companions: &Companions) -> Result<Named> {
    let mut named = name_addresses(recorded, companions)?;
    // Whether stacks look cut is judged by names, so it had to wait for them.
    if recorded.awaits_names() {
        cut_stacks::recognise(Rc::make_mut(&mut named.profile));
    }
    Ok(named)
}

/// Reads one profile that is at hand as bytes, and names its addresses.
pub fn read(input: impl std::io::Read, mut companions: Companions) -> Result<Profile> {
    let recorded = Rc::new(read_recorded(input, Aids::new(&companions))?);
    let named = named(&recorded, &mut companions)?;
    drop(recorded);
    Ok(Rc::unwrap_or_clone(named))
}
