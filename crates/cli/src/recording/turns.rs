//! Runs two commands in turns without a profiler, and notes their times, exit codes and outputs.

use super::invocation::Variable;
use super::launching::last_words;
use super::outputs::Printed;
use super::program::Target;
use super::running::{Role, Signals, Streams, start};
use anyhow::Result;
use profscope_model::profile::Trial;
use profscope_recipes::Program;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::time::{Duration, Instant};

/// The end of a failed command's messages that is searched for its last line.
const TAIL_BYTES: u64 = 4096;

/// One of the two commands, with all that has been seen of it.
pub struct Contender {
    pub target: Target,
    /// By turn, in nanoseconds.
    pub elapsed: Vec<i64>,
    pub latest: Duration,
    /// The first run that did not end with 0.
    pub failure: Option<Failure>,
    output: Option<Printed>,
}

pub struct Failure {
    pub exit_code: i32,
    /// The last line on its standard error.
    pub last_words: Option<String>,
}

impl Contender {
    pub fn new(mut target: Target) -> Self {
        // Go would answer every run but the first from its cache of test results.
        if target.program == Program::GoTest {
            let mut flags = target.invocation.variable("GOFLAGS").unwrap_or_default();
            flags.push(" -count=1");
            target
                .invocation
                .variables
                .push(Variable::new("GOFLAGS", flags));
        }
        Self {
            target,
            elapsed: Vec::new(),
            latest: Duration::ZERO,
            failure: None,
            output: None,
        }
    }

    /// A run that a signal has cut short leaves no trace.
    fn run(&mut self, signals: &Signals) -> Result<()> {
        let (mut output, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let started = Instant::now();
        let child = start(
            &self.target.invocation,
            Streams::Captured {
                output: &output,
                errors: &errors,
            },
        )?;
        let ending = signals.wait(child, Role::Program, &mut || {})?;
        if signals.have_come() {
            return Ok(());
        }
        self.latest = ending.at - started;
        if ending.exit_code != 0 && self.failure.is_none() {
            let mut tail = Vec::new();
            errors.seek(SeekFrom::Start(
                errors.metadata()?.len().saturating_sub(TAIL_BYTES),
            ))?;
            errors.read_to_end(&mut tail)?;
            self.failure = Some(Failure {
                exit_code: ending.exit_code,
                last_words: last_words(&tail),
            });
        }
        output.rewind()?;
        let lines = Printed::of(BufReader::new(output))?;
        self.output = Some(match self.output.take() {
            Some(earlier) => earlier.with_run(&lines),
            None => lines,
        });
        Ok(())
    }
}

pub struct Contest {
    pub before: Contender,
    pub after: Contender,
}

impl Contest {
    /// The first run of a command fills caches, and takes longer for that.
    pub fn warm_up(&mut self, signals: &Signals) -> Result<()> {
        self.run_both(signals)
    }

    /// A turn that a signal has cut short does not count.
    pub fn take_turn(&mut self, signals: &Signals) -> Result<()> {
        self.run_both(signals)?;
        if !signals.have_come() {
            for contender in [&mut self.before, &mut self.after] {
                contender.elapsed.push(contender.latest.as_nanos() as i64);
            }
        }
        Ok(())
    }

    /// The order changes with each turn, so that neither command always follows the other.
    fn run_both(&mut self, signals: &Signals) -> Result<()> {
        let is_reversed = self.before.elapsed.len() % 2 == 1;
        let order = if is_reversed {
            [&mut self.after, &mut self.before]
        } else {
            [&mut self.before, &mut self.after]
        };
        order
            .into_iter()
            .filter(|_| !signals.have_come())
            .try_for_each(|contender| contender.run(signals))
    }

    /// Those of the earlier and of the later command. `None` before the first turn has ended.
    pub fn trials(&self, are_timed: bool) -> Option<[Trial; 2]> {
        self.before.elapsed.first()?;
        let output = self
            .before
            .output
            .as_ref()?
            .match_with(self.after.output.as_ref()?);
        Some([&self.before, &self.after].map(|contender| {
            Trial {
                elapsed: are_timed.then(|| contender.elapsed.clone()),
                exit_code: contender
                    .failure
                    .as_ref()
                    .map_or(0, |failure| failure.exit_code),
                output,
            }
        }))
    }
}
