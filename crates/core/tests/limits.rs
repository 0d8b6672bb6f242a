//! Hostile inputs: each is read, or refused with the name of a limit. A test's thread has a small stack, so
//! recursion on a profile's depth would crash here.

mod support;

use profscope_core::analysis::{Direction, Tree, group_costs};
use profscope_core::profile::{FunctionId, merge};
use profscope_core::{ErrorKind, input};
use std::io::{Read, Write};
use support::*;

#[track_caller]
fn assert_past_limit(input: impl Read, phrase: &str) {
    let error = input::read(input, None).unwrap_err();
    assert!(error.kind == ErrorKind::PastLimit && error.message.contains(phrase), "{error}");
}

/// Functions `0..count` of self cost 1, with the calls and costs that `calls_of` gives.
fn graph_file<I: IntoIterator<Item = (usize, usize)>>(count: usize, calls_of: impl Fn(usize) -> I) -> String {
    let mut text = String::from("events: A\n");
    for caller in 0..count {
        text += &format!("fn=f{caller}\n1 1\n");
        text.extend(calls_of(caller).into_iter().map(|(callee, cost)| format!("cfn=f{callee}\ncalls=1 1\n1 {cost}\n")));
    }
    text
}

/// Runs the analyses on a file in which `f0` holds all the cost.
fn assert_analysed(text: &str, total: usize) {
    let (profile, total) = (read(text), total as i64);
    let costs = Costs::of(&profile, &profile.events[0].name);
    let (graph, root) = (&costs.graph, costs.id("f0"));
    assert_eq!(graph.total, total);
    assert_eq!(graph.hiding(|id| id != root).node(root).own, Some(total));
    assert_eq!(graph.focused(|id| id == root).unassigned(), 0);
    assert_eq!(Tree::new(graph, Direction::TopDown).children(None).iter().map(|root| root.cost).sum::<i64>(), total);
    let group_of: Vec<_> = profile.function_ids().map(|id| id.0 % 2).collect();
    assert_eq!(group_costs(graph, &group_of, 2)[group_of[root.index()] as usize].inclusive, Some(total));
}

#[test]
fn a_gzip_bomb_is_refused() {
    let pack = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let comment = pack(&("#".repeat(4 << 20) + "\n"));
    assert_past_limit(&[pack("events: A\nfn=f\n1 1\n"), comment.repeat(2000)].concat()[..], "compression ratio");
}

#[test]
fn an_endless_line_is_refused() {
    assert_past_limit(b"events: A\nfn=f\n1 1\nfn=".chain(std::io::repeat(b'x')), "a line of more than");
    assert!(input::read(std::io::repeat(b'x'), None).unwrap_err().message.contains("one line of text"));
}

#[test]
fn a_huge_id_is_only_a_label() {
    let profile = read("events: A\nfn=(4000000000) f\n1 1\nfn=(18446744073709551615) g\n1 2\nfn=(4000000000)\n1 4\n");
    assert_eq!(["f", "g"].map(|name| Costs::of(&profile, "A").own(name)), [5, 2]);
}

#[test]
fn too_many_events_are_refused() {
    let at_once: String = (0..100_000).map(|event| format!(" E{event}")).collect();
    assert_past_limit(format!("fl=a.c\nevents:{at_once}\nfn=f\n1 1\n").as_bytes(), "256 events");
    assert_past_limit(format!("events:{at_once}\nfn=f\n1 1\n").as_bytes(), "256 events");
    let part_by_part: String = (0..300).map(|event| format!("events: E{event}\nfn=f\n1 1\n")).collect();
    assert_past_limit(part_by_part.as_bytes(), "256 events");
}

#[test]
fn costs_that_overflow_are_refused() {
    let half = 1u64 << 62;
    for text in [
        format!("events: A\nfn=f\n1 {half}\n1 {half}\n"),
        format!("events: A\nfn=f\n1 {half}\nfn=g\n1 {half}\n"),
        format!("events: A\nfn=f\n1 {half}\nevents: A\nfn=f\n1 {half}\n"),
        format!("events: A\nfn=f\ncfn=g\ncalls=1 1\n1 {half}\ncalls=1 1\n2 {half}\n"),
        format!("main;f {half}\nmain;g {half}\n"),
    ] {
        assert_past_limit(text.as_bytes(), "overflow");
    }
    let file = || (String::new(), read(format!("events: A\nfn=f\n1 {half}\n")));
    assert_eq!(merge(vec![file(), file()]).unwrap_err().kind, ErrorKind::PastLimit);
}

#[test]
fn the_largest_call_costs_do_not_overflow_an_analysis() {
    let most = i64::MAX as usize;
    let profile = read(graph_file(4, |_| (0..4).map(|callee| (callee, most))));
    let graph = Costs::of(&profile, "A").graph;
    assert_eq!(graph.hiding(|id| id.0 % 2 == 1).focused(|id| id == FunctionId(0)).total, 4);
    assert_eq!(graph.cycles[0].inclusive, 4);
}

#[test]
fn a_deep_call_chain() {
    const DEPTH: usize = 30_000;
    assert_analysed(&graph_file(DEPTH, |at| (at + 1 < DEPTH).then(|| (at + 1, DEPTH - at - 1))), DEPTH);
    let stack: Vec<_> = (0..DEPTH).map(|at| format!("f{at}")).collect();
    assert_analysed(&format!("f0;f1 1\nf0;f2 1\n{} 7\n", stack.join(";")), 9);
    assert_past_limit(format!("f;g 1\nf;h 1\n{}f 1\n", "f;".repeat(1_000_000)).as_bytes(), "frames deep");
}

#[test]
fn one_large_cycle() {
    const SIZE: usize = 30_000;
    let text = graph_file(SIZE + 1, |at| [if at == SIZE { (1, 0) } else { (at + 1, SIZE - at) }]);
    assert_eq!(Costs::of(&read(&text), "A").graph.cycles[0].members.len(), SIZE);
    assert_analysed(&text, SIZE + 1);
}

#[test]
fn a_dense_graph() {
    const SIZE: usize = 200;
    assert_analysed(&graph_file(SIZE, |at| (1..SIZE).map(move |callee| (callee, usize::from(at == 0)))), SIZE);
}
