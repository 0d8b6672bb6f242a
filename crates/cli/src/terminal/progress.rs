//! A bar on standard error while long work lasts. It shows only on a terminal.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use profscope_views::printable;
use std::io::{self, Read};
use std::time::Duration;

/// The bar appears only after this delay, so that a short read does not make it flicker.
const DELAY: Duration = Duration::from_millis(400);

/// It is cleared when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    is_due: bool,
}

impl Progress {
    /// `size` is in bytes, and is unknown for a pipe.
    pub fn new(name: &str, size: Option<u64>) -> Self {
        let template = match size {
            Some(_) => "Reading {msg:24!} {wide_bar} {decimal_bytes} of {decimal_total_bytes}",
            None => "Reading {msg:24!} {decimal_bytes}",
        };
        let name = super::concealed(name);
        let name = name.rsplit(std::path::is_separator).next().unwrap_or(&name);
        let bar = ProgressBar::with_draw_target(size, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
            .with_message(printable(name))
            .with_finish(ProgressFinish::AndClear);
        Self { bar, is_due: false }
    }

    pub fn advance(&mut self, bytes: u64) {
        if !self.is_due && self.bar.elapsed() > DELAY {
            self.is_due = true;
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(bytes);
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

/// A reader that shows its progress.
pub struct WithProgress<R> {
    input: R,
    progress: Progress,
}

impl<R> WithProgress<R> {
    pub fn new(input: R, name: &str, size: Option<u64>) -> Self {
        Self {
            input,
            progress: Progress::new(name, size),
        }
    }
}

impl<R: Read> Read for WithProgress<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.progress.advance(count as u64);
        Ok(count)
    }
}

/// A bar for work that goes through stages. It is cleared when it is dropped.
pub struct Stages(ProgressBar);

impl Stages {
    const STEPS: u64 = 1000;

    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{msg:36!} {wide_bar}").expect("the template is valid");
        Self(
            ProgressBar::new(Self::STEPS)
                .with_style(style)
                .with_finish(ProgressFinish::AndClear),
        )
    }

    /// `share` is how much of this stage is done.
    pub fn show(&self, stage: &str, share: f64) {
        self.0.set_position((share * Self::STEPS as f64) as u64);
        self.0.set_message(stage.to_owned());
    }

    /// Hides the bar while something else is printed.
    pub fn beside(&self, print: impl FnOnce()) {
        self.0.suspend(print);
    }
}
