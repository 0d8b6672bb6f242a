//! Attaches py-spy to a program that the tool has started, so that the program keeps its output and its exit code.

use super::invocation::{Invocation, quoted};
use super::launching::Scratch;
use super::running::{Ending, Role, Signals, Streams, send, start};
use anyhow::{Context, Result};
use signal_hook::consts::SIGINT;
use std::ffi::OsString;
use std::fs::File;
use std::process::{Child, Output, Stdio};
use std::time::{Duration, Instant};

/// py-spy notices the end of the program by itself, unless a process that the program has started lives on.
const TIME_TO_FINISH: Duration = Duration::from_millis(500);
const PAUSE: Duration = Duration::from_millis(10);

pub(super) fn record(
    program: &Invocation,
    options: &[OsString],
    scratch: &Scratch,
    streams: Streams,
    signals: &Signals,
    tell: &dyn Fn(&str),
) -> Result<Ending> {
    tell(&format!(
        "{program} & py-spy {} --pid $!",
        Vec::from_iter(options.iter().map(quoted)).join(" ")
    ));
    let (log, child) = (
        File::create(scratch.aside().join("py-spy.log"))?,
        start(&traceable(program)?, streams)?,
    );
    let words = options
        .iter()
        .cloned()
        .chain(["--pid".into(), child.id().to_string().into()]);
    let profiler = Invocation {
        input: None,
        ..program.with_words("py-spy", words)
    };
    let attach = || {
        start(
            &profiler,
            Streams::Captured {
                output: &log,
                errors: &log,
            },
        )
        .ok()
    };

    // py-spy fails for as long as the process is no Python yet, as while a wrapper script runs.
    let has_failed = |spy: &mut Child| {
        spy.try_wait()
            .is_ok_and(|status| status.is_some_and(|status| !status.success()))
    };
    wait_for_exec(&child);
    let mut spy = attach();
    let ending = signals.wait(child, Role::Program, &mut || {
        if !signals.have_come() && spy.as_mut().is_some_and(has_failed) {
            spy = attach();
        }
    })?;

    let mut spy = spy.context("py-spy could not be started.")?;
    while spy.try_wait()?.is_none() && ending.at.elapsed() < TIME_TO_FINISH {
        std::thread::sleep(PAUSE);
    }
    if spy.try_wait()?.is_none() {
        send(spy.id(), SIGINT);
    }
    spy.wait()?;
    Ok(ending)
}

/// What py-spy answers when it is asked for the stack of this Python. It may be forbidden, or too old for that release.
pub(super) fn probe(python: &Invocation) -> Result<Output> {
    let waiter = python.with_words(
        &python.program,
        ["-c", "import sys; print(flush=True); sys.stdin.read()"],
    );
    let mut child = traceable(&waiter)?
        .command()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    // The empty line says that Python is ready.
    std::io::Read::read(child.stdout.as_mut().context("no pipe")?, &mut [0])?;
    let answer = python
        .with_words(
            "py-spy",
            ["dump", "--subprocesses", "--pid", &child.id().to_string()],
        )
        .command()
        .output();
    child.wait()?;
    Ok(answer?)
}

/// Many Linux systems let a process read only the memory of its descendants, unless the other process names who else may.
/// So the tool starts itself, to do that, and then becomes the program.
fn traceable(program: &Invocation) -> Result<Invocation> {
    if !cfg!(target_os = "linux") {
        return Ok(program.clone());
    }
    Ok(program.with_words(
        std::env::current_exe()?,
        ["exec-traceable".into(), "--".into()]
            .into_iter()
            .chain(program.words()),
    ))
}

/// py-spy names a process after the command that it has when py-spy attaches. Only Linux has this link.
fn wait_for_exec(child: &Child) {
    let executable = |process: &str| std::fs::read_link(format!("/proc/{process}/exe")).ok();
    let started = Instant::now();
    while executable("self").is_some_and(|own| Some(own) == executable(&child.id().to_string()))
        && started.elapsed() < TIME_TO_FINISH
    {
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Lets the parent's descendants trace this process, and replaces it with the command. It returns only an error.
#[cfg(target_os = "linux")]
pub fn exec_traceable(words: &[OsString]) -> anyhow::Error {
    use rustix::process::{PTracer, getppid, set_ptracer};
    use std::os::unix::process::CommandExt;
    // This fails on a system without that rule, which needs no exception.
    getppid().and_then(|parent| set_ptracer(PTracer::ProcessID(parent)).ok());
    std::process::Command::new(&words[0])
        .args(&words[1..])
        .exec()
        .into()
}

#[cfg(not(target_os = "linux"))]
pub fn exec_traceable(_: &[OsString]) -> anyhow::Error {
    anyhow::anyhow!("This command is for Linux.")
}
