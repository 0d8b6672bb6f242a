//! Figures and names under one lens, for both operands at once. Tables, pictures and texts are all made from these.

pub(crate) mod badges;
mod blame;
pub(crate) mod change;
pub(crate) mod clock;
pub(crate) mod explanation;
pub(crate) mod forest;
pub(crate) mod groups;
pub(crate) mod holder;
pub(crate) mod hot_paths;
pub(crate) mod hot_spots;
pub(crate) mod lanes;
pub(crate) mod medians;
pub(crate) mod nameless;
pub(crate) mod operand_lines;
pub(crate) mod outline;
pub(crate) mod own_code;
pub(crate) mod scene;
pub(crate) mod sentence;
pub(crate) mod start_up;
pub(crate) mod time_split;
mod totals;
