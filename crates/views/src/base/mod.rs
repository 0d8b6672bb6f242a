//! What every layer uses and none owns: numbers as people read them, the words for kinds of function, and memos.

pub(crate) mod kinds;
pub(crate) mod memo;
pub(crate) mod numbers;
