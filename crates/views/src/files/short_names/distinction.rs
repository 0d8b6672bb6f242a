//! Tells apart functions whose short names read alike.
//!
//! Each of the things that a short name leaves out is a facet, and a facet is a row of words. Namesakes are compared
//! facet by facet, and all get the first word in which any of them differ. Those that are still alike go on to the next.

use crate::base::numbers::clipped;
use profscope_model::names::{self, ParsedName, is_filler};
use profscope_model::profile::FunctionId;
use profscope_protocol::ShortName;

const LONGEST_WORD_CHARS: usize = 28;

pub(super) struct Namesake<'a> {
    pub id: FunctionId,
    pub name: ParsedName<'a>,
    pub context: &'a str,
    pub tier: &'a str,
    pub file: &'a str,
    pub object: &'a str,
    pub application: &'a str,
    pub line: u32,
    pub address: Option<u64>,
    pub label: ShortName,
}

#[derive(Clone, Copy, PartialEq)]
enum Facet {
    OuterScopes,
    ScopeArguments,
    OwnArguments,
    Parameters,
    /// Qualifiers such as `const`, the Rust trait, what the compiler appended, and the tier of a JIT compiler.
    Marks,
    File,
    Object,
    Line,
    Address,
    /// Nothing that can be put in a few words differs, so they are numbered.
    Number,
}

/// The facets in the order in which they are tried: the most helpful to a reader first.
const FACETS: [Facet; 10] = [
    Facet::OuterScopes,
    Facet::ScopeArguments,
    Facet::Parameters,
    Facet::OwnArguments,
    Facet::Marks,
    Facet::File,
    Facet::Object,
    Facet::Line,
    Facet::Address,
    Facet::Number,
];

/// The words of one facet, and the indices of those that are to be shown.
#[derive(Default)]
struct Words {
    all: Vec<String>,
    shown: Vec<usize>,
}

/// The tier of V8's compilers that a name from perf stands for: the `*` in `JS:*parse a.js:1:9` means optimised. Empty
/// for any other name.
pub(super) fn tier(name: &str) -> &'static str {
    let code = name
        .split_once(':')
        .filter(|(kind, _)| kind.chars().all(char::is_alphabetic));
    match code.and_then(|(_, code)| code.chars().next()) {
        Some('~') => "(interpreted)",
        Some('^') => "(baseline)",
        Some('+') => "(partly optimised)",
        Some('*') => "(optimised)",
        _ => "",
    }
}

pub(super) fn tell_apart(mut namesakes: Vec<Namesake>) -> Vec<Namesake> {
    if namesakes.len() == 1 {
        return namesakes;
    }
    namesakes.sort_by_key(|namesake| namesake.id);
    let mut ties = vec![(0..namesakes.len()).collect::<Vec<_>>()];
    for facet in FACETS {
        let mut words: Vec<Words> = namesakes.iter().map(|_| Words::default()).collect();
        for tie in &ties {
            for (number, &at) in tie.iter().enumerate() {
                words[at].all = namesakes[at].words(facet, number);
            }
        }
        ties = split(ties, &mut words);
        for (namesake, words) in namesakes
            .iter_mut()
            .zip(words)
            .filter(|(_, words)| !words.shown.is_empty())
        {
            namesake.show(facet, &words);
        }
    }
    namesakes
}

/// A tie is a set of namesakes that still read alike. This splits each tie at the first word that differs, marks that
/// word as shown, and returns the ties that no word splits.
fn split(mut waiting: Vec<Vec<usize>>, words: &mut [Words]) -> Vec<Vec<usize>> {
    let mut remaining = Vec::new();
    while let Some(mut tie) = waiting.pop() {
        let longest = tie.iter().map(|&at| words[at].all.len()).max().unwrap_or(0);
        let differs = |&place: &usize| {
            tie.iter()
                .any(|&at| words[at].all.get(place) != words[tie[0]].all.get(place))
        };
        let Some(place) = (0..longest).find(differs) else {
            remaining.push(tie);
            continue;
        };
        for &at in tie.iter() {
            words[at].shown.push(place);
        }
        tie.sort_by_key(|&at| words[at].all.get(place));
        let alike = tie.chunk_by(|&a, &b| words[a].all.get(place) == words[b].all.get(place));
        waiting.extend(alike.filter(|tie| tie.len() > 1).map(<[usize]>::to_vec));
    }
    remaining
}

/// The types within brackets, without their namespaces: `vector`, `char const*`.
fn type_words(text: &str) -> impl Iterator<Item = String> {
    let pieces = text
        .split(['<', '>', '(', ')', '[', ']', ','])
        .map(str::trim)
        .filter(|piece| !piece.is_empty());
    pieces.map(|piece| {
        // .NET writes `value class System.Span`1`.
        let piece = piece
            .trim_start_matches("value ")
            .trim_start_matches("class ");
        let piece = piece.split_once('`').map_or(piece, |(name, _)| name);
        let words: Vec<_> = piece.split(' ').map(without_namespace).collect();
        clipped(&words.join(" "), LONGEST_WORD_CHARS)
    })
}

fn without_namespace(word: &str) -> &str {
    let last = word.rsplit([':', '.']).next();
    last.filter(|last| !last.is_empty()).unwrap_or(word)
}

impl Namesake<'_> {
    /// The scopes outside the one that is shown anyway, innermost first, each with its separator.
    fn outer_scopes(&self) -> impl Iterator<Item = String> {
        let outer = self.name.scopes[..self.name.innermost_scope().unwrap_or(0)]
            .iter()
            .rev();
        outer
            .filter(|scope| !is_filler(scope.name))
            .map(|scope| [scope.name, scope.separator].concat())
    }

    /// The words of one facet of this function. `number` is its index among the namesakes that it is still tied with.
    fn words(&self, facet: Facet, number: usize) -> Vec<String> {
        let name = &self.name;
        let (parameters, qualifiers) = name.parameters.rsplit_once(')').unwrap_or_default();
        let from_end = |path: &str| {
            path.rsplit(['/', '\\'])
                .filter(|step| !step.is_empty())
                .map(String::from)
                .collect()
        };
        match facet {
            Facet::OuterScopes => self.outer_scopes().collect(),
            Facet::ScopeArguments => name
                .scopes
                .iter()
                .rev()
                .flat_map(|scope| type_words(scope.arguments))
                .collect(),
            Facet::OwnArguments => type_words(name.own.arguments).collect(),
            Facet::Parameters => type_words(parameters).collect(),
            Facet::Marks => {
                let marks = [qualifiers.trim(), name.suffix.trim(), self.tier]
                    .map(String::from)
                    .into_iter();
                marks
                    .chain(type_words(name.implements))
                    .chain(type_words(self.context))
                    .collect()
            }
            Facet::File if name.file.is_empty() => from_end(self.file),
            Facet::File => from_end(name.file),
            Facet::Object => [self.object, self.application]
                .map(|path| names::base_name(path).into())
                .into(),
            Facet::Line => Vec::from_iter((self.line > 0).then(|| format!("line {}", self.line))),
            Facet::Address => self
                .address
                .map(|address| format!("{address:#x}"))
                .into_iter()
                .collect(),
            Facet::Number => vec![format!("#{}", number + 1)],
        }
    }

    fn show(&mut self, facet: Facet, words: &Words) {
        let (label, last) = (&mut self.label, words.shown.last().copied().unwrap_or(0));
        let shown = words
            .shown
            .iter()
            .filter_map(|&place| words.all.get(place))
            .filter(|word| !word.is_empty());
        match facet {
            Facet::OuterScopes => words
                .all
                .iter()
                .take(last + 1)
                .for_each(|scope| label.scope.insert_str(0, scope)),
            Facet::ScopeArguments | Facet::OwnArguments if words.all.is_empty() => {}
            Facet::ScopeArguments => {
                let separator = self
                    .name
                    .innermost_scope()
                    .map_or("", |at| self.name.scopes[at].separator);
                label.scope.insert_str(
                    label.scope.len() - separator.len(),
                    &format!("<{}>", excerpt(words)),
                );
            }
            Facet::OwnArguments => label.detail.insert_str(0, &format!("<{}>", excerpt(words))),
            Facet::Parameters if self.name.parameters.is_empty() => {}
            Facet::Parameters => label.detail.insert_str(0, &format!("({})", excerpt(words))),
            Facet::File => {
                // A folder alone would not read as a place, so the file's name always follows.
                let folders = words
                    .shown
                    .iter()
                    .rev()
                    .filter(|&&place| place > 0)
                    .filter_map(|&place| words.all.get(place));
                let steps: Vec<_> = folders
                    .chain(words.all.first())
                    .map(String::as_str)
                    .collect();
                // An anonymous function already shows its file's name.
                let shown_file = words.all.first().map(|file| format!(" {file}"));
                if let Some(rest) = shown_file.and_then(|file| label.detail.strip_suffix(&file)) {
                    label.detail.truncate(rest.len());
                }
                label.detail += &if steps.is_empty() {
                    String::new()
                } else {
                    format!(" {}", steps.join("/"))
                };
            }
            Facet::Marks | Facet::Object | Facet::Line | Facet::Address | Facet::Number => {
                for word in shown {
                    label.detail += if word.starts_with(['.', '@', '_']) && facet == Facet::Marks {
                        ""
                    } else {
                        " "
                    };
                    label.detail += word;
                }
            }
        }
    }
}

/// The shown words, with `…` for those before, between and after them.
fn excerpt(words: &Words) -> String {
    let mut text = String::new();
    for (place, word) in words.all.iter().enumerate() {
        if words.shown.contains(&place) {
            text += if text.is_empty() || text.ends_with('…') {
                ""
            } else {
                ", "
            };
            text += word;
        } else if !text.ends_with('…') {
            text.push('…');
        }
    }
    text
}
