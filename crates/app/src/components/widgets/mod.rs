//! The table, the picture and the chart, which draw whatever the worker answers.

pub mod chart;
mod figure;
pub mod picture;
pub mod rows;
mod scrolling;
pub mod shapes;
pub mod sizes_field;
pub mod table;
mod widths;
