//! Whether a file is still the one that a process had mapped, where the recording has no build id to tell.

use profscope_model::profile::Inode;
use std::fs::Metadata;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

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

/// A file that is written in one go, by a linker or as a copy, takes no longer than this and the time for its bytes.
const ONE_GO: Duration = Duration::from_millis(100);
const BYTES_PER_SECOND: f64 = 100e6;

/// Whether a file was written completely right after its creation. `None` if the file system has no creation time.
fn is_written_in_one_go(file: &Metadata, last_change: SystemTime) -> Option<bool> {
    let taken = last_change.duration_since(file.created().ok()?);
    let allowed = ONE_GO + Duration::from_secs_f64(file.len() as f64 / BYTES_PER_SECOND);
    Some(taken.unwrap_or_default() <= allowed)
}

/// When a recording was made, as far as its file tells.
#[derive(Clone, Copy)]
pub(super) struct RecordingTime {
    /// The recording was complete by this time at the latest.
    latest: SystemTime,
    /// Whether the file grew while the program ran, so that its time is that of the recording. A copy or a pipe may
    /// hold a recording of any age.
    is_original: bool,
}

impl RecordingTime {
    /// `recording` is `None` unless it is a plain file on the disk.
    pub fn of(recording: Option<&Path>) -> Self {
        let file = recording.and_then(|path| path.metadata().ok());
        let written = file.as_ref().and_then(|file| file.modified().ok());
        let in_one_go = |(file, written)| is_written_in_one_go(file, written);
        Self {
            latest: written.unwrap_or_else(SystemTime::now),
            is_original: file.as_ref().zip(written).and_then(in_one_go) == Some(false),
        }
    }
}

/// What a file system says of a file now.
struct State {
    inode_number: u64,
    /// The inode's change time (ctime). Unlike the modification time, no program can set it back.
    changed: SystemTime,
    /// Whether the file is unchanged since it was created.
    is_pristine: bool,
}

impl State {
    #[cfg(unix)]
    fn of(file: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let since_epoch = Duration::new(
            file.ctime().try_into().ok()?,
            file.ctime_nsec().try_into().ok()?,
        );
        let changed = SystemTime::UNIX_EPOCH.checked_add(since_epoch)?;
        Some(Self {
            inode_number: file.ino(),
            changed,
            is_pristine: is_written_in_one_go(file, changed) == Some(true),
        })
    }

    #[cfg(not(unix))]
    fn of(_: &Metadata) -> Option<Self> {
        None
    }
}

/// Whether the file at `path` is the one that was recorded. The inode number is not enough: a new build usually gets
/// the number that the linker has just freed, and only the inode's generation reveals that. A file that was overwritten
/// in place keeps both, and only its times reveal that.
pub(super) fn is_unchanged(path: &Path, recorded: Inode, time: RecordingTime) -> bool {
    let is_of_system = || SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder));
    let is_same = |state: State| {
        state.inode_number == recorded.number
            && state.changed <= time.latest
            && (time.is_original || state.is_pristine || is_of_system())
    };
    let state = path.metadata().ok().and_then(|file| State::of(&file));
    if !state.is_some_and(is_same) {
        return false;
    }
    match generation(path) {
        Some(generation) if generation == recorded.generation => true,
        // perf notes no generation for a process that was running before it.
        Some(_) => recorded.generation == 0 && is_of_system(),
        None => is_of_system(),
    }
}

/// The generation of the file's inode. Only an `ioctl` gives it, which needs unsafe code, so this runs `lsattr`. `None`
/// if that program is missing or the file system has no generations.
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
            ..
        } = State::of(&shell.metadata().unwrap()).unwrap();
        let inode = |number| Inode {
            number,
            generation: 0,
        };
        let by = |latest| RecordingTime {
            latest,
            is_original: false,
        };
        assert!(is_unchanged(shell, inode(inode_number), by(changed)));
        assert!(!is_unchanged(shell, inode(inode_number + 1), by(changed)));
        let earlier = changed - Duration::from_secs(1);
        assert!(!is_unchanged(shell, inode(inode_number), by(earlier)));
    }
}
