//! The phrases that the findings about one run share with the causes of a change.

use crate::base::numbers::Scale;
use crate::figures::own_code::work_of;
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::files::roles::Role;
use profscope_model::names::Work;
use profscope_model::profile::FunctionId;

/// Like [`library_function`], for after "in". The function that loads modules means nothing to most users.
pub(super) fn library_work(scene: &Scene, id: FunctionId, figure: Option<String>) -> Draft {
    if !scene.is_own(id) && work_of(scene, id) == Some(Work::Import) {
        Draft::from("loading modules").text(in_brackets(figure))
    } else {
        library_function(scene, id, figure)
    }
}

pub(super) fn in_brackets(text: Option<String>) -> String {
    text.map_or_else(String::new, |text| format!(" ({text})"))
}

/// A library function, with its package unless the name shows it, and with a `figure` if there is one.
pub(super) fn library_function(scene: &Scene, id: FunctionId, figure: Option<String>) -> Draft {
    let packages = scene.data.packages();
    let package = &packages.list()[packages.of(id) as usize];
    let is_nameless = packages.role(id) == Role::Nameless;
    let is_shown = || {
        scene
            .name(id)
            .to_lowercase()
            .contains(&package.name.to_lowercase())
    };
    let is_told = package.is_remainder || !is_nameless && (scene.is_own(id) || is_shown());
    // Node.js has one package, but users know its modules, such as `node:zlib`.
    let file = scene.data.path(scene.data.function(id).file);
    let module = Some(file).filter(|file| file.starts_with("node:") && !file.contains('/'));
    let remarks: Vec<_> = (!is_told)
        .then(|| module.unwrap_or(&package.name).to_owned())
        .into_iter()
        .chain(figure)
        .collect();
    let name = if is_nameless {
        Draft::from("code without symbols")
    } else {
        Draft::function(id)
    };
    name.text(in_brackets(
        (!remarks.is_empty()).then(|| remarks.join(", ")),
    ))
}

pub(super) fn count(count: i64) -> String {
    Scale::CALLS.rounding_from(1e6).short(count as f64)
}

pub(super) fn times(number: i64) -> String {
    match number {
        1 => "once".into(),
        2 => "twice".into(),
        _ => format!("{} times", count(number)),
    }
}
