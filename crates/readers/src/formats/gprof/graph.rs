//! The call graph: callers stand above an entry's primary line, callees below it.
//!
//! The entry for a cycle as a whole does not become a function. A figure that the report leaves blank or suppresses is
//! unknown, not 0.

use super::shapes::{Entry, Mention, Share, is_whole_cycle};
use crate::common::fields::single_spaced;
use profscope_model::profile::{Builder, NameId};
use profscope_model::{Result, limits};
use std::collections::{BTreeMap, BTreeSet};

pub(super) struct Node {
    pub name: NameId,
    pub entry: Option<Entry>,
    /// The total of calls to the function as an arc states it. It is used if the function has no entry.
    pub calls: Option<i64>,
    /// An arc shows that gprof printed an entry for it.
    expects_entry: bool,
}

#[derive(Clone, Copy)]
struct Arc {
    index: i64,
    name: NameId,
    hidden: bool,
    in_cycle: bool,
    calls: i64,
    share: Option<Share>,
}

/// What the report says of the calls from one function to another.
pub(super) struct ArcFigures {
    pub calls: i64,
    /// The time of these calls. gprof gives none for calls within a cycle.
    pub time: Option<i64>,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: BTreeMap<i64, Node>,
    /// By the indexes of caller and callee. Most arcs are printed twice.
    pub arcs: BTreeMap<(i64, i64), ArcFigures>,
    primaries: BTreeSet<i64>,
    /// The entry that no line of dashes has closed yet.
    open: Option<i64>,
    /// Arc lines since the last primary line or dashes.
    waiting: Vec<Arc>,
    has_rules: bool,
    lost_entry: bool,
}

impl Graph {
    pub fn has_entries(&self) -> bool {
        !self.primaries.is_empty()
    }

    pub fn has_entry(&self, index: i64) -> bool {
        self.primaries.contains(&index)
    }

    pub fn arc(
        &mut self,
        mention: Mention,
        calls: i64,
        share: Option<Share>,
        out: &mut Builder,
    ) -> Result<()> {
        let Mention {
            name,
            index,
            hidden,
            in_cycle,
        } = mention;
        if !is_whole_cycle(name) {
            self.waiting.push(Arc {
                index,
                name: out.name(&single_spaced(name)),
                hidden,
                in_cycle,
                calls,
                share,
            });
        }
        limits::FUNCTIONS.check(self.nodes.len().max(self.waiting.len()) as u64)?;
        limits::EDGES.check(self.arcs.len() as u64)
    }

    pub fn primary(&mut self, mention: Mention, entry: Entry, out: &mut Builder) -> Result<()> {
        let is_cycle = is_whole_cycle(mention.name);
        let callers = match self.open {
            None => std::mem::take(&mut self.waiting),
            Some(_) if is_cycle => Vec::new(),
            Some(_) => self.split_off_callers(entry),
        };
        self.close_entry();
        self.primaries.insert(mention.index);
        self.open = Some(mention.index);
        if !is_cycle {
            let name = out.name(&single_spaced(mention.name));
            self.nodes.insert(
                mention.index,
                Node {
                    name,
                    entry: Some(entry),
                    calls: None,
                    expects_entry: true,
                },
            );
            for caller in callers {
                self.node(caller);
                self.link(caller.index, mention.index, caller);
            }
        }
        limits::FUNCTIONS.check(self.primaries.len() as u64)
    }

    /// Where the dashes were lost, an entry's callers are the lines that add up to its calls.
    fn split_off_callers(&mut self, entry: Entry) -> Vec<Arc> {
        let mut missing = entry.calls.unwrap_or(0).saturating_add(entry.self_calls);
        let mut first = self.waiting.len();
        while first > 0 && missing > 0 {
            first -= 1;
            missing -= self.waiting[first].calls;
        }
        self.waiting.split_off(first)
    }

    /// Drops the lines that led up to an entry of another report.
    pub fn forget_callers(&mut self) {
        self.waiting.clear();
    }

    pub fn rule(&mut self) {
        self.has_rules |= self.open.is_some();
        self.close_entry();
    }

    pub fn close_entry(&mut self) {
        let callees = std::mem::take(&mut self.waiting);
        let Some(caller) = self.open.take() else {
            self.lost_entry |= callees.iter().any(|arc| arc.share.is_some());
            return;
        };
        if !self.nodes.contains_key(&caller) {
            return;
        }
        for callee in callees {
            let node = self.node(callee);
            if let Some(share) = callee.share.filter(|_| callee.calls > 0) {
                node.expects_entry |= !callee.hidden;
                node.calls = Some(share.of_calls).filter(|_| !callee.in_cycle);
            }
            self.link(caller, callee.index, callee);
        }
    }

    fn node(&mut self, arc: Arc) -> &mut Node {
        self.nodes.entry(arc.index).or_insert(Node {
            name: arc.name,
            entry: None,
            calls: None,
            expects_entry: false,
        })
    }

    fn link(&mut self, caller: i64, callee: i64, arc: Arc) {
        self.arcs.entry((caller, callee)).or_insert(ArcFigures {
            calls: arc.calls,
            time: arc.share.map(|share| share.time),
        });
    }

    /// Takes in the last lines, and tells whether the graph is whole.
    pub fn finish(&mut self) -> bool {
        let is_cut = self.open.is_some() && (self.has_rules || self.primaries.len() == 1);
        if self.open.is_some() && !is_cut {
            // Without dashes, these lines may as well be the callers of an entry that was cut off.
            self.waiting.clear();
        }
        self.close_entry();
        !is_cut
            && !self.lost_entry
            && self
                .nodes
                .values()
                .all(|node| node.entry.is_some() || !node.expects_entry)
    }
}
