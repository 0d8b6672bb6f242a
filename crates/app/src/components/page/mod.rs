//! The whole page: header, menus, dialogs, the start screen and the screen of a profile.

pub mod app;
mod banners;
mod dialogs;
mod header;
mod languages;
mod menus;
mod profile;
mod start;
