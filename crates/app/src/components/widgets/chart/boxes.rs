//! Finding a chart's boxes by their places.

use profscope_protocol::{Chart, ChartBox, Key, Spot, Stretch};

/// A box by its row and its place in that row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BoxId {
    pub row: u32,
    pub index: u32,
}

/// The boxes of a row that reach into a stretch, with the index of the first.
pub fn within(row: &[ChartBox], stretch: Stretch) -> (usize, &[ChartBox]) {
    let first = row.partition_point(|each| each.stretch.end <= stretch.start);
    let count = row[first..].partition_point(|each| each.stretch.start <= stretch.end);
    (first, &row[first..first + count])
}

impl BoxId {
    /// The box that overlaps the spot the most.
    pub fn at(chart: &Chart, Spot { row, stretch }: Spot) -> Option<Self> {
        let (first, boxes) = within(chart.rows.get(row as usize)?, stretch);
        let overlap = |each: &ChartBox| {
            each.stretch.end.min(stretch.end) - each.stretch.start.max(stretch.start)
        };
        let (_, index) = boxes
            .iter()
            .zip(first as u32..)
            .reduce(|a, b| if overlap(b.0) > overlap(a.0) { b } else { a })?;
        Some(Self { row, index })
    }

    fn get(self, chart: &Chart) -> Option<&ChartBox> {
        chart.rows.get(self.row as usize)?.get(self.index as usize)
    }

    pub fn spot(self, chart: &Chart) -> Option<Spot> {
        Some(Spot {
            row: self.row,
            stretch: self.get(chart)?.stretch,
        })
    }

    pub fn function(self, chart: &Chart) -> Option<Key> {
        Some(chart.functions[self.get(chart)?.function? as usize].key)
    }

    /// The box that an arrow key leads to.
    pub fn neighbour(self, chart: &Chart, key: &str) -> Option<Self> {
        let (Self { row, index }, stretch) = (self, self.get(chart)?.stretch);
        match key {
            "ArrowLeft" => Some(Self {
                row,
                index: index.checked_sub(1)?,
            }),
            "ArrowRight" => Some(Self {
                row,
                index: index + 1,
            })
            .filter(|next| next.get(chart).is_some()),
            "ArrowUp" => Self::at(
                chart,
                Spot {
                    row: row.checked_sub(1)?,
                    stretch,
                },
            ),
            "ArrowDown" => Self::at(
                chart,
                Spot {
                    row: row + 1,
                    stretch,
                },
            ),
            _ => None,
        }
    }

    /// The functions from the top row down to this box.
    pub fn path(self, chart: &Chart) -> Option<Vec<Key>> {
        let stretch = self.get(chart)?.stretch;
        (0..=self.row)
            .map(|row| Self::at(chart, Spot { row, stretch })?.function(chart))
            .collect()
    }
}
