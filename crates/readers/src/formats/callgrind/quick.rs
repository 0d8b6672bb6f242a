//! The usual lines, read in one pass over their bytes. They average a dozen bytes, so finding each line's end first
//! would cost as much as reading it. Anything unusual is left, untouched, to `plain`.
//!
//! Each kind of line has a small function of its own. A browser takes as long to optimise one large function as to read
//! 50 MB.

use super::body::{Body, Jump, Key, Position};
use super::scanner::{Scanner, text};
use profscope_model::profile::Builder;

impl Body {
    /// Reads lines for as long as they have a usual shape, and gives the rest of the block.
    #[inline(never)]
    pub fn quick_lines<'a>(&mut self, mut block: &'a [u8], out: &mut Builder) -> &'a [u8] {
        if self.columns.block || !self.columns.line {
            return block;
        }
        loop {
            block = match (
                self.settled_owner(),
                self.producer.is_callgrind(),
                block.first(),
            ) {
                (Some(owner), true, Some(b'*'..=b'9')) => self.self_cost_lines(owner, block, out),
                (Some(_), false, Some(b'\n' | b'c')) if !self.columns.address => {
                    self.xdebug_records(block, out)
                }
                _ => block,
            };
            out.line += 1;
            let Some(length) = self.quick_line(block, out) else {
                out.line -= 1;
                return block;
            };
            block = &block[length..];
        }
    }

    /// Reads one line of a usual shape and returns its length, or `None` to leave the line to `plain`.
    #[inline(always)]
    fn quick_line(&mut self, bytes: &[u8], out: &mut Builder) -> Option<usize> {
        match bytes.first_chunk()? {
            [..b' ', _] => Scanner::new(bytes)?.line_end(),
            [..=b'9', _] => self.quick_cost_line(bytes, out),
            _ if self.at.call.is_some() => None,
            b"ca" => self.quick_call(bytes, out),
            b"ju" | b"jc" => self.quick_jump(bytes),
            _ => self.quick_name(bytes, out),
        }
    }

    #[inline(never)]
    fn quick_name(&mut self, bytes: &[u8], out: &mut Builder) -> Option<usize> {
        let word = &bytes[..if *bytes.get(2)? == b'=' { 2 } else { 3 }];
        let key = Key::parse(word)?;
        let mut scanner = Scanner::new(&bytes[word.len()..])?;
        scanner.expect_text(text!("=("))?;
        let id = scanner.decimal()?;
        scanner.expect(b')')?;
        let Some(length) = scanner.line_end() else {
            return self.quick_definition(key, bytes, word.len() + 1, out);
        };
        self.set(key, self.aliases[key.table()].get(id)?);
        Some(word.len() + length)
    }

    #[inline(never)]
    fn quick_definition(
        &mut self,
        key: Key,
        bytes: &[u8],
        start: usize,
        out: &mut Builder,
    ) -> Option<usize> {
        let end = memchr::memchr(b'\n', bytes)?;
        let string = self.string(
            key.table(),
            str::from_utf8(bytes[start..end].trim_ascii_end()).ok()?,
            out,
        );
        self.set(key, string);
        Some(end + 1)
    }

    #[inline(never)]
    fn quick_cost_line(&mut self, bytes: &[u8], out: &mut Builder) -> Option<usize> {
        let mut scanner = Scanner::new(bytes).filter(|_| self.has_function())?;
        let position = scanner.position(&self.at.position, self.columns.address)?;
        let used = costs(&mut scanner, &mut self.costs)?;
        let length = scanner.line_end()?;
        self.cost_line(position, used, out);
        Some(length)
    }

    #[inline(never)]
    fn quick_call(&mut self, bytes: &[u8], out: &mut Builder) -> Option<usize> {
        let mut scanner = Scanner::new(bytes)?;
        scanner.expect_text(text!("calls="))?;
        let calls = scanner.decimal()?;
        scanner.expect(b' ')?;
        // The target position is skipped: it is the callee's first line, which the callee's own cost lines also give.
        scanner.skip_to_line_end();
        let length = scanner.line_end()?;
        self.call(calls as i64, out);
        Some(length)
    }

    #[inline(never)]
    fn quick_jump(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut scanner = Scanner::new(bytes)?;
        let jump = jump(&mut scanner, &self.at.position, self.columns.address)?;
        let length = scanner.line_end()?;
        self.at.jump = Some(jump);
        Some(length)
    }
}

/// Reads a `jump=` or `jcnd=` line up to its end.
#[inline(always)]
pub(super) fn jump(scanner: &mut Scanner, base: &Position, has_address: bool) -> Option<Jump> {
    let is_conditional = scanner.eat_text(text!("jcnd="));
    (is_conditional || scanner.eat_text(text!("jump="))).then_some(())?;
    let taken = scanner.decimal()? as i64;
    let executed = if is_conditional {
        scanner.expect(b'/')?;
        scanner.decimal()? as i64
    } else {
        taken
    };
    scanner.expect(b' ')?;
    let target = scanner.position(base, has_address)?;
    Some(Jump {
        target,
        taken,
        executed,
    })
}

/// Reads the costs that end a line, and gives their number.
#[inline(always)]
pub(super) fn costs(scanner: &mut Scanner, costs: &mut [i64]) -> Option<usize> {
    let mut used = 0;
    while scanner.eat(b' ') && scanner.peek() > b' ' {
        let sign = if scanner.eat(b'-') { -1 } else { 1 };
        *costs.get_mut(used)? = sign * scanner.decimal()? as i64;
        used += 1;
    }
    Some(used)
}
