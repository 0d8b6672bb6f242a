//! What `diff` and `compare` share: their options, and the way from two profiles to a verdict.

use crate::lens::{Wishes, function_named, function_table};
use crate::options::{self, Filtering, Format, Group, Naming, Narrowing, Reading};
use crate::terminal;
use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use profscope_protocol::{Answer, Lens, Question, Repeats};
use profscope_views::Session;
use profscope_views::compare::{Judgement, Limits};
use profscope_views::export::diff::{Listing, Order, Request};

#[derive(Args)]
pub struct Judging {
    /// Text for a terminal, JSON for programs, or Markdown for a pull request
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit with 1 if the total grew by more than this; with repeated runs, also by more than their spread
    #[arg(long, value_name = "PERCENT", value_parser = percent, allow_negative_numbers = true)]
    pub fail_above: Option<f64>,
    /// Exit with 1 if the net growth that any one function answers for is more than this share of the baseline's total
    #[arg(long, value_name = "PERCENT", value_parser = growth)]
    fail_function_above: Option<f64>,
    /// Exit with 1 if the inclusive cost of this function grew by more than this share of what it was; may be repeated
    #[arg(long, value_name = "NAME=PERCENT", value_parser = named_limit)]
    fail_named_above: Vec<NamedLimit>,
    /// How many rows to list; 0 lists all
    #[arg(long, default_value_t = 20)]
    limit: u32,
    /// Sort the rows by the size of this change, or by name
    #[arg(long, value_enum, default_value_t = SortBy::SelfCost)]
    sort: SortBy,
    /// List groups of functions
    #[arg(long, value_enum)]
    group: Option<Group>,
    #[command(flatten)]
    pub reading: Reading,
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
    Name,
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

impl Judging {
    pub fn has_limits_on_functions(&self) -> bool {
        self.fail_function_above.is_some() || !self.fail_named_above.is_empty()
    }

    /// `session` must have its baseline.
    pub fn lens(&self, session: &mut Session, reading: &Reading) -> Result<Lens> {
        let wishes = Wishes {
            filtering: Some(&self.filtering),
            naming: Some(&self.naming),
            functions: self
                .fail_named_above
                .iter()
                .map(|limit| &*limit.name)
                .collect(),
            ..Wishes::new(reading, &self.narrowing)
        };
        wishes.lens(session)
    }

    /// Prints the comparison. A limit that cannot be judged is an error.
    pub fn judge(&self, session: &mut Session, lens: &Lens) -> Result<Verdict> {
        let lens = Lens {
            repeats: Repeats::AddedUp,
            ..lens.clone()
        };
        if let Some(lacking) = session.lacking_in_a_run(&lens) {
            bail!("Not every run has {lacking}, so the runs cannot be compared.");
        }
        if self.fail_function_above.is_some()
            && !lens.filter.text.is_empty()
            && let Answer::Table(table) =
                session.answer(&lens, &Question::Table(function_table(None, 0)))
        {
            ensure!(
                table.row_count > 0,
                "No function passes the filter, so --fail-function-above would judge none."
            );
        }
        let order = match self.sort {
            SortBy::SelfCost => Order::SelfCost,
            SortBy::Inclusive => Order::Inclusive,
            SortBy::Calls => Order::Calls,
            SortBy::Name => Order::Name,
        };
        let request = Request {
            style: self.format.style(),
            listing: Listing {
                grouping: self.group.map(Group::grouping),
                order,
                limit: options::rows(self.limit) as usize,
            },
            limits: limits(self, session, &lens)?,
        };
        let differences = session.differences(&lens, &request, self.reading.redaction());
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
}

fn limits(arguments: &Judging, session: &Session, lens: &Lens) -> Result<Limits> {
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

pub(super) fn growth(text: &str) -> Result<f64, String> {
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
