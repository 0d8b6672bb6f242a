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

struct Recipe {
    tool: &'static str,
    commands: &'static str,
}

const fn recipe(tool: &'static str, commands: &'static str) -> Recipe {
    Recipe { tool, commands }
}

struct Language {
    name: &'static str,
    recipes: &'static [Recipe],
    examples: &'static [Example],
}

const NOT_RECORDED: &str = "Written for this page, not recorded";

const LANGUAGES: [Language; 8] = [
    Language {
        name: "C and C++",
        recipes: &[
            recipe(
                "perf",
                "perf record -g ./program\n# open perf.data together with the program",
            ),
            recipe("Callgrind", "valgrind --tool=callgrind ./program"),
            recipe("Memory", "heaptrack ./program"),
        ],
        examples: &[example(
            "C++ with Callgrind",
            "RapidJSON and toml++ convert a catalogue",
            "cpp.callgrind.gz",
        )],
    },
    Language {
        name: "Rust",
        recipes: &[
            recipe(
                "perf",
                "perf record --call-graph dwarf target/release/program\n# open perf.data together with the program",
            ),
            recipe("A flame graph", "cargo flamegraph\n# open flamegraph.svg"),
        ],
        examples: &[example(
            "Rust with perf",
            "Profscope adds up twelve profiles",
            "rust.perf.gz",
        )],
    },
    Language {
        name: "Python",
        recipes: &[
            recipe("cProfile", "python -m cProfile -o program.prof program.py"),
            recipe(
                "py-spy",
                "py-spy record --format speedscope -o profile.json -- python program.py",
            ),
        ],
        examples: &[example(
            "Python with py-spy",
            "Docutils turns manuals into HTML",
            "python.folded.gz",
        )],
    },
    Language {
        name: "Java",
        recipes: &[
            recipe(
                "Flight Recorder",
                "java -XX:StartFlightRecording=filename=program.jfr,settings=profile -jar program.jar",
            ),
            recipe(
                "A running program",
                "jcmd PID JFR.start duration=30s filename=program.jfr settings=profile",
            ),
        ],
        examples: &[example(
            "Java with Flight Recorder",
            "jdeps lists what a module depends on",
            "java.jfr.gz",
        )],
    },
    Language {
        name: "JavaScript",
        recipes: &[
            recipe("Node.js", "node --cpu-prof script.js"),
            recipe("Memory", "node --heap-prof script.js"),
            recipe(
                "In a browser",
                "# record in the Performance panel of its developer tools, and save the file",
            ),
        ],
        examples: &[example(
            "Node.js",
            "ESLint checks the source of Lodash",
            "node.cpuprofile.gz",
        )],
    },
    Language {
        name: "Go",
        recipes: &[
            recipe("pprof", "go test -bench . -cpuprofile cpu.pb.gz"),
            recipe("Memory", "go test -bench . -memprofile heap.pb.gz"),
        ],
        examples: &[example(
            "Go with pprof",
            "A report is rendered from JSON",
            "go.pb.gz",
        )],
    },
    Language {
        name: "PHP",
        recipes: &[recipe(
            "Xdebug",
            "php -d xdebug.mode=profile -d xdebug.output_dir=. script.php",
        )],
        examples: &[example(
            "Xdebug",
            "Time and memory of a PHP script",
            "xdebug.out.gz",
        )],
    },
    Language {
        name: "More",
        recipes: &[
            recipe(
                "perf, with waits",
                "perf record -g --switch-events -e cpu-clock -e context-switches/period=1/ ./program",
            ),
            recipe(
                "Cachegrind",
                "valgrind --tool=cachegrind --cache-sim=yes ./program",
            ),
            recipe("Massif", "valgrind --tool=massif ./program"),
            recipe("DHAT", "valgrind --tool=dhat ./program"),
            recipe("Valgrind xtree", "valgrind --xtree-memory=full ./program"),
            recipe(
                "gprof",
                "gcc -pg -o program program.c && ./program\n# open gmon.out together with program",
            ),
            recipe(
                "OProfile",
                "operf --callgraph ./program\nopreport --callgraph > opreport.txt",
            ),
            recipe(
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
    let recipes = language.recipes.iter();
    let recipes: Vec<_> = recipes
        .map(|recipe| (recipe.tool.into(), recipe.commands.into()))
        .collect();
    html! {
        <>
            <h3>{ "Try an example, or record a profile" }</h3>
            <div class="languages" role="group" aria-label="Language">{ Html::from_iter(choices) }</div>
            { block("examples", examples.collect()) }
            { pairs("facts recipes", &recipes) }
        </>
    }
}
