//! Short names that each stand for one function of the whole profile, whichever others are printed beside them.

use super::index::NameIndex;
use super::together::ShortNames;
use crate::files::catalog::Catalog;
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;
use profscope_protocol::{Lens, ShortName};
use std::cell::RefCell;

pub(crate) struct UniqueNames {
    /// By function: the next one whose short name reads alike. The last of them leads back to the first.
    next_namesakes: Vec<FunctionId>,
    /// A template may have thousands of instances, so namesakes are told apart only when one of them is needed.
    known: RefCell<HashMap<FunctionId, ShortName>>,
}

impl UniqueNames {
    pub fn new(catalog: &Catalog, index: &NameIndex, joins_names: bool) -> Self {
        let mut next_namesakes: Vec<_> = catalog.ids().collect();
        let mut firsts = HashMap::new();
        for id in catalog
            .ids()
            .filter(|&id| catalog.shown_function(id, joins_names) == id)
        {
            let first = *firsts.entry(index.shown(id)).or_insert(id);
            next_namesakes.swap(first.index(), id.index());
        }
        Self {
            next_namesakes,
            known: RefCell::default(),
        }
    }

    /// `lens` must join names as [`Self::new`] was told to.
    pub fn of(
        &self,
        catalog: &Catalog,
        lens: &Lens,
        ids: impl IntoIterator<Item = FunctionId>,
    ) -> ShortNames {
        let named = |id| {
            let mut known = self.known.borrow_mut();
            if !known.contains_key(&id) {
                let next = |at: &FunctionId| {
                    Some(self.next_namesakes[at.index()]).filter(|&next| next != id)
                };
                known.extend(
                    ShortNames::new(catalog, lens, std::iter::successors(Some(id), next)).0,
                );
            }
            (id, known[&id].clone())
        };
        ShortNames(ids.into_iter().map(named).collect())
    }
}
