use crate::{
    Badge, Chart, CompanionInfo, Grouping, Hidden, Hue, Key, Lanes, Lens, Picture, Sentence,
    ShortName, Table, TimeRange, Within,
};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    ProfileInfo(ProfileInfo),
    Overview(Overview),
    Findings(Findings),
    /// The filter is not a valid expression, and is ignored.
    FilterError(Option<String>),
    Details(Details),
    Table(Table),
    Picture(Picture),
    Chart(Chart),
    /// A name and then figures, one to a line.
    Tooltip(String),
    Lanes(Lanes),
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
    /// Whether the chosen samples have any.
    pub has_cost: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    pub text: String,
    /// Measurements are missing, so figures may be too low.
    pub is_incomplete: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PartChoice {
    pub label: String,
    /// A snapshot of which the file has only the size.
    pub lacks_stacks: bool,
}

/// What a profile is and which views it can fill. Its facts and totals are those of the run that the views show, so it
/// changes with the baseline, the slice and a swap.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProfileInfo {
    pub format: String,
    /// For the status bar: creator and command.
    pub headline: String,
    /// Equal for files that can be merged, unless they name different programs. `None` where a sum is not to be
    /// suggested, as several files are most likely snapshots of one process.
    pub family: Option<String>,
    /// Whether the file says which program was run.
    pub names_program: bool,
    pub events: Vec<EventChoice>,
    pub default_event: String,
    /// Columns that the function table can add: key and title.
    pub extra_columns: Vec<(String, String)>,
    /// Each thread, dump or snapshot.
    pub parts: Vec<PartChoice>,
    /// Parts are snapshots: exactly one is chosen, and there is a timeline.
    pub snapshot: Option<u32>,
    /// All the time that there is, if the file says when each sample was taken.
    pub time: Option<TimeRange>,
    /// Their ids are below this.
    pub label_count: u32,
    /// How many lanes show at first, so that their room is kept while they are drawn. 0 where there are no times,
    /// parts or labels to choose among.
    pub lane_count: u32,
    pub groupings: Vec<Grouping>,
    /// Without it the treemap is the first picture.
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
    /// Of both runs, in a comparison. Those about missing measurements come first.
    pub warnings: Vec<Warning>,
    /// Line number or range, and text. It may hold fewer than `skipped_lines`.
    pub skipped: Vec<(String, String)>,
    pub skipped_lines: u32,
}

impl ProfileInfo {
    /// The one that the lens shows.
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
    /// The function to select first: the hottest of the program's own, or the one that changed most.
    pub hottest: Option<Key>,
    /// For chips: each of `Lens::hidden` that the profile has, with its name, and the name of the focus.
    pub hidden: Vec<(Hidden, String)>,
    pub focus: Option<String>,
    /// For a chip: the chosen parts, if the lens chooses any.
    pub parts: Option<String>,
    /// For chips: each of the chosen and the excluded labels.
    pub chosen_labels: Vec<String>,
    pub excluded_labels: Vec<String>,
    /// Where a profile is compared with itself: what the two sides are, such as "Before: the rest · After: worker-1".
    pub sides: Option<String>,
    /// In a comparison: what happened to the total, and which functions account for it.
    pub verdict: Option<Sentence>,
    /// Short sentences to show above the table: too few samples, cost outside functions, unmatched cost.
    pub notices: Vec<String>,
}

/// What is costly, and why. A comparison has its verdict instead.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// Up to three.
    pub sentences: Vec<Sentence>,
    /// Self cost by package, the costliest first. Empty where one package has it all.
    pub packages: Vec<PackageShare>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PackageShare {
    /// As a [`Within::Group`] of [`Grouping::Package`]. `None` stands for all the small packages.
    pub group: Option<Key>,
    pub name: String,
    /// Of the total, such as "47.1%".
    pub percent: String,
    /// Of the bar, from 0 to 1.
    pub width: f32,
    pub hue: Hue,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PackageName {
    /// As a [`Within::Group`] of [`Grouping::Package`].
    pub group: Key,
    pub name: String,
    pub hue: Hue,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    pub id: u32,
    pub path: String,
    /// The profile's other files of the same name, any of which a file of the user's might be.
    pub namesakes: Vec<String>,
    pub has_text: bool,
    /// The text that was given ends before a line that has a cost, so it is not the file that was profiled.
    pub is_too_short: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub label: ShortName,
    pub full_name: String,
    /// Only where the profile has several.
    pub package: Option<PackageName>,
    /// Whole paths.
    pub place: String,
    pub badges: Vec<Badge>,
    /// Label and value: self, inclusive, calls and so on.
    pub figures: Vec<(String, String)>,
    /// What can be hidden, with its short name: the function, its package, its file, its object.
    pub hideable: Vec<(Hidden, String)>,
    /// The cycle that it is in.
    pub cycle: Option<Within>,
    /// The files that its lines are in.
    pub source_files: Vec<SourceFile>,
}
