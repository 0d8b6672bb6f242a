//! The summary by image. An application's row includes the rows of its images, which stand indented below it.

use super::columns::Columns;
use super::row::{Bounds, Row};
use profscope_model::profile::{Builder, Function, PathId};

struct Application {
    row: Row,
    path: PathId,
    /// For each column, the samples that the application's images have not accounted for yet.
    rest: Vec<i64>,
    first_image: Option<Row>,
}

impl Application {
    fn is_base_of(&self, row: &Row) -> bool {
        let counts = self.row.numbers.counts.iter().map(|&count| count as f64);
        counts.enumerate().all(|(column, count)| {
            row.numbers.is_share_of(
                column,
                Bounds {
                    least: count,
                    most: count,
                },
            )
        })
    }

    fn is_left_of(&self, row: &Row) -> bool {
        // Counts are aligned on their right.
        let edge = |row: &Row| Some(row.indent? + row.numbers.counts[0].to_string().len());
        edge(&self.row)
            .zip(edge(row))
            .is_some_and(|(outer, inner)| outer + 1 < inner && row.indent > Some(3))
    }

    /// Whether `row` is one of this application's images. A threshold can hide some images, so their sum alone does not
    /// show where they end.
    fn holds(&self, row: &Row, after_heading: bool, columns: &Columns) -> bool {
        let fits = self
            .rest
            .iter()
            .zip(&row.numbers.counts)
            .all(|(rest, count)| count <= rest);
        fits && match &self.first_image {
            None => {
                after_heading
                    || self.is_left_of(row)
                    || self.is_base_of(row) && !columns.has_room_for(&row.numbers)
            }
            Some(first) if self.is_left_of(first) && row.indent.is_some() => self.is_left_of(row),
            Some(first) => self.is_base_of(row) || !self.is_base_of(first),
        }
    }
}

#[derive(Default)]
pub(super) struct Summary {
    last: Option<Application>,
    after_heading: bool,
}

impl Summary {
    pub fn heading(&mut self) {
        self.after_heading = true;
    }

    pub fn row(&mut self, row: Row, image: PathId, columns: &mut Columns, out: &mut Builder) {
        let after_heading = std::mem::take(&mut self.after_heading);
        if let Some(application) = self
            .last
            .as_mut()
            .filter(|last| last.holds(&row, after_heading, columns))
        {
            for (rest, count) in application.rest.iter_mut().zip(&row.numbers.counts) {
                *rest -= count;
            }
            add_image(&row, image, application.path, columns, out);
            application.first_image.get_or_insert(row);
        } else {
            self.close_application(columns, out);
            columns.tally(&row.numbers);
            self.last = Some(Application {
                rest: row.numbers.counts.clone(),
                row,
                path: image,
                first_image: None,
            });
        }
    }

    fn close_application(&mut self, columns: &Columns, out: &mut Builder) {
        let Some(application) = self.last.take() else {
            return;
        };
        if application.first_image.is_none() {
            add_image(
                &application.row,
                application.path,
                application.path,
                columns,
                out,
            );
        } else if application.rest.iter().any(|&count| count > 0) {
            out.warn_file_incomplete(
                "The images under an application hold fewer samples than it does: rows are missing.",
            );
        }
    }

    pub fn finish(&mut self, columns: &Columns, out: &mut Builder) {
        if self.after_heading {
            out.warn_file_incomplete("The report ends with a heading: it is cut off.");
        }
        self.close_application(columns, out);
        columns.state_totals(out);
    }
}

fn add_image(row: &Row, object: PathId, application: PathId, columns: &Columns, out: &mut Builder) {
    let id = out.distinct_function(Function {
        object,
        application,
        ..row.function
    });
    columns.add_self_cost(id, &row.numbers.counts, out);
}
