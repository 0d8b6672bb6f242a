use crate::{
    Badge, Chart, CompanionInfo, Grouping, Hidden, Hue, Key, Lanes, Lens, OwnSummary, Picture,
    RunBars, RunChoice, Sentence, SeriesInfo, ShortName, SourceLine, Standing, Table, TimeRange,
    Tone, Within,
};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    ProfileInfo(ProfileInfo),
    Overview(Overview),
    Findings(Findings),
    /// Why the filter is not a valid expression, if it is not. An invalid filter is ignored.
    FilterError(Option<String>),
    Details(Details),
    /// `None` if the profile lacks the function.
    Selected(Option<Selected>),
    Table(Table),
    Picture(Picture),
    Chart(Chart),
    /// A name and then figures, one to a line.
    Tooltip(String),
    Lanes(Lanes),
    RunBars(RunBars),
    Path(Vec<Key>),
    Files(Vec<SourceFile>),
    /// The parameters of a link.
    Link(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct EventChoice {
    pub name: String,
    /// Such as "Instructions (Ir) · 20.2 G".
    pub label: String,
    pub is_derived: bool,
    /// Whether the chosen samples have any cost of this event.
    pub has_cost: bool,
    /// Whether the page lists it. A kind of wait that never happened can only be named in a link or an option.
    pub is_offered: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    pub text: String,
    /// Measurements are missing, so figures may be too low.
    pub is_incomplete: bool,
    /// It matters only for the timeline and for ranges of time.
    pub is_about_times: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PartChoice {
    pub label: String,
    /// Whether this is a heap snapshot for which the file records only the size, and no stacks.
    pub lacks_stacks: bool,
}

/// What a profile is and which views it can fill. Its facts and totals are those of the run that the views show, so it
/// changes with the baseline, the slice and a swap.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProfileInfo {
    pub format: String,
    /// For the status bar: creator and command.
    pub headline: String,
    /// Profiles with an equal family are offered for merging. Files that name different programs have different
    /// families. `None` if merging should not be suggested, because several such files are most likely snapshots of one
    /// process.
    pub family: Option<String>,
    /// Whether the file says which program was run.
    pub names_program: bool,
    pub events: Vec<EventChoice>,
    pub default_event: String,
    /// Columns that the function table can add: key and title.
    pub extra_columns: Vec<(String, String)>,
    /// Each thread, dump or snapshot.
    pub parts: Vec<PartChoice>,
    /// Set if the parts are heap snapshots. Exactly one is then shown, by default the part with this index.
    pub snapshot: Option<u32>,
    /// The time that the whole profile spans, if the file says when each sample was taken.
    pub time: Option<TimeRange>,
    /// The number of labels. Label ids are less than this.
    pub label_count: u32,
    /// How many lanes show at first, so that the page can reserve their space before they arrive. 0 if there are no
    /// times, parts or labels to choose among.
    pub lane_count: u32,
    /// Set if the profile is a series whose runs can be chosen, which they cannot while it has a baseline.
    pub series: Option<SeriesInfo>,
    pub groupings: Vec<Grouping>,
    /// Whether there is a call graph to draw. If not, the treemap is the first picture.
    pub has_graph: bool,
    pub has_lines: bool,
    pub has_addresses: bool,
    pub companions: CompanionInfo,
    /// What [`Lens::joins_names`](crate::Lens) joins in this profile, such as "recursion levels".
    pub joinable: Option<String>,
    /// Whether some short names leave something out.
    pub has_long_names: bool,
    pub is_comparison: bool,
    /// Label and value.
    pub facts: Vec<(String, String)>,
    /// In a comparison these are the warnings of both runs. Warnings about missing measurements come first.
    pub warnings: Vec<Warning>,
    /// Input lines that were skipped: the line number or range, and the text. `skipped_lines` has the full count, which
    /// may be higher.
    pub skipped: Vec<(String, String)>,
    pub skipped_lines: u32,
}

impl ProfileInfo {
    /// The event that the lens shows.
    pub fn event(&self, lens: &Lens) -> Option<&EventChoice> {
        let name = lens.event.as_ref().unwrap_or(&self.default_event);
        self.events.iter().find(|event| event.name == *name)
    }
}

/// What the lens as a whole shows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    /// Such as "1,204 functions".
    pub function_count: String,
    /// The function to select first: that of the first finding.
    pub hottest: Option<Key>,
    pub own_code: OwnSummary,
    /// For the chips above the table: each item of `Lens::hidden` that the profile has, with its name. `focus` is the
    /// name of the focus.
    pub hidden: Vec<(Hidden, String)>,
    pub focus: Option<String>,
    /// For a chip: the chosen parts, if the lens chooses any.
    pub parts: Option<String>,
    /// For chips: each of the chosen and the excluded labels.
    pub chosen_labels: Vec<String>,
    pub excluded_labels: Vec<String>,
    /// If a profile is compared with itself, this names the two operands: "Before: the rest · After: worker-1".
    pub sides: Option<String>,
    /// In a comparison: whether the later run is slower, and what happened to the total.
    pub verdict: Option<Sentence>,
    /// Short sentences to show above the table: too few samples, cost outside functions, unmatched cost.
    pub notices: Vec<String>,
}

/// What is costly, and why. In a comparison, the causes of the change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub head: Option<Head>,
    /// The most important first.
    pub list: Vec<Finding>,
    /// Self cost by package, the costliest first. Empty where one package has it all.
    pub packages: Vec<PackageShare>,
}

/// What stands above the findings: how long the run took, and what the figures are of. Either part may be empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// Such as "4.52 s elapsed."
    pub lead: String,
    pub rest: String,
}

impl Head {
    pub fn text(&self) -> String {
        format!("{} {}", self.lead, self.rest).trim().into()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// A share of the total such as "41.2%", a change such as "+34.5 M", or the length of a stall. Empty for a remark.
    pub figure: String,
    /// The length of the figure's bar, from 0 to 1.
    pub bar: f32,
    pub tone: Tone,
    /// A sentence without its full stop. It is empty in a remark, which is all `evidence`.
    pub headline: Sentence,
    /// Such as "orders.cpp:28". May be empty.
    pub place: String,
    /// Any number of sentences.
    pub evidence: Sentence,
    pub advice: Option<String>,
    /// The time that the finding is about.
    pub range: Option<TimeRange>,
    /// The runs of a series whose comparison shows the finding.
    pub runs: Option<RunChoice>,
    /// What a click selects.
    pub function: Option<Key>,
    pub line: Option<SourceLine>,
}

impl Finding {
    /// The headline, the place and the evidence as plain sentences.
    pub fn text(&self) -> String {
        let headline = match (self.headline.to_string(), &*self.place) {
            (headline, _) if headline.is_empty() => headline,
            (headline, "") => format!("{headline}. "),
            (headline, place) => format!("{headline}, at {place}. "),
        };
        format!("{headline}{}", self.evidence).trim_end().into()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PackageShare {
    /// The package's key, for a [`Within::Group`] of [`Grouping::Package`]. `None` stands for all the small packages.
    pub group: Option<Key>,
    pub name: String,
    /// The share of the total, such as "47.1%".
    pub percent: String,
    /// The width of the package's part of the bar, from 0 to 1.
    pub width: f32,
    pub hue: Hue,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PackageName {
    /// The package's key, for a [`Within::Group`] of [`Grouping::Package`].
    pub group: Key,
    pub name: String,
    pub hue: Hue,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    pub id: u32,
    pub path: String,
    /// The profile's other files of the same name. A user's file of that name could be any of them.
    pub namesakes: Vec<String>,
    pub has_text: bool,
    /// The text that was given ends before a line that has a cost, so it is not the file that was profiled.
    pub is_too_short: bool,
}

/// A selected function, as a page that embeds the viewer hears of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Selected {
    /// Its whole name, which a link takes too.
    pub function: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub label: ShortName,
    pub full_name: String,
    /// The function's package. `None` unless the profile has several.
    pub package: Option<PackageName>,
    pub standing: Standing,
    /// Where the function is, with paths in full.
    pub place: String,
    pub badges: Vec<Badge>,
    /// Label and value: self, inclusive, calls and so on.
    pub figures: Vec<(String, String)>,
    /// What can be hidden, with its short name: the function, its package, its file, its object.
    pub hideable: Vec<(Hidden, String)>,
    /// The cycle that the function is in.
    pub cycle: Option<Within>,
    /// The files that the function's lines are in.
    pub source_files: Vec<SourceFile>,
}
