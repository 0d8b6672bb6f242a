//! Runs a program under the profiler of a recipe.

use super::invocation::{Invocation, Variable};
use super::program::Target;
use super::running::{Role, Signals, Streams, start};
use super::{heaptrack, py_spy, shield};
use crate::files::{self, files_in};
use crate::options::{Reading, Telling};
use anyhow::{Context, Result, anyhow, ensure};
use profscope_recipes::{Extra, Launch, Program, Recipe};
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

/// The files that are put into a program's runtime, by their paths in the folder `{aside}`. In `node_modules` or `gems`, a hook is
/// not taken for the user's own code.
const HOOKS: [(&str, &str); 3] = [
    (
        "node_modules/profscope/interrupt.cjs",
        include_str!("../../hooks/interrupt.cjs"),
    ),
    (
        "sitecustomize.py",
        include_str!("../../hooks/sitecustomize.py"),
    ),
    (
        "gems/profscope/profscope_stackprof.rb",
        include_str!("../../hooks/profscope_stackprof.rb"),
    ),
];
/// The hook for Node.js watches for this file beside itself, which holds the name of a signal.
const INTERRUPTED_MARK: &str = "node_modules/profscope/interrupted";

/// A profiler may write its headers and nothing else. Larger files are not read just to rule that out.
const MOST_BYTES_WITHOUT_SAMPLES: u64 = 200_000;

/// A recipe, with those of its extras that work here.
#[derive(Clone)]
pub struct Recorder {
    pub recipe: &'static Recipe,
    pub(super) extras: Vec<&'static Extra>,
}

/// The private folders of one recording, which are removed with it.
pub(super) struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Self> {
        let scratch = Self(
            crate::viewer::browser::private_folder()
                .context("No temporary folder could be made")?,
        );
        fs::create_dir(scratch.out())?;
        for (name, text) in HOOKS {
            let path = scratch.aside().join(name);
            fs::create_dir_all(path.parent().context("no folder")?)?;
            fs::write(path, text)?;
        }
        Ok(scratch)
    }

    pub fn out(&self) -> PathBuf {
        self.0.path().join("out")
    }

    pub fn aside(&self) -> PathBuf {
        self.0.path().join("aside")
    }

    pub fn words(&self, options: &str) -> Vec<OsString> {
        let (out, aside) = (
            self.out().display().to_string(),
            self.aside().display().to_string(),
        );
        options
            .split_whitespace()
            .map(|word| {
                word.replace("{out}", &out)
                    .replace("{aside}", &aside)
                    .into()
            })
            .collect()
    }
}

pub struct Recorded {
    pub recipe: &'static Recipe,
    /// That of the program.
    pub exit_code: i32,
    /// One for each process or worker. There may be none.
    pub files: Vec<PathBuf>,
    /// An executable that the files need, and could not tell from another build.
    executable: Option<PathBuf>,
    scratch: Scratch,
}

pub fn uses_perf(recipe: &Recipe) -> bool {
    recipe.launch == Launch::Around("perf")
}

pub(super) fn uses_samply(recipe: &Recipe) -> bool {
    recipe.launch == Launch::Around("samply")
}

impl Recorder {
    pub(super) fn options(&self, scratch: &Scratch) -> Vec<OsString> {
        let extras = self.extras.iter().map(|extra| extra.options);
        [self.recipe.options]
            .into_iter()
            .chain(extras)
            .chain([self.recipe.plumbing])
            .flat_map(|options| scratch.words(options))
            .collect()
    }

    /// The command that runs the target under the profiler. With py-spy, it is only the target's.
    pub(super) fn invocation(&self, target: &Target, scratch: &Scratch) -> Result<Invocation> {
        let (given, options) = (&target.invocation, self.options(scratch));
        let mut invocation = match self.recipe.launch {
            Launch::Around(profiler) => {
                let around = |program: &Invocation| {
                    program.with_words(
                        profiler,
                        options
                            .into_iter()
                            .chain(["--".into()])
                            .chain(program.words()),
                    )
                };
                if uses_perf(self.recipe) && shield::is_possible(given) {
                    shield::blocking(&around(&shield::unblocking(given)))
                } else {
                    around(given)
                }
            }
            Launch::Within => {
                let mut invocation = target
                    .in_runtime
                    .clone()
                    .context("The program's runtime is not known.")?;
                let after = usize::from(target.program == Program::GoTest);
                invocation.arguments.splice(after..after, options);
                invocation
            }
            Launch::PySpy => given.clone(),
            Launch::CProfile => {
                let mut invocation = given.clone();
                invocation.prepend_to("PYTHONPATH", &scratch.aside())?;
                invocation
                    .variables
                    .push(Variable::new("PROFSCOPE_CPROFILE", scratch.out()));
                invocation
            }
            Launch::Heaptrack => heaptrack::invocation(given, scratch)?,
            Launch::Variables => {
                let mut invocation = given.clone();
                let variables = options
                    .iter()
                    .filter_map(|word| Variable::parse(word.to_str()?));
                invocation.variables.extend(variables);
                invocation
            }
            Launch::Stackprof => {
                let mut invocation = given.clone();
                invocation.prepend_to("RUBYLIB", &scratch.aside().join("gems/profscope"))?;
                let mut ruby_options = OsString::from("-rprofscope_stackprof");
                if let Some(earlier) = given.variable("RUBYOPT") {
                    ruby_options.extend([" ".into(), earlier]);
                }
                invocation.variables.extend([
                    Variable::new("RUBYOPT", ruby_options),
                    Variable::new("PROFSCOPE_STACKPROF", scratch.out()),
                    Variable::new("PROFSCOPE_STACKPROF_MODE", self.recipe.options),
                ]);
                invocation
            }
        };
        invocation.variables.extend(
            self.recipe
                .variables
                .iter()
                .copied()
                .filter_map(Variable::parse),
        );
        Ok(invocation)
    }

    /// `tell` hears each command before it runs.
    pub fn record(
        &self,
        target: &Target,
        streams: Streams,
        signals: &Signals,
        tell: &dyn Fn(&str),
    ) -> Result<Recorded> {
        let scratch = Scratch::new()?;
        let invocation = self.invocation(target, &scratch)?;
        let ending = if self.recipe.launch == Launch::PySpy {
            py_spy::record(
                &invocation,
                &self.options(&scratch),
                &scratch,
                streams,
                signals,
                tell,
            )?
        } else {
            tell(&invocation.to_string());
            let mut mark_interruption = || {
                if let Some(name) = signals.name_of_last() {
                    fs::write(scratch.aside().join(INTERRUPTED_MARK), name).ok();
                }
            };
            let role = if uses_perf(self.recipe) {
                Role::Perf
            } else {
                Role::Program
            };
            signals.wait(start(&invocation, streams)?, role, &mut mark_interruption)?
        };
        if self.recipe.launch == Launch::Heaptrack {
            heaptrack::interpret(&invocation, &scratch)?;
        }
        let mut files = files_in(&scratch.out())?;
        // A process that is killed leaves an empty file.
        files.retain(|path| path.metadata().is_ok_and(|file| file.len() > 0));
        Ok(Recorded {
            recipe: self.recipe,
            exit_code: ending.exit_code,
            files,
            executable: if uses_perf(self.recipe) || uses_samply(self.recipe) {
                target.unmarked_executable()
            } else {
                None
            },
            scratch,
        })
    }
}

impl Recorded {
    /// The options with the executable that these files need.
    pub fn reading(&self, mut options: Reading) -> Reading {
        options.executable.extend(self.executable.clone());
        options
    }

    /// Fails if nothing was measured, with what is known about the reason.
    pub fn check(&self) -> Result<()> {
        let bytes: u64 = self
            .files
            .iter()
            .flat_map(|path| path.metadata())
            .map(|file| file.len())
            .sum();
        let reading = Reading::default().of_recording(self.recipe, Telling::Nothing);
        ensure!(
            bytes > MOST_BYTES_WITHOUT_SAMPLES
                || bytes > 0 && files::profile(&self.files, &reading).is_ok(),
            self.silence()
        );
        Ok(())
    }

    fn silence(&self) -> anyhow::Error {
        let logs = files_in(&self.scratch.aside())
            .unwrap_or_default()
            .into_iter()
            .filter(|path| path.extension().is_some_and(|ending| ending == "log"));
        let said = logs
            .filter_map(|path| last_words(&fs::read(path).ok()?))
            .next()
            .map(|line| format!("\nIts last words were: {line}"));
        anyhow!(
            "{} has measured nothing. That happens if {}.{}",
            self.recipe.title,
            self.recipe.silence,
            said.unwrap_or_default()
        )
    }
}

/// The last line of a log that has a letter in it.
pub(super) fn last_words(log: &[u8]) -> Option<String> {
    String::from_utf8_lossy(log)
        .lines()
        .rfind(|line| line.contains(char::is_alphabetic))
        .map(|line| line.trim().into())
}
