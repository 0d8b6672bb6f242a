//! Names and paths, and the numbers that stand for them.

use super::body::{Body, NAME_TABLE};
use hashbrown::HashMap;
use profscope_model::profile::Builder;

const UNKNOWN: [&str; 3] = ["???", "UnknownFile???", "UnknownFn???"];
/// Bounds a name that is made of other names, which could otherwise double with every line.
const LONGEST_NESTED_NAME: usize = 1 << 16;
/// Producers count ids up from 0 or 1. A larger one must not size an array.
const DENSE_IDS: u64 = 1 << 22;

/// What the `(7)` of `fn=(7)` stands for. A later definition replaces an earlier one.
#[derive(Default)]
pub(super) struct Aliases {
    dense: Vec<Option<u32>>,
    sparse: HashMap<u64, u32>,
}

impl Aliases {
    #[inline(always)]
    pub fn get(&self, id: u64) -> Option<u32> {
        if id < DENSE_IDS {
            *self.dense.get(id as usize)?
        } else {
            self.get_sparse(id)
        }
    }

    #[inline(never)]
    fn get_sparse(&self, id: u64) -> Option<u32> {
        self.sparse.get(&id).copied()
    }

    fn define(&mut self, id: u64, string: u32) {
        if id < DENSE_IDS {
            self.dense
                .resize(self.dense.len().max(id as usize + 1), None);
            self.dense[id as usize] = Some(string);
        } else {
            self.sparse.insert(id, string);
        }
    }
}

impl Body {
    /// `(7) text` defines an id and uses it, `(7)` uses it, and all else is literal.
    pub fn string(&mut self, table: usize, value: &str, out: &mut Builder) -> u32 {
        let intern = |text: &str, out: &mut Builder| match table {
            NAME_TABLE => out.name(text).0,
            _ => out.path(if UNKNOWN.contains(&text) { "" } else { text }).0,
        };
        let Some((id, text)) = split_id(value) else {
            return intern(value, out);
        };
        if text.is_empty() {
            return self.aliases[table].get(id).unwrap_or_else(|| {
                out.warn_incomplete("A name is used by its number but never defined, so it is shown as unknown. The file may be incomplete.");
                let unknown = if table == NAME_TABLE { out.name(&format!("??? ({id})")).0 } else { 0 };
                self.aliases[table].define(id, unknown);
                unknown
            });
        }
        let string = if table == NAME_TABLE && split_id(text).is_some() {
            intern(&self.expand(text, out), out)
        } else {
            intern(text, out)
        };
        if self.aliases[table].get(id).is_some_and(|old| old != string) {
            // An id was redefined, so the cached text of a record may stand for another function from here on.
            self.combiner.prefixes = Default::default();
        }
        self.aliases[table].define(id, string);
        string
    }

    /// `--compress-mangled=yes` writes a name with its callers as `(4)'(7)`.
    fn expand(&self, text: &str, out: &Builder) -> String {
        let mut name = String::new();
        for (index, piece) in text.split('\'').enumerate() {
            let id = split_id(piece)
                .filter(|(_, rest)| rest.is_empty() && name.len() < LONGEST_NESTED_NAME);
            let known = id.and_then(|(id, _)| self.aliases[NAME_TABLE].get(id));
            name.push_str(if index > 0 { "'" } else { "" });
            name.push_str(known.map_or(piece, |known| out.profile().names.get(known)));
        }
        name
    }
}

fn split_id(value: &str) -> Option<(u64, &str)> {
    let inside = value.strip_prefix('(')?;
    let (digits, rest) = inside.split_at(inside.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest.strip_prefix(')')?.trim_start()))
}
