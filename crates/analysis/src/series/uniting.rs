//! A sum takes two functions for one only if they are equal in every field. Between two commits, a function moves to
//! another line, and between two releases to another folder or executable. This matches each run with the next, as a
//! comparison would, and gives every function the identity that it has in the latest run.

use super::kinship::are_of_one_program;
use crate::match_functions;
use hashbrown::HashMap;
use profscope_model::Result;
use profscope_model::names;
use profscope_model::profile::*;
use std::rc::Rc;

/// Unites the functions of a series, or makes it a plain sum if its runs are not of one program. The addresses must have
/// their names. A profile that needs neither is not copied.
pub fn settle(profile: &mut Rc<Profile>) {
    let Some(series) = profile.series else {
        return;
    };
    if series.kinship == Kinship::Presumed && !are_of_one_program(profile) {
        Rc::make_mut(profile).series = None;
    } else if let Ok(Some(united)) = united(profile, &profile.runs_in(series.order)) {
        // A copy has no more of anything than the original, so it passes no limit.
        *profile = Rc::new(united);
    }
}

/// `None` if no function has moved.
fn united(profile: &Profile, order: &[RunId]) -> Result<Option<Profile>> {
    // Such names are lines and not functions, and are joined in another way.
    if profile.capabilities.names_lines {
        return Ok(None);
    }
    let rebuilds = rebuilds(profile, order);
    if !rebuilds.contains(&true) {
        return Ok(None);
    }
    let mut by_run = vec![Identities::default(); profile.runs.len()];
    let (mut known, mut subset_of_later) = (Identities::default(), None);
    for place in (0..order.len() - 1).rev() {
        let later = subset_of_later.take();
        if rebuilds[place] {
            let later = later.map_or_else(|| profile.subset(&[order[place + 1]]), Ok)?;
            let earlier = profile.subset(&[order[place]])?;
            carry_back(profile, &earlier, &later, &mut known);
            subset_of_later = Some(earlier);
        }
        by_run[order[place].index()] = known.clone();
    }
    profile.with_identities(&by_run).map(Some)
}

/// Gives the functions and paths of `earlier` the identities that `known` has for their matches in `later`.
fn carry_back(profile: &Profile, earlier: &Subset, later: &Subset, known: &mut Identities) {
    let path_identity = |path: PathId| *known.paths.get(&path).unwrap_or(&path);
    let identity = |id: FunctionId| {
        let function = profile.function(id);
        known.functions.get(&id).copied().unwrap_or(Function {
            file: path_identity(function.file),
            object: path_identity(function.object),
            application: path_identity(function.application),
            ..*function
        })
    };
    let partners = earlier
        .function_origins
        .iter()
        .zip(match_functions(&earlier.profile, &later.profile));
    let identities: Vec<_> = partners
        .map(|(&id, partner)| {
            (
                id,
                partner.map(|partner| identity(later.function_origins[partner.index()])),
            )
        })
        .collect();
    let mut is_in_later = vec![false; profile.paths.count()];
    for path in &later.path_origins {
        is_in_later[path.index()] = true;
    }
    for (id, identity) in identities {
        let old = profile.function(id);
        let Some(new) = identity else {
            known.functions.remove(&id);
            continue;
        };
        known.functions.insert(id, new);
        for (old, new) in [
            (old.file, new.file),
            (old.object, new.object),
            (old.application, new.application),
        ] {
            if !is_in_later[old.index()] && new != PathId::UNKNOWN {
                known.paths.insert(old, new);
            }
        }
    }
    known.functions.retain(|&id, new| {
        let has_moved_path = [new.file, new.object, new.application]
            .iter()
            .any(|path| known.paths.contains_key(path));
        new != profile.function(id) || has_moved_path
    });
}

/// The first and the last place in the order at which a function occurs.
#[derive(Clone, Copy)]
struct Life {
    first: usize,
    last: usize,
}

/// For each run but the last: whether the next seems to be of another build, since a function ends there or starts there
/// and has a namesake on the other side. Runs of one build need no matching, and are safer without.
fn rebuilds(profile: &Profile, order: &[RunId]) -> Vec<bool> {
    let mut namesakes = HashMap::<_, Vec<_>>::new();
    for id in profile.used_function_ids() {
        let stem = names::without_line_numbers(&names::stable_name(profile.name(id)));
        namesakes.entry(stem).or_default().push(id);
    }
    let groups: Vec<_> = namesakes
        .into_values()
        .filter(|group| group.len() > 1)
        .collect();
    let mut rebuilds = vec![false; order.len().saturating_sub(1)];
    if groups.is_empty() {
        return rebuilds;
    }
    let parts = profile.parts_by_run();
    let members_of_run = |run: &RunId| {
        let is_used = profile.functions_used_by(&parts[run.index()]);
        groups
            .iter()
            .flatten()
            .map(|id| is_used[id.index()])
            .collect::<Vec<_>>()
    };
    let occurs: Vec<_> = order.iter().map(members_of_run).collect();
    // Samples miss functions by chance. There, only a name that no run has twice shows a move.
    let is_sampled = profile.capabilities.evidence == Evidence::Stacks && !profile.has_every_call()
        || profile.timeline.is_some();
    let mut start = 0;
    for group in &groups {
        let members = start..start + group.len();
        start = members.end;
        let is_unique = occurs.iter().all(|run| {
            run[members.clone()]
                .iter()
                .filter(|&&occurs| occurs)
                .count()
                <= 1
        });
        let lives = members.clone().filter_map(|member| {
            Some(Life {
                first: occurs.iter().position(|run| run[member])?,
                last: occurs.iter().rposition(|run| run[member])?,
            })
        });
        let lives: Vec<_> = lives.collect();
        for (place, is_rebuilt) in rebuilds.iter_mut().enumerate() {
            let only_in = |one: usize, other: usize| {
                members
                    .clone()
                    .any(|member| occurs[one][member] && !occurs[other][member])
            };
            let (ends, starts) = (
                lives.iter().any(|life| life.last == place),
                lives.iter().any(|life| life.first == place + 1),
            );
            *is_rebuilt |= if is_unique {
                (ends || starts || !is_sampled)
                    && only_in(place, place + 1)
                    && only_in(place + 1, place)
            } else {
                !is_sampled && ends && starts
            };
        }
    }
    rebuilds
}
