//! All about one function, in figures that people can read.

use crate::change::Change;
use crate::figures::{Scale, counted};
use crate::scene::Scene;
use profscope_core::profile::{FunctionId, PathId};
use profscope_protocol::{Details, Hidden, PackageName};

#[inline(never)]
pub(crate) fn details(scene: &Scene, id: FunctionId) -> Details {
    let (data, function, node) = (scene.data, scene.data.function(id), scene.node(id));
    let text = |change: Change, scale: &Scale| match scene.before {
        Some(_) => change.after.or(change.before).map(|_| change.summarised(scale)),
        None => change.after.map(|after| scale.summarised(Some(after), change.accuracy)),
    };
    let is_loop = scene.is_loop(id);
    let cycle = node
        .cycle
        .and_then(|cycle| scene.graph.cycles.get(cycle as usize))
        .filter(|_| scene.graph.node(id).present && scene.is_marked_recursive(id));
    let figures = [
        ("Self", text(scene.own_change(id), &scene.scale)),
        ("Inclusive", text(scene.inclusive_change(id), &scene.scale)),
        (
            if is_loop { "Entries" } else { "Calls" },
            text(scene.change(id, |node| (node.calls, node.calls_accuracy)), &Scale::CALLS),
        ),
        ("Iterations", data.profile.iterations(&scene.view.parts).get(&id).map(|&count| Scale::CALLS.exact(count))),
        ("Address", function.address.map(|address| format!("{address:#x}"))),
        (
            "Whole cycle",
            cycle.map(|cycle| {
                format!(
                    "{}, {}",
                    scene.scale.summarised(Some(cycle.inclusive), Default::default()),
                    counted(cycle.members.len(), "member")
                )
            }),
        ),
    ];
    let figures = figures.into_iter().filter_map(|(label, value)| Some((label.into(), value?)));
    let (packages, label) = (data.packages(), scene.labels([id]).of(id).clone());
    let group = packages.of(id);
    let package = packages.hue(group).map(|hue| PackageName { group, name: packages.name(group).into(), hue });
    let mut hideable = vec![(Hidden::Function(id.0), label.to_string())];
    hideable.extend(package.iter().map(|package| (Hidden::Package(group), package.name.clone())));
    for (hidden, path) in
        [(Hidden::File(function.file.0), function.file), (Hidden::Object(function.object.0), function.object)]
    {
        hideable.extend((path != PathId::UNKNOWN).then(|| (hidden, data.short_path(path).into())));
    }
    let places = crate::tables::places(scene, id, &scene.view.measure, false);
    let mut files: Vec<_> = places
        .iter()
        .filter(|found| found.place.line > 0 && found.place.file != PathId::UNKNOWN)
        .map(|found| found.place.file)
        .collect();
    files.dedup();
    let is_present = scene.is_present(id);
    Details {
        label,
        full_name: data.full_name(id, scene.lens.fold).into(),
        package,
        place: data.whole_place(id),
        badges: if is_present { scene.badges(id) } else { Vec::new() },
        figures: if is_present {
            figures.collect()
        } else {
            vec![("Not shown".into(), "hidden, out of focus, or not in the chosen parts".into())]
        },
        hideable,
        cycle: node.cycle.filter(|_| cycle.is_some()),
        source_files: files.into_iter().map(|file| data.source_file(file)).collect(),
    }
}
