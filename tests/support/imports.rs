//! Reads a crate's source to find which modules use which. The tests of the crates' layers share it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// One or more source files that count as one.
#[derive(Default)]
pub struct Unit {
    pub uses: BTreeSet<String>,
    pub code: String,
}

/// By the path of their module, such as `tables::functions`.
pub type Units = BTreeMap<String, Unit>;

/// Every path in the code, with braces multiplied out: `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn paths_in(code: &str) -> Vec<Vec<String>> {
    // `pub(in crate::a)` says who may use an item, and imports nothing.
    let mut spaced = code.replace("(in crate::", "(in ").replace("::", " \u{1} ");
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
            "{" if goes_on => prefixes.push(std::mem::take(&mut path)),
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
    let ends_in_name = |path: &[String]| path[path.len() - 1].starts_with(char::is_alphabetic);
    paths.retain(|path| path.len() > 1 && ends_in_name(path));
    paths
}

/// The code of each module that has a file, without its comments and its tests.
fn read_folder(folder: &Path, parent: &[String], modules: &mut BTreeMap<Vec<String>, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let file = entry.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap();
        let mut module = parent.to_vec();
        if name != "mod" {
            module.push(name.to_owned());
        }
        if file.is_dir() {
            read_folder(&file, &module, modules);
        } else if file.extension().unwrap() == "rs" && !["lib", "tests"].contains(&name) {
            let text = fs::read_to_string(&file).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let lines = lines.filter(|line| !line.trim().starts_with("//"));
            modules.insert(module, lines.collect::<Vec<_>>().join("\n"));
        }
    }
}

/// The units of the crate under test. `depth` says how many steps of a module's path name its unit.
pub fn units(depth: fn(&[String]) -> usize) -> Units {
    let mut modules = BTreeMap::new();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    read_folder(&source, &[], &mut modules);
    let unit_of = |module: &[String]| module[..depth(module).min(module.len())].join("::");

    let mut units = Units::new();
    for (module, code) in &modules {
        let unit = units.entry(unit_of(module)).or_default();
        unit.code += code;
        for path in paths_in(code) {
            let ups = path.iter().take_while(|step| *step == "super").count();
            // A path that names none of this module's children ends up at the module itself.
            let whole = match path[0].as_str() {
                "crate" => path[1..].to_vec(),
                _ => [&module[..module.len() - ups], &path[ups..]].concat(),
            };
            let mut starts = (1..=whole.len()).rev().map(|length| &whole[..length]);
            if let Some(used) = starts.find(|start| modules.contains_key(*start))
                && unit_of(used) != unit_of(module)
            {
                unit.uses.insert(unit_of(used));
            }
        }
    }
    units
}

/// All that a unit uses, directly or through others.
pub fn reached_from(start: &str, units: &Units) -> BTreeSet<String> {
    let mut reached = BTreeSet::new();
    let mut to_visit = vec![start];
    while let Some(name) = to_visit.pop() {
        for used in &units[name].uses {
            if reached.insert(used.clone()) {
                to_visit.push(used);
            }
        }
    }
    reached
}

pub fn assert_no_circle(units: &Units) {
    let is_in_circle = |name: &&String| reached_from(name, units).contains(*name);
    let in_circles: Vec<_> = units.keys().filter(is_in_circle).collect();
    assert!(in_circles.is_empty(), "in a circle: {in_circles:?}");
}

pub fn assert_no_import_goes_up(units: &Units, layer_of: fn(&str) -> usize) {
    for (name, unit) in units {
        for used in &unit.uses {
            assert!(layer_of(used) <= layer_of(name), "{name} uses {used}");
        }
    }
}

#[test]
fn paths_are_found_in_all_their_forms() {
    let paths = paths_in("use crate::{a, b::{c, d}};\nfn f() { super::e::g(x) }");
    let paths: Vec<_> = paths.iter().map(|path| path.join("::")).collect();
    assert_eq!(
        paths,
        ["crate::a", "crate::b::c", "crate::b::d", "super::e::g"]
    );
}
