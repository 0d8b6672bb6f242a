use crate::lens::Wishes;
use crate::options::{self, Format, Naming, Narrowing, Ordering, Reading};
use crate::{files, terminal};
use anyhow::{Context, Result, ensure};
use clap::Args;
use profscope_views::Session;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// A profile for each run, in their order, or one folder or archive of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Text for a terminal, JSON for programs, or Markdown for a comment
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// How many runs to list; 0 lists all
    #[arg(long, default_value_t = 30)]
    limit: u32,
    #[command(flatten)]
    ordering: Ordering,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    naming: Naming,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        files: paths,
        ordering,
        reading,
        ..
    } = arguments;
    ensure!(
        reading.time.is_none() && reading.thread.is_empty() && reading.label.is_empty(),
        "A trend is one of whole runs, so --time, --thread and --label cannot be applied."
    );
    let order = ordering.order().or(files::order_as_named(paths));
    let sum = files::series(paths, order, reading)?;
    files::tell_of_misplaced_numbers(&sum.profile, ordering);
    let count = sum.names.len();
    let mut session = Session::new(sum.profile);
    let mut lens = Wishes {
        naming: Some(&arguments.naming),
        ..Wishes::new(reading, &arguments.narrowing)
    }
    .lens(&mut session)?;
    ensure!(
        count > 1,
        "A trend needs the profiles of several runs, and this is only one."
    );
    lens.series.sizes = ordering.sizes_of(count)?;
    let printout = session.trend(
        &lens,
        arguments.format.style(),
        options::rows(arguments.limit) as usize,
        reading.redaction(),
    );
    terminal::print(printout.context(
        "These files are of different formats, or are threads or dumps of one run. A trend needs one file of one kind for each run.",
    )?)
}
