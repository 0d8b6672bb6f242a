//! Tells what kind of program a command runs.

use super::invocation::Invocation;
use anyhow::{Context, Result, anyhow, ensure};
use object::{BinaryFormat, Object, ReadCache};
use profscope_recipes::Program;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Enough for a script's first line, and for all of a version manager's stand-in.
const HEAD_BYTES: u64 = 1024;

/// Programs in other languages that start Python.
const PYTHON_STARTERS: [&str; 2] = ["uv", "uvx"];

/// The last line of each of pyenv's stand-ins for a command has this.
const PYENV_SHIM: &str = "/pyenv\" exec ";

/// The same for rbenv.
const RBENV_SHIM: &str = "/rbenv\" exec ";

/// The commands of .NET's SDK that build a program and then start it. A profile would hold the build, whose servers live on.
const DOTNET_STARTERS: [&str; 3] = ["run", "test", "watch"];

/// These only start the user's program, in a way that its profiler cannot follow. Each comes with what to name in its place.
const STARTERS: [(&[&str], &str); 2] = [
    (
        &["npm", "npx", "pnpm", "yarn"],
        "the script itself, as in `node app.js` or `node_modules/.bin/eslint .`",
    ),
    (
        &["mvn", "mvnw", "gradle", "gradlew"],
        "the Java command itself, as in `java -jar app.jar`",
    ),
];

/// These run the rest of their command.
const WRAPPERS: [&str; 7] = [
    "env", "timeout", "time", "nice", "nohup", "taskset", "stdbuf",
];
const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "make"];

/// A command whose program has been found.
#[derive(Clone)]
pub struct Target {
    pub invocation: Invocation,
    pub program: Program,
    /// The same command, starting with its runtime. It differs for a script, whose first line names that. `None` if the
    /// runtime is not known.
    pub(super) in_runtime: Option<Invocation>,
    /// Why a profile of this command would not show the user's program.
    pub(super) objection: Option<String>,
    /// Its work is done by the programs that it starts.
    pub(super) is_driver: bool,
}

impl Target {
    /// The program's file, if it has no build id by which a recording of perf could tell it, as older releases of Go build it.
    pub(super) fn unmarked_executable(&self) -> Option<PathBuf> {
        let path = self.invocation.find(&self.invocation.program);
        path.filter(|path| has_section(path, ".note.gnu.build-id") == Some(false))
    }

    pub fn new(invocation: Invocation) -> Result<Self> {
        if let Some(folder) = &invocation.folder {
            ensure!(folder.is_dir(), "There is no folder {}.", folder.display());
        }
        let path = invocation
            .find(&invocation.program)
            .ok_or_else(|| not_found(&invocation))?;
        let mut head = Vec::new();
        File::open(&path)
            .and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head))
            .with_context(|| path.display().to_string())?;
        let head = String::from_utf8_lossy(&head);

        let name = stem(&invocation.program);
        let first_argument = invocation.arguments.first().and_then(|word| word.to_str());
        let by_script = || {
            let (runtime, options) = runtime_of_script(&head)?;
            let arguments = options
                .into_iter()
                .chain([path.clone().into()])
                .chain(invocation.arguments.clone());
            Some((
                runtime_called(&stem(&runtime))?,
                Some(invocation.with_words(runtime, arguments)),
            ))
        };
        let is_wrapper = WRAPPERS.contains(&&*name);
        let wrapped = invocation
            .arguments
            .iter()
            .filter(|_| is_wrapper)
            .find_map(|word| runtime_called(&stem(word)));
        let (program, in_runtime) = match (runtime_called(&name), &*name, first_argument) {
            (Some(program), ..) => (program, Some(invocation.clone())),
            (_, "go", Some("test")) => (Program::GoTest, Some(invocation.clone())),
            _ if PYTHON_STARTERS.contains(&&*name)
                || wrapped == Some(Program::Python)
                || head.contains(PYENV_SHIM)
                || starts_python_through_shell(&head) =>
            {
                (Program::Python, None)
            }
            _ if wrapped == Some(Program::Ruby) || head.contains(RBENV_SHIM) => {
                (Program::Ruby, None)
            }
            _ if wrapped == Some(Program::DotNet) || is_dotnet_host(&path) => {
                (Program::DotNet, None)
            }
            _ if has_section(&path, ".go.buildinfo") == Some(true) => (Program::GoBinary, None),
            _ => by_script().unwrap_or((Program::Native, None)),
        };
        let instead = match (&*name, first_argument) {
            ("go", Some("run")) => Some("the executable that `go build` makes"),
            ("dotnet", Some(command)) if DOTNET_STARTERS.contains(&command) => Some(
                "what `dotnet build -c Release` makes, as in `dotnet bin/Release/net10.0/App.dll`",
            ),
            _ if wrapped.is_some_and(|wrapped| wrapped != program) => Some("the program first"),
            _ => STARTERS
                .iter()
                .find(|(names, _)| names.contains(&&*name))
                .map(|(_, instead)| *instead),
        };
        let objection = instead.map(|instead| format!("`{name}` only starts your program, which a profile of it would not show. Name {instead}."));
        Ok(Self {
            is_driver: is_wrapper || SHELLS.contains(&&*name) || head.starts_with("#!"),
            invocation,
            program,
            in_runtime,
            objection,
        })
    }
}

fn not_found(invocation: &Invocation) -> anyhow::Error {
    let (name, path) = (invocation.program.display(), Path::new(&invocation.program));
    if invocation.within_folder(path).is_file() {
        anyhow!(
            "{name} is a file, but no program. Name what runs it, as in `python {name}`, or start it with ./ if it is executable."
        )
    } else if invocation.program.to_string_lossy().contains(' ') {
        anyhow!(
            "There is no program `{name}`. Give its arguments as words of their own, without quotation marks around them all."
        )
    } else {
        anyhow!("There is no program `{name}`.")
    }
}

/// The name of a program, without its folder or the ending that Windows gives it.
fn stem(program: &OsStr) -> String {
    let name = Path::new(program)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    [".exe", ".cmd", ".bat"]
        .iter()
        .find_map(|ending| name.strip_suffix(ending))
        .unwrap_or(&name)
        .into()
}

/// A runtime's name may end with its version, as in `python3.13t`.
fn runtime_called(name: &str) -> Option<Program> {
    match name.split(|c: char| c.is_ascii_digit()).next()? {
        "python" | "pythonw" | "py" if !name.contains('-') => Some(Program::Python),
        "node" | "nodejs" => Some(Program::Node),
        "java" => Some(Program::Java),
        "php" => Some(Program::Php),
        "dotnet" => Some(Program::DotNet),
        "ruby" | "rubyw" if !name.contains('-') => Some(Program::Ruby),
        _ => None,
    }
}

/// `dotnet build` makes a small executable that starts the runtime, whose settings lie beside it.
fn is_dotnet_host(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".exe").unwrap_or(&name);
    path.with_file_name(format!("{name}.runtimeconfig.json"))
        .is_file()
}

/// The program that a script's first line names, and its options.
fn runtime_of_script(head: &str) -> Option<(OsString, Vec<OsString>)> {
    let mut words = head
        .lines()
        .next()?
        .strip_prefix("#!")?
        .split_whitespace()
        .map(OsString::from)
        .peekable();
    if words.next_if(|word| stem(word) == "env").is_some() {
        words.next_if_eq(&"-S");
    }
    Some((words.next()?, words.collect()))
}

/// pip and uv write this line, which is both shell and Python, where the path of Python is too long for a first line.
fn starts_python_through_shell(head: &str) -> bool {
    head.lines()
        .nth(1)
        .is_some_and(|line| line.starts_with("'''exec'"))
}

/// `None` unless the file is an ELF executable.
fn has_section(path: &Path, name: &str) -> Option<bool> {
    let file = ReadCache::new(File::open(path).ok()?);
    let file = object::File::parse(&file).ok()?;
    (file.format() == BinaryFormat::Elf).then(|| file.section_by_name(name).is_some())
}
