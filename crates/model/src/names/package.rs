//! The package that a function belongs to: its crate, namespace, Go or Java package, .NET assembly, npm module, Python package or
//! gem, and else its library.

use super::parse::{ParsedName, is_filler};
use super::{base_name, dotnet, is_collector_frame, library_stem};
use serde::{Deserialize, Serialize};

/// Libraries that come with the system or the compiler, as [`library_stem`] writes them.
const SYSTEM_LIBRARIES: [&str; 31] = [
    "libc",
    "libm",
    "libdl",
    "librt",
    "libpthread",
    "ld",
    "ld-musl-x86_64",
    "ld-musl-aarch64",
    "libgcc_s",
    "libgomp",
    "libjvm",
    "[vdso]",
    "dyld",
    "libdyld",
    "libSystem.B",
    "libsystem_c",
    "libsystem_kernel",
    "libsystem_malloc",
    "libsystem_platform",
    "libsystem_pthread",
    "libdispatch",
    "libobjc.A",
    "libswiftCore",
    "libswift_Concurrency",
    "libart",
    "ntdll",
    "kernel32",
    "KernelBase",
    "ucrtbase",
    "msvcrt",
    "vcruntime140",
];
const STANDARD_NAMESPACES: [&str; 8] = [
    "std",
    "core",
    "alloc",
    "__rustc",
    "__gnu_cxx",
    "__gnu_internal",
    "__cxxabiv1",
    "__cxx11",
];
/// The modules of Python's library that start a program or a thread, or load its code.
const PYTHON_MACHINERY: [&str; 3] = ["importlib", "runpy", "threading"];
/// A Java package that starts with one of these is a reversed domain name, and needs a third word to name a product.
const JAVA_DOMAINS: [&str; 6] = ["com", "org", "net", "io", "edu", "dev"];
const JAVA_RUNTIME: [&str; 8] = [
    "java", "javax", "jdk", "sun", "kotlin", "android", "dalvik", "libcore",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PackageKind {
    /// The program's own code, and the libraries that it chose.
    Program,
    /// What comes with the language or the system.
    Runtime,
    Kernel,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Package {
    pub name: String,
    pub kind: PackageKind,
    /// The name comes from a source file's path, so it must be redacted whenever paths are.
    pub is_folder: bool,
    /// It holds all the functions whose names and paths show no package.
    pub is_remainder: bool,
}

impl Package {
    pub fn program(name: &str) -> Self {
        Self {
            name: name.into(),
            kind: PackageKind::Program,
            is_folder: false,
            is_remainder: false,
        }
    }

    fn folder(name: &str) -> Self {
        Self {
            is_folder: true,
            ..Self::program(name)
        }
    }

    pub fn runtime(name: &str) -> Self {
        Self {
            kind: PackageKind::Runtime,
            ..Self::program(name)
        }
    }

    /// The package of a function whose name and source file show none, going by its library or executable. `object` may
    /// be empty.
    pub fn of_object(object: &str) -> Self {
        match library_stem(object) {
            stem if stem.is_empty() || is_compiled_at_run_time(object) => Self {
                is_remainder: true,
                ..Self::program("program")
            },
            "libstdc++" | "libc++" | "libc++abi" => Self::runtime("std"),
            // Windows ignores case in the names of files.
            stem if SYSTEM_LIBRARIES
                .iter()
                .any(|known| known.eq_ignore_ascii_case(stem)) =>
            {
                Self::runtime(stem)
            }
            // Python's extension modules are called `_json.cpython-311-x86_64-linux-gnu.so`.
            stem => Self::program(stem.trim_end_matches(".cpython")),
        }
    }

    /// The package that a function's name or source file shows. The kernel is also known by its object.
    pub fn of_function(name: &ParsedName, file: &str, object: &str) -> Option<Self> {
        if is_kernel(object) || name.suffix.ends_with("_[k]") {
            return Some(Self {
                kind: PackageKind::Kernel,
                ..Self::program("kernel")
            });
        }
        if let Some(assembly) = dotnet::assembly_of(name, object) {
            return Some(match assembly {
                "System.Private.CoreLib" => Self::runtime("System"),
                _ if assembly.starts_with("System.") => Self::runtime(assembly),
                _ => Self::program(assembly),
            });
        }
        let file = if name.file.is_empty() {
            file
        } else {
            name.file
        };
        match file.rsplit_once('.').map_or("", |(_, ending)| ending) {
            _ if file.starts_with("node:") => Some(Self::runtime("node")),
            _ if file == "<cfunc>" || file.starts_with("<internal:") => Some(Self::runtime("ruby")),
            _ if file.starts_with("<frozen ") || file == "<built-in>" => {
                Some(Self::runtime("python"))
            }
            _ if ["(unknown)", "unknown"].contains(&name.file) => Some(Self::runtime("ruby")),
            "js" | "mjs" | "cjs" | "ts" | "jsx" | "tsx" => of_javascript(file),
            "py" | "pyx" => of_python(file),
            "rb" => of_ruby(file),
            "php" => of_scopes(name).or_else(|| folder_after(file, "vendor").map(Self::folder)),
            _ if file.contains("://")
                || file.contains("node_modules") && name.scopes.is_empty() =>
            {
                of_javascript(file)
            }
            // A Deep Copy from Instruments names no libraries.
            _ if file.is_empty() && object.is_empty() && name.is_of_apple_runtime() => {
                Some(Self::runtime("system"))
            }
            _ => of_scopes(name),
        }
    }

    /// The package of a frame that stands for a runtime's collector and is no function.
    pub fn of_collector(name: &ParsedName) -> Option<Self> {
        is_collector_frame(name.own.name).then(|| Self::runtime("garbage collector"))
    }
}

/// Whether the object stands for JIT-compiled code. perf names such code after its map file, or after a file that
/// `perf inject` made for it. Neither is a library.
fn is_compiled_at_run_time(object: &str) -> bool {
    let name = base_name(object);
    name.starts_with("perf-") && name.ends_with(".map")
        || name.starts_with("jitted-") && name.ends_with(".so")
        || name.starts_with("[JIT] tid ")
}

fn is_kernel(object: &str) -> bool {
    let name = base_name(object);
    name.starts_with("[kernel")
        || name.starts_with("vmlinux")
        || name == "no-vmlinux"
        || ["bpf_prog_", "bpf_trampoline_", "bpf_dispatcher_"]
            .iter()
            .any(|start| object.starts_with(start))
        || name.split('.').nth(1) == Some("ko")
}

fn steps(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(['/', '\\'])
}

/// The step of a path that follows the last folder of this name.
fn folder_after<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    steps(path)
        .zip(steps(path).skip(1))
        .filter(|(step, _)| *step == folder)
        .map(|(_, next)| next)
        .last()
}

fn of_javascript(file: &str) -> Option<Package> {
    match folder_after(file, "node_modules") {
        Some(scope) if scope.starts_with('@') => Some(Package::folder(&format!(
            "{scope}/{}",
            folder_after(file, scope)?
        ))),
        Some(module) => Some(Package::folder(module)),
        // A web page's scripts are usually bundles, so each script counts as a package.
        None => file
            .starts_with("http")
            .then(|| Package::folder(base_name(file.split('?').next().unwrap_or(file)))),
    }
}

fn of_python(file: &str) -> Option<Package> {
    let module = |step| str::trim_end_matches(step, ".py");
    if let Some(step) =
        folder_after(file, "site-packages").or_else(|| folder_after(file, "dist-packages"))
    {
        return Some(Package::folder(module(step)));
    }
    let is_library = |step: &&str| {
        step.strip_prefix("python")
            .is_some_and(|rest| rest.starts_with(['2', '3']))
    };
    if let Some(step) = steps(file)
        .rfind(is_library)
        .and_then(|library| folder_after(file, library))
    {
        return Some(Package::runtime(module(step)));
    }
    // py-spy writes the path by which a module is imported.
    let first = steps(file)
        .next()
        .filter(|first| !first.is_empty() && !first.starts_with('.') && !first.contains(':'));
    first.map(module).map(|name| {
        if PYTHON_MACHINERY.contains(&name) {
            Package::runtime("python")
        } else {
            Package::folder(name)
        }
    })
}

fn of_ruby(file: &str) -> Option<Package> {
    let has_version = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    let without_version = |gem: &'_ str| {
        let end = gem
            .match_indices('-')
            .find(|(at, _)| has_version(&gem[at + 1..]));
        Package::folder(&gem[..end.map_or(gem.len(), |(at, _)| at)])
    };
    match folder_after(file, "gems") {
        Some(gem) => Some(without_version(gem)),
        None => {
            let version = folder_after(file, "ruby").filter(|step| has_version(step))?;
            Some(Package::runtime(
                folder_after(file, version)?.trim_end_matches(".rb"),
            ))
        }
    }
}

fn of_scopes(name: &ParsedName) -> Option<Package> {
    let first = name.scopes.first().filter(|first| !is_filler(first.name))?;
    let is_lower_case = |name: &str| name.trim_start_matches('_').starts_with(char::is_lowercase);
    match first.separator {
        "::" if STANDARD_NAMESPACES.contains(&first.name) => Some(Package::runtime("std")),
        "::" if first.name == "php" => Some(Package::runtime("php")),
        // A single scope may be a namespace or a class. It is taken for a class, and so for no package, if it is
        // capitalised, is a template, or the function is its constructor or destructor.
        "::" => {
            let is_constructor = name.own.name.trim_start_matches('~') == first.name;
            let is_namespace =
                name.scopes.len() > 1 || is_lower_case(first.name) && !is_constructor;
            (is_namespace && !first.arguments.starts_with('<'))
                .then(|| Package::program(first.name))
        }
        "\\" => Some(Package::program(first.name)),
        "`" => Some(Package::of_object(first.name)),
        "." | "/" if is_lower_case(first.name) => Some(of_path(name)),
        _ => None,
    }
}

/// A Go import path, or a Java package.
fn of_path(name: &ParsedName) -> Package {
    let words: Vec<_> = name.scopes.iter().map(|scope| scope.name).collect();
    let path_length = 1 + name
        .scopes
        .iter()
        .take_while(|scope| scope.separator == "/")
        .count();
    let before_class = words
        .iter()
        .take_while(|word| !word.starts_with(char::is_uppercase))
        .count();
    let ends_in_class = before_class + 1 == path_length && path_length > 1;
    let is_dotted = path_length == 1 && before_class > 1 && before_class < words.len();
    if ends_in_class || is_dotted {
        let length = if JAVA_DOMAINS.contains(&words[0]) {
            3
        } else {
            2
        };
        let package = words[..before_class.min(length)].join(".");
        return if JAVA_RUNTIME.contains(&words[0]) {
            Package::runtime(&package)
        } else {
            Package::program(&package)
        };
    }
    match words[0] {
        "runtime" | "internal" | "syscall" => Package::runtime("runtime"),
        _ => Package::program(&words[..path_length.min(words.len())].join("/")),
    }
}
