//! The SVG that flamegraph.pl draws, and inferno for py-spy and `cargo flamegraph`. Each box has its name and its
//! count in a tooltip. Its caller is the box that it stands on.

mod boxes;
mod tree;

use super::folded::named_frame;
use crate::common::reader::{Entry, Head, LineReader, Reader};
use crate::common::units;
use boxes::FlameBox;
use hashbrown::HashMap;
use profscope_model::profile::{Builder, Event, Evidence, Format, Frame, FrameId, Unit};
use profscope_model::{Error, Result, limits};
use tree::{Node, PARTS_OF_ONE};

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("flamegraph", "flame graph"),
    listed_as: &["SVG flame graphs"],
    probe,
    reader: Reader::Lines(|| Box::<Svg>::default()),
};

fn probe(head: &Head) -> bool {
    let has = |text| head.text.contains(text);
    let has_titles = has("%)</title>")
        && (has("func_g") || has("id=\"frames\"") || has("Flame graph stack visualization"));
    has("<svg") && (has_titles || has("onmouseover=\"s('") && has("%)')\""))
}

#[derive(Default)]
struct Svg {
    text: String,
}

fn add_event(name: &str, decimals: u8, out: &mut Builder) {
    let unit = match units::parse(name).filter(|multiple| multiple.factor == 1) {
        Some(multiple) => multiple.unit,
        None if name == "samples" => Unit::Samples,
        None => Unit::Count,
    };
    let long_name = if unit == Unit::Samples { "Samples" } else { "" };
    out.event(Event {
        decimals,
        ..Event::new(name, long_name, unit)
    });
}

/// Sorts the boxes by row, starting with the row of the `all` box, and each row from the left.
fn sort_into_rows(boxes: &mut [FlameBox]) -> Result<()> {
    // A function may be called "all" too, so only the top and the bottom row can be the box of the whole run.
    boxes.sort_by(|a, b| a.top.total_cmp(&b.top));
    let is_whole = |drawn: &&FlameBox| ["all", "all samples"].contains(&&*drawn.name);
    let mut rows = boxes.chunk_by(|a, b| a.top == b.top);
    let outer_rows = [rows.next_back(), rows.next()];
    let width_of = |row: &[FlameBox]| row.iter().map(|drawn| drawn.width).sum::<f64>();
    let base = outer_rows
        .into_iter()
        .flatten()
        .filter(|row| row.iter().all(|drawn| is_whole(&drawn)))
        .reduce(|lowest, highest| {
            if width_of(highest) > width_of(lowest) {
                highest
            } else {
                lowest
            }
        })
        .ok_or_else(|| {
            Error::new(
                "This flame graph lacks its box for the whole run. Save it without zooming in.",
            )
        })?[0]
        .top;
    let height = |drawn: &FlameBox| (drawn.top - base).abs();
    boxes.sort_by(|a, b| {
        height(a)
            .total_cmp(&height(b))
            .then(a.left.total_cmp(&b.left))
            .then(a.width.total_cmp(&b.width))
    });
    Ok(())
}

fn add_nodes(nodes: &[Node], out: &mut Builder) -> Result<()> {
    let has_fractions = nodes.iter().any(|node| node.own % PARTS_OF_ONE != 0);
    let (decimals, step) = if has_fractions {
        (PARTS_OF_ONE.ilog10() as u8, 1)
    } else {
        (0, PARTS_OF_ONE)
    };
    add_event(&nodes[0].drawn.unit, decimals, out);
    let mut named = HashMap::new();
    let mut frames: Vec<Option<FrameId>> = Vec::with_capacity(nodes.len());
    for Node { drawn, caller, own } in nodes {
        let frame = caller.map(|caller| {
            let frame = *named
                .entry(&drawn.name)
                .or_insert_with(|| named_frame(&drawn.name, out));
            out.frame(Frame {
                parent: frames[caller],
                ..frame
            })
        });
        frames.push(frame);
        if *own > 0 {
            let cost = i64::try_from(own / step).map_err(|_| limits::overflow())?;
            out.add_to_leaf(frame, &[cost]);
        }
        out.check()?;
    }
    Ok(())
}

impl LineReader for Svg {
    fn line(&mut self, line: &[u8], _: &mut Builder) -> Result<()> {
        self.text.extend([&String::from_utf8_lossy(line), "\n"]);
        limits::WHOLE_FILE_BYTES.check(self.text.len() as u64)
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        let mut boxes = boxes::read(&std::mem::take(&mut self.text))?;
        sort_into_rows(&mut boxes)?;
        add_nodes(&tree::nodes(&boxes, out)?, out)?;
        out.set_evidence(Evidence::Stacks);
        out.warn_file("A flame graph leaves out boxes that are too narrow to draw. Those count as their callers' self cost.");
        Ok(())
    }
}
