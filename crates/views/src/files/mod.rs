//! The open files as they are, whatever the lens: their functions, names, packages and source text.

pub(crate) mod baseline;
pub(crate) mod basis;
pub(crate) mod catalog;
pub(crate) mod chosen_runs;
pub(crate) mod data;
pub(crate) mod keys;
pub(crate) mod ownership;
pub(crate) mod packages;
pub(crate) mod roles;
pub(crate) mod short_names;
pub(crate) mod source;
pub(crate) mod source_files;
pub(crate) mod threads;
