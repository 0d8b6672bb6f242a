//! The command line: a thin layer over the same views that the page shows.

mod commands;
mod files;
mod lens;
mod options;
mod output;
mod recording;
mod sources;
mod terminal;
mod viewer;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Id, Parser, Subcommand};
use commands::{
    compare, diff, export, function, info, judging::Verdict, manual, open, record, report, top,
    tree, trend,
};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const LIMIT_EXCEEDED: u8 = 1;
const FAILED: u8 = 2;

/// Records, shows, compares and converts profiler output.
///
/// It reads the files and the printed reports of Valgrind, perf, pprof, gprof, cProfile, Java Flight Recorder, V8 and
/// many more, plain, compressed or in an archive, and tells the format from the content.
///
/// The exit code is 0, or 1 if a comparison exceeded a limit, or 2 for bad input or options, and for a limit that
/// could not be judged. `record` has the exit code of its program.
#[derive(Parser)]
#[command(name = "profscope", version, max_term_width = 120)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program under a profiler, and print what to fix
    Record(record::Arguments),
    /// Run two commands in turns, and print whether the second is faster, and why
    Compare(compare::Arguments),
    /// Show a profile in the browser; `profscope FILE` does the same
    Open(open::Arguments),
    /// Write a profile and its viewer as one HTML file
    Report(report::Arguments),
    /// Print a profile's duration, events, threads and warnings
    Info(info::Arguments),
    /// Print the findings and the costliest functions
    Top(top::Arguments),
    /// Print the costliest paths of calls
    Tree(tree::Arguments),
    /// Print the callers and the callees of a function
    Calls(function::CallsArguments),
    /// Print a function's cost by line or by instruction
    Annotate(function::AnnotateArguments),
    /// Print what changed between two runs, or two folders of repeated runs
    Diff(diff::Arguments),
    /// Print when and why many runs of one program changed
    Trend(trend::Arguments),
    /// Write a profile in another format
    Export(export::Arguments),
    /// Print the script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in the format that `man -l -` reads
    Man,
    /// For `record`: become this command, in a way that lets py-spy attach to it
    #[command(hide = true)]
    ExecTraceable {
        #[arg(required = true, last = true)]
        command: Vec<OsString>,
    },
}

fn main() -> ExitCode {
    let matches = Arguments::command().get_matches_from(words());
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if let Some((_, options)) = matches.subcommand() {
        conceal_paths(options);
    }
    run(arguments.command).unwrap_or_else(|error| {
        terminal::tell_error(&error);
        FAILED.into()
    })
}

/// `profscope FILE` is short for `profscope open FILE`. A word that looks like no path is left to be refused as a command.
fn words() -> Vec<OsString> {
    let mut words = Vec::from_iter(std::env::args_os());
    let is_path = |path: &Path| path.exists() || path.extension().is_some();
    let is_command =
        |word: &OsString| word == "help" || Arguments::command().find_subcommand(word).is_some();
    if words
        .get(1)
        .is_some_and(|word| is_path(Path::new(word)) && !is_command(word))
    {
        words.insert(1, "open".into());
    }
    words
}

/// With `--redact`, keeps all paths among a command's options out of its messages.
fn conceal_paths(options: &ArgMatches) {
    if let Ok(Some(&level)) = options.try_get_one::<options::Redact>("redact") {
        let paths_of = |id: &Id| options.try_get_many::<PathBuf>(id.as_str()).ok().flatten();
        terminal::redaction::start(level);
        for path in options.ids().filter_map(paths_of).flatten() {
            terminal::redaction::conceal(path);
        }
    }
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Open(arguments) => open::run(&arguments)?,
        Command::Report(arguments) => report::run(&arguments)?,
        Command::Top(arguments) => top::run(&arguments)?,
        Command::Calls(arguments) => function::calls(&arguments)?,
        Command::Annotate(arguments) => function::annotate(&arguments)?,
        Command::Diff(arguments) => return diff::run(&arguments).map(exit_code),
        Command::Compare(arguments) => return compare::run(&arguments).map(exit_code),
        Command::Record(arguments) => return record::run(&arguments),
        Command::ExecTraceable { command } => return Err(recording::exec_traceable(&command)),
        Command::Info(arguments) => info::run(&arguments)?,
        Command::Tree(arguments) => tree::run(&arguments)?,
        Command::Trend(arguments) => trend::run(&arguments)?,
        Command::Export(arguments) => export::run(&arguments)?,
        Command::Completions { shell } => manual::completions(Arguments::command(), shell)?,
        Command::Man => manual::page(Arguments::command())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn exit_code(verdict: Verdict) -> ExitCode {
    match verdict {
        Verdict::WithinLimits => ExitCode::SUCCESS,
        Verdict::LimitExceeded => LIMIT_EXCEEDED.into(),
    }
}
