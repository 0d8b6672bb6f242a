//! Functions that do a platform's housekeeping rather than a program's work, known by the names that the usual
//! systems, allocators and language runtimes give them.

use serde::{Deserialize, Serialize};

/// The name that V8 gives to its collector. Readers of files that record the collector's pauses give them this name too.
pub const COLLECTOR: &str = "(garbage collector)";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Overhead {
    Allocation,
    Copying,
    Locking,
    GarbageCollection,
    Kernel,
}

/// The C library's allocation functions. Other allocators put a prefix before these names, as in `je_malloc`.
const ALLOCATION: [&str; 13] = [
    "malloc",
    "calloc",
    "realloc",
    "free",
    "cfree",
    "memalign",
    "posix_memalign",
    "aligned_alloc",
    "mallocx",
    "rallocx",
    "sdallocx",
    "malloc_consolidate",
    "unlink_chunk",
];
const ALLOCATOR_PREFIXES: [&str; 8] = [
    "libc_", "int_", "je_", "rjem_", "tc_", "mi_", "e", "zend_mm_",
];

/// A name that ends in `*` matches every name with that prefix. Leading underscores are left out.
const BY_NAME: [(Overhead, &[&str]); 4] = [
    (
        Overhead::Allocation,
        &[
            "operator new*",
            "operator delete*",
            "rust_alloc*",
            "rust_dealloc",
            "rust_realloc",
            "rdl_alloc*",
            "rdl_dealloc",
            "rdl_realloc",
            "runtime.mallocgc*",
            "runtime.newobject",
            "PyObject_Malloc",
            "PyObject_Realloc",
            "PyObject_Free",
            "swift_allocObject",
            "swift_slowAlloc",
            "swift_deallocClassInstance",
            "objc_rootAllocWithZone",
            "malloc_zone_*",
            "szone_*",
            "nanov2_*",
            "RtlAllocateHeap",
            "RtlFreeHeap",
        ],
    ),
    (
        Overhead::Copying,
        &[
            "memcpy",
            "memmove",
            "mempcpy",
            "platform_memmove*",
            "runtime.memmove",
            "runtime.duffcopy",
        ],
    ),
    (
        Overhead::Locking,
        &[
            "pthread_mutex_*",
            "pthread_rwlock_*",
            "pthread_spin_*",
            "lll_lock_*",
            "psynch_mutex*",
            "std::sys::sync::mutex::*",
            "std::sys::sync::rwlock::*",
            "parking_lot::raw_*",
            "sync.Mutex.*",
            "sync.RWMutex.*",
            "runtime.lock2",
            "runtime.unlock2",
            "ObjectMonitor::enter",
            "java/util/concurrent/locks/*",
            "java.util.concurrent.locks.*",
            "System.Threading.Monitor.Enter*",
            "System.Threading.Monitor.ReliableEnter*",
            "System.Threading.Monitor.TryEnter*",
            "System.Threading.Lock.*",
            "System.Threading.ReaderWriterLockSlim.*",
            "os_unfair_lock_*",
            "RtlEnterCriticalSection",
        ],
    ),
    (
        Overhead::GarbageCollection,
        &[
            COLLECTOR,
            "runtime.gcBgMarkWorker",
            "runtime.gcAssistAlloc",
            "runtime.bgsweep",
            "gc_collect_main",
            "php::gc_collect_cycles",
            "zend_gc_collect_cycles",
            "(garbage collection)",
            "v8::internal::Heap::CollectGarbage",
            "G1EvacuateRegionsBaseTask::work",
            "G1CMConcurrentMarkingTask::work",
            "GC_gcollect",
            "GC_try_to_collect_inner",
        ],
    ),
];

/// Whether a frame stands for a runtime's collector, and is no function.
pub fn is_collector_frame(name: &str) -> bool {
    [COLLECTOR, "(garbage collection)", "(marking)", "(sweeping)"].contains(&name)
}

/// The C library has a copying routine for each kind of processor, such as `memmove_avx_unaligned_erms`.
fn without_variant(name: &str) -> &str {
    const VARIANTS: [&str; 14] = [
        "sse", "ssse", "avx", "evex", "erms", "chk", "generic", "simd", "sve", "mops", "a64fx",
        "thunderx", "power", "fwd",
    ];
    match name.split_once('_') {
        Some((routine, variant))
            if routine.starts_with("mem")
                && VARIANTS.iter().any(|known| variant.starts_with(known)) =>
        {
            routine
        }
        _ => name,
    }
}

impl Overhead {
    pub const ALL: [Self; 5] = [
        Self::Allocation,
        Self::Copying,
        Self::Locking,
        Self::GarbageCollection,
        Self::Kernel,
    ];

    /// The kind of overhead that a function is. `name` must have its scopes, but no arguments, parameters or suffix.
    /// This never returns `Kernel`, which is recognised by its package instead.
    pub fn of(name: &str) -> Option<Self> {
        let name = name.trim_start_matches('_');
        let name = ["rustc::", "GI_"]
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .unwrap_or(name);
        let name = name.trim_start_matches('_');
        let unprefixed = ALLOCATOR_PREFIXES
            .iter()
            .filter_map(|prefix| name.strip_prefix(prefix));
        if unprefixed
            .chain([name])
            .any(|name| ALLOCATION.contains(&name))
        {
            return Some(Self::Allocation);
        }
        let name = without_variant(name);
        let first = name.as_bytes().first();
        let fits = |pattern: &&str| {
            pattern.as_bytes().first() == first
                && pattern
                    .strip_suffix('*')
                    .map_or(*pattern == name, |start| name.starts_with(start))
        };
        BY_NAME
            .iter()
            .find(|(_, patterns)| patterns.iter().any(fits))
            .map(|(overhead, _)| *overhead)
    }
}
