//! Makes one profile of a report's two tables.

use super::flat::{Flat, Row};
use super::graph::{ArcFigures, Graph};
use super::shapes::{DECIMALS, HUNDREDTH, ONE};
use hashbrown::HashMap;
use profscope_model::profile::{
    Builder, Capabilities, Event, Evidence, Function, FunctionId, Unit,
};

#[derive(Default)]
pub(super) struct Report {
    pub flat: Flat,
    pub graph: Graph,
    /// The total time, as the line above the call graph states it.
    pub graph_total: Option<i64>,
    pub period: Option<f64>,
    /// What was sampled, if not seconds.
    pub unit: Option<String>,
    /// The `(K)` under a heading.
    pub multiplier: Option<String>,
}

/// Sets the event and the capabilities that a report and a `gmon.out` share.
pub(in crate::formats) fn describe(
    unit: Option<&str>,
    period: Option<f64>,
    has_graph: bool,
    out: &mut Builder,
) {
    let event = unit.map_or(Event::new("time", "Time", Unit::SECONDS), |unit| {
        Event::new(unit, "", Unit::Count)
    });
    out.event(Event {
        decimals: DECIMALS,
        ..event
    });
    if let Some(period) = period {
        out.fact(
            "Sample period",
            &format!("{period} {}", unit.unwrap_or("s")),
        );
    }
    out.set_capabilities(Capabilities {
        evidence: if has_graph {
            Evidence::Stated
        } else {
            Evidence::Flat
        },
        counts_calls: true,
        estimates_edges: has_graph,
        absent_is_unknown: true,
        ..Capabilities::default()
    });
}

impl Report {
    pub fn build(mut self, out: &mut Builder) {
        if !self.graph.finish() {
            out.warn_file_incomplete(
                "The call graph is cut off, or entries are missing. Some calls and times are unknown.",
            );
        }
        if self.flat.is_cut() {
            out.warn_file_incomplete(
                "The flat profile is cut off, or rows are missing: its percentages add up to less than 100.",
            );
        }
        if self.period == Some(0.0) {
            out.warn_file(
                "The sampling rate is 0, so the report has no times. Its calls are right.",
            );
        }
        let period = self.period.filter(|&period| period > 0.0);
        let unit = self
            .unit
            .as_ref()
            .map(|unit| [unit, self.multiplier.as_deref().unwrap_or("")].concat());
        describe(unit.as_deref(), period, self.graph.has_entries(), out);
        self.flat.join(&self.graph);
        self.add_functions(out);

        let stated = if self.flat.rows.is_empty() {
            self.graph_total
        } else if self.flat.is_cut() {
            self.graph_total.max(Some(self.flat.cumulative))
        } else {
            Some(self.flat.cumulative)
        };
        let total = stated.unwrap_or_else(|| out.part_total(0));
        out.state_total(0, total);
        let samples = period.map(|period| (total as f64 / ONE as f64 / period).round() as u64);
        out.set_samples(0, samples);
    }

    fn add_functions(&self, out: &mut Builder) {
        let mut ids = HashMap::new();
        for row in &self.flat.rows {
            let id = out.distinct_function(Function {
                name: row.name,
                ..Function::default()
            });
            ids.extend(row.index.map(|index| (index, id)));
            self.add_numbers(id, Some(row), row.index, out);
        }
        for (&index, node) in &self.graph.nodes {
            ids.entry(index).or_insert_with(|| {
                let id = out.distinct_function(Function {
                    name: node.name,
                    ..Function::default()
                });
                self.add_numbers(id, None, Some(index), out);
                id
            });
        }
        for (&(caller, callee), &ArcFigures { calls, time }) in &self.graph.arcs {
            out.add_edge(
                ids[&caller],
                ids[&callee],
                calls,
                time.as_ref().map(std::slice::from_ref),
            );
        }
    }

    fn add_numbers(
        &self,
        id: FunctionId,
        row: Option<&Row>,
        index: Option<i64>,
        out: &mut Builder,
    ) {
        let node = index.map(|index| &self.graph.nodes[&index]);
        let entry = node.and_then(|node| node.entry);
        if let Some(self_cost) = row
            .map(|row| row.self_cost)
            .or(entry.map(|entry| entry.self_cost))
        {
            out.add_self_cost(id, &[self_cost]);
        }
        if let Some(entry) = entry {
            out.state_inclusive(id, &[entry.self_cost + entry.children]);
            if row.is_some_and(|row| (row.self_cost - entry.self_cost).abs() > HUNDREDTH) {
                out.warn_file(
                    "The flat profile and the call graph differ in self times. The flat profile's are shown.",
                );
            }
        }
        let from_others = entry
            .and_then(|entry| entry.calls)
            .or(row.and_then(|row| row.calls));
        if let Some(calls) = from_others.or(node.and_then(|node| node.calls)) {
            let self_arc = index
                .and_then(|index| self.graph.arcs.get(&(index, index)))
                .map_or(0, |arc| arc.calls);
            out.state_calls(id, calls);
            out.state_calls(id, entry.map_or(self_arc, |entry| entry.self_calls));
        }
    }
}
