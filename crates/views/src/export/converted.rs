//! What every export gives, and what the pictures among them add to their caption.

use crate::figures::scene::Scene;

pub struct Converted<Bytes = Vec<u8>> {
    /// The output itself or, where it may be too large to hold in memory, a value that writes it.
    pub bytes: Bytes,
    /// A sentence for the user, if figures had to be estimated or left out.
    pub note: Option<String>,
}

/// For the caption of a picture, which will be seen without the page's warnings.
pub(super) fn incomplete_mark(scene: &Scene) -> &'static str {
    if scene.data.is_incomplete() {
        "Incomplete profile · "
    } else {
        ""
    }
}
