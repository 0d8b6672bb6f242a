//! The short names of functions that are seen together.

use super::distinction::{self, Namesake};
use super::written::{WrittenName, plain_short_name};
use crate::base::numbers::clipped;
use crate::files::catalog::Catalog;
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;
use profscope_protocol::{Lens, ShortName};

const LONGEST_PART_CHARS: usize = 200;
const LONGEST_FULL_NAME_CHARS: usize = 400;

/// The short names of functions that are seen together. No two of them read alike.
pub(crate) struct ShortNames(pub(super) HashMap<FunctionId, ShortName>);

impl ShortNames {
    pub fn new(catalog: &Catalog, lens: &Lens, ids: impl IntoIterator<Item = FunctionId>) -> Self {
        let mut seen = hashbrown::HashSet::new();
        let ids: Vec<_> = ids.into_iter().filter(|&id| seen.insert(id)).collect();
        if lens.full_names {
            let whole = |id| {
                (
                    id,
                    ShortName::plain(clipped(
                        &catalog.full_name(id, lens.joins_names),
                        LONGEST_FULL_NAME_CHARS,
                    )),
                )
            };
            return Self(ids.into_iter().map(whole).collect());
        }
        let written: Vec<_> = ids
            .iter()
            .map(|&id| WrittenName::new(catalog, id, lens.joins_names))
            .collect();
        let mut alike: HashMap<String, Vec<Namesake>> = HashMap::new();
        for (&id, written) in ids.iter().zip(&written) {
            let (name, function) = (written.parsed(), catalog.function(id));
            let label = plain_short_name(catalog, id, &name, written.context, lens.joins_names);
            let [file, object, application] =
                [function.file, function.object, function.application]
                    .map(|path| catalog.path(path));
            let namesake = Namesake {
                id,
                name,
                context: written.context,
                tier: distinction::tier(written.text()),
                file,
                object,
                application,
                line: function.line,
                address: function.address,
                label,
            };
            alike
                .entry(namesake.label.to_string())
                .or_default()
                .push(namesake);
        }
        let told_apart = alike.into_values().flat_map(distinction::tell_apart);
        let short = |part: &str| clipped(part, LONGEST_PART_CHARS);
        let bounded = |label: ShortName| ShortName {
            scope: short(&label.scope),
            name: short(&label.name),
            detail: short(&label.detail),
        };
        Self(
            told_apart
                .map(|namesake| (namesake.id, bounded(namesake.label)))
                .collect(),
        )
    }

    /// Panics unless `id` was among the functions given to [`ShortNames::new`].
    pub fn of(&self, id: FunctionId) -> &ShortName {
        &self.0[&id]
    }
}
