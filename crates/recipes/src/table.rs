//! The recipes. Of those for one kind of program and one subject, the first that works is taken.

use crate::{Extra, Launch, Packages, Program, Recipe, Remedy, Subject};

pub const RECIPES: [Recipe; 24] = [
    PERF,
    Recipe {
        plumbing: WITHOUT_KERNEL,
        ..PERF
    },
    PERF_OF_GO,
    Recipe {
        plumbing: WITHOUT_KERNEL,
        ..PERF_OF_GO
    },
    SAMPLY,
    CALLGRIND,
    HEAPTRACK,
    DHAT,
    PY_SPY,
    CPROFILE,
    NODE,
    NODE_MEMORY,
    JFR,
    Recipe {
        subject: Subject::Memory,
        event: Some("allocated_bytes"),
        ..JFR
    },
    XDEBUG,
    UNLOADED_XDEBUG,
    Recipe {
        subject: Subject::Memory,
        event: XDEBUG_MEMORY,
        ..XDEBUG
    },
    Recipe {
        subject: Subject::Memory,
        event: XDEBUG_MEMORY,
        ..UNLOADED_XDEBUG
    },
    GO_TEST,
    Recipe {
        subject: Subject::Memory,
        options: "-memprofile {out}/heap.pb.gz",
        event: Some("alloc_space"),
        ..GO_TEST
    },
    EVENT_PIPE,
    Recipe {
        subject: Subject::Memory,
        event: Some("allocated_bytes"),
        ..EVENT_PIPE
    },
    STACKPROF,
    Recipe {
        subject: Subject::Memory,
        options: "object",
        ..STACKPROF
    },
];

const USUAL: Recipe = Recipe {
    name: "",
    title: "",
    programs: &[],
    subject: Subject::Time,
    launch: Launch::Within,
    options: "",
    plumbing: "",
    extras: &[],
    variables: &[],
    probe: None,
    event: None,
    extension: "",
    is_exact: false,
    least_milliseconds: 0,
    remedy: Remedy::Advice("It comes with the language."),
    permission: None,
    silence: "the program is killed or crashes",
};

const fn linux_package(name: &'static str) -> Packages {
    Packages {
        debian: name,
        ubuntu: name,
        fedora: name,
        arch: name,
        elsewhere: "It needs Linux. There, install it with the package manager.",
    }
}

const fn optional(options: &'static str) -> Extra {
    Extra {
        options,
        loss: None,
    }
}

const PERF: Recipe = Recipe {
    name: "perf",
    title: "perf",
    programs: &[Program::Native],
    launch: Launch::Around("perf"),
    // perf copies 8 kB of each stack by default, which cuts the stacks of most C++ and Rust programs.
    options: "record -F 999 --call-graph dwarf,32768 --switch-events -e cpu-clock",
    plumbing: "-q -o {out}/perf.data",
    extras: &[
        Extra {
            // Without the `k`, perf would leave out the kernel if it must, and then take no sample.
            options: "-e context-switches/period=1/k",
            loss: Some(
                "perf may not sample the kernel, so the profile lacks the time in system calls, and does not say where threads wait.",
            ),
        },
        // The usual buffer holds only a few copies of a stack, and samples are lost when it is full.
        optional("-m 4M"),
        optional("-z"),
        optional("--buildid-mmap"),
        // Watching for BPF programs delays perf's exit by a second.
        optional("--no-bpf-event"),
    ],
    probe: Some(&["true"]),
    extension: "data",
    least_milliseconds: 30,
    remedy: Remedy::Packages(Packages {
        debian: "linux-perf",
        ubuntu: "linux-tools-$(uname -r)",
        ..linux_package("perf")
    }),
    permission: Some(
        "To allow it, run `sudo sysctl kernel.perf_event_paranoid=1`. A container also needs `--cap-add PERFMON`.",
    ),
    silence: "the program ends before the first sample. For so short a program, add --with callgrind",
    ..USUAL
};

const PERF_OF_GO: Recipe = Recipe {
    programs: &[Program::GoBinary],
    options: "record -F 999 -g --switch-events -e cpu-clock",
    ..PERF
};

/// Where a user may not sample the kernel, some kernels refuse any stacks unless the kernel's part of them is left out.
const WITHOUT_KERNEL: &str = "--user-callchains -q -o {out}/perf.data";

/// It is the choice on macOS and Windows. On Linux it needs the same permission as perf.
const SAMPLY: Recipe = Recipe {
    name: "samply",
    title: "samply",
    programs: &[Program::Native, Program::GoBinary],
    launch: Launch::Around("samply"),
    options: "record --save-only",
    plumbing: "-o {out}/profile.json.gz",
    // macOS lets no profiler into its own programs, such as `true`, and Windows has none that does nothing.
    probe: Some(&["samply", "--version"]),
    extension: "json.gz",
    least_milliseconds: 30,
    remedy: Remedy::Advice("To install it, run `cargo install --locked samply`."),
    permission: PERF.permission,
    silence: "the program ends before the first sample or, on macOS, is one of the system's own, such as a shell",
    ..USUAL
};

const CALLGRIND: Recipe = Recipe {
    name: "callgrind",
    title: "Callgrind",
    programs: &[Program::Native, Program::GoBinary],
    launch: Launch::Around("valgrind"),
    options: "--tool=callgrind --trace-children=yes",
    plumbing: "--callgrind-out-file={out}/%p --log-file={aside}/%p.log",
    extension: "callgrind",
    is_exact: true,
    remedy: Remedy::Packages(linux_package("valgrind")),
    silence: "the program is killed with SIGKILL, or if Valgrind cannot run it",
    ..USUAL
};

const HEAPTRACK: Recipe = Recipe {
    name: "heaptrack",
    title: "heaptrack",
    programs: &[Program::Native],
    subject: Subject::Memory,
    launch: Launch::Heaptrack,
    extension: "heaptrack.gz",
    is_exact: true,
    remedy: Remedy::Packages(linux_package("heaptrack")),
    silence: "the program is linked statically, allocates nothing, or crashes at once. Then add --with dhat",
    ..USUAL
};

const DHAT: Recipe = Recipe {
    name: "dhat",
    title: "DHAT",
    programs: &[Program::Native],
    subject: Subject::Memory,
    options: "--tool=dhat --trace-children=yes --num-callers=100",
    plumbing: "--dhat-out-file={out}/%p --log-file={aside}/%p.log",
    extension: "dhat.json",
    ..CALLGRIND
};

const PY_SPY: Recipe = Recipe {
    name: "py-spy",
    title: "py-spy",
    programs: &[Program::Python],
    launch: Launch::PySpy,
    options: "record --format speedscope --rate 200 --idle --subprocesses --full-filenames -o {out}/profile.json",
    extension: "speedscope.json",
    least_milliseconds: 300,
    remedy: Remedy::Advice("To install it, run `pip install py-spy`."),
    permission: Some(
        "To allow it on Linux, run `sudo sysctl kernel.yama.ptrace_scope=1`, or give a container `--cap-add SYS_PTRACE`. On macOS it needs root.",
    ),
    silence: "the program ends before py-spy has found it. For so short a program, add --with cprofile",
    ..USUAL
};

const CPROFILE: Recipe = Recipe {
    name: "cprofile",
    title: "cProfile",
    programs: &[Program::Python],
    launch: Launch::CProfile,
    extension: "prof",
    silence: "the program is killed, crashes or calls os._exit, or if Python is started with -E, -I or -S",
    ..USUAL
};

const NODE: Recipe = Recipe {
    name: "node",
    title: "Node.js",
    programs: &[Program::Node],
    options: "--cpu-prof",
    plumbing: "--cpu-prof-dir={out} --require {aside}/node_modules/profscope/interrupt.cjs",
    extension: "cpuprofile",
    ..USUAL
};

const NODE_MEMORY: Recipe = Recipe {
    subject: Subject::Memory,
    options: "--heap-prof",
    plumbing: "--heap-prof-dir={out} --require {aside}/node_modules/profscope/interrupt.cjs",
    extension: "heapprofile",
    ..NODE
};

const JFR: Recipe = Recipe {
    name: "jfr",
    title: "Flight Recorder",
    programs: &[Program::Java],
    // The four events that are switched off hold what is private to the machine, and nothing that a profile needs.
    options: "-XX:FlightRecorderOptions:stackdepth=1024 -XX:StartFlightRecording=filename={out}/profile.jfr,settings=profile,\
        jdk.JavaMonitorEnter#threshold=1ms,jdk.ThreadPark#threshold=1ms,jdk.InitialEnvironmentVariable#enabled=false,\
        jdk.InitialSystemProperty#enabled=false,jdk.SystemProcess#enabled=false,jdk.ProcessStart#enabled=false",
    plumbing: "-Xlog:jfr+startup=off",
    extension: "jfr",
    silence: "the program is killed with SIGKILL or halts, or if Java is older than 17",
    ..USUAL
};

const XDEBUG: Recipe = Recipe {
    name: "xdebug",
    title: "Xdebug",
    programs: &[Program::Php],
    options: "-d xdebug.mode=profile -d xdebug.output_dir={out}",
    plumbing: "-d xdebug.start_with_request=yes -d xdebug.profiler_output_name=%p",
    // This variable would win over the option.
    variables: &["XDEBUG_MODE=profile"],
    probe: Some(&["-r", "exit(function_exists('xdebug_info') ? 0 : 1);"]),
    extension: "xdebug",
    remedy: Remedy::Packages(Packages {
        debian: "php-xdebug",
        ubuntu: "php-xdebug",
        fedora: "php-pecl-xdebug3",
        arch: "xdebug",
        elsewhere: "To install it, run `pecl install xdebug`.",
    }),
    silence: "PHP does not get as far as the script",
    ..USUAL
};

/// Xdebug slows every script, so many people have it installed but not loaded.
const UNLOADED_XDEBUG: Recipe = Recipe {
    options: "-d zend_extension=xdebug -d xdebug.mode=profile -d xdebug.output_dir={out}",
    ..XDEBUG
};

const XDEBUG_MEMORY: Option<&str> = Some("Memory_(bytes)");

const GO_TEST: Recipe = Recipe {
    name: "go",
    title: "pprof",
    programs: &[Program::GoTest],
    options: "-cpuprofile {out}/cpu.pb.gz",
    // Go would leave the test's executable in the current folder.
    plumbing: "-o {aside}/test.exe",
    extension: "pb.gz",
    silence: "the tests do not compile, are interrupted or panic, or belong to several packages",
    ..USUAL
};

const EVENT_PIPE: Recipe = Recipe {
    name: "dotnet",
    title: "EventPipe",
    programs: &[Program::DotNet],
    launch: Launch::Variables,
    // The keywords ask for contention (0x4000) and the collector (0x1), and level 5 adds the allocations. With the loader (0x8) and
    // the compiler (0x10), the program's own methods have names even if it is interrupted. Without the colon after
    // each level, .NET 6 crashes.
    options: "DOTNET_EnableEventPipe=1 \
        DOTNET_EventPipeConfig=Microsoft-DotNETCore-SampleProfiler:0:5:,Microsoft-Windows-DotNETRuntime:0x4019:5:",
    // .NET replaces `{pid}`. Without streaming it would keep all events in a buffer until the end, and drop those that do not fit.
    plumbing: "DOTNET_EventPipeOutputPath={out}/{pid}.nettrace DOTNET_EventPipeOutputStreaming=1",
    extension: "nettrace",
    silence: "the program is killed at once, or if .NET is older than 6 or has its diagnostics switched off",
    ..USUAL
};

const STACKPROF: Recipe = Recipe {
    name: "stackprof",
    title: "stackprof",
    programs: &[Program::Ruby],
    launch: Launch::Stackprof,
    options: "wall",
    probe: Some(&["ruby", "-rstackprof", "-e", ""]),
    extension: "stackprof",
    remedy: Remedy::Advice("To install it, run `gem install stackprof`."),
    silence: "the recording ends before the first sample, if the program is killed, crashes or calls exit!, or if Ruby is started with --disable-rubyopt",
    ..USUAL
};
