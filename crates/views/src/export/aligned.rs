//! Columns of text for a terminal, where some characters take two cells and some none.

use crate::base::numbers::printable;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Align {
    Left,
    Right,
}

pub(super) struct TextColumn {
    pub align: Align,
    pub title: String,
    pub cells: Vec<String>,
}

/// The titles and then one line for each row. All columns have equally many cells.
pub(super) fn lines(columns: &[TextColumn]) -> String {
    let mut lines = vec![String::new(); columns.first().map_or(0, |column| column.cells.len()) + 1];
    for column in columns {
        let cells: Vec<_> = [&column.title]
            .into_iter()
            .chain(&column.cells)
            .map(|cell| printable(cell))
            .collect();
        let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells) {
            let padding = " ".repeat(width - cell.width());
            line.extend(match column.align {
                Align::Left => [&cell, &padding, "  "],
                Align::Right => [&padding, &cell, "  "],
            });
        }
    }
    lines
        .iter()
        .map(|line| format!("{}\n", line.trim_end()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_take_two_cells() {
        let column = |align, cells: [&str; 2]| TextColumn {
            align,
            title: "T".into(),
            cells: cells.map(String::from).into(),
        };
        let columns = [
            column(Align::Left, ["描画", "abc"]),
            column(Align::Right, ["1", "20"]),
        ];
        assert_eq!(lines(&columns), "T      T\n描画   1\nabc   20\n");
    }
}
