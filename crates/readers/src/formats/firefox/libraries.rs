//! samply leaves native code unnamed: a frame has only its library, and its distance from where that was loaded.

use crate::common::scalar::Scalar;
use profscope_model::profile::{
    Address, BuildId, Builder, FrameCode, InlinedCode, Location, Object, RecordedAddress,
    RecordedPaths, Role, Stated,
};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Library {
    path: Scalar,
    name: Scalar,
    debug_path: Scalar,
    debug_name: Scalar,
    /// An ELF file's build id, or a Mach-O file's UUID. For PE it is a date and a size, which two builds may share.
    code_id: Scalar,
    /// A Mach-O file's UUID, or the GUID and age of a PE file. For ELF it is only a scrambled part of the build id.
    breakpad_id: Scalar,
    arch: Scalar,
}

impl Library {
    /// Records the address that lies `distance` bytes after the library's load address, to be named later.
    pub fn code_at(&self, distance: u64, out: &mut Builder) -> FrameCode {
        out.take_companions();
        let debug_paths = [self.debug_path.text(), self.debug_name.text()];
        let recorded = RecordedPaths {
            binary: self.path.text(),
            debug_file: debug_paths
                .into_iter()
                .find(|path| !path.is_empty())
                .unwrap_or_default(),
        };
        let object = out.object(Object::file_at(&self.path(), self.build_id(), recorded));
        out.location(Location::Recorded(RecordedAddress {
            object: Some(object),
            address: Address::FromBase(distance),
            role: Role::Innermost,
            stated: Stated::Nothing,
            usual_inlining: InlinedCode::OwnName,
        }))
    }

    fn build_id(&self) -> Option<BuildId> {
        let (code_id, breakpad_id) = (self.code_id.text(), self.breakpad_id.text());
        // Only a PE file has an age, which follows the 32 digits of the GUID.
        let is_pe = breakpad_id
            .get(32..)
            .is_some_and(|age| !["", "0"].contains(&age));
        // Older profiles have no `codeId`. They state a processor only on macOS, where a file may be universal.
        let is_old_macho = code_id.is_empty() && !self.arch.text().is_empty();
        if is_pe || is_old_macho {
            BuildId::from_breakpad(&breakpad_id)
        } else {
            BuildId::from_hex(&code_id)
        }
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
