//! What the runs of a series are called.

use profscope_model::profile::{Profile, RunId};
use profscope_protocol::RunSpan;

/// Both lists are in the order of the runs.
pub(crate) struct RunNames {
    /// The names of the files, without the folders that all share.
    pub names: Vec<String>,
    /// Only the words that differ, such as `17` for `request-17.out`.
    pub labels: Vec<String>,
}

impl RunNames {
    pub fn new(profile: &Profile, order: &[RunId]) -> Self {
        let paths: Vec<_> = order
            .iter()
            .map(|run| &*profile.runs[run.index()].name)
            .collect();
        let steps = paths
            .iter()
            .map(|path| path.split_inclusive(['/', '\\']).collect());
        let names = without_shared(steps.collect(), Ends::Start);
        let words = names.iter().map(|name| {
            name.split_inclusive(|c: char| !c.is_alphanumeric())
                .collect()
        });
        let trimmed = |label: String| {
            label
                .trim_end_matches(['.', '-', '_', '/', '\\'])
                .to_owned()
        };
        Self {
            labels: without_shared(words.collect(), Ends::Both)
                .into_iter()
                .map(trimmed)
                .collect(),
            names,
        }
    }

    pub fn of_span(&self, span: RunSpan) -> String {
        match &self.names[span.places()] {
            [first, .., last] => format!("{first} to {last}"),
            one => one.concat(),
        }
    }
}

#[derive(PartialEq)]
enum Ends {
    Start,
    Both,
}

/// Joins the pieces of each text again, less those that all texts start or end with. At least one piece stays.
fn without_shared(texts: Vec<Vec<&str>>, ends: Ends) -> Vec<String> {
    let spare = texts
        .iter()
        .map(Vec::len)
        .min()
        .unwrap_or(0)
        .saturating_sub(1);
    let start = (0..spare)
        .take_while(|&at| texts.iter().all(|text| text[at] == texts[0][at]))
        .count();
    let is_shared_end = |&back: &usize| {
        ends == Ends::Both
            && texts
                .iter()
                .all(|text| text.iter().nth_back(back) == texts[0].iter().nth_back(back))
    };
    let end = (0..spare - start).take_while(is_shared_end).count();
    texts
        .iter()
        .map(|text| text[start..text.len() - end].concat())
        .collect()
}
