//! What a recipe says.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Program {
    /// Machine code with unwind tables, as from C, C++ or Rust. A shell script counts too, for the programs that it starts.
    Native,
    /// Go's programs have frame pointers in place of unwind tables.
    GoBinary,
    GoTest,
    Python,
    Node,
    Java,
    Php,
    DotNet,
    Ruby,
}

impl Program {
    pub const fn title(self) -> &'static str {
        match self {
            Self::Native => "a native program",
            Self::GoBinary => "a Go program",
            Self::GoTest => "`go test`",
            Self::Python => "a Python program",
            Self::Node => "a Node.js program",
            Self::Java => "a Java program",
            Self::Php => "a PHP program",
            Self::DotNet => "a .NET program",
            Self::Ruby => "a Ruby program",
        }
    }

    /// A command of this kind: the words before a profiler's options, and those after them.
    const fn example(self) -> [&'static str; 2] {
        match self {
            Self::Native | Self::GoBinary => ["./program", ""],
            Self::GoTest => ["go test", "-bench ."],
            Self::Python => ["python", "app.py"],
            Self::Node => ["node", "app.js"],
            Self::Java => ["java", "-jar app.jar"],
            Self::Php => ["php", "app.php"],
            Self::DotNet => ["dotnet", "App.dll"],
            Self::Ruby => ["ruby", "app.rb"],
        }
    }

    pub fn example_command(self) -> String {
        self.example().join(" ").trim_end().into()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Time,
    Memory,
}

/// How the profiler and the program come together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Launch {
    /// This profiler's command gets the options, and then the program's command.
    Around(&'static str),
    /// The program's own runtime gets the options.
    Within,
    /// py-spy attaches to the program, since it would lose the exit code of one that it starts.
    PySpy,
    /// A hook starts cProfile, since `python -m cProfile` loses the exit code and runs no installed command.
    CProfile,
    /// heaptrack's library is loaded directly, since its command is a shell script that prints to standard output.
    Heaptrack,
    /// The options are environment variables, which the program's runtime reads.
    Variables,
    /// A hook starts stackprof, which has no command in older releases. The option is its mode.
    Stackprof,
}

/// Options that are used if the profiler and the system allow them.
#[derive(Debug)]
pub struct Extra {
    pub options: &'static str,
    /// What the profile lacks without them, if the user should know. Permission would mend that.
    pub loss: Option<&'static str>,
}

/// How to get a profiler.
#[derive(Debug, Clone, Copy)]
pub enum Remedy {
    Packages(Packages),
    /// A whole sentence.
    Advice(&'static str),
}

#[derive(Debug, Clone, Copy)]
pub struct Packages {
    pub debian: &'static str,
    pub ubuntu: &'static str,
    pub fedora: &'static str,
    pub arch: &'static str,
    /// A sentence for any other system.
    pub elsewhere: &'static str,
}

/// Options are parted by spaces. In them, `{out}` stands for the folder that takes the profiles and nothing else, and
/// `{aside}` for one that takes all other files.
#[derive(Debug)]
pub struct Recipe {
    /// What `--with` takes.
    pub name: &'static str,
    pub title: &'static str,
    pub programs: &'static [Program],
    pub subject: Subject,
    pub launch: Launch,
    /// What is measured, and how.
    pub options: &'static str,
    /// The options that only `record` needs, to find the profile and to keep the profiler quiet.
    pub plumbing: &'static str,
    pub extras: &'static [Extra],
    /// Environment variables, each as `NAME=VALUE`.
    pub variables: &'static [&'static str],
    /// What to run under the profiler to see whether it works: a command or, within a runtime, its arguments.
    pub probe: Option<&'static [&'static str]>,
    /// The event to show, unless it is the file's usual one.
    pub event: Option<&'static str>,
    /// That of the profile's file.
    pub extension: &'static str,
    /// It counts and does not sample, so one run is as good as many.
    pub is_exact: bool,
    /// A shorter program gets too few samples to explain anything.
    pub least_milliseconds: u64,
    pub remedy: Remedy,
    /// How to allow the profiler, as a sentence, if a system may forbid it.
    pub permission: Option<&'static str>,
    /// When it measures nothing, as the end of the sentence "That happens if …".
    pub silence: &'static str,
}

impl Recipe {
    /// The command for a user who has only the page.
    pub fn by_hand(&self, program: Program) -> String {
        let (command, [runtime, arguments]) = (program.example_command(), program.example());
        let options = self.options.replace("{out}/", "").replace("{out}", ".");
        match self.launch {
            Launch::Around("perf") => {
                format!("perf {options} {command}\n# open perf.data together with the program")
            }
            Launch::Around("samply") => {
                format!(
                    "samply {options} {command}\n# open profile.json.gz together with the program"
                )
            }
            Launch::Around(profiler) => format!("{profiler} {options} {command}"),
            Launch::Within => format!("{runtime} {options} {arguments}"),
            Launch::PySpy => format!("py-spy {options} -- {command}"),
            Launch::CProfile => format!("{runtime} -m cProfile -o profile.prof {arguments}"),
            Launch::Heaptrack => format!("heaptrack {command}"),
            Launch::Variables => format!("{options} {command}"),
            Launch::Stackprof => format!(
                "StackProf.run(mode: :{options}, raw: true, out: \"profile.dump\") {{ work }}"
            ),
        }
    }
}
