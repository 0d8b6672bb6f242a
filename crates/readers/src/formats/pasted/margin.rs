//! Notices a copy from a terminal or a pager that has broken its lines at the margin. Unlike a mail program, those
//! break within words, so the pieces of a row cannot be told from the lines that follow it.

use profscope_model::profile::Builder;

const BROKEN: &str = "Long lines are broken at the edge of a terminal, so names and rows may be garbled. \
                      Write the report to a file, and open that.";

/// A row that may have been broken at the margin, with the width of its line.
struct Break {
    line: u64,
    width: usize,
    last_word: String,
}

#[derive(Default)]
pub(super) struct Margin {
    widest: usize,
    /// The last line, if it started a row that has a name so far.
    open: Option<Break>,
    /// The first of the widest rows that were broken.
    first: Option<Break>,
    /// A second broken row of that width ends in a different word. That rules out a mail program, whose wrapped rows
    /// would all end in the same column's text.
    has_second: bool,
}

impl Margin {
    /// Notes a line. `name` is the row's name if the line starts a row.
    pub fn note(&mut self, line: u64, text: &str, name: Option<&str>) {
        let width = text.chars().count();
        self.widest = self.widest.max(width);
        let is_piece = name.is_none() && text.starts_with(|c: char| !c.is_ascii_whitespace());
        if let Some(broken) = self.open.take().filter(|_| is_piece) {
            self.note_break(broken);
        }
        let last_word = name.and_then(|name| name.split_ascii_whitespace().next_back());
        self.open = last_word
            .filter(|_| width == self.widest)
            .map(|word| Break {
                line,
                width,
                last_word: word.into(),
            });
    }

    fn note_break(&mut self, broken: Break) {
        match &self.first {
            Some(first) if first.width == broken.width => {
                self.has_second |= first.last_word != broken.last_word
            }
            _ => (self.first, self.has_second) = (Some(broken), false),
        }
    }

    pub fn warn(&self, out: &mut Builder) {
        if let Some(first) = self
            .first
            .as_ref()
            .filter(|first| first.width == self.widest)
            && self.has_second
        {
            out.warn_incomplete_at(first.line, BROKEN);
        }
    }
}
