//! Stacks that perf has cut. `well` recurses 200 times for most of its run, and `main` is on every stack.

mod support;

use profscope_analysis::Accuracy;
use profscope_model::profile::Profile;
use support::*;

fn sample(frames: impl IntoIterator<Item = String>) -> String {
    let lines: String = frames
        .into_iter()
        .map(|frame| format!("\t{frame}\n"))
        .collect();
    format!("a 1 1.000000: 5 cycles:\n{lines}\n")
}

fn repeated(frame: &str, count: usize) -> Vec<String> {
    vec![frame.into(); count]
}

/// By perf's own limits. A bare recursion looks cut at any depth, which another warning says.
fn is_cut(text: &str) -> bool {
    let profile = read(text);
    assert_eq!(
        warns(&profile, "lower bounds"),
        profile.capabilities.has_cut_stacks
    );
    profile.capabilities.has_cut_stacks && !warns(&profile, "seem to lack")
}

#[test]
fn a_limit_that_the_text_does_not_state_is_recognised_by_the_shape_of_the_stacks() {
    let recursion = repeated("10 down (/a)", 32);
    let whole = [recursion.clone(), repeated("20 main (/a)", 1)].concat();
    let is_marked = |frames| read(sample(frames)).capabilities.has_cut_stacks;
    assert!(is_marked(recursion) && !is_marked(whole));
}

#[test]
fn recordings_and_their_texts_are_marked_alike_and_say_what_to_do() {
    for (name, advice) in [
        ("deep", "kernel.perf_event_max_stack"),
        ("deep-limited", "limit of 20 frames"),
        ("deep-copied", "dwarf,65528"),
    ] {
        let text = read(kiln_file(&format!("{name}.txt.gz")));
        let recording = read_with(
            kiln_file(&format!("{name}.data.gz")),
            kiln_companions(&["well"]),
            None,
        );
        assert_eq!(stacks(&recording, 0), stacks(&text, 0), "{name}");
        assert_eq!(recording.notes.warnings, text.notes.warnings, "{name}");
        let costs = Costs::of(&text, "samples");
        let lacking = costs.graph.total - costs.inclusive("main");
        assert!(
            warns(&text, advice)
                && warns(&text, &format!("{lacking} of {} stacks", costs.graph.total))
        );
        let accuracy = |profile: &Profile| Costs::of(profile, "samples").node("main").accuracy;
        assert_eq!([&text, &recording].map(accuracy), [Accuracy::AtLeast; 2]);
    }
}

#[test]
fn addresses_count_and_not_lines() {
    let with_inlined = |count| {
        let pair = ["10 step (inlined)", "10 down (/a)"].map(String::from);
        sample(std::iter::repeat_n(pair, count).flatten())
    };
    assert!(is_cut(&with_inlined(127)));
    assert!(!is_cut(&with_inlined(64)) && !is_cut(&with_inlined(126)));
    assert!(is_cut(&sample(repeated("10 down (inlined)", 127))));
}

#[test]
fn the_limit_holds_for_a_whole_chain_or_for_what_was_unwound() {
    let chain = |in_kernel, in_program| {
        let kernel = repeated("ffffffff81000010 read ([kernel.kallsyms])", in_kernel);
        sample([kernel, repeated("10 down (/a)", in_program)].concat())
    };
    assert!(is_cut(&chain(7, 120)) && is_cut(&chain(7, 127)));
    assert!(!is_cut(&(chain(7, 120) + &chain(12, 120))));
    assert!(!is_cut(&(chain(0, 127) + &chain(0, 300))));
}

#[test]
fn a_stack_that_reaches_its_first_function_is_whole() {
    let start = repeated("20 _start (/a)", 1);
    let exact_fit = [repeated("10 down (/a)", 126), start.clone()].concat();
    let without_caller = [start, repeated("ffffffffffffffff [unknown] ([unknown])", 1)].concat();
    for frames in [exact_fit, without_caller] {
        assert!(!read(sample(frames)).capabilities.has_cut_stacks);
    }
}

#[test]
fn one_stray_chain_among_hundreds_marks_nothing_but_two_do() {
    let (whole, cut) = (
        sample(repeated("20 main (/a)", 1)),
        sample(repeated("10 down (/a)", 127)),
    );
    assert!(!is_cut(&(whole.repeat(300) + &cut)));
    assert!(is_cut(&(whole.repeat(300) + &cut + &cut)));
}
