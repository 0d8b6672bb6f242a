//! Runs a process to its end. A signal that would end the tool goes to the process instead, so that the tool can still show
//! what was recorded.

use super::invocation::Invocation;
use super::shield;
use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::fs::File;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// Whoever interrupts the tool has often interrupted its whole group of processes. A second signal could cut short the writing
/// of the profile, so the process gets this long to end by itself.
const GRACE: Duration = Duration::from_millis(500);
/// Shells add the number of the signal that has ended a process to this.
const SIGNALLED: i32 = 128;

#[cfg(unix)]
const CAUGHT: &[i32] = &[SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
#[cfg(not(unix))]
const CAUGHT: &[i32] = &[SIGINT, SIGTERM];

/// Catches the signals that ask a program to end, while it lives.
pub struct Signals {
    last: Arc<AtomicUsize>,
    is_released: Arc<AtomicBool>,
}

impl Signals {
    pub fn catch() -> Result<Self> {
        let (last, is_released) = (Arc::<AtomicUsize>::default(), Arc::<AtomicBool>::default());
        for &signal in CAUGHT {
            flag::register_conditional_default(signal, is_released.clone())?;
            flag::register_usize(signal, last.clone(), signal as usize)?;
        }
        Ok(Self { last, is_released })
    }

    pub fn have_come(&self) -> bool {
        self.last.load(SeqCst) != 0
    }

    pub(super) fn name_of_last(&self) -> Option<&'static str> {
        signal_hook::low_level::signal_name(self.last.load(SeqCst) as i32)
    }

    /// Waits for the process. `meanwhile` is called many times a second.
    pub(super) fn wait(
        &self,
        mut child: Child,
        role: Role,
        meanwhile: &mut dyn FnMut(),
    ) -> Result<Ending> {
        let (id, (sender, ended)) = (child.id(), mpsc::channel());
        // A thread that blocks notes the end at once, which polling would not.
        std::thread::spawn(move || {
            let was_interrupted = role == Role::Perf && shield::was_program_interrupted(&child);
            sender.send(child.wait().map(|status| Ending {
                exit_code: if was_interrupted {
                    SIGNALLED + SIGINT
                } else {
                    exit_code(status)
                },
                at: Instant::now(),
            }))
        });
        let (mut came_at, mut passed_on) = (None, 0);
        loop {
            if let Ok(ending) = ended.recv_timeout(POLL_INTERVAL) {
                return Ok(ending?);
            }
            let signal = self.last.load(SeqCst) as i32;
            if signal != passed_on && came_at.get_or_insert_with(Instant::now).elapsed() >= GRACE {
                passed_on = signal;
                // A terminal has sent its Ctrl-C to the process too.
                if signal != SIGINT || !is_in_foreground() {
                    let program = (role == Role::Perf).then(|| shield::program_of(id));
                    send(program.flatten().unwrap_or(id), signal);
                }
            }
            meanwhile();
        }
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        self.is_released.store(true, SeqCst);
    }
}

/// What the process is that the tool has started.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Program,
    /// The program is its child.
    Perf,
}

pub(super) struct Ending {
    pub exit_code: i32,
    pub at: Instant,
}

/// Where a process reads and writes.
#[derive(Clone, Copy)]
pub enum Streams<'a> {
    /// Where the tool does.
    Shared,
    /// The same, but its output goes to standard error.
    BesideJson,
    /// It reads nothing of the tool's, and writes to these files.
    Captured { output: &'a File, errors: &'a File },
}

pub(super) fn start(invocation: &Invocation, streams: Streams) -> Result<Child> {
    let mut command = invocation.command();
    match streams {
        Streams::Shared => &mut command,
        Streams::BesideJson => command.stdout(std::io::stderr()),
        Streams::Captured { output, errors } => command
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?),
    };
    if let Some(path) = &invocation.input {
        command.stdin(
            File::open(invocation.within_folder(path))
                .with_context(|| path.display().to_string())?,
        );
    }
    command
        .spawn()
        .with_context(|| format!("{} could not be started", invocation.program.display()))
}

#[cfg(unix)]
fn exit_code(status: ExitStatus) -> i32 {
    use std::os::unix::process::ExitStatusExt;
    status
        .code()
        .unwrap_or_else(|| SIGNALLED + status.signal().unwrap_or(0))
}

#[cfg(not(unix))]
fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(SIGNALLED)
}

#[cfg(unix)]
fn is_in_foreground() -> bool {
    let of_terminal = File::open("/dev/tty")
        .ok()
        .and_then(|terminal| rustix::termios::tcgetpgrp(terminal).ok());
    of_terminal == Some(rustix::process::getpgrp())
}

/// A console sends Ctrl-C to all its processes.
#[cfg(not(unix))]
fn is_in_foreground() -> bool {
    true
}

/// A failure means that the process has just ended.
#[cfg(unix)]
pub(super) fn send(process: u32, signal: i32) {
    use rustix::process::{Pid, Signal, kill_process};
    if let Some((process, signal)) =
        Pid::from_raw(process as i32).zip(Signal::from_named_raw(signal))
    {
        kill_process(process, signal).ok();
    }
}

#[cfg(not(unix))]
pub(super) fn send(_: u32, _: i32) {}
