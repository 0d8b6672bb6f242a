//! Does what heaptrack's shell script does: it loads heaptrack's library into the program, and afterwards has the addresses
//! in the library's output named.

use super::invocation::{Invocation, Variable};
use super::launching::Scratch;
use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const RAW_FILE: &str = "heaptrack.raw";

/// A file of heaptrack's. Its folder differs between systems, and this variable of the script says which it is.
fn part(invocation: &Invocation, variable: &str, name: &str) -> Option<PathBuf> {
    let script = invocation.find("heaptrack".as_ref())?.canonicalize().ok()?;
    let text = std::fs::read_to_string(&script).ok()?;
    let folder = text
        .lines()
        .find_map(|line| line.strip_prefix(variable)?.strip_prefix('='))?
        .trim_matches('"');
    script.parent()?.join(folder).join(name).canonicalize().ok()
}

pub(super) fn library(invocation: &Invocation) -> Option<PathBuf> {
    part(invocation, "LIB_REL_PATH", "libheaptrack_preload.so")
}

pub(super) fn invocation(program: &Invocation, scratch: &Scratch) -> Result<Invocation> {
    let mut invocation = program.clone();
    invocation.prepend_to(
        "LD_PRELOAD",
        &library(program).context("heaptrack's library was not found.")?,
    )?;
    invocation.variables.push(Variable::new(
        "DUMP_HEAPTRACK_OUTPUT",
        scratch.aside().join(RAW_FILE),
    ));
    Ok(invocation)
}

pub(super) fn interpret(program: &Invocation, scratch: &Scratch) -> Result<()> {
    let Ok(raw) = File::open(scratch.aside().join(RAW_FILE)) else {
        return Ok(());
    };
    let interpreter = part(program, "LIBEXEC_REL_PATH", "heaptrack_interpret")
        .context("heaptrack_interpret was not found.")?;
    let mut child = Command::new(interpreter)
        .stdin(raw)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let mut packer = GzEncoder::new(
        File::create(scratch.out().join("heaptrack.gz"))?,
        Compression::fast(),
    );
    std::io::copy(child.stdout.as_mut().context("no pipe")?, &mut packer)?;
    packer.finish()?;
    anyhow::ensure!(
        child.wait()?.success(),
        "heaptrack_interpret could not read what heaptrack recorded."
    );
    Ok(())
}
