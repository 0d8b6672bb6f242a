use crate::output::Output;
use crate::terminal;
use crate::viewer::report::{Contents, Included};
use anyhow::{Result, ensure};
use clap::Args;
use profscope_views::export::Packing;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// A profile, or - for standard input; or the runs of a series, as files or as a folder
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Put the profile's source files into the report, as far as they lie under the current folder or --source
    #[arg(long, conflicts_with = "redact")]
    include_source: bool,
    /// Put the instructions of the functions that have a cost into the report, as far as their executables are known
    #[arg(long, conflicts_with = "redact")]
    include_disassembly: bool,
    #[command(flatten)]
    contents: Contents,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let contents = &arguments.contents;
    ensure!(
        arguments.include_source || contents.folders.source.is_empty(),
        "--source only says where to look. Add --include-source to put the files into the report."
    );
    let output = Output::new(
        Some(&arguments.output),
        arguments.files.iter().chain(contents.other_inputs()),
    )?;
    let included = Included {
        source: arguments.include_source,
        disassembly: arguments.include_disassembly,
    };
    let report = contents.report(&arguments.files, included, Packing::Small)?;
    if report.holds_more_than_shown {
        terminal::note("The report opens narrowed, but holds the whole profile.");
    }
    output.write(report.page.as_bytes())
}
