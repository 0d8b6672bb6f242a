//! On the start screen: for a chosen language, how to record a profile, and an example.

use crate::command::{Command, Dispatch};
use crate::components::basics::controls::{block, button, pairs, sender, span};
use yew::prelude::*;

struct Example {
    title: &'static str,
    description: &'static str,
    file: &'static str,
    baseline: Option<&'static str>,
}

const fn example(title: &'static str, description: &'static str, file: &'static str) -> Example {
    Example {
        title,
        description,
        file,
        baseline: None,
    }
}

/// A way to record.
struct Tip {
    tool: &'static str,
    commands: &'static str,
}

const fn tip(tool: &'static str, commands: &'static str) -> Tip {
    Tip { tool, commands }
}

// The tips that follow from the recipes of `profscope record`, with a constant for each kind of program.
include!(concat!(env!("OUT_DIR"), "/recipes.rs"));

struct Language {
    name: &'static str,
    recipes: &'static [Tip],
    /// The ways that `profscope record` has no recipe for.
    tips: &'static [Tip],
    examples: &'static [Example],
}

const NOT_RECORDED: &str = "Written for this page, not recorded";

const LANGUAGES: [Language; 11] = [
    Language {
        name: "C and C++",
        recipes: NATIVE,
        tips: &[],
        examples: &[example(
            "C++ with Callgrind",
            "RapidJSON and toml++ convert a catalogue",
            "cpp.callgrind.gz",
        )],
    },
    Language {
        name: "Rust",
        recipes: NATIVE,
        tips: &[tip(
            "A flame graph",
            "cargo flamegraph\n# open flamegraph.svg",
        )],
        examples: &[example(
            "Rust with perf",
            "Profscope adds up twelve profiles",
            "rust.perf.gz",
        )],
    },
    Language {
        name: "Python",
        recipes: PYTHON,
        tips: &[],
        examples: &[example(
            "Python with py-spy",
            "Docutils turns manuals into HTML",
            "python.folded.gz",
        )],
    },
    Language {
        name: "Java",
        recipes: JAVA,
        tips: &[tip(
            "A running program",
            "jcmd PID JFR.start duration=30s filename=program.jfr settings=profile",
        )],
        examples: &[example(
            "Java with Flight Recorder",
            "jdeps lists what a module depends on",
            "java.jfr.gz",
        )],
    },
    Language {
        name: "JavaScript",
        recipes: NODE,
        tips: &[tip(
            "In a browser",
            "# record in the Performance panel of its developer tools, and save the file",
        )],
        examples: &[example(
            "Node.js",
            "ESLint checks the source of Lodash",
            "node.cpuprofile.gz",
        )],
    },
    Language {
        name: "Go",
        recipes: GO,
        tips: &[],
        examples: &[example(
            "Go with pprof",
            "A report is rendered from JSON",
            "go.pb.gz",
        )],
    },
    Language {
        name: "PHP",
        recipes: PHP,
        tips: &[],
        examples: &[example(
            "Xdebug",
            "Time and memory of a PHP script",
            "xdebug.out.gz",
        )],
    },
    Language {
        name: "C#",
        recipes: DOTNET,
        tips: &[tip(
            "A running program",
            "dotnet-trace collect --process-id PID",
        )],
        examples: &[example(
            "C# with EventPipe",
            "Four workers queue for one lock",
            "csharp.nettrace.gz",
        )],
    },
    Language {
        name: "Swift",
        recipes: &[],
        tips: &[
            tip(
                "Instruments",
                "# select the top of the call tree, choose Edit → Deep Copy, and paste it here",
            ),
            tip(
                "xctrace",
                "xctrace record --template 'Time Profiler' --output run.trace --launch -- ./program\n\
                 xctrace export --input run.trace --xpath '//table[@schema=\"time-profile\"]' > profile.xml",
            ),
        ],
        examples: &[example(
            "Swift with perf",
            "The concordance of a long text",
            "swift.perf.gz",
        )],
    },
    Language {
        name: "Ruby",
        recipes: RUBY,
        tips: &[],
        examples: &[example(
            "Ruby with stackprof",
            "ERB and CSV print a catalogue",
            "ruby.stackprof.gz",
        )],
    },
    Language {
        name: "More",
        recipes: &[],
        tips: &[
            tip(
                "perf, with waits",
                "perf record -g --switch-events -e cpu-clock -e context-switches/period=1/ ./program",
            ),
            tip(
                "Cachegrind",
                "valgrind --tool=cachegrind --cache-sim=yes ./program",
            ),
            tip("Massif", "valgrind --tool=massif ./program"),
            tip("Valgrind xtree", "valgrind --xtree-memory=full ./program"),
            tip(
                "gprof",
                "gcc -pg -o program program.c && ./program\n# open gmon.out together with program",
            ),
            tip(
                "OProfile",
                "operf --callgraph ./program\nopreport --callgraph > opreport.txt",
            ),
            tip(
                "Loop profiler",
                "# run the program under the loop profiler, and open its whole log",
            ),
        ],
        examples: &[
            Example {
                baseline: Some("callgrind.out"),
                ..example(
                    "Compare two runs",
                    "Before and after a change",
                    "callgrind-after.out",
                )
            },
            example("perf", "Sampled call stacks", "perf.txt.gz"),
            example("gprof", "Flat profile and call graph", "gprof.txt"),
            example("Massif", "The heap over time", "massif.out"),
            example("Valgrind xtree", "Who holds the memory", "xtree.kcg"),
            example("OProfile", NOT_RECORDED, "opreport.txt"),
            example("Loop profiler", NOT_RECORDED, "loops.txt"),
        ],
    },
];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub dispatch: Dispatch,
}

#[function_component]
pub fn Languages(Props { dispatch }: &Props) -> Html {
    let chosen = use_state(|| 0);
    let choices = LANGUAGES.iter().enumerate().map(|(index, language)| {
        let choose = chosen.setter();
        button(language.name)
            .pressed(index == *chosen)
            .calls(Callback::from(move |_| choose.set(index)))
    });
    let language = &LANGUAGES[*chosen];
    let examples = language.examples.iter().map(|example| {
        let open = Command::OpenExample(example.file, example.baseline);
        html! {
            <button type="button" class="example" key={example.file} onclick={sender(dispatch, open)}>
                <strong>{ example.title }</strong>{ " " }{ span("hint", example.description) }
            </button>
        }
    });
    let tips = language.recipes.iter().chain(language.tips);
    let recipes = Vec::from_iter(tips.map(|tip| (tip.tool.into(), tip.commands.into())));
    html! {
        <>
            <h3>{ "Try an example, or record a profile" }</h3>
            <div class="languages" role="group" aria-label="Language">{ Html::from_iter(choices) }</div>
            { block("examples", examples.collect()) }
            { pairs("facts recipes", &recipes) }
        </>
    }
}
