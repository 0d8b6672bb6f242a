//! The crate's modules import each other in one direction only, and the workspace needs no browser.

#[path = "../../../tests/support/imports.rs"]
mod imports;

/// The folders of `components`, from the bottom up. All other modules lie below them, except `main`.
const LAYERS: [&str; 4] = ["basics", "widgets", "panes", "page"];
const BROWSER_CRATES: [&str; 4] = ["gloo", "js_sys", "wasm_bindgen", "web_sys"];

/// A unit is a file of `components`, or any other module of the crate's root together with its files.
fn units() -> imports::Units {
    imports::units(|module| if module[0] == "components" { 3 } else { 1 })
}

fn layer_of(unit: &str) -> usize {
    match unit.split("::").collect::<Vec<_>>()[..] {
        ["main" | "components"] => LAYERS.len() + 1,
        ["components", folder, ..] => {
            let layer = LAYERS.iter().position(|layer| *layer == folder);
            1 + layer.unwrap_or_else(|| panic!("{unit} is in no layer"))
        }
        _ => 0,
    }
}

#[test]
fn imports_of_siblings_and_other_layers_are_seen() {
    let uses = &units()["components::panes::functions"].uses;
    assert!(uses.contains("components::panes::findings"));
    assert!(uses.contains("components::widgets::table"));
}

#[test]
fn no_modules_use_each_other_in_a_circle() {
    imports::assert_no_circle(&units());
}

#[test]
fn no_import_goes_up_a_layer() {
    imports::assert_no_import_goes_up(&units(), layer_of);
}

#[test]
fn the_workspace_reaches_no_browser() {
    let units = units();
    let mut names = imports::reached_from("workspace", &units);
    names.insert("workspace".into());
    for name in names {
        for library in BROWSER_CRATES {
            assert!(
                !units[&name].code.contains(library),
                "{name} uses {library}"
            );
        }
    }
}
