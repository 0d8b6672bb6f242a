//! The log of Func-Loop-Profiler: a record for each loop, then a graph of functions and loops without weights.
//!
//! There is no specification. `LoopProfv3.4.cpp` prints it: <https://github.com/meton-robean/Func-Loop-Profiler>

mod shapes;

use crate::common::fields::{
    Gap, LONGEST_WRAPPED_ROW, MOST_WRAPS, SECOND_REPORT, UNREADABLE_ROW, single_spaced,
};
use crate::common::reader::{Entry, Head, LineReader, Reader};
use hashbrown::HashMap;
use profscope_model::profile::{
    Builder, Capabilities, Event, Evidence, Format, Function, FunctionId, FunctionKind, Unit,
};
use profscope_model::{Error, Result};
use shapes::{Figures, LineShape, Node, shape, starts_with_number};

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("loops", "loop profiler"),
    listed_as: &["loop profiler"],
    probe,
    reader: Reader::Lines(|| Box::new(Loops::default())),
};

fn probe(head: &Head) -> bool {
    let is_ours = |text: &str| {
        matches!(
            shape(text),
            Some(LineShape::Record(..) | LineShape::Head(..))
        )
    };
    head.text.contains("***Loop Flat Profile***")
        || head.text.lines().map(str::trim_ascii).any(is_ours)
}

fn has_lost_its_lines(text: &str) -> bool {
    text.contains("loop at:") && text.contains("-> entries:")
}

#[derive(Default)]
struct Loops {
    ids: HashMap<(FunctionKind, u64), FunctionId>,
    /// By function.
    figures: Vec<Figures>,
    total: Option<i64>,
    /// The largest percentage and its count, which give the total where the log does not.
    largest_share: Option<(f64, i64)>,
    /// The loop whose record is being read, and its first line.
    record: Option<(FunctionId, u64)>,
    /// The head of the block that is being read.
    head: Option<FunctionId>,
    records: i64,
    last_record: i64,
    last_block: i64,
    has_loop_count: bool,
    has_loop_blocks: bool,
    ends_with_two_rules: bool,
    rule_length: usize,
    ends_in_a_cut_rule: bool,
    after_rule: bool,
    in_second_report: bool,
    /// Lines of no known shape, which may be the pieces of a wrapped row.
    pieces: Vec<(u64, String)>,
    gap: Gap,
}

impl LineReader for Loops {
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        let text = String::from_utf8_lossy(line);
        let text = text.trim_ascii();
        if self.in_second_report || text.is_empty() {
            out.skip(text);
        } else if let Some(shape) = shape(text) {
            self.skip_pieces(out);
            self.row(shape, out);
        } else if has_lost_its_lines(text) {
            return Err(Error::new(
                "This loop profile has lost its line breaks. Copy it again from the raw file.",
            ));
        } else {
            self.piece(text, out);
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        let is_in_table = self.head.is_some() || self.record.is_some();
        let is_cut_row = |text: &str| is_in_table || out.ends_mid_line && starts_with_number(text);
        if let Some((line, _)) = self.pieces.first().filter(|(_, text)| is_cut_row(text)) {
            out.warn_incomplete_at(*line, UNREADABLE_ROW);
        }
        self.skip_pieces(out);
        self.close_record(out);
        let has_whole_graph = (self.head.is_none() || self.rule_length == 0)
            && (self.has_loop_blocks || self.ends_with_two_rules);
        if !has_whole_graph || self.ends_in_a_cut_rule {
            out.warn_file_incomplete(
                "The log is cut off before the end of its call graph. This shows what it holds.",
            );
        }
        out.event(Event::new("instructions", "Instructions", Unit::Count));
        out.set_capabilities(Capabilities {
            evidence: Evidence::Stated,
            absent_is_unknown: true,
            ..Capabilities::default()
        });
        for (id, figures) in (0..).map(FunctionId).zip(&self.figures) {
            if let Some(self_cost) = figures.self_cost {
                out.add_self_cost(id, &[self_cost]);
            }
            if let Some(total) = figures.total {
                out.state_inclusive(id, &[total]);
            }
            if let Some(entries) = figures.entries {
                out.state_calls(id, entries);
            }
            if let Some(iterations) = figures.iterations {
                out.state_iterations(id, iterations);
            }
        }
        let derived = self
            .largest_share
            .map(|(percent, count)| (count as f64 * 100.0 / percent).round() as i64);
        if self.total.is_none() {
            out.warn_file(match derived {
                Some(_) => "The log states no total of instructions. It is worked out from the percentages.",
                None => "The log states no total of instructions. The sum of the loops stands in for it.",
            });
        }
        if let Some(total) = self.total.or(derived) {
            out.state_total(0, total);
        }
        Ok(())
    }
}

impl Loops {
    fn piece(&mut self, text: &str, out: &mut Builder) {
        if starts_with_number(text)
            || self.pieces.len() >= MOST_WRAPS
            || text.len() > LONGEST_WRAPPED_ROW
        {
            self.skip_pieces(out);
        }
        self.pieces.push((out.line, text.into()));
        if text.ends_with(']') {
            let row = self
                .pieces
                .iter()
                .map(|piece| piece.1.as_str())
                .collect::<Vec<_>>()
                .join(" ");
            match shape(&row) {
                Some(shape) => {
                    self.pieces.clear();
                    self.row(shape, out);
                }
                None => self.skip_pieces(out),
            }
        }
    }

    fn skip_pieces(&mut self, out: &mut Builder) {
        for (line, text) in self.pieces.drain(..) {
            out.skip_at(line, &text);
            // Dots stand for blocks that someone left out, which the numbering reveals.
            if !text.trim_matches('.').is_empty() {
                self.gap.note(line, &text);
            }
            if text.contains("[caller") || text.contains("[top_level") {
                self.head = None;
            }
        }
    }

    fn row(&mut self, shape: LineShape, out: &mut Builder) {
        let is_repeat = match shape {
            LineShape::Total(_) => !self.figures.is_empty(),
            LineShape::Record(number, _) => number <= self.last_record || self.last_block > 0,
            LineShape::Head(number, _) => number <= self.last_block,
            _ => false,
        };
        if is_repeat {
            self.in_second_report = true;
            return out.warn_incomplete(SECOND_REPORT);
        }
        let is_in_table =
            self.record.is_some() || self.head.is_some() || matches!(shape, LineShape::Child(_));
        self.gap.close(is_in_table, out);
        if !matches!(shape, LineShape::Field(..) | LineShape::Other) {
            self.close_record(out);
        }
        let after_rule =
            std::mem::replace(&mut self.after_rule, matches!(shape, LineShape::Rule(_)));
        match shape {
            LineShape::Total(total) => self.total = Some(total),
            LineShape::Record(number, node) => {
                if number - 1 != std::mem::replace(&mut self.last_record, number) {
                    out.warn_incomplete(
                        "The numbering jumps here: loops are missing from the flat profile.",
                    );
                }
                self.records += 1;
                self.record = Some((self.node(&node, out), out.line));
            }
            LineShape::Field(label, count, percent) => self.field(label, count, percent, out),
            LineShape::LoopCount(count) => {
                if !std::mem::replace(&mut self.has_loop_count, true) && count != self.records {
                    out.warn_incomplete(&format!(
                        "The log counts {count} loops, but it has records of {}.",
                        self.records
                    ));
                }
            }
            LineShape::Head(number, node) => {
                if number - 1 != std::mem::replace(&mut self.last_block, number) {
                    out.warn_incomplete(
                        "The numbering jumps here: blocks are missing from the call graph.",
                    );
                }
                self.has_loop_blocks |= node.figures.is_some();
                self.head = Some(self.node(&node, out));
            }
            LineShape::Child(node) => {
                let child = self.node(&node, out);
                match self.head {
                    Some(head) => out.add_edge(head, child, 0, None),
                    None => out.warn_incomplete(
                        "This block of the call graph has lost its first line, so its edges are left out.",
                    ),
                }
            }
            LineShape::Rule(length) => {
                self.ends_in_a_cut_rule = out.ends_mid_line && length < self.rule_length;
                self.rule_length = length;
                self.ends_with_two_rules = after_rule;
                self.head = None;
            }
            LineShape::Other => {}
        }
    }

    fn field(&mut self, label: &str, count: i64, percent: Option<f64>, out: &mut Builder) {
        // A count that ends the file may have lost digits. A percentage after it shows that it has not.
        if out.ends_mid_line && percent.is_none() {
            return;
        }
        let slot = self
            .record
            .map(|(id, _)| &mut self.figures[id.index()])
            .map(|figures| match label {
                "entries" => &mut figures.entries,
                "iterations" => &mut figures.iterations,
                "self_ins" => &mut figures.self_cost,
                _ => &mut figures.total,
            });
        match slot {
            Some(slot @ None) => *slot = Some(count),
            _ => {
                return out.warn_incomplete(
                    "This figure belongs to no loop: the first line of its record is missing.",
                );
            }
        }
        if let Some(percent) =
            percent.filter(|&percent| percent > self.largest_share.map_or(0.0, |share| share.0))
        {
            self.largest_share = Some((percent, count));
        }
    }

    fn close_record(&mut self, out: &mut Builder) {
        let Some((id, line)) = self.record.take() else {
            return;
        };
        let Figures {
            entries,
            iterations,
            self_cost,
            total,
        } = self.figures[id.index()];
        if entries.and(iterations).and(self_cost).and(total).is_none() {
            out.warn_incomplete_at(line, "The record of this loop is incomplete.");
        }
    }

    /// The address is the identity: two loops can share a line, and two functions a name.
    fn node(&mut self, node: &Node, out: &mut Builder) -> FunctionId {
        let kind = if node.figures.is_some() {
            FunctionKind::Loop
        } else {
            FunctionKind::Function
        };
        let id = *self.ids.entry((kind, node.address)).or_insert_with(|| {
            let file = node
                .name
                .rsplit_once(':')
                .filter(|&(file, _)| kind == FunctionKind::Loop && file != "??");
            let name = out.name(&single_spaced(node.name));
            let file = out.path(file.map_or("", |(file, _)| file));
            self.figures.push(Figures::default());
            out.distinct_function(Function {
                name,
                file,
                kind,
                address: Some(node.address),
                ..Function::default()
            })
        });
        let known = &mut self.figures[id.index()];
        let printed = node.figures.unwrap_or_default();
        known.iterations = known.iterations.or(printed.iterations);
        known.self_cost = known.self_cost.or(printed.self_cost);
        known.total = known.total.or(printed.total);
        id
    }
}
