use clap::{Args, Parser, Subcommand, ValueEnum};
use profscope_protocol::TimeRange;
use std::path::PathBuf;

/// Prints, compares and converts profiler output.
///
/// It reads callgrind, Xdebug, gprof, gmon.out, opreport, loop profiler, perf script, folded stacks, pprof,
/// .cpuprofile and Massif files, plain or compressed, and tells the format from the content.
#[derive(Parser)]
#[command(name = "profscope", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print the costliest functions
    Top(Top),
    /// Write a profile in another format
    Export(Export),
    /// Print what changed between two runs
    Diff(Diff),
}

#[derive(Args)]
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
    /// The program that wrote a gmon.out
    #[arg(long, value_name = "FILE")]
    pub executable: Option<PathBuf>,
    /// Remove what is private from the output
    #[arg(long, value_enum)]
    pub redact: Option<Redact>,
}

#[derive(Clone)]
pub struct Label {
    pub key: String,
    /// Empty for the samples that lack the key.
    pub value: String,
}

#[derive(Args)]
pub struct Narrowing {
    /// List only functions with this text in their name, file or object
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
    /// Take the filter as a regular expression
    #[arg(long, requires = "filter")]
    pub regex: bool,
    /// Match the filter against names only, without paths, parameters and template arguments
    #[arg(long, requires = "filter")]
    pub names_only: bool,
    /// Give the cost of a function, file, library or package to its callers; * stands for any text; may be repeated
    #[arg(long, value_name = "NAME")]
    pub hide: Vec<String>,
    /// Keep only the cost that arises within a function or package
    #[arg(long, value_name = "NAME")]
    pub focus: Option<String>,
    /// Join Valgrind's f'2 and f'caller, and py-spy's and rbspy's lines of f, into f [default, except in JSON]
    #[arg(long)]
    pub fold: bool,
    /// Keep those apart, as the file has them
    #[arg(long, conflicts_with = "fold")]
    pub no_fold: bool,
    /// Print whole names, with their scopes, template arguments and parameters
    #[arg(long)]
    pub full_names: bool,
}

#[derive(Args)]
pub struct Top {
    /// Profiles to add up, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The column to sort by [default: self]
    #[arg(long, value_enum)]
    pub sort: Option<SortBy>,
    /// How many rows to print; 0 prints all
    #[arg(long, default_value_t = 20)]
    pub limit: u32,
    /// List groups of functions
    #[arg(long, value_enum)]
    pub group: Option<Group>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub narrowing: Narrowing,
}

#[derive(Args)]
pub struct Export {
    /// Profiles to add up, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The format to write
    #[arg(long, value_enum)]
    pub to: Target,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Diff {
    /// The baseline, or - for standard input
    pub before: PathBuf,
    /// The run to judge, or - for standard input
    pub after: PathBuf,
    #[arg(long, value_enum, default_value_t = DiffFormat::Text)]
    pub format: DiffFormat,
    /// Exit with 1 if the total grew by more than this
    #[arg(long, value_name = "PERCENT", value_parser = percent, allow_negative_numbers = true)]
    pub fail_above: Option<f64>,
    /// How many functions to list; 0 lists all [default: 20, or all in JSON]
    #[arg(long)]
    pub limit: Option<usize>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub narrowing: Narrowing,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SortBy {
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

#[derive(Clone, Copy, ValueEnum)]
pub enum Target {
    Json,
    Csv,
    Dot,
    /// The call graph, or the treemap of a flat profile
    Svg,
    Callgrind,
    Folded,
    Pprof,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Redact {
    /// Directories, the command line, process ids and skipped text
    Paths,
    /// Those, and all names
    Names,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DiffFormat {
    Text,
    Json,
    Markdown,
}

fn percent(text: &str) -> Result<f64, String> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
        .ok_or_else(|| "a number is expected".into())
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
