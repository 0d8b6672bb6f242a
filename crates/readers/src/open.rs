//! From the profiles of a plan to the one profile that is shown: read each, add them up, and name the addresses.

use crate::Aids;
use crate::common::cut_stacks;
use crate::input::read_recorded;
use profscope_binaries::{Companions, Named, name_addresses};
use profscope_model::Result;
use profscope_model::profile::{Gathering, LeftOut, Merged, Merger, Profile};
use std::rc::Rc;

/// A profile's file, on a disk or in a browser.
pub trait ProfileFile {
    fn name(&self) -> String;

    /// In milliseconds since 1970: when it was last changed.
    fn modified_at(&self) -> Option<i64> {
        None
    }

    /// A pipe gives its bytes only once.
    fn can_be_read_again(&self) -> bool {
        true
    }

    /// Reads it from its start, with a [`Loader`](crate::input::Loader).
    fn read(&self, companions: &Companions) -> impl Future<Output = Result<Profile>>;

    /// Gets the file's own named profile, if it was named before it was added to the sum.
    fn hear_of_naming(&self, _named: &Profile) {}
}

pub struct Opened {
    /// The profile as the files state it, for [`named_again`]. `None` if other companions need another reading.
    pub recorded: Option<Rc<Profile>>,
    /// The profile to show.
    pub named: Rc<Profile>,
    /// The names of the files that it is the sum of.
    pub names: Vec<String>,
    pub left_out: Vec<LeftOut>,
}

/// Adds up all the files that fit the first good one, and names the addresses.
pub async fn open(
    files: &[impl ProfileFile],
    gathering: Gathering,
    companions: &mut Companions,
) -> Result<Opened> {
    // Only the named sum shows whether each file must be named by itself, and by then a pipe is used up.
    let is_last_chance = files.len() > 1 && !files.iter().all(ProfileFile::can_be_read_again);
    if !is_last_chance {
        let opened = open_and_name_sum(files, gathering, companions).await?;
        if !may_mix_builds(&opened.named) {
            return Ok(opened);
        }
    }
    let mut merger = Merger::new(gathering);
    for file in files {
        let opened = open_and_name_sum(std::slice::from_ref(file), gathering, companions).await;
        let named = opened.map(|opened| {
            drop(opened.recorded);
            Rc::unwrap_or_clone(opened.named)
        });
        merger.add(
            file.name(),
            named.inspect(|named| file.hear_of_naming(named)),
        );
    }
    let Merged {
        profile,
        names,
        left_out,
    } = merger.finish()?;
    Ok(Opened {
        recorded: None,
        named: profile.into(),
        names,
        left_out,
    })
}

async fn open_and_name_sum(
    files: &[impl ProfileFile],
    gathering: Gathering,
    companions: &mut Companions,
) -> Result<Opened> {
    // A file that did not fit an earlier run may fit this one.
    companions.forget_misfits();
    loop {
        let mut merger = Merger::new(gathering);
        for file in files {
            let mut read = file.read(companions).await;
            if let (Ok(profile), true) = (&mut read, gathering != Gathering::Sum) {
                profile.runs[0].modified_at = file.modified_at();
            }
            merger.add(file.name(), read);
        }
        let Merged {
            profile,
            names,
            left_out,
        } = merger.finish()?;
        let recorded = Rc::new(profile);
        if !recorded.addresses.stacks_depend_on_binaries {
            let named = named(&recorded, companions)?;
            return Ok(Opened {
                recorded: Some(recorded),
                named,
                names,
                left_out,
            });
        }
        // Stacks that were unwound by the wrong build are wrong, and only another reading mends them.
        let Named { profile, misfits } = name_once(&recorded, companions)?;
        if misfits.is_empty() || !files.iter().all(ProfileFile::can_be_read_again) {
            return Ok(Opened {
                recorded: None,
                named: profile,
                names,
                left_out,
            });
        }
        companions.set_aside(misfits);
    }
}

/// Whether a sum may have got the names of one build for the runs of another. Without a build id, only a run's own
/// addresses tell which executable fits it, and the sum has mixed those. Each file must then be named by itself.
fn may_mix_builds(named: &Profile) -> bool {
    named.runs.len() > 1 && named.notes.companions.has_tried_executable_by_name
}

/// Names a recorded profile with other companions. `None` if its files must be [opened](open) again for that.
pub fn named_again(
    recorded: &Rc<Profile>,
    companions: &mut Companions,
) -> Result<Option<Rc<Profile>>> {
    Ok(Some(named(recorded, companions)?).filter(|named| !may_mix_builds(named)))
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
