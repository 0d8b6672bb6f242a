//! Wording that messages and components share.

/// Such as "1 file" or "3 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
