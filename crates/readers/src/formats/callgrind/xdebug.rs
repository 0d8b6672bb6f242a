//! Xdebug writes a record of four lines for each call that returns, and one more for it among those of its caller.
//! They are nearly all of its files.
//!
//! ```text
//!                 cfl=(1)
//! fl=(1)          cfn=(5)
//! fn=(5)          calls=1 0 0
//! 22 270 64       31 270 64
//! ```

use super::body::{Body, Key, Owner, Position};
use super::prefixes::Known;
use super::quick::costs;
use super::scanner::{Scanner, text, value_of};
use profscope_model::profile::{Builder, FunctionId, NameId};
use wide::u8x16;

const LINES_OF_RECORD: u64 = 4;

impl Body {
    /// Reads records for as long as they have the usual shape, and gives the rest of the block.
    pub fn xdebug_records<'a>(&mut self, mut block: &'a [u8], out: &mut Builder) -> &'a [u8] {
        while let Some(Owner { function, file }) = self.settled_owner()
            && self.at.is_like_xdebug()
            && out.profile().function(function).file == file
        {
            block = self.known_records(function, block, out);
            match self.new_record(block, out) {
                Some(length) => block = &block[length..],
                None => break,
            }
        }
        block
    }

    /// Adds up records for as long as their [prefixes](super::prefixes) are known.
    #[inline(never)]
    fn known_records<'a>(
        &mut self,
        mut function: FunctionId,
        mut block: &'a [u8],
        out: &mut Builder,
    ) -> &'a [u8] {
        let (prefixes, mut sums) = self.combiner.prefixes_and_sums();
        let line_costs = &mut self.costs[..];
        // The numbers of the last `fn=` record and of the last `cfn=` record, indexed by `is_call`.
        let mut last = [None; 2];
        let mut before = 0;
        let mut lines = 0;
        let mut fits = true;
        while fits
            && let Some(start) = block.first_chunk()
            && let Some((number, known)) = prefixes.find(start, function, before)
        {
            let rest = &block[known.prefix_length.into()..];
            let (row, calls) = (known.row as usize, known.is_call.into());
            let length = if line_costs.len() >= 2
                && let Some((costs, length)) = time_and_memory(rest)
            {
                fits = sums.add_two(row, calls, costs);
                length
            } else if let Some((used, length)) = any_costs(rest, line_costs) {
                fits = sums.add(row, calls, &line_costs[..used]);
                length
            } else {
                break;
            };
            block = &rest[length..];
            function = known.function;
            last[usize::from(known.is_call)] = Some(number);
            before = number;
            lines += LINES_OF_RECORD;
        }
        out.line += lines;
        if !fits {
            out.overflowed();
        }
        // The lines that follow may rely on what parsing these records would have left in the cursor.
        for number in last.into_iter().flatten() {
            let (
                &Known {
                    function,
                    row,
                    is_call,
                    ..
                },
                name,
            ) = self.combiner.prefixes.get(number);
            if is_call {
                self.set(Key::Callee, name.0);
            } else {
                self.enter(name, function, out);
            }
            if number == before {
                self.at.position = Position::of_line(self.combiner.line_of(row as usize));
            }
        }
        block
    }

    /// Parses a record, adds it up, and learns its prefix if it has come before. Gives its length.
    #[inline(never)]
    fn new_record(&mut self, bytes: &[u8], out: &mut Builder) -> Option<usize> {
        let (start, mut scanner) = (bytes.first_chunk()?, Scanner::new(bytes)?);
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
        let line = u32::try_from(scanner.decimal()?).ok()?;
        (scanner.peek() == b' ').then_some(())?;
        let used = costs(&mut scanner, &mut self.costs)?;
        let length = scanner.line_end()?;
        out.line += LINES_OF_RECORD - 1;
        if is_call {
            self.set(Key::CalleeFile, file);
            self.set(Key::Callee, name);
            self.call(1, out);
        } else {
            self.set(Key::File, file);
            self.set(Key::Function, name);
        }
        out.line += 1;
        let first_new_row = self.combiner.end_of_rows();
        let (function, row) = self.recurring_cost_line(line, used, out);
        // Learn a prefix only when it recurs, because in the file of a short request most records occur once.
        if row < first_new_row {
            self.combiner
                .prefixes
                .learn(start, NameId(name), function, row);
        }
        Some(length)
    }
}

/// The usual end of a cost line, such as ` 270 64⏎`, and its length. One comparison finds where both numbers end, so the
/// processor can go on to the next record while it works out their values.
#[inline(always)]
fn time_and_memory(bytes: &[u8]) -> Option<([i64; 2], usize)> {
    let bytes: &[u8; 32] = bytes.get(1..)?.first_chunk()?;
    let digits = u8x16::from_array(*bytes.first_chunk()?) - u8x16::splat(b'0');
    let others = !digits.min(u8x16::splat(9)).simd_eq(digits).to_bitmask();
    let space = others.trailing_zeros();
    let end = (others & (others - 1)).trailing_zeros();
    let lengths = [space, end - space - 1];
    let are_short = (lengths[0].wrapping_sub(1) | lengths[1].wrapping_sub(1)) < 8;
    if !are_short || bytes[space as usize] != b' ' || bytes[end as usize] != b'\n' {
        return None;
    }
    let time = u64::from_le_bytes(*bytes.first_chunk()?);
    let memory = u64::from_le_bytes(*bytes[space as usize + 1..].first_chunk()?);
    let costs = [
        value_of(time, lengths[0]) as i64,
        value_of(memory, lengths[1]) as i64,
    ];
    Some((costs, end as usize + " \n".len()))
}

/// Reads the costs that end a line. Gives their number and their length.
#[inline(always)]
fn any_costs(bytes: &[u8], line_costs: &mut [i64]) -> Option<(usize, usize)> {
    let mut scanner = Scanner::new(bytes)?;
    Some((costs(&mut scanner, line_costs)?, scanner.line_end()?))
}
