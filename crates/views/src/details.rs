//! All about one function, in exact figures.

use crate::change::Change;
use crate::figures::{Scale, counted};
use crate::scene::Scene;
use profscope_core::profile::{FunctionId, PathId};
use profscope_protocol::{Details, Hidden, SourceFile};

#[inline(never)]
pub(crate) fn details(scene: &Scene, id: FunctionId) -> Details {
    let (data, function, node) = (scene.data, scene.data.function(id), scene.node(id));
    let text = |change: Change, scale: &Scale| match scene.before {
        Some(_) => change.after.or(change.before).map(|_| change.explained(scale)),
        None => change.after.map(|after| scale.explained(Some(after), change.accuracy)),
    };
    let is_loop = scene.is_loop(id);
    let cycle =
        node.cycle.and_then(|cycle| scene.graph.cycles.get(cycle as usize)).filter(|_| scene.graph.node(id).present);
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
                    scene.scale.explained(Some(cycle.inclusive), Default::default()),
                    counted(cycle.members.len(), "member")
                )
            }),
        ),
    ];
    let figures = figures.into_iter().filter_map(|(label, value)| Some((label.into(), value?)));
    let mut hideable = vec![(Hidden::Function(id.0), scene.name(id))];
    for (hidden, path) in
        [(Hidden::File(function.file.0), function.file), (Hidden::Object(function.object.0), function.object)]
    {
        hideable.extend((path != PathId::UNKNOWN).then(|| (hidden, data.short_path(path).into())));
    }
    let places = crate::tables::places(scene, id, false);
    let mut files: Vec<_> = places
        .iter()
        .filter(|found| found.place.line > 0 && found.place.file != PathId::UNKNOWN)
        .map(|found| found.place.file)
        .collect();
    files.dedup();
    let source_file =
        |file: PathId| SourceFile { id: file.0, path: data.path(file).into(), has_text: data.source(file).is_some() };
    let is_present = scene.is_present(id);
    Details {
        name: data.full_name(id, scene.lens.fold).into(),
        place: data.whole_place(id),
        badges: if is_present { scene.badges(id) } else { Vec::new() },
        figures: if is_present {
            figures.collect()
        } else {
            vec![("Not shown".into(), "hidden, out of focus, or not in the chosen parts".into())]
        },
        hideable,
        cycle: node.cycle.filter(|_| cycle.is_some()),
        source_files: files.into_iter().map(source_file).collect(),
    }
}
