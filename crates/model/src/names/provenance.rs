//! What a function's name and paths say about who wrote it: the program's authors, or those of a library.
//!
//! The rules go by how languages and package managers lay out code. They name no third-party library.

use super::dotnet;
use super::parse::ParsedName;

/// The folders into which package managers and build systems put the code of others.
const DEPENDENCY_FOLDERS: [&str; 18] = [
    "site-packages",
    "dist-packages",
    "node_modules",
    "vendor",
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
    "_deps",
    "gems",
    ".cargo",
    ".rustup",
    "rustc",
    ".conan2",
    "vcpkg_installed",
    "sysdeps",
    "Pods",
    "Carthage",
];
const SYSTEM_FOLDERS: [&str; 11] = [
    "/usr/",
    "/lib/",
    "/lib64/",
    "/bin/",
    "/System/",
    "/Library/",
    "/opt/homebrew/",
    "/Applications/Xcode",
    "/system/",
    "/apex/",
    "C:\\Windows\\",
];
/// Container images and PHP's hosts keep applications under `/usr`.
const APPLICATION_FOLDERS: [&str; 4] = [
    "/usr/src/",
    "/usr/local/src/",
    "/usr/share/nginx/",
    "/usr/home/",
];
const SCRIPT_ENDINGS: [&str; 14] = [
    "py", "pyx", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "php", "phtml", "rb", "lua",
];
const JVM_ENDINGS: [&str; 4] = ["java", "kt", "scala", "groovy"];
const JVM_RUNTIME: [&str; 13] = [
    "java", "javax", "jdk", "sun", "kotlin", "kotlinx", "scala", "groovy", "clojure", "android",
    "androidx", "dalvik", "libcore",
];
/// The first steps of the import paths of Go's standard library, with spaces between them.
const GO_LIBRARY: &str = "archive bufio bytes cmp compress container context crypto database debug embed encoding errors \
    expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin reflect regexp runtime \
    slices sort strconv strings sync syscall testing text time unicode unique vendor weak";
/// The modules of Python's library that are written in Python. py-spy cuts a path down to the module, so the folder
/// cannot tell. Rare modules with names that programs often use, such as `code`, are left out.
const PYTHON_LIBRARY: &str = "_collections_abc _compression _pydecimal _pyio _strptime _weakrefset abc argparse ast asyncio \
    base64 bisect bz2 cProfile calendar codecs collections concurrent configparser contextlib copy copyreg csv ctypes \
    dataclasses datetime decimal difflib dis doctest email encodings enum fnmatch fractions ftplib functools genericpath \
    gettext glob gzip hashlib heapq hmac html http imaplib importlib inspect io ipaddress json linecache locale logging lzma \
    mimetypes multiprocessing ntpath numbers operator os pathlib pickle pkgutil platform posixpath pprint queue random re \
    reprlib runpy sched secrets selectors shlex shutil signal site smtplib socket socketserver sqlite3 sre_compile sre_parse \
    ssl stat statistics string struct subprocess tarfile tempfile textwrap threading timeit tkinter tokenize tomllib \
    traceback types typing unittest urllib uuid warnings weakref wsgiref xml xmlrpc zipfile zipimport zoneinfo";
/// How the C library's internal functions start. They tell it apart in a static executable.
const C_LIBRARY_PREFIXES: [&str; 7] = [
    "__",
    "_dl_",
    "_IO_",
    "_int_",
    "_GLOBAL__",
    "pthread_",
    "tcache_",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// Python, JavaScript, PHP, Ruby or Lua.
    Script,
    Go,
    Jvm,
    /// C# or another language of .NET.
    DotNet,
    Rust,
    /// C, C++, or a language that the name and the file do not show.
    Other,
}

/// What a source file's path says of the functions in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileClues {
    pub language: Option<Language>,
    /// It is in a dependency's folder, or is part of a language's library or written in assembly.
    pub is_dependency: bool,
    /// It is in a folder of the operating system. A compiler may still have inlined it into own code.
    pub is_of_system: bool,
    /// It is a module of Python's library, by a path that was cut short.
    pub is_standard: bool,
    /// It stands for code that the interpreter made, and so belongs to no package.
    pub is_generated: bool,
}

impl FileClues {
    pub fn of(path: &str) -> Self {
        let ending = path
            .split('?')
            .next()
            .and_then(|path| path.rsplit_once('.'))
            .map_or("", |(_, ending)| ending);
        let is_built_in = [
            "node:",
            "php:",
            "<frozen ",
            "<internal:",
            "internal/",
            "extensions::",
            "chrome-extension:",
            "__InjectedScript_",
        ]
        .iter()
        .any(|start| path.starts_with(start))
            && ending != "go";
        let language = match ending {
            _ if is_built_in || path.contains("://") || SCRIPT_ENDINGS.contains(&ending) => {
                Some(Language::Script)
            }
            _ if JVM_ENDINGS.contains(&ending) => Some(Language::Jvm),
            "go" => Some(Language::Go),
            "rs" => Some(Language::Rust),
            _ => None,
        };
        let first_step = path.split(['/', '\\']).next().unwrap_or(path);
        let is_of_python =
            ending == "py" && is_listed(PYTHON_LIBRARY, first_step.trim_end_matches(".py"));
        // Python gives code that it generates, such as a data class's methods, a file like `<string>`.
        let is_generated = path.starts_with('<');
        // Some profilers give only a file's name. These are of glibc's loader, which runs before `main`.
        let is_of_loader = ending == "c"
            && (path.starts_with("dl-") || ["rtld.c", "libc-start.c"].contains(&path));
        Self {
            language,
            is_dependency: is_built_in
                || is_of_python
                || is_generated
                || is_of_loader
                || ["s", "S", "asm"].contains(&ending)
                || is_in_dependency(path),
            is_of_system: is_in_system(path),
            is_standard: is_of_python,
            is_generated,
        }
    }
}

pub(super) fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_in_dependency(path: &str) -> bool {
    let steps = || path.split(['/', '\\']);
    let has_version = |step: &str, start: &str| {
        step.strip_prefix(start)
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    steps().zip(steps().skip(1)).any(|(folder, next)| {
        DEPENDENCY_FOLDERS.contains(&folder)
            || [("pkg", "mod"), ("share", "php"), (".build", "checkouts"), ("SourcePackages", "checkouts")].contains(&(folder, next))
            || folder.split_once('@').is_some_and(|(_, version)| has_version(version, "v"))
            || has_version(folder, "glibc-")
            || ["lib", "lib64"].contains(&folder) && (has_version(next, "python") || has_version(next, "pypy") || next == "ruby")
            // Python for Windows keeps its library in `Python312\Lib`.
            || next == "Lib" && folder.to_ascii_lowercase().contains("python")
    })
}

fn is_in_system(path: &str) -> bool {
    let is_in = |folders: &[&str]| folders.iter().any(|folder| path.starts_with(folder));
    is_in(&SYSTEM_FOLDERS) && !is_in(&APPLICATION_FOLDERS)
}

/// Whether an executable or a library was installed, and not built by the user.
pub fn is_installed_object(path: &str) -> bool {
    is_in_system(path) || is_in_dependency(path)
}

impl ParsedName<'_> {
    /// The language that the name's form shows, for a function without a telling file.
    pub fn language(&self) -> Language {
        let Some(first) = self.scopes.first() else {
            return Language::Other;
        };
        let is_class = |name: &str| name.starts_with(char::is_uppercase);
        // Go writes a type after the package's dot. Java's stacks have either slashes up to the class, or only dots.
        let class = self.scopes.iter().position(|scope| is_class(scope.name));
        let is_java = class.is_some_and(|at| {
            at > 0
                && (self.scopes[at - 1].separator == "/"
                    || at > 1 && self.scopes[..at].iter().all(|scope| scope.separator == "."))
        });
        match first.separator {
            "." | "/" if is_java => Language::Jvm,
            "." | "/" if first.name.starts_with(char::is_lowercase) => Language::Go,
            _ => Language::Other,
        }
    }

    /// Whether it belongs to the standard library of its language, as far as the name shows.
    pub fn is_standard(&self, language: Language) -> bool {
        let first = self.scopes.first().map_or("", |scope| scope.name);
        match language {
            Language::Go => is_listed(GO_LIBRARY, first),
            Language::Jvm => {
                let scope = |index: usize| self.scopes.get(index).map_or("", |scope| scope.name);
                JVM_RUNTIME.contains(&first)
                    || matches!(
                        [first, scope(1), scope(2)],
                        ["com", "sun" | "android", _] | ["com", "google", "android"]
                    )
            }
            Language::DotNet => dotnet::is_of_platform(first),
            Language::Script => false,
            Language::Rust | Language::Other => {
                let name = if first.is_empty() {
                    self.own.name
                } else {
                    first
                };
                // Darwin puts `__` before a block's name, and gfortran before a module's.
                let is_generated = name.contains("_MOD_") || name.contains("_block_invoke");
                C_LIBRARY_PREFIXES
                    .iter()
                    .any(|prefix| name.starts_with(prefix))
                    && !is_generated
                    || self.suffix.starts_with('@')
                    || language == Language::Other && self.is_of_swift_library()
            }
        }
    }

    pub fn is_template(&self) -> bool {
        self.scopes
            .iter()
            .chain([&self.own])
            .any(|segment| segment.arguments.starts_with('<'))
    }

    /// Whether it is a piece of its caller's code that the profiler lists apart, as a list comprehension is. So is the place where
    /// .NET's sampler catches a thread that is in a loop.
    pub fn is_part_of_caller(&self) -> bool {
        ["<listcomp>", "<dictcomp>", "<setcomp>"].contains(&self.own.name)
            || ["PollGC", "PollGCWorker"].contains(&self.own.name)
                && self
                    .scopes
                    .first()
                    .is_some_and(|first| first.name == "System")
    }

    /// Whether the language calls it for an operator or a built-in, as Python does `__len__`. Its callers decide how
    /// often it runs, mostly without meaning to.
    pub fn is_special_method(&self) -> bool {
        let name = self.own.name;
        let is_operator = name.strip_prefix("operator").is_some_and(|symbol| {
            symbol != "()" && symbol.starts_with(|c: char| c.is_ascii_punctuation() && c != '_')
        });
        is_operator
            || name.starts_with("__")
                && name.ends_with("__")
                && !["__init__", "__call__"].contains(&name)
    }
}

/// Whether a method, named with its package, comes with the JDK or with the runtime of another language on the JVM.
pub fn is_of_jdk(name: &str) -> bool {
    let name = name
        .strip_prefix("com.")
        .filter(|rest| rest.starts_with("sun."))
        .unwrap_or(name);
    name.split_once('.')
        .is_some_and(|(first, _)| JVM_RUNTIME.contains(&first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_shows_a_dependency_by_its_folders() {
        let dependencies = [
            "/srv/venv/lib/python3.12/site-packages/yaml/parser.py",
            "C:\\Python312\\Lib\\json\\decoder.py",
            "re/_parser.py",
            "/srv/app/node_modules/@scope/name/index.js",
            "node:internal/modules/cjs/loader",
            "/home/ann/go/pkg/mod/example.org/x@v1.2.0/x.go",
            "example.org/x@v1.2.0/x.go",
            "/srv/app/vendor/acme/lib/A.php",
            "../sysdeps/x86_64/strlen.c",
        ];
        for path in dependencies {
            assert!(FileClues::of(path).is_dependency, "{path}");
        }
        for path in [
            "/srv/app/json/io.py",
            "report.py",
            "internal/store/db.go",
            "/srv/vendor.php",
            "/usr/src/app/index.js",
        ] {
            let clues = FileClues::of(path);
            assert!(!clues.is_dependency && !clues.is_of_system, "{path}");
        }
    }

    #[test]
    fn a_name_shows_go_or_java_by_its_form() {
        for (name, language, is_standard) in [
            ("net/http.(*conn).serve", Language::Go, true),
            ("main.(*Server).Handle", Language::Go, false),
            ("example.org/shop/cart.(*Cart).Add", Language::Go, false),
            ("java/util/HashMap.put", Language::Jvm, true),
            ("com.acme.shop.Cart.add", Language::Jvm, false),
            ("__memcpy_avx_unaligned", Language::Other, true),
            ("__solver_MOD_step", Language::Other, false),
        ] {
            let parsed = ParsedName::new(name);
            assert_eq!(
                (parsed.language(), parsed.is_standard(language)),
                (language, is_standard),
                "{name}"
            );
        }
    }
}
