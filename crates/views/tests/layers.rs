//! The crate's modules import each other in one direction only.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const LAYERS: [&str; 9] = [
    "base",
    "files",
    "selection",
    "figures",
    "texts",
    "tables",
    "pictures",
    "export",
    "session",
];

fn source_files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                source_files(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// A layer and a module within it, from the steps of a path. All files of that module count as one.
fn module<'a>(mut steps: impl Iterator<Item = &'a str>) -> (usize, String) {
    let layer = steps.next().unwrap();
    let rank = LAYERS
        .iter()
        .position(|&known| known == layer)
        .unwrap_or_else(|| panic!("`{layer}` is no layer"));
    (
        rank,
        format!("{layer}::{}", steps.next().unwrap_or_default()),
    )
}

/// For each module, those that it names.
fn imports() -> BTreeMap<(usize, String), BTreeSet<(usize, String)>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut imports: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for path in source_files(&root)
        .iter()
        .filter(|path| path.extension().unwrap() == "rs" && !path.ends_with("lib.rs"))
    {
        let name = path.strip_prefix(&root).unwrap().with_extension("");
        let importer = module(name.iter().map(|step| step.to_str().unwrap()));
        let mut text = std::fs::read_to_string(path).unwrap();
        // At the top of a module, `super` is its layer.
        let steps: Vec<_> = name.iter().filter(|step| *step != "mod").collect();
        if let [layer, _] = steps[..] {
            text = text.replace("super::", &format!("crate::{}::", layer.to_str().unwrap()));
        }
        for rest in text.split("crate::").skip(1) {
            let named = rest
                .split(|c: char| !c.is_alphanumeric() && !"_:".contains(c))
                .next()
                .unwrap();
            imports
                .entry(importer.clone())
                .or_default()
                .insert(module(named.split("::")));
        }
        imports
            .entry(importer.clone())
            .or_default()
            .remove(&importer);
    }
    imports
}

#[test]
fn no_module_uses_a_later_layer() {
    for (importer, imported) in imports() {
        assert!(
            imported.iter().all(|other| other.0 <= importer.0),
            "{importer:?} uses {imported:?}"
        );
    }
}

#[test]
fn no_modules_use_each_other_in_a_circle() {
    let mut left = imports();
    assert!(left.len() > LAYERS.len());
    while let Some(lowest) = left
        .iter()
        .find(|(_, used)| used.iter().all(|other| !left.contains_key(other)))
    {
        left.remove(&lowest.0.clone());
    }
    assert!(
        left.is_empty(),
        "these are in a circle, or use one: {:?}",
        left.keys()
    );
}
