use crate::lens::Wishes;
use crate::options::{self, Narrowing, Reading, TextOrJson};
use crate::{files, terminal};
use anyhow::Result;
use clap::Args;
use profscope_views::Session;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// Profiles to add up, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Text for people, or JSON for programs
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    /// How many threads and how many labels to list; 0 lists all
    #[arg(long, default_value_t = 20)]
    limit: u32,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(
    Arguments {
        files,
        format,
        limit,
        reading,
    }: &Arguments,
) -> Result<()> {
    let mut session = Session::new(files::profile(files, reading)?);
    let lens = Wishes::new(reading, &Narrowing::default()).lens(&mut session)?;
    terminal::print(session.facts(
        &lens,
        format.style(),
        options::rows(*limit) as usize,
        reading.redaction(),
    ))
}
