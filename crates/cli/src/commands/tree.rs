use super::judging::growth;
use crate::lens::{self, Wishes};
use crate::options::{self, Naming, Narrowing, Reading, TextOrJson};
use crate::{files, terminal};
use anyhow::Result;
use clap::Args;
use profscope_views::Session;
use profscope_views::export::tree::{Budget, Request};
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// The profile, or - for standard input
    file: PathBuf,
    /// The function to start at [default: the whole program]
    function: Option<String>,
    /// List the callers below each function, and not its callees
    #[arg(long)]
    bottom_up: bool,
    /// How many rows to print; 0 prints up to 100,000
    #[arg(long, default_value_t = 40)]
    limit: u32,
    /// Leave out the paths that have less than this share of the whole, or of the function
    #[arg(long, value_name = "PERCENT", value_parser = growth, default_value_t = 1.0)]
    min_percent: f64,
    /// Text for people, or JSON for programs
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    naming: Naming,
}

/// A call graph can have far more paths than calls.
const MOST_ROWS: u32 = 100_000;

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        file,
        function,
        reading,
        ..
    } = arguments;
    let mut session = Session::new(files::profile(std::slice::from_ref(file), reading)?);
    let wishes = Wishes {
        naming: Some(&arguments.naming),
        functions: Vec::from_iter(function.as_deref()),
        ..Wishes::new(reading, &arguments.narrowing)
    };
    let lens = wishes.lens(&mut session)?;
    let request = Request {
        style: arguments.format.style(),
        from: function
            .as_ref()
            .map(|name| lens::function_named(&session, &lens, name, reading))
            .transpose()?,
        bottom_up: arguments.bottom_up,
        budget: Budget {
            rows: options::rows(arguments.limit).min(MOST_ROWS) as usize,
            least_percent: arguments.min_percent,
        },
    };
    lens::tell_notices(&session, &lens, reading);
    terminal::print(session.tree(&lens, &request, reading.redaction())?)
}
