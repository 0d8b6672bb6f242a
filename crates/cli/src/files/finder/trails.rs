//! Where to look for the binaries, debug files and object files of a profile that states their paths, as those of samply
//! and Instruments do. The paths may be of another machine, and of another operating system.

use super::{Folder, debug_paths};
use crate::files::dsym;
use profscope_model::names::base_name;
use profscope_model::profile::BuildId;
use profscope_readers::binaries::Trail;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// How far above a binary its bundle may be, as in `Tool.framework/Versions/A/Tool`.
const BUNDLE_DEPTH: usize = 3;

/// The paths to try, the best first. `profiles` are the folders of the profiles that have this build.
pub(super) fn paths(build_id: &BuildId, trail: &Trail, profiles: &[Folder]) -> Vec<PathBuf> {
    let mut paths = match *trail {
        Trail::Binary(recorded) => places(&recorded.binary, profiles),
        Trail::DebugFile {
            recorded,
            binary,
            link,
        } => {
            let beside_binary =
                Vec::from_iter(binary.map(|file| Folder::of(Some(Path::new(file)))));
            let mut paths = Vec::new();
            for stated in link.into_iter().chain([&*recorded.debug_file]) {
                paths.extend(places(stated, &beside_binary));
                paths.extend(places(stated, profiles));
            }
            let binaries = binary.and_then(|file| std::path::absolute(file).ok());
            for binary in binaries
                .into_iter()
                .chain(places(&recorded.binary, profiles))
            {
                paths.extend(dsym_files(&binary));
            }
            if is_local(&recorded.binary) {
                let name = link.map(base_name);
                paths.extend(debug_paths(&recorded.binary, Some(build_id), name));
            }
            paths
        }
        Trail::ObjectFile { path, executable } => {
            // The next build overwrites the file at the stated path, and without a date that may not show. A copy that
            // was kept with the executable is safer, and the more so the more of the stated path it has.
            let beside = Folder::of(Some(Path::new(executable))).beside(&format!("/{path}"));
            let paths = beside.into_iter().rev().chain(places(path, profiles));
            // A file is parsed once for each name that it has.
            paths.filter_map(|path| path.canonicalize().ok()).collect()
        }
    };
    let mut seen = HashSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    paths
}

/// Whether the path is absolute and names no other machine. Merely looking at `\\server\share` would make Windows
/// connect and log in there, which a profile from a stranger must not bring about.
fn is_local(path: &str) -> bool {
    let names_machine = matches!(path.as_bytes(), [b'/' | b'\\', b'/' | b'\\' | b'?', ..]);
    Path::new(path).is_absolute() && !names_machine
}

/// The path itself, and where the file would be if it had been moved into one of the folders.
fn places(path: &str, folders: &[Folder]) -> Vec<PathBuf> {
    let rooted = format!("/{path}");
    let moved = folders.iter().flat_map(|folder| folder.beside(&rooted));
    is_local(path)
        .then(|| path.into())
        .into_iter()
        .chain(moved)
        .collect()
}

/// The files of `NAME.dSYM` beside the binary, or beside a bundle such as `NAME.app` that holds it.
fn dsym_files(binary: &Path) -> Vec<PathBuf> {
    let bundles = binary.ancestors().skip(1).take(BUNDLE_DEPTH);
    let bundles = bundles.filter(|folder| folder.extension().is_some());
    let owners = [binary].into_iter().chain(bundles);
    owners
        .flat_map(|owner| dsym::files(&owner.with_added_extension("dSYM")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_file_beside_the_executable_comes_before_the_one_at_the_stated_path() {
        let disk = tempfile::TempDir::new().unwrap();
        let root = disk.path().canonicalize().unwrap();
        let files = ["kept/build/a.o", "kept/a.o", "build/a.o"].map(|name| root.join(name));
        for file in &files {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        let trail = Trail::ObjectFile {
            path: files[2].to_str().unwrap(),
            executable: &root.join("kept/app").display().to_string(),
        };
        let build_id = BuildId::new(&[1; 16]).unwrap();
        assert_eq!(paths(&build_id, &trail, &[]), files);
    }

    #[test]
    fn a_path_of_another_machine_is_not_visited() {
        for path in [
            r"\\server\share\a.pdb",
            "//server/share/a.pdb",
            r"\??\UNC\server\a.pdb",
        ] {
            assert!(places(path, &[]).is_empty(), "{path}");
        }
    }
}
