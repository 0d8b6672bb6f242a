//! Text for a terminal, in the pieces that the command line fits to its width and colours.

use super::left_out::LeftOut;
use crate::base::numbers::printable;
use profscope_protocol::Priority;
use std::fmt;
use unicode_width::UnicodeWidthStr;

/// What stands between two columns.
pub const COLUMN_GAP: &str = "  ";

/// What a command prints.
pub enum Printout {
    Document(Document),
    /// JSON or Markdown, which no terminal may change.
    Verbatim(String),
}

/// Blocks of text, which are printed with an empty line between them.
#[derive(Default)]
pub struct Document(pub Vec<Block>);

pub enum Block {
    Lines(Vec<Span>),
    /// Lines that must not be wrapped, so that they can be copied.
    Commands(Vec<Span>),
    Table(TextTable),
}

#[derive(Clone, Default)]
pub struct Span {
    pub text: String,
    pub emphasis: Emphasis,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Emphasis {
    #[default]
    Plain,
    Strong,
    Quiet,
    Hot,
    Worse,
    Better,
}

pub struct TextTable {
    /// All columns have equally many cells. The last column says what a row is about.
    pub columns: Vec<TextColumn>,
    /// Lines that follow the rows.
    pub remarks: Vec<Span>,
}

pub struct TextColumn {
    pub content: Content,
    pub priority: Priority,
    pub title: String,
    pub cells: Vec<Span>,
}

/// What a column holds, which decides how it is aligned and where it may be cut.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Figures,
    /// Short names and paths, which say least in their middle.
    Names,
    /// Names that the user has asked to see in full.
    WholeNames,
    Code,
}

impl Span {
    pub fn new(text: &str, emphasis: Emphasis) -> Self {
        Self {
            text: printable(text),
            emphasis,
        }
    }

    pub fn plain(text: &str) -> Self {
        Self::new(text, Emphasis::Plain)
    }
}

impl TextColumn {
    /// The width in terminal cells. Some characters take two cells, and some none.
    pub fn width(&self) -> usize {
        let cells = self.cells.iter().map(|cell| cell.text.width());
        cells.fold(self.title.width(), usize::max)
    }
}

impl TextTable {
    pub(super) fn new(
        columns: Vec<TextColumn>,
        left_out: impl IntoIterator<Item = LeftOut>,
    ) -> Self {
        let remark = |left_out: LeftOut| Span::new(&left_out.to_string(), Emphasis::Quiet);
        Self {
            columns,
            remarks: left_out.into_iter().map(remark).collect(),
        }
    }

    fn lines(&self, paint: Paint) -> Vec<String> {
        let row_count = self.columns.first().map_or(0, |column| column.cells.len());
        let mut lines = vec![String::new(); row_count + 1];
        for column in &self.columns {
            let (width, title) = (column.width(), Span::new(&column.title, Emphasis::Strong));
            for (line, cell) in lines
                .iter_mut()
                .zip([&title].into_iter().chain(&column.cells))
            {
                let padding = " ".repeat(width.saturating_sub(cell.text.width()));
                let text = paint(cell);
                line.extend(match column.content {
                    Content::Figures => [&padding, &text, COLUMN_GAP],
                    _ => [&text, &padding, COLUMN_GAP],
                });
            }
        }
        lines.extend(self.remarks.iter().map(paint));
        lines
    }
}

/// Gives a span's text with whatever shows its emphasis.
pub type Paint = fn(&Span) -> String;

impl Document {
    pub(super) fn add_lines(&mut self, lines: impl IntoIterator<Item = Span>) {
        let lines: Vec<_> = lines.into_iter().collect();
        if !lines.is_empty() {
            self.0.push(Block::Lines(lines));
        }
    }

    pub fn text(&self, paint: Paint) -> String {
        let block_text = |block: &Block| -> String {
            let lines = match block {
                Block::Lines(lines) | Block::Commands(lines) => lines.iter().map(paint).collect(),
                Block::Table(table) => table.lines(paint),
            };
            lines
                .iter()
                .flat_map(|line| [line.trim_end(), "\n"])
                .collect()
        };
        self.0.iter().map(block_text).collect::<Vec<_>>().join("\n")
    }
}

impl fmt::Display for Printout {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Document(document) => out.write_str(&document.text(|span| span.text.clone())),
            Self::Verbatim(text) => out.write_str(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_take_two_cells() {
        let column = |content, cells: [&str; 2]| TextColumn {
            content,
            priority: Priority::Essential,
            title: "T".into(),
            cells: cells.map(Span::plain).into(),
        };
        let columns = vec![
            column(Content::Names, ["描画", "abc"]),
            column(Content::Figures, ["1", "20"]),
        ];
        let document = Document(vec![Block::Table(TextTable::new(columns, None))]);
        assert_eq!(
            Printout::Document(document).to_string(),
            "T      T\n描画   1\nabc   20\n"
        );
    }
}
