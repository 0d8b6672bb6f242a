//! The SVG of flamegraph.pl and inferno.

mod support;

use support::*;

#[test]
fn a_flame_graph_has_the_costs_of_the_stacks_that_it_was_drawn_from() {
    let (picture, stacks) = (
        read(fixture("flame_graph/rays.svg")),
        read(fixture("folded/rays.folded")),
    );
    let (drawn, exact) = (
        Costs::of(&picture, "samples"),
        Costs::of(&stacks, "samples"),
    );
    assert_eq!(picture.functions.len(), stacks.functions.len());
    for name in names(&stacks).into_iter().filter(|name| !name.is_empty()) {
        assert_eq!(
            (drawn.self_cost(name), drawn.inclusive(name)),
            (exact.self_cost(name), exact.inclusive(name)),
            "{name}"
        );
    }
}

#[test]
fn py_spy_s_flame_graph_hangs_from_the_top() {
    let profile = read(fixture("flame_graph/py-spy.svg"));
    let costs = Costs::of(&profile, "samples");
    assert_eq!(
        [
            "main (primes.py:19)",
            "count_primes (primes.py:11)",
            "leaves (primes.py:15)"
        ]
        .map(|name| costs.inclusive(name)),
        [87, 48, 39]
    );
}

/// A name, its row, its start and its weight.
type Drawn = (&'static str, u32, f64, f64);

/// A tooltip and the attributes of a rectangle make the markup of a box.
type Markup = fn(&str, &str) -> String;

const TITLED: Markup = |tip, place| format!("<g><title>{tip}</title><rect {place}/></g>");

/// Rounds as flamegraph.pl does: counts to whole numbers, and edges to a tenth of a pixel.
fn picture(boxes: &[Drawn], markup: Markup) -> String {
    let total = boxes[0].3;
    let drawn = boxes.iter().map(|&(name, row, start, weight)| {
        let pixels = |amount: f64| (amount / total * 11_800.0).round() / 10.0;
        let (left, right) = (pixels(start), pixels(start + weight));
        let (top, width) = (200 - 16 * row, right - left);
        markup(
            &format!("{name} ({} samples, 1.00%)", weight.round()),
            &format!(r#"x="{left:.1}" y="{top}" width="{width:.1}""#),
        )
    });
    let drawn: String = drawn.collect();
    format!(r#"<svg><g id="frames">{drawn}</g></svg>"#)
}

#[test]
fn widths_decide_where_the_counts_are_rounded_fractions() {
    let boxes = [
        ("all", 0, 0.0, 2.0),
        ("serve", 1, 0.0, 1.4),
        ("route", 2, 0.0, 0.6),
        ("render", 2, 0.6, 0.7),
        ("escape", 3, 0.6, 0.3),
    ];
    let profile = read(picture(&boxes, TITLED));
    let costs = Costs::of(&profile, "samples");
    let inclusive = ["serve", "route", "render", "escape"].map(|name| costs.inclusive(name));
    assert_eq!(inclusive, [1400, 600, 700, 300]);
    assert!(!profile.notes.is_incomplete());
}

#[test]
fn callees_that_round_above_their_caller_share_its_count() {
    // A tenth of a pixel is more than a count here, so the widths cannot tell either.
    let boxes = [
        ("all", 0, 0.0, 90_000.0),
        ("serve", 1, 0.0, 999.2),
        ("route", 2, 0.0, 499.6),
        ("render", 2, 499.6, 499.6),
        ("escape", 3, 499.6, 200.0),
    ];
    let profile = read(picture(&boxes, TITLED));
    let costs = Costs::of(&profile, "samples");
    let inclusive = ["serve", "route", "render", "escape"].map(|name| costs.inclusive(name));
    assert_eq!(inclusive, [999_000, 499_500, 499_500, 200_000]);
    assert!(!profile.notes.is_incomplete());
}

#[test]
fn older_pictures_have_their_tooltips_in_a_script() {
    let boxes = [
        ("all samples", 0, 0.0, 10.0),
        ("serve", 1, 0.0, 10.0),
        ("pop&lt;'a&gt;", 2, 0.0, 4.0),
    ];
    let markups: [Markup; 2] = [
        |tip, place| format!(r#"<g onmouseover="s('{tip}')"><rect {place}/></g>"#),
        |tip, place| {
            format!(r#"<rect {place} onmouseover="s('{tip}')"/><text onmouseover="s('{tip}')"/>"#)
        },
    ];
    for markup in markups {
        let profile = read(picture(&boxes, markup));
        let costs = Costs::of(&profile, "samples");
        assert_eq!(
            [costs.self_cost("serve"), costs.self_cost("pop<'a>")],
            [6, 4]
        );
    }
}
