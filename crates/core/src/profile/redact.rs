//! Changes texts only. Ids stay, so every number and all structure do too.

use super::{Profile, Strings};
use crate::names;
use hashbrown::HashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Redaction {
    /// Removes directories, the command line, process ids and skipped text.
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
        Self { level, pseudonyms: HashMap::new(), counts: HashMap::new() }
    }

    pub fn redact(&mut self, profile: &mut Profile) {
        profile.notes.facts.retain(|fact| !fact.private);
        profile.notes.skipped.clear();
        let kind = if profile.traits.snapshots { "Snapshot" } else { "Part" };
        for (index, part) in profile.parts.iter_mut().enumerate() {
            part.label = format!("{kind} {}", index + usize::from(!profile.traits.snapshots));
        }
        let has_suffixes = profile.traits.context_suffixes;
        if self.level == Redaction::Paths {
            profile.names = kept_apart(&profile.names, |name| without_process_ids(&names::without_directories(name)));
            profile.paths = kept_apart(&profile.paths, |path| without_process_ids(names::base_name(path)));
            return;
        }
        profile.names = profile.names.map(|name| self.function_pseudonym(name, has_suffixes));
        let mut kinds = vec!["file"; profile.paths.count()];
        for function in &profile.functions {
            kinds[function.object.index()] = "object";
            kinds[function.application.index()] = "object";
        }
        let mut kinds = kinds.into_iter().skip(1);
        profile.paths = profile.paths.map(|path| self.pseudonym(kinds.next().unwrap_or("file"), path));
    }

    fn pseudonym(&mut self, kind: &'static str, text: &str) -> String {
        let count = self.counts.entry(kind).or_default();
        let number = self.pseudonyms.entry((kind, text.into())).or_insert_with(|| {
            *count += 1;
            *count
        });
        format!("{kind}{number}")
    }

    /// Keeps what grouping and folding go by: the scope, and Valgrind's suffixes.
    fn function_pseudonym(&mut self, name: &str, has_suffixes: bool) -> String {
        let pieces = if has_suffixes { names::context_pieces(name).collect() } else { vec![name] };
        let piece = |(index, piece): (usize, &str)| match names::scope(&names::demangled(piece)) {
            _ if index > 0 && names::is_depth(piece) => piece.into(),
            Some(scope) => format!("{}::{}", self.pseudonym("scope", scope), self.pseudonym("function", piece)),
            None => self.pseudonym("function", piece),
        };
        pieces.into_iter().enumerate().map(piece).collect::<Vec<_>>().join("'")
    }
}

/// Texts that differed still differ, since an export tells functions apart by their texts.
fn kept_apart(strings: &Strings, change: impl Fn(&str) -> String) -> Strings {
    let mut uses = HashMap::new();
    strings.map(|text| {
        let changed = change(text);
        match *uses.entry(changed.clone()).and_modify(|count| *count += 1).or_insert(1u32) {
            1 => changed,
            count => format!("{changed} ({count})"),
        }
    })
}

/// OProfile and perf name generated code after its process.
pub fn without_process_ids(text: &str) -> String {
    ["tgid:", "perf-", "jitted-", "[JIT] tid "].iter().fold(text.into(), |text: String, marker| {
        let mut pieces = text.split(marker);
        let first = pieces.next().unwrap_or("").to_owned();
        pieces.fold(first, |joined, piece| {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            format!("{joined}{marker}{}{rest}", if rest.len() < piece.len() { "N" } else { "" })
        })
    })
}
