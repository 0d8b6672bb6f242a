//! Turns a profile into what is shown: tables, pictures and exports. A [`Session`] is the way in.
//!
//! The folders are layers. Each uses only those before it in this list, which `tests/layers.rs` checks:
//! `base`, `files`, `selection`, `figures`, `texts`, `compare`, `series`, `tables`, `pictures`, `export`, `links`, `session`, `commands`.

mod base;
mod commands;
pub mod compare;
pub mod export;
mod figures;
mod files;
mod links;
mod pictures;
mod selection;
mod series;
mod session;
mod tables;
mod texts;

pub use base::numbers::printable;
pub use files::chosen_runs::order_in_profile;
pub use session::Session;
pub use texts::companions::wanted_files;
pub use texts::profile_info::warning_text;
