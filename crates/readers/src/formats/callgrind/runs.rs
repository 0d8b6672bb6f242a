//! Long runs of self costs make up nearly all of a large file of Valgrind's, and have a loop of their own.

use super::body::{Body, Jump, Owner, Position};
use super::quick::jump;
use super::scanner::Scanner;
use super::sparse::SparseCosts;
use profscope_model::profile::Builder;

impl Body {
    /// Reads Valgrind's self costs and jumps for as long as the function and file stay the same. Returns the rest of
    /// the block.
    #[inline(never)]
    pub fn self_cost_lines<'a>(
        &mut self,
        Owner { function, file }: Owner,
        mut block: &'a [u8],
        out: &mut Builder,
    ) -> &'a [u8] {
        let Some(sums) = self.combiner.running_costs(function) else {
            return block;
        };
        let mut position = self.at.position;
        let has_address = self.columns.address;
        let mut lines = 0;
        let mut fits = true;
        out.add_self_cost_sites(
            (function, file),
            #[inline(always)]
            |records| {
                while fits {
                    let Some((at, costs, length)) = self_cost_line(block, &position, has_address)
                    else {
                        let Some((at, jump, length)) = jump_lines(block, position, has_address)
                        else {
                            break;
                        };
                        if !records.takes(at.line(), at.address, 0) {
                            break;
                        }
                        records.push_costless(at.line(), at.address, jump.site_kind());
                        block = &block[length..];
                        position = at;
                        lines += 2;
                        continue;
                    };
                    if costs.columns() > sums.len()
                        || !records.takes(at.line(), at.address, costs.columns())
                    {
                        break;
                    }
                    let add = |column: usize, cost| {
                        // No cost here is negative, so a sum that gets smaller has overflowed.
                        let sum = sums[column].wrapping_add(cost);
                        fits &= sum >= std::mem::replace(&mut sums[column], sum);
                    };
                    records.push(at.line(), at.address, costs.columns(), costs, add);
                    block = &block[length..];
                    position = at;
                    lines += 1;
                }
            },
        );
        self.at.position = position;
        out.line += lines;
        if !fits {
            out.overflowed();
        }
        block
    }
}

/// A cost line's position, costs and length.
#[inline(always)]
fn self_cost_line<'a>(
    bytes: &'a [u8],
    base: &Position,
    has_address: bool,
) -> Option<(Position, SparseCosts<'a>, usize)> {
    let mut scanner = Scanner::new(bytes).filter(|scanner| scanner.peek() <= b'9')?;
    Some((
        scanner.position(base, has_address)?,
        scanner.sparse_costs()?,
        scanner.line_end()?,
    ))
}

/// A jump, and the line after it that says where it is from. Gives that position, the jump and the length of both.
#[inline(never)]
fn jump_lines(bytes: &[u8], base: Position, has_address: bool) -> Option<(Position, Jump, usize)> {
    let mut scanner = Scanner::new(bytes)?;
    let jump = jump(&mut scanner, &base, has_address)?;
    scanner.line_end()?;
    Some((
        scanner.position(&base, has_address)?,
        jump,
        scanner.line_end()?,
    ))
}
