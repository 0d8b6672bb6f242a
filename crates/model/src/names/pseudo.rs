//! Names that profilers put on a stack although they are no code of the program: threads, processes, and labels for
//! a caller's own cost.

use super::{base_name, demangled};

/// A pseudo-frame that comes before the outermost real function of a stack.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Heading<'a> {
    Process(ProcessName<'a>),
    Thread(ThreadName<'a>),
    /// The root that a profiler adds to make one tree of all stacks.
    Root,
    /// A span that only says when the profiler was on. Its length is no cost.
    Recording,
}

/// A process as a pseudo-frame names it. `program` and `command` may be empty.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ProcessName<'a> {
    pub program: &'a str,
    pub id: Option<i64>,
    pub command: &'a str,
}

/// A thread as a pseudo-frame names it. `name` may be empty.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ThreadName<'a> {
    pub name: &'a str,
    pub id: Option<i64>,
    pub process_id: Option<i64>,
}

impl<'a> Heading<'a> {
    /// Recognises only the forms that no function's name has. A span of a trace may have any name, so it can match by
    /// chance.
    pub fn of(name: &'a str) -> Option<Self> {
        if marks_recording(name) {
            return Some(Self::Recording);
        }
        if ["[root]", "(root)"].contains(&name) {
            return Some(Self::Root);
        }
        let process = python_process(name).or_else(|| dotnet_process(name));
        process
            .map(Self::Process)
            .or_else(|| thread(name).map(Self::Thread))
    }

    /// `NAME-PID` from `stackcollapse-perf.pl --pid`, or Austin's `P41`. One such name might be a function's, so it
    /// counts only if all stacks of a file start with one.
    pub fn of_numbered_process(name: &'a str) -> Option<Self> {
        let (program, id) = match name.strip_prefix('P').and_then(decimal) {
            Some(id) => ("", Some(id)),
            None => {
                let (program, id) = name.rsplit_once('-')?;
                (program, id_or_unknown(id)?)
            }
        };
        Some(Self::Process(ProcessName {
            program,
            id,
            command: "",
        }))
    }
}

/// Whether a name is that of a thread or a process, in a form that no function has.
pub fn names_thread_or_process(name: &str) -> bool {
    matches!(
        Heading::of(name),
        Some(Heading::Thread(_) | Heading::Process(_))
    )
}

/// PyTorch writes `PyTorch Profiler (0)`, and `__cupti_profiler__ (-1)` or the like for each further source of spans.
fn marks_recording(name: &str) -> bool {
    let numbered = name
        .strip_suffix(')')
        .and_then(|rest| rest.split_once(" ("));
    numbered.is_some_and(|(title, number)| {
        number == "-1" && title.starts_with("__") && title.ends_with("__")
            || title == "PyTorch Profiler" && decimal(number).is_some()
    })
}

fn decimal(text: &str) -> Option<i64> {
    let is_digits = text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| is_digits)
}

/// stackcollapse-perf.pl writes `?` for an id that perf did not print.
fn id_or_unknown(text: &str) -> Option<Option<i64>> {
    if text == "?" {
        Some(None)
    } else {
        decimal(text).map(Some)
    }
}

/// py-spy's `process 41:"python run.py --token x"`.
fn python_process(name: &str) -> Option<ProcessName<'_>> {
    let (id, quoted) = name.strip_prefix("process ")?.split_once(":\"")?;
    let command = quoted.strip_suffix('"').unwrap_or(quoted);
    Some(ProcessName {
        program: base_name(command.split(' ').next()?),
        id: Some(decimal(id)?),
        command,
    })
}

/// dotnet-trace's `Process64 shop (41) Args: --token x`.
fn dotnet_process(name: &str) -> Option<ProcessName<'_>> {
    let rest = ["Process64 ", "Process32 ", "Process "]
        .iter()
        .find_map(|start| name.strip_prefix(start))?;
    let (title, command) = rest.split_once(" Args:").unwrap_or((rest, ""));
    let (program, id) = title.trim_end().strip_suffix(')')?.rsplit_once('(')?;
    // Without `64` or `32` and without arguments, `Process shop (41)` could be the name of a span.
    let is_distinct = !name.starts_with("Process ") || title.len() < rest.len();
    is_distinct.then_some(ProcessName {
        program: program.trim(),
        id: Some(decimal(id)?),
        command: command.trim(),
    })
}

fn thread(name: &str) -> Option<ThreadName<'_>> {
    if let Some(thread) = perf_thread(name) {
        return Some(thread);
    }
    let (name, id) = bracketed_thread(name)
        .or_else(|| async_profiler_thread(name))
        .or_else(|| prefixed_thread(name))?;
    Some(ThreadName {
        name,
        id: Some(id),
        process_id: None,
    })
}

/// `NAME-PID/TID` from `stackcollapse-perf.pl --tid`.
fn perf_thread(name: &str) -> Option<ThreadName<'_>> {
    if !name.ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (rest, id) = name.rsplit_once('/')?;
    let (name, process_id) = rest.rsplit_once('-')?;
    Some(ThreadName {
        name,
        id: Some(decimal(id)?),
        process_id: id_or_unknown(process_id)?,
    })
}

/// py-spy's `thread (41): name` or `thread (0x7F3C)`, and dotnet-trace's `Thread (41)` or `Thread (41) (name)`.
fn bracketed_thread(name: &str) -> Option<(&str, i64)> {
    let rest = name
        .strip_prefix("thread (")
        .or_else(|| name.strip_prefix("Thread ("))?;
    let (id, rest) = rest.split_once(')')?;
    let id = match id.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok()?,
        None => decimal(id)?,
    };
    let in_brackets = || rest.split_once('(')?.1.strip_suffix(')');
    let name = rest.strip_prefix(": ").or_else(in_brackets);
    Some((name.unwrap_or(""), id))
}

/// `[name tid=41]`, or `[tid=41]`.
fn async_profiler_thread(name: &str) -> Option<(&str, i64)> {
    let inner = name.strip_prefix('[')?.strip_suffix(']')?;
    let (name, id) = inner.rsplit_once("tid=")?;
    Some((name.trim_end(), decimal(id)?))
}

/// Python's `tid:41`, Austin's `T0:41`, and `Thread_41` or `Thread_41: name` from macOS's `sample`.
fn prefixed_thread(name: &str) -> Option<(&str, i64)> {
    /// A program may name its own functions `Thread_1` or `Thread_12`, but the thread ids of macOS are longer.
    const FEWEST_MACOS_DIGITS: usize = 3;
    if let Some(rest) = name.strip_prefix("Thread_") {
        let (id, name) = rest.split_once([':', ' ']).unwrap_or((rest, ""));
        return (id.len() >= FEWEST_MACOS_DIGITS).then_some((name.trim(), decimal(id)?));
    }
    if !name.starts_with(['t', 'T']) {
        return None;
    }
    let (kind, id) = name.split_once(':')?;
    let is_thread = kind == "tid" || kind.strip_prefix('T').and_then(decimal).is_some();
    is_thread.then_some(("", decimal(id)?))
}

/// What dotnet-trace puts between a process and its threads.
pub fn is_group_of_threads(name: &str) -> bool {
    ["Threads", "(Non-Activities)", "(Activities)", "Activities"].contains(&name)
        || name.starts_with("Activity ")
}

/// Whether an innermost frame only labels time that its caller spent itself, as pyinstrument's and dotnet-trace's do.
pub fn labels_own_time(name: &str) -> bool {
    [
        "[self]",
        "[await]",
        "[out-of-context]",
        "CPU_TIME",
        "UNMANAGED_CODE_TIME",
        "BLOCKED_TIME",
    ]
    .contains(&name)
}

/// Whether the function only hands out memory. Left in a heap profile, it would have the self cost of all its callers.
pub fn is_allocator(name: &str, file: &str) -> bool {
    const STARTS: [&str; 20] = [
        "operator new",
        "__gnu_cxx::new_allocator<",
        "std::__new_allocator<",
        "std::allocator<",
        "std::allocator_traits<",
        "std::__1::allocator<",
        "std::__1::allocator_traits<",
        "std::__1::__libcpp_allocate",
        "__rust_alloc",
        "__rust_realloc",
        "__rg_alloc",
        "__rg_realloc",
        "__rdl_alloc",
        "__rdl_realloc",
        "alloc::alloc::",
        "alloc::raw_vec::",
        "<alloc::alloc::",
        "<alloc::raw_vec::",
        "<dhat::Alloc",
        "dhat::Alloc",
    ];
    let name = demangled(name);
    let name = name.strip_prefix("__rustc::").unwrap_or(&name);
    // Debug information gives inlined code of the C++ library no scope.
    let is_in_header = ["new_allocator.h", "allocator.h", "alloc_traits.h"]
        .contains(&base_name(file))
        && name.starts_with("allocate");
    // Valgrind's xtree reports end each stack in Valgrind's own `malloc` or `operator new`. Those frames stay, so that
    // the figures are the ones that Valgrind printed.
    let is_valgrind_s = base_name(file).starts_with("vg_replace_");
    is_in_header || !is_valgrind_s && STARTS.iter().any(|start| name.starts_with(start))
}
