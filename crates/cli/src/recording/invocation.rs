//! A command as the user gave it. It is run as it is, and never by a shell.

use anyhow::{Context, Result};
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Invocation {
    /// Where it runs, unless in the current folder.
    pub folder: Option<PathBuf>,
    pub variables: Vec<Variable>,
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// The file that it reads as its standard input, from its folder.
    pub input: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    pub name: String,
    pub value: OsString,
}

impl Variable {
    pub fn new(name: &str, value: impl Into<OsString>) -> Self {
        Self {
            name: name.into(),
            value: value.into(),
        }
    }

    /// `None` unless the word is of the form `NAME=VALUE`.
    pub fn parse(word: &str) -> Option<Self> {
        let (name, value) = word.split_once('=')?;
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        is_name.then(|| Self::new(name, value))
    }
}

impl Invocation {
    /// Takes `NAME=VALUE` before the program for a variable, with or without `env`.
    pub fn of_words(words: &[OsString]) -> Result<Self> {
        let variable = |word: &OsString| Variable::parse(word.to_str()?);
        let words = match words {
            [env, rest @ ..] if env == "env" && rest.first().and_then(variable).is_some() => rest,
            _ => words,
        };
        let variables = Vec::from_iter(words.iter().map_while(variable));
        let (program, arguments) = words[variables.len()..]
            .split_first()
            .context("The command names no program.")?;
        Ok(Self {
            variables,
            program: program.clone(),
            arguments: arguments.into(),
            ..Self::default()
        })
    }

    /// Another program, in the same folder and with the same variables.
    pub fn with_words(
        &self,
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        Self {
            program: program.into(),
            arguments: arguments.into_iter().map(Into::into).collect(),
            ..self.clone()
        }
    }

    pub fn words(&self) -> impl Iterator<Item = OsString> {
        [&self.program].into_iter().chain(&self.arguments).cloned()
    }

    /// The value that the program will see.
    pub fn variable(&self, name: &str) -> Option<OsString> {
        let own = self
            .variables
            .iter()
            .rfind(|variable| variable.name == name);
        own.map(|variable| variable.value.clone())
            .or_else(|| std::env::var_os(name))
    }

    /// Puts an entry before those of a variable that is a list, such as `PYTHONPATH`.
    pub fn prepend_to(&mut self, name: &str, entry: &Path) -> Result<()> {
        let old = self.variable(name).filter(|old| !old.is_empty());
        let entries = [entry.into()]
            .into_iter()
            .chain(old.iter().flat_map(std::env::split_paths));
        self.variables
            .push(Variable::new(name, std::env::join_paths(entries)?));
        Ok(())
    }

    /// A path as the program would take it.
    pub fn within_folder(&self, path: &Path) -> PathBuf {
        self.folder
            .as_deref()
            .map_or_else(|| path.into(), |folder| folder.join(path))
    }

    /// The executable file that a shell would run for this name.
    pub fn find(&self, program: &OsStr) -> Option<PathBuf> {
        let folder = std::path::absolute(self.within_folder(Path::new("."))).ok()?;
        which::which_in(program, self.variable("PATH"), folder).ok()
    }

    /// Without its standard streams.
    pub(super) fn command(&self) -> Command {
        // Windows looks for `.cmd` files, and for files in the program's folder, only if it is told where they are.
        let mut command = if cfg!(windows)
            && let Some(path) = self.find(&self.program)
        {
            Command::new(path)
        } else {
            Command::new(&self.program)
        };
        command.args(&self.arguments).envs(
            self.variables
                .iter()
                .map(|variable| (&variable.name, &variable.value)),
        );
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command
    }
}

/// The word as a shell must be given it.
pub fn quoted(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    let is_plain = |c: char| c.is_alphanumeric() || "_-+=.,/:@%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// As a shell would take it.
impl fmt::Display for Invocation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let folder = self
            .folder
            .iter()
            .map(|folder| format!("cd {} &&", quoted(folder)));
        let variables = self
            .variables
            .iter()
            .map(|variable| format!("{}={}", variable.name, quoted(&variable.value)));
        let input = self.input.iter().map(|file| format!("< {}", quoted(file)));
        out.write_str(
            &Vec::from_iter(
                folder
                    .chain(variables)
                    .chain(self.words().map(quoted))
                    .chain(input),
            )
            .join(" "),
        )
    }
}
