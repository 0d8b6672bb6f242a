//! What a lens selects: the runs, the functions that it names, and the graphs that follow.

pub(crate) mod filter;
pub(crate) mod naming;
pub(crate) mod projection;
pub(crate) mod runs;
pub(crate) mod transforms;
