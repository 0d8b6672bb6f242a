//! The parts of a function's name, in C++, Rust, Go, Java, PHP, Python, Ruby and JavaScript. The modules
//! `dotnet`, `apple` and `kotlin` add what is particular to C#, Swift, Objective-C and Kotlin.
//!
//! | Name | Innermost scope | Own name | Closure |
//! |---|---|---|---|
//! | `void std::vector<int>::push_back(int const&)` | `vector::` | `push_back` | |
//! | `<app::Row as core::fmt::Debug>::fmt::{{closure}}` | `Row::` | `fmt` | `::{closure}` |
//! | `net/http.(*conn).serve.func1` | `conn.` | `serve` | `.func1` |
//! | `Shop\Cart->add` | `Cart->` | `add` | |

use super::place::{placed, split_line};
use super::segments::{Segment, after_bracket, signature};
use super::{apple, dotnet, is_address, is_depth, is_rust_hash, stable};

/// The names that profilers give to anonymous functions.
const ANONYMOUS: [&str; 9] = [
    "(anonymous)",
    "(anonymous function)",
    "<anonymous>",
    "<lambda>",
    "<genexpr>",
    "<listcomp>",
    "<dictcomp>",
    "<setcomp>",
    "{closure}",
];

const FILE_BODIES: [&str; 3] = ["<module>", "<main>", "<top (required)>"];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ParsedName<'a> {
    pub return_type: &'a str,
    /// Outermost first.
    pub scopes: Vec<Segment<'a>>,
    /// The function's name without its scopes. For a closure within a named function, it is that function's name.
    pub own: Segment<'a>,
    /// What follows the own name for a closure, in short: `::{closure}`, `::{lambda#2}`, `.func1`.
    pub closure: String,
    pub parameters: &'a str,
    /// The Rust trait that the function belongs to, or what else tells it from its namesakes, as Swift's `specialized` does.
    pub implements: &'a str,
    /// What a compiler, linker or profiler appended: `.isra.0`, `@GLIBC_2.2.5`, `_[k]`.
    pub suffix: &'a str,
    /// A file that is written within the name; may be empty.
    pub file: &'a str,
    pub line: Option<u32>,
}

impl<'a> ParsedName<'a> {
    /// `name` must be demangled, and without Valgrind's suffixes. Text that fits no language becomes the own name as a
    /// whole.
    pub fn new(name: &'a str) -> Self {
        let mut parsed = Self::default();
        if name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            parsed.own.name = name;
            return parsed;
        }
        if let Some(parsed) = dotnet::parsed(name).or_else(|| apple::objective_c(name)) {
            return parsed;
        }
        let mut text = parsed.take_suffix(name);
        if let Some(placed) = placed(text) {
            text = placed.function;
            parsed.file = placed.file;
            parsed.line = placed.line;
        }
        text = parsed.take_ruby_block(text.strip_suffix(" [c function]").unwrap_or(text));
        text = parsed.take_swift_prefixes(text);
        let is_verbatim = is_address(text)
            || text.starts_with(['/', '.', '[', '-', '+'])
            || text.starts_with("RegExp:");
        match signature(text).filter(|_| !is_verbatim && !is_file_and_line(text)) {
            Some(signature) => {
                parsed.return_type = signature.return_type;
                parsed.parameters = signature.parameters;
                for segment in signature.segments {
                    parsed.push_scope(segment);
                }
                parsed.take_own_name();
                parsed.take_kotlin_lambda();
                parsed.join_swift_accessor(text);
            }
            None => parsed.own.name = text,
        }
        if parsed.own.name.is_empty() {
            return Self {
                own: Segment {
                    name,
                    ..Segment::default()
                },
                ..Self::default()
            };
        }
        parsed
    }

    /// The class or module to show before the own name.
    pub fn innermost_scope(&self) -> Option<usize> {
        self.scopes.iter().rposition(|scope| !is_filler(scope.name))
    }

    /// The class or namespace that the function is in, such as `std::vector` for `std::vector<int>::at`. Template
    /// arguments are left out, so all instances of a template are one class.
    pub fn class(&self) -> Option<String> {
        let (innermost, outer) = self.scopes[..=self.innermost_scope()?].split_last()?;
        let outer = outer.iter().flat_map(|scope| [scope.name, scope.separator]);
        Some(outer.chain([innermost.name]).collect())
    }

    /// Whether the function has no name of its own, so that only its file and line tell it from others.
    pub fn is_anonymous(&self) -> bool {
        let is_statement = !self.file.is_empty()
            && ["require", "include"].contains(&self.own.name.trim_end_matches("_once"));
        ANONYMOUS.contains(&self.own.name)
            || !self.closure.is_empty()
            || self.is_file_body()
            || is_statement
    }

    /// Whether it is the code at the top level of a script.
    fn is_file_body(&self) -> bool {
        FILE_BODIES.contains(&self.own.name) && self.closure.is_empty()
    }

    fn take_suffix(&mut self, name: &'a str) -> &'a str {
        let is_suffix = |&at: &usize| {
            let rest = &name[at..];
            let is_version = ["@@", "@GLIBC", "@CXXABI", "@plt"]
                .iter()
                .any(|start| rest.starts_with(start));
            is_version || stable::is_clone_suffix(rest) && !rest.contains(['(', '/', ':'])
        };
        // async-profiler and flamegraph.pl mark a frame as compiled, inlined or in the kernel.
        let mark = name
            .len()
            .checked_sub(4)
            .filter(|&at| matches!(name.as_bytes()[at..], [b'_', b'[', _, b']']));
        let clone = name.ends_with(']').then(|| name.find(" [clone ")).flatten();
        let symbol = memchr::memchr2_iter(b'.', b'@', name.as_bytes())
            .filter(|&at| at > 0)
            .find(is_suffix);
        let (name, suffix) = name.split_at(
            [mark, clone, symbol]
                .into_iter()
                .flatten()
                .min()
                .unwrap_or(name.len()),
        );
        self.suffix = suffix;
        name
    }

    /// `block in Shop#total` and `block (2 levels) in total` are closures within `total`.
    fn take_ruby_block(&mut self, text: &'a str) -> &'a str {
        match text
            .strip_prefix("block")
            .and_then(|rest| rest.split_once(" in "))
        {
            Some((levels, method)) if levels.is_empty() || levels.ends_with("levels)") => {
                self.closure = " {block}".into();
                method
            }
            _ => text,
        }
    }

    fn push_scope(&mut self, mut segment: Segment<'a>) {
        let name = segment.name;
        let inside = |open: char, close: char| name.strip_prefix(open)?.strip_suffix(close);
        let follows_path = self
            .scopes
            .last()
            .is_some_and(|before| before.separator == "::");
        if let Some(inner) = inside('<', '>').filter(|_| segment.separator == "::" || follows_path)
        {
            match self
                .scopes
                .last_mut()
                .filter(|_| !inner.starts_with("impl "))
            {
                Some(generic) => (generic.arguments, generic.separator) = (name, segment.separator),
                None => self.push_rust_type(inner),
            }
            return;
        }
        if let Some(receiver) = inside('(', ')').filter(|_| segment.separator == ".") {
            let receiver = receiver.trim_start_matches('*');
            (segment.name, segment.arguments) =
                receiver.split_at(receiver.find('[').unwrap_or(receiver.len()));
        }
        // perf-map-agent writes a Java class as `Lshop/Till;`.
        if let Some(class) = name.strip_suffix(';') {
            segment.name = class;
            let first = self.scopes.first_mut().unwrap_or(&mut segment);
            first.name = first.name.strip_prefix('L').unwrap_or(first.name);
        }
        self.scopes.push(segment);
    }

    /// Takes what stands within `<Type as Trait>`, `<impl Trait for Type>`, `<impl Type>` or `<Type>`.
    fn push_rust_type(&mut self, inner: &'a str) {
        let (own_type, implemented) = match inner.strip_prefix("impl ") {
            Some(inner) => {
                split_outside_brackets(inner, " for ").map_or((inner, ""), |(by, of)| (of, by))
            }
            None => split_outside_brackets(inner, " as ").unwrap_or((inner, "")),
        };
        self.implements = implemented;
        let own_type = own_type
            .trim_start_matches(['&', '*'])
            .trim_start_matches("mut ")
            .trim_start_matches("dyn ");
        let path_of = |text| {
            signature(text)
                .map(|signature| signature.segments)
                .filter(|path| path.len() > 1)
        };
        // A type without a path, such as `F` or `[T]`, says less than the trait, so the trait's path is used instead.
        let whole = vec![Segment {
            name: own_type,
            ..Segment::default()
        }];
        let path = path_of(own_type)
            .or_else(|| path_of(implemented))
            .unwrap_or(whole);
        // If a module comes before the brackets, keep only the type's name. Its own modules would repeat or contradict
        // that one.
        let skipped = if self.scopes.is_empty() {
            0
        } else {
            path.len() - 1
        };
        self.scopes
            .extend(path.into_iter().skip(skipped).map(|segment| Segment {
                separator: "::",
                ..segment
            }));
    }

    /// Moves the last of the scopes to the own name, past any closures.
    fn take_own_name(&mut self) {
        if self.scopes.len() > 1 {
            self.scopes
                .pop_if(|last| is_rust_hash(&format!("::{}", last.name)));
        }
        if let [.., _, lambda, call] = self.scopes[..]
            && closure_name(lambda.name, "::").is_some()
            && ["operator()", "_FUN", "__invoke"].contains(&call.name)
        {
            self.scopes.pop();
        }
        while let [.., before, last] = self.scopes[..]
            && let Some(closure) = closure_name(last.name, before.separator)
        {
            self.closure
                .insert_str(0, &format!("{}{closure}", before.separator));
            self.scopes.pop();
        }
        self.own = Segment {
            separator: "",
            ..self.scopes.pop().unwrap_or_default()
        };
        if let Some(place) = self
            .own
            .name
            .strip_prefix("{closure:")
            .and_then(|rest| rest.strip_suffix('}'))
        {
            (self.file, self.line) = split_line(place);
            self.own.name = "{closure}";
        }
        // Xdebug repeats the namespace between a class and its closure.
        if let Some(class) = self
            .scopes
            .iter()
            .position(|scope| scope.separator == "->" || scope.separator == "::")
            && self.own.name == "{closure}"
        {
            self.scopes.truncate(class + 1);
        }
        if let Some(shim) = self.own.name.find("{{").filter(|&at| at > 0) {
            (self.own.name, self.own.arguments) = self.own.name.split_at(shim);
        }
    }
}

/// A quick test that avoids parsing most names. It is true for every name for which [`ParsedName::is_anonymous`] is.
pub fn may_be_anonymous(name: &str) -> bool {
    let has = |word: &str| memchr::memmem::find(name.as_bytes(), word.as_bytes()).is_some();
    let has_closure = memchr::memchr3(b'{', b'$', b'.', name.as_bytes()).is_some()
        || has("lambda")
        || has("closure")
        || has("block");
    has_closure || name.starts_with(['(', '<']) || super::may_be_mangled(name)
}

/// Whether a scope says nothing about a function, as `(anonymous namespace)` does.
pub fn is_filler(scope: &str) -> bool {
    ["(anonymous namespace)", "<locals>", ""].contains(&scope)
        || is_address(scope)
        || is_depth(scope)
}

fn is_file_and_line(text: &str) -> bool {
    split_line(text).1.is_some() && !text.ends_with('}')
}

/// The short form of a segment that stands for a closure, given the separator before it.
fn closure_name(name: &str, separator: &str) -> Option<String> {
    let is_numbered = |stem: &str| name.strip_prefix(stem).is_some_and(is_depth);
    match separator {
        "." => ["func", "gowrap", "deferwrap", ""]
            .into_iter()
            .any(is_numbered)
            .then(|| name.into()),
        "::" if name == "{{closure}}" => Some("{closure}".into()),
        "::" if name.starts_with("{closure#") || name.starts_with("{async_") => Some(name.into()),
        "::" if name.starts_with("{lambda") => Some(format!(
            "{{lambda{}",
            name.rfind('#').map_or("}", |at| &name[at..])
        )),
        "::" if name.starts_with("'lambda") || is_numbered("$_") => Some("{lambda}".into()),
        _ => None,
    }
}

fn split_outside_brackets<'a>(text: &'a str, word: &str) -> Option<(&'a str, &'a str)> {
    let mut at = 0;
    while at < text.len() {
        match text.as_bytes()[at] {
            b'<' | b'(' | b'[' => at = after_bracket(text, at)?,
            b' ' if text[at..].starts_with(word) => {
                return Some((&text[..at], &text[at + word.len()..]));
            }
            _ => at += 1,
        }
    }
    None
}
