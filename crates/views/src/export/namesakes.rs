//! Other formats tell functions apart by their texts alone, so two that read alike there would be added up.

use super::conversion::{Remarks, home_files};
use hashbrown::HashMap;
use profscope_analysis::first_lines;
use profscope_model::profile::{FunctionId, PathId, Profile};
use std::borrow::Cow;

/// What a format keeps of a function.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Identity {
    Name,
    NameFileAndObject,
}

/// By function: a name that the format keeps distinct. A function that would be taken for another gets ` @` and a mark,
/// as in `init @util.c`.
pub(super) fn distinct_names<'a>(
    profile: &'a Profile,
    identity: Identity,
    remarks: &mut Remarks,
) -> Vec<Cow<'a, str>> {
    let mut names: Vec<Cow<str>> = profile
        .function_ids()
        .map(|id| profile.name(id).into())
        .collect();
    let function = |id| profile.function(id);
    let mut alike = vec![profile.used_function_ids().collect::<Vec<_>>()];
    match identity {
        Identity::Name => {
            alike = split(alike, |id| function(id).name);
            for &id in alike.iter().flatten() {
                if let Some(place) = profile
                    .path(function(id).file)
                    .or(profile.path(function(id).object))
                {
                    names[id.index()] = format!("{} @{place}", profile.name(id)).into();
                }
            }
            alike = split(alike, |id| names[id.index()].clone());
        }
        Identity::NameFileAndObject => {
            let files = home_files(profile);
            alike = split(alike, |id| {
                (function(id).name, files[id.index()], function(id).object)
            });
        }
    }
    if alike.is_empty() {
        return names;
    }
    remarks.add("Functions that the format cannot tell apart have a mark added to their names.");
    let lines = first_lines(profile, &vec![true; names.len()]);
    let path = |id: PathId| profile.path(id).map(String::from);
    let marks: [&dyn Fn(FunctionId) -> Option<String>; 4] = [
        &|id| path(function(id).object),
        &|id| path(function(id).application),
        &|id| lines[id.index()].map(|place| format!("line:{}", place.line)),
        &|id| function(id).address.map(|address| format!("{address:#x}")),
    ];
    for mark in marks {
        for ids in alike
            .iter()
            .filter(|ids| ids.iter().any(|&id| mark(id) != mark(ids[0])))
        {
            for (id, mark) in ids.iter().filter_map(|&id| Some((id, mark(id)?))) {
                names[id.index()] = format!("{} @{mark}", names[id.index()]).into();
            }
        }
        alike = split(alike, mark);
    }
    for (id, number) in alike.iter().flat_map(|ids| ids.iter().zip(1..)) {
        names[id.index()] = format!("{} @#{number}", names[id.index()]).into();
    }
    names
}

/// Divides each set by a key, and keeps the sets of two or more.
fn split<K: Eq + std::hash::Hash>(
    sets: Vec<Vec<FunctionId>>,
    key: impl Fn(FunctionId) -> K,
) -> Vec<Vec<FunctionId>> {
    let mut by_key: HashMap<(usize, K), Vec<FunctionId>> = HashMap::new();
    for (number, set) in sets.into_iter().enumerate() {
        for id in set {
            by_key.entry((number, key(id))).or_default().push(id);
        }
    }
    by_key.into_values().filter(|ids| ids.len() > 1).collect()
}
