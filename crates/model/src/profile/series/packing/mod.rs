//! Packs the self costs, calls and sites of a series for a report, without loss. The runs of one program are so alike that
//! each is written as its difference from what the earlier ones predict. A site mostly takes no room at all, since the
//! last site of a function or a call is what the others leave of its sum.

mod forecast;
mod streams;
mod table;

use crate::profile::*;
use crate::{Error, Result};
use forecast::Forecast;
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use streams::{Channel, Kind, Reader, Writer};
use table::{Entry, JUMP, Owner, SiteEntries, SiteEntry, Table, Values};

#[derive(Serialize, Deserialize)]
pub struct PackedSums(Vec<ByteBuf>);

impl Profile {
    /// A copy without the self costs, calls and sites, and those packed. `None` unless it is a series that has any.
    pub fn packed(&self) -> Option<(Self, PackedSums)> {
        self.series
            .filter(|_| self.capabilities.evidence != Evidence::Stacks)?;
        let (mut walk, mut writer) = (Walk::new(self), Writer::default());
        for part in &self.parts {
            walk.pass_part(&mut writer, &table::of_part(self, part));
        }
        let bare = |part: &Part| Part {
            label: part.label.clone(),
            self_cost: Rows::default(),
            edges: Rows::default(),
            sites: Sites::default(),
            stacks: part.stacks.clone(),
            stack_calls: part.stack_calls.clone(),
            labelled: part.labelled.clone(),
            inclusive: part.inclusive.clone(),
            calls: part.calls.clone(),
            iterations: part.iterations.clone(),
            unassigned: part.unassigned.clone(),
            unrecorded: part.unrecorded.clone(),
            ..*part
        };
        // A plain clone would first copy the very tables that are left out.
        let copy = Self {
            parts: self.parts.iter().map(bare).collect(),
            format: self.format.clone(),
            events: self.events.clone(),
            formulas: self.formulas.clone(),
            names: self.names.clone(),
            paths: self.paths.clone(),
            functions: self.functions.clone(),
            edges: self.edges.clone(),
            frames: self.frames.clone(),
            addresses: self.addresses.clone(),
            runs: self.runs.clone(),
            threads: self.threads.clone(),
            processes: self.processes.clone(),
            timeline: self.timeline.clone(),
            labels: self.labels.clone(),
            clock: self.clock.clone(),
            disassemblies: self.disassemblies.clone(),
            notes: self.notes.clone(),
            ..*self
        };
        Some((copy, PackedSums(writer.0)))
    }

    /// Gives the copy that [`Self::packed`] made its sums back.
    pub fn unpack(&mut self, packed: &PackedSums) -> Result<()> {
        let owner = |edge: &Edge| Owner {
            function: edge.caller,
            callee: Some(edge.callee),
        };
        let edges: HashMap<_, _> = self.edges.iter().map(owner).zip(0..).collect();
        let (mut walk, mut reader) = (
            Walk::new(self),
            Reader(packed.0.iter().map(|stream| &stream[..]).collect()),
        );
        for part in &mut self.parts {
            let entries = walk.pass_part(&mut reader, &Table::new());
            table::fill(part, &entries, &edges, self.events.len())
                .ok_or_else(|| Error::new("The runs in this report are damaged."))?;
        }
        Ok(())
    }
}

/// What is known of one owner from the earlier runs.
#[derive(Default)]
struct Past {
    callee: Option<FunctionId>,
    /// The last state of its entry, as [`state_of`] gives it.
    state: i64,
    forecasts: Vec<Forecast>,
    /// It last had as many calls as the entry before it, as two calls in one block of code have.
    follows_previous: bool,
    sites: SiteEntries,
}

/// 0 is no entry, 1 an entry of sites alone, and 2 one with values.
fn state_of(entry: Option<&Entry>) -> i64 {
    entry.map_or(0, |entry| 1 + i64::from(!entry.values.is_empty()))
}

struct Walk {
    /// By function: every owner that it has had so far, with its self cost last.
    pasts: Vec<Vec<Past>>,
    /// How many values an entry has.
    width: usize,
}

impl Walk {
    fn new(profile: &Profile) -> Self {
        Self {
            pasts: profile
                .functions
                .iter()
                .map(|_| vec![Past::default()])
                .collect(),
            width: 1 + profile.events.len(),
        }
    }

    /// Passes one part, and gives its entries. A reader has an empty `table`.
    fn pass_part(&mut self, channel: &mut impl Channel, table: &Table) -> Vec<(Owner, Entry)> {
        let mut owners: Vec<_> = table.keys().copied().collect();
        owners.sort();
        let by_function: Vec<_> = owners.chunk_by(|a, b| a.function == b.function).collect();
        let (mut entries, mut next_id) = (Vec::with_capacity(table.len()), 0);
        for index in 0..channel.pass(Kind::Count, by_function.len() as i64, 0) as usize {
            let owners = by_function.get(index).copied().unwrap_or_default();
            let gap = channel.pass(
                Kind::Id,
                owners
                    .first()
                    .map_or(0, |owner| i64::from(owner.function.0) - next_id),
                0,
            );
            let function = FunctionId((next_id + gap) as u32);
            next_id += gap + 1;
            self.pass_function(channel, function, owners, table, &mut entries);
        }
        entries
    }

    fn pass_function(
        &mut self,
        channel: &mut impl Channel,
        function: FunctionId,
        owners: &[Owner],
        table: &Table,
        entries: &mut Vec<(Owner, Entry)>,
    ) {
        let pasts = &mut self.pasts[function.index()];
        let mut new: Vec<_> = owners.iter().filter_map(|owner| owner.callee).collect();
        if !new.is_empty() {
            let known: HashSet<_> = pasts.iter().filter_map(|past| past.callee).collect();
            new.retain(|callee| !known.contains(callee));
        }
        for index in 0..channel.pass(Kind::Count, new.len() as i64, 0) as usize {
            let callee = channel.pass(
                Kind::Place(6),
                new.get(index).map_or(0, |callee| callee.0.into()),
                0,
            );
            pasts.insert(
                pasts.len() - 1,
                Past {
                    callee: Some(FunctionId(callee as u32)),
                    state: 2,
                    ..Past::default()
                },
            );
        }
        let (mut previous_calls, mut most_calls) = (0, 0);
        for past in pasts {
            let owner = Owner {
                function,
                callee: past.callee,
            };
            let given = table.get(&owner);
            past.state = channel.pass(Kind::Presence, state_of(given), past.state);
            if past.state == 0 {
                continue;
            }
            let mut values = Values::from_elem(0, if past.state == 2 { self.width } else { 0 });
            let value = |column: usize| given.map_or(0, |entry| entry.values[column]);
            past.forecasts.resize(self.width, Forecast::default());
            if past.callee.is_some() && !values.is_empty() {
                let predicted = if past.follows_previous {
                    previous_calls
                } else {
                    past.forecasts[0].last()
                };
                values[0] = channel.pass(Kind::Call(0), value(0), predicted);
                past.forecasts[0].learn(values[0], 1);
                past.follows_previous =
                    std::mem::replace(&mut previous_calls, values[0]) == values[0];
                most_calls = values[0].max(most_calls);
            }
            for column in 1..values.len() {
                // A function's own cost goes with how often it ran, which the calls that it made show best.
                let (kind, calls) = if past.callee.is_some() {
                    (Kind::Call(column), values[0])
                } else {
                    (Kind::SelfCost(column), most_calls)
                };
                values[column] =
                    channel.pass(kind, value(column), past.forecasts[column].predict(calls));
                past.forecasts[column].learn(values[column], calls);
            }
            past.sites = pass_sites(
                channel,
                given.map_or(&[], |entry| &entry.sites),
                &past.sites,
                &values,
                self.width,
            );
            entries.push((
                owner,
                Entry {
                    values,
                    sites: past.sites.clone(),
                },
            ));
        }
    }
}

/// `sums` are the values of the entry, which its sites mostly add up to.
fn pass_sites(
    channel: &mut impl Channel,
    given: &[SiteEntry],
    earlier: &[SiteEntry],
    sums: &[i64],
    width: usize,
) -> SiteEntries {
    let is_as_before = given
        .iter()
        .map(|site| site.place)
        .eq(earlier.iter().map(|site| site.place));
    // One number says both whether the places are as before and, if they are not, how many there are.
    let change = channel.pass(
        Kind::Place(7),
        if is_as_before {
            0
        } else {
            given.len() as i64 + 1
        },
        0,
    ) as usize;
    let count = change.checked_sub(1).unwrap_or(earlier.len());
    let (mut sites, mut rest) = (SiteEntries::with_capacity(count), Values::from_slice(sums));
    for index in 0..count {
        let old = earlier.get(index).filter(|_| count == earlier.len());
        let mut place = old.map_or([0; 6], |old| old.place);
        if change != 0 {
            let previous = index
                .checked_sub(1)
                .map(|before| (sites[before].place, old.map(|_| earlier[before].place)));
            for field in 0..place.len() {
                // Code that has moved has moved as a whole, so a place shifts as far as the one before it did.
                let shift = previous.map_or(0, |(new, old)| {
                    new[field].wrapping_sub(old.map_or(0, |old| old[field]))
                });
                place[field] = channel.pass(
                    Kind::Place(field),
                    given.get(index).map_or(0, |site| site.place[field]),
                    place[field].wrapping_add(shift),
                );
            }
        }
        let is_jump = place[0] == JUMP;
        let mut values = Values::from_elem(0, width + usize::from(is_jump));
        for (column, value) in values.iter_mut().enumerate() {
            let rest = rest.get_mut(column).filter(|_| !is_jump);
            let of_earlier = || {
                old.and_then(|old| old.values.get(column).copied())
                    .unwrap_or(0)
            };
            let predicted = rest
                .as_deref()
                .copied()
                .filter(|_| index + 1 == count)
                .unwrap_or_else(of_earlier);
            // The size of a prediction that is nearly always right says nothing, so all go into one stream.
            let given = given.get(index).map_or(0, |site| site.values[column]);
            *value = predicted.wrapping_add(channel.pass(
                Kind::Site(column),
                given.wrapping_sub(predicted),
                0,
            ));
            if let Some(rest) = rest {
                *rest = rest.wrapping_sub(*value);
            }
        }
        sites.push(SiteEntry { place, values });
    }
    sites
}
