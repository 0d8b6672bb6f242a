//! The examples with which `analysis/flow.rs`, `hide.rs` and `focus.rs` open.

use profscope_analysis::*;
use profscope_model::profile::{FunctionId, Profile};
use profscope_readers::open;

const CYCLE: &str = "events: A
fn=main\n1 10\ncfn=even\ncalls=1 1\n1 90
fn=even\n1 20\ncfn=odd\ncalls=2 1\n1 110
fn=odd\n1 30\ncfn=even\ncalls=1 1\n1 40\ncfn=log\ncalls=2 1\n1 40
fn=log\n1 40
";

const SHARED_CALLEE: &str = "events: A
fn=read\n1 10\ncfn=copy\ncalls=1 1\n1 30
fn=write\n1 20\ncfn=copy\ncalls=1 1\n1 10
fn=copy\n1 16\ncfn=check\ncalls=2 1\n1 24
fn=check\n1 24
";

fn open(text: &str) -> (Profile, Graph) {
    let profile = open::read(text.as_bytes(), Default::default()).unwrap();
    let graph = Graph::new(Selection {
        excerpt: None,
        profile: &profile,
        parts: &[0],
        measure: &Measure::of_event(&profile, 0),
    });
    (profile, graph)
}

/// Each function with its self and inclusive cost, and each call with its cost. `~` marks an estimate.
fn describe(profile: &Profile, graph: &Graph) -> Vec<String> {
    let figure = |cost: Option<i64>, accuracy| {
        let mark = if accuracy == Accuracy::Exact { "" } else { "~" };
        format!("{mark}{}", cost.unwrap())
    };
    let mut lines = Vec::new();
    for id in graph.present() {
        let node = graph.node(id);
        let self_cost = figure(node.self_cost, node.self_accuracy);
        let inclusive = figure(node.inclusive, node.accuracy);
        lines.push(format!("{} {self_cost} {inclusive}", profile.name(id)));
        for link in graph.callees(id) {
            let cost = figure(link.cost, link.accuracy);
            lines.push(format!("-> {} {cost}", profile.name(link.callee)));
        }
    }
    lines
}

#[test]
fn the_flow_counts_a_cycle_once() {
    let (profile, graph) = open(CYCLE);
    let tree = Tree::new(&graph, Direction::TopDown);
    let mut path = Vec::new();
    let mut children = tree.children(None);
    while let [only] = &children[..] {
        path.push((profile.name(only.function), only.cost));
        children = tree.children(Some(only));
    }
    assert_eq!(
        path,
        [("main", 100), ("even", 90), ("odd", 70), ("log", 40)]
    );
}

#[test]
fn hiding_divides_a_function_among_its_callers() {
    let (profile, graph) = open(SHARED_CALLEE);
    let hidden = graph.hiding(|id: FunctionId| profile.name(id) == "copy");
    assert_eq!(hidden.total, 70);
    assert_eq!(
        describe(&profile, &hidden),
        [
            "read ~22 40",
            "-> check ~18",
            "write ~24 30",
            "-> check ~6",
            "check 24 24"
        ]
    );
}

#[test]
fn focusing_keeps_a_share_of_a_shared_callee() {
    let (profile, graph) = open(SHARED_CALLEE);
    let focused = graph.focused(|id: FunctionId| profile.name(id) == "read");
    assert_eq!(focused.total, 70);
    assert_eq!(
        describe(&profile, &focused),
        [
            "read 10 40",
            "-> copy 30",
            "copy ~12 30",
            "-> check ~18",
            "check ~18 ~18"
        ]
    );
}
