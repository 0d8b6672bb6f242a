//! The programs of `tests/programs`, each test with a folder of its own to run them in.

use super::tool;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use tempfile::TempDir;

pub struct Bench {
    folder: TempDir,
    /// Whether the tool sees only the programs in the folder `bin`.
    is_bare: bool,
}

pub struct Outcome {
    pub exit_code: i32,
    pub output: String,
    pub errors: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        Self {
            exit_code: output.status.code().unwrap(),
            output: String::from_utf8(output.stdout).unwrap(),
            errors: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Outcome {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.output)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.output, self.errors))
    }

    /// Asserts the profiler, and the function of the first finding.
    #[track_caller]
    pub fn assert_finds(&self, profiler: &str, function: &str) {
        let json = self.json();
        assert_eq!(json["recording"]["profiler"], profiler, "{}", self.errors);
        let name = json["findings"][0]["function"]["name"]
            .as_str()
            .unwrap_or_default();
        assert!(
            name.trim_end_matches("()").ends_with(function),
            "{}\n{}",
            json["findings"],
            self.errors
        );
    }

    #[track_caller]
    pub fn assert_says(&self, phrase: &str) {
        let said = Vec::from_iter(
            self.output
                .split_whitespace()
                .chain(self.errors.split_whitespace()),
        )
        .join(" ");
        assert!(said.contains(phrase), "{said}");
    }
}

impl Bench {
    pub fn new() -> Self {
        let (folder, programs) = (
            TempDir::new().unwrap(),
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs"),
        );
        for entry in walkdir::WalkDir::new(programs)
            .into_iter()
            .flatten()
            .filter(|entry| entry.path().is_file())
        {
            std::fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
        std::fs::create_dir(folder.path().join("bin")).unwrap();
        Self {
            folder,
            is_bare: false,
        }
    }

    /// With `./planted`, from C.
    pub fn with_c() -> Self {
        let bench = Self::new();
        bench.prepare("cc -gdwarf-4 -O1 -o planted planted.c");
        bench
    }

    /// With `Planted.dll`. The compiler is run by itself, since a project would need NuGet.
    pub fn with_dotnet() -> Self {
        let bench = Self::new();
        bench.prepare(
            r#"root=$(dirname "$(dotnet --list-sdks | tail -1 | sed 's/.*\[\(.*\)\]/\1/')")
            version=$(ls "$root/packs/Microsoft.NETCore.App.Ref" | sort -V | tail -1)
            dotnet "$(ls "$root"/sdk/*/Roslyn/bincore/csc.dll | sort -V | tail -1)" -nologo -optimize Planted.cs -out:Planted.dll \
                $(printf -- '-r:%s ' "$root/packs/Microsoft.NETCore.App.Ref/$version"/ref/*/*.dll)
            printf '{"runtimeOptions":{"framework":{"name":"Microsoft.NETCore.App","version":"%s"}}}' "$version" > Planted.runtimeconfig.json"#,
        );
        bench
    }

    /// Hides all installed programs from the tool, but for these.
    pub fn with_only(self, programs: &[&str]) -> Self {
        for program in programs {
            self.write_script(
                &format!("bin/{program}"),
                &format!(
                    "PATH='{}' exec {program} \"$@\"",
                    std::env::var("PATH").unwrap()
                ),
            );
        }
        Self {
            is_bare: true,
            ..self
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Another process writes the file. Linux would refuse to run it while a fork of this one still had it open.
    pub fn write_script(&self, name: &str, commands: &str) {
        let mut shell = Command::new("sh");
        shell
            .args([
                "-c",
                r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#,
            ])
            .arg(self.path(name))
            .arg(commands);
        assert!(shell.status().unwrap().success());
    }

    pub fn prepare(&self, commands: &str) {
        let status = Command::new("sh")
            .args(["-ec", commands])
            .current_dir(&self.folder)
            .status();
        assert!(status.unwrap().success(), "{commands}");
    }

    pub fn tool(&self, arguments: &[&str]) -> Command {
        let mut command = tool(arguments);
        // perf keeps copies of the executables there.
        command
            .current_dir(&self.folder)
            .env("HOME", self.folder.path())
            .stdin(Stdio::null());
        if self.is_bare {
            command.env("PATH", self.path("bin"));
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.tool(arguments).output().unwrap().into()
    }

    /// `words` are parted by spaces.
    pub fn record(&self, words: &str) -> Outcome {
        self.run(
            &[
                &["record", "--format", "json"][..],
                &Vec::from_iter(words.split(' ')),
            ]
            .concat(),
        )
    }
}
