//! The short names of functions: the innermost scope and the own name, and the least that tells namesakes apart.

mod distinction;
mod index;
mod together;
mod unique;
mod written;

pub(crate) use index::NameIndex;
pub(crate) use together::ShortNames;
pub(crate) use unique::UniqueNames;
pub(crate) use written::WrittenName;
