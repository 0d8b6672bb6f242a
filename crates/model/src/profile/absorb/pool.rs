//! Adds up the parts that a large sum has no room to keep apart. The pool's memory grows with the number of distinct
//! functions, calls and sites in those parts, and not with the number of parts.

use crate::profile::*;
use hashbrown::HashMap;
use std::mem::replace;

#[derive(Default)]
pub(in crate::profile) struct Pool {
    /// One pooled part for each set of events that files have recorded. A part marks an event as unrecorded for all of
    /// its costs, so files with different events cannot share a part.
    parts: Vec<PooledPart>,
}

struct PooledPart {
    /// The index of the part among the builder's parts.
    index: usize,
    members: u32,
    sites: SiteSums,
}

impl Pool {
    /// Makes the pooled part that `part` belongs in the builder's current part, and returns the sums to add its sites
    /// to. Returns `None` for a part that must stay apart, such as a thread, which the user chooses by its name.
    pub(super) fn take_in(
        &mut self,
        part: &Part,
        unrecorded: &[usize],
        out: &mut Builder,
    ) -> Option<&mut SiteSums> {
        // The stacks of a flat profile become sites later, which cannot be added to those of another file.
        let is_to_be_flattened =
            out.profile().capabilities.evidence == Evidence::Flat && !part.stacks.is_empty();
        if part.thread.is_some()
            || is_to_be_flattened
            || !matches!(
                part.kind,
                PartKind::Run | PartKind::Dump | PartKind::Snapshot
            )
        {
            return None;
        }
        let fits = |pooled: &PooledPart| out.profile().parts[pooled.index].unrecorded == unrecorded;
        let number = self.parts.iter().position(fits).unwrap_or_else(|| {
            out.start_run(Run::default());
            let index = out.start_part(PartKind::Run, String::new());
            out.set_unrecorded(unrecorded.to_vec());
            self.parts.push(PooledPart {
                index,
                members: 0,
                sites: SiteSums {
                    width: COUNTS + out.profile().events.len(),
                    ..SiteSums::default()
                },
            });
            self.parts.len() - 1
        });
        let pooled = &mut self.parts[number];
        pooled.members += 1;
        out.resume_part(pooled.index);
        Some(&mut pooled.sites)
    }

    pub fn finish(self, out: &mut Builder) {
        for pooled in self.parts {
            out.resume_part(pooled.index);
            out.mark_part_as_pool(pooled.members);
            pooled.sites.finish(out);
        }
    }
}

/// The sites of a pooled part. A part's log of sites appends every record, even a repeated one, so equal sites are
/// added up here and written to the log once.
#[derive(Default)]
pub(super) struct SiteSums {
    /// The distinct sites, in the order in which they first came. Their counts are set to 0, so that sites that differ
    /// only in their counts are equal.
    sites: Vec<Site>,
    numbers: HashMap<Site, usize>,
    /// By site: its [`COUNTS`], and then a cost for each event.
    sums: Vec<i64>,
    /// How many entries of `sums` each site has. Events that are added to the sum later have no costs in this part.
    width: usize,
    /// The index of the site that probably comes next. Runs of one program mostly list their sites in the same order,
    /// so trying this one first saves a hash lookup.
    likely_next: usize,
}

/// A site has at most this many counts: a jump has two (taken and executed), and a call has one.
const COUNTS: usize = 2;

impl SiteSums {
    pub fn add(&mut self, mut site: Site, costs: &[i64], out: &mut Builder) {
        let width = self.width;
        let counts = replace_counts(&mut site, [0; COUNTS]);
        let number = if self.sites.get(self.likely_next) == Some(&site) {
            self.likely_next
        } else {
            *self.numbers.entry(site).or_insert_with(|| {
                self.sites.push(site);
                self.sums.resize(self.sites.len() * width, 0);
                self.sites.len() - 1
            })
        };
        self.likely_next = number + 1;
        let (count_sums, cost_sums) = self.sums[number * width..].split_at_mut(COUNTS);
        if !(add_each_cost(count_sums, &counts) && add_each_cost(cost_sums, costs)) {
            out.overflowed();
        }
    }

    fn finish(self, out: &mut Builder) {
        let width = self.width;
        for (mut site, sums) in self.sites.into_iter().zip(self.sums.chunks(width)) {
            replace_counts(&mut site, [sums[0], sums[1]]);
            out.add_site(&site, without_trailing_zeros(&sums[COUNTS..]));
        }
    }
}

/// Sets the counts of the site, and returns those that it had before.
fn replace_counts(site: &mut Site, [first, second]: [i64; COUNTS]) -> [i64; COUNTS] {
    match &mut site.kind {
        SiteKind::SelfCost => [0, 0],
        SiteKind::Call { calls, .. } => [replace(calls, first), 0],
        SiteKind::Jump {
            taken, executed, ..
        } => [replace(taken, first), replace(executed, second)],
    }
}
