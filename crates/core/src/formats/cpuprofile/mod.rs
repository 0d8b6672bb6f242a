//! V8's `.cpuprofile`, from Node or Chrome: a tree of calls, and for each sample the node that was running.

mod json;

use super::{Entry, Head, Reader};
use crate::order::Order;
use crate::profile::*;
use crate::{Error, Result, input, limits};
use hashbrown::HashMap;
use json::{Child, Node, Recording};
use std::io::BufRead;

pub(super) const ENTRY: Entry = Entry { format: Format::Cpuprofile, probe, reader: Reader::Whole(read) };

/// Samples and microseconds.
type Costs = [i64; 2];

fn probe(head: &Head) -> bool {
    let Some(start) = json::start(head.text.as_bytes()) else { return false };
    let has = |key| head.text[start..].contains(key);
    // Chrome's traces and V8's heap profiles hold call frames too.
    let is_kin = has("\"traceEvents\"") || has("\"ph\"") || has("\"selfSize\"");
    (has("\"nodes\"") || has("\"head\"")) && has("\"functionName\"") && !is_kin
}

fn damaged(what: &str) -> Error {
    Error::new(format!("This .cpuprofile is damaged: {what}."))
}

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    let mut recording = json::parse(input::read_all(input)?, out)?;
    unnest(&mut recording);
    let nodes = &recording.nodes;
    let index: HashMap<u64, usize> = nodes.iter().enumerate().map(|(index, node)| (node.id, index)).collect();
    if index.len() < nodes.len() {
        return Err(damaged("two nodes have the same id"));
    }
    out.profile.traits.evidence = Evidence::Stacks;
    out.event(Event::new("samples", "Samples", Unit::Samples));
    let frames = add_frames(nodes, &index, out)?;
    let costs = costs(&recording, &index, out)?;
    let mut outside = Costs::default();
    for ((node, frame), costs) in nodes.iter().zip(frames).zip(&costs).filter(|(_, costs)| costs[0] > 0) {
        match frame {
            Some(frame) => {
                out.add_stack(frame, &costs[..1 + usize::from(costs[1] != 0)]);
                add_lines(node, frame, *costs, out);
            }
            None => outside = [0, 1].map(|event| outside[event].saturating_add(costs[event])),
        }
    }
    if costs.iter().any(|costs| costs[1] > 0) {
        let samples = Some(costs.iter().map(|costs| costs[0] as u64).sum());
        let time = out.event(Event { samples, ..Event::new("microseconds", "Time", Unit::MICROSECONDS) });
        out.profile.preferred_event = Some(time);
    }
    out.part().unassigned = outside[..out.profile.events.len()].into();
    Ok(())
}

/// Brings the nested form, and its units, to today's.
fn unnest(recording: &mut Recording) {
    let Some(head) = recording.head.take() else { return };
    recording.start_time *= 1e6;
    recording.end_time *= 1e6;
    let mut waiting = vec![head];
    while let Some(mut node) = waiting.pop() {
        if recording.samples.is_empty() {
            node.id = recording.nodes.len() as u64;
        }
        for child in std::mem::take(&mut node.children) {
            if let Child::Nested(child) = child {
                waiting.push(Node { parent: Some(node.id), ..*child });
            }
        }
        recording.nodes.push(node);
    }
}

/// The frame of each node; `(root)` has none.
fn add_frames(nodes: &[Node], index: &HashMap<u64, usize>, out: &mut Builder) -> Result<Vec<Option<FrameId>>> {
    let find = |id: &u64| index.get(id).copied().ok_or_else(|| damaged("a node refers to one that is missing"));
    let mut parents =
        nodes.iter().map(|node| node.parent.as_ref().map(find).transpose()).collect::<Result<Vec<_>>>()?;
    for (parent, node) in nodes.iter().enumerate() {
        for child in &node.children {
            let Child::Id(child) = child else { return Err(damaged("its nodes are both listed and nested")) };
            if parents[find(child)?].replace(parent).is_some_and(|other| other != parent) {
                return Err(damaged("a node has two parents"));
            }
        }
    }
    let mut functions = HashMap::new();
    let (mut frames, mut done, mut waiting) = (vec![None; nodes.len()], vec![false; nodes.len()], Vec::new());
    for first in 0..nodes.len() {
        let ancestors = std::iter::successors(Some(first), |&node| parents[node]);
        waiting.extend(ancestors.take_while(|&node| !done[node]).take(nodes.len() + 1));
        if waiting.len() > nodes.len() {
            return Err(damaged("a node is its own ancestor"));
        }
        while let Some(at) = waiting.pop() {
            done[at] = true;
            let (call, first_line) = nodes[at].call_frame.as_deref().map_or((&nodes[at], 0), |call| (call, 1));
            if parents[at].is_some() || call.function_name != "(root)" {
                let position =
                    [call.line_number, call.column_number].map(|at| at.map_or(0, |at| i64::from(at) + first_line));
                let key = (call.function_name.as_str(), call.url.as_str(), position);
                let function = *functions.entry(key).or_insert_with(|| new_function(call, position, out));
                frames[at] = Some(out.frame_of(parents[at].and_then(|parent| frames[parent]), function));
            }
        }
        out.check()?;
    }
    Ok(frames)
}

/// `line` and `column` count from 1.
fn new_function(call: &Node, [line, column]: [i64; 2], out: &mut Builder) -> FunctionId {
    let name = match call.function_name.as_str() {
        "" if line > 0 => out.name(&format!("(anonymous {line}:{column})")),
        "" => out.name("(anonymous)"),
        name => out.name(name),
    };
    let file = out.path(call.url.strip_prefix("file://").unwrap_or(&call.url));
    out.distinct_function(Function { name, file, ..Function::default() })
}

/// By node. A sample lasts until the next in time, and the last until the recording ends.
fn costs(recording: &Recording, index: &HashMap<u64, usize>, out: &mut Builder) -> Result<Vec<Costs>> {
    let Recording { nodes, samples, start_time, .. } = recording;
    let duration = (recording.end_time - start_time).round().max(0.0) as i64;
    let mut clock = 0.0;
    let after_deltas = recording.time_deltas.iter().map(|delta| {
        clock += delta;
        clock
    });
    let times: Vec<f64> = match recording.time_deltas.is_empty() {
        true => recording.timestamps.iter().map(|time| time - start_time).collect(),
        false => after_deltas.collect(),
    };
    let mut costs: Vec<Costs> =
        nodes.iter().map(|node| [if samples.is_empty() { node.hit_count.into() } else { 0 }, 0]).collect();
    let mut timeline = Vec::with_capacity(samples.len());
    for (at, id) in samples.iter().enumerate() {
        let node = *index.get(id).ok_or_else(|| damaged("a sample refers to a node that is missing"))?;
        costs[node][0] += 1;
        timeline.extend(times.get(at).map(|time| (time.round() as i64, node)));
    }
    if samples.is_empty() || timeline.len() < samples.len() {
        let count = costs.iter().map(|costs| costs[0]).sum();
        costs.iter_mut().for_each(|costs| costs[1] = share(duration, costs[0], count));
        if duration > 0 {
            out.warn_file("The samples have no times, so microseconds are estimates: the duration, shared out evenly.");
        }
        return Ok(costs);
    }
    // V8 can record samples out of order, which shows as a negative delta.
    timeline.order_by_key(|sample| sample.0);
    for (at, &(time, node)) in timeline.iter().enumerate() {
        let until = timeline.get(at + 1).map_or(duration.max(time), |next| next.0);
        let sum = until.checked_sub(time).and_then(|length| length.checked_add(costs[node][1]));
        costs[node][1] = sum.ok_or_else(limits::overflow)?;
    }
    Ok(costs)
}

fn share(amount: i64, part: i64, whole: i64) -> i64 {
    (i128::from(amount) * i128::from(part) / i128::from(whole.max(1))) as i64
}

/// V8 counts samples by line but does not time them, so each gets an even share of its node's time.
fn add_lines(node: &Node, frame: FrameId, [samples, time]: Costs, out: &mut Builder) {
    if node.position_ticks.iter().map(|line| i64::from(line.ticks)).sum::<i64>() > samples {
        return;
    }
    let function = out.profile.frames[frame.index()].function;
    let (file, mut counted) = (out.profile.function(function).file, 0);
    for line in &node.position_ticks {
        let ticks = i64::from(line.ticks);
        let time = share(time, counted + ticks, samples) - share(time, counted, samples);
        counted += ticks;
        if let Ok(line @ 1..) = u32::try_from(line.line) {
            let site = Site { function, place: Place { file, line, address: 0 }, kind: SiteKind::Own };
            out.add_site(&site, &[ticks, time][..1 + usize::from(time != 0)]);
        }
    }
}
