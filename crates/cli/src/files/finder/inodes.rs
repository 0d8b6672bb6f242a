//! Whether a file is still the one that a process had mapped, where the recording has no build id to tell.

use profscope_readers::binaries::Inode;
use std::fs::Metadata;
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

/// Files below these are installed and not built there, so they seldom change.
const SYSTEM_FOLDERS: [&str; 11] = [
    "/bin",
    "/lib",
    "/lib64",
    "/nix/store",
    "/sbin",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/local/lib",
    "/usr/sbin",
];

/// What a file system says of a file now.
struct State {
    inode_number: u64,
    /// Unlike the time of its last writing, no program can set this one back.
    changed: SystemTime,
}

impl State {
    #[cfg(unix)]
    fn of(file: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let since_epoch = std::time::Duration::new(
            file.ctime().try_into().ok()?,
            file.ctime_nsec().try_into().ok()?,
        );
        Some(Self {
            inode_number: file.ino(),
            changed: SystemTime::UNIX_EPOCH.checked_add(since_epoch)?,
        })
    }

    #[cfg(not(unix))]
    fn of(_: &Metadata) -> Option<Self> {
        None
    }
}

/// The time shows a file that was written over. It cannot show a new build alone, since a copy of a recording is younger
/// than the recording, and a new build mostly gets the number of the inode that the linker has just freed.
pub(super) fn is_unchanged(path: &Path, recorded: Inode, recorded_by: SystemTime) -> bool {
    let state = path.metadata().ok().and_then(|file| State::of(&file));
    if !state
        .is_some_and(|state| state.inode_number == recorded.number && state.changed <= recorded_by)
    {
        return false;
    }
    let is_of_system = || SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder));
    match generation(path) {
        Some(generation) if generation == recorded.generation => true,
        // perf notes no generation for a process that was running before it.
        Some(_) => recorded.generation == 0 && is_of_system(),
        None => is_of_system(),
    }
}

/// Only an `ioctl` gives it, which takes unsafe code, so this asks the program that Linux systems have for it.
/// `None` where that is missing, or the file system does not tell.
fn generation(path: &Path) -> Option<u64> {
    let listed = Command::new("lsattr")
        .arg("-v")
        .arg(path.canonicalize().ok()?)
        .output()
        .ok()?;
    let listed = String::from_utf8_lossy(&listed.stdout);
    listed.split_whitespace().next()?.parse().ok()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_the_system_needs_no_generation_but_its_inode_and_its_age() {
        let shell = Path::new("/bin/sh");
        let State {
            inode_number,
            changed,
        } = State::of(&shell.metadata().unwrap()).unwrap();
        let inode = |number| Inode {
            number,
            generation: 0,
        };
        assert!(is_unchanged(shell, inode(inode_number), changed));
        assert!(!is_unchanged(shell, inode(inode_number + 1), changed));
        assert!(!is_unchanged(
            shell,
            inode(inode_number),
            changed - std::time::Duration::from_secs(1)
        ));
    }
}
