//! The crate's files import each other in one direction only.

#[path = "../../../tests/support/imports.rs"]
mod imports;

const LAYERS: [&str; 13] = [
    "base",
    "files",
    "selection",
    "figures",
    "texts",
    "compare",
    "series",
    "tables",
    "pictures",
    "export",
    "links",
    "session",
    "commands",
];

/// Each file is a unit of its own.
fn units() -> imports::Units {
    imports::units(<[String]>::len)
}

fn layer_of(unit: &str) -> usize {
    let folder = unit.split("::").next().unwrap();
    let layer = LAYERS.iter().position(|layer| *layer == folder);
    layer.unwrap_or_else(|| panic!("{unit} is in no layer"))
}

#[test]
fn imports_of_children_siblings_and_other_layers_are_seen() {
    let units = units();
    assert!(units["pictures"].uses.contains("pictures::treemap"));
    assert!(units["pictures::treemap"].uses.contains("pictures::shapes"));
    assert!(units["pictures::treemap"].uses.contains("figures::scene"));
}

#[test]
fn no_import_goes_up_a_layer() {
    imports::assert_no_import_goes_up(&units(), layer_of);
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    imports::assert_no_circle(&units());
}
