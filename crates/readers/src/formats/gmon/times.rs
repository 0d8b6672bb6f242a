//! gprof's arithmetic: samples go to functions, and from callees up to their callers. All times are in samples.

use super::executable::Symbol;
use super::records::Histogram;
use profscope_model::components::components;
use std::collections::BTreeMap;

/// gprof measures addresses in units of this size.
const UNIT_BYTES: u64 = 2;

/// Calls by the symbols of caller and callee.
pub(super) type Calls = BTreeMap<(usize, usize), i64>;

/// Shares each bin among the functions that it overlaps. As in gprof, a bin's edges are rounded and its width is not,
/// so the shares of a sample can add up to slightly more or less than one.
pub(super) fn assign_samples(
    histogram: &Histogram,
    bias: u64,
    symbols: &[Symbol],
    self_cost: &mut [f64],
) {
    let low = histogram.low.wrapping_sub(bias) / UNIT_BYTES;
    let width =
        (histogram.high.saturating_sub(histogram.low) / UNIT_BYTES) as f64 / histogram.bins as f64;
    let edge = |bin: u64| low.saturating_add((width * bin as f64) as u64);
    for (bin, count) in (0..)
        .zip(histogram.counts())
        .filter(|&(_, count)| count > 0 && width > 0.0)
    {
        let start = edge(bin);
        let end = edge(bin + 1);
        let first = symbols.partition_point(|symbol| symbol.range.end / UNIT_BYTES <= start);
        let touched = symbols[first..]
            .iter()
            .take_while(|symbol| symbol.range.start / UNIT_BYTES < end);
        for (symbol, self_cost) in touched.zip(&mut self_cost[first..]) {
            let overlap =
                end.min(symbol.range.end / UNIT_BYTES) - start.max(symbol.range.start / UNIT_BYTES);
            *self_cost += overlap as f64 * count as f64 / width;
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Time {
    pub self_cost: f64,
    pub children: f64,
}

pub(super) struct Propagation {
    /// By symbol. Children within a function's own cycle do not count.
    pub functions: Vec<Time>,
    /// The time passed up along each arc. Recursive calls and calls within a cycle have no entry.
    pub arcs: BTreeMap<(usize, usize), Time>,
}

/// A cycle, or a function that is in none.
#[derive(Clone, Copy, Default)]
struct Group {
    time: Time,
    /// The number of calls into the group from outside it.
    calls: f64,
}

/// Every call into a function, or into a cycle as a whole, is taken to cost the same.
pub(super) fn propagate(self_cost: &[f64], calls: &Calls) -> Propagation {
    let callees = |caller: usize| {
        calls
            .range((caller, 0)..=(caller, usize::MAX))
            .map(|(&(_, callee), _)| callee)
    };
    let cycles = components(self_cost.len(), callees);
    let group = |symbol: usize| cycles.of[symbol] as usize;
    let mut groups = vec![Group::default(); cycles.count];
    for (symbol, self_cost) in self_cost.iter().enumerate() {
        groups[group(symbol)].time.self_cost += self_cost;
    }
    let mut crossings: Vec<_> = calls
        .iter()
        .filter(|((caller, callee), _)| group(*caller) != group(*callee))
        .collect();
    for &(&(_, callee), &count) in &crossings {
        groups[group(callee)].calls += count as f64;
    }
    crossings.sort_by_key(|((caller, _), _)| group(*caller));

    let mut functions: Vec<_> = self_cost
        .iter()
        .map(|&self_cost| Time {
            self_cost,
            children: 0.0,
        })
        .collect();
    let mut arcs = BTreeMap::new();
    for (&(caller, callee), &count) in crossings {
        let Group {
            time,
            calls: all_calls,
        } = groups[group(callee)];
        let share = count as f64 / f64::max(all_calls, 1.0);
        let time = Time {
            self_cost: time.self_cost * share,
            children: time.children * share,
        };
        functions[caller].children += time.self_cost + time.children;
        groups[group(caller)].time.children += time.self_cost + time.children;
        arcs.insert((caller, callee), time);
    }
    Propagation { functions, arcs }
}
