//! How each kind of program is profiled. `profscope record` follows these recipes, and the start screen shows them.

mod recipe;
mod table;

pub use recipe::{Extra, Launch, Packages, Program, Recipe, Remedy, Subject};
pub use table::RECIPES;
