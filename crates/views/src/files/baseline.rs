//! The other file of a comparison, and how its functions and paths match those of the profile.

use crate::files::basis::Basis;
use hashbrown::{HashMap, HashSet};
use profscope_analysis::{self as analysis, Joining, joined_name, representative};
use profscope_model::names::base_name;
use profscope_model::profile::{Event, FunctionId, PathId, Profile};
use profscope_model::{Error, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Baseline {
    pub profile: Profile,
    pub joining: Option<Joining>,
    /// By function of the baseline: its shared id.
    pub ids: Vec<FunctionId>,
    /// By function of the baseline: the shared id of its representative when names are joined.
    pub joined_ids: Vec<FunctionId>,
    /// The functions that the profile lacks, by their ids in the baseline.
    pub vanished: Vec<FunctionId>,
    /// By path of the baseline: its shared id.
    pub paths: Vec<PathId>,
    /// By part of the profile: the baseline's part for the same thread, dump or snapshot.
    pub partners_of_parts: Vec<Option<usize>>,
    pub basis: Basis,
}

impl Baseline {
    pub fn new(
        mut before: Profile,
        joining: Option<Joining>,
        after: &Profile,
        after_joining: Option<&Joining>,
    ) -> Result<Self> {
        analysis::add_elapsed(&mut before);
        if !before
            .events
            .iter()
            .any(|event| after.events.iter().any(|other| other.matches(event)))
        {
            let names = |profile: &Profile| {
                profile
                    .events
                    .iter()
                    .take(6)
                    .map(|event| &*event.name)
                    .collect::<Vec<_>>()
                    .join(", ")
            };
            return Err(Error::new(format!(
                "These profiles have no event in common: one has {}, the other {}.",
                names(&before),
                names(after)
            )));
        }
        check_scales(&before, after)?;
        check_scales(after, &before)?;
        let known: HashMap<_, _> = after.paths.iter().zip(0..).collect();
        let unknown = after.paths.count() as u32..;
        let mut paths: Vec<_> = before
            .paths
            .iter()
            .zip(unknown)
            .map(|(path, new)| PathId(known.get(path).copied().unwrap_or(new)))
            .collect();
        let (mut ids, mut vanished) = (Vec::new(), Vec::new());
        for (id, partner) in before
            .function_ids()
            .zip(analysis::match_functions(&before, after))
        {
            if let Some(partner) = partner {
                // A matched function also matches its old file and object to the new ones. Vanished functions of the
                // same file or object are then grouped under the new path.
                let (old, new) = (before.function(id), after.function(partner));
                for (old, new) in [(old.file, new.file), (old.object, new.object)] {
                    if paths[old.index()].index() >= after.paths.count() && new != PathId::UNKNOWN {
                        paths[old.index()] = new;
                    }
                }
            }
            ids.push(
                partner.unwrap_or(FunctionId((after.functions.len() + vanished.len()) as u32)),
            );
            vanished.extend(partner.is_none().then_some(id));
        }
        pair_objects_by_name(&before, after, &mut paths);

        let partners_of_parts = analysis::match_parts(after, &before);
        let joined_ids = ids.clone();
        let mut baseline = Self {
            basis: Basis::between(&before, after),
            profile: before,
            joining,
            joined_ids,
            ids,
            vanished,
            paths,
            partners_of_parts,
        };
        if baseline.joining.is_some() || after_joining.is_some() {
            baseline.pair_joined(after, after_joining);
        }
        Ok(baseline)
    }

    pub fn shared_ids(&self, joins_names: bool) -> &[FunctionId] {
        if joins_names {
            &self.joined_ids
        } else {
            &self.ids
        }
    }

    /// Fills `joined_ids`. Two joined functions match if any of their recursion levels or lines do, or else if they
    /// have the same name, file and object.
    fn pair_joined(&mut self, after: &Profile, after_joining: Option<&Joining>) {
        let before = &self.profile;
        let leader = |id| representative(self.joining.as_ref(), id);
        let (mut partners, mut taken) = (vec![None; before.functions.len()], HashSet::new());
        let leaders_first = before
            .function_ids()
            .filter(|&id| leader(id) == id)
            .chain(before.function_ids());
        for id in leaders_first.filter(|id| self.ids[id.index()].index() < after.functions.len()) {
            let partner = representative(after_joining, self.ids[id.index()]);
            if partners[leader(id).index()].is_none() && taken.insert(partner) {
                partners[leader(id).index()] = Some(partner);
            }
        }
        let free = after
            .function_ids()
            .filter(|&id| representative(after_joining, id) == id && !taken.contains(&id));
        let key = |id| {
            (
                joined_name(after, after.name(id)),
                after.function(id).file,
                after.function(id).object,
            )
        };
        let mut free: HashMap<_, _> = free.map(|id| (key(id), id)).collect();
        for id in before.function_ids().filter(|&id| leader(id) == id) {
            let (function, shared) = (before.function(id), |path: PathId| self.paths[path.index()]);
            let key = || {
                (
                    joined_name(before, before.name(id)),
                    shared(function.file),
                    shared(function.object),
                )
            };
            let partner = partners[id.index()].or_else(|| free.remove(&key()));
            partners[id.index()] = partner;
        }
        // A function whose match was taken by another gets an id of its own, as if it had vanished.
        for id in before.function_ids().filter(|&id| leader(id) == id) {
            if partners[id.index()].is_none()
                && self.ids[id.index()].index() < after.functions.len()
            {
                partners[id.index()] = Some(FunctionId(
                    (after.functions.len() + self.vanished.len()) as u32,
                ));
                self.vanished.push(id);
            }
        }
        let shared_id = |id| partners[leader(id).index()].unwrap_or(self.ids[leader(id).index()]);
        self.joined_ids = before.function_ids().map(shared_id).collect();
    }
}

/// Pairs the objects that are still unmatched by their file names. Two builds often lie in different folders, and if
/// none of their functions match, as when one is stripped, the file name is all that they share.
fn pair_objects_by_name(before: &Profile, after: &Profile, paths: &mut [PathId]) {
    fn objects(profile: &Profile) -> HashMap<&str, Option<PathId>> {
        let ids: HashSet<_> = profile.functions.iter().map(|each| each.object).collect();
        let mut by_name = HashMap::new();
        for id in ids {
            let name = base_name(profile.paths.get(id.0));
            let is_namesake = by_name.contains_key(name);
            by_name.insert(name, (!is_namesake).then_some(id));
        }
        by_name
    }
    let later = objects(after);
    for (name, old) in objects(before) {
        if let (Some(old), Some(&Some(new))) = (old, later.get(name))
            && paths[old.index()].index() >= after.paths.count()
        {
            paths[old.index()] = new;
        }
    }
}

/// Fails if the costs of `profile` would overflow in a finer unit of `other`, since a comparison uses the finer unit.
fn check_scales(profile: &Profile, other: &Profile) -> Result<()> {
    for (index, event) in profile.events.iter().enumerate() {
        let total: u128 = profile
            .parts
            .iter()
            .map(|part| u128::from(part.total(index).unsigned_abs()))
            .sum();
        let overflows =
            |finer: &Event| total.saturating_mul(event.step() / finer.step()) > i64::MAX as u128;
        if other
            .events
            .iter()
            .any(|theirs| theirs.matches(event) && overflows(theirs))
        {
            return Err(Error::new(format!(
                "In the finer unit of the two, the costs in {} would overflow.",
                event.name
            )));
        }
    }
    Ok(())
}
