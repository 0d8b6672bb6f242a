//! Runs two commands in turns without a profiler, and notes their times, exit codes and outputs.

use super::invocation::Variable;
use super::launching::last_words;
use super::program::Target;
use super::running::{Signals, Streams, start};
use anyhow::Result;
use profscope_model::profile::{OutputMatch, Trial};
use profscope_recipes::Program;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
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
    output: Option<Lines>,
}

pub struct Failure {
    pub exit_code: i32,
    /// The last line on its standard error.
    pub last_words: Option<String>,
}

/// What all runs of a command have printed.
struct Lines {
    /// A hash of each line, or `None` if the runs differ in it.
    hashes: Vec<Option<u64>>,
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
        let ending = signals.wait(child, &mut || {})?;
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
        let lines = Lines::of(output)?;
        self.output = Some(match self.output.take() {
            Some(earlier) => earlier.common_with(&lines),
            None => lines,
        });
        Ok(())
    }
}

impl Lines {
    fn of(output: File) -> Result<Self> {
        let hash = |line: std::io::Result<Vec<u8>>| {
            let mut hasher = DefaultHasher::new();
            line?.hash(&mut hasher);
            Ok(Some(hasher.finish()))
        };
        Ok(Self {
            hashes: BufReader::new(output)
                .split(b'\n')
                .map(hash)
                .collect::<Result<_>>()?,
        })
    }

    fn common_with(&self, other: &Self) -> Self {
        let common = |at| {
            self.hashes
                .get(at)
                .copied()
                .flatten()
                .filter(|&hash| other.hashes.get(at) == Some(&Some(hash)))
        };
        Self {
            hashes: (0..self.hashes.len().max(other.hashes.len()))
                .map(common)
                .collect(),
        }
    }

    fn match_with(&self, other: &Self) -> OutputMatch {
        let pairs = || {
            (0..self.hashes.len().max(other.hashes.len()))
                .map(|at| [self.hashes.get(at), other.hashes.get(at)])
        };
        let varies = |pair: &[Option<&Option<u64>>; 2]| pair.contains(&Some(&None));
        match pairs().position(|pair| !varies(&pair) && pair[0] != pair[1]) {
            Some(at) => OutputMatch::Differs { first_line: at + 1 },
            None => OutputMatch::Same {
                varying_lines: pairs().filter(varies).count(),
            },
        }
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
