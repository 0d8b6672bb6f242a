//! Standard output and standard error, with the terminal's width and colours.

mod fitting;
pub mod progress;
pub mod redaction;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use profscope_views::export::document::{Emphasis, Printout, Span};
use profscope_views::printable;
use redaction::concealed;
use std::io::{self, ErrorKind, Write};

/// Writes some output to wherever it is to go.
pub type Writing<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// Whether this environment variable is set to something.
pub fn has_variable(name: &str) -> bool {
    std::env::var_os(name).is_some_and(|value| !value.is_empty())
}

/// `None` for a pipe or a file, whose reader may want whole lines.
fn width() -> Option<usize> {
    let stated = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok());
    let measured =
        || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    stated.filter(|&columns| columns > 0).or_else(measured)
}

fn painted(span: &Span) -> String {
    let style = match span.emphasis {
        _ if span.text.is_empty() => Style::new(),
        Emphasis::Plain => Style::new(),
        Emphasis::Strong => Style::new().bold(),
        Emphasis::Quiet => Style::new().dimmed(),
        Emphasis::Hot | Emphasis::Worse => AnsiColor::Red.on_default(),
        Emphasis::Better => AnsiColor::Green.on_default(),
    };
    format!("{style}{}{style:#}", span.text)
}

pub fn print(printout: Printout) -> Result<()> {
    let Printout::Document(mut document) = printout else {
        return print_bytes(printout.to_string().as_bytes());
    };
    if let Some(width) = width() {
        fitting::fit(&mut document, width);
    }
    if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
        print_bytes(Printout::Document(document).to_string().as_bytes())
    } else {
        write_out(anstream::stdout().lock(), &|out| {
            out.write_all(document.text(painted).as_bytes())
        })
    }
}

pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    print_with(&|out| out.write_all(bytes))
}

pub fn print_with(write: Writing) -> Result<()> {
    write_out(io::stdout().lock(), write)
}

/// A broken pipe is no error: it means that a reader such as `head` has seen enough.
fn write_out(mut out: impl Write, write: Writing) -> Result<()> {
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("standard output"),
    }
}

/// Prints to standard error. A failure is ignored, since that stream may be closed.
pub fn tell(message: &str) {
    writeln!(io::stderr(), "{}", printable(&concealed(message))).ok();
}

pub fn note(message: &str) {
    tell_as("note", AnsiColor::Cyan, &printable(message));
}

pub fn warn(message: &str) {
    tell_as("warning", AnsiColor::Yellow, &printable(message));
}

/// Unlike other messages, an error may have several lines.
pub fn tell_error(error: &anyhow::Error) {
    let lines: Vec<_> = format!("{error:#}").split('\n').map(printable).collect();
    tell_as("error", AnsiColor::Red, &lines.join("\n"));
}

fn tell_as(kind: &str, colour: AnsiColor, text: &str) {
    let (style, text) = (colour.on_default().bold(), concealed(text));
    writeln!(anstream::stderr(), "{style}{kind}:{style:#} {text}").ok();
}
