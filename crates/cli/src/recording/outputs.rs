//! Compares what two commands print, line by line, over all their runs.

use profscope_model::profile::OutputMatch;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead};

/// What one run of a command has at a place: the hash of a line, or `None` past its end.
type Line = Option<u64>;

/// What all runs of a command have printed.
pub(super) struct Printed {
    /// By line: that of the first run, and the latest one that differed from it.
    lines: Vec<[Line; 2]>,
}

impl Printed {
    pub fn of(output: impl BufRead) -> io::Result<Self> {
        let hash = |line: io::Result<Vec<u8>>| {
            let mut hasher = DefaultHasher::new();
            line?.hash(&mut hasher);
            Ok([Some(hasher.finish()); 2])
        };
        Ok(Self {
            lines: output.split(b'\n').map(hash).collect::<io::Result<_>>()?,
        })
    }

    fn pairs(&self, other: &Self) -> impl Iterator<Item = [[Line; 2]; 2]> {
        let count = self.lines.len().max(other.lines.len());
        (0..count).map(move |at| {
            [self, other].map(|each| each.lines.get(at).copied().unwrap_or_default())
        })
    }

    pub fn with_run(&self, run: &Self) -> Self {
        let joined = |[[first, other], [new, _]]: [[Line; 2]; 2]| {
            [first, if new == first { other } else { new }]
        };
        Self {
            lines: self.pairs(run).map(joined).collect(),
        }
    }

    /// A line that varies in both commands cannot be compared. One that varies in only one of them differs, unless it has
    /// had the other's text, as a rounded time may.
    pub fn match_with(&self, other: &Self) -> OutputMatch {
        let varies = |line: &[Line; 2]| line[0] != line[1];
        let differs = |pair: [[Line; 2]; 2]| {
            !pair.iter().all(varies) && !pair[0].iter().any(|line| pair[1].contains(line))
        };
        let varying_lines = self
            .pairs(other)
            .filter(|pair| pair.iter().any(varies))
            .count();
        match self.pairs(other).position(differs) {
            Some(at) => OutputMatch::Differs { first_line: at + 1 },
            None if varying_lines > 0 && varying_lines == self.pairs(other).count() => {
                OutputMatch::Unknown
            }
            None => OutputMatch::Same { varying_lines },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_that_varies_on_both_sides_or_has_been_equal_is_left_out() {
        let printed = |runs: [&str; 2]| {
            let [first, second] = runs.map(|run| Printed::of(run.as_bytes()).unwrap());
            first.with_run(&second)
        };
        let (same, differs) = (
            |varying_lines| OutputMatch::Same { varying_lines },
            |first_line| OutputMatch::Differs { first_line },
        );
        for (before, after, expected) in [
            (["", ""], ["", ""], same(0)),
            (["a\n1", "a\n2"], ["a\n3", "a\n4"], same(1)),
            (["a\n1", "a\n1"], ["a\n2", "a\n1"], same(1)),
            (["a\n42", "a\n42"], ["a\n7", "a\n8"], differs(2)),
            (["1", "2"], ["wrong", "wrong"], differs(1)),
            (["1", "2"], ["", ""], differs(1)),
            (["a", "a"], ["a\nb", "a\nb"], differs(2)),
            (["1", "2"], ["3", "4"], OutputMatch::Unknown),
        ] {
            assert_eq!(
                printed(before).match_with(&printed(after)),
                expected,
                "{before:?} {after:?}"
            );
        }
    }
}
