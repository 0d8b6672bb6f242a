//! What a name that was typed on the command line stands for.

use crate::files::data::Data;
use crate::selection::own_rules;
use crate::selection::transforms::matching;
use profscope_model::names::library_stem;
use profscope_model::profile::{FunctionId, PathId};
use profscope_model::{Error, Result};
use profscope_protocol::{Code, Focus, Hidden, Key, Pattern};

/// Tries `name` as an exact name or path, a package, a short name and a wildcard pattern, in that order. Only the first
/// reading that finds anything counts, so that an exact name never brings in looser matches.
pub(crate) fn named(data: &Data, name: &str) -> Vec<Hidden> {
    let meanings = [written_so, packages, shown_so, wildcard];
    meanings
        .iter()
        .map(|meaning| meaning(data, name))
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

/// The packages called `name`, or else the path. Empty if no function is in either.
pub(crate) fn code_named(data: &Data, name: &str) -> Vec<Code> {
    let found: Vec<_> = package_keys(data, name).map(Code::Package).collect();
    let path = Code::Path(name.into());
    if found.is_empty() && !own_rules::functions_of(data, &path).is_empty() {
        vec![path]
    } else {
        found
    }
}

/// The shown functions called `name`. It is tried as the name in the file, then as the full demangled name, and then as
/// a short name.
pub(crate) fn functions_called(data: &Data, name: &str, joins_names: bool) -> Vec<FunctionId> {
    let written = functions_written_so(data, name, joins_names);
    if written.is_empty() {
        shown_functions(data, joins_names, &|id| {
            data.name_index().is_called(id, name)
        })
    } else {
        written
    }
}

fn functions_written_so(data: &Data, name: &str, joins_names: bool) -> Vec<FunctionId> {
    let exact = shown_functions(data, joins_names, &|id| data.raw_name(id) == name);
    if exact.is_empty() {
        shown_functions(data, joins_names, &|id| data.joined_full_name(id) == name)
    } else {
        exact
    }
}

fn shown_functions(
    data: &Data,
    joins_names: bool,
    fits: &dyn Fn(FunctionId) -> bool,
) -> Vec<FunctionId> {
    let fitting = data.ids().filter(|&id| fits(id));
    let mut ids: Vec<_> = fitting
        .map(|id| data.shown_function(id, joins_names))
        .collect();
    ids.sort();
    ids.dedup();
    ids
}

/// The function or package called `name`. A function's exact name wins over a package, which wins over a short name.
pub(crate) fn focus_named(data: &Data, name: &str, joins_names: bool) -> Result<Focus> {
    const MOST_LISTED: usize = 5;
    let mut packages = data.packages().list().iter();
    if let Some(number) = packages.position(|package| package.name == name)
        && functions_written_so(data, name, joins_names).is_empty()
    {
        return Ok(Focus::Package(data.package_key(number as u32)));
    }
    match &functions_called(data, name, joins_names)[..] {
        [] => Err(Error::new(format!(
            "There is no function or package `{name}` to focus on."
        ))),
        [only] => Ok(Focus::Function(data.keys().of_function(*only))),
        several => {
            let described = |&id: &_| {
                format!("{} {}", data.full_name(id, joins_names), data.place(id))
                    .trim_end()
                    .to_owned()
            };
            let listed: Vec<_> = several.iter().take(MOST_LISTED).map(described).collect();
            Err(Error::new(format!(
                "{} functions are called `{name}`. Give one's whole name: {}",
                several.len(),
                listed.join("; ")
            )))
        }
    }
}

/// The functions, files and objects that have this name or path. A library may go without its version.
fn written_so(data: &Data, name: &str) -> Vec<Hidden> {
    let is_path = |id: PathId| {
        id != PathId::UNKNOWN && (data.path(id) == name || data.short_path(id) == name)
    };
    let mut found = hashbrown::HashSet::new();
    for (id, function) in data.ids().map(|id| (id, data.function(id))) {
        let is_library = library_stem(data.path(function.object)) == name && !name.is_empty();
        found.extend(
            (data.raw_name(id) == name || data.joined_full_name(id) == name)
                .then_some(Hidden::Function(data.keys().of_function(id))),
        );
        found.extend(
            is_path(function.file).then_some(Hidden::File(data.keys().of_path(function.file))),
        );
        found.extend(
            (is_path(function.object) || is_library)
                .then_some(Hidden::Object(data.keys().of_path(function.object))),
        );
    }
    found.into_iter().collect()
}

fn packages(data: &Data, name: &str) -> Vec<Hidden> {
    package_keys(data, name).map(Hidden::Package).collect()
}

/// A package with those that are named after it: `rayon` is also `rayon_core`, and `go` is `go/parser`.
fn package_keys(data: &Data, name: &str) -> impl Iterator<Item = Key> {
    let fits = move |package: &str| {
        package
            .strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '-', '/', '.']))
    };
    let numbered = data.packages().list().iter().zip(0..);
    numbered
        .filter(move |(package, _)| !name.is_empty() && fits(&package.name))
        .map(|(_, number)| data.package_key(number))
}

/// The functions that have this name with all its scopes, the innermost or none: `std::vector::push_back`,
/// `vector::push_back` or `push_back`.
fn shown_so(data: &Data, name: &str) -> Vec<Hidden> {
    data.ids()
        .filter(|&id| data.name_index().is_called(id, name))
        .map(|id| Hidden::Function(data.keys().of_function(id)))
        .collect()
}

/// In a function's name, `*` stands for any text.
fn wildcard(data: &Data, name: &str) -> Vec<Hidden> {
    if !name.contains('*') {
        return Vec::new();
    }
    let pieces: Vec<_> = name.split('*').map(regex::escape).collect();
    let pattern = Pattern {
        text: format!("^{}$", pieces.join(".*")),
        is_regex: true,
        names_only: true,
    };
    if matching(data, &pattern, true).is_empty() {
        Vec::new()
    } else {
        vec![Hidden::Matching(pattern)]
    }
}
