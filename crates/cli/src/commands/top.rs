use crate::lens::{self, Wishes};
use crate::options::{self, Filtering, Naming, Narrowing, Reading};
use crate::{files, terminal};
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use profscope_protocol::{Answer, Grouping, Question, Sort, TableQuery};
use profscope_views::Session;
use profscope_views::export::document::Printout;
use std::path::PathBuf;

#[derive(Args)]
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
    /// Text for a terminal, or the findings as JSON for programs
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filtering: Filtering,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    naming: Naming,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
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

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    /// Crate, namespace, module or library
    Package,
    Object,
    File,
    /// Class or namespace
    #[value(alias = "namespace")]
    Class,
    Cycle,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut session = Session::new(files::profile(&arguments.files, &arguments.reading)?);
    let wishes = Wishes {
        filtering: Some(&arguments.filtering),
        naming: Some(&arguments.naming),
        ..Wishes::new(&arguments.reading, &arguments.narrowing)
    };
    let mut lens = wishes.lens(&mut session)?;
    if arguments.format == Format::Json {
        let json = session.top_as_json(&lens, arguments.reading.redaction());
        return terminal::print(Printout::Verbatim(json));
    }
    lens.own_code.is_folded = arguments.own_code;
    lens::tell_notices(&session, &lens, &arguments.reading);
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
    let document = session.top(
        &lens,
        &query(options::rows(arguments.limit)),
        arguments.reading.redaction(),
    );
    terminal::print(Printout::Document(document))
}
