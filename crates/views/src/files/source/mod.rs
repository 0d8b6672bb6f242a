//! A source file that the user added, ready to be shown line by line.

mod syntax;

use profscope_model::profile::PathId;
use profscope_protocol::{Token, TokenKind};
use serde::{Deserialize, Serialize};
use std::cell::OnceCell;
use std::ops::Range;
use syntax::{Language, OpenSpan};

const TAB_WIDTH: usize = 4;
const MNEMONIC_WIDTH: usize = 7;
/// Only generated code has longer lines, and the page would be slow to lay them out.
const LONGEST_LINE_CHARS: usize = 2000;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SourceText {
    pub file: PathId,
    text: String,
    #[serde(skip)]
    lines: OnceCell<Vec<Line>>,
}

#[derive(Clone)]
struct Line {
    bytes: Range<usize>,
    /// The comment or string that is still open where the line starts.
    open: Option<OpenSpan>,
}

/// One line, as it is shown.
#[derive(Clone, Default)]
pub(crate) struct CodeLine {
    text: String,
    language: Option<&'static Language>,
    open: Option<OpenSpan>,
}

impl SourceText {
    /// The same text, as that of another file.
    pub fn for_file(&self, file: PathId) -> Self {
        Self::new(file, self.text.clone())
    }

    pub fn new(file: PathId, text: String) -> Self {
        Self {
            file,
            text,
            lines: OnceCell::new(),
        }
    }

    /// `path` is the file's own, which tells its language. Lines count from 1.
    pub fn line(&self, path: &str, number: u32) -> Option<CodeLine> {
        let language = Language::of(path);
        let line = self.lines(language).get(number.checked_sub(1)? as usize)?;
        Some(CodeLine {
            text: shown(&self.text[line.bytes.clone()]),
            language,
            open: line.open,
        })
    }

    /// Like [`Self::line`], but without expanding tabs or clipping.
    pub fn written_line(&self, path: &str, number: u32) -> Option<&str> {
        let line = self
            .lines(Language::of(path))
            .get(number.checked_sub(1)? as usize)?;
        Some(&self.text[line.bytes.clone()])
    }

    pub fn line_count(&self, path: &str) -> usize {
        self.lines(Language::of(path)).len()
    }

    fn lines(&self, language: Option<&Language>) -> &[Line] {
        self.lines.get_or_init(|| self.find_lines(language))
    }

    fn find_lines(&self, language: Option<&Language>) -> Vec<Line> {
        let (mut lines, mut start, mut open) = (Vec::new(), 0, None);
        for line in self.text.split_inclusive('\n') {
            lines.push(Line {
                bytes: start..start + line.trim_end().len(),
                open,
            });
            start += line.len();
            open = language.and_then(|language| language.scan(line, open, &mut |_, _| {}));
        }
        lines
    }
}

fn shown(line: &str) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for character in line.chars() {
        if column >= LONGEST_LINE_CHARS {
            text.push('…');
            break;
        }
        let (character, count) = if character == '\t' {
            (' ', TAB_WIDTH - column % TAB_WIDTH)
        } else {
            (character, 1)
        };
        text.extend(std::iter::repeat_n(character, count));
        column += count;
    }
    crate::base::numbers::printable(&text)
}

impl CodeLine {
    /// An instruction, with its operands in a column.
    pub fn of_instruction(text: &str) -> Self {
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
        Self {
            text: shown(format!("{mnemonic:MNEMONIC_WIDTH$} {operands}").trim_end()),
            ..Self::default()
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The number of leading spaces. `None` for a blank line, and for a directive such as `#if` at the margin.
    pub fn indent(&self) -> Option<usize> {
        self.text
            .find(|c| c != ' ')
            .filter(|_| !self.text.starts_with('#'))
    }

    /// Removes up to this many spaces from its start.
    pub fn outdent(&mut self, spaces: usize) {
        self.text.drain(..self.indent().unwrap_or(0).min(spaces));
    }

    pub fn tokens(&self) -> Vec<Token> {
        let mut tokens: Vec<Token> = Vec::new();
        let mut add = |kind, text: &str| match tokens.last_mut() {
            Some(last) if last.kind == kind => last.text += text,
            _ => tokens.push(Token {
                kind,
                text: text.into(),
            }),
        };
        match self.language {
            Some(language) => drop(language.scan(&self.text, self.open, &mut add)),
            None => add(TokenKind::Plain, &self.text),
        }
        tokens
    }
}
