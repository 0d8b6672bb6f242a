//! samply leaves native code unnamed: a frame has only its library, and its distance from where that was loaded.

use crate::formats::scalar::Scalar;
use profscope_binaries::{BuildId, Companions, Locator, Role, Spot};
use profscope_model::profile::{Builder, Frame, Function, InlinedCode};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Library {
    path: Scalar,
    name: Scalar,
    /// For an ELF file, its build id.
    code_id: Scalar,
}

pub(super) struct Libraries<'a> {
    /// Those of the process that is being read.
    pub list: &'a [Library],
    locator: Locator<'a>,
    has_addresses: bool,
}

impl<'a> Libraries<'a> {
    pub fn new(companions: &'a Companions) -> Self {
        Self {
            list: &[],
            locator: Locator::new(companions, InlinedCode::OwnName),
            has_addresses: false,
        }
    }

    /// The frames of an address, the outermost first and as yet without parents. `None` if no binary names it.
    pub fn frames(
        &mut self,
        library: usize,
        distance: u64,
        out: &mut Builder,
    ) -> Option<Vec<Frame>> {
        let library = self.list.get(library)?;
        let path = library_path(library);
        let object = self
            .locator
            .object(&path, BuildId::from_hex(&library.code_id.text()));
        self.has_addresses = true;
        let address = self
            .locator
            .binary(object, out)
            .and_then(|binary| binary.address_at_distance(distance));
        let spots = address
            .map(|address| self.locator.spots(object, address, Role::Innermost, out))
            .unwrap_or_default();
        if spots.last().is_none_or(|host| host.name.is_none()) {
            self.locator.lack_name(object);
            return None;
        }
        let object = out.path(&path);
        let frame = |spot: &Spot| {
            Some(spot.frame(out.function(Function {
                name: spot.name?,
                object,
                ..Function::default()
            })))
        };
        spots.iter().rev().map(frame).collect()
    }

    /// All costs must have been added.
    pub fn finish(self, out: &mut Builder) {
        if self.has_addresses {
            self.locator.finish(out);
        }
    }
}

/// Functions have only the library's name as their object, and the locator's objects must be theirs.
fn library_path(library: &Library) -> String {
    let name = library.name.text();
    if name.is_empty() {
        library.path.text()
    } else {
        name
    }
}
