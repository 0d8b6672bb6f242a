//! opreport's text as a run of words, which it still is when its lines are joined or wrapped.

const TAB_WIDTH: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    /// Starts at the next word.
    rest: &'a str,
    pub line: u64,
    /// The line ends between the last word and the next.
    pub breaks: usize,
    /// The width of the blanks before the next word.
    pub indent: usize,
}

impl<'a> Words<'a> {
    /// `text` starts at the start of `line`.
    pub fn new(text: &'a str, line: u64) -> Self {
        let mut words = Self {
            rest: text,
            line,
            breaks: 1,
            indent: 0,
        };
        words.pass_blanks();
        words
    }

    /// Continues from this position in `text`, which is a copy of the unread text, perhaps with more appended.
    pub fn moved_to(self, text: &str) -> Words<'_> {
        let mut words = Words {
            rest: text,
            line: self.line,
            breaks: self.breaks,
            indent: self.indent,
        };
        words.pass_blanks();
        words
    }

    pub fn rest(self) -> &'a str {
        self.rest
    }

    pub fn peek(self) -> &'a str {
        &self.rest[..self
            .rest
            .bytes()
            .position(|byte| byte.is_ascii_whitespace())
            .unwrap_or(self.rest.len())]
    }

    pub fn at_end(self) -> bool {
        self.rest.is_empty()
    }

    pub fn starts_line(self) -> bool {
        self.breaks > 0 || self.at_end()
    }

    /// Takes the next word, but only if `parse` accepts it.
    pub fn take<T>(&mut self, parse: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let word = Some(self.peek()).filter(|word| !word.is_empty())?;
        let value = parse(word)?;
        self.rest = &self.rest[word.len()..];
        self.breaks = 0;
        self.indent = 0;
        self.pass_blanks();
        Some(value)
    }

    pub fn pass(&mut self) {
        self.take(Some);
    }

    /// Takes all of these words or none.
    pub fn eat(&mut self, phrase: &str) -> bool {
        let mut ahead = *self;
        let found = phrase.split(' ').all(|expected| {
            ahead
                .take(|word| (word == expected).then_some(()))
                .is_some()
        });
        if found {
            *self = ahead;
        }
        found
    }

    /// The text from here up to a later position.
    pub fn until(self, later: Self) -> &'a str {
        self.rest[..self.rest.len() - later.rest.len()].trim_ascii_end()
    }

    fn pass_blanks(&mut self) {
        let blanks = self.rest.len() - self.rest.trim_ascii_start().len();
        for byte in self.rest[..blanks].bytes() {
            match byte {
                b'\n' => {
                    (self.line, self.breaks, self.indent) = (self.line + 1, self.breaks + 1, 0)
                }
                b'\t' => self.indent += TAB_WIDTH,
                _ => self.indent += 1,
            }
        }
        self.rest = &self.rest[blanks..];
    }
}
