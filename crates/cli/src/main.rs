//! The command line: a thin layer over the same views that the page shows.

mod arguments;
mod files;
mod lens;
mod output;

use anyhow::{Context, Result, bail, ensure};
use arguments::{Arguments, Command, DiffFormat, Group, Reading, SortBy, Target};
use clap::{Parser, ValueEnum};
use lens::Audience;
use profscope_protocol::{
    Answer, Export, Grouping, PictureKind, PictureQuery, Question, Redact, Sort, TableKind,
    TableQuery,
};
use profscope_views::export::diff::Style;
use profscope_views::{Session, printable};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

const GREW_TOO_MUCH: u8 = 1;
const FAILED: u8 = 2;
const PICTURE_SIZE: (u32, u32) = (1200, 800);

fn main() -> ExitCode {
    let done = match Arguments::parse().command {
        Command::Top(arguments) => top(&arguments).map(|()| ExitCode::SUCCESS),
        Command::Export(arguments) => export(&arguments).map(|()| ExitCode::SUCCESS),
        Command::Diff(arguments) => diff(&arguments),
    };
    done.unwrap_or_else(|error| {
        tell(&format!("error: {error:#}"));
        FAILED.into()
    })
}

/// To standard error, which may be closed.
fn tell(message: &str) {
    writeln!(std::io::stderr(), "{}", printable(message)).ok();
}

/// A reader that has seen enough, such as `head`, is no fault.
fn print(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("standard output"),
    }
}

fn redaction(reading: &Reading) -> Option<Redact> {
    reading.redact.map(|redact| match redact {
        arguments::Redact::Paths => Redact::Paths,
        arguments::Redact::Names => Redact::Names,
    })
}

fn function_table(grouping: Option<Grouping>, sort: Option<Sort>, rows: u32) -> TableQuery {
    TableQuery {
        kind: TableKind::Functions {
            grouping,
            within: None,
            extras: Vec::new(),
        },
        sort,
        first_row: 0,
        rows,
        find: None,
    }
}

fn top(arguments: &arguments::Top) -> Result<()> {
    let mut session = Session::new(files::profile(&arguments.files, &arguments.reading)?);
    let lens = lens::lens(
        &mut session,
        &arguments.reading,
        Some(&arguments.narrowing),
        Audience::People,
    )?;
    let grouping = arguments.group.map(|group| match group {
        Group::Package => Grouping::Package,
        Group::Object => Grouping::Object,
        Group::File => Grouping::File,
        Group::Class => Grouping::Scope,
        Group::Cycle => Grouping::Cycle,
    });
    let sort = arguments.sort.and_then(|by| {
        Some(Sort {
            column: by.to_possible_value()?.get_name().into(),
            descending: !matches!(by, SortBy::Name | SortBy::Place),
        })
    });
    if let (Some(sort), Answer::Table(table)) = (
        &sort,
        session.answer(
            &lens,
            &Question::Table(function_table(grouping, sort.clone(), 0)),
        ),
    ) {
        ensure!(
            table.sort.as_ref() == Some(sort),
            "This table has no `{}` column to sort by.",
            sort.column
        );
    }
    let query = function_table(
        grouping,
        sort,
        if arguments.limit == 0 {
            u32::MAX
        } else {
            arguments.limit
        },
    );
    print(
        session
            .text_table(&lens, &query, redaction(&arguments.reading))
            .as_bytes(),
    )
}

fn export(arguments: &arguments::Export) -> Result<()> {
    let output = arguments
        .output
        .as_ref()
        .filter(|path| path.as_os_str() != "-");
    if let Some(path) = output {
        let inputs = arguments
            .files
            .iter()
            .chain(&arguments.reading.executable)
            .map(PathBuf::as_path);
        output::check_is_no_input(path, inputs).with_context(|| path.display().to_string())?;
    }
    let mut session = Session::new(files::profile(&arguments.files, &arguments.reading)?);
    let audience = if matches!(arguments.to, Target::Dot | Target::Svg) {
        Audience::People
    } else {
        Audience::Programs
    };
    let lens = lens::lens(&mut session, &arguments.reading, None, audience)?;
    let picture = |kind| PictureQuery {
        kind,
        width: PICTURE_SIZE.0,
        height: PICTURE_SIZE.1,
        selected: None,
        colouring: None,
        sample_width: None,
    };
    let graph = picture(PictureKind::Graph {
        detail: 0,
        around: false,
        revealed: Vec::new(),
    });
    let export = match arguments.to {
        Target::Json => Export::Json,
        Target::Csv => Export::Csv(function_table(None, None, u32::MAX)),
        Target::Dot => Export::Dot(graph),
        Target::Svg if session.summary().has_graph => Export::Svg(graph),
        Target::Svg => Export::Svg(picture(PictureKind::Treemap {
            grouping: None,
            zoom: Vec::new(),
        })),
        Target::Callgrind => Export::Callgrind,
        Target::Folded => Export::Folded,
        Target::Pprof => Export::Pprof,
    };
    let converted = session.export(&lens, &export, redaction(&arguments.reading));
    if let Some(note) = converted.note {
        tell(&format!("note: {note}"));
    }
    match output.filter(|path| !output::is_standard_output(path)) {
        Some(path) => {
            output::write(path, &converted.bytes).with_context(|| path.display().to_string())
        }
        None => print(&converted.bytes),
    }
}

fn diff(arguments: &arguments::Diff) -> Result<ExitCode> {
    let read = |path| files::profile(std::slice::from_ref(path), &arguments.reading);
    let before = read(&arguments.before)?;
    let mut session = Session::new(read(&arguments.after)?);
    session.set_baseline(Some(before))?;
    let audience = if arguments.format == DiffFormat::Json {
        Audience::Programs
    } else {
        Audience::People
    };
    let lens = lens::lens(
        &mut session,
        &arguments.reading,
        Some(&arguments.narrowing),
        audience,
    )?;
    let (style, usual_limit) = match arguments.format {
        DiffFormat::Text => (Style::Text, 20),
        DiffFormat::Markdown => (Style::Markdown, 20),
        DiffFormat::Json => (Style::Json, 0),
    };
    let limit = Some(arguments.limit.unwrap_or(usual_limit))
        .filter(|&limit| limit > 0)
        .unwrap_or(usize::MAX);
    let differences = session.differences(&lens, style, limit, redaction(&arguments.reading));
    print(differences.text.as_bytes())?;
    let growth =
        (i128::from(differences.total_after) - i128::from(differences.total_before)) as f64;
    match arguments.fail_above {
        Some(_) if differences.is_incomplete => {
            bail!("A run is incomplete, so --fail-above cannot judge it.")
        }
        Some(percent) if growth * 100.0 > percent * (differences.total_before as f64).abs() => {
            tell(&format!("The total grew by more than {percent}%."));
            Ok(GREW_TOO_MUCH.into())
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}
