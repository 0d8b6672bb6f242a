//! From the name that a file wrote to the short name of one function, without regard to its namesakes.

use crate::files::catalog::{Catalog, short_file};
use profscope_model::names::{self, ParsedName};
use profscope_model::profile::{FunctionId, PathId};
use profscope_protocol::ShortName;
use std::borrow::Cow;

/// A function's name, demangled and ready to be parsed.
pub(crate) struct WrittenName<'a> {
    text: Cow<'a, str>,
    /// The recursion level and callers that Valgrind appends, such as `'2'caller`. Empty when names are joined.
    pub(super) context: &'a str,
}

impl<'a> WrittenName<'a> {
    pub fn new(catalog: &'a Catalog, id: FunctionId, joins_names: bool) -> Self {
        let name = catalog.raw_name(id);
        let plain = if catalog.has_contexts() {
            names::without_context(name)
        } else {
            name
        };
        Self {
            text: if plain.contains('$') && !names::may_be_mangled(plain) {
                names::without_rust_escapes(plain)
            } else {
                names::demangled(plain)
            },
            context: if joins_names {
                ""
            } else {
                &name[plain.len()..]
            },
        }
    }

    /// Without Valgrind's levels and callers, whatever the lens says.
    pub fn joined(catalog: &'a Catalog, id: FunctionId) -> Self {
        Self::new(catalog, id, true)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn parsed(&self) -> ParsedName<'_> {
        ParsedName::new(&self.text)
    }
}

/// The short name of a function that has no namesake.
pub(super) fn plain_short_name(
    catalog: &Catalog,
    id: FunctionId,
    name: &ParsedName,
    context: &str,
    joins_names: bool,
) -> ShortName {
    let scope = name.innermost_scope().map(|at| name.scopes[at]);
    let mut detail = name.closure.clone();
    if name.is_anonymous() {
        detail += &place_of_anonymous(catalog, id, name, joins_names);
    } else if let Some(line) = name.line.filter(|_| !joins_names && catalog.names_lines()) {
        detail += &format!(":{line}");
    } else if name.own.name == "[unknown]" {
        // Each library has its own `[unknown]` function, and only the library's name tells them apart.
        let object = catalog.short_path(catalog.function(id).object);
        if !["", name.own.name].contains(&object) {
            detail += &format!(" {object}");
        }
    }
    // A recursion level such as `'2` is kept as it is. A caller is a full name, so it is cut down to its own name.
    for piece in names::context_pieces(context.strip_prefix('\'').unwrap_or_default())
        .filter(|piece| !piece.is_empty())
    {
        if names::is_depth(piece) {
            detail += &format!("'{piece}");
        } else {
            detail += &format!(" ← {}", ParsedName::new(&names::demangled(piece)).own.name);
        }
    }
    ShortName {
        scope: scope.map_or_else(String::new, |scope| [scope.name, scope.separator].concat()),
        name: short_address(name.own.name).into(),
        detail,
    }
}

/// Removes the zeros with which Valgrind pads an address to 16 digits.
fn short_address(name: &str) -> Cow<'_, str> {
    match name
        .strip_prefix("0x00")
        .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
    {
        Some(digits) => format!("0x{:0>1}", digits.trim_start_matches('0')).into(),
        None => name.into(),
    }
}

/// " file:line", or as much of it as is known.
fn place_of_anonymous(
    catalog: &Catalog,
    id: FunctionId,
    name: &ParsedName,
    joins_names: bool,
) -> String {
    let own_file = catalog.function(id).file;
    let (file, line) = match name.line {
        // A joined function stands for frames at many lines, so showing one of those lines would mislead.
        Some(_)
            if joins_names
                && catalog.names_lines()
                && names::without_sampled_line(catalog.raw_name(id)).is_some() =>
        {
            (own_file, None)
        }
        Some(line) => (own_file, Some(line)),
        None if !name.file.is_empty() => (own_file, None),
        None => catalog
            .first_line(id)
            .map_or((own_file, None), |first| (first.file, Some(first.line))),
    };
    let file = if name.file.is_empty() && file != PathId::UNKNOWN {
        catalog.path(file)
    } else {
        name.file
    };
    match (short_file(file), line) {
        ("", None) => String::new(),
        ("", Some(line)) => format!(" line {line}"),
        (file, None) => format!(" {file}"),
        (file, Some(line)) => format!(" {file}:{line}"),
    }
}
