//! What can be read from the text of a name or a path.

mod apple;
mod brief;
mod dotnet;
mod entry;
mod half_demangled;
mod kotlin;
mod overhead;
mod package;
mod parse;
mod place;
mod private;
mod provenance;
mod pseudo;
mod scripts;
mod segments;
mod stable;
mod waiting;
mod work;

pub use brief::demangled_briefly;
pub use dotnet::{assembly_of, position_in_class};
pub(crate) use entry::is_entry_point;
pub use entry::may_start_thread;
pub use half_demangled::without_rust_escapes;
pub use overhead::{COLLECTOR, Overhead, is_collector_frame};
pub use package::{Package, PackageKind};
pub use parse::{ParsedName, is_filler, may_be_anonymous};
pub use place::{PlacedName, sampled_line, without_sampled_line};
pub use private::{name_without_private_parts, path_without_private_parts, without_process_ids};
pub use provenance::{FileClues, Language, is_installed_object, is_of_jdk};
pub use pseudo::names_thread_or_process;
pub(crate) use pseudo::{
    Heading, ProcessName, ThreadName, is_allocator, is_group_of_threads, labels_own_time,
};
pub use scripts::{anonymous_function, path_of_url};
pub use segments::Segment;
pub use stable::{library_stem, stable_name, without_line_numbers};
pub use waiting::WaitClue;
pub use work::Work;

use std::borrow::Cow;
use std::fmt::{self, Write};

/// The most bytes that a demangled name may have. Substitutions let a short mangled name expand to an enormous one.
const LONGEST_DEMANGLED: usize = 1 << 14;

pub fn base_name(path: &str) -> &str {
    let path = path.trim_end_matches(['/', '\\']);
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Whether `text` contains `needle`, ignoring case. `needle` must be in lower case.
pub fn contains_ignoring_case(text: &str, needle: &str) -> bool {
    let Some(&first) = needle.as_bytes().first().filter(|_| needle.is_ascii()) else {
        return text.to_lowercase().contains(needle);
    };
    let is_at = |at: usize| {
        text.as_bytes()
            .get(at..at + needle.len())
            .is_some_and(|found| found.eq_ignore_ascii_case(needle.as_bytes()))
    };
    memchr::memchr2_iter(first, first.to_ascii_uppercase(), text.as_bytes()).any(is_at)
}

pub fn may_be_mangled(name: &str) -> bool {
    // Darwin adds an underscore.
    matches!(
        name.as_bytes(),
        [b'_', b'Z' | b'R', ..] | [b'_', b'_', b'Z' | b'R', ..]
    )
}

/// The readable form of a C++ or Rust symbol. Other names, and a symbol's version or suffix, stay as they are.
pub fn demangled(name: &str) -> Cow<'_, str> {
    if may_be_mangled(name) {
        demangled_symbol(name, write_whole_cpp)
    } else {
        name.into()
    }
}

fn demangled_symbol(name: &str, write_cpp: fn(&str, &mut Bounded) -> Option<()>) -> Cow<'_, str> {
    let symbol = if name.starts_with("__") {
        &name[1..]
    } else {
        name
    };
    let (symbol, suffix) = symbol.split_at(symbol.find(['@', '\'', ' ']).unwrap_or(symbol.len()));
    let mut text = Bounded(String::new());
    // Try Rust first, because its older symbols are valid C++ symbols too.
    let is_done = match rustc_demangle::try_demangle(symbol) {
        Ok(rust) => write!(text, "{rust:#}").is_ok(),
        Err(_) => write_cpp(symbol, &mut text).is_some(),
    };
    if is_done {
        (text.0 + suffix).into()
    } else {
        name.into()
    }
}

fn write_whole_cpp(symbol: &str, text: &mut Bounded) -> Option<()> {
    let parsed = cpp_demangle::Symbol::new(symbol.as_bytes()).ok()?;
    parsed.structured_demangle(text, &Default::default()).ok()
}

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST_DEMANGLED {
            Err(fmt::Error)
        } else {
            Ok(())
        }
    }
}

/// Each character of a name with its offset and the number of brackets around it. A bracket counts as outside its own
/// pair, and those of `operator<<` or `->` do not count.
fn nesting(name: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let mut depth = 0usize;
    let mut in_operator = false;
    name.char_indices().map(move |(at, c)| {
        in_operator = "<>=-".contains(c) && (in_operator || name[..at].ends_with("operator"));
        let is_arrow = c == '>' && name[..at].ends_with('-');
        match c {
            _ if in_operator || is_arrow => (at, c, depth),
            '<' | '(' | '[' | '{' => {
                depth += 1;
                (at, c, depth - 1)
            }
            '>' | ')' | ']' | '}' => {
                depth = depth.saturating_sub(1);
                (at, c, depth)
            }
            _ => (at, c, depth),
        }
    })
}

/// Writes `<…>` for template arguments. A bracket that no name precedes, as in `<T as Trait>` or `<lambda>`, stays.
pub fn without_templates(name: &str) -> Cow<'_, str> {
    if !name.contains('<') {
        return name.into();
    }
    let mut short = String::new();
    let mut hidden_below = None;
    let mut characters = nesting(name).peekable();
    while let Some((_, c, depth)) = characters.next() {
        if hidden_below.is_some_and(|outside| depth > outside) {
            continue;
        }
        hidden_below = None;
        let opens = c == '<' && characters.peek().is_some_and(|next| next.2 > depth);
        let follows_name = short.ends_with(|c: char| c.is_alphanumeric() || c == '_');
        short.push(c);
        if opens && follows_name {
            short.push('…');
            hidden_below = Some(depth);
        }
    }
    // Unbalanced brackets are not a template.
    if hidden_below.is_some() {
        name.into()
    } else {
        short.into()
    }
}

fn is_rust_hash(text: &str) -> bool {
    text.strip_prefix("::h")
        .is_some_and(|hash| hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Splits Valgrind's `name'2'caller'caller`. An apostrophe within brackets is a Rust lifetime.
pub fn context_pieces(name: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let name_to_scan = if name.contains('\'') { name } else { "" };
    let ends = nesting(name_to_scan)
        .filter(|&(at, c, depth)| c == '\'' && depth == 0 && at > 0)
        .map(|(at, ..)| at);
    ends.chain([name.len()])
        .map(move |end| &name[std::mem::replace(&mut start, end + 1)..end])
}

pub fn is_depth(piece: &str) -> bool {
    !piece.is_empty() && piece.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether Valgrind's suffix says that this is a function called from within itself.
pub fn is_recursion_level(name: &str) -> bool {
    let is_before_digit = |at: usize| name.as_bytes().get(at + 1).is_some_and(u8::is_ascii_digit);
    let may_be = memchr::memchr_iter(b'\'', name.as_bytes()).any(is_before_digit);
    may_be && context_pieces(name).nth(1).is_some_and(is_depth)
}

pub fn without_context(name: &str) -> &str {
    let Some(first) = memchr::memchr(b'\'', name.as_bytes()) else {
        return name;
    };
    // The first apostrophe nearly always starts the suffix. Brackets need counting only if it may belong to a Rust
    // lifetime or a character literal.
    let may_be_within = first == 0 || name[..first].ends_with(|c: char| "<([{&,:+ ".contains(c));
    if may_be_within {
        context_pieces(name).next().unwrap_or(name)
    } else {
        &name[..first]
    }
}

/// Whether all that is known of some code is its address.
pub fn is_address(name: &str) -> bool {
    name.strip_prefix("0x")
        .is_some_and(|digits| digits.starts_with(|c: char| c.is_ascii_hexdigit()))
}

/// Cuts each path within a name down to its last part: `require::/srv/app/lib.php` becomes `require::lib.php`.
pub fn without_directories(name: &str) -> Cow<'_, str> {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    const BOUNDS: [char; 12] = ['(', ')', '{', '}', '<', '>', '[', ']', '\'', '"', '=', ':'];
    if !name.contains(SEPARATORS) {
        return name.into();
    }
    let mut short = String::new();
    let mut pieces = name.split_inclusive(BOUNDS).peekable();
    while let Some(piece) = pieces.next() {
        let (Some(first), Some(last)) = (piece.find(SEPARATORS), piece.rfind(SEPARATORS)) else {
            short.push_str(piece);
            continue;
        };
        let start = piece[..first]
            .rfind([' ', '@'])
            .map_or(0, |before| before + 1);
        let base = piece[last + 1..].trim_end_matches(BOUNDS);
        let is_rooted = ["", ".", "..", "~"].contains(&&piece[start..first]);
        let has_line = piece.ends_with(':')
            && pieces
                .peek()
                .is_some_and(|next| next.starts_with(|c: char| c.is_ascii_digit()));
        let is_script = [".php", ".py", ".js", ".rb"]
            .iter()
            .any(|ending| base.ends_with(ending));
        let is_path = (is_rooted || has_line || is_script)
            && (first < last || base.starts_with(|c: char| c.is_alphanumeric()));
        short.extend(if is_path {
            [&piece[..start], &piece[last + 1..]]
        } else {
            [piece, ""]
        });
    }
    short.into()
}

/// With `unfoldall`, perf-map-agent writes a Java method and those inlined into it as one name: `La;::run->Lb;::get`.
/// This gives the methods of such a name, the innermost first.
pub fn inlined_java_methods(name: &str) -> Option<impl Iterator<Item = &str>> {
    (name.starts_with('L') && name.contains("->L")).then(|| name.rsplit("->"))
}

/// What the names of a pool's threads have in common: `worker-` for `worker-3`.
pub fn pool_name(thread: &str) -> &str {
    thread.trim_end_matches(|letter: char| letter.is_ascii_digit())
}
