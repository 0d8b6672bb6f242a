//! Shares a table's width among its columns. Names get room before numbers, and no number is ever cut.

use crate::font;
use profscope_protocol::{Cell, Column, ColumnKind, Markup, Priority, Row, Table};

/// These are as in `table.css`.
const PADDING: f64 = 12.0;
const EDGE_PADDING: f64 = 6.0;
const GAP: f64 = 6.0;
const LEAST_PERCENT_WIDTH: f64 = 44.0;
/// A cost beside its percentage, and a header, are set smaller.
const SMALL: f64 = 12.0 / 13.0;
const SORT_MARK: f64 = 12.0;
const BADGE_PADDING: f64 = 20.0;
const SWATCH: f64 = 14.0;
const TREND_WIDTH: f64 = 64.0;

const LEAST_NAME_WIDTH: f64 = 110.0;
/// One very long name must not take the room of every column.
const MOST_FOR_OWN_NAME: f64 = 290.0;
const MOST_FOR_LABEL: f64 = 330.0;
const MOST_FOR_TEXT: f64 = 160.0;
/// The largest share of the width for a name column that stays in view while the other columns scroll.
const MOST_SHARE_FOR_FIXED_NAMES: f64 = 0.45;
/// Code scrolls sideways, but costs shrink to their percentages to keep this many pixels of code in view.
const MOST_FOR_CODE: f64 = 520.0;
const CODE_CHARACTER: f64 = 7.3;
/// A deep tree is indented in smaller steps, to stay within this.
const MOST_INDENT: f64 = 150.0;
const LARGEST_INDENT_STEP: f64 = 12.0;

#[derive(Clone, Copy, Default)]
struct Need {
    /// The width for everything: all of a cell's figures, or a name's whole label with its location.
    whole: f64,
    /// For names, the label without its place.
    label: f64,
    /// The smallest useful width: a cost's percentage alone, or a function's own name alone.
    least: f64,
}

/// The width that each column needs. Widths only grow, so that columns do not jitter while the user scrolls.
#[derive(Default)]
pub struct Widths {
    columns: Vec<Column>,
    needs: Vec<Need>,
}

#[derive(PartialEq)]
pub struct Layout {
    /// The columns that there is room for.
    pub shown: Vec<usize>,
    /// Costs show only their percentages.
    pub is_tight: bool,
    pub style: String,
}

/// How the rows of a tree that are in view are indented.
#[derive(Clone, Copy, PartialEq)]
pub struct Indentation {
    shallowest: u32,
    step: f64,
}

impl Indentation {
    pub fn of(rows: &[Row]) -> Self {
        let depths = || rows.iter().map(|row| row.depth);
        let (shallowest, deepest) = (depths().min().unwrap_or(0), depths().max().unwrap_or(0));
        let step =
            (MOST_INDENT / f64::from(deepest - shallowest).max(1.0)).min(LARGEST_INDENT_STEP);
        Self { shallowest, step }
    }

    pub fn pixels(self, row: &Row) -> f64 {
        (f64::from(row.depth - self.shallowest) * self.step).round()
    }
}

/// Whether a narrow column may show the cell's `aside` alone. In a comparison the aside is a ratio and not a
/// percentage, and must not replace the difference.
pub fn has_percent(cell: &Cell) -> bool {
    cell.aside.ends_with('%')
}

fn need_of(kind: ColumnKind, cell: &Cell, row: &Row, indentation: Indentation) -> Need {
    let same = |width| Need {
        whole: width,
        label: width,
        least: width,
    };
    match (kind, &cell.markup) {
        (_, Markup::Name { label, hue }) => {
            let badges: f64 = row
                .badges
                .iter()
                .map(|badge| font::width(&badge.text) * SMALL + BADGE_PADDING)
                .sum();
            let indent = if row.path.is_empty() {
                0.0
            } else {
                indentation.pixels(row) + SWATCH
            };
            let around = badges + indent + hue.map_or(0.0, |_| SWATCH);
            let own = font::bold_width(&label.name);
            let label = own + font::width(&label.scope) + font::width(&label.detail);
            Need {
                whole: around + label + GAP + font::width(&cell.aside) * SMALL,
                label: indent + (around - indent + label).min(MOST_FOR_LABEL),
                least: around + own.min(MOST_FOR_OWN_NAME),
            }
        }
        (_, Markup::Arrows { width, .. }) => same(f64::from(*width)),
        (ColumnKind::Trend, _) => same(TREND_WIDTH),
        (ColumnKind::Code, _) => {
            same((cell.text.chars().count() as f64 * CODE_CHARACTER).min(MOST_FOR_CODE))
        }
        (ColumnKind::Name | ColumnKind::Text, _) => {
            same((font::width(&cell.text) * SMALL + 1.0).min(MOST_FOR_TEXT))
        }
        (ColumnKind::Cost, _) if !cell.aside.is_empty() => {
            let (cost, aside) = (
                font::figure_width(&cell.text),
                font::figure_width(&cell.aside).max(LEAST_PERCENT_WIDTH),
            );
            let mark = font::figure_width(&cell.mark);
            let whole = cost * if has_percent(cell) { SMALL } else { 1.0 } + GAP + aside;
            Need {
                whole,
                label: whole,
                least: if has_percent(cell) {
                    aside + mark
                } else {
                    cost
                },
            }
        }
        _ => same(font::figure_width(&cell.text)),
    }
}

impl Widths {
    pub fn fit(&mut self, table: &Table) {
        if self.columns != table.columns {
            *self = Self {
                columns: table.columns.clone(),
                needs: vec![Need::default(); table.columns.len()],
            };
        }
        let indentation = Indentation::of(&table.rows);
        for (index, (column, need)) in table.columns.iter().zip(&mut self.needs).enumerate() {
            let (title, padding) = match column.kind {
                ColumnKind::Jumps => (0.0, 0.0),
                ColumnKind::Name => (LEAST_NAME_WIDTH, PADDING),
                _ => (font::bold_width(&column.title) * SMALL + SORT_MARK, PADDING),
            };
            for row in &table.rows {
                let Some(cell) = row.cells.get(index) else {
                    continue;
                };
                let of_cell = need_of(column.kind, cell, row, indentation);
                let grown = |known: f64, new: f64| known.max(new.max(title) + padding).ceil();
                *need = Need {
                    whole: grown(need.whole, of_cell.whole),
                    label: grown(need.label, of_cell.label),
                    least: grown(need.least, of_cell.least),
                };
            }
            need.least = need.least.max(title + padding);
            (need.label, need.whole) = (need.label.max(need.least), need.whole.max(need.least));
        }
    }

    /// The width of these columns, where names get what `of_name` picks.
    fn total(&self, shown: &[usize], is_tight: bool, of_name: fn(Need) -> f64) -> f64 {
        let width = |&index: &usize| match (self.columns[index].kind, self.needs[index]) {
            (ColumnKind::Name, need) => of_name(need),
            (_, need) if is_tight => need.least,
            (_, need) => need.whole,
        };
        shown.iter().map(width).sum::<f64>() + 2.0 * EDGE_PADDING
    }

    /// With `all_columns` the table scrolls sideways if it must, and the names stay in view.
    pub fn layout(&self, table: &Table, room: f64, all_columns: bool) -> Layout {
        let mut shown: Vec<usize> = (0..self.columns.len()).collect();
        let mut is_tight = false;
        if !all_columns {
            // Columns of equal priority are dropped from the right. The column that the table is sorted by stays.
            let drop_while_too_wide =
                |shown: &mut Vec<usize>, priority, total: &dyn Fn(&[usize]) -> f64| {
                    let can_go = |&index: &usize| {
                        let column = &self.columns[index];
                        column.priority == priority
                            && table.sort.as_ref().is_none_or(|by| by.column != column.key)
                    };
                    while total(shown) > room
                        && let Some(last) = shown.iter().rposition(can_go)
                    {
                        shown.remove(last);
                    }
                };
            drop_while_too_wide(&mut shown, Priority::OnRequest, &|_| f64::INFINITY);
            drop_while_too_wide(&mut shown, Priority::Optional, &|shown| {
                self.total(shown, false, |need| need.whole)
            });
            is_tight = self.total(&shown, false, |need| (need.least + need.label) / 2.0) > room;
            drop_while_too_wide(&mut shown, Priority::Wanted, &|shown| {
                self.total(shown, is_tight, |need| need.least)
            });
        }
        let most_for_names = if all_columns {
            (MOST_SHARE_FOR_FIXED_NAMES * room).max(LEAST_NAME_WIDTH)
        } else {
            LEAST_NAME_WIDTH
        };
        let style = self.style(table, &shown, is_tight, most_for_names);
        Layout {
            shown,
            is_tight,
            style,
        }
    }

    /// Names take up to `most_for_names` even where that makes the table scroll, and all the room that is left.
    fn style(&self, table: &Table, shown: &[usize], is_tight: bool, most_for_names: f64) -> String {
        let has_code = shown
            .iter()
            .any(|&index| self.columns[index].kind == ColumnKind::Code);
        let (mut tracks, mut least, mut after_name) = (String::new(), 0.0, 0.0);
        for (place, &index) in shown.iter().enumerate() {
            let (kind, need) = (self.columns[index].kind, self.needs[index]);
            let edges =
                EDGE_PADDING * (f64::from(place == 0) + f64::from(place + 1 == shown.len()));
            let width = edges
                + match kind {
                    ColumnKind::Name if has_code => need.least,
                    ColumnKind::Name => need.least.min(most_for_names),
                    ColumnKind::Code => PADDING,
                    _ if is_tight => need.least,
                    _ => need.whole,
                };
            tracks += &match kind {
                ColumnKind::Name if !has_code => format!(" minmax({}px,1fr)", width as u32),
                ColumnKind::Code => " minmax(0,1fr)".into(),
                _ => format!(" {}px", width as u32),
            };
            least += width;
            after_name = if kind == ColumnKind::Name {
                0.0
            } else {
                after_name + width
            };
        }
        format!(
            "--columns:{tracks};--least:{}px;--after-name:{}px;--code:{}",
            least as u32, after_name as u32, table.code_width
        )
    }
}
