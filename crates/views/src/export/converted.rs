//! What every export gives, and what the pictures among them add to their caption.

use crate::figures::scene::Scene;

pub struct Converted<Bytes = Vec<u8>> {
    /// Or what writes them, where they may be too many to hold.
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
