//! Names that carry a file and a line, as the profilers of scripting languages write them.

/// A name, split into the function and the place that is written within it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PlacedName<'a> {
    pub function: &'a str,
    pub file: &'a str,
    pub line: Option<u32>,
}

/// py-spy writes `parse (json/decoder.py:12)`, rbspy `parse - lib/json.rb:12`, and Python's own sampler
/// `decoder.py:parse:12`. The line is the one that was running, so one function has as many names as it has sampled
/// lines.
pub fn sampled_line(name: &str) -> Option<PlacedName<'_>> {
    function_first(name).or_else(|| file_first(name))
}

fn is_python_file(file: &str) -> bool {
    file.ends_with(".py") || file.starts_with('<') && file.ends_with('>')
}

/// `file:function:line`, which Austin writes too, or `file:function` once the lines are joined.
fn file_first(name: &str) -> Option<PlacedName<'_>> {
    let (rest, last) = name.rsplit_once(':')?;
    // An instruction that belongs to no line has 0 or -1.
    let number = last.parse::<i32>().ok();
    let (file, function) = match number {
        Some(_) => rest.rsplit_once(':')?,
        None => (rest, last),
    };
    let is_made_of = |text: &str, signs: &str| {
        !text.is_empty()
            && text
                .chars()
                .all(|c| c.is_alphanumeric() || signs.contains(c))
    };
    // A script without a file extension is recognised only if a line number follows. Its function may then contain a
    // dot only after a class name (`Cart.add`), which rules out `main:a.php:3`.
    let is_script = number.is_some()
        && is_made_of(file, "_-")
        && (!function.contains('.') || function.starts_with(char::is_uppercase));
    let is_function =
        is_made_of(function, "_.<>") && !function.starts_with(|c: char| c.is_ascii_digit());
    ((is_python_file(file) || is_script) && is_function).then_some(PlacedName {
        function,
        file,
        line: number.map(|line| line.max(0).unsigned_abs()),
    })
}

fn function_first(name: &str) -> Option<PlacedName<'_>> {
    let (function, place) = match name
        .strip_suffix(')')
        .and_then(|open| open.split_once(" ("))
    {
        Some((function, place)) if !function.contains(" - ") && !function.ends_with(" -") => {
            (function, place)
        }
        _ => name.split_once(" - ")?,
    };
    let (file, line) = split_line(place);
    let is_ruby = file.ends_with(".rb") || function.ends_with("[c function]");
    // Scripts without a file extension, and native frames, are recognised only if they have a line number.
    let is_script = name.ends_with(')')
        && !function.contains(' ')
        && file.starts_with(char::is_alphabetic)
        && !file.contains([' ', ':']);
    let is_file = is_python_file(file)
        || is_ruby
        || line.is_some() && (file.contains(['.', '/']) || is_script || file == "unknown");
    (is_file && !function.is_empty()).then_some(PlacedName {
        function,
        file,
        line,
    })
}

/// The name of a [`sampled_line`] without the line: what all lines of the function have in common.
/// Python's lambdas and comprehensions keep their line, since nothing else tells those of one file apart.
pub fn without_sampled_line(name: &str) -> Option<String> {
    const EXPRESSIONS: [&str; 5] = [
        "<lambda>",
        "<listcomp>",
        "<dictcomp>",
        "<setcomp>",
        "<genexpr>",
    ];
    let is_expression = |function: &str| {
        EXPRESSIONS
            .iter()
            .any(|expression| function.ends_with(expression))
    };
    let placed = sampled_line(name)
        .filter(|placed| placed.line.is_some() && !is_expression(placed.function))?;
    let function = placed.function;
    let file = placed.file;
    Some(if function_first(name).is_none() {
        format!("{file}:{function}")
    } else if name.ends_with(')') {
        format!("{function} ({file})")
    } else {
        format!("{function} - {file}")
    })
}

/// Any of the usual ways to write a place within a name.
pub(super) fn placed(name: &str) -> Option<PlacedName<'_>> {
    if let Some(position) = name
        .strip_prefix("(anonymous ")
        .and_then(|rest| rest.strip_suffix(')'))
    {
        let line = position.split(':').next()?.parse().ok()?;
        return Some(PlacedName {
            function: "(anonymous)",
            file: "",
            line: Some(line),
        });
    }
    // Python under perf: `py::parse:/usr/lib/python3.12/json/decoder.py`.
    if let Some((function, file)) = name
        .strip_prefix("py::")
        .and_then(|rest| rest.split_once(':'))
    {
        return Some(PlacedName {
            function,
            file,
            line: None,
        });
    }
    for statement in ["require::", "require_once::", "include::", "include_once::"] {
        if let Some(file) = name
            .strip_prefix(statement)
            .filter(|file| file.contains('.'))
        {
            return Some(PlacedName {
                function: statement.trim_end_matches(':'),
                file,
                line: None,
            });
        }
    }
    if name.contains(".py:")
        && let Some(placed) = file_first(without_copy_number(name))
    {
        return Some(placed);
    }
    // Most names end in their parameters, and need no search.
    let end = name.strip_suffix(')').unwrap_or(name);
    if !end.ends_with(|c: char| c.is_ascii_digit() || c == '>')
        && ![".py", ".rb", "unknown"]
            .iter()
            .any(|ending| end.ends_with(ending))
    {
        return None;
    }
    let name = without_copy_number(name);
    sampled_line(name).or_else(|| followed_by_place(name))
}

/// Strips the ` (2)` that redaction appends to the second of two names that it has made equal.
fn without_copy_number(name: &str) -> &str {
    let split = name
        .strip_suffix(')')
        .and_then(|open| open.rsplit_once(" ("));
    split
        .filter(|(_, number)| number.parse::<u32>().is_ok())
        .map_or(name, |(name, _)| name)
}

/// V8 under perf writes `JS:*parse /app/json.js:12:5`, where the sign is the compiler's tier.
fn followed_by_place(name: &str) -> Option<PlacedName<'_>> {
    const V8_KINDS: [&str; 6] = [
        "JS:",
        "LazyCompile:",
        "Function:",
        "InterpretedFunction:",
        "Script:",
        "Eval:",
    ];
    let (function, place) = name.rsplit_once(' ')?;
    let (file, line) = split_line(place);
    if line.is_none() || !file.contains(['.', '/']) {
        return None;
    }
    let function = match V8_KINDS.iter().find_map(|kind| function.strip_prefix(kind)) {
        Some(function) => function.trim_start_matches(['*', '~', '^', '+']),
        None => function,
    };
    Some(PlacedName {
        function: if function.is_empty() {
            "(anonymous)"
        } else {
            function
        },
        file,
        line,
    })
}

/// Takes `file`, `file:line`, `file:line:column` or `file:first-last`.
pub(super) fn split_line(place: &str) -> (&str, Option<u32>) {
    let split = |place| -> Option<(&str, u32)> {
        let (file, lines) = str::rsplit_once(place, ':')?;
        Some((file, lines.split('-').next()?.parse().ok()?))
    };
    match split(place) {
        Some((rest, last)) => {
            split(rest).map_or((rest, Some(last)), |(file, line)| (file, Some(line)))
        }
        None => (place, None),
    }
}
