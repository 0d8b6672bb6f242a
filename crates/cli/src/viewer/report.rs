//! From files and options to the page that Save report would write for them.

use super::single_file::Viewer;
use crate::files;
use crate::lens::Wishes;
use crate::options::{Filtering, Narrowing, Ordering, Reading, SourceFolders};
use crate::sources::Roots;
use anyhow::Result;
use clap::Args;
use profscope_model::limits;
use profscope_protocol::link::{self, Parameters, Wording};
use profscope_protocol::{Answer, Lens, Question, Redact, Slice};
use profscope_views::Session;
use profscope_views::export::Packing;
use std::path::{Path, PathBuf};

/// The options that `open` and `report` share.
#[derive(Args, Default)]
pub struct Contents {
    /// The earlier run to compare with, or a folder of repeated runs
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    ordering: Ordering,
    #[command(flatten)]
    pub folders: SourceFolders,
    /// The viewer as one file, profscope.html, for a tool that has none built in
    #[arg(long, value_name = "FILE")]
    viewer: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    filtering: Filtering,
    #[command(flatten)]
    narrowing: Narrowing,
}

/// What a report holds besides the profile.
#[derive(Clone, Copy)]
pub struct Included {
    pub source: bool,
    pub disassembly: bool,
}

pub struct Report {
    pub page: String,
    /// The options leave something out of the view, which whoever gets the report can bring back.
    pub holds_more_than_shown: bool,
}

impl Contents {
    pub fn new(reading: Reading, viewer: Option<PathBuf>) -> Self {
        Self {
            reading,
            viewer,
            ..Self::default()
        }
    }

    /// The files that are read besides the profiles.
    pub fn other_inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.baseline, &self.viewer]
            .into_iter()
            .flatten()
            .chain(&self.reading.executable)
    }

    pub fn report(
        &self,
        paths: &[PathBuf],
        included: Included,
        packing: Packing,
    ) -> Result<Report> {
        let (viewer, roots) = (
            Viewer::load(self.viewer.as_deref())?,
            Roots::new(&self.folders)?,
        );
        let reading = self.reading.disassembling(if included.disassembly {
            limits::INSTRUCTIONS
        } else {
            0
        });
        let sum = files::for_page(paths, &self.ordering, self.baseline.is_some(), &reading)?;
        let is_series = sum.profile.series.is_some() && sum.names.len() > 1;
        let mut session = Session::new(sum.profile);
        if let Some(path) = &self.baseline {
            session.set_baseline(Some(files::side(path, &reading)?))?;
        }
        let wishes = Wishes {
            filtering: Some(&self.filtering),
            ..Wishes::new(&self.reading, &self.narrowing)
        };
        let mut lens = wishes.lens(&mut session)?;
        let holds_more_than_shown =
            lens.is_narrowed() || lens.slice != Slice::default() || !lens.filter.text.is_empty();
        lens.series.sizes = self.ordering.sizes_of(sum.names.len())?;
        // The parts of a slice are those of all runs.
        if lens.slice == Slice::default() {
            lens.series.runs = session.suggested_runs(&lens, &drop);
        }
        if included.source {
            roots.add_all_to(&mut session);
        }
        let names: Vec<_> = sum
            .names
            .iter()
            .map(|name| file_name(Path::new(name)))
            .collect();
        let name = if is_series {
            link::name_of_series(&sum.names)
        } else {
            link::name_of_sum(&names)
        };
        // Runs are often files of one name in two folders.
        let baseline = self.baseline.as_ref().map(|path| {
            Some(file_name(path))
                .filter(|baseline| *baseline != name)
                .unwrap_or_else(|| path.display().to_string())
        });
        let view = View {
            lens,
            name,
            baseline,
            redact: self.reading.redaction(),
        };
        Ok(Report {
            page: page(&viewer, &mut session, view, included, packing)?,
            holds_more_than_shown,
        })
    }
}

/// What a report opens on.
pub struct View {
    pub lens: Lens,
    /// What the page calls the profile, and the baseline. A redacted report holds neither.
    pub name: String,
    pub baseline: Option<String>,
    pub redact: Option<Redact>,
}

pub fn page(
    viewer: &Viewer,
    session: &mut Session,
    view: View,
    included: Included,
    packing: Packing,
) -> Result<String> {
    let View {
        mut lens,
        name,
        baseline,
        redact,
    } = view;
    let payload = session.report(&lens, included.disassembly, packing, redact);
    let mut parameters = Parameters::default();
    if redact.is_some() {
        lens.redact();
    } else {
        parameters.add(link::NAME, &name);
        if let Some(baseline) = baseline {
            parameters.add(link::BASELINE_NAME, &baseline);
        }
    }
    parameters.add_lens(&lens);
    let numbered = Question::WriteLink(parameters.text(), Wording::Numbers);
    let Answer::Link(parameters) = session.answer(&lens, &numbered) else {
        unreachable!("a link is answered with a link");
    };
    viewer.report(&parameters, &payload)
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .display()
        .to_string()
}
