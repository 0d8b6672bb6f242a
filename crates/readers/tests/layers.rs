//! The crate's modules import each other in one direction only.

#[path = "../../../tests/support/imports.rs"]
mod imports;

const LAYERS: [&str; 5] = ["bytes", "common", "formats", "input", "open"];

/// A unit is a module of a layer together with its files, such as one format.
fn units() -> imports::Units {
    imports::units(|_| 2)
}

fn layer_of(unit: &str) -> usize {
    let folder = unit.split("::").next().unwrap();
    let layer = LAYERS.iter().position(|layer| *layer == folder);
    layer.unwrap_or_else(|| panic!("{unit} is in no layer"))
}

#[test]
fn imports_of_other_formats_and_other_layers_are_seen() {
    let uses = &units()["formats::gmon"].uses;
    assert!(uses.contains("formats::gprof") && uses.contains("common::reader"));
}

#[test]
fn no_import_goes_up_a_layer() {
    imports::assert_no_import_goes_up(&units(), layer_of);
}

#[test]
fn no_units_use_each_other_in_a_circle() {
    imports::assert_no_circle(&units());
}

/// Names come from a pass over the finished profile. Only these two cannot be read without their binaries.
#[test]
fn no_other_format_asks_a_binary() {
    let units = units();
    let askers = units.iter().filter(|(name, unit)| {
        name.starts_with("formats") && unit.code.contains("profscope_binaries")
    });
    let askers: Vec<_> = askers.map(|(name, _)| name).collect();
    assert_eq!(askers, ["formats::gmon", "formats::perf"]);
}
