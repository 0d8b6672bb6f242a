//! Reads the crate's own source, and checks which modules use which.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The folders of `components`, from the bottom up. All other modules lie below them.
const LAYERS: [&str; 4] = ["basics", "widgets", "panes", "page"];
const BROWSER_CRATES: [&str; 4] = ["gloo", "js_sys", "wasm_bindgen", "web_sys"];

/// A unit is a file of `components`, or any other module of the crate's root together with its files.
#[derive(Default)]
struct Unit {
    uses: BTreeSet<String>,
    code: String,
}

fn unit_of(path: &[String]) -> String {
    let depth = if path[0] == "components" { 3 } else { 1 };
    path[..depth.min(path.len())].join("::")
}

/// Every path in the code, with braces multiplied out: `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn paths_in(code: &str) -> Vec<Vec<String>> {
    let mut spaced = code.replace("::", " \u{1} ");
    for mark in "{}()<>[],;:&!|=.*".chars() {
        spaced = spaced.replace(mark, &format!(" {mark} "));
    }
    let mut paths = Vec::new();
    let mut prefixes: Vec<Vec<String>> = Vec::new();
    let mut path = Vec::new();
    let mut goes_on = false;
    for token in spaced.split_whitespace() {
        match token {
            "\u{1}" => {}
            "{" if goes_on => prefixes.push(path.clone()),
            _ if goes_on => path.push(token.to_owned()),
            _ => {
                if token == "}" {
                    prefixes.pop();
                }
                paths.push(path);
                path = prefixes.last().cloned().unwrap_or_default();
                path.push(token.to_owned());
            }
        }
        goes_on = token == "\u{1}";
    }
    paths.push(path);
    paths.retain(|path| {
        path.len() > 1
            && path
                .last()
                .is_some_and(|last| last.starts_with(char::is_alphabetic))
    });
    paths
}

fn read_folder(folder: &Path, parent: &[String], units: &mut BTreeMap<String, Unit>) {
    for entry in fs::read_dir(folder).unwrap() {
        let file = entry.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap();
        let mut module = parent.to_vec();
        if name != "mod" {
            module.push(name.to_owned());
        }
        if file.is_dir() {
            read_folder(&file, &module, units);
            continue;
        }
        let text = fs::read_to_string(&file).unwrap();
        let lines = text.lines().filter(|line| !line.trim().starts_with("//"));
        let code = lines.collect::<Vec<_>>().join("\n");
        let unit = units.entry(unit_of(&module)).or_default();
        for path in paths_in(&code) {
            let used = match path[0].as_str() {
                "crate" => path[1..].to_vec(),
                "super" if module.len() > 1 => {
                    let ups = path.iter().take_while(|step| *step == "super").count();
                    [&module[..module.len() - ups], &path[ups..]].concat()
                }
                _ => continue,
            };
            if unit_of(&used) != unit_of(&module) {
                unit.uses.insert(unit_of(&used));
            }
        }
        unit.code += &code;
    }
}

fn units() -> BTreeMap<String, Unit> {
    let mut units = BTreeMap::new();
    read_folder(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("src"),
        &[],
        &mut units,
    );
    units
}

/// All that a unit uses, directly or through others.
fn reached_from(start: &str, units: &BTreeMap<String, Unit>) -> BTreeSet<String> {
    let mut reached = BTreeSet::new();
    let mut to_visit = vec![start];
    while let Some(name) = to_visit.pop() {
        let Some(unit) = units.get(name) else {
            continue;
        };
        for used in &unit.uses {
            if reached.insert(used.clone()) {
                to_visit.push(used);
            }
        }
    }
    reached
}

fn layer_of(unit: &str) -> usize {
    let mut steps = unit.split("::");
    if steps.next() != Some("components") {
        return 0;
    }
    match steps.next() {
        Some(folder) => match LAYERS.iter().position(|layer| *layer == folder) {
            Some(index) => index + 1,
            None => panic!("{unit} is in no layer"),
        },
        None => LAYERS.len() + 1,
    }
}

#[test]
fn imports_are_found_in_all_their_forms() {
    let paths = paths_in("use crate::{a, b::{c, d}};\nfn f() { super::e::g(x) }");
    let paths: Vec<_> = paths.iter().map(|path| path.join("::")).collect();
    assert_eq!(
        paths,
        ["crate::a", "crate::b::c", "crate::b::d", "super::e::g"]
    );
    let uses = &units()["components::panes::functions"].uses;
    assert!(uses.contains("components::panes::findings"));
    assert!(uses.contains("components::widgets::table"));
}

#[test]
fn no_modules_use_each_other_in_a_circle() {
    let units = units();
    for name in units.keys() {
        assert!(
            !reached_from(name, &units).contains(name),
            "{name} is in a circle"
        );
    }
}

#[test]
fn no_import_goes_up_a_layer() {
    for (name, unit) in units() {
        for used in &unit.uses {
            assert!(layer_of(used) <= layer_of(&name), "{name} uses {used}");
        }
    }
}

#[test]
fn the_workspace_reaches_no_browser() {
    let units = units();
    let mut names = reached_from("workspace", &units);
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
