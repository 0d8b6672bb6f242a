//! Any table with exact figures, in the file's own unit.

use super::conversion::unit_symbol;
use super::converted::Converted;
use crate::base::numbers::{Scale, printable};
use crate::figures::scene::Scene;
use crate::tables::{ColumnId, Field, Form, SortedSheet, Spelling};
use profscope_analysis::Accuracy;
use profscope_model::profile::Unit;
use profscope_protocol::{TableKind, TableQuery};

/// Programs read this, so its titles and names are the same for every unit and whatever the page shows.
pub(super) fn for_file(scene: &Scene, query: &TableQuery) -> Converted {
    let unit = unit_symbol(scene.scale.unit).filter(|_| matches!(scene.scale.unit, Unit::Time(_)));
    let sentences = [
        incomplete_note(scene),
        unit.map(|unit| format!("Times are in this unit: {unit}.")),
    ];
    let note = sentences
        .into_iter()
        .flatten()
        .reduce(|note, sentence| format!("{note} {sentence}"));
    Converted {
        bytes: write(scene, query, b',', Spelling::AsWritten),
        note,
    }
}

pub(super) fn for_clipboard(scene: &Scene, query: &TableQuery) -> Converted {
    Converted {
        bytes: write(scene, query, b'\t', Spelling::ForPeople),
        note: incomplete_note(scene),
    }
}

fn incomplete_note(scene: &Scene) -> Option<String> {
    scene
        .data
        .is_incomplete()
        .then(|| "The table is of an incomplete profile, and has no place to say so.".into())
}

fn write(scene: &Scene, query: &TableQuery, delimiter: u8, spelling: Spelling) -> Vec<u8> {
    let sheet = SortedSheet::new(scene, query);
    let is_tree = matches!(query.kind, TableKind::Tree { .. });
    let titles: Vec<_> = sheet
        .fields
        .iter()
        .map(|field| titles(scene, field, spelling))
        .collect();
    let mut writer = csv::WriterBuilder::new()
        .delimiter(delimiter)
        .from_writer(Vec::new());
    let mut write = |record: Vec<String>| {
        writer
            .write_record(record)
            .expect("writing to memory cannot fail")
    };
    write(
        titles
            .iter()
            .flatten()
            .map(|title| as_text(title))
            .chain(is_tree.then(|| "Depth".into()))
            .chain(["Not exact".into()])
            .collect(),
    );
    for &key in sheet.row_ids.iter() {
        let (mut record, mut not_exact) = (Vec::new(), Vec::new());
        for (field, titles) in sheet.fields.iter().zip(&titles) {
            let value = sheet.value(key, field);
            not_exact.extend((value.accuracy() != Accuracy::Exact).then_some(&*field.column.title));
            let mut cells = value.exported(scene, &field.scale, spelling);
            cells.resize(titles.len(), Default::default());
            record.extend(
                cells
                    .into_iter()
                    .map(|(cell, is_text)| if is_text { as_text(&cell) } else { cell }),
            );
        }
        record.extend(is_tree.then(|| sheet.row(key).depth.to_string()));
        record.push(as_text(&not_exact.join(", ")));
        write(record);
    }
    writer.into_inner().expect("writing to memory cannot fail")
}

/// The column titles: one for each cell that a value of this field is exported as.
fn titles(scene: &Scene, field: &Field, spelling: Spelling) -> Vec<String> {
    let is_share = scene.lens.shares && scene.before.is_some() && field.scale != Scale::CALLS;
    let unit = unit_symbol(field.scale.unit).filter(|_| spelling == Spelling::ForPeople);
    let in_unit = |title: String, unit_of_shares: &str| match &unit {
        _ if is_share => format!("{title} ({unit_of_shares})"),
        Some(unit) if field.scale.unit != Unit::Samples => format!("{title} ({unit})"),
        _ => title,
    };
    let title = &field.column.title;
    match &field.form {
        Form::Single(_) if field.id == ColumnId::Place => vec!["File".into(), "Object".into()],
        Form::Single(_) => vec![in_unit(title.clone(), "%")],
        Form::Both => ["before", "after"]
            .map(|side| in_unit(format!("{title} {side}"), "%"))
            .into(),
        Form::Difference { of } => vec![
            in_unit(format!("Difference in {of}"), "pp"),
            format!("Ratio of {of}"),
        ],
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn as_text(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text
    }
}
