//! The answers that are sentences and lists of facts, rather than rows or shapes.

pub(crate) mod clock;
pub(crate) mod companions;
pub(crate) mod details;
pub(crate) mod findings;
pub(crate) mod function_naming;
pub(crate) mod overview;
pub(crate) mod own_summary;
pub(crate) mod profile_info;
pub(crate) mod verdict;
