//! The calls that were inlined into a procedure. Each is a site, whose annotations are a little program that lists the
//! site's stretches of code with their lines.

use super::fields::{Fields, Record};
use super::line_tables::{LineTables, SourcePlace};
use crate::ranges::holder;
use crate::source::damaged;
use profscope_model::Result;
use std::ops::Range;

const SITE: u16 = 0x114d;
/// A site that also says how often it ran while the program was being profiled for the optimiser.
const COUNTED_SITE: u16 = 0x115d;
const SITE_END: u16 = 0x114e;

/// The operations of annotations. The others, up to [`LAST_OPERATION`], are about columns and have one operand.
const END: u32 = 0;
const SET_OFFSET: u32 = 1;
const CHOOSE_PART: u32 = 2;
const START_STRETCH: u32 = 3;
const END_STRETCH: u32 = 4;
const SET_FILE: u32 = 5;
const MOVE_LINE: u32 = 6;
const MOVE_LINE_AND_START_STRETCH: u32 = 11;
const WHOLE_STRETCH: u32 = 12;
const LAST_OPERATION: u32 = 13;

struct Stretch {
    addresses: Range<u64>,
    place: Option<SourcePlace>,
}

pub(super) struct InlineSite {
    /// The id of the function that was inlined.
    pub function: u32,
    /// The index of the site that this one was inlined into, which is an earlier one.
    parent: Option<usize>,
    /// In the order of their addresses.
    stretches: Vec<Stretch>,
}

impl InlineSite {
    pub fn place_at(&self, address: u64) -> Option<SourcePlace> {
        holder(&self.stretches, address, |each| &each.addresses)?.place
    }
}

/// The sites of one procedure. There may be many thousands, so a table leads from an address to its site.
#[derive(Default)]
pub(super) struct InlineSites {
    sites: Vec<InlineSite>,
    /// The addresses at which any stretch starts or ends, in order.
    bounds: Vec<u64>,
    /// For each bound, the index of the innermost site from there to the next.
    innermost: Vec<Option<usize>>,
}

impl InlineSites {
    fn new(sites: Vec<InlineSite>) -> Self {
        let mut bounds = Vec::new();
        for Stretch { addresses, .. } in sites.iter().flat_map(|site| &site.stretches) {
            bounds.extend([addresses.start, addresses.end]);
        }
        bounds.sort_unstable();
        bounds.dedup();
        let mut innermost = vec![None; bounds.len()];
        // An inner site follows the outer one, so the last site chooses first. A bound that is taken points to a later
        // one, which spares the outer sites a walk over all that the inner ones have taken.
        let mut next = Vec::from_iter(0..bounds.len());
        for (index, site) in sites.iter().enumerate().rev() {
            for Stretch { addresses, .. } in &site.stretches {
                let mut at = bounds.partition_point(|&bound| bound < addresses.start);
                while bounds[at] < addresses.end {
                    if next[at] == at {
                        (innermost[at], next[at]) = (Some(index), at + 1);
                    }
                    next[at] = next[next[at]];
                    at = next[at];
                }
            }
        }
        Self {
            sites,
            bounds,
            innermost,
        }
    }

    /// The sites that hold an address, the innermost first. MSVC may leave the code of an inner site out of the outer
    /// one's stretches, so the outer ones are found by their nesting.
    pub fn at(&self, address: u64) -> impl Iterator<Item = &InlineSite> {
        let after = self.bounds.partition_point(|&bound| bound <= address);
        let innermost = self.innermost[..after].last().copied().flatten();
        std::iter::successors(innermost, |&site| self.sites[site].parent)
            .map(|site| &self.sites[site])
    }
}

/// `records` are those within the procedure that lies at `procedure`.
pub(super) fn read(
    mut records: Fields,
    procedure: &Range<u64>,
    lines: &LineTables,
) -> Result<InlineSites> {
    let (mut sites, mut open) = (Vec::<InlineSite>::new(), None);
    while !records.is_empty() {
        let Record { kind, mut fields } = records.record()?;
        match kind {
            SITE | COUNTED_SITE => {
                let (_parent, _end, function) = (fields.u32()?, fields.u32()?, fields.u32()?);
                fields.skip(if kind == COUNTED_SITE { 4 } else { 0 })?;
                sites.push(InlineSite {
                    function,
                    parent: open,
                    stretches: stretches(fields, procedure, lines.start_of_inlined(function))?,
                });
                open = Some(sites.len() - 1);
            }
            SITE_END => open = sites[open.ok_or_else(damaged)?].parent,
            _ => {}
        }
    }
    Ok(InlineSites::new(sites))
}

/// The state of the annotations' program.
struct Walk {
    address: u64,
    /// `None` if the module does not say where the function starts, from which the lines count.
    place: Option<SourcePlace>,
    /// The stretch whose end is not yet known.
    open: Option<Stretch>,
    stretches: Vec<Stretch>,
}

impl Walk {
    /// Moves on by `distance`, and ends the open stretch there.
    fn end_stretch(&mut self, distance: u32) {
        self.address = self.address.saturating_add(distance.into());
        if let Some(mut stretch) = self
            .open
            .take()
            .filter(|open| open.addresses.start < self.address)
        {
            stretch.addresses.end = self.address;
            self.stretches.push(stretch);
        }
    }

    fn start_stretch(&mut self, distance: u32) {
        self.end_stretch(distance);
        self.open = Some(Stretch {
            addresses: self.address..self.address,
            place: self.place,
        });
    }

    /// The lowest bit of `operand` is the sign.
    fn move_line(&mut self, operand: u32) {
        let distance = (operand >> 1) as i32;
        if let Some(place) = &mut self.place {
            place.line = place.line.wrapping_add_signed(if operand & 1 == 0 {
                distance
            } else {
                -distance
            });
        }
    }
}

fn stretches(
    mut annotations: Fields,
    procedure: &Range<u64>,
    place: Option<SourcePlace>,
) -> Result<Vec<Stretch>> {
    let mut walk = Walk {
        address: procedure.start,
        place,
        open: None,
        stretches: Vec::new(),
    };
    while !annotations.is_empty() {
        let operation = packed_number(&mut annotations)?;
        if operation == END {
            break;
        }
        let operand = packed_number(&mut annotations)?;
        match operation {
            SET_OFFSET => walk.address = procedure.start.saturating_add(operand.into()),
            // The rest lies in code that was moved away from the procedure, where inlined functions are not told apart.
            CHOOSE_PART if operand != 0 => break,
            START_STRETCH => walk.start_stretch(operand),
            END_STRETCH => walk.end_stretch(operand),
            SET_FILE => {
                walk.place = walk.place.map(|place| SourcePlace {
                    file: operand,
                    ..place
                })
            }
            MOVE_LINE => walk.move_line(operand),
            MOVE_LINE_AND_START_STRETCH => {
                walk.move_line(operand >> 4);
                walk.start_stretch(operand & 0xf);
            }
            WHOLE_STRETCH => {
                walk.start_stretch(packed_number(&mut annotations)?);
                // The next distance counts from the start of this stretch, and not from its end.
                let start = walk.address;
                walk.end_stretch(operand);
                walk.address = start;
            }
            ..=LAST_OPERATION => {}
            _ => return Err(damaged()),
        }
    }
    walk.stretches
        .sort_by_key(|stretch| stretch.addresses.start);
    Ok(walk.stretches)
}

/// The highest bits of the first byte say whether the number has one, two or four bytes.
fn packed_number(fields: &mut Fields) -> Result<u32> {
    let bytes = match fields.u8()? {
        first @ ..0x80 => [0, 0, 0, first],
        first @ ..0xc0 => [0, 0, first & 0x3f, fields.u8()?],
        first @ ..0xe0 => [first & 0x1f, fields.u8()?, fields.u8()?, fields.u8()?],
        _ => return Err(damaged()),
    };
    Ok(u32::from_be_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_the_last_site_that_holds_it_and_the_sites_around_that() {
        let site = |function, parent, stretches: &[(u64, u64)]| InlineSite {
            function,
            parent,
            stretches: Vec::from_iter(stretches.iter().map(|&(start, end)| Stretch {
                addresses: start..end,
                place: None,
            })),
        };
        let sites = InlineSites::new(vec![
            site(0, None, &[(1, 8)]),
            site(1, Some(0), &[(2, 5), (9, 10)]),
            site(2, Some(1), &[(2, 3), (4, 5)]),
            site(3, Some(0), &[(5, 7)]),
            site(4, None, &[]),
        ]);
        let right: [&[u32]; 11] = [
            &[],
            &[0],
            &[2, 1, 0],
            &[1, 0],
            &[2, 1, 0],
            &[3, 0],
            &[3, 0],
            &[0],
            &[],
            &[1, 0],
            &[],
        ];
        for (address, functions) in (0..).zip(right) {
            let found = Vec::from_iter(sites.at(address).map(|site| site.function));
            assert_eq!(found, functions, "{address}");
        }
    }
}
