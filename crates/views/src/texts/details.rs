//! All about one function, in figures that people can read.

use crate::base::numbers::{Scale, counted};
use crate::figures::badges;
use crate::figures::change::{Change, Figure};
use crate::figures::operand_lines::{OperandLines, Positions};
use crate::figures::scene::Scene;
use crate::files::source_files;
use crate::selection::operands::Operand;
use crate::texts::profile_info::has_lines;
use profscope_analysis::Accuracy;
use profscope_model::profile::{FunctionId, PathId};
use profscope_protocol::{Details, Hidden, PackageName, Selected, SourceLine, Within};

pub(crate) fn selected(scene: &Scene, id: FunctionId, chosen: Option<SourceLine>) -> Selected {
    let (data, function) = (scene.data, scene.data.function(id));
    let costliest = || {
        let lines = OperandLines::of_function(scene, id);
        let places = lines.places(id, &lines.operand().measure, Positions::Lines);
        // An inlined line is in another function's source.
        let own = places.iter().filter(|found| {
            found.place.line > 0 && [found.place.file, PathId::UNKNOWN].contains(&function.file)
        });
        let found = own.max_by_key(|found| {
            found
                .calls
                .iter()
                .fold(found.self_cost, |sum, call| sum.saturating_add(call.cost))
        })?;
        Some((found.place.file, found.place.line))
    };
    let chosen = chosen.and_then(|SourceLine { file, line }| Some((data.keys().path(file)?, line)));
    let (file, line) = chosen
        .or_else(costliest)
        .unwrap_or((function.file, function.line));
    Selected {
        function: data.full_name(id, scene.lens.joins_names).into(),
        file: (file != PathId::UNKNOWN).then(|| data.path(file).into()),
        line: (line > 0).then_some(line),
    }
}

pub(crate) fn details(scene: &Scene, id: FunctionId) -> Details {
    let (data, function, node) = (scene.data, scene.data.function(id), scene.node(id));
    let text = |change: Change, scale: &Scale| match scene.before {
        Some(_) => change
            .after
            .or(change.before)
            .map(|_| change.summarised(scale)),
        None => change
            .after
            .map(|after| scale.summarised(Some(after), change.accuracy)),
    };
    let cycle = node
        .cycle
        .and_then(|cycle| scene.graph.cycles.get(cycle as usize))
        .filter(|_| scene.graph.node(id).present && scene.is_marked_recursive(id));
    let figures = [
        ("Self", text(scene.self_change(id), &scene.scale)),
        ("Inclusive", text(scene.inclusive_change(id), &scene.scale)),
        (
            scene.terms(id).calls_title,
            text(scene.calls_change(id), &Scale::CALLS),
        ),
        ("Iterations", text(iterations(scene, id), &Scale::CALLS)),
        (
            "Address",
            function.address.map(|address| format!("{address:#x}")),
        ),
        (
            "Whole cycle",
            cycle.map(|cycle| {
                format!(
                    "{}, {}",
                    scene
                        .scale
                        .summarised(Some(cycle.inclusive), Default::default()),
                    counted(cycle.members.len(), "member")
                )
            }),
        ),
    ];
    let figures = figures
        .into_iter()
        .filter_map(|(label, value)| Some((label.into(), value?)));
    let (packages, label) = (data.packages(), scene.short_names([id]).of(id).clone());
    let group = packages.of(id);
    let package = packages.hue(group).map(|hue| PackageName {
        group: scene.data.package_key(group),
        name: packages.name(group).into(),
        hue,
    });
    let mut hideable = vec![(Hidden::Function(scene.key(id)), label.to_string())];
    hideable.extend(package.iter().map(|package| {
        (
            Hidden::Package(scene.data.package_key(group)),
            package.name.clone(),
        )
    }));
    for (hidden, path) in [
        (
            Hidden::File(scene.data.keys().of_path(function.file)),
            function.file,
        ),
        (
            Hidden::Object(scene.data.keys().of_path(function.object)),
            function.object,
        ),
    ] {
        hideable.extend((path != PathId::UNKNOWN).then(|| (hidden, data.short_path(path).into())));
    }
    let lines = OperandLines::of_function(scene, id);
    // Finding a function's lines takes a pass over all stacks, so it is skipped if the profile has none.
    let places = has_lines(lines.operand().profile(data))
        .then(|| lines.places(id, &lines.operand().measure, Positions::Lines));
    let places = places.unwrap_or_default();
    let is_present = scene.is_present(id);
    // An instruction that was inlined may be of a file in which the function has no line itself.
    let instructions = match lines.disassembly(id) {
        Some(_) => lines.places(id, &lines.operand().measure, Positions::Addresses),
        None => Vec::new(),
    };
    Details {
        label,
        full_name: data.full_name(id, scene.lens.joins_names).into(),
        package,
        standing: scene.standing(id),
        place: data.whole_place(id),
        badges: if is_present {
            badges::of_function(scene, id)
        } else {
            Vec::new()
        },
        figures: if is_present {
            figures.collect()
        } else {
            vec![(
                "Not shown".into(),
                "hidden, out of focus, or not in the chosen parts".into(),
            )]
        },
        hideable,
        cycle: cycle.map(|_| Within::GroupOf(scene.key(id))),
        source_files: source_files::describe(
            data,
            places
                .iter()
                .chain(&instructions)
                .map(|found| (found.place.file, found.place.line))
                .chain(
                    source_files::shows_definitions(data.path(function.file))
                        .then_some((function.file, function.line)),
                ),
        ),
    }
}

fn iterations(scene: &Scene, id: FunctionId) -> Change {
    let in_run = |_, operand: &Operand| {
        let mut all = operand
            .profile(scene.data)
            .iterations(&operand.parts)
            .into_iter();
        let found =
            all.find(|&(id_in_file, _)| operand.unjoined_shared_id(scene.data, id_in_file) == id);
        Some(Figure::new(found.map(|(_, count)| count), Accuracy::Exact))
    };
    scene
        .change_of(scene.projection.operands.map(in_run).into())
        .absolute()
}
