//! The options that several commands share.

use crate::recording::Wish;
use anyhow::ensure;
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use profscope_model::profile::{InlinedCode, RunOrder};
use profscope_protocol::{self as protocol, Grouping, TimeRange};
use profscope_recipes::{RECIPES, Recipe, Subject};
use profscope_views::export::diff::Style;
use profscope_views::export::function;
use std::fmt::Display;
use std::path::PathBuf;

#[derive(Args, Clone, Default)]
pub struct Reading {
    /// The event to show [default: the most useful one]
    #[arg(long)]
    pub event: Option<String>,
    /// Keep only the samples of this time, in seconds since the first; FROM is inside, TO is not, and either may be empty
    #[arg(long, value_name = "FROM,TO", value_parser = range, allow_hyphen_values = true)]
    pub time: Option<TimeRange>,
    /// Keep only the threads of this name or id; may be repeated
    #[arg(long, value_name = "NAME|ID")]
    pub thread: Vec<String>,
    /// Keep only the samples with this label; may be repeated, for any of a key's values and all of the keys
    #[arg(long, value_name = "KEY=VALUE", value_parser = label)]
    pub label: Vec<Label>,
    /// An executable, library, debug file, perf map, kallsyms or source map of the profile, or a folder or an archive
    /// of them; may be repeated
    #[arg(long, value_name = "FILE")]
    pub executable: Vec<PathBuf>,
    /// Show inlined code under its own name [default, except for perf without --call-graph dwarf]
    #[arg(long)]
    inline: bool,
    /// Show inlined code under the name of the function that holds it
    #[arg(long, conflicts_with = "inline")]
    no_inline: bool,
    /// Most commands show no instruction, and need no time spent on disassembly.
    #[arg(skip)]
    pub most_instructions: usize,
    #[arg(skip)]
    pub telling: Telling,
    /// Remove what is private from the output
    #[arg(long, value_enum)]
    pub redact: Option<Redact>,
}

/// How much is said on standard error about the files that are read.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Telling {
    #[default]
    All,
    /// The tool has made the recording, so there is no doubt that the executables are its own.
    WithoutMatches,
    /// The files are temporary, and their warnings are part of what is printed later.
    Nothing,
}

#[derive(Clone)]
pub struct Label {
    pub key: String,
    /// Empty for the samples that lack the key.
    pub value: String,
}

impl Reading {
    /// For what the tool has recorded by this recipe.
    pub fn of_recording(self, recipe: &Recipe, telling: Telling) -> Self {
        Self {
            event: self.event.or(recipe.event.map(String::from)),
            telling,
            ..self
        }
    }

    pub fn disassembling(&self, most_instructions: usize) -> Self {
        Self {
            most_instructions,
            ..self.clone()
        }
    }

    /// The options as words, for a command that is to look at the same samples.
    pub fn words(&self) -> Vec<String> {
        let range = |range: &TimeRange| range.ends().join(",");
        let label = |label: &Label| format!("{}={}", label.key, label.value);
        let flags = [("--inline", self.inline), ("--no-inline", self.no_inline)];
        [
            option("event", &self.event),
            option("time", self.time.iter().map(range)),
            option("thread", &self.thread),
            option("label", self.label.iter().map(label)),
            option(
                "executable",
                self.executable.iter().map(|path| path.display()),
            ),
            flags
                .into_iter()
                .filter(|flag| flag.1)
                .map(|flag| flag.0.into())
                .collect(),
        ]
        .concat()
    }

    pub fn inlined_code(&self) -> Option<InlinedCode> {
        let own_name = self.inline.then_some(InlinedCode::OwnName);
        own_name.or(self.no_inline.then_some(InlinedCode::HostName))
    }

    pub fn redaction(&self) -> Option<protocol::Redact> {
        self.redact.map(|redact| match redact {
            Redact::Paths => protocol::Redact::Paths,
            Redact::Names => protocol::Redact::Names,
        })
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Redact {
    /// Directories, the command line, process ids and skipped text
    Paths,
    /// Those, and all names
    Names,
}

#[derive(Args, Clone, Default)]
pub struct Narrowing {
    /// Give the cost of a function, file, library or package to its callers; * stands for any text; may be repeated
    #[arg(long, value_name = "NAME")]
    pub hide: Vec<String>,
    /// Keep only the cost that arises within a function or package
    #[arg(long, value_name = "NAME")]
    pub focus: Option<String>,
    /// Count a package, or the files under a path, as your own code; may be repeated
    #[arg(long, value_name = "PACKAGE|PATH")]
    pub own: Vec<String>,
    /// Count a package, or the files under a path, as a library; may be repeated, and wins over --own
    #[arg(long, value_name = "PACKAGE|PATH")]
    pub not_own: Vec<String>,
    #[command(flatten)]
    pub folding: Folding,
}

impl Narrowing {
    /// The options as words, without those of [`Folding`].
    pub fn words(&self) -> Vec<String> {
        [
            option("hide", &self.hide),
            option("focus", &self.focus),
            option("own", &self.own),
            option("not-own", &self.not_own),
        ]
        .concat()
    }
}

/// With `=`, a value may start with a hyphen.
fn option(name: &str, values: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    values
        .into_iter()
        .map(|value| format!("--{name}={value}"))
        .collect()
}

#[derive(Args, Clone, Copy, Default)]
pub struct Folding {
    /// Join Valgrind's f'2 and f'caller, and py-spy's and rbspy's lines of f, into f [default, except in exports
    /// that are no pictures]
    #[arg(long)]
    pub fold: bool,
    /// Keep those apart, as the file has them
    #[arg(long, conflicts_with = "fold")]
    pub no_fold: bool,
}

#[derive(Args, Default)]
pub struct Filtering {
    /// List only functions with this text in their name, file or object
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
    /// Take the filter as a regular expression
    #[arg(long, requires = "filter")]
    pub regex: bool,
    /// Match the filter against names only, without paths, parameters and template arguments
    #[arg(long, requires = "filter")]
    pub names_only: bool,
}

#[derive(Args, Default)]
pub struct Naming {
    /// Print whole names, with their scopes, template arguments and parameters
    #[arg(long)]
    pub full_names: bool,
}

#[derive(Args, Default)]
pub struct SourceFolders {
    /// Look for source files under this folder, and not only under the current one; may be repeated
    #[arg(long, value_name = "DIR")]
    pub source: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
}

impl Format {
    pub fn style(self) -> Style {
        match self {
            Self::Text => Style::Text,
            Self::Json => Style::Json,
            Self::Markdown => Style::Markdown,
        }
    }
}

/// The formats of an answer that is no comment.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum TextOrJson {
    #[default]
    Text,
    Json,
}

impl TextOrJson {
    pub fn style(self) -> function::Style {
        match self {
            Self::Text => function::Style::Text,
            Self::Json => function::Style::Json,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Group {
    /// Crate, namespace, module or library
    Package,
    Object,
    File,
    /// Class or namespace
    #[value(alias = "namespace")]
    Class,
    Cycle,
}

impl Group {
    pub fn grouping(self) -> Grouping {
        match self {
            Self::Package => Grouping::Package,
            Self::Object => Grouping::Object,
            Self::File => Grouping::File,
            Self::Class => Grouping::Scope,
            Self::Cycle => Grouping::Cycle,
        }
    }
}

#[derive(Args)]
pub struct Profiling {
    /// The profiler [default: the best that is installed and allowed for the program]
    #[arg(long, value_name = "PROFILER", value_parser = profiler_names())]
    with: Option<String>,
    /// Record allocations in place of time
    #[arg(long)]
    pub memory: bool,
}

impl Profiling {
    pub fn wish(&self) -> Wish<'_> {
        Wish {
            profiler: self.with.as_deref(),
            subject: if self.memory {
                Subject::Memory
            } else {
                Subject::Time
            },
            duration: None,
        }
    }
}

fn profiler_names() -> PossibleValuesParser {
    let mut names = RECIPES.each_ref().map(|recipe| recipe.name).to_vec();
    names.dedup();
    PossibleValuesParser::new(names)
}

/// The options of a series.
#[derive(Args, Default)]
pub struct Ordering {
    /// The order of the runs
    #[arg(long, value_enum)]
    order: Option<Order>,
    /// The size of each run's input, in the order of the runs, to find what grows faster than the input
    #[arg(long, value_name = "N,N,…", value_delimiter = ',', value_parser = size)]
    sizes: Vec<f64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    /// As the files are named on the command line
    Given,
    /// By the time that each file states, as pprof's, Java's and Firefox's do
    Recorded,
    /// By the date of each file
    Modified,
    /// By name, with run-9 before run-10
    Name,
}

impl Ordering {
    pub fn order(&self) -> Option<RunOrder> {
        self.order.map(|order| match order {
            Order::Given => RunOrder::Given,
            Order::Recorded => RunOrder::Recorded,
            Order::Modified => RunOrder::Modified,
            Order::Name => RunOrder::Name,
        })
    }

    pub fn has_sizes(&self) -> bool {
        !self.sizes.is_empty()
    }

    pub fn sizes_of(&self, run_count: usize) -> anyhow::Result<Vec<f64>> {
        let sizes = &self.sizes;
        ensure!(
            sizes.is_empty() || sizes.len() == run_count,
            "There are {run_count} runs, but --sizes has {}. Give one size for each run.",
            sizes.len()
        );
        ensure!(
            sizes.is_empty() || sizes.iter().any(|size| *size != sizes[0]),
            "All sizes are equal, so they cannot show how a cost grows."
        );
        Ok(sizes.clone())
    }
}

fn size(text: &str) -> Result<f64, &'static str> {
    match protocol::parse_sizes(text).as_deref() {
        Some(&[size]) => Ok(size),
        _ => Err("a number above 0 is expected"),
    }
}

/// The number of rows for a `--limit`, where 0 means all.
pub fn rows(limit: u32) -> u32 {
    if limit == 0 { u32::MAX } else { limit }
}

fn range(text: &str) -> Result<TimeRange, &'static str> {
    TimeRange::parse(text)
        .ok_or("two times in seconds are expected, the earlier first, such as 2.1,3")
}

fn label(text: &str) -> Result<Label, &'static str> {
    let (key, value) = text
        .split_once('=')
        .ok_or("a key, = and a value are expected")?;
    Ok(Label {
        key: key.into(),
        value: value.into(),
    })
}
