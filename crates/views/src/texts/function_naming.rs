//! Which one function a name that was typed on the command line stands for.

use crate::base::numbers::{UNKNOWN, clipped, count, printable};
use crate::figures::scene::Scene;
use crate::files::short_names::ShortNames;
use profscope_model::profile::FunctionId;
use profscope_model::{Error, Result};

const MOST_LISTED: usize = 10;
const LONGEST_LISTED_CHARS: usize = 80;
/// Working out short names is slow, so only this many of the costliest candidates are compared by short name.
const MOST_LABELS_TRIED: usize = 200;

/// `NAME#2` is the second costliest of the functions that `NAME` stands for.
pub(crate) fn function_named(scene: &Scene, typed: &str) -> Result<FunctionId> {
    let found = candidates(scene, typed);
    if found.is_empty()
        && let Some((name, number)) = typed.rsplit_once('#')
        && let Ok(number @ 1..) = number.parse::<usize>()
        && let found @ [_, ..] = &candidates(scene, name)[..]
    {
        return found
            .get(number - 1)
            .copied()
            .ok_or_else(|| ambiguous(scene, name, found));
    }
    match found[..] {
        [] => Err(unknown(scene, typed)),
        [only] => Ok(only),
        _ => Err(ambiguous(scene, typed, &found)),
    }
}

/// The functions called `name`. It is tried in several readings, from the most exact on. Only the first that finds
/// anything counts, so that an exact name never brings in looser matches.
fn candidates(scene: &Scene, name: &str) -> Vec<FunctionId> {
    let (data, index) = (scene.data, scene.data.name_index());
    let printed_so = |found: Vec<FunctionId>| by_cost(scene, |id| found.binary_search(&id).is_ok());
    let meanings: [&dyn Fn() -> Vec<FunctionId>; 6] = [
        &|| printed_so(printed_as(scene, name)),
        &|| by_cost(scene, |id| data.raw_name(id) == name),
        &|| by_cost(scene, |id| data.joined_full_name(id) == name),
        &|| by_cost(scene, |id| index.is_called(id, name)),
        &|| labelled_so(scene, name),
        &|| printed_so(cut_to(scene, name)),
    ];
    let mut found = meanings.iter().map(|meaning| meaning());
    found.find(|ids| !ids.is_empty()).unwrap_or_default()
}

/// The functions that the command line prints as `name`, in the order of their ids. They may be hidden.
pub(crate) fn printed_as(scene: &Scene, name: &str) -> Vec<FunctionId> {
    let index = scene.data.name_index();
    let mut ids = shown_functions(scene);
    ids.retain(|&id| name.contains(&printable(index.own(id))));
    let labels = scene.unique_names(ids.iter().copied());
    ids.retain(|&id| printable(&labels.of(id).to_string()) == name);
    ids
}

/// The functions whose short or whole name is printed as `name` where there is no room for its middle, or for its end.
pub(crate) fn cut_to(scene: &Scene, name: &str) -> Vec<FunctionId> {
    if !name.contains('…') {
        return Vec::new();
    }
    let pieces = Vec::from_iter(name.split('…').map(regex::escape));
    let Ok(pattern) = regex::Regex::new(&format!("^{}$", pieces.join(".+"))) else {
        return Vec::new();
    };
    let mut ids = shown_functions(scene);
    let labels = scene.unique_names(ids.iter().copied());
    let fits = |name: &str| pattern.is_match(&printable(name));
    ids.retain(|&id| {
        fits(&labels.of(id).to_string()) || fits(&scene.data.full_name(id, scene.lens.joins_names))
    });
    ids
}

fn shown_functions(scene: &Scene) -> Vec<FunctionId> {
    let is_shown = |&id: &FunctionId| scene.data.shown_function(id, scene.lens.joins_names) == id;
    scene.data.ids().filter(is_shown).collect()
}

/// The functions whose short name in a table of the page is `label`, including any words that tell them from their namesakes.
fn labelled_so(scene: &Scene, label: &str) -> Vec<FunctionId> {
    let mut ids = by_cost(scene, |id| label.contains(scene.data.name_index().own(id)));
    ids.truncate(MOST_LABELS_TRIED);
    let on_page = |ids: &[FunctionId]| {
        ShortNames::new(
            scene.data,
            scene.lens,
            ids.iter().chain(scene.leaders().iter()).copied(),
        )
    };
    let together = on_page(&ids);
    ids.retain(|&id| {
        [&together, &on_page(&[id])]
            .iter()
            .any(|labels| labels.of(id).to_string() == label)
    });
    ids
}

fn cost(scene: &Scene, id: FunctionId) -> Option<i64> {
    let node = scene.node(id);
    node.inclusive.or(node.self_cost)
}

/// The shown functions that stand for any that `fits`, the costliest first.
fn by_cost(scene: &Scene, fits: impl Fn(FunctionId) -> bool) -> Vec<FunctionId> {
    let fitting = scene.data.ids().filter(|&id| fits(id));
    let shown = fitting.map(|id| scene.data.shown_function(id, scene.lens.joins_names));
    let mut ids: Vec<_> = shown.filter(|&id| scene.is_present(id)).collect();
    ids.sort_by_key(|&id| (std::cmp::Reverse(cost(scene, id)), id));
    ids.dedup();
    ids
}

fn ambiguous(scene: &Scene, name: &str, found: &[FunctionId]) -> Error {
    let list = list(scene, found, |place| format!("#{:<3}", place + 1));
    let (count, name) = (count(found.len()), printable(name));
    Error::new(format!(
        "`{name}` fits {count} of the functions. Add the number of one, as in `{name}#1`:{list}"
    ))
}

fn unknown(scene: &Scene, name: &str) -> Error {
    let index = scene.data.name_index();
    let is_named = |id| scene.data.raw_name(id) == name || index.is_called(id, name);
    if scene.data.ids().any(is_named) {
        return Error::new(format!(
            "`{}` is hidden, outside the focus, or in none of the chosen samples.",
            printable(name)
        ));
    }
    let sought = name.to_lowercase();
    let similar = by_cost(scene, |id| {
        scene
            .data
            .name_index()
            .qualified(id)
            .to_lowercase()
            .contains(&sought)
    });
    let advice = if similar.is_empty() {
        " `profscope top` lists those that there are.".into()
    } else {
        format!(
            " These names contain it:{}",
            list(scene, &similar, |_| String::new())
        )
    };
    Error::new(format!(
        "There is no function `{}`.{advice}",
        printable(name)
    ))
}

/// Lists functions one to a line. `lead` gives the start of each line from its index.
fn list(scene: &Scene, ids: &[FunctionId], lead: impl Fn(usize) -> String) -> String {
    let listed = &ids[..ids.len().min(MOST_LISTED)];
    let labels = scene.short_names(listed.iter().copied());
    let mut text = String::new();
    for (place, &id) in listed.iter().enumerate() {
        let share = cost(scene, id).map_or(UNKNOWN.into(), |cost| scene.scale.percent(cost));
        let label = labels.of(id);
        let described = format!("{label}  {}", scene.place_beside(id, label));
        let described = printable(&clipped(described.trim_end(), LONGEST_LISTED_CHARS));
        text += &format!("\n  {}{share:>6}  {described}", lead(place));
    }
    if listed.len() < ids.len() {
        text += &format!("\n  … and {} more", count(ids.len() - listed.len()));
    }
    text
}
