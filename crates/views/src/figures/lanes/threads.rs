//! The lanes of threads: those of a pool in one, each under its process, and the idle ones apart.

use super::entry::{Entry, LANES_IN_VIEW, Members, arrange};
use crate::base::numbers::count;
use crate::files::threads::Thread;
use hashbrown::HashMap;
use profscope_model::names::pool_name;
use profscope_model::profile::{PartKind, ProcessId, Profile};

/// A thread is idle with less than this share of the busiest one's cost.
const IDLE_SHARE: f64 = 0.01;
/// Fewer threads of one name keep their own lanes.
const SMALLEST_POOL: usize = 3;

pub(super) fn noun(profile: &Profile) -> &'static str {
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

/// The lane of a thread or of a pool, and its process.
struct Unit {
    entry: Entry,
    process: Option<ProcessId>,
}

/// The threads in the order of their ids, which is that of their starts, with each pool in the place of its first thread.
fn units(profile: &Profile, threads: &[Thread], part_costs: &[i64]) -> Vec<Unit> {
    let mut name_counts = HashMap::<&str, usize>::new();
    for thread in threads {
        *name_counts.entry(&thread.name).or_default() += 1;
    }
    let process_of = |thread: &Thread| thread.process.filter(|_| profile.processes.len() > 1);
    let entry = |thread: &Thread| {
        let name = if name_counts[&*thread.name] > 1 {
            thread.title()
        } else {
            thread.name.clone()
        };
        let title = process_of(thread).map_or_else(
            || thread.title(),
            |process| format!("{} in {}", thread.title(), profile.process_title(process)),
        );
        let cost = thread
            .parts
            .iter()
            .map(|&part| part_costs[part])
            .fold(0, i64::saturating_add);
        Entry::new(name, title, cost, Members::Thread(thread.parts.clone()))
    };
    let mut sorted: Vec<_> = threads.iter().collect();
    // Sorting by process first keeps its threads together in a sum of files.
    sorted.sort_by_key(|thread| (thread.process, thread.id));
    let (mut groups, mut places, mut last_process) =
        (Vec::<Vec<&Thread>>::new(), HashMap::new(), None);
    for thread in sorted {
        // Threads that were never named have the name of the main thread, which is no member of their pool.
        let is_main = last_process.replace(thread.process) != Some(thread.process)
            && pool_name(&thread.name) == thread.name;
        let may_be_pooled =
            profile.parts[thread.parts[0]].kind == PartKind::NamedThread && !is_main;
        let new = groups.len();
        let place = if may_be_pooled {
            *places
                .entry((thread.process, pool_name(&thread.name)))
                .or_insert(new)
        } else {
            new
        };
        groups.resize_with(new.max(place + 1), Vec::new);
        groups[place].push(thread);
    }
    let mut units = Vec::new();
    for group in groups {
        let (process, mut entries) = (
            process_of(group[0]),
            Vec::from_iter(group.iter().copied().map(entry)),
        );
        if group.len() >= SMALLEST_POOL {
            let is_numbered = group.iter().any(|thread| thread.name != group[0].name);
            let name = if is_numbered {
                format!("{}*", pool_name(&group[0].name))
            } else {
                group[0].name.clone()
            };
            arrange(&mut entries, |entry| entry.cost);
            entries = vec![Entry::of_threads(
                format!("{name} ({})", count(group.len())),
                entries,
                false,
            )];
        }
        units.extend(entries.into_iter().map(|entry| Unit { entry, process }));
    }
    units
}

pub(super) fn thread_entries(
    profile: &Profile,
    threads: &[Thread],
    part_costs: &[i64],
) -> Vec<Entry> {
    let mut units = units(profile, threads, part_costs);
    arrange(&mut units, |unit| unit.entry.cost);
    // The pooled runs of a large sum would make every single run look idle, so they do not count as the busiest.
    let is_single = |unit: &&Unit| {
        !matches!(
            profile.parts[unit.entry.parts()[0]].kind,
            PartKind::Pool { .. }
        )
    };
    let costliest_thread = |unit: &Unit| {
        unit.entry
            .children
            .iter()
            .map(|thread| thread.cost)
            .max()
            .unwrap_or(unit.entry.cost)
    };
    let busiest = units
        .iter()
        .filter(is_single)
        .map(costliest_thread)
        .max()
        .unwrap_or(0) as f64;
    let is_idle = |unit: &Unit| (unit.entry.cost as f64).abs() < IDLE_SHARE * busiest;
    let folds_idle = units.iter().filter(|unit| is_idle(unit)).count() > 1;
    // A family is the threads of one process, or one thread or pool that has no process.
    let mut families = Vec::<(String, Vec<Entry>)>::new();
    let (mut places_of_processes, mut idle) = (vec![None; profile.processes.len()], Vec::new());
    for unit in units {
        if folds_idle && is_idle(&unit) {
            idle.push(unit.entry);
            continue;
        }
        let new = families.len();
        let family = unit.process.map_or(new, |process| {
            *places_of_processes[process.index()].get_or_insert(new)
        });
        if family == new {
            families.push((
                unit.process
                    .map_or_else(String::new, |id| profile.process_title(id)),
                Vec::new(),
            ));
        }
        families[family].1.push(unit.entry);
    }
    let starts_open = families.len() <= LANES_IN_VIEW / 2;
    let entry = |(name, mut entries): (String, Vec<Entry>)| match entries.len() {
        1 => entries.remove(0),
        _ => Entry::of_threads(name, entries, starts_open),
    };
    let mut entries: Vec<_> = families.into_iter().map(entry).collect();
    if folds_idle {
        let thread_count = idle.iter().map(|entry| entry.children.len().max(1)).sum();
        entries.push(Entry::of_threads(
            format!("{} idle {}s", count(thread_count), noun(profile)),
            idle,
            false,
        ));
    }
    entries
}
