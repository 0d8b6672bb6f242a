//! Long runs of like lines make up nearly all of a large file. Each producer's kind has a loop of its own.

use super::body::{Body, Key, Position};
use super::quick::costs;
use super::scanner::{Scanner, text};
use super::sparse::SparseCosts;
use profscope_model::profile::{Builder, FunctionId, PathId};

impl Body {
    /// Valgrind's self costs, for as long as they go on in the function and file of the line before.
    #[inline(never)]
    pub fn self_cost_lines<'a>(
        &mut self,
        (function, file): (FunctionId, PathId),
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
                while fits
                    && let Some((at, costs, length)) = self_cost_line(block, &position, has_address)
                {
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

    /// Xdebug writes four lines for each call that returns, and four more for it among those of its caller.
    ///
    /// ```text
    ///                 cfl=(1)
    /// fl=(1)          cfn=(5)
    /// fn=(5)          calls=1 0 0
    /// 22 270 64       31 270 64
    /// ```
    #[inline(never)]
    pub fn xdebug_records<'a>(&mut self, mut block: &'a [u8], out: &mut Builder) -> &'a [u8] {
        while let Some(length) = self.xdebug_record(block, out) {
            block = &block[length..];
        }
        block
    }

    #[inline(always)]
    fn xdebug_record(&mut self, bytes: &[u8], out: &mut Builder) -> Option<usize> {
        let mut scanner = Scanner::new(bytes)?;
        let is_call = scanner.eat_text(text!("cfl=("));
        (is_call || scanner.eat_text(text!("\nfl=("))).then_some(())?;
        let file = self.aliases[Key::File.table()].get(scanner.decimal()?)?;
        scanner.expect_text(if is_call {
            text!(")\ncfn=(")
        } else {
            text!(")\nfn=(")
        })?;
        let name = self.aliases[Key::Function.table()].get(scanner.decimal()?)?;
        if is_call {
            scanner.expect_text(text!(")\ncalls="))?;
            scanner.expect_text(text!("1 0 0\n"))?;
        } else {
            scanner.expect_text(text!(")\n"))?;
        }
        let position = Position {
            line: scanner.decimal()?,
            ..Position::default()
        };
        let used = costs(&mut scanner, &mut self.costs)?;
        let length = scanner.line_end()?;
        out.line += 3;
        if is_call {
            self.set(Key::CalleeFile, file);
            self.set(Key::Callee, name);
            self.call(1, out);
        } else {
            self.set(Key::File, file);
            self.set(Key::Function, name);
        }
        out.line += 1;
        self.recurring_cost_line(position, used, out);
        Some(length)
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
