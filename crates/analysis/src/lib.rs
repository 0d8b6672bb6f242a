//! The numbers that follow from a profile. `docs/numbers.md` explains each for users.
//!
//! Everything starts with the [`Graph`] of a [`Selection`], with or without [`Joining`]. Hiding and focusing turn a
//! graph into another with the same function ids and the same total. No step recurses, since call chains can be a
//! million deep.

mod adjacency;
mod bridges;
mod causes;
mod elapsed;
mod explanation;
mod flow;
mod focus;
mod formulas;
mod graph;
mod groups;
mod hide;
mod hot_lines;
mod inclusive;
mod joining;
mod line_matching;
mod lines;
mod matching;
mod measure;
mod own_code;
mod part_matching;
mod paths;
mod rates;
mod recursion;
mod routes;
mod selection;
pub mod series;
mod stacks;
mod sums;
mod tree;
mod unrecorded;

pub use causes::Cause;
pub use elapsed::{
    Deed, Holding, SharedStint, TimeUse, add_elapsed, can_add_elapsed, holdings, visit_stints,
};
pub use explanation::{
    Both, Explanation, Move, NetChange, Quantity, Reason, Renames, Runs, Verdict,
};
pub use formulas::measures;
pub use graph::{Accuracy, Call, Cycle, Graph, Node, Topology};
pub use groups::{GroupCost, group_costs};
pub use hot_lines::{Spending, lines_of_spending};
pub use joining::{Joining, joined_name, representative};
pub use line_matching::match_lines;
pub use lines::{CallCost, JumpCount, LineCost, PlaceCost, first_lines, line_costs, place_costs};
pub use matching::match_functions;
pub use measure::{Measure, default_measure};
pub use own_code::{Asker, Charges, Depth, FanOut, Folding, InnerCost, LibraryCall};
pub use part_matching::match_parts;
pub use paths::{Paths, Recursion};
pub use rates::{Rate, rates};
pub use routes::Route;
pub use selection::Selection;
pub use stacks::{StackNode, StackTree};
pub use tree::{Branch, Direction, Tree};
