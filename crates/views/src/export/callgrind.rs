//! The callgrind format, for KCachegrind and callgrind_annotate.

use super::conversion::{
    Remarks, UNASSIGNED, all_events, converted_events, home_files, name_with_step, plain,
    unit_symbol,
};
use super::converted::Converted;
use super::namesakes::{Identity, distinct_names};
use super::stacks;
use crate::base::numbers::decimal;
use hashbrown::HashSet;
use profscope_analysis::Selection;
use profscope_model::profile::{Event, Evidence, FunctionId, PathId, Profile, SiteKind};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{self, Write};

/// A function's self cost, or its calls to one callee, at one line. Line 0 holds what has no line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    function: FunctionId,
    callee: Option<FunctionId>,
    file: PathId,
    line: u32,
}

impl Key {
    fn at(function: FunctionId, callee: Option<FunctionId>, file: PathId, line: u32) -> Self {
        Self {
            function,
            callee,
            file: if line == 0 { PathId::UNKNOWN } else { file },
            line,
        }
    }

    fn without_line(function: FunctionId, callee: Option<FunctionId>) -> Self {
        Self::at(function, callee, PathId::UNKNOWN, 0)
    }
}

#[derive(Default)]
struct Record {
    calls: i64,
    costs: Vec<i64>,
}

#[derive(Default)]
struct Records(BTreeMap<Key, Record>);

fn add_costs(sums: &mut Vec<i64>, costs: impl IntoIterator<Item = i64>) {
    for (event, cost) in costs.into_iter().enumerate() {
        sums.resize(sums.len().max(event + 1), 0);
        sums[event] = sums[event].saturating_add(cost);
    }
}

impl Records {
    fn add(&mut self, key: Key, calls: i64, costs: impl IntoIterator<Item = i64>) {
        let record = self.0.entry(key).or_default();
        record.calls = record.calls.saturating_add(calls);
        add_costs(&mut record.costs, costs);
    }

    fn add_rows(&mut self, selection: Selection) {
        let profile = selection.profile;
        let events = 0..converted_events(selection).len();
        for part in selection.chosen_parts() {
            for (row, &function) in part.self_cost.ids().iter().enumerate() {
                let costs = events.clone().map(|event| part.self_cost.get(row, event));
                self.add(Key::without_line(FunctionId(function), None), 0, costs);
            }
            for (row, edge) in part
                .edges
                .ids()
                .iter()
                .map(|&edge| profile.edges[edge as usize])
                .enumerate()
            {
                let costs = events.clone().map(|event| part.edges.get(row, 1 + event));
                self.add(
                    Key::without_line(edge.caller, Some(edge.callee)),
                    part.edges.get(row, 0),
                    costs,
                );
            }
        }
    }

    /// Moves cost from line 0 to the lines at which it is known to have arisen.
    fn place_on_lines(&mut self, selection: Selection) {
        let event_count = converted_events(selection).len();
        for part in selection.chosen_parts().filter(|part| part.sites.has_lines) {
            part.sites.visit(
                |_| true,
                |site, costs| {
                    let (callee, calls) = match site.kind {
                        SiteKind::SelfCost => (None, 0),
                        SiteKind::Call { callee, calls } => (Some(callee), calls),
                        SiteKind::Jump { .. } => return,
                    };
                    let whole = Key::without_line(site.function, callee);
                    let costs = &costs[..costs.len().min(event_count)];
                    if self.0.contains_key(&whole) {
                        self.add(
                            whole,
                            calls.saturating_neg(),
                            costs.iter().map(|cost| cost.saturating_neg()),
                        );
                        let key = Key::at(site.function, callee, site.place.file, site.place.line);
                        self.add(key, calls, costs.iter().copied());
                    }
                },
            );
        }
    }

    /// Readers add up the calls to a function for its inclusive cost, so a call to one that is already on the stack
    /// carries none.
    fn add_stacks(&mut self, selection: Selection, remarks: &mut Remarks) {
        let profile = selection.profile;
        let frames = &profile.frames;
        let mut totals = stacks::frame_costs(selection, &all_events(selection));
        let (mut children, mut steps) = (vec![Vec::new(); frames.len()], Vec::new());
        for (frame, self_cost) in frames
            .iter()
            .zip(&totals)
            .filter(|(_, self_cost)| !self_cost.is_empty())
        {
            self.add(
                Key::at(frame.function, None, frame.file, frame.line),
                0,
                self_cost.iter().copied(),
            );
        }
        for (at, frame) in frames.iter().enumerate().rev() {
            let (above, rest) = totals.split_at_mut(at);
            match frame.parent {
                _ if rest[0].is_empty() => {}
                Some(parent) => {
                    add_costs(&mut above[parent.index()], rest[0].iter().copied());
                    children[parent.index()].push(at);
                }
                None => steps.push((at, true)),
            }
        }
        let mut on_stack = vec![0u32; profile.functions.len()];
        while let Some((at, is_entering)) = steps.pop() {
            let (frame, levels) = (frames[at], &mut on_stack[frames[at].function.index()]);
            if !is_entering {
                *levels -= 1;
                continue;
            }
            if let Some(caller) = frame.parent.map(|parent| frames[parent.index()]) {
                let costs = if *levels == 0 { &totals[at][..] } else { &[] };
                let key = Key::at(
                    caller.function,
                    Some(frame.function),
                    caller.file,
                    caller.line,
                );
                self.add(key, 1, costs.iter().copied());
            }
            if *levels > 0 {
                remarks.add("Recursive calls carry no cost, so that each stack counts once.");
            }
            *levels += 1;
            steps.push((at, false));
            steps.extend(children[at].iter().map(|&child| (child, true)));
        }
    }
}

pub fn convert(selection: Selection) -> Converted {
    let profile = selection.profile;
    let (mut records, mut remarks) = (Records::default(), Remarks::about(selection));
    match profile.capabilities.evidence {
        Evidence::Stacks => records.add_stacks(selection, &mut remarks),
        _ => records.add_rows(selection),
    }
    records.place_on_lines(selection);
    let counts_calls = profile.capabilities.counts_calls;
    records
        .0
        .retain(|_, record| record.calls != 0 || record.costs.iter().any(|&cost| cost != 0));
    // callgrind_annotate takes the cost after `calls=0` for self cost, so every call gets a count of at least 1.
    for (_, record) in records
        .0
        .iter_mut()
        .filter(|(key, record)| key.callee.is_some() && (record.calls < 1 || !counts_calls))
    {
        record.calls = 1;
        remarks.add("Calls that the profile does not count are written as one call.");
    }
    if profile.capabilities.estimates_edges {
        remarks.add("The costs of calls are estimates, as in the profile.");
    }
    let names = distinct_names(profile, Identity::NameFileAndObject, &mut remarks);
    let mut writer = Writer {
        profile,
        names,
        home_files: home_files(profile),
        text: String::new(),
        named: HashSet::new(),
    };
    writer
        .file(selection, &records, &mut remarks)
        .expect("writing to memory cannot fail");
    Converted {
        bytes: writer.text.into(),
        note: remarks.note(),
    }
}

/// What a cost of 1 stands for, such as `10ns`, `0.01s` or `bytes`.
fn step_of(event: &Event) -> Option<String> {
    let unit = unit_symbol(event.unit)?;
    Some(if event.decimals == 0 {
        unit
    } else {
        decimal(1, event.decimals) + &unit
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Table {
    Objects,
    Files,
    Functions,
}

struct Writer<'a> {
    profile: &'a Profile,
    names: Vec<Cow<'a, str>>,
    home_files: Vec<PathId>,
    text: String,
    named: HashSet<(Table, u32)>,
}

impl Writer<'_> {
    fn file(
        &mut self,
        selection: Selection,
        records: &Records,
        remarks: &mut Remarks,
    ) -> fmt::Result {
        let mut self_cost = Vec::new();
        for (_, record) in records.0.iter().filter(|(key, _)| key.callee.is_none()) {
            add_costs(&mut self_cost, record.costs.iter().copied());
        }
        self_cost.resize(converted_events(selection).len(), 0);
        let stated = all_events(selection)
            .into_iter()
            .map(|measure| selection.measured_in(&measure).total());
        let unassigned: Vec<_> = stated
            .zip(&self_cost)
            .map(|(total, &self_cost)| total.saturating_sub(self_cost).max(0))
            .collect();
        let mut totals = self_cost;
        add_costs(&mut totals, unassigned.iter().copied());
        self.header(converted_events(selection), remarks)?;
        self.costs("summary:", &totals)?;
        let mut current = None;
        for (key, record) in &records.0 {
            let home = self.home_files[key.function.index()];
            if current.is_none_or(|(function, _)| function != key.function) {
                self.text.push('\n');
                self.function(["ob", "fl", "fn"], key.function)?;
                current = Some((key.function, home));
            }
            let file = if key.file == PathId::UNKNOWN {
                home
            } else {
                key.file
            };
            if current.replace((key.function, file)) != Some((key.function, file)) {
                self.name("fi", Table::Files, file.0)?;
            }
            if let Some(callee) = key.callee {
                self.function(["cob", "cfi", "cfn"], callee)?;
                writeln!(self.text, "calls={} 0", record.calls)?;
            }
            self.costs(
                key.line,
                if record.costs.is_empty() {
                    &[0]
                } else {
                    &record.costs
                },
            )?;
        }
        if unassigned.iter().any(|&cost| cost != 0) {
            self.text.push('\n');
            self.name("ob", Table::Objects, PathId::UNKNOWN.0)?;
            self.name("fl", Table::Files, PathId::UNKNOWN.0)?;
            writeln!(self.text, "fn={UNASSIGNED}")?;
            self.costs(0, &unassigned)?;
        }
        self.costs("\ntotals:", &totals)
    }

    fn header(&mut self, events: &[Event], remarks: &mut Remarks) -> fmt::Result {
        writeln!(
            self.text,
            "# callgrind format\nversion: 1\ncreator: profscope\npositions: line"
        )?;
        let mut names: Vec<String> = Vec::new();
        for event in events {
            let is_syntax = |letter: char| letter.is_whitespace() || ":=".contains(letter);
            let mut name = plain(&name_with_step(event, remarks)).replace(is_syntax, "_");
            while names.contains(&name) {
                name.push('_');
            }
            // The format has no field for a unit. Valgrind ends the long name with it, and KCachegrind shows that.
            // callgrind_annotate shows only `desc:` lines.
            match step_of(event) {
                Some(step) => {
                    let long_name = if event.long_name.is_empty() {
                        &event.name
                    } else {
                        &event.long_name
                    };
                    writeln!(self.text, "event: {name} : {} ({step})", plain(long_name))?;
                    writeln!(self.text, "desc: Unit of {name}: {step}")?;
                }
                None if !event.long_name.is_empty() => {
                    writeln!(self.text, "event: {name} : {}", plain(&event.long_name))?
                }
                None => {}
            }
            names.push(name);
        }
        remarks
            .0
            .iter()
            .try_for_each(|remark| writeln!(self.text, "desc: Note: {remark}"))?;
        writeln!(self.text, "events: {}", names.join(" "))
    }

    fn function(&mut self, [object, file, name]: [&str; 3], id: FunctionId) -> fmt::Result {
        self.name(object, Table::Objects, self.profile.function(id).object.0)?;
        self.name(file, Table::Files, self.home_files[id.index()].0)?;
        self.name(name, Table::Functions, id.0)
    }

    fn name(&mut self, key: &str, table: Table, id: u32) -> fmt::Result {
        write!(self.text, "{key}=({})", u64::from(id) + 1)?;
        if self.named.insert((table, id)) {
            let name = match table {
                Table::Functions => &self.names[id as usize],
                Table::Objects | Table::Files => self.profile.paths.get(id),
            };
            let name = plain(name);
            let is_like_id = matches!(name.as_bytes(), [b'(', b'0'..=b'9', ..]);
            write!(self.text, " {}{name}", if is_like_id { "_" } else { "" })?;
        }
        writeln!(self.text)
    }

    fn costs(&mut self, start: impl fmt::Display, costs: &[i64]) -> fmt::Result {
        write!(self.text, "{start}")?;
        costs
            .iter()
            .try_for_each(|cost| write!(self.text, " {cost}"))?;
        writeln!(self.text)
    }
}
