//! Reads the next files of a sum on other threads, while this one adds up. The files are still added one by one in their
//! order, so the sum does not depend on the number of cores. `RAYON_NUM_THREADS` sets that number.

use super::inputs::GivenInput;
use crate::terminal::progress::Progress;
use profscope_model::profile::Profile;
use profscope_model::{Error, Result};
use profscope_readers::input::{MOST_BYTES_READ_AHEAD, read_unaided};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::fs::{File, Metadata};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

/// Each thread may be this many files ahead, which bounds the memory of the profiles that wait.
const FILES_PER_THREAD: usize = 2;

pub(super) struct ReadAhead {
    /// By place: the file with its size, if another thread may read it.
    files: Vec<Option<(PathBuf, u64)>>,
    queue: RefCell<Queue>,
}

struct Queue {
    /// The place of the first entry of `pending`.
    next: usize,
    pending: VecDeque<Option<Receiver<Option<Profile>>>>,
    progress: Progress,
}

impl ReadAhead {
    pub fn new(profiles: &[&GivenInput]) -> Self {
        let on_disk = |given: &&GivenInput| {
            let input = Some(&given.handle)
                .filter(|input| profiles.len() > 1 && input.held.is_none() && !input.is_stdin())?;
            let size = input.path.metadata().ok().filter(Metadata::is_file)?.len();
            (size <= MOST_BYTES_READ_AHEAD).then(|| (input.path.clone(), size))
        };
        let files: Vec<_> = profiles.iter().map(on_disk).collect();
        let progress = Progress::new(
            &format!("{} files", files.len()),
            Some(files.iter().flatten().map(|(_, size)| size).sum()),
        );
        Self {
            files,
            queue: RefCell::new(Queue {
                next: 0,
                pending: VecDeque::new(),
                progress,
            }),
        }
    }

    /// The profile of the file at this place, if that is the next. With `None`, the caller must read the file itself, which
    /// also gives it the error of a bad one.
    pub fn take(&self, place: usize) -> Option<Profile> {
        let queue = &mut *self.queue.borrow_mut();
        if place != queue.next || self.files.len() < 2 {
            return None;
        }
        let wanted = self.files[place..]
            .iter()
            .take(FILES_PER_THREAD * rayon::current_num_threads());
        let started: Vec<_> = wanted
            .skip(queue.pending.len())
            .map(|file| file.clone().map(|(path, _)| start(path)))
            .collect();
        queue.pending.extend(started);
        queue.next += 1;
        let profile = queue.pending.pop_front()??.recv().ok()?;
        queue.progress.advance(self.files[place].as_ref()?.1);
        profile
    }

    pub fn finish(&self) {
        self.queue.borrow().progress.clear();
    }
}

fn start(path: PathBuf) -> Receiver<Option<Profile>> {
    let (sender, receiver) = mpsc::channel();
    rayon::spawn_fifo(move || {
        let read = |file: File| unless_changed(&file, || Ok(read_unaided(&file))).ok()?;
        sender.send(File::open(path).ok().and_then(read)).ok();
    });
    receiver
}

/// Fails if the file changes while it is read. A profiler that starts again empties its file, and the part read until
/// then would pass for a short run.
pub(super) fn unless_changed<T>(file: &File, read: impl FnOnce() -> Result<T>) -> Result<T> {
    let state = || {
        file.metadata()
            .ok()
            .filter(Metadata::is_file)
            .map(|file| (file.len(), file.modified().ok()))
    };
    let at_start = state();
    let outcome = read();
    if state() != at_start {
        return Err(Error::new(
            "The file changed while it was read. Wait until the profiler has finished writing it.",
        ));
    }
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_file_that_is_emptied_or_grows_while_it_is_read_is_refused() {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(b"main;work 5\n").unwrap();
        let read_while = |change: &dyn Fn(&File)| {
            unless_changed(&file, || {
                change(&file);
                Ok(())
            })
        };
        assert_eq!(read_while(&|_| {}), Ok(()));
        for length in [100, 0] {
            assert!(
                read_while(&|file| file.set_len(length).unwrap())
                    .unwrap_err()
                    .message
                    .contains("changed")
            );
        }
    }
}
