//! Splits a qualified name at its separators. One scanner serves all languages, since a profile does not say which
//! language a name is in, and may mix several.

/// The longest first, so that `operator<<<T>` is `<<` with the argument `T`.
const OPERATORS: [&str; 41] = [
    "<=>", "<<=", ">>=", "->*", "()", "[]", "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
    "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "\"\"", "<", ">", "=", "+", "-",
    "*", "/", "%", "&", "|", "^", "~", "!", ",", " ",
];

/// One step of a qualified name: `vector<int>` in `std::vector<int>::at`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Segment<'a> {
    pub name: &'a str,
    /// Template or generic arguments, with their brackets.
    pub arguments: &'a str,
    /// What joins it to the next segment: `::`, `.`, `->`, `\`, `/` or `#`.
    pub separator: &'a str,
}

#[derive(Debug, Default)]
pub(super) struct Signature<'a> {
    pub return_type: &'a str,
    /// Outermost first. There is at least one.
    pub segments: Vec<Segment<'a>>,
    /// From the opening bracket on, with qualifiers such as `const`.
    pub parameters: &'a str,
}

/// Whether a symbol character after this text belongs to an operator's name. The longest, such as `<<=`, have three.
fn is_within_operator(before: &str) -> bool {
    let signs = before
        .bytes()
        .rev()
        .take(2)
        .take_while(|byte| b"<>=".contains(byte))
        .count();
    before[..before.len() - signs].ends_with("operator")
}

/// The offset after the bracket that closes the one at `open`.
pub(super) fn after_bracket(text: &str, open: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let (opening, closing) = match bytes[open] {
        b'<' => (b'<', b'>'),
        b'(' => (b'(', b')'),
        b'[' => (b'[', b']'),
        _ => (b'{', b'}'),
    };
    let mut depth = 0usize;
    let mut at = open;
    while let Some(offset) = memchr::memchr3(opening, closing, b'(', &bytes[at..]) {
        let before = &text[..at + offset];
        let byte = bytes[at + offset];
        at += offset + 1;
        let is_operator = || byte == b'>' && before.ends_with('-') || is_within_operator(before);
        if byte != opening && byte != closing {
            // Within round brackets `<` and `>` may be comparisons.
            at = if opening == b'<' {
                after_bracket(text, at - 1)?
            } else {
                at
            };
        } else if opening == b'<' && before.len() > open && is_operator() {
            continue;
        } else if byte == opening {
            depth += 1;
        } else if depth <= 1 {
            return Some(at);
        } else {
            depth -= 1;
        }
    }
    None
}

/// Splits a name into return type, segments and parameters. Returns `None` if the text is not a qualified name: its
/// brackets do not match, or it is plain words.
pub(super) fn signature(text: &str) -> Option<Signature<'_>> {
    let mut found = Signature::default();
    let mut at = 0;
    loop {
        let start = at;
        let name_end = end_of_name(text, start)?;
        at = name_end;
        if text[at..].starts_with(" <") && text[start..].starts_with("operator") {
            at += 1;
        }
        let arguments_start = at;
        while text[at..].starts_with(['<', '[']) {
            at = after_bracket(text, at)?;
        }
        let mut segment = Segment {
            name: &text[start..name_end],
            arguments: &text[arguments_start..at],
            separator: "",
        };
        if text[at..].starts_with('(') {
            // A scope may follow: lambdas and local classes are named after the function that they are in.
            let rest = text[after_bracket(text, at)?..].trim_start_matches(" const");
            if rest.starts_with("::") || is_return_type(segment.name) {
                at = text.len() - rest.len();
            } else {
                found.parameters = &text[at..];
                at = text.len();
            }
        }
        let rest = &text[at..];
        if rest.starts_with(' ') {
            // Text before a space can only be a C++ return type, and the name after it must have parameters or a scope.
            if !rest.contains(['(', '<']) && !rest.contains("::")
                || rest.starts_with(" (") && !is_part_of_type(rest, segment)
            {
                return None;
            }
            found.return_type = &text[..at];
            at += 1;
            found.segments.clear();
            continue;
        }
        segment.separator = separator(rest);
        if segment.separator.is_empty() && !rest.is_empty() {
            // The `*` or `&` of a return type.
            let after_marks = rest.trim_start_matches(['*', '&']);
            if !after_marks.starts_with(' ') {
                return None;
            }
            at = text.len() - after_marks.len();
            found.return_type = &text[..at];
            at += 1;
            found.segments.clear();
            continue;
        }
        found.segments.push(segment);
        at += segment.separator.len();
        if at == text.len() {
            return Some(found)
                .filter(|_| segment.separator.is_empty() && !segment.name.is_empty());
        }
    }
}

fn is_return_type(name: &str) -> bool {
    name == "decltype"
}

/// Whether the brackets that follow a space belong to a C++ signature, and are no remark such as ` (inlined)`.
fn is_part_of_type(rest: &str, before: Segment) -> bool {
    rest.starts_with(" (anonymous namespace)") || is_return_type(before.name)
}

fn separator(rest: &str) -> &str {
    let length = match rest.as_bytes() {
        [b':', b':', ..] | [b'-', b'>', ..] => 2,
        [b'.' | b'\\' | b'/' | b'#' | b'`', ..] => 1,
        _ => 0,
    };
    &rest[..length]
}

fn end_of_name(text: &str, start: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    if let Some(rest) = text[start..].strip_prefix("operator")
        && let Some(symbol) = OPERATORS.iter().find(|symbol| rest.starts_with(**symbol))
    {
        // `operator new[]` and a conversion such as `operator std::string` reach to their parameters.
        let is_worded = *symbol == " " || *symbol == "\"\"";
        let length = if is_worded {
            rest.find('(').unwrap_or(rest.len())
        } else {
            symbol.len()
        };
        return Some(text.len() - rest.len() + length);
    }
    let mut at = start;
    while let Some(&byte) = bytes.get(at) {
        let next = bytes.get(at + 1).copied();
        at = match byte {
            b'{' => after_bracket(text, at)?,
            // Ruby's name for a class that has none: `#<Class:0x7f3c>`.
            b'#' if at == start && next == Some(b'<') => after_bracket(text, at + 1)?,
            b'<' | b'(' | b'[' if at == start => after_bracket(text, at)?,
            b'<' | b'(' | b'[' | b' ' | b'\\' | b'/' | b'`' => break,
            b'*' | b'&' if at > start => break,
            b':' if next == Some(b':') => break,
            b'-' if next == Some(b'>') => break,
            b'#' if at > start && next.is_some_and(|next| !next.is_ascii_digit()) => break,
            b'.' if next == Some(b'.') => at + 2,
            b'.' if at > start
                && next.is_some()
                && !is_in_host_name(text, at)
                && !is_version(text, start, at) =>
            {
                break;
            }
            _ => at + 1,
        };
    }
    Some(at)
}

/// The dots of a Go import path, as in `github.com/user/tool.Run`, separate nothing.
fn is_in_host_name(text: &str, dot: usize) -> bool {
    let mut rest = text[dot..]
        .bytes()
        .skip_while(|byte| byte.is_ascii_lowercase() || b".-0123456789".contains(byte));
    rest.next() == Some(b'/')
}

/// `python3.11` is one word, but Go numbers the closures within a closure: `run.func1.2`.
fn is_version(text: &str, start: usize, dot: usize) -> bool {
    text.as_bytes()[dot + 1].is_ascii_digit()
        && !text[start..].starts_with("func")
        && !text[dot..].starts_with(".0x")
}
