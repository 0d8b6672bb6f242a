//! Finds the file under the permitted folders that a path in a profile refers to. In doubt it finds none, because lines
//! from the wrong file would look just like the right ones.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The search through a folder ends after so many entries, so that a home folder costs no more than a moment.
const MOST_ENTRIES_SEARCHED: usize = 100_000;
/// Limits the work for a made-up path. No real path has more folders than this.
const MOST_STEPS: usize = 64;
const GO_MANIFEST: &str = "go.mod";

/// Maps a path in the profile to a file on this machine.
type Located<'a> = HashMap<&'a str, PathBuf>;

/// `roots` have all links resolved, and so has every file that is found.
pub(super) fn locate<'a>(roots: &[PathBuf], paths: &[&'a str]) -> Located<'a> {
    let mut located = Located::new();
    let (absolute, relative): (Vec<&str>, Vec<&str>) =
        paths.iter().partition(|path| is_absolute(path));
    located.extend(
        absolute
            .iter()
            .filter_map(|&path| Some((path, permitted(roots, Path::new(path))?))),
    );
    let (here, elsewhere): (Vec<&str>, Vec<&str>) = absolute
        .iter()
        .partition(|path| located.contains_key(*path));
    for root in roots {
        let was_built_here = here.iter().any(|path| located[path].starts_with(root));
        let moved = if was_built_here {
            Located::new()
        } else {
            built_elsewhere(roots, root, &elsewhere)
        };
        let lacking: Vec<_> = relative
            .iter()
            .copied()
            .filter(|path| !located.contains_key(path))
            .collect();
        for (path, file) in moved
            .into_iter()
            .chain(in_go_modules(roots, root, &lacking))
            .chain(by_their_ends(roots, root, &lacking))
        {
            located.entry(path).or_insert(file);
        }
    }
    located
}

/// Whether the path was absolute on the machine that made the profile, which may run another system.
pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\'])
        || path
            .get(1..3)
            .is_some_and(|start| [":/", ":\\"].contains(&start))
}

fn steps(path: &str) -> Vec<&str> {
    path.split(['/', '\\'])
        .filter(|step| !["", "."].contains(step))
        .collect()
}

/// The file with links resolved, if it lies under a root and is not hidden. Hidden files and folders, such as `.env`
/// and `.git`, hold secrets more often than source.
fn permitted(roots: &[PathBuf], path: &Path) -> Option<PathBuf> {
    let file = path.canonicalize().ok()?;
    let is_hidden = |step: &OsStr| step.as_encoded_bytes().starts_with(b".");
    let lies_openly_in = |root| {
        file.strip_prefix(root)
            .is_ok_and(|below| !below.iter().any(is_hidden))
    };
    (file.is_file() && roots.iter().any(lies_openly_in)).then_some(file)
}

/// Locates the files of a program that was built in another folder, perhaps on another machine. `root` is taken to
/// stand for the one build folder that explains the most paths: if that is `/ci/app`, then `/ci/app/src/a.c` is
/// `src/a.c` under `root`. Matches under other folders are chance, as when a library has a `src/lib.rs` too.
fn built_elsewhere<'a>(roots: &[PathBuf], root: &Path, paths: &[&'a str]) -> Located<'a> {
    let mut by_folder: HashMap<Vec<&str>, Located> = HashMap::new();
    for &path in paths {
        let steps = steps(path);
        // If a path fits in several ways, take the one in which the most folders agree.
        let fit = (steps.len().saturating_sub(MOST_STEPS)..steps.len()).find_map(|start| {
            Some((
                start,
                permitted(
                    roots,
                    &root.join(steps[start..].iter().collect::<PathBuf>()),
                )?,
            ))
        });
        if let Some((start, file)) = fit {
            by_folder
                .entry(steps[..start].to_vec())
                .or_default()
                .insert(path, file);
        }
    }
    // If the recorded files still exist, at least one must equal its match under `root`. Otherwise any system header
    // could be matched to a project file of the same name.
    by_folder.retain(|_, located| {
        let originals = || located.iter().filter(|(path, _)| Path::new(path).exists());
        originals().next().is_none()
            || originals().any(|(path, file)| is_copy(file, Path::new(path)))
    });
    let most = by_folder.values().map(HashMap::len).max();
    let mut best: Vec<_> = by_folder
        .into_values()
        .filter(|located| Some(located.len()) == most)
        .collect();
    best.pop().filter(|_| best.is_empty()).unwrap_or_default()
}

/// Whether the two files have the same bytes. The original lies outside the permitted folders, so it is only compared
/// and never shown. Empty files do not count, since they are equal by chance.
fn is_copy(file: &Path, original: &Path) -> bool {
    let size = |path: &Path| Some(path.metadata().ok().filter(Metadata::is_file)?.len());
    let is_usual = |size| (1..=super::MOST_BYTES_OF_A_FILE).contains(&size);
    size(file).is_some_and(is_usual)
        && size(file) == size(original)
        && matches!((std::fs::read(file), std::fs::read(original)), (Ok(one), Ok(other)) if one == other)
}

/// With `-trimpath`, Go writes the name of a module in place of its folder. A `go.mod` says which folder that is.
fn in_go_modules<'a>(roots: &[PathBuf], root: &Path, paths: &[&'a str]) -> Located<'a> {
    if !paths.iter().any(|path| path.ends_with(".go")) {
        return Located::new();
    }
    let mut manifests = files_named(root, &HashSet::from([GO_MANIFEST]))
        .remove(GO_MANIFEST)
        .unwrap_or_default();
    // The search gives up in a large folder, so always try the root's own manifest.
    manifests.push(root.join(GO_MANIFEST));
    let mut folders: HashMap<String, HashSet<&Path>> = HashMap::new();
    for manifest in &manifests {
        let name = permitted(roots, manifest).and_then(|file| go_module_name(&file));
        if let Some((name, folder)) = name.zip(manifest.parent()) {
            folders.entry(name).or_default().insert(folder);
        }
    }
    // One module may lie within another, so the longest name counts.
    let locate = |path: &str| {
        let path = path.trim_start_matches("./");
        let mut ends = path.rmatch_indices('/').map(|(at, _)| at).take(MOST_STEPS);
        let (folders, end) = ends.find_map(|end| Some((folders.get(&path[..end])?, end)))?;
        let folder = folders.iter().next().filter(|_| folders.len() == 1)?;
        permitted(roots, &folder.join(&path[end + 1..]))
    };
    paths
        .iter()
        .filter_map(|&path| Some((path, locate(path)?)))
        .collect()
}

fn go_module_name(manifest: &Path) -> Option<String> {
    let text = std::fs::read_to_string(manifest).ok()?;
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        words.next().filter(|&word| word == "module")?;
        Some(words.next()?.trim_matches('"').into())
    })
}

/// Locates relative paths. Such a path either starts in `root`, or is the end of exactly one path below it, since perf
/// gives bare file names.
fn by_their_ends<'a>(roots: &[PathBuf], root: &Path, paths: &[&'a str]) -> Located<'a> {
    let mut located: Located = paths
        .iter()
        .filter_map(|&path| Some((path, permitted(roots, &root.join(path))?)))
        .collect();
    let sought: Vec<_> = paths
        .iter()
        .filter(|path| !located.contains_key(*path))
        .collect();
    let names: HashSet<_> = sought.iter().filter_map(|path| steps(path).pop()).collect();
    if names.is_empty() {
        return located;
    }
    let by_name = files_named(root, &names);
    for &path in sought {
        let mut steps = steps(path);
        // A build folder beside the sources gives paths such as `../src/a.c`.
        steps.drain(..steps.iter().take_while(|&&step| step == "..").count());
        let end: PathBuf = steps.iter().collect();
        let namesakes = steps
            .last()
            .and_then(|name| by_name.get(name))
            .into_iter()
            .flatten();
        if let [only] = namesakes
            .filter(|file| file.ends_with(&end))
            .collect::<Vec<_>>()[..]
        {
            located.extend(permitted(roots, only).map(|file| (path, file)));
        }
    }
    located
}

/// The files below `root` that have these names. Returns nothing if the folder is too large to search, since a file
/// that seems to be the only one of its name may not be.
fn files_named<'a>(root: &Path, names: &HashSet<&'a str>) -> HashMap<&'a str, Vec<PathBuf>> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_generated = entry.file_type().is_dir()
            && (name == "node_modules" || entry.path().join("CACHEDIR.TAG").exists());
        entry.depth() == 0 || !(name.starts_with('.') || is_generated)
    };
    let mut entries = WalkDir::new(root)
        .into_iter()
        .filter_entry(is_searched)
        .flatten();
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    for entry in entries.by_ref().take(MOST_ENTRIES_SEARCHED) {
        if let Some(&name) = entry.file_name().to_str().and_then(|name| names.get(name)) {
            by_name.entry(name).or_default().push(entry.into_path());
        }
    }
    if entries.next().is_some() {
        by_name.clear();
    }
    by_name
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each path, the file that is found for it among these, below the folder `project`. A file may have its text
    /// behind a `=`.
    fn found(files: &[&str], paths: &[&str]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let outside = folder.path().canonicalize().unwrap();
        let root = outside.join("project");
        for file in files {
            let (file, text) = file.split_once('=').unwrap_or((file, ""));
            let file = root.join(file);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text).unwrap();
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(outside.join("secret.c"), root.join("link.c")).unwrap();
        let paths: Vec<_> = paths
            .iter()
            .map(|path| path.replace("OUTSIDE", outside.to_str().unwrap()))
            .collect();
        let paths: Vec<_> = paths.iter().map(String::as_str).collect();
        let located = locate(std::slice::from_ref(&root), &paths);
        let below_root = |file: &PathBuf| file.strip_prefix(&root).unwrap().display().to_string();
        paths
            .iter()
            .map(|path| located.get(path).map(below_root).unwrap_or_default())
            .collect()
    }

    #[test]
    fn no_path_leads_out_of_the_folder() {
        let paths = [
            "OUTSIDE/secret.c",
            "../secret.c",
            "src/../../secret.c",
            "link.c",
            "OUTSIDE/project/link.c",
            "/gone/../secret.c",
            "src",
        ];
        assert_eq!(found(&["src/a.c", "../secret.c"], &paths), [""; 7]);
    }

    #[test]
    fn hidden_files_are_never_taken() {
        let files = [".env", ".git/config", "a.c"];
        assert_eq!(
            found(&files, &[".env", "OUTSIDE/project/.git/config", "a.c"]),
            ["", "", "a.c"]
        );
    }

    #[test]
    fn a_file_that_exists_outside_is_not_taken_for_its_namesake() {
        assert_eq!(found(&["a.c", "../lib/a.c"], &["OUTSIDE/lib/a.c"]), [""]);
        assert_eq!(
            found(&["a.c=one", "../lib/a.c=two"], &["OUTSIDE/lib/a.c"]),
            [""]
        );
    }

    #[test]
    fn a_copy_of_a_project_stands_for_the_original_that_is_still_there() {
        let files = [
            "src/a.c=same",
            "src/b.c=edited",
            "string.h=ours",
            "../old/src/a.c=same",
            "../old/src/b.c=as it was",
            "../include/string.h=the system's",
        ];
        let paths = [
            "OUTSIDE/old/src/a.c",
            "OUTSIDE/old/src/b.c",
            "OUTSIDE/include/string.h",
        ];
        assert_eq!(found(&files, &paths), ["src/a.c", "src/b.c", ""]);
    }

    #[test]
    fn go_names_a_file_by_its_module() {
        let files = [
            "go.mod=// The shop.\nmodule example.com/shop\n\ngo 1.22\n",
            "main.go",
            "proc.go",
            "cart/cart.go",
            "tools/go.mod=module \"example.com/shop/v2\"\n",
            "tools/main.go",
        ];
        let paths = [
            "example.com/shop/main.go",
            "./example.com/shop/cart/cart.go",
            "example.com/shop/v2/main.go",
            "example.com/other@v1.0.0/main.go",
            "runtime/proc.go",
        ];
        assert_eq!(
            found(&files, &paths),
            ["main.go", "cart/cart.go", "tools/main.go", "", ""]
        );
    }

    #[test]
    fn the_folder_that_explains_most_paths_is_the_one_that_was_built() {
        let files = ["src/lib.rs", "src/a.rs", "src/b.rs"];
        let paths = [
            "/ci/app/src/a.rs",
            r"/ci/app\src\b.rs",
            "/rustc/core/src/lib.rs",
        ];
        assert_eq!(found(&files, &paths), ["src/a.rs", "src/b.rs", ""]);
        assert_eq!(
            found(&files, &["/one/src/lib.rs", "/other/src/lib.rs"]),
            ["", ""]
        );
        assert_eq!(
            found(
                &files,
                &["OUTSIDE/project/src/a.rs", "/rustc/core/src/lib.rs"]
            ),
            ["src/a.rs", ""]
        );
    }

    #[test]
    fn a_relative_path_must_be_the_end_of_exactly_one() {
        let files = [
            "a/util.c",
            "b/util.c",
            "b/parse.c",
            "lib/src/x.c",
            ".git/parse.c",
        ];
        let paths = ["util.c", "./b/util.c", "parse.c", "../src/x.c", "./elf/x.c"];
        assert_eq!(
            found(&files, &paths),
            ["", "b/util.c", "b/parse.c", "lib/src/x.c", ""]
        );
    }
}
