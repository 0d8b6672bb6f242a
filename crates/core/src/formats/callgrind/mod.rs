//! The callgrind family: Callgrind, Cachegrind, xtree memory reports, Xdebug and several converters.
//! <https://valgrind.org/docs/manual/cl-format.html>
//!
//! ```text
//! events: Ir
//! fl=(1) main.c
//! fn=(1) main
//! 10 4            line 10 costs 4
//! cfn=(2) work
//! calls=3 20
//! +1 900          three calls from line 11 cost 900 in all; never self cost, even if the count is 0
//! ```
//!
//! `plain` reads any line. `quick` reads the few shapes that make up nearly all of a large file, and both drive the
//! same state in `body`.

mod aliases;
mod body;
mod combine;
mod events;
mod header;
mod plain;
mod quick;
mod repair;

use super::{Entry, Head, LineReader, Reader};
use crate::Result;
use crate::profile::{Builder, Format};

pub(super) const ENTRY: Entry =
    Entry { format: Format::Callgrind, probe, reader: Reader::Lines(|| Box::<Callgrind>::default()) };

/// `events:` is the one required line, but prose can have it too; something else of the format must be there.
fn probe(head: &Head) -> bool {
    const COMPANY: [&str; 7] = ["fn=", "fl=", "ob=", "# callgrind format", "creator: ", "positions: ", "summary: "];
    let has_line =
        |start: &[&str]| head.text.lines().any(|line| start.iter().any(|key| line.trim_start().starts_with(key)));
    has_line(&["events:"]) && has_line(&COMPANY)
}

#[derive(Default)]
struct Callgrind {
    header: header::Header,
    body: body::Body,
}

impl LineReader for Callgrind {
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        self.plain_line(line.trim_ascii_start(), out)
    }

    fn lines(&mut self, mut block: &[u8], out: &mut Builder) -> Result<()> {
        loop {
            // A last line without its end may be cut, which only the plain way allows for.
            if self.header.in_body && !out.ends_mid_line {
                block = self.body.quick_lines(block, out);
            }
            let Some(end) = memchr::memchr(b'\n', block) else { return Ok(()) };
            out.line += 1;
            self.line(block[..end].trim_ascii_end(), out)?;
            block = &block[end + 1..];
        }
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        self.end_part(out);
        self.header.conclude(&self.body, out);
        if !self.body.producer.is_callgrind() {
            repair::unite_callees(&self.body, out)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    fn any_line(columns: usize) -> impl Strategy<Value = String> {
        let position = vec!["(\\*|[+-]?[0-9]{1,3}|[+-]?0x[0-9a-f]{1,6})"; columns].join(" ");
        let costs = "( {1,2}(-?[0-9]{1,7}|[0-9]{7,12}|0x[0-9a-f]{1,4}|\\.)){0,3} ?\r?";
        let text = |pattern: String| proptest::string::string_regex(&pattern).unwrap();
        prop_oneof![
            6 => text(format!("{position}{costs}")),
            3 => text("(fl|fi|fe|fn|ob|cob|cfi|cfl|cfn|jfi)=\\([0-5]\\)( [a-c]{1,2})? ?\r?".into()),
            2 => text(format!("cfn=\\([0-5]\\)\ncalls=[0-9]{{1,4}} {position} ?\n{position}{costs}")),
            1 => text(format!("(jump=[0-9]|jcnd=[0-9][/ ][0-9]) {position} ?\n{position}")),
            1 => text("|\r|# note|part: 2\nfn=next".into()),
        ]
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_quick_way_agrees_with_the_plain_one(
            creator in "callgrind-3|xdebug 3|xtree-1",
            (columns, lines) in (1usize..3).prop_flat_map(|columns| (Just(columns), prop::collection::vec(any_line(columns), 0..60))),
        ) {
            let positions = ["line", "instr line"][columns - 1];
            let text = format!("creator: {creator}\npositions: {positions}\nevents: A B C\nfn=(0) first\n{}\n", lines.join("\n"));
            let read = |quick: bool| {
                let (mut reader, mut out) = (Callgrind::default(), Builder::default());
                if quick {
                    reader.lines(text.as_bytes(), &mut out)?;
                } else {
                    for line in text.lines() {
                        out.line += 1;
                        reader.line(line.trim_end().as_bytes(), &mut out)?;
                    }
                }
                reader.finish(&mut out)?;
                out.finish()
            };
            prop_assert_eq!(read(true).unwrap(), read(false).unwrap());
        }
    }
}
