use super::judging::{Judging, Verdict};
use crate::files;
use anyhow::{Result, ensure};
use clap::Args;
use profscope_views::Session;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// The baseline: a profile, a folder of repeated runs, or - for standard input
    before: PathBuf,
    /// What to judge: a profile, a folder of repeated runs, or - for standard input
    after: PathBuf,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(
    Arguments {
        before,
        after,
        judging,
    }: &Arguments,
) -> Result<Verdict> {
    ensure!(
        [before, after].iter().any(|path| path.as_os_str() != "-"),
        "Standard input can be read only once. Name a file for one of the sides."
    );
    let read = |path| files::side(path, &judging.reading);
    let (before, after) = (read(before)?, read(after)?);
    let mut session = Session::new(after);
    session.set_baseline(Some(before))?;
    let lens = judging.lens(&mut session, &judging.reading)?;
    judging.judge(&mut session, &lens)
}
