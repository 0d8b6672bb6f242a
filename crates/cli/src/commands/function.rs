//! `calls` and `annotate`, which both look at one function.

use crate::lens::{self, Wishes};
use crate::options::{self, Folding, Naming, Narrowing, Reading, SourceFolders, TextOrJson};
use crate::sources::Roots;
use crate::{files, terminal};
use anyhow::Result;
use clap::{Args, ValueEnum};
use profscope_model::profile::FunctionId;
use profscope_protocol::{self as protocol, Answer, Key, Lens, Question};
use profscope_views::Session;
use profscope_views::export::function::{Bounds, Breakdown};
use std::path::PathBuf;

#[derive(Args)]
pub struct CallsArguments {
    #[command(flatten)]
    subject: Subject,
    /// How many callers and how many callees to list; 0 lists all
    #[arg(long, default_value_t = 20)]
    limit: u32,
    #[command(flatten)]
    narrowing: Narrowing,
}

#[derive(Args)]
pub struct AnnotateArguments {
    #[command(flatten)]
    subject: Subject,
    /// List instructions in place of lines
    #[arg(long)]
    instructions: bool,
    /// How many of the function's own lines to list, and how many inlined ones; 0 lists all [default: 30 and 10]
    #[arg(long)]
    limit: Option<u32>,
    /// How to write x86 instructions
    #[arg(long, value_enum, default_value_t = Syntax::Att, requires = "instructions")]
    syntax: Syntax,
    #[command(flatten)]
    folders: SourceFolders,
    #[command(flatten)]
    folding: Folding,
}

#[derive(Args)]
struct Subject {
    /// The profile, or - for standard input
    file: PathBuf,
    /// A short or a whole name; NAME#2 is the second costliest function of that name
    function: String,
    /// Text for people, or JSON for programs
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    /// An earlier run to compare with
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    naming: Naming,
}

const USUAL_BOUNDS: Bounds = Bounds {
    own: 30,
    inlined: 10,
    calls_of_line: 10,
};

#[derive(Clone, Copy, ValueEnum)]
enum Syntax {
    Att,
    Intel,
}

struct Found {
    session: Session,
    lens: Lens,
    function: FunctionId,
}

impl Subject {
    fn find(&self, reading: &Reading, narrowing: &Narrowing) -> Result<Found> {
        let mut session = Session::new(files::profile(std::slice::from_ref(&self.file), reading)?);
        if let Some(path) = &self.baseline {
            session.set_baseline(Some(files::profile(std::slice::from_ref(path), reading)?))?;
        }
        let wishes = Wishes {
            naming: Some(&self.naming),
            functions: vec![&self.function],
            ..Wishes::new(&self.reading, narrowing)
        };
        let lens = wishes.lens(&mut session)?;
        let function = lens::function_named(&session, &lens, &self.function, reading)?;
        lens::tell_notices(&session, &lens, reading);
        Ok(Found {
            session,
            lens,
            function,
        })
    }

    fn print(&self, found: &Found, breakdown: Breakdown) -> Result<()> {
        let style = self.format.style();
        let redact = self.reading.redaction();
        terminal::print(found.session.describe(
            &found.lens,
            found.function,
            breakdown,
            style,
            redact,
        )?)
    }
}

pub fn calls(arguments: &CallsArguments) -> Result<()> {
    let subject = &arguments.subject;
    let limit = options::rows(arguments.limit);
    subject.print(
        &subject.find(&subject.reading, &arguments.narrowing)?,
        Breakdown::Calls { limit },
    )
}

pub fn annotate(arguments: &AnnotateArguments) -> Result<()> {
    let (subject, roots) = (&arguments.subject, Roots::new(&arguments.folders)?);
    let reading = subject.reading.disassembling(if arguments.instructions {
        usize::MAX
    } else {
        0
    });
    let mut found = subject.find(
        &reading,
        &Narrowing {
            folding: arguments.folding,
            ..Narrowing::default()
        },
    )?;
    // The files on disk are those of the later run, so they do not fit the lines of a function that is gone.
    if subject.reading.redact.is_none()
        && !found
            .session
            .is_only_in_baseline(&found.lens, found.function)
        && let Answer::Details(details) = found.session.answer(
            &found.lens,
            &Question::Details(Key::of_number(found.function.0)),
        )
    {
        roots.add_some_to(&mut found.session, &details.source_files);
    }
    found.lens.syntax = match arguments.syntax {
        Syntax::Att => protocol::Syntax::Att,
        Syntax::Intel => protocol::Syntax::Intel,
    };
    let bounds = match arguments.limit.map(|limit| limit as usize) {
        None => Some(USUAL_BOUNDS),
        Some(0) => None,
        Some(limit) => Some(Bounds {
            own: limit,
            inlined: limit,
            calls_of_line: limit,
        }),
    };
    let breakdown = if arguments.instructions {
        Breakdown::Instructions(bounds)
    } else {
        Breakdown::Lines(bounds)
    };
    subject.print(&found, breakdown)
}
