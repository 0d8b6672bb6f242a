//! The phrases that the findings about one run share with the causes of a change.

use crate::base::numbers::{Scale, clipped};
use crate::figures::own_code::work_of;
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::files::roles::Role;
use crate::selection::operands::Side;
use profscope_model::names::Work;
use profscope_model::profile::{FunctionId, TimeRange, Unit};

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
pub(crate) fn library_function(scene: &Scene, id: FunctionId, figure: Option<String>) -> Draft {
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

/// A time to two digits, or else a share of the total in whole percent.
pub(super) fn roughly(scene: &Scene, cost: i64) -> String {
    let step = 10f64.powi((cost as f64).log10() as i32 - 1).max(1.0);
    match scene.scale.unit {
        Unit::Time(_) => scene.scale.short((cost as f64 / step).round() * step),
        _ => format!("{:.0}%", 100.0 * scene.scale.share(cost as f64)),
    }
}

pub(super) fn time(nanoseconds: i64) -> String {
    Scale::NANOSECONDS.short(nanoseconds as f64)
}

/// The range with its ends moved outwards to round times, which are easy to type after `--time`.
pub(super) fn rounded(range: TimeRange) -> profscope_protocol::TimeRange {
    let step = 10i64.pow((range.length() / 100).max(1).ilog10());
    profscope_protocol::TimeRange {
        from: range.from - range.from.rem_euclid(step),
        to: range.to + (-range.to).rem_euclid(step),
    }
}

/// Such as "from 2.3 s to 3.04 s".
pub(super) fn times_of(range: TimeRange) -> String {
    format!("from {}", rounded(range))
}

/// The name of the thread that has a part of the `after` operand, with its id if others have that name too.
/// `noun` is "Thread" or "thread". It goes before any name that does not have that word already.
pub(super) fn thread_name(scene: &Scene, part: usize, noun: &str) -> String {
    const LONGEST_NAME: usize = 40;
    let threads = scene.projection.operands.after.threads(scene.data);
    let thread = &threads.list[threads.place_of(part)];
    let has_namesake = threads
        .list
        .iter()
        .filter(|other| other.name == thread.name)
        .count()
        > 1;
    let name = if has_namesake || thread.name.eq_ignore_ascii_case(noun) {
        thread.title()
    } else {
        thread.name.clone()
    };
    let name = clipped(&name, LONGEST_NAME);
    if name.split(' ').any(|word| word.eq_ignore_ascii_case(noun)) {
        name
    } else {
        format!("{noun} {name}")
    }
}

/// The run that has more of a cost that grew by `amount`.
pub(super) fn costlier_side(amount: i64) -> Side {
    if amount > 0 {
        Side::After
    } else {
        Side::Before
    }
}
