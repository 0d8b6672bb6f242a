//! The names of all functions without their arguments and parameters, to filter and to sort by.

use super::written::{WrittenName, plain_short_name};
use crate::files::catalog::Catalog;
use profscope_model::profile::{FunctionId, Strings};

#[derive(Clone, Copy, Default)]
struct Entry {
    text: u32,
    /// Byte offsets into the text: where the short name starts, where the own name does, and where the detail does.
    label: u32,
    own: u32,
    detail: u32,
}

/// One entry for each function. Functions that join into one share an entry.
pub(crate) struct NameIndex {
    texts: Strings,
    entries: Vec<Entry>,
}

impl NameIndex {
    pub fn new(catalog: &Catalog) -> Self {
        let (mut texts, mut entries) = (
            Strings::default(),
            vec![Entry::default(); catalog.function_count()],
        );
        let mut text = String::new();
        for id in catalog.ids().filter(|&id| catalog.representative(id) == id) {
            let written = WrittenName::joined(catalog, id);
            let name = written.parsed();
            let label = plain_short_name(catalog, id, &name, "", true);
            text.clear();
            text.extend(
                name.scopes[..name.innermost_scope().unwrap_or(0)]
                    .iter()
                    .flat_map(|scope| [scope.name, scope.separator]),
            );
            let start = text.len() as u32;
            text.extend(label.parts().map(|(_, part)| part));
            entries[id.index()] = Entry {
                text: texts.push(&text),
                label: start,
                own: start + label.scope.len() as u32,
                detail: start + (label.scope.len() + label.name.len() + name.closure.len()) as u32,
            };
        }
        for id in catalog.ids() {
            entries[id.index()] = entries[catalog.representative(id).index()];
        }
        Self { texts, entries }
    }

    /// The name with all its scopes: `std::vector::push_back`.
    pub fn qualified(&self, id: FunctionId) -> &str {
        self.texts.get(self.entries[id.index()].text)
    }

    /// The name as it is shown if it has no namesake: `vector::push_back`.
    pub fn shown(&self, id: FunctionId) -> &str {
        &self.qualified(id)[self.entries[id.index()].label as usize..]
    }

    /// Whether `name` is the function's name with all its scopes, the innermost or none. The place that follows the
    /// name of an anonymous function, as in `load.<listcomp> job.py:9`, may be left out.
    pub fn is_called(&self, id: FunctionId, name: &str) -> bool {
        let place_bytes = self.qualified(id).len() - self.entries[id.index()].detail as usize;
        let mut forms = [self.qualified(id), self.shown(id), self.own(id)].into_iter();
        forms.any(|form| form == name || form[..form.len() - place_bytes] == *name)
    }

    /// The name without any scope: `push_back`.
    pub fn own(&self, id: FunctionId) -> &str {
        &self.qualified(id)[self.entries[id.index()].own as usize..]
    }
}
