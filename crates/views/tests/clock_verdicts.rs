//! What two runs are compared by: the clock for whole runs, and the work for windows and on a busy machine.

mod support;

use profscope_protocol::Lens;
use profscope_views::compare::Limits;
use profscope_views::export::diff::{Request, Style};
use serde_json::Value;
use support::threads::Step::{self, *};
use support::threads::*;
use support::*;

/// The JSON of `diff --fail-above 10`.
fn diff(before: String, after: String, event: Option<&str>) -> Value {
    let request = Request {
        limits: Limits {
            total: Some(10.0),
            ..Limits::default()
        },
        ..Request::new(Style::Json, 0)
    };
    let lens = Lens {
        event: event.map(String::from),
        ..Lens::default()
    };
    serde_json::from_str(
        &compare(before, after)
            .differences(&lens, &request, None)
            .printout
            .to_string(),
    )
    .unwrap()
}

/// The basis, the verdict and what the gate says.
fn outcome(json: &Value) -> String {
    let gate = ["failed", "not_judged"]
        .into_iter()
        .find(|field| json.get(field).is_some());
    format!(
        "{} {} {}",
        json["basis"].as_str().unwrap(),
        json["verdict"].as_str().unwrap(),
        gate.unwrap_or("passed")
    )
}

fn alone(steps: &[Step]) -> Simulation {
    Simulation::default().thread("app", 0, steps)
}

#[test]
fn the_same_work_on_more_threads_is_faster_unless_cpu_time_is_asked_for() {
    let serial = || alone(&[Run(1201, "work;crunch")]).without_switches();
    let parallel = || {
        Simulation::default()
            .threads(4, "app", 0, &[Run(301, "work;crunch")])
            .without_switches()
    };
    let json = diff(serial(), parallel(), None);
    assert_eq!(outcome(&json), "whole_runs faster passed");
    assert_eq!(
        json["text"],
        "Elapsed time: Faster. The elapsed time fell by 75.0%, 1.2 s → 300 ms. CPU time: 1.2 s → 1.2 s."
    );
    assert_eq!(
        outcome(&diff(parallel(), serial(), None)),
        "whole_runs slower failed"
    );
    assert_eq!(
        outcome(&diff(parallel(), serial(), Some("cpu-clock"))),
        "costs same passed"
    );
}

#[test]
fn a_new_wait_fails_the_gate_whether_or_not_the_file_says_where_it_is() {
    let before = alone(&[
        Run(300, "main;load"),
        Wait(1, "main;fetch", SLEEP),
        Run(300, "main;save"),
    ]);
    let after = alone(&[
        Run(300, "main;load"),
        Wait(601, "main;fetch", SLEEP),
        Run(300, "main;save"),
    ]);
    for (text, cause) in [
        (
            Simulation::with_switches as fn(&Simulation) -> String,
            "fetch spends more time asleep",
        ),
        (
            Simulation::without_switches,
            "more time waiting, and the file does not say where",
        ),
    ] {
        let json = diff(text(&before), text(&after), None);
        assert_eq!(outcome(&json), "whole_runs slower failed");
        assert!(
            json["causes"][0]["text"].as_str().unwrap().contains(cause),
            "{json}"
        );
    }
}

fn attached(text: String) -> String {
    format!("# cmdline : perf record -p 41\n{text}")
}

/// A server that gets a request every 100 ms.
fn server(cost: u32, requests: usize) -> String {
    alone(
        &[
            Run(cost, "main;serve"),
            Wait(100 - cost, "main;listen", INPUT),
        ]
        .repeat(requests),
    )
    .with_switches()
}

#[test]
fn windows_are_compared_by_their_work_in_the_same_time() {
    assert_eq!(
        outcome(&diff(server(10, 30), server(20, 30), None)),
        "windows slower failed"
    );
    // Without a command line, these may as well be whole runs, of which the second takes twice as long.
    assert_eq!(
        outcome(&diff(server(10, 50), server(10, 100), None)),
        "windows unclear not_judged"
    );
    let json = diff(attached(server(10, 50)), attached(server(10, 100)), None);
    assert_eq!(outcome(&json), "windows same passed");
    assert!(
        json["text"]
            .as_str()
            .unwrap()
            .contains("so 5 s of each are compared")
    );
}

#[test]
fn windows_whose_lengths_may_be_set_by_the_work_are_judged_only_in_a_named_event() {
    let attached = |requests| attached(server(50, requests));
    assert_eq!(
        outcome(&diff(attached(12), attached(27), None)),
        "windows unclear not_judged"
    );
    assert_eq!(
        outcome(&diff(attached(12), attached(27), Some("elapsed"))),
        "whole_runs slower failed"
    );
}

#[test]
fn a_busy_machine_fails_no_gate() {
    let quiet = alone(&[
        Run(300, "main;load"),
        Wait(100, "main;fetch", SLEEP),
        Run(300, "main;save"),
    ]);
    let stretched = |stack| [Run(10, stack), Preempted(10)].repeat(30);
    let crowded = alone(
        &[
            stretched("main;load"),
            vec![Wait(100, "main;fetch", SLEEP)],
            stretched("main;save"),
        ]
        .concat(),
    );
    let json = diff(quiet.with_switches(), crowded.with_switches(), None);
    assert_eq!(outcome(&json), "whole_runs same passed");
    assert!(
        json["text"]
            .as_str()
            .unwrap()
            .contains("includes 0 → 600 ms of waiting for a CPU"),
        "{json}"
    );
    assert_eq!(
        outcome(&diff(
            quiet.without_switches(),
            crowded.without_switches(),
            None
        )),
        "busy_machine unclear passed"
    );
}

#[test]
fn the_same_work_on_fewer_threads_is_not_said_to_cost_more() {
    let on_threads = |count: u32| {
        let main = [
            Run(10, "main"),
            Wait(1200 / count, "main", JOIN),
            Run(10, "main"),
        ];
        Simulation::default()
            .thread("app", 0, &main)
            .threads(
                count as usize,
                "worker",
                10,
                &[Run(1200 / count, "work;crunch")],
            )
            .with_switches()
    };
    let json = diff(on_threads(4), on_threads(1), None);
    assert_eq!(outcome(&json), "whole_runs slower failed");
    let cause = json["causes"][0]["text"].as_str().unwrap();
    assert!(
        cause.contains(
            "crunch shares its time with fewer threads. Over all threads, it runs for 1.2 s → 1.2 s"
        ),
        "{cause}"
    );
}

#[test]
fn short_sleeps_that_the_file_lacks_pass_no_gate_as_a_busy_machine() {
    let polling = |pause| {
        alone(&[Run(3, "main;poll"), Wait(pause, "main;poll", SLEEP)].repeat(20)).without_switches()
    };
    assert_eq!(
        outcome(&diff(polling(1), polling(40), None)),
        "busy_machine unclear not_judged"
    );
    assert_eq!(
        outcome(&diff(polling(1), polling(40), Some("elapsed"))),
        "whole_runs slower failed"
    );
}

#[test]
fn a_handler_that_starts_to_sleep_fails_the_gate_of_a_window() {
    let serving = |pause| {
        let request = [
            Run(10, "main;serve"),
            Wait(pause, "main;serve", SLEEP),
            Wait(90 - pause, "main;listen", INPUT),
        ];
        attached(alone(&request.repeat(30)).with_switches())
    };
    assert_eq!(
        outcome(&diff(serving(1), serving(60), None)),
        "windows slower failed"
    );
}

#[test]
fn equal_whole_runs_that_mostly_idle_are_not_judged_by_their_little_work() {
    let run = |cost| format!("# cmdline : perf record -- app\n{}", server(cost, 8));
    assert_eq!(
        outcome(&diff(run(4), run(5), None)),
        "whole_runs same passed"
    );
    assert_eq!(
        outcome(&diff(run(10), run(40), None)),
        "windows slower failed"
    );
}

#[test]
fn a_thread_that_works_less_and_idles_more_is_not_called_faster() {
    let run = |work, idle| {
        alone(&[
            Run(work, "main;load"),
            Wait(idle, "main", INPUT),
            Run(10, "main"),
        ])
        .thread("helper", 1, &[Run(20, "help")])
        .with_switches()
    };
    let verdict = |idle| {
        let lens = Lens {
            event: Some("elapsed".into()),
            ..sliced(profscope_protocol::Slice {
                parts: Some(vec![0]),
                ..Default::default()
            })
        };
        let printout = compare(run(800, 10), run(300, idle))
            .differences(&lens, &Request::new(Style::Json, 0), None)
            .printout;
        serde_json::from_str::<Value>(&printout.to_string()).unwrap()["verdict"].clone()
    };
    assert_eq!([verdict(10), verdict(1500)], ["faster", "unclear"]);
}
