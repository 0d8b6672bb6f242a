use crate::lens::{self, Wishes};
use crate::options::{Narrowing, Reading};
use crate::output::Output;
use crate::{files, terminal};
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use profscope_protocol::{ChartKind, ChartView, Export, PictureKind, PictureQuery, Stretch};
use profscope_views::Session;
use profscope_views::export::Converted;
use std::path::PathBuf;

const PICTURE_WIDTH: u32 = 1200;
const PICTURE_HEIGHT: u32 = 800;

#[derive(Args)]
pub struct Arguments {
    /// Profiles to add up, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The format to write
    #[arg(long, value_enum)]
    to: Target,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    narrowing: Narrowing,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    Json,
    Csv,
    Dot,
    /// The call graph, or the treemap of a flat profile
    Svg,
    /// The flame graph, as SVG
    Flame,
    Callgrind,
    Folded,
    Pprof,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let inputs = arguments.files.iter().chain(&arguments.reading.executable);
    let output = Output::new(arguments.output.as_deref(), inputs)?;
    let mut session = Session::new(files::profile(&arguments.files, &arguments.reading)?);
    let mut wishes = Wishes::new(&arguments.reading, &arguments.narrowing);
    // Another program gets the functions as the file has them, unless the user asks for joined ones.
    if !matches!(arguments.to, Target::Dot | Target::Svg | Target::Flame) {
        wishes.joins_names = arguments.narrowing.folding.fold;
    }
    let lens = wishes.lens(&mut session)?;
    if lens.is_narrowed() {
        lens::tell_notices(&session, &lens, &arguments.reading);
    }
    let redact = arguments.reading.redaction();
    match export(arguments.to, &session)? {
        Export::Folded => {
            let lines = after_note(session.folded_lines(&lens, redact)?);
            output.write_with(&|out| lines.write_to(out))
        }
        export => output.write(&after_note(session.export(&lens, &export, redact)?)),
    }
}

fn after_note<Bytes>(Converted { bytes, note }: Converted<Bytes>) -> Bytes {
    if let Some(note) = note {
        terminal::note(&note);
    }
    bytes
}

fn export(target: Target, session: &Session) -> Result<Export> {
    let picture = |kind| PictureQuery {
        kind,
        width: PICTURE_WIDTH,
        height: PICTURE_HEIGHT,
        selected: None,
        colouring: None,
        sample_width: None,
    };
    let graph = picture(PictureKind::Graph {
        detail: 0,
        around: false,
        revealed: Vec::new(),
    });
    Ok(match target {
        Target::Json => Export::Json,
        Target::Csv => Export::Csv(lens::function_table(None, u32::MAX)),
        Target::Dot => Export::Dot(graph),
        Target::Svg if session.info().has_graph => Export::Svg(graph),
        Target::Svg => Export::Svg(picture(PictureKind::Treemap {
            grouping: None,
            zoom: Vec::new(),
        })),
        Target::Flame => {
            ensure!(
                session.info().has_graph,
                "This profile records no calls, so it has no flame graph. `--to svg` draws its treemap."
            );
            Export::Svg(picture(PictureKind::Chart(ChartView {
                kind: ChartKind::Flame {
                    bottom_up: false,
                    zoom: Vec::new(),
                },
                collapses_recursion: true,
                detail: Stretch::WHOLE,
            })))
        }
        Target::Callgrind => Export::Callgrind,
        Target::Folded => Export::Folded,
        Target::Pprof => Export::Pprof,
    })
}
