//! Adds what the binaries know to the frames of `perf script`: lines, instructions, and the names that perf lacked.

use super::cuts::KERNEL_START;
use super::tally::{Step, Tally, UNKNOWN_NAME};
use hashbrown::HashMap;
use profscope_binaries::{Companions, Locator, Role, Spot};
use profscope_model::profile::{Builder, InlinedCode, Lack, WantedFile};
use std::collections::BTreeMap;

pub(super) struct Locating<'a> {
    locator: Locator<'a>,
    /// What takes the place of a real frame and of those inlined into it. `None` where no binary knows it.
    known: HashMap<(Step, Role, bool), Option<Vec<Step>>>,
}

impl<'a> Locating<'a> {
    pub fn new(companions: &'a Companions) -> Self {
        Self {
            locator: Locator::new(companions, InlinedCode::HostName),
            known: HashMap::new(),
        }
    }

    /// `steps` are those of one sample, the innermost first.
    pub fn locate(&mut self, steps: &mut Vec<Step>, tally: &mut Tally, out: &mut Builder) {
        let mut located = Vec::with_capacity(steps.len());
        let mut role = Role::Executing;
        for at_address in
            steps.chunk_by(|inner, outer| inner.inlined && inner.address == outer.address)
        {
            let host = at_address[at_address.len() - 1];
            let has_inlined = at_address.len() > 1;
            let look_up = || look_up(&mut self.locator, host, role, has_inlined, tally, out);
            let found = self
                .known
                .entry((host, role, has_inlined))
                .or_insert_with(look_up);
            located.extend_from_slice(found.as_deref().unwrap_or(at_address));
            // The kernel is entered at an instruction of the program, and not by a call.
            let name = out.profile().names.get(tally.name_of(&host).0);
            role = match name {
                _ if host.address >= KERNEL_START => Role::Executing,
                // What a signal interrupted is no call either.
                "__restore_rt" | "__kernel_rt_sigreturn" => Role::Innermost,
                _ => Role::InCall,
            };
        }
        *steps = located;
    }

    pub fn finish(self, out: &mut Builder) {
        self.locator.finish(out);
    }
}

/// Asks for each executable and library of which nothing has a name, as when it was gone by the time of `perf script`.
pub(super) fn want_nameless_objects(out: &mut Builder) {
    let profile = out.profile();
    let mut has_names = BTreeMap::<&str, bool>::new();
    for id in profile.function_ids() {
        if let Some(object) = profile.path(profile.function(id).object) {
            *has_names.entry(object).or_default() |= is_name(profile.name(id));
        }
    }
    for known in &profile.notes.companions.wanted {
        has_names.remove(&*known.object);
    }
    // Anonymous memory is called `//anon`, and a perf map adds nothing to the text.
    let is_binary =
        |path: &str| path.starts_with('/') && !path.starts_with("//") && !path.ends_with(".map");
    let nameless: Vec<String> = has_names
        .into_iter()
        .filter(|&(object, has_names)| !has_names && is_binary(object))
        .map(|(object, _)| object.into())
        .collect();
    for object in nameless {
        out.want_file(WantedFile {
            object,
            lack: Lack::Missing,
            cut_stacks: 0,
        });
    }
}

fn is_name(symbol: &str) -> bool {
    symbol != UNKNOWN_NAME && !profscope_model::names::is_address(symbol)
}

fn look_up(
    locator: &mut Locator,
    host: Step,
    role: Role,
    has_inlined: bool,
    tally: &mut Tally,
    out: &mut Builder,
) -> Option<Vec<Step>> {
    let path = host.object?;
    let object = locator.object(out.profile().path(path)?, None);
    let binary = locator.binary(object, out)?;
    let name = tally.name_of(&host);
    let text = out.profile().names.get(name.0).to_owned();
    let is_named = is_name(&text);
    let address = match host.offset {
        Some(offset) if is_named => {
            locator.address_in_symbol(object, &text, offset, host.address, out)?
        }
        _ => binary.address_of_printed(host.address)?,
    };
    // For a caller, perf prints the address that its call returns to, or with copied stacks the one before.
    let address = address.checked_sub(u64::from(role == Role::InCall))?;
    let usual = if has_inlined {
        InlinedCode::OwnName
    } else {
        InlinedCode::HostName
    };
    let mut spots = locator.spots_as(usual, object, address, role, out);
    let own = spots.last_mut()?;
    *own = Spot {
        name: own.name.filter(|_| !is_named).or(Some(name)),
        ..*own
    };
    Some(
        spots
            .into_iter()
            .map(|spot| tally.located_step(spot, path, out))
            .collect(),
    )
}
