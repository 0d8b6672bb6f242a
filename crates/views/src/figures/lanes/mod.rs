//! Which lanes a profile has, and which of them are not folded away.

mod backdrop;
mod entry;
mod labels;
mod threads;

pub(crate) use entry::{Entry, Members};

use crate::base::memo::{MemoKey, Memos};
use crate::base::numbers::counted;
use crate::files::data::Data;
use crate::selection::operands::{Operand, Operands, Origin, Side};
use entry::LANES_IN_VIEW;
use profscope_analysis::Measure;
use profscope_analysis::Selection;
use profscope_model::profile::{Part, PartKind};
use profscope_protocol::LaneSection;
use std::rc::Rc;

/// The lanes of one file.
pub(crate) struct LaneList {
    pub title: String,
    entries: Vec<Entry>,
    pub total: i64,
}

#[derive(PartialEq)]
struct ListKey(Origin, Measure);

impl MemoKey for ListKey {
    type Value = LaneList;
    const KEPT: usize = 2;
}

impl LaneList {
    /// The lanes of the operand's whole file, whichever samples are chosen.
    fn of(data: &Data, operand: &Operand, memos: &Memos) -> Rc<Self> {
        let key = ListKey(operand.origin, operand.measure.clone());
        memos.get(key, || Self::new(data, operand))
    }

    fn new(data: &Data, operand: &Operand) -> Self {
        let (profile, threads) = (operand.profile(data), &operand.threads(data).list);
        let measure = &operand.measure;
        let idle_frames = operand.idle_frames(data);
        let cost_of = |(number, part)| {
            let idle = match idle_frames[..] {
                [] => 0,
                _ => Selection::new(profile, &[number], measure).cost_of_leaves(&idle_frames),
            };
            measure.total(part) - idle
        };
        let part_costs: Vec<_> = profile.parts.iter().enumerate().map(cost_of).collect();
        let total = part_costs.iter().copied().fold(0, i64::saturating_add);
        let (mut entries, mut titles) = (backdrop::backdrop_entries(profile), Vec::new());
        if threads.len() > 1 && !profile.capabilities.snapshots || profile.timeline.is_some() {
            entries.extend(threads::thread_entries(profile, threads, &part_costs));
            let hidden_in = |part: &Part| match part.kind {
                PartKind::Pool { members } => members as usize - 1,
                _ => 0,
            };
            let all = threads.len() + profile.parts.iter().map(hidden_in).sum::<usize>();
            titles.push(counted(all, threads::noun(profile)));
        }
        // Without thread lanes, a few labels start open, so that they show as soon as the user unfolds the strip.
        // Beside thread lanes, each key starts as one closed line.
        let keys_start_open = entries.is_empty() && profile.labels.list.len() < LANES_IN_VIEW;
        let keys = labels::key_entries(profile, measure, total, keys_start_open);
        if !keys.is_empty() {
            let names: Vec<_> = keys.iter().map(|key| key.name.as_str()).collect();
            let count = counted(keys.len(), "label");
            titles.push(format!("{count}: {}", names.join(", ")));
        }
        entries.extend(keys);
        Self {
            title: titles.join(", "),
            entries,
            total,
        }
    }
}

/// A lane that is not folded away.
pub(crate) struct Row<'a> {
    pub entry: &'a Entry,
    pub side: Side,
    /// How many lanes it is listed under.
    pub depth: u8,
    pub section: Option<LaneSection>,
}

/// The lanes that are shown: those of the `after` operand or, if two files with times are compared, those of both.
pub(crate) struct Strip {
    pub lists: Operands<Rc<LaneList>>,
    /// For both runs: a lane with all its threads, under which its own lanes are listed.
    sides: Option<[Entry; 2]>,
}

impl Strip {
    pub fn new(data: &Data, operands: &Operands<Operand>, memos: &Memos) -> Self {
        let is_timed = |operand: &&Operand| {
            operand.time(data).is_some() && operands.after.time(data).is_some()
        };
        let before = operands
            .before
            .as_ref()
            .filter(|_| data.baseline.is_some())
            .filter(is_timed);
        let lists = Operands {
            before: before.map(|before| LaneList::of(data, before, memos)),
            after: LaneList::of(data, &operands.after, memos),
        };
        let sides = lists.before.as_ref().map(|before| {
            let starts_open = before.entries.len() + lists.after.entries.len() + 2 <= LANES_IN_VIEW;
            [("Before", before), ("After", &lists.after)].map(|(name, list)| {
                let parts = list
                    .entries
                    .iter()
                    .flat_map(Entry::parts)
                    .copied()
                    .collect();
                let is_one_lane = matches!(&list.entries[..], [only] if only.children.is_empty());
                let children = if is_one_lane {
                    Vec::new()
                } else {
                    list.entries.clone()
                };
                Entry {
                    children,
                    starts_open,
                    ..Entry::new(
                        name.into(),
                        format!("{name}: {}", list.title),
                        list.total,
                        Members::Side(parts),
                    )
                }
            })
        });
        Self { lists, sides }
    }

    /// `toggled` are the sections that the user has opened or closed.
    pub fn rows(&self, toggled: &[u32]) -> Vec<Row<'_>> {
        let mut lister = Lister {
            toggled,
            rows: Vec::new(),
            next_id: 0,
        };
        match &self.sides {
            Some([before, after]) => {
                lister.list(std::slice::from_ref(before), Side::Before, Some(0));
                lister.list(std::slice::from_ref(after), Side::After, Some(0));
            }
            None => lister.list(&self.lists.after.entries, Side::After, Some(0)),
        }
        lister.rows
    }
}

struct Lister<'a, 'b> {
    toggled: &'b [u32],
    rows: Vec<Row<'a>>,
    /// Sections are numbered whether they show or not, so that opening one changes the id of no other.
    next_id: u32,
}

impl<'a> Lister<'a, '_> {
    /// `depth` is `None` within a closed section. Sections nest at most four deep.
    fn list(&mut self, entries: &'a [Entry], side: Side, depth: Option<u8>) {
        for entry in entries {
            let section = (!entry.children.is_empty()).then(|| {
                self.next_id += 1;
                let id = self.next_id - 1;
                LaneSection {
                    id,
                    is_open: entry.starts_open != self.toggled.contains(&id),
                }
            });
            self.rows.extend(depth.map(|depth| Row {
                entry,
                side,
                depth,
                section,
            }));
            let is_open = section.is_some_and(|section| section.is_open);
            self.list(
                &entry.children,
                side,
                depth.filter(|_| is_open).map(|depth| depth + 1),
            );
        }
    }
}
