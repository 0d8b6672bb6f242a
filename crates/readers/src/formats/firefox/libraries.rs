//! samply leaves native code unnamed: a frame has only its library, and its distance from where that was loaded.

use crate::common::scalar::Scalar;
use profscope_model::profile::{
    Address, BuildId, Builder, FrameCode, InlinedCode, Location, Object, RecordedAddress, Role,
    Stated,
};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Library {
    path: Scalar,
    name: Scalar,
    /// For an ELF file, its build id.
    code_id: Scalar,
}

impl Library {
    /// Records the address that lies `distance` bytes after the library's first segment, to be named later.
    pub fn code_at(&self, distance: u64, out: &mut Builder) -> FrameCode {
        out.take_companions();
        let build_id = BuildId::from_hex(&self.code_id.text());
        let object = out.object(Object::file(&self.path(), build_id));
        out.location(Location::Recorded(RecordedAddress {
            object: Some(object),
            address: Address::FromBase(distance),
            role: Role::Innermost,
            stated: Stated::Nothing,
            usual_inlining: InlinedCode::OwnName,
        }))
    }

    /// Prefers the library's name to its path. The profile's own functions have the name as their object, and functions
    /// that a binary names later must get the same object.
    fn path(&self) -> String {
        let name = self.name.text();
        if name.is_empty() {
            self.path.text()
        } else {
            name
        }
    }
}
