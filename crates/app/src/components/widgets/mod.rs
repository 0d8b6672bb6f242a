//! The table and the picture, which draw whatever the worker answers.

pub mod picture;
pub mod rows;
mod scrolling;
mod shapes;
pub mod table;
mod widths;
