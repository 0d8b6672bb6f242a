//! A profile in other formats. Names are as the file wrote them.

mod all_events;
pub mod callgrind;
mod conversion;
mod converted;
mod csv;
pub mod diff;
pub mod document;
mod dot;
mod findings;
pub mod folded;
mod folded_lines;
pub mod function;
pub(crate) mod info;
pub mod json;
mod json_writer;
mod left_out;
mod markdown;
mod namesakes;
mod narrowed;
pub mod pprof;
pub(crate) mod report;
mod stacks;
mod svg;
mod text;
pub mod top;
pub mod tree;
pub(crate) mod trend;

pub use converted::Converted;
pub use folded_lines::FoldedLines;
pub use report::{Packing, SCHEMA as REPORT_SCHEMA};

use crate::figures::scene::Scene;
use crate::files::basis::Basis;
use crate::selection::operands::{Operand, Side};
use profscope_analysis::{Measure, Selection, default_measure, measures};
use profscope_model::Result;
use profscope_protocol::{Export, PictureKind, PictureQuery};

pub(crate) fn export(scene: &Scene, export: &Export) -> Result<Converted> {
    let plain = |bytes| Converted { bytes, note: None };
    Ok(match export {
        Export::Json if narrowed::is_needed(scene) => {
            with_note_on_comparison(scene, narrowed::to_json(scene, &own_operand(scene)))
        }
        Export::Json => converted(scene, json::convert)?,
        Export::Callgrind => converted(scene, callgrind::convert)?,
        Export::Folded => converted(scene, folded::convert)?,
        Export::Pprof => converted(scene, pprof::convert)?,
        Export::Csv(query) => csv::for_file(scene, query),
        Export::Tsv(query) => csv::for_clipboard(scene, query),
        Export::Svg(query) => plain(svg::write(scene, &as_on_screen(scene, query)).into_bytes()),
        Export::Dot(query) => plain(dot::write(scene, &as_on_screen(scene, query)).into_bytes()),
        Export::Report {
            with_source,
            with_disassembly,
        } => plain(report::write(
            scene.data,
            *with_source,
            *with_disassembly,
            Packing::Small,
        )),
    })
}

/// [`export`] for folded stacks, which can then be written without being held in memory.
pub(crate) fn folded_lines(scene: &Scene) -> Result<Converted<FoldedLines>> {
    converted(scene, folded::lines)
}

/// Converts the session's own profile, as the lens shows it.
fn converted<Bytes>(
    scene: &Scene,
    convert: fn(Selection) -> Converted<Bytes>,
) -> Result<Converted<Bytes>> {
    let operand = own_operand(scene);
    let converted = if narrowed::is_needed(scene) {
        narrowed::convert(scene, &operand, convert)?
    } else {
        convert(operand.selection(scene.data))
    };
    Ok(with_note_on_comparison(scene, converted))
}

/// The operand of the session's own profile, in that profile's unit. A comparison may have chosen the baseline's finer one.
fn own_operand(scene: &Scene) -> Operand {
    let mut operand = scene.projection.operands.of_profile().clone();
    let is_chosen = |measure: &Measure| measure.events().eq(operand.measure.events());
    if scene.before.is_some()
        && let Some(measure) = measures(&scene.data.profile).into_iter().find(is_chosen)
    {
        operand.measure = measure;
    }
    // Another tool would take elapsed time for a measurement, so a conversion has it only if the user names it.
    if scene.lens.event.is_none() && operand.measure.event.meaning.is_worked_out() {
        operand.measure =
            Measure::of_event(&scene.data.profile, default_measure(&scene.data.profile));
    }
    // The cut that gives two windows one length is the comparison's, and not the user's.
    if matches!(
        scene.data.basis_in(scene.lens.event.as_deref()),
        Basis::Windows {
            common: Some(_),
            ..
        }
    ) && scene.lens.slice.range.is_none()
    {
        (operand.cut, operand.excerpt) = (None, None);
    }
    operand
}

/// No other profiler's format can hold a comparison, so the note says which side the export has.
fn with_note_on_comparison<Bytes>(scene: &Scene, converted: Converted<Bytes>) -> Converted<Bytes> {
    let which = scene.before.map(|_| match scene.own_side() {
        Side::Before if scene.data.baseline.is_some() => {
            "The export holds this tab's profile alone, which is now the earlier run.".into()
        }
        side => format!("The export holds {} alone.", scene.operand_name(side)),
    });
    let sentences: Vec<String> = which.into_iter().chain(converted.note).collect();
    Converted {
        bytes: converted.bytes,
        note: (!sentences.is_empty()).then(|| sentences.join(" ")),
    }
}

/// Until the user selects a function, the page's selection is the hottest one.
fn as_on_screen(scene: &Scene, query: &PictureQuery) -> PictureQuery {
    let is_around = matches!(query.kind, PictureKind::Graph { around: true, .. });
    let selected = query.selected.or_else(|| {
        scene
            .hottest()
            .filter(|_| is_around)
            .map(|id| scene.key(id))
    });
    PictureQuery {
        selected,
        ..query.clone()
    }
}
