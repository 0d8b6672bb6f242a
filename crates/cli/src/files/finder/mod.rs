//! Looks for the files that a `perf.data` needs: beside it, and where perf does, which is in its cache, at their own paths
//! and among the system's debug files. Unlike perf, it asks no debuginfod server. `trails` has the places for other
//! profiles.

mod inodes;
mod trails;

use super::slices::companion_on_disk;
use inodes::RecordingTime;
use profscope_model::profile::{BuildId, Host, Inode, Object, Recording};
use profscope_readers::binaries::{Companion, Finder, Sought, Trail, build_id_in_notes};
use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;

const DEBUG_FILES: &str = "/usr/lib/debug";
const LIVE_SYMBOLS: &str = "/proc/kallsyms";
/// Limits the work for a made-up path. No real path has more folders than this.
const MOST_STEPS: usize = 64;

pub(super) struct OnThisMachine {
    /// The paths of all profiles that may ask for files, by their names.
    recordings: HashMap<String, PathBuf>,
    /// The folders of the profiles that have each build, by its [`key`]. To search the folders of all profiles would
    /// take a time that grows with the square of their number.
    folders: RefCell<HashMap<String, Vec<Folder>>>,
}

impl OnThisMachine {
    pub fn new(recordings: impl Iterator<Item = PathBuf>) -> Self {
        let named = recordings.map(|path| (path.display().to_string(), path));
        Self {
            recordings: named.collect(),
            folders: RefCell::default(),
        }
    }

    /// `None` unless the recording is a plain file on the disk.
    fn path_of(&self, recording: &Recording) -> Option<&Path> {
        let path = self.recordings.get(&recording.file)?;
        path.is_file().then_some(path)
    }
}

/// Two ids that match may differ in the zeros at their ends.
fn key(id: &BuildId) -> String {
    id.to_string().trim_end_matches('0').into()
}

/// The folder of a recording, or the current one for a pipe.
#[derive(PartialEq)]
struct Folder(PathBuf);

impl Folder {
    fn of(recording: Option<&Path>) -> Self {
        let folder = recording.and_then(Path::parent).unwrap_or(Path::new(""));
        Self(std::path::absolute(Path::new(".").join(folder)).unwrap_or_default())
    }

    /// Where the file would be if it had been moved along with the recording. For `/a/b/app` these are `app`, `b/app`
    /// and `a/b/app`, below the recording's folder.
    fn beside(&self, path: &str) -> Vec<PathBuf> {
        let slashes = path.rmatch_indices(['/', '\\']).take(MOST_STEPS);
        slashes
            .map(|(at, _)| {
                self.0
                    .join(path[at..].replace('\\', "/").trim_start_matches('/'))
            })
            .collect()
    }

    fn debug_files_beside(&self, path: &str, link: Option<&str>) -> Vec<PathBuf> {
        let mut paths = self.beside(&format!("{path}.debug"));
        for program in self.beside(path) {
            if let Some((folder, link)) = program.parent().zip(link) {
                paths.extend([folder.join(link), folder.join(".debug").join(link)]);
            }
            paths.push(program);
        }
        paths
    }
}

impl Finder for OnThisMachine {
    fn find(&self, recording: &Recording, sought: &Sought) -> Vec<Companion> {
        let (folder, host) = (Folder::of(self.path_of(recording)), &recording.host);
        let paths = match *sought {
            Sought::Binary { path, build_id } => cached(build_id, "elf")
                .chain([path.into()])
                .chain(folder.beside(path))
                .collect(),
            Sought::DebugFile {
                path,
                build_id,
                link,
            } => [
                debug_paths(path, build_id, link),
                folder.debug_files_beside(path, link),
            ]
            .concat(),
            // Any machine may have a process with that id, so use the map in `/tmp` only for a recording made here.
            Sought::PerfMap { process } => {
                let name = format!("perf-{process}.map");
                let live = is_this_machine(host).then(|| Path::new("/tmp").join(&name));
                let copy = Some(folder.0.join(name))
                    .filter(|copy| copy.parent() != Some(Path::new("/tmp")));
                copy.into_iter().chain(live).collect()
            }
            Sought::Vdso { build_id } => {
                let own = (build_id.is_some() || is_this_machine(host))
                    .then(own_vdso)
                    .flatten();
                let copies = cached(build_id, "vdso").filter_map(|path| companion_on_disk(&path));
                return copies.chain(own).collect();
            }
            Sought::KernelSymbols { build_id } => return kernel_symbols(build_id, host),
        };
        // Skip names that are not absolute paths, such as `[uprobes]`: they do not mean files in the current folder.
        let whole_paths = paths.iter().filter(|path| path.is_absolute());
        whole_paths
            .filter_map(|path| companion_on_disk(path))
            .collect()
    }

    fn hear_of(&self, file: &str, objects: &[Object]) {
        let path = self.recordings.get(file).map(PathBuf::as_path);
        let mut folders = self.folders.borrow_mut();
        let with_trails = objects
            .iter()
            .filter(|each| each.recorded_paths().is_some());
        for id in with_trails.filter_map(|object| object.build_id.as_ref()) {
            let (known, folder) = (folders.entry(key(id)).or_default(), Folder::of(path));
            if known.last() != Some(&folder) {
                known.push(folder);
            }
        }
    }

    fn follow(&self, build_id: &BuildId, trail: &Trail) -> Vec<Companion> {
        let folders = self.folders.borrow();
        let folders = folders.get(&key(build_id)).map_or(&[][..], Vec::as_slice);
        let paths = trails::paths(build_id, trail, folders);
        paths
            .iter()
            .filter_map(|path| companion_on_disk(path))
            .collect()
    }

    fn is_unchanged(&self, recording: &Recording, file: &Companion, inode: Inode) -> bool {
        let recorded = RecordingTime::of(self.path_of(recording));
        inodes::is_unchanged(Path::new(&file.name), inode, recorded)
    }
}

/// Such as `.build-id/ab/cdef`.
fn by_build_id(id: &BuildId) -> PathBuf {
    let digits = id.to_string();
    Path::new(".build-id").join(&digits[..2]).join(&digits[2..])
}

/// `perf record` keeps a copy of each file that it has sampled, so that a recording outlives the next build.
fn cached(build_id: Option<&BuildId>, name: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let chosen = std::env::var_os("PERF_BUILDID_DIR").map(PathBuf::from);
    let cache = chosen.or_else(|| Some(std::env::home_dir()?.join(".debug")));
    let folder = cache
        .zip(build_id)
        .map(|(cache, id)| cache.join(by_build_id(id)));
    // The folder is a link, whose target has the file's name in it.
    let folder = folder.and_then(|folder| folder.canonicalize().ok());
    folder.map(|folder| folder.join(name)).into_iter()
}

fn debug_paths(path: &str, build_id: Option<&BuildId>, link: Option<&str>) -> Vec<PathBuf> {
    let mut paths: Vec<_> = cached(build_id, "debug").collect();
    paths.extend(build_id.map(|id| {
        Path::new(DEBUG_FILES)
            .join(by_build_id(id))
            .with_extension("debug")
    }));
    if let Some((folder, link)) = path.rsplit_once('/').map(|(folder, _)| folder).zip(link) {
        let linked = [
            format!("{folder}/{link}"),
            format!("{folder}/.debug/{link}"),
            format!("{DEBUG_FILES}{folder}/{link}"),
        ];
        paths.extend(linked.map(PathBuf::from));
    }
    paths.extend(
        [
            format!("{DEBUG_FILES}{path}.debug"),
            format!("{DEBUG_FILES}{path}"),
        ]
        .map(PathBuf::from),
    );
    paths
}

/// Whether the recording's host has this machine's name and the kernel release that is running.
fn is_this_machine(host: &Host) -> bool {
    let release = std::fs::read_to_string("/proc/sys/kernel/osrelease");
    release.is_ok_and(|own| own.trim() == host.kernel_release)
        && gethostname::gethostname() == *host.name
}

/// Every process has the same vdso, so this reads it from the tool's own memory, as perf does.
fn own_vdso() -> Option<Companion> {
    let mappings = std::fs::read_to_string("/proc/self/maps").ok()?;
    let line = mappings.lines().find(|line| line.ends_with(" [vdso]"))?;
    let mut ends = line
        .split([' ', '-'])
        .map(|word| u64::from_str_radix(word, 16).ok());
    let (start, end) = (ends.next()??, ends.next()??);
    let (mut memory, mut bytes) = (File::open("/proc/self/mem").ok()?, Vec::new());
    memory.seek(SeekFrom::Start(start)).ok()?;
    memory.take(end - start).read_to_end(&mut bytes).ok()?;
    Some(Companion {
        name: "[vdso]".into(),
        source: Rc::new(bytes),
    })
}

/// The lists of kernel symbols to try. The running kernel's list has the modules' present addresses, so it comes before
/// perf's cached copy.
fn kernel_symbols(build_id: Option<&BuildId>, host: &Host) -> Vec<Companion> {
    let is_running = match build_id {
        Some(id) => std::fs::read("/sys/kernel/notes")
            .ok()
            .and_then(|notes| build_id_in_notes(&notes))
            .is_some_and(|own| own.matches(id)),
        None => is_this_machine(host),
    };
    let live = is_running
        .then(|| std::fs::read(LIVE_SYMBOLS).ok())
        .flatten();
    let live = live.map(|text| Companion {
        name: LIVE_SYMBOLS.into(),
        source: Rc::new(text),
    });
    let copies = cached(build_id, "kallsyms").filter_map(|path| companion_on_disk(&path));
    live.into_iter().chain(copies).collect()
}
