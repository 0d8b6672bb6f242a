//! Hostile inputs: each is read, or refused with the name of a limit. A test's thread has a small stack, so
//! recursion on a profile's depth would crash here.

mod support;

use profscope_analysis::{Direction, Tree, group_costs};
use profscope_model::ErrorKind;
use profscope_model::profile::{FunctionId, merge};
use profscope_readers::open;
use std::io::{Read, Write};
use support::*;

#[track_caller]
fn assert_past_limit(input: impl Read, phrase: &str) {
    let error = open::read(input, Default::default()).unwrap_err();
    assert!(
        error.kind == ErrorKind::PastLimit && error.message.contains(phrase),
        "{error}"
    );
}

/// Functions `0..count` of self cost 1, with the calls and costs that `calls_of` gives.
fn graph_file<I: IntoIterator<Item = (usize, usize)>>(
    count: usize,
    calls_of: impl Fn(usize) -> I,
) -> String {
    let mut text = String::from("events: A\n");
    for caller in 0..count {
        text += &format!("fn=f{caller}\n1 1\n");
        text.extend(
            calls_of(caller)
                .into_iter()
                .map(|(callee, cost)| format!("cfn=f{callee}\ncalls=1 1\n1 {cost}\n")),
        );
    }
    text
}

/// Runs the analyses on a file in which `f0` holds all the cost.
fn assert_analysed(text: &str, total: usize) {
    let (profile, total) = (read(text), total as i64);
    let costs = Costs::of(&profile, &profile.events[0].name);
    let (graph, root) = (&costs.graph, costs.id("f0"));
    assert_eq!(graph.total, total);
    assert_eq!(
        graph.hiding(|id| id != root).node(root).self_cost,
        Some(total)
    );
    assert_eq!(graph.focused(|id| id == root).unassigned(), 0);
    assert_eq!(
        Tree::new(graph, Direction::TopDown)
            .children(None)
            .iter()
            .map(|root| root.cost)
            .sum::<i64>(),
        total
    );
    let group_of: Vec<_> = profile.function_ids().map(|id| id.0 % 2).collect();
    assert_eq!(
        group_costs(graph, &group_of, 2)[group_of[root.index()] as usize].inclusive,
        Some(total)
    );
}

#[test]
fn a_gzip_bomb_is_refused() {
    let pack = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let comment = pack(&("#".repeat(4 << 20) + "\n"));
    assert_past_limit(
        &[pack("events: A\nfn=f\n1 1\n"), comment.repeat(2000)].concat()[..],
        "compression ratio",
    );
}

#[test]
fn an_endless_line_is_refused() {
    assert_past_limit(
        b"events: A\nfn=f\n1 1\nfn=".chain(std::io::repeat(b'x')),
        "a line of more than",
    );
    assert!(
        open::read(std::io::repeat(b'x'), Default::default())
            .unwrap_err()
            .message
            .contains("one line of text")
    );
}

#[test]
fn a_huge_id_is_only_a_label() {
    let profile = read(
        "events: A\nfn=(4000000000) f\n1 1\nfn=(18446744073709551615) g\n1 2\nfn=(4000000000)\n1 4\n",
    );
    assert_eq!(
        ["f", "g"].map(|name| Costs::of(&profile, "A").self_cost(name)),
        [5, 2]
    );
}

#[test]
fn too_many_events_are_refused() {
    let at_once: String = (0..100_000).map(|event| format!(" E{event}")).collect();
    assert_past_limit(
        format!("fl=a.c\nevents:{at_once}\nfn=f\n1 1\n").as_bytes(),
        "256 events",
    );
    assert_past_limit(
        format!("events:{at_once}\nfn=f\n1 1\n").as_bytes(),
        "256 events",
    );
    let part_by_part: String = (0..300)
        .map(|event| format!("events: E{event}\nfn=f\n1 1\n"))
        .collect();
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
    assert_eq!(
        merge(vec![file(), file()]).unwrap_err().kind,
        ErrorKind::PastLimit
    );
}

#[test]
fn the_largest_call_costs_do_not_overflow_an_analysis() {
    let most = i64::MAX as usize;
    let profile = read(graph_file(4, |_| (0..4).map(|callee| (callee, most))));
    let graph = Costs::of(&profile, "A").graph;
    assert_eq!(
        graph
            .hiding(|id| id.0 % 2 == 1)
            .focused(|id| id == FunctionId(0))
            .total,
        4
    );
    assert_eq!(graph.cycles[0].inclusive, 4);
}

#[test]
fn a_deep_call_chain() {
    const DEPTH: usize = 30_000;
    assert_analysed(
        &graph_file(DEPTH, |at| {
            (at + 1 < DEPTH).then(|| (at + 1, DEPTH - at - 1))
        }),
        DEPTH,
    );
    let stack: Vec<_> = (0..DEPTH).map(|at| format!("f{at}")).collect();
    assert_analysed(&format!("f0;f1 1\nf0;f2 1\n{} 7\n", stack.join(";")), 9);
    assert_past_limit(
        format!("f;g 1\nf;h 1\n{}f 1\n", "f;".repeat(1_000_000)).as_bytes(),
        "frames deep",
    );
}

#[test]
fn one_large_cycle() {
    const SIZE: usize = 30_000;
    let text = graph_file(SIZE + 1, |at| {
        [if at == SIZE {
            (1, 0)
        } else {
            (at + 1, SIZE - at)
        }]
    });
    assert_eq!(
        Costs::of(&read(&text), "A").graph.cycles[0].members.len(),
        SIZE
    );
    assert_analysed(&text, SIZE + 1);
}

#[test]
fn a_dense_graph() {
    const SIZE: usize = 200;
    assert_analysed(
        &graph_file(SIZE, |at| {
            (1..SIZE).map(move |callee| (callee, usize::from(at == 0)))
        }),
        SIZE,
    );
}

/// A zstd frame of `head` and then so many blocks, each 4 bytes that stand for `block_bytes` of `#`.
fn zstd_with_long_comment(head: &str, blocks: usize, block_bytes: u32) -> Vec<u8> {
    const RAW: u32 = 0;
    const REPEATED: u32 = 1 << 1;
    const LAST: u32 = 1;
    let header = |flags: u32, size: u32| (size << 3 | flags).to_le_bytes()[..3].to_vec();
    let comment = [header(REPEATED, block_bytes), b"#".into()].concat();
    let line_end = [header(RAW, 1), b"\n".into()].concat();
    // The magic number, no flags, and a window of 128 KiB.
    let mut frame = [
        b"\x28\xb5\x2f\xfd\x00\x38",
        &header(RAW, head.len() as u32)[..],
        head.as_bytes(),
    ]
    .concat();
    frame.extend([comment, line_end].concat().repeat(blocks));
    frame.extend(header(RAW | LAST, 0));
    frame
}

#[test]
fn zstd_may_shrink_a_text_as_much_as_one_hot_stack_does_but_a_bomb_is_refused() {
    let head = "events: A\nfn=f\n1 7\n";
    // 8 bytes stand for 24,000, and 6,000 such lines pass the 128 MiB from which the ratio counts.
    assert_eq!(
        Costs::of(&read(zstd_with_long_comment(head, 6_000, 24_000)), "A")
            .graph
            .total,
        7
    );
    assert_past_limit(
        &zstd_with_long_comment(head, 100_000, 1 << 17)[..],
        "compression ratio",
    );
}

#[test]
fn any_number_of_perf_threads_opens() {
    let text: String = (0..100_003)
        .map(|thread| format!("a {thread} 1.0: 5 e: 10 f (/a)\n"))
        .collect();
    let profile = read(text + "a 0 2.0: 5 e: 10 f (/a)\na 999999 3.0: 5 e: 10 f (/a)\n");
    let totals: Vec<_> = profile.parts.iter().map(|part| part.total(0)).collect();
    assert_eq!(
        (totals.iter().sum::<i64>(), totals[0], totals[100_000]),
        (100_005, 2, 4)
    );
}
