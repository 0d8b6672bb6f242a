//! On the start screen: for a chosen language, how to record a profile, and an example.

use crate::command::{Command, Dispatch};
use crate::components::basics::controls::{block, button, pairs, sender, span};
use profscope_recipes::{Program, RECIPES, Subject};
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

/// A way to record that `profscope record` has no recipe for.
struct Tip {
    tool: &'static str,
    commands: &'static str,
}

const fn tip(tool: &'static str, commands: &'static str) -> Tip {
    Tip { tool, commands }
}

struct Language {
    name: &'static str,
    /// The kind of program whose recipes are shown.
    program: Option<Program>,
    tips: &'static [Tip],
    examples: &'static [Example],
}

const NOT_RECORDED: &str = "Written for this page, not recorded";

const LANGUAGES: [Language; 8] = [
    Language {
        name: "C and C++",
        program: Some(Program::Native),
        tips: &[],
        examples: &[example(
            "C++ with Callgrind",
            "RapidJSON and toml++ convert a catalogue",
            "cpp.callgrind.gz",
        )],
    },
    Language {
        name: "Rust",
        program: Some(Program::Native),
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
        program: Some(Program::Python),
        tips: &[],
        examples: &[example(
            "Python with py-spy",
            "Docutils turns manuals into HTML",
            "python.folded.gz",
        )],
    },
    Language {
        name: "Java",
        program: Some(Program::Java),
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
        program: Some(Program::Node),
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
        program: Some(Program::GoTest),
        tips: &[],
        examples: &[example(
            "Go with pprof",
            "A report is rendered from JSON",
            "go.pb.gz",
        )],
    },
    Language {
        name: "PHP",
        program: Some(Program::Php),
        tips: &[],
        examples: &[example(
            "Xdebug",
            "Time and memory of a PHP script",
            "xdebug.out.gz",
        )],
    },
    Language {
        name: "More",
        program: None,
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

/// Each as a title and a command: first the tool, which chooses for the user, and then the best recipes by hand.
fn recipes(program: Program) -> Vec<(String, String)> {
    let mut rows = vec![(
        "Profscope's tool".into(),
        format!("profscope record --open -- {}", program.example_command()),
    )];
    let suitable = |subject| {
        RECIPES
            .iter()
            .filter(move |recipe| recipe.programs.contains(&program) && recipe.subject == subject)
    };
    for recipe in suitable(Subject::Time).chain(suitable(Subject::Memory)) {
        let title = if recipe.subject == Subject::Memory {
            "Memory"
        } else {
            recipe.title
        };
        let command = recipe.by_hand(program);
        if rows.iter().all(|row| row.0 != title && row.1 != command) {
            rows.push((title.into(), command));
        }
    }
    rows
}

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
    let tips = language
        .tips
        .iter()
        .map(|tip| (tip.tool.into(), tip.commands.into()));
    let recipes = Vec::from_iter(language.program.into_iter().flat_map(recipes).chain(tips));
    html! {
        <>
            <h3>{ "Try an example, or record a profile" }</h3>
            <div class="languages" role="group" aria-label="Language">{ Html::from_iter(choices) }</div>
            { block("examples", examples.collect()) }
            { pairs("facts recipes", &recipes) }
        </>
    }
}
