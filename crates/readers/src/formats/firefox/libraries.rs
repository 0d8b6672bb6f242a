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
    /// The code of a frame at this distance from the library's first segment.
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

    /// The file's functions have only the library's name as their object, so those that a binary names get the same.
    fn path(&self) -> String {
        let name = self.name.text();
        if name.is_empty() {
            self.path.text()
        } else {
            name
        }
    }
}
