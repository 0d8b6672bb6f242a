//! The commands with which `top` ends. They carry its options, so that they look at the same samples.

use crate::options::{Narrowing, Reading};
use crate::recording::quoted;
use profscope_protocol::Lens;
use profscope_views::Session;
use profscope_views::export::top::{NextStep, NextSteps};
use profscope_views::printable;
use std::path::PathBuf;

/// A longer list of files would drown the command.
const MOST_FILES: usize = 8;

pub(super) fn next_commands(
    session: &Session,
    lens: &Lens,
    files: &[PathBuf],
    reading: &Reading,
    narrowing: &Narrowing,
) -> Vec<String> {
    // A command needs the real names and paths.
    let steps =
        (reading.redact.is_none() && files.len() <= MOST_FILES).then(|| session.next_steps(lens));
    let Some(NextSteps { function, steps }) = steps.flatten() else {
        return Vec::new();
    };
    let (function, files) = (
        printable(&function),
        Vec::from_iter(files.iter().map(|path| path.display().to_string())),
    );
    let command = |name: &str, operands: &[String], own: Vec<String>| {
        let options = [
            own,
            reading.words(),
            Vec::from_iter((!lens.joins_names).then(|| "--no-fold".into())),
        ]
        .concat();
        let words = if operands
            .iter()
            .any(|word| word.starts_with('-') && word != "-")
        {
            [&options[..], &["--".into()], operands].concat()
        } else {
            [operands, &options].concat()
        };
        format!(
            "profscope {name} {}",
            Vec::from_iter(words.iter().map(quoted)).join(" ")
        )
    };
    let [file] = &files[..] else {
        // Only `top` adds files up.
        let focused = Narrowing {
            focus: Some(function),
            ..narrowing.clone()
        };
        return Vec::from_iter(
            steps
                .contains(&NextStep::TreeBelow)
                .then(|| command("top", &files, focused.words())),
        );
    };
    let operands = [file.clone(), function];
    let of_step = |step: &NextStep| match step {
        NextStep::Lines => command("annotate", &operands, Vec::new()),
        NextStep::TreeBelow => command("tree", &operands, narrowing.words()),
        NextStep::TreeAbove => command(
            "tree",
            &operands,
            [vec!["--bottom-up".into()], narrowing.words()].concat(),
        ),
        NextStep::Calls => command("calls", &operands, narrowing.words()),
    };
    steps.iter().map(of_step).collect()
}
