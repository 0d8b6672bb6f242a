use super::next::next_commands;
use crate::lens::{self, Wishes};
use crate::options::{self, Filtering, Group, Naming, Narrowing, Reading, TextOrJson};
use crate::{files, terminal};
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use profscope_model::profile::Profile;
use profscope_protocol::{Answer, Question, Sort, TableQuery};
use profscope_views::Session;
use profscope_views::export::top::{Recording, Request};
use std::path::PathBuf;

#[derive(Args, Default)]
pub struct Arguments {
    /// Profiles to add up, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The column to sort by [default: self]
    #[arg(long, value_enum)]
    sort: Option<SortBy>,
    /// How many rows to print; 0 prints all
    #[arg(long, default_value_t = 20)]
    limit: u32,
    /// List groups of functions
    #[arg(long, value_enum)]
    group: Option<Group>,
    /// List only your own functions, each with the cost of its library calls
    #[arg(long)]
    own_code: bool,
    /// Text for people, or JSON for programs
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filtering: Filtering,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    naming: Naming,
}

#[derive(Clone, Copy, ValueEnum)]
enum SortBy {
    #[value(name = "self")]
    SelfCost,
    Inclusive,
    Calls,
    PerCall,
    Iterations,
    Name,
    Place,
}

impl Arguments {
    /// Those of `profscope top FILE --format … --limit …`.
    pub fn of_file(file: PathBuf, reading: Reading, format: TextOrJson, limit: u32) -> Self {
        Self {
            files: vec![file],
            reading,
            format,
            limit,
            ..Self::default()
        }
    }

    pub fn read(&self) -> Result<Profile> {
        files::profile(&self.files, &self.reading)
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    print(arguments, arguments.read()?, None)
}

pub fn print(arguments: &Arguments, profile: Profile, recording: Option<Recording>) -> Result<()> {
    let mut session = Session::new(profile);
    let wishes = Wishes {
        filtering: Some(&arguments.filtering),
        naming: Some(&arguments.naming),
        ..Wishes::new(&arguments.reading, &arguments.narrowing)
    };
    let mut lens = wishes.lens(&mut session)?;
    lens.own_code.is_folded = arguments.own_code;
    if arguments.format == TextOrJson::Text {
        lens::tell_notices(&session, &lens, &arguments.reading);
    }
    let grouping = arguments.group.map(Group::grouping);
    let sort = arguments.sort.and_then(|by| {
        Some(Sort {
            column: by.to_possible_value()?.get_name().into(),
            descending: !matches!(by, SortBy::Name | SortBy::Place),
        })
    });
    let query = |rows| TableQuery {
        sort: sort.clone(),
        ..lens::function_table(grouping, rows)
    };
    if let Some(sort) = &sort
        && let Answer::Table(table) = session.answer(&lens, &Question::Table(query(0)))
    {
        ensure!(
            table.sort.as_ref() == Some(sort),
            "This table has no `{}` column to sort by.",
            sort.column
        );
    }
    let request = Request {
        style: arguments.format.style(),
        table: query(options::rows(arguments.limit)),
        next: next_commands(
            &session,
            &lens,
            &arguments.files,
            &arguments.reading,
            &arguments.narrowing,
        ),
        recording,
    };
    terminal::print(session.top(&lens, &request, arguments.reading.redaction()))
}
