//! The kinds of work that programs often repeat without need, known by the words in a library function's name.

use super::parse::ParsedName;

const DATABASE_WORDS: [&str; 14] = [
    "connection",
    "statement",
    "sql",
    "sqlite",
    "mysql",
    "mysqli",
    "pg",
    "postgres",
    "psycopg",
    "pdo",
    "jdbc",
    "db",
    "database",
    "cursor",
];
const NETWORK_WORDS: [&str; 9] = [
    "socket",
    "net",
    "tcp",
    "tls",
    "ssl",
    "http",
    "https",
    "curl",
    "connection",
];
/// The functions through which Python, Node.js, PHP, Ruby and Java load code.
const LOADERS: [&str; 11] = [
    "<module>",
    "_find_and_load",
    "_handle_fromlist",
    "import_module",
    "__import__",
    "require",
    "require_once",
    "include",
    "include_once",
    "_load",
    "loadClass",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// Loading a module. All that happens within it is done once, whatever its name.
    Import,
    /// Compiling a pattern, a schema or a template.
    Compile,
    Connect,
    Query,
    DeepCopy,
    Construct,
}

/// The words of a name or a path, in lower case: `prepareSQLStatement` has `prepare`, `sql` and `statement`.
fn words(text: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    for run in text
        .split(|c: char| !c.is_ascii_alphabetic())
        .map(str::as_bytes)
    {
        for (at, letter) in run.iter().enumerate() {
            let follows_word = at == 0
                || run[at - 1].is_ascii_lowercase()
                || run.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if at == 0 || letter.is_ascii_uppercase() && follows_word {
                words.push(String::new());
            }
            if let Some(word) = words.last_mut() {
                word.push(letter.to_ascii_lowercase().into());
            }
        }
    }
    words
}

impl Work {
    /// `name` must be demangled. `place` is the function's file or library, within its package.
    pub fn of(name: &str, place: &str) -> Option<Self> {
        let parsed = ParsedName::new(name);
        // cProfile writes `<method 'execute' of 'sqlite3.Cursor' objects>` and `<built-in method builtins.compile>`.
        let own = match name
            .strip_prefix("<method '")
            .or_else(|| name.strip_prefix("<built-in method "))
        {
            Some(rest) => rest
                .split(['\'', '>'])
                .next()
                .and_then(|name| name.rsplit('.').next())
                .unwrap_or(rest),
            None => parsed.own.name,
        };
        let (own_words, around) = (words(own), words(&format!("{name} {place}")));
        let has = |wanted: &[&str]| own_words.iter().any(|word| wanted.contains(&&**word));
        let is_near = |wanted: &[&str]| around.iter().any(|word| wanted.contains(&&**word));
        let class = parsed.scopes.last().map(|scope| scope.name);
        let is_constructor = class == Some(own)
            || ["<init>", "__init__", "__construct", ".ctor"].contains(&own)
            || place.ends_with(".go") && own_words.first().is_some_and(|word| word == "new");
        Some(match () {
            // Other parts of `importlib` read the metadata and the data files of packages.
            () if LOADERS.contains(&own)
                || place.contains("importlib") && place.contains("_bootstrap")
                || place.contains("internal/modules") =>
            {
                Self::Import
            }
            () if has(&["compile", "regcomp"]) => Self::Compile,
            () if has(&["connect", "handshake", "dial"])
                && (is_near(&NETWORK_WORDS) || is_near(&DATABASE_WORDS)) =>
            {
                Self::Connect
            }
            () if has(&["query", "prepare", "execute", "exec"]) && is_near(&DATABASE_WORDS) => {
                Self::Query
            }
            () if has(&["deepcopy"])
                || has(&["deep"]) && has(&["copy", "clone"])
                || own == "structuredClone" =>
            {
                Self::DeepCopy
            }
            // Without a class, `clone` is the system call that starts a thread.
            () if own == "clone" && class.is_some()
                || class == Some(own) && takes_its_class(own, parsed.parameters) =>
            {
                Self::DeepCopy
            }
            () if is_constructor => Self::Construct,
            () => return None,
        })
    }
}

/// Whether the parameters are those of a C++ copy constructor, such as `(json::value<int> const&)`.
fn takes_its_class(class: &str, parameters: &str) -> bool {
    let parameter = parameters
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(" const&)"));
    parameter.is_some_and(|parameter| {
        let brief = super::without_templates(parameter);
        !brief.contains(',') && brief.trim_end_matches("<…>").rsplit("::").next() == Some(class)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_known_by_a_word_and_its_surroundings() {
        for (name, place, work) in [
            ("_compile", "re/__init__.py", Some(Work::Compile)),
            ("regexp.MustCompile", "regexp.go", Some(Work::Compile)),
            (
                "<method 'execute' of 'sqlite3.Cursor' objects>",
                "",
                Some(Work::Query),
            ),
            ("php::PDOStatement->execute", "", Some(Work::Query)),
            ("query", "spatial/_kdtree.py", None),
            ("execute", "thread.py", None),
            ("create_connection", "socket.py", None),
            ("connect", "http/client.py", Some(Work::Connect)),
            ("QObject::connect", "", None),
            ("deepcopy", "copy.py", Some(Work::DeepCopy)),
            ("clone", "libc.so.6", None),
            (
                "ns::doc<int, char>::doc(ns::doc<int, char> const&)",
                "",
                Some(Work::DeepCopy),
            ),
            ("ns::doc::doc(ns::text const&)", "", Some(Work::Construct)),
            (
                "Module._compile",
                "node:internal/modules/cjs/loader",
                Some(Work::Import),
            ),
        ] {
            assert_eq!(Work::of(name, place), work, "{name}");
        }
    }
}
