//! The component tree. Components draw the workspace and the worker's answers, and send commands.
//!
//! Each folder is a layer that uses only those before it: `basics`, `widgets`, `panes`, `page`.

mod basics;
mod page;
mod panes;
mod widgets;

pub use page::app::App;
