//! A profile in other formats. Names are as the file wrote them.

mod all_events;
pub mod callgrind;
mod conversion;
mod converted;
mod csv;
pub mod diff;
pub mod document;
mod dot;
pub mod folded;
mod folded_lines;
pub mod function;
pub mod json;
mod json_writer;
mod namesakes;
mod narrowed;
pub mod pprof;
pub(crate) mod report;
mod stacks;
mod svg;
pub(crate) mod text;

pub use converted::Converted;
pub use folded_lines::FoldedLines;
pub use report::SCHEMA as REPORT_SCHEMA;

use crate::figures::scene::Scene;
use crate::selection::runs::Side;
use profscope_analysis::{self as analysis, Selection};
use profscope_model::Result;
use profscope_protocol::{Export, PictureKind, PictureQuery};

pub(crate) fn export(scene: &Scene, export: &Export) -> Converted {
    let plain = |bytes| Converted { bytes, note: None };
    match export {
        Export::Json => as_recorded(scene, json::convert),
        Export::Callgrind => as_recorded(scene, callgrind::convert),
        Export::Folded => as_recorded(scene, folded::convert),
        Export::Pprof => as_recorded(scene, pprof::convert),
        Export::Csv(query) => csv::for_file(scene, query),
        Export::Tsv(query) => csv::for_clipboard(scene, query),
        Export::Svg(query) => plain(svg::write(scene, &as_on_screen(scene, query)).into_bytes()),
        Export::Dot(query) => plain(dot::write(scene, &as_on_screen(scene, query)).into_bytes()),
        Export::Report {
            with_source,
            with_disassembly,
        } => plain(report::write(scene.data, *with_source, *with_disassembly)),
    }
}

/// Unlike [`export`], this applies folding, focus and hiding to every format.
pub(crate) fn export_narrowed(scene: &Scene, wanted: &Export) -> Result<Converted> {
    match wanted {
        Export::Json if is_changed(scene) => Ok(narrowed::to_json(scene)),
        Export::Callgrind => as_shown(scene, callgrind::convert),
        Export::Folded => as_shown(scene, folded::convert),
        Export::Pprof => as_shown(scene, pprof::convert),
        _ => Ok(export(scene, wanted)),
    }
}

/// [`export_narrowed`] for folded stacks, which are still to be written.
pub(crate) fn folded_lines(scene: &Scene) -> Result<Converted<FoldedLines>> {
    as_shown(scene, folded::lines)
}

fn is_changed(scene: &Scene) -> bool {
    scene.lens.is_narrowed() || scene.lens.fold && scene.data.folding.is_some()
}

fn as_shown<Bytes>(
    scene: &Scene,
    convert: fn(Selection) -> Converted<Bytes>,
) -> Result<Converted<Bytes>> {
    if is_changed(scene) {
        narrowed::convert(scene, convert)
    } else {
        Ok(as_recorded(scene, convert))
    }
}

/// Converts the slice of the session's own profile, and says what of the screen that leaves out.
fn as_recorded<Bytes>(
    scene: &Scene,
    convert: fn(Selection) -> Converted<Bytes>,
) -> Converted<Bytes> {
    let run = scene.projection.runs.of_profile();
    // A comparison may have put the measure into the baseline's finer unit.
    let measures = analysis::measures(&scene.data.profile);
    let in_own_unit = measures
        .iter()
        .find(|measure| measure.events().eq(run.measure.events()));
    let measure = in_own_unit
        .filter(|_| scene.before.is_some())
        .unwrap_or(&run.measure);
    let Converted { bytes, note } = convert(run.selection(scene.data).measured_in(measure));
    let side = scene.own_side();
    let left_out = [
        scene
            .lens
            .is_narrowed()
            .then(|| "The export holds the profile as recorded, without hiding or focus.".into()),
        scene.before.map(|_| match side {
            Side::Before if scene.data.baseline.is_some() => {
                "The export holds this tab's profile alone, which is now the earlier run.".into()
            }
            _ => format!("The export holds {} alone.", scene.run_name(side)),
        }),
        note,
    ];
    let sentences: Vec<String> = left_out.into_iter().flatten().collect();
    Converted {
        bytes,
        note: (!sentences.is_empty()).then(|| sentences.join(" ")),
    }
}

/// Until the user selects a function, the page's selection is the hottest one.
fn as_on_screen(scene: &Scene, query: &PictureQuery) -> PictureQuery {
    let is_around = matches!(query.kind, PictureKind::Graph { around: true, .. });
    let selected = query
        .selected
        .or_else(|| scene.hottest().filter(|_| is_around).map(|id| id.0));
    PictureQuery {
        selected,
        ..query.clone()
    }
}
