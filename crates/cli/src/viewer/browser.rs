//! Shows a page in the user's browser, from a file that only the user can read and that lasts as long as the command.

use crate::terminal;
use anyhow::{Context, Result, anyhow};
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

/// Where nobody is there to press Ctrl-C, the browser gets this long to read the file.
const UNATTENDED_WAIT: Duration = Duration::from_secs(20);

pub fn show(page: String) -> Result<()> {
    // Whichever comes first ends the wait: a signal, or the news that no browser started.
    let (end, ended) = mpsc::channel();
    let interrupt = end.clone();
    ctrlc::set_handler(move || drop(interrupt.send(Ok(()))))?;

    let folder = private_folder().context("No temporary folder could be made")?;
    let path = folder.path().join("profile.html");
    std::fs::write(&path, page).with_context(|| path.display().to_string())?;
    // What starts a browser may return at once, or only when the browser is closed.
    std::thread::spawn(move || {
        if let Err(error) = start_browser(&path) {
            end.send(Err(error)).ok();
        }
    });

    let outcome = if io::stderr().is_terminal() {
        terminal::tell(
            "The profile opens in your browser. Once it shows, press Ctrl-C: the page stays, and its file is removed.",
        );
        terminal::tell(
            "If the browser may not read that file, as happens with Snap and Flatpak, add --serve.",
        );
        ended.recv().ok()
    } else {
        ended.recv_timeout(UNATTENDED_WAIT).ok()
    };
    outcome.unwrap_or(Ok(())).map_err(|error| {
        anyhow!(
            "No browser could be started: {error}.\n\
             Name a program in BROWSER, without arguments, add --serve to get an address, or write a file with `profscope report`."
        )
    })
}

pub fn private_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    // On Windows each user has a temporary folder of their own.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("profscope-").tempdir()
}

fn start_browser(page: &Path) -> io::Result<()> {
    let Some(browser) = std::env::var("BROWSER")
        .ok()
        .filter(|browser| !browser.is_empty())
    else {
        return open::that(page)
            .map_err(|_| io::Error::other("this system has none set up, or no display"));
    };
    let failed = |cause: &dyn std::fmt::Display| {
        io::Error::other(format!("BROWSER is `{browser}`: {cause}"))
    };
    let status = open::with_command(page, &browser)
        .status()
        .map_err(|error| failed(&error))?;
    if status.success() {
        Ok(())
    } else {
        Err(failed(&status))
    }
}
