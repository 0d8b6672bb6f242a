use crate::files;
use crate::lens::{Wishes, function_named, function_table};
use crate::options::{self, Filtering, Format, Naming, Narrowing, Reading};
use crate::terminal;
use anyhow::{Result, bail, ensure};
use clap::Args;
use profscope_protocol::{Answer, Lens, Question, Repeats};
use profscope_views::Session;
use profscope_views::compare::{Judgement, Limits};
use profscope_views::export::diff::Request;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// The baseline: a profile, a folder of repeated runs, or - for standard input
    before: PathBuf,
    /// What to judge: a profile, a folder of repeated runs, or - for standard input
    after: PathBuf,
    /// Text for a terminal, JSON for programs, or Markdown for a pull request
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit with 1 if the total grew by more than this; with repeated runs, also by more than their spread
    #[arg(long, value_name = "PERCENT", value_parser = percent, allow_negative_numbers = true)]
    fail_above: Option<f64>,
    /// Exit with 1 if the net growth that any one function answers for is more than this share of the baseline's total
    #[arg(long, value_name = "PERCENT", value_parser = growth)]
    fail_function_above: Option<f64>,
    /// Exit with 1 if the inclusive cost of this function grew by more than this share of what it was; may be repeated
    #[arg(long, value_name = "NAME=PERCENT", value_parser = named_limit)]
    fail_named_above: Vec<NamedLimit>,
    /// How many functions to list; 0 lists all [default: 20, or all in JSON]
    #[arg(long)]
    limit: Option<u32>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    filtering: Filtering,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    naming: Naming,
}

#[derive(Clone)]
struct NamedLimit {
    name: String,
    percent: f64,
}

#[derive(PartialEq)]
pub enum Verdict {
    WithinLimits,
    LimitExceeded,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    ensure!(
        [&arguments.before, &arguments.after]
            .iter()
            .any(|path| path.as_os_str() != "-"),
        "Standard input can be read only once. Name a file for one of the sides."
    );
    let read = |path| files::side(path, &arguments.reading);
    let (before, after) = (read(&arguments.before)?, read(&arguments.after)?);
    let mut session = Session::new(after);
    session.set_baseline(Some(before))?;
    let usual_limit = if arguments.format == Format::Json {
        0
    } else {
        20
    };
    let wishes = Wishes {
        filtering: Some(&arguments.filtering),
        naming: Some(&arguments.naming),
        functions: arguments
            .fail_named_above
            .iter()
            .map(|limit| &*limit.name)
            .collect(),
        ..Wishes::new(&arguments.reading, &arguments.narrowing)
    };
    let lens = Lens {
        repeats: Repeats::AddedUp,
        ..wishes.lens(&mut session)?
    };
    if let Some(lacking) = session.lacking_in_a_run(&lens) {
        bail!("Not every run has {lacking}, so the runs cannot be compared.");
    }
    if arguments.fail_function_above.is_some()
        && !lens.filter.text.is_empty()
        && let Answer::Table(table) =
            session.answer(&lens, &Question::Table(function_table(None, 0)))
    {
        ensure!(
            table.row_count > 0,
            "No function passes the filter, so --fail-function-above would judge none."
        );
    }
    let request = Request {
        style: arguments.format.style(),
        rows: options::rows(arguments.limit.unwrap_or(usual_limit)) as usize,
        limits: limits(arguments, &session, &lens)?,
    };
    let differences = session.differences(&lens, &request, arguments.reading.redaction());
    terminal::print(differences.printout)?;
    let Judgement { breaches, doubts } = differences.judgement;
    if breaches.is_empty() {
        ensure!(doubts.is_empty(), doubts.join("\n"));
        return Ok(Verdict::WithinLimits);
    }
    // One limit that is exceeded decides the matter, whatever the others would have shown.
    for sentence in breaches.iter().chain(&doubts) {
        terminal::tell(sentence);
    }
    Ok(Verdict::LimitExceeded)
}

fn limits(arguments: &Arguments, session: &Session, lens: &Lens) -> Result<Limits> {
    let named = arguments.fail_named_above.iter();
    let function = |name| function_named(session, lens, name, &arguments.reading);
    let named = named.map(|limit| Ok((function(&limit.name)?, limit.percent)));
    Ok(Limits {
        total: arguments.fail_above,
        any_function: arguments.fail_function_above,
        named: named.collect::<Result<_>>()?,
    })
}

fn percent(text: &str) -> Result<f64, String> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
        .ok_or_else(|| "a number is expected".into())
}

fn growth(text: &str) -> Result<f64, String> {
    let percent = percent(text)?;
    if percent < 0.0 {
        return Err("a number of 0 or more is expected".into());
    }
    Ok(percent)
}

fn named_limit(text: &str) -> Result<NamedLimit, String> {
    // A name may hold a = itself, as `operator==` does.
    let (name, percent) = text
        .rsplit_once('=')
        .ok_or("a name, = and a number are expected")?;
    Ok(NamedLimit {
        name: name.into(),
        percent: growth(percent)?,
    })
}
