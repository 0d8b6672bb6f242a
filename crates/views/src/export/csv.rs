//! Any table with exact figures, in the file's own unit.

use crate::scene::Scene;
use crate::tables::Sheet;
use profscope_core::analysis::Accuracy;
use profscope_protocol::{TableKind, TableQuery};

pub(super) fn write(scene: &Scene, query: &TableQuery, delimiter: u8) -> Vec<u8> {
    let sheet = Sheet::new(scene, query);
    let is_tree = matches!(query.kind, TableKind::Tree { .. });
    let titles: Vec<_> = sheet.fields.iter().map(|field| field.export_titles()).collect();
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    let mut write = |record: Vec<String>| writer.write_record(record).expect("writing to memory cannot fail");
    write(
        titles
            .iter()
            .flatten()
            .map(|title| as_text(title))
            .chain(is_tree.then(|| "Depth".into()))
            .chain(["Not exact".into()])
            .collect(),
    );
    for &key in sheet.order(scene, &query.kind).iter() {
        let (mut record, mut not_exact) = (Vec::new(), Vec::new());
        for (field, titles) in sheet.fields.iter().zip(&titles) {
            let value = (field.value)(key);
            not_exact.extend((value.accuracy() != Accuracy::Exact).then_some(&*field.column.title));
            let mut cells = value.exported(scene, &field.scale);
            cells.resize(titles.len(), Default::default());
            record.extend(cells.into_iter().map(|(cell, is_text)| if is_text { as_text(&cell) } else { cell }));
        }
        record.extend(is_tree.then(|| sheet.row(key).depth.to_string()));
        record.push(as_text(&not_exact.join(", ")));
        write(record);
    }
    writer.into_inner().expect("writing to memory cannot fail")
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn as_text(text: &str) -> String {
    let text = crate::printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
