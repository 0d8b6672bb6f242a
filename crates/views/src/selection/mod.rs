//! What a lens selects: the operands, the functions that it names, and the graphs that follow.

pub(crate) mod choice;
pub(crate) mod cut;
pub(crate) mod filter;
mod idle;
pub(crate) mod naming;
pub(crate) mod operand_threads;
pub(crate) mod operands;
pub(crate) mod own_rules;
pub(crate) mod projection;
pub(crate) mod slice_naming;
pub(crate) mod transforms;
pub(crate) mod wording;
