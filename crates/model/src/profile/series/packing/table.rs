//! A part's self costs, calls and sites in the order in which they are packed: by function, and within that by callee.

use crate::profile::rows::{RowIndex, without_trailing_zeros};
use crate::profile::sites::SiteWriter;
use crate::profile::*;
use hashbrown::HashMap;
use smallvec::SmallVec;

// A series has millions of entries, and most have one site and a few events. These lists then need no allocation.
pub(super) type Values = SmallVec<[i64; 4]>;
pub(super) type SiteEntries = SmallVec<[SiteEntry; 1]>;

/// A self cost or a call, with the sites that it is the sum of.
#[derive(Default)]
pub(super) struct Entry {
    /// The number of calls, which a self cost has as 0, and then the costs. Empty if there are only sites.
    pub values: Values,
    pub sites: SiteEntries,
}

#[derive(Clone, Default)]
pub(super) struct SiteEntry {
    /// The kind, the file, the line, the address, and for a jump the line and the address of its target.
    pub place: [i64; 6],
    /// The calls or the jumps that were taken, the costs, and the jumps that were executed.
    pub values: Values,
}

pub(super) const JUMP: i64 = 2;

/// Whose entry it is: a function's own, or that of its calls of another.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Owner {
    pub function: FunctionId,
    pub callee: Option<FunctionId>,
}

pub(super) type Table = HashMap<Owner, Entry>;

pub(super) fn of_part(profile: &Profile, part: &Part) -> Table {
    let (mut table, width) = (Table::new(), 1 + profile.events.len());
    for (row, &id) in part.self_cost.ids().iter().enumerate() {
        let values = &mut table
            .entry(Owner {
                function: FunctionId(id),
                callee: None,
            })
            .or_default()
            .values;
        values.resize(width, 0);
        part.self_cost.copy_row(row, &mut values[1..]);
    }
    for (row, &id) in part.edges.ids().iter().enumerate() {
        let edge = profile.edges[id as usize];
        let values = &mut table
            .entry(Owner {
                function: edge.caller,
                callee: Some(edge.callee),
            })
            .or_default()
            .values;
        values.resize(width, 0);
        part.edges.copy_row(row, values);
    }
    part.sites.visit(
        |_| true,
        |site, costs| {
            let Place {
                file,
                line,
                address,
            } = site.place;
            let (callee, kind, target, [count, executed]) = match site.kind {
                SiteKind::SelfCost => (None, 0, [0, 0], [0, 0]),
                SiteKind::Call { callee, calls } => (Some(callee), 1, [0, 0], [calls, 0]),
                SiteKind::Jump {
                    to_line,
                    to_address,
                    taken,
                    executed,
                } => (
                    None,
                    JUMP,
                    [to_line.into(), to_address as i64],
                    [taken, executed],
                ),
            };
            let mut values = Values::from_slice(&[count]);
            values.extend_from_slice(costs);
            values.resize(width, 0);
            values.extend((kind == JUMP).then_some(executed));
            let place = [
                kind,
                file.0.into(),
                line.into(),
                address as i64,
                target[0],
                target[1],
            ];
            table
                .entry(Owner {
                    function: site.function,
                    callee,
                })
                .or_default()
                .sites
                .push(SiteEntry { place, values });
        },
    );
    table
}

/// Fills in the rows and the sites of a part. `edges` has the id of each edge. `None` if the entries are not the profile's.
pub(super) fn fill(
    part: &mut Part,
    entries: &[(Owner, Entry)],
    edges: &HashMap<Owner, u32>,
    event_count: usize,
) -> Option<()> {
    let (mut of_functions, mut of_edges, mut writer) = (
        RowIndex::default(),
        RowIndex::default(),
        SiteWriter::default(),
    );
    for (owner, Entry { values, sites }) in entries {
        match owner.callee {
            _ if values.is_empty() => {}
            None => of_functions.add(&mut part.self_cost, owner.function.0, 0, &values[1..])?,
            Some(_) => of_edges.add(&mut part.edges, *edges.get(owner)?, 0, values)?,
        }
        for SiteEntry {
            place: [kind, file, line, address, to_line, to_address],
            values,
        } in sites
        {
            let kind = match owner.callee {
                Some(callee) => SiteKind::Call {
                    callee,
                    calls: values[0],
                },
                None if *kind == JUMP => SiteKind::Jump {
                    to_line: *to_line as u32,
                    to_address: *to_address as u64,
                    taken: values[0],
                    executed: values[1 + event_count],
                },
                None => SiteKind::SelfCost,
            };
            let place = Place {
                file: PathId(*file as u32),
                line: *line as u32,
                address: *address as u64,
            };
            part.sites.push(
                &mut writer,
                &Site {
                    function: owner.function,
                    place,
                    kind,
                },
                without_trailing_zeros(&values[1..=event_count]),
            );
        }
    }
    part.sites.seal(&writer);
    part.sites.shrink_to_fit();
    part.self_cost.shrink_to_fit();
    part.edges.shrink_to_fit();
    Some(())
}
