//! What any format may use: the interface that a reader fulfils, and the pieces that several readers need.

pub(crate) mod cut_stacks;
pub(crate) mod fields;
pub(crate) mod heap;
pub(crate) mod json;
pub(crate) mod pile;
pub(crate) mod reader;
pub(crate) mod roots;
pub(crate) mod scalar;
pub(crate) mod threads;
pub(crate) mod units;
