//! Changes texts only. Ids stay, so every number and all structure do too.

use super::{Profile, Strings};
use crate::names;
use hashbrown::HashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Redaction {
    /// Removes directories, the queries of addresses, command lines, process ids and skipped text.
    Paths,
    /// Also replaces the names of functions, files and objects by pseudonyms.
    Names,
}

/// One redactor gives a name the same pseudonym in every profile that it sees.
pub struct Redactor {
    level: Redaction,
    pseudonyms: HashMap<(&'static str, String), usize>,
    counts: HashMap<&'static str, usize>,
}

impl Redactor {
    pub fn new(level: Redaction) -> Self {
        Self {
            level,
            pseudonyms: HashMap::new(),
            counts: HashMap::new(),
        }
    }

    pub fn redact(&mut self, profile: &mut Profile) {
        profile.notes.facts.retain(|fact| !fact.private);
        profile.notes.skipped.clear();
        let kind = if profile.capabilities.snapshots {
            "Snapshot"
        } else {
            "Part"
        };
        for (index, part) in profile.parts.iter_mut().enumerate() {
            part.label = format!(
                "{kind} {}",
                index + usize::from(!profile.capabilities.snapshots)
            );
        }
        let has_suffixes = profile.capabilities.context_suffixes;
        if self.level == Redaction::Paths {
            profile.names = map_keeping_distinct(&profile.names, names::name_without_private_parts);
            profile.paths = map_keeping_distinct(&profile.paths, names::path_without_private_parts);
            return;
        }
        profile.names = profile
            .names
            .map(|name| self.function_pseudonym(name, has_suffixes));
        let mut kinds = vec!["file"; profile.paths.count()];
        for function in &profile.functions {
            kinds[function.object.index()] = "object";
            kinds[function.application.index()] = "object";
        }
        let mut kinds = kinds.into_iter().skip(1);
        profile.paths = profile
            .paths
            .map(|path| self.pseudonym(kinds.next().unwrap_or("file"), path));
    }

    fn pseudonym(&mut self, kind: &'static str, text: &str) -> String {
        let count = self.counts.entry(kind).or_default();
        let number = self
            .pseudonyms
            .entry((kind, text.into()))
            .or_insert_with(|| {
                *count += 1;
                *count
            });
        format!("{kind}{number}")
    }

    /// Keeps what grouping and folding go by: the scope, and Valgrind's suffixes.
    fn function_pseudonym(&mut self, name: &str, has_suffixes: bool) -> String {
        let pieces = if has_suffixes {
            names::context_pieces(name).collect()
        } else {
            vec![name]
        };
        let piece = |(index, piece): (usize, &str)| match names::scope(&names::demangled(piece)) {
            _ if index > 0 && names::is_depth(piece) => piece.into(),
            Some(scope) => {
                // All instances of a template are one class.
                let class = self.pseudonym("scope", &names::without_templates(scope));
                format!("{class}::{}", self.pseudonym("function", piece))
            }
            None => self.pseudonym("function", piece),
        };
        pieces
            .into_iter()
            .enumerate()
            .map(piece)
            .collect::<Vec<_>>()
            .join("'")
    }
}

/// Texts that differed still differ, since an export tells functions apart by their texts.
fn map_keeping_distinct(strings: &Strings, change: impl Fn(&str) -> String) -> Strings {
    let mut uses = HashMap::new();
    strings.map(|text| {
        let changed = change(text);
        match *uses
            .entry(changed.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1u32)
        {
            1 => changed,
            count => format!("{changed} ({count})"),
        }
    })
}
