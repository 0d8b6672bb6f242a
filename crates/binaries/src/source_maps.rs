//! From a place in a bundled or minified script to the place that was written: <https://tc39.es/ecma426/>

use crate::companions::shared_parts;
use crate::{Companion, Companions, Kind};
use hashbrown::HashMap;
use profscope_model::profile::{Builder, Verdict};
use profscope_model::{Error, Result};
use sourcemap::{DecodedMap, SourceMap, Token};

/// V8 gives a function's position as that of its parameters. These are the texts that may stand between the name and
/// the parameters, as in `f = function(`.
const AFTER_NAME: [&str; 9] = [
    "",
    "=",
    ": ",
    " = ",
    "=async ",
    "=function",
    " = function",
    " = function ",
    "=async function",
];

/// Lines and columns count from 1.
pub(crate) struct Origin {
    /// `None` where the map does not tell.
    pub name: Option<String>,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// Finds each script's source map by name: `app.js.map` belongs to `app.js`.
pub(crate) struct SourceMaps<'a> {
    companions: &'a Companions,
    by_script: HashMap<String, Option<SourceMap>>,
}

impl<'a> SourceMaps<'a> {
    pub fn new(companions: &'a Companions) -> Self {
        Self {
            companions,
            by_script: HashMap::new(),
        }
    }

    fn of(&mut self, script: &str, out: &mut Builder) -> Option<&SourceMap> {
        let find = || {
            let wanted = format!("{}.map", script.split(['?', '#']).next()?);
            let likeness = |file: &&Companion| shared_parts(&wanted, &file.name);
            let file = self
                .companions
                .of_kind(Kind::SourceMap)
                .max_by_key(likeness)
                .filter(|file| likeness(file) > 0)?;
            let map = read(file);
            let refusal = map
                .as_ref()
                .err()
                .map(|error| Verdict::Refused(error.to_string()));
            out.note_companion(&file.name, refusal.unwrap_or(Verdict::MatchedByName));
            map.ok()
        };
        self.by_script
            .entry_ref(script)
            .or_insert_with(find)
            .as_ref()
    }

    /// The origin of the function that V8 calls `name` and places at this line and column. Both count from 1.
    pub fn function(
        &mut self,
        script: &str,
        name: &str,
        line: u32,
        column: u32,
        out: &mut Builder,
    ) -> Option<Origin> {
        let map = self.of(script, out)?;
        let (line, column) = (line.checked_sub(1)?, column.checked_sub(1)?);
        let token = token_at(map, line, column)?;
        Some(Origin {
            name: written_name(map, name, line, column),
            file: resolved(token.get_source()?, script),
            line: token.get_src_line().saturating_add(1),
            column: token.get_src_col().saturating_add(1),
        })
    }

    /// The origin of a script's line. V8 counts samples by line and not by column, so the origin is known only if the
    /// whole line comes from one original line.
    pub fn line(&mut self, script: &str, line: u32, out: &mut Builder) -> Option<Origin> {
        let map = self.of(script, out)?;
        let line = line.checked_sub(1)?;
        let last = token_at(map, line, u32::MAX)?;
        let earlier = |token: &Token| token_at(map, line, token.get_dst_col().checked_sub(1)?);
        let is_alike = |token: Token| {
            (token.get_src_id(), token.get_src_line()) == (last.get_src_id(), last.get_src_line())
        };
        std::iter::successors(Some(last), earlier)
            .all(is_alike)
            .then_some(Origin {
                name: None,
                file: resolved(last.get_source()?, script),
                line: last.get_src_line().saturating_add(1),
                column: 1,
            })
    }

    pub fn has_map(&mut self, script: &str, out: &mut Builder) -> bool {
        self.of(script, out).is_some()
    }
}

fn read(file: &Companion) -> Result<SourceMap> {
    let bytes = file.source.whole()?;
    let map = match sourcemap::decode_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes)) {
        Ok(DecodedMap::Regular(map)) => Ok(map),
        Ok(DecodedMap::Index(sections)) => sections.flatten(),
        Ok(DecodedMap::Hermes(map)) => Ok((*map).clone()),
        Err(error) => Err(error),
    };
    map.map_err(|error| Error::new(format!("This source map is damaged: {error}.")))
}

/// The token at or before this column, in this line only. `lookup_token` alone would fall back to an earlier line.
fn token_at(map: &SourceMap, line: u32, column: u32) -> Option<Token<'_>> {
    map.lookup_token(line, column)
        .filter(|token| token.get_dst_line() == line)
}

/// The map has names only for identifiers, so this looks for one exactly where `name` would stand.
fn written_name(map: &SourceMap, name: &str, line: u32, column: u32) -> Option<String> {
    if name.is_empty() || name.contains(['.', ' ']) {
        return None;
    }
    let length = name.encode_utf16().count() as u32;
    let nearest = AFTER_NAME.iter().find_map(|gap| {
        let start = column.checked_sub(length + gap.len() as u32)?;
        let token = token_at(map, line, start).filter(|token| token.get_dst_col() == start)?;
        let is_whole_name = token_at(map, line, start + length - 1)?.get_dst_col() == start;
        // Keywords such as `function` have tokens without names. So a token without a name is accepted only in `f(` or
        // `f=(`, where it must be the function's name, unchanged.
        (is_whole_name && (token.has_name() || gap.len() < 2)).then_some(token)
    });
    nearest?.get_name().map(String::from)
}

/// A source is named relative to the map, which lies beside the script.
fn resolved(source: &str, script: &str) -> String {
    if source.contains(':') || source.starts_with('/') {
        return source.into();
    }
    let separator = if script.contains('\\') { "\\" } else { "/" };
    let mut parts: Vec<_> = script.split(separator).collect();
    parts.pop();
    for part in source.split('/') {
        match part {
            "." => {}
            ".." if parts.last().is_some_and(|last| !["", ".."].contains(last)) => {
                parts.truncate(parts.len() - 1)
            }
            part => parts.push(part),
        }
    }
    parts.join(separator)
}
