use super::{open, top};
use crate::options::{Profiling, Reading, Telling, TextOrJson};
use crate::recording::{self, Destination, Invocation, Recorded, Signals, Streams, Target};
use crate::terminal;
use crate::viewer::single_file::Viewer;
use anyhow::Result;
use clap::Args;
use profscope_views::export::top::Recording;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Args)]
pub struct Arguments {
    /// The file to write [default: profile-1, profile-2 and so on, with the profiler's extension]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "output")]
    force: bool,
    #[command(flatten)]
    profiling: Profiling,
    /// Also show the profile in the browser
    #[arg(long)]
    open: bool,
    /// The viewer as one file, profscope.html, for a tool that has none built in
    #[arg(long, value_name = "FILE", requires = "open")]
    viewer: Option<PathBuf>,
    /// Text for people, or JSON for programs; with JSON, the program's output goes to standard error
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    /// How many functions to list; 0 lists all
    #[arg(long, default_value_t = 10)]
    limit: u32,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// Gives the program's exit code. Only if that is 0 can a failure of the tool take its place.
pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let destination = Destination::new(arguments.output.as_deref(), arguments.force)?;
    if arguments.open {
        Viewer::load(arguments.viewer.as_deref())?;
    }
    let target = Target::new(Invocation::of_words(&arguments.command)?)?;
    let choice = recording::choose(&target, &arguments.profiling.wish())?;
    choice.notes.iter().for_each(|note| terminal::note(note));

    let streams = if arguments.format == TextOrJson::Json {
        Streams::BesideJson
    } else {
        Streams::Shared
    };
    let tell = |command: &str| {
        terminal::tell(&format!(
            "Recording with {}: {command}",
            choice.recorder.recipe.title
        ))
    };
    let recorded = choice
        .recorder
        .record(&target, streams, &Signals::catch()?, &tell)?;
    let exit_code = recorded.exit_code;
    match show(arguments, &destination, recorded) {
        Err(error) if exit_code != 0 => terminal::tell_error(&error),
        shown => shown?,
    }
    // Windows has larger codes, which must not become 0.
    Ok(u8::try_from(exit_code).unwrap_or(u8::MAX).into())
}

fn show(arguments: &Arguments, destination: &Destination, recorded: Recorded) -> Result<()> {
    let Recorded {
        recipe, exit_code, ..
    } = recorded;
    if exit_code != 0 {
        terminal::warn(&format!(
            "The program ended with the exit code {exit_code}."
        ));
    }
    recorded.check()?;
    let path = destination.save(&recorded)?;
    terminal::tell(&match recorded.files.len() {
        1 => format!("The profile is in {}.", path.display()),
        count => format!(
            "The sum of the profiles of {count} processes or workers is in {}.",
            path.display()
        ),
    });
    let reading =
        recorded.reading(Reading::default().of_recording(recipe, Telling::WithoutMatches));
    drop(recorded);

    let top = top::Arguments::of_file(
        path.clone(),
        reading.clone(),
        arguments.format,
        arguments.limit,
    );
    let profile = top.read()?;
    if recording::uses_perf(recipe) {
        recording::keep_executables(&profile);
    }
    if arguments.format == TextOrJson::Text {
        terminal::tell("");
    }
    top::print(
        &top,
        profile,
        Some(Recording {
            file: path.display().to_string(),
            profiler: recipe.name,
            exit_code,
        }),
    )?;
    if arguments.open {
        open::run(&open::Arguments::of_file(
            path,
            reading,
            arguments.viewer.clone(),
        ))?;
    }
    Ok(())
}
