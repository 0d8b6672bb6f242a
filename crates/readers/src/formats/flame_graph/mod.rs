//! The SVG that flamegraph.pl draws, and inferno for py-spy and `cargo flamegraph`. Each box has its name and its exact
//! count in a tooltip. Its caller is the box that it stands on.

mod boxes;

use super::folded::named_frame;
use super::{Entry, Head, LineReader, Reader, units};
use boxes::FlameBox;
use hashbrown::HashMap;
use profscope_model::order::SharedSort;
use profscope_model::profile::{Builder, Event, Evidence, Format, Frame, FrameId, Unit};
use profscope_model::{Error, Result, limits};

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("flamegraph", "flame graph"),
    listed_as: &["SVG flame graphs"],
    probe,
    reader: Reader::Lines(|| Box::<Svg>::default()),
};

const FRACTION_DECIMALS: u8 = 3;
/// flamegraph.pl rounds places to a tenth of a pixel, which a few narrow boxes can share.
const ROUNDING: f64 = 0.11;
const MOST_TRIED: usize = 8;

fn probe(head: &Head) -> bool {
    let has = |text| head.text.contains(text);
    has("<svg")
        && has("%)</title>")
        && (has("func_g") || has("id=\"frames\"") || has("Flame graph stack visualization"))
}

#[derive(Default)]
struct Svg {
    text: String,
}

/// A box that has found its caller.
struct Placed<'a> {
    drawn: &'a FlameBox,
    /// `None` for the box of the whole.
    frame: Option<FrameId>,
    /// What the boxes on it have left of its count.
    rest: i64,
}

/// The box of the row below that holds the middle of `drawn`. Where rounding leaves a doubt, it is one with room.
fn caller_of(drawn: &FlameBox, cost: i64, below: &[Placed]) -> Option<usize> {
    let middle = drawn.left + drawn.width / 2.0;
    let end = below.partition_point(|placed| placed.drawn.left <= middle + ROUNDING);
    let distance = |&at: &usize| {
        let FlameBox { left, width, .. } = below[at].drawn;
        (left - middle).max(middle - left - width).max(0.0)
    };
    let near = (end.saturating_sub(MOST_TRIED)..end)
        .filter(|at| distance(at) <= ROUNDING && below[*at].rest >= cost);
    near.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

fn add_event(boxes: &[FlameBox], out: &mut Builder) -> f64 {
    let name = &boxes[0].unit;
    let unit = match units::parse(name).filter(|multiple| multiple.factor == 1) {
        Some(multiple) => multiple.unit,
        None if name == "samples" => Unit::Samples,
        None => Unit::Count,
    };
    let decimals = if boxes.iter().any(|drawn| drawn.count.fract() != 0.0) {
        FRACTION_DECIMALS
    } else {
        0
    };
    out.event(Event {
        decimals,
        ..Event::new(
            name,
            if unit == Unit::Samples { "Samples" } else { "" },
            unit,
        )
    });
    10f64.powi(decimals.into())
}

fn add_rest(row: &[Placed], out: &mut Builder) {
    for placed in row.iter().filter(|placed| placed.rest > 0) {
        out.add_to_leaf(placed.frame, &[placed.rest]);
    }
}

impl LineReader for Svg {
    fn line(&mut self, line: &[u8], _: &mut Builder) -> Result<()> {
        self.text.extend([&String::from_utf8_lossy(line), "\n"]);
        limits::WHOLE_FILE_BYTES.check(self.text.len() as u64)
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        let mut boxes = boxes::read(&std::mem::take(&mut self.text))?;
        // A function may be called "all" too, but it lies further in than the box of the whole.
        boxes.order_by(|a, b| a.top.total_cmp(&b.top));
        let is_whole = |drawn: &&FlameBox| {
            ["all", "all samples"].contains(&&*drawn.name)
                && boxes.iter().all(|other| other.count <= drawn.count)
        };
        let whole = boxes
            .last()
            .filter(is_whole)
            .or(boxes.first().filter(is_whole));
        let base = whole
            .ok_or_else(|| {
                Error::new(
                    "This flame graph lacks its box for the whole run. Save it without zooming in.",
                )
            })?
            .top;
        let height = |drawn: &FlameBox| (drawn.top - base).abs();
        boxes.order_by(|a, b| {
            height(a)
                .total_cmp(&height(b))
                .then(a.left.total_cmp(&b.left))
                .then(a.width.total_cmp(&b.width))
        });

        let factor = add_event(&boxes, out);
        let cost_of = |drawn: &FlameBox| (drawn.count * factor).round() as i64;
        let mut frames = HashMap::new();
        let mut below = vec![Placed {
            drawn: &boxes[0],
            frame: None,
            rest: cost_of(&boxes[0]),
        }];
        for row in boxes[1..].chunk_by(|a, b| a.top == b.top) {
            let mut placed = Vec::new();
            for drawn in row {
                let Some(caller) = caller_of(drawn, cost_of(drawn), &below) else {
                    out.warn_file_incomplete(
                        "Some boxes stand on no other that has room for them, and are left out.",
                    );
                    continue;
                };
                below[caller].rest -= cost_of(drawn);
                let frame = *frames
                    .entry(&drawn.name)
                    .or_insert_with(|| named_frame(&drawn.name, out));
                let frame = out.frame(Frame {
                    parent: below[caller].frame,
                    ..frame
                });
                placed.push(Placed {
                    drawn,
                    frame: Some(frame),
                    rest: cost_of(drawn),
                });
            }
            add_rest(&std::mem::replace(&mut below, placed), out);
            out.check()?;
        }
        add_rest(&below, out);
        out.set_evidence(Evidence::Stacks);
        out.warn_file("A flame graph leaves out boxes that are too narrow to draw. Those count as their callers' self cost.");
        Ok(())
    }
}
