//! From the files that a command names to one profile, by their plan.

use super::finder::OnThisMachine;
use super::inputs::{GivenInput, Input, executables, files_of_all};
use super::profile_file::NamedFile;
use super::read_ahead::ReadAhead;
use super::telling::Teller;
use crate::options::Reading;
use crate::terminal;
use anyhow::{Context, Error, Result, anyhow};
use profscope_model::profile::{Gathering, LeftOut, Profile};
use profscope_plan::{Arrival, Plan};
use profscope_readers::binaries::{Companions, Options};
use profscope_readers::open::{Opened, open};
use std::path::PathBuf;
use std::rc::Rc;

pub struct Sum {
    pub profile: Profile,
    /// The files that it is the sum of.
    pub names: Vec<String>,
}

/// Reads the files and adds them up.
pub fn profile(paths: &[PathBuf], reading: &Reading) -> Result<Profile> {
    Ok(gather(
        files_of_all(paths, Arrival::Chosen)?,
        Gathering::Sum,
        reading,
    )?
    .profile)
}

pub(super) fn gather(
    files: Vec<GivenInput>,
    gathering: Gathering,
    reading: &Reading,
) -> Result<Sum> {
    let nothing_to_open = nothing_to_open(&files);
    let plan = plan(files, reading)?;
    let profiles: Vec<_> = plan.profiles.iter().chain(&plan.incomplete).collect();
    if profiles.is_empty() {
        return Err(nothing_to_open);
    }
    let teller = Teller::new(reading);
    let sum = add_up(
        &profiles,
        gathering,
        &mut companions(&plan, reading),
        &teller,
    )?;
    teller.tell_unused(&plan, &sum.profile);
    teller.tell_companions(&plan, &sum.profile, reading);
    Ok(sum)
}

/// The plan for these files and those of `--executable`.
pub(super) fn plan(mut files: Vec<GivenInput>, reading: &Reading) -> Result<Plan<Input>> {
    files.extend(executables(&reading.executable)?);
    Ok(Plan::new(files))
}

pub(super) fn companions(plan: &Plan<Input>, reading: &Reading) -> Companions {
    let files = plan
        .companions
        .iter()
        .filter_map(|file| file.handle.as_companion());
    let options = Options {
        inlined_code: reading.inlined_code(),
        most_instructions: reading.most_instructions,
    };
    let recordings = plan.profiles.iter().map(|file| file.handle.path.clone());
    Companions::new(files.collect(), options).with_finder(OnThisMachine::new(recordings))
}

pub(super) fn add_up(
    profiles: &[&GivenInput],
    gathering: Gathering,
    companions: &mut Companions,
    teller: &Teller,
) -> Result<Sum> {
    let ahead = &ReadAhead::new(profiles);
    let named = |(place, &given)| NamedFile {
        given,
        teller,
        ahead,
        place,
    };
    let files: Vec<_> = profiles.iter().enumerate().map(named).collect();
    let opened = pollster::block_on(open(&files, gathering, companions));
    ahead.finish();
    let Opened {
        recorded,
        named,
        names,
        left_out,
    } = match profiles {
        [only] => opened.with_context(|| only.name.clone())?,
        _ => opened?,
    };
    for LeftOut { name, error } in left_out {
        terminal::warn(&format!("{name} was left out. {error}"));
    }
    teller.tell_later_warnings(profiles, &named);
    // `recorded` and `named` may be the same `Rc`. Dropping one first avoids a copy of the profile.
    drop(recorded);
    let profile = Rc::unwrap_or_clone(named);
    Ok(Sum { profile, names })
}

/// The error for the case that none of these files is a profile. There is at least one file.
fn nothing_to_open(files: &[GivenInput]) -> Error {
    let GivenInput {
        name, inspection, ..
    } = &files[0];
    let refusal = format!("{name}: {}", inspection.refusal);
    match files.len() {
        1 => anyhow!(refusal),
        count => anyhow!("None of these {count} files could be opened. {refusal}"),
    }
}
