//! Which lanes a profile has: threads under their processes, the idle ones apart, and labels under their keys.

use crate::base::memo::{MemoKey, Memos};
use crate::base::numbers::{count, counted};
use crate::files::data::Data;
use crate::files::threads::Thread;
use crate::selection::operands::{Operand, Origin};
use crate::selection::wording::label_text;
use hashbrown::HashMap;
use profscope_analysis::Measure;
use profscope_model::profile::{LabelId, Part, PartKind, Profile};
use profscope_protocol::LaneSection;
use std::rc::Rc;

/// About as many lanes as the strip shows at once. Where there are more, the costliest come first.
const LANES_IN_VIEW: usize = 8;
/// A thread is idle with less than this share of the busiest one's cost.
const IDLE_SHARE: f64 = 0.01;

#[derive(Clone)]
pub(crate) enum Members {
    Thread(Vec<usize>),
    /// The parts of several threads.
    Threads(Vec<usize>),
    Label(LabelId),
    Key,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub name: String,
    /// The longer name, which tells the lane from others of the same name.
    pub title: String,
    pub cost: i64,
    pub members: Members,
}

/// A lane, with the lanes that are listed below it when it is open.
struct Section {
    head: Entry,
    entries: Vec<Entry>,
    starts_open: bool,
}

impl Section {
    fn alone(head: Entry) -> Self {
        Self {
            head,
            entries: Vec::new(),
            starts_open: false,
        }
    }

    fn of_threads(name: String, entries: Vec<Entry>, starts_open: bool) -> Self {
        let parts = entries.iter().flat_map(Entry::parts).copied().collect();
        Self {
            head: Entry {
                title: name.clone(),
                name,
                cost: entries
                    .iter()
                    .map(|entry| entry.cost)
                    .fold(0, i64::saturating_add),
                members: Members::Threads(parts),
            },
            entries,
            starts_open,
        }
    }
}

impl Entry {
    pub fn parts(&self) -> &[usize] {
        match &self.members {
            Members::Thread(parts) | Members::Threads(parts) => parts,
            Members::Label(_) | Members::Key => &[],
        }
    }
}

pub(crate) struct LaneList {
    pub title: String,
    sections: Vec<Section>,
    pub total: i64,
}

#[derive(PartialEq)]
struct ListKey(Origin, Measure);

impl MemoKey for ListKey {
    type Value = LaneList;
}

/// A lane that is not folded away.
pub(crate) struct Row<'a> {
    pub entry: &'a Entry,
    pub is_indented: bool,
    pub section: Option<LaneSection>,
}

impl LaneList {
    /// The lanes of the operand's whole file, whichever samples are chosen.
    pub fn of(data: &Data, operand: &Operand, memos: &Memos) -> Rc<Self> {
        let key = ListKey(operand.origin, operand.measure.clone());
        memos.get(key, || Self::new(data, operand))
    }

    /// `toggled` are the sections that the user has opened or closed.
    pub fn rows(&self, toggled: &[u32]) -> Vec<Row<'_>> {
        let mut rows = Vec::new();
        for (section, id) in self.sections.iter().zip(0..) {
            let is_open = section.starts_open != toggled.contains(&id);
            rows.push(Row {
                entry: &section.head,
                is_indented: false,
                section: (!section.entries.is_empty()).then_some(LaneSection { id, is_open }),
            });
            rows.extend(section.entries.iter().filter(|_| is_open).map(|entry| Row {
                entry,
                is_indented: true,
                section: None,
            }));
        }
        rows
    }

    fn new(data: &Data, operand: &Operand) -> Self {
        let (profile, threads) = (operand.profile(data), &operand.threads(data).list);
        let measure = &operand.measure;
        let part_costs: Vec<_> = profile
            .parts
            .iter()
            .map(|part| measure.total(part))
            .collect();
        let total = part_costs.iter().copied().fold(0, i64::saturating_add);
        let (mut sections, mut titles) = (Vec::new(), Vec::new());
        if threads.len() > 1 && !profile.capabilities.snapshots || profile.timeline.is_some() {
            sections = thread_sections(profile, threads, &part_costs);
            let hidden_in = |part: &Part| match part.kind {
                PartKind::Pool { members } => members as usize - 1,
                _ => 0,
            };
            let all = threads.len() + profile.parts.iter().map(hidden_in).sum::<usize>();
            titles.push(counted(all, noun(profile)));
        }
        // Without thread lanes, a few labels start open, so that they show as soon as the user unfolds the strip.
        // Beside thread lanes, each key starts as one closed line.
        let keys_start_open = sections.is_empty() && profile.labels.list.len() < LANES_IN_VIEW;
        let keys = key_sections(profile, measure, total, keys_start_open);
        if !keys.is_empty() {
            let names: Vec<_> = keys.iter().map(|key| key.head.name.as_str()).collect();
            let count = counted(keys.len(), "label");
            titles.push(format!("{count}: {}", names.join(", ")));
        }
        sections.extend(keys);
        Self {
            title: titles.join(", "),
            sections,
            total,
        }
    }
}

fn noun(profile: &Profile) -> &'static str {
    let noun = |kind| match kind {
        PartKind::NamedThread | PartKind::NumberedThread => "thread",
        PartKind::Run if profile.parts.len() == 1 => "thread",
        PartKind::Run | PartKind::Pool { .. } => "run",
        PartKind::Dump => "dump",
        PartKind::Cpu => "CPU",
        PartKind::Process | PartKind::Snapshot => "part",
    };
    let nouns = profile.parts.iter().map(|part| noun(part.kind));
    nouns
        .reduce(|a, b| if a == b { a } else { "part" })
        .unwrap_or("part")
}

/// Sorts the costliest first if there are too many items to see at once. Otherwise their order is kept.
fn arrange<T>(items: &mut [T], cost: impl Fn(&T) -> i64) {
    if items.len() > LANES_IN_VIEW {
        items.sort_by_key(|item| std::cmp::Reverse(cost(item)));
    }
}

fn thread_sections(profile: &Profile, threads: &[Thread], part_costs: &[i64]) -> Vec<Section> {
    let cost_of = |thread: &Thread| {
        thread
            .parts
            .iter()
            .map(|&part| part_costs[part])
            .fold(0, i64::saturating_add)
    };
    // A pool sums many runs, beside which every single run would look idle. So pools do not count as the busiest.
    let is_single =
        |thread: &&Thread| !matches!(profile.parts[thread.parts[0]].kind, PartKind::Pool { .. });
    let busiest = threads
        .iter()
        .filter(is_single)
        .map(cost_of)
        .max()
        .unwrap_or(0) as f64;
    let is_idle = |thread: &Thread| (cost_of(thread) as f64).abs() < IDLE_SHARE * busiest;
    let folds_idle = threads.iter().filter(|thread| is_idle(thread)).count() > 1;
    let mut name_counts = HashMap::<&str, usize>::new();
    for thread in threads {
        *name_counts.entry(&thread.name).or_default() += 1;
    }
    let has_processes = profile.processes.len() > 1;
    // A family is the threads of one process, or one thread that has no process.
    let mut families = Vec::<(String, Vec<Entry>)>::new();
    let (mut places_of_processes, mut idle) = (vec![None; profile.processes.len()], Vec::new());
    let mut shown: Vec<_> = threads.iter().collect();
    // Sorting by id lists threads as they started. Sorting by process first keeps its threads together in a sum of
    // files.
    shown.sort_by_key(|thread| (thread.process, thread.id));
    arrange(&mut shown, |thread| cost_of(thread));
    for thread in shown {
        let process = thread.process.filter(|_| has_processes);
        let process_name = process.map_or_else(String::new, |id| profile.process_title(id));
        let entry = Entry {
            name: if name_counts[&*thread.name] > 1 {
                thread.title()
            } else {
                thread.name.clone()
            },
            title: process.map_or_else(
                || thread.title(),
                |_| format!("{} in {process_name}", thread.title()),
            ),
            cost: cost_of(thread),
            members: Members::Thread(thread.parts.clone()),
        };
        if folds_idle && is_idle(thread) {
            idle.push(entry);
            continue;
        }
        let new = families.len();
        let family = process.map_or(new, |process| {
            *places_of_processes[process.index()].get_or_insert(new)
        });
        if family == new {
            families.push((process_name, Vec::new()));
        }
        families[family].1.push(entry);
    }
    let starts_open = families.len() <= LANES_IN_VIEW / 2;
    let section = |(name, mut entries): (String, Vec<Entry>)| match entries.len() {
        1 => Section::alone(entries.remove(0)),
        _ => Section::of_threads(name, entries, starts_open),
    };
    let mut sections: Vec<_> = families.into_iter().map(section).collect();
    if folds_idle {
        let name = format!("{} idle {}s", count(idle.len()), noun(profile));
        sections.push(Section::of_threads(name, idle, false));
    }
    sections
}

fn key_sections(
    profile: &Profile,
    measure: &Measure,
    total: i64,
    starts_open: bool,
) -> Vec<Section> {
    let labels = &profile.labels;
    let mut set_costs = vec![0i64; labels.sets.len()];
    for rows in profile.parts.iter().map(|part| &part.labelled) {
        for (row, &stack) in rows.ids().iter().enumerate() {
            let sum = &mut set_costs[labels.stacks[stack as usize].set.index()];
            *sum = sum.saturating_add(measure.apply(|event| rows.get(row, event)));
        }
    }
    // The label ids of each key. The first has the empty value, and stands for the samples that lack the key.
    let mut keys = HashMap::<&str, Vec<usize>>::new();
    for (id, label) in labels.list.iter().enumerate() {
        keys.entry(&label.key).or_default().push(id);
    }
    // By label: the id of the label with the same key and the empty value.
    let lacking: Vec<_> = labels
        .list
        .iter()
        .map(|label| keys[&*label.key][0])
        .collect();
    let mut costs: Vec<_> = labels
        .list
        .iter()
        .map(|label| if label.value.is_empty() { total } else { 0 })
        .collect();
    // A set may have several values of one key, but its cost is subtracted from the key's empty label only once.
    let mut last_set_of_key = vec![None; labels.list.len()];
    for (number, (set, cost)) in labels.sets.iter().zip(set_costs).enumerate() {
        for id in set.iter().map(|id| id.index()) {
            costs[id] = costs[id].saturating_add(cost);
            if last_set_of_key[lacking[id]].replace(number) != Some(number) {
                costs[lacking[id]] = costs[lacking[id]].saturating_sub(cost);
            }
        }
    }
    let entry = |id: usize| {
        let label = &labels.list[id];
        Entry {
            name: if label.value.is_empty() {
                "(none)".into()
            } else {
                label.value.clone()
            },
            title: label_text(label),
            cost: costs[id],
            members: Members::Label(LabelId(id as u32)),
        }
    };
    let section = |key: &str| {
        let (ids, values) = (&keys[key], &keys[key][1..]);
        let mut entries: Vec<_> = values.iter().copied().map(entry).collect();
        arrange(&mut entries, |entry| entry.cost);
        entries.extend(Some(entry(ids[0])).filter(|lacking| lacking.cost != 0));
        Section {
            head: Entry {
                name: key.into(),
                title: format!("Label {key}, with {}", counted(values.len(), "value")),
                cost: total.saturating_sub(costs[ids[0]]),
                members: Members::Key,
            },
            starts_open,
            entries,
        }
    };
    let firsts = labels.list.iter().filter(|label| label.value.is_empty());
    firsts.map(|label| section(&label.key)).collect()
}
