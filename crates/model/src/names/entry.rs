//! The functions in which a thread starts: those of the C library, the kernel, Go and Java.

/// Entry points that no code calls. They are listed without leading underscores, and match with any number of them.
const UNCALLED: [&str; 11] = [
    "libc_start_main",
    "libc_start_main_impl",
    "libc_start_call_main",
    "clone3",
    "start_thread",
    "runtime.goexit",
    "ret_from_fork",
    "ret_from_fork_asm",
    "secondary_startup_64",
    "secondary_startup_64_no_verify",
    "dl_start_user",
];
/// Entry points that must match exactly. Without its underscores, `_start` could be any program's own `start`.
const UNCALLED_AS_SPELT: [&str; 4] = ["_start", "__start", "__clone", "_thread_start"];
/// A stack may start in these, though functions of these names can be called as well.
const ALSO_CALLED: [&str; 9] = [
    "start",
    "clone",
    "thread_start",
    "runtime.clone",
    "runtime.mcall",
    "runtime.mstart",
    "runtime.rt0_go",
    "java.lang.Thread.run",
    "java/lang/Thread.run",
];

/// Strips the marks that stackcollapse-perf.pl and async-profiler append (`_[k]`), a symbol's version (`@GLIBC_2.34`),
/// Go's `.abi0` and glibc's `__GI_`.
fn unadorned(name: &str) -> &str {
    let name = name.split_once("_[").map_or(name, |(name, _)| name);
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    name.trim_end_matches(".abi0").trim_start_matches("__GI_")
}

/// Whether a thread starts in this function, so that no code can have called it.
pub fn is_entry_point(name: &str) -> bool {
    let name = unadorned(name);
    let bare = name.trim_start_matches('_');
    UNCALLED.contains(&bare) || UNCALLED_AS_SPELT.contains(&name)
}

/// Whether a stack that starts in this function is whole.
pub fn may_start_thread(name: &str) -> bool {
    is_entry_point(name) || ALSO_CALLED.contains(&unadorned(name))
}
