//! The screen before any profile is open.

use crate::command::{Command, Dispatch};
use crate::components::basics::controls::{block, button, handler, pairs, sender, span, when};
use crate::dom::pasted_file;
use crate::host;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

/// Title, description, file and baseline.
const EXAMPLES: [(&str, &str, &str, Option<&str>); 12] = [
    (
        "C++ with Callgrind",
        "RapidJSON and toml++ convert a catalogue",
        "cpp.callgrind.gz",
        None,
    ),
    (
        "Node.js",
        "ESLint checks the source of Lodash",
        "node.cpuprofile.gz",
        None,
    ),
    (
        "Python with py-spy",
        "Docutils turns manuals into HTML",
        "python.folded.gz",
        None,
    ),
    (
        "Go with pprof",
        "A report is rendered from JSON",
        "go.pb.gz",
        None,
    ),
    (
        "Compare two runs",
        "Before and after a change",
        "callgrind-after.out",
        Some("callgrind.out"),
    ),
    ("perf", "Sampled call stacks", "perf.txt.gz", None),
    (
        "Xdebug",
        "Time and memory of a PHP script",
        "xdebug.out.gz",
        None,
    ),
    ("gprof", "Flat profile and call graph", "gprof.txt", None),
    ("Massif", "The heap over time", "massif.out", None),
    ("Valgrind xtree", "Who holds the memory", "xtree.kcg", None),
    (
        "OProfile",
        "Written for this page, not recorded",
        "opreport.txt",
        None,
    ),
    (
        "Loop profiler",
        "Written for this page, not recorded",
        "loops.txt",
        None,
    ),
];

const RECIPES: [(&str, &str); 15] = [
    ("Callgrind", "valgrind --tool=callgrind ./program"),
    (
        "Cachegrind",
        "valgrind --tool=cachegrind --cache-sim=yes ./program",
    ),
    ("Massif", "valgrind --tool=massif ./program"),
    ("Valgrind xtree", "valgrind --xtree-memory=full ./program"),
    ("perf", "perf record -g ./program\nperf script > perf.txt"),
    (
        "perf, with waits",
        "perf record -g --switch-events -e cpu-clock -e context-switches/period=1/ ./program\n\
         perf script -F +pid --show-switch-events > perf.txt",
    ),
    (
        "Folded stacks",
        "perf script | stackcollapse-perf.pl > stacks.folded",
    ),
    (
        "gprof",
        "gcc -pg -o program program.c && ./program\ngprof program > gprof.txt",
    ),
    (
        "gmon.out",
        "gcc -pg -o program program.c && ./program\n# open gmon.out together with program",
    ),
    (
        "Xdebug",
        "php -d xdebug.mode=profile -d xdebug.output_dir=. script.php",
    ),
    ("pprof", "go test -bench . -cpuprofile cpu.pb.gz"),
    ("Node.js", "node --cpu-prof script.js"),
    (
        "py-spy",
        "py-spy record --format raw -o stacks.folded -- python program.py",
    ),
    (
        "OProfile",
        "operf --callgraph ./program\nopreport --callgraph > opreport.txt",
    ),
    (
        "Loop profiler",
        "# run the program under the loop profiler, and open its whole log",
    ),
];

pub fn screen(dispatch: &Dispatch) -> Html {
    let examples = EXAMPLES.iter().map(|&(title, description, file, baseline)| {
        html! {
            <button type="button" class="example" onclick={sender(dispatch, Command::OpenExample(file, baseline))}>
                <strong>{ title }</strong>{ " " }{ span("hint", description) }
            </button>
        }
    });
    // A paste is caught for the whole window; this serves touch keyboards, which insert the text instead.
    let oninput = handler(dispatch, |event: InputEvent| {
        let text = event.target_unchecked_into::<HtmlTextAreaElement>().value();
        if !is_inserted_at_once(&event) {
            return None;
        }
        pasted_file(&text).map(Command::OpenPasted)
    });
    html! {
        <div class="start">
            <h2>{ "See where your program spends its time" }</h2>
            <p class="lead">{ "Profscope reads profiler output in your browser. Nothing leaves your machine." }</p>
            <div class="drop-zone">
                <strong>{ "Drop profiles or a folder anywhere" }</strong>
                { span("hint", "The format is told from the content. Files may be packed with gzip, zstd or bzip2.") }
                { button("Choose files").class("primary").sends(dispatch, Command::PickProfiles) }
                <textarea rows="1" aria-label="Paste a profile" placeholder="or paste a profile here"
                    spellcheck="false" {oninput} />
            </div>
            <h3>{ "Try an example" }</h3>
            { block("examples", examples.collect()) }
            <details>
                <summary>{ "How to record a profile" }</summary>
                { pairs("facts recipes", &RECIPES.map(|(tool, commands)| (tool.into(), commands.into()))) }
            </details>
            { when(host::hosted(), || html! {
                <p class="hint">
                    { "For a machine with no network, " }
                    <a href="profscope.html" download="profscope.html">{ "download Profscope as one file" }</a>{ "." }
                </p>
            }) }
        </div>
    }
}

/// Typing comes a letter at a time, or from a touch keyboard as a word that is still being composed.
fn is_inserted_at_once(event: &InputEvent) -> bool {
    match event.data() {
        Some(text) if event.is_composing() => text.trim().contains(char::is_whitespace),
        Some(text) => text.chars().count() > 1,
        // Browsers leave `data` out for text of several lines, and for a drop.
        None => {
            !event.input_type().starts_with("delete") && event.input_type() != "insertLineBreak"
        }
    }
}
