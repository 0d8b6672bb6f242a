//! A run as its authors see it: their own functions, and the calls that those make into libraries.
//!
//! The caller says which functions are own. All others are called library functions here, the runtime's included. A
//! library function that an own function calls directly is an entry.

mod beneath;
mod callers;
mod charges;
mod folding;

pub use beneath::InnerCost;
pub use callers::{Asker, FanOut};
pub use charges::{Charges, LibraryCall};
pub use folding::{Depth, Folding};
