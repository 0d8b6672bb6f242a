//! When perf gets the terminal's Ctrl-C, it kills the program, which then cannot save its work. So perf runs with that signal
//! blocked, and the program with it unblocked again. GNU's `env` does both, from release 8.31 on.

use super::invocation::Invocation;
use std::process::{Child, Stdio};

const BLOCK: &str = "--block-signal=INT";
const UNBLOCK: &str = "--default-signal=INT";

pub(super) fn is_possible(program: &Invocation) -> bool {
    let mut probe = program
        .with_words("env", [BLOCK, "env", UNBLOCK, "true"])
        .command();
    // `env` would take such a name for a variable.
    !program.program.to_string_lossy().contains('=')
        && probe
            .stdin(Stdio::null())
            .output()
            .is_ok_and(|answer| answer.status.success())
}

pub(super) fn blocking(profiler: &Invocation) -> Invocation {
    profiler.with_words("env", [BLOCK.into()].into_iter().chain(profiler.words()))
}

pub(super) fn unblocking(program: &Invocation) -> Invocation {
    program.with_words("env", [UNBLOCK.into()].into_iter().chain(program.words()))
}

/// The process of the program that this profiler has started.
pub(super) fn program_of(profiler: u32) -> Option<u32> {
    let children =
        std::fs::read_to_string(format!("/proc/{profiler}/task/{profiler}/children")).ok()?;
    children.split_whitespace().next()?.parse().ok()
}

/// Waits for the profiler's end, and leaves its status to be collected. If Ctrl-C has ended the program, perf passes that on:
/// it removes its handler and sends itself the signal. Being blocked, the signal stays pending, and perf ends with 0.
#[cfg(target_os = "linux")]
pub(super) fn was_program_interrupted(profiler: &Child) -> bool {
    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, waitid};
    let wait = || {
        waitid(
            WaitId::Pid(Pid::from_child(profiler)),
            WaitIdOptions::EXITED | WaitIdOptions::NOWAIT,
        )
    };
    rustix::io::retry_on_intr(wait).ok();
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", profiler.id())).unwrap_or_default();
    let is_in = |set: &str| {
        let signals = status
            .lines()
            .find_map(|line| u64::from_str_radix(line.strip_prefix(set)?.trim(), 16).ok());
        signals.map(|signals| signals & 1 << (Signal::INT.as_raw() - 1) != 0)
    };
    is_in("ShdPnd:") == Some(true) && is_in("SigCgt:") == Some(false)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn was_program_interrupted(_: &Child) -> bool {
    false
}
