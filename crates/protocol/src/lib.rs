//! All that the page and the worker share: questions about a profile, and answers that are ready to draw.
//!
//! The page formats no figure and holds no profile. Functions, files and objects are known to it by their
//! [`Key`]s, which stay the same under every [`Lens`], baseline and executable.

mod answer;
mod chart;
mod companions;
mod key;
mod lanes;
pub mod link;
mod message;
mod own_code;
mod picture;
mod query;
mod series;
mod slice;
mod table;
mod text;
mod time;

pub use answer::*;
pub use chart::*;
pub use companions::*;
pub use key::Key;
pub use lanes::*;
pub use message::*;
pub use own_code::*;
pub use picture::*;
pub use profscope_plan::Inspection;
pub use query::*;
pub use series::*;
pub use slice::*;
pub use table::*;
pub use text::*;
pub use time::*;
