//! `record`, with real programs and real profilers.

#![cfg(target_os = "linux")]

mod support;

use rustix::process::{Pid, Signal, kill_process_group};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use support::programs::{Bench, Outcome};

/// perf or, on a system that does not allow it, the profiler that takes its place.
fn native_profiler() -> &'static str {
    let tried = Command::new("perf")
        .args(["record", "-e", "cpu-clock", "-o", "/dev/null", "true"])
        .output();
    if tried.is_ok_and(|tried| tried.status.success()) {
        "perf"
    } else {
        "callgrind"
    }
}

/// Presses Ctrl-C once the program says that it is ready.
fn interrupted(bench: &Bench, profiler: &str, command: &str) -> Outcome {
    let arguments = ["record", "--format", "json", "--with", profiler]
        .into_iter()
        .chain(command.split(' '));
    let mut child = bench
        .tool(&Vec::from_iter(arguments))
        .process_group(0)
        .spawn()
        .unwrap();
    let mut errors = BufReader::new(child.stderr.take().unwrap());
    assert!(
        (&mut errors)
            .lines()
            .any(|line| line.unwrap().starts_with("ready"))
    );
    // A terminal sends it to the whole group.
    kill_process_group(Pid::from_child(&child), Signal::INT).unwrap();
    let mut outcome = Outcome::from(child.wait_with_output().unwrap());
    errors.read_to_string(&mut outcome.errors).unwrap();
    outcome
}

#[test]
#[ignore = "needs perf, Valgrind and Node.js"]
fn a_program_that_handles_ctrl_c_gets_to_save_its_work() {
    let bench = Bench::with_c();
    for (profiler, command) in [
        (native_profiler(), "./planted save"),
        ("node", "node planted.cjs save"),
    ] {
        let outcome = interrupted(&bench, profiler, command);
        outcome.assert_says("saved");
        assert_eq!(outcome.exit_code, 0, "{profiler}");
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn the_memory_of_a_scripts_programs_is_added_up() {
    let bench = Bench::with_c();
    bench.write_script("twice", "export ROUNDS=1; ./planted; ./planted");
    let outcome = bench.record("--memory ./twice");
    outcome.assert_finds("dhat", "hoard");
    assert_eq!(outcome.json()["findings"][0]["cost"], 2 * 1000 * 4096);
}

#[test]
#[ignore = "needs Valgrind"]
fn an_empty_recording_replaces_no_file_and_a_good_one_outlives_its_folder() {
    let bench = Bench::new();
    std::fs::write(bench.path("kept"), "precious").unwrap();
    bench
        .record("-o kept --force --with cprofile true")
        .assert_says("cProfile has measured nothing.");
    assert_eq!(std::fs::read(bench.path("kept")).unwrap(), b"precious");
    assert_eq!(
        bench
            .record("-o bin/lost --with callgrind rmdir bin")
            .json()["recording"]["file"],
        "profile-1.callgrind"
    );
}

#[test]
#[ignore = "needs perf and Valgrind"]
fn a_c_program_keeps_its_output_and_exit_code_and_its_function_is_found() {
    let bench = Bench::with_c();
    let outcome = bench.record("./planted 3");
    outcome.assert_finds(native_profiler(), "planted");
    assert_eq!(
        (outcome.exit_code, &outcome.json()["recording"]["exit_code"]),
        (3, &3.into())
    );
    assert!(outcome.errors.contains("\nready\n"), "{}", outcome.errors);

    let text = bench.run(&["record", "./planted"]);
    assert!(text.output.starts_with("ready\n"), "{}", text.output);
    text.assert_says("planted spends it in its own code, at planted.c:12");
    text.assert_says("Next: profscope annotate profile-2.");
}

#[test]
#[ignore = "needs perf"]
fn perf_finds_a_sleep_and_a_recording_keeps_its_names_after_the_next_build() {
    if native_profiler() != "perf" {
        return eprintln!("perf is not allowed here.");
    }
    let bench = Bench::with_c();
    let outcome = bench.record("-o old.data ROUNDS=50000000 ./planted nap");
    let findings = outcome.json()["findings"].to_string();
    // Without samples of the kernel, it is not known where the thread waits.
    assert!(
        findings.contains("nap sleeps") || outcome.errors.contains("may not sample the kernel"),
        "{findings}"
    );
    bench.prepare("cc -g -O2 -Dplanted=renamed -o planted planted.c");
    bench
        .run(&["top", "old.data", "--event", "cpu-clock"])
        .assert_says("planted spends it in its own code");
}

#[test]
#[ignore = "needs Valgrind"]
fn callgrind_takes_the_place_of_a_missing_or_forbidden_perf_and_the_remedy_is_named() {
    let bench = Bench::with_c().with_only(&["valgrind", "true"]);
    let missing = bench.record("ROUNDS=1000000 ./planted");
    missing.assert_finds("callgrind", "planted");
    missing.assert_says("perf is not installed.");

    bench.write_script(
        "bin/perf",
        "echo 'Consider adjusting /proc/sys/kernel/perf_event_paranoid' >&2; exit 255",
    );
    let forbidden = bench.record("ROUNDS=1000000 ./planted");
    forbidden.assert_finds("callgrind", "planted");
    forbidden.assert_says(
        "perf is not allowed here. To allow it, run `sudo sysctl kernel.perf_event_paranoid=1`.",
    );

    let asked_for = bench.record("--with perf ./planted");
    assert_eq!(
        (asked_for.exit_code, asked_for.errors.contains("ready")),
        (2, false)
    );
}

/// samply refuses to run under Linux's usual settings, so a script stands in for it. It hands over a profile of a Mac.
#[test]
fn samply_takes_the_place_of_a_missing_perf_and_its_addresses_get_names() {
    let mill = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../tests/fixtures/firefox/src/mill"
    );
    let bench = Bench::with_c().with_only(&["cp"]);
    bench.prepare(&format!("cp -R '{mill}/mac/mill' '{mill}/mac/mill.dSYM' ."));
    bench.write_script(
        "bin/samply",
        &format!(r#"[ "$1" = --version ] && exit; [ "$1 $2 $3 $5" = "record --save-only -o --" ] && cp '{mill}/mac-arm64.json' "$4" && shift 5 && exec "$@""#),
    );
    let outcome = bench.record("ROUNDS=1 ./planted 3");
    outcome.assert_says("perf is not installed.");
    let json = outcome.json();
    assert_eq!(
        (outcome.exit_code, &json["recording"]["profiler"]),
        (3, &"samply".into())
    );
    assert!(
        json["findings"].to_string().contains("mill::sift"),
        "{json}"
    );
}

#[test]
#[ignore = "needs heaptrack and Valgrind"]
fn both_profilers_of_a_c_programs_memory_count_its_bytes() {
    let bench = Bench::with_c();
    for (options, profiler) in [("--memory", "heaptrack"), ("--with dhat", "dhat")] {
        let outcome = bench.record(&format!("{options} ROUNDS=1 ./planted"));
        outcome.assert_finds(profiler, "hoard");
        assert_eq!(outcome.json()["findings"][0]["cost"], 1000 * 4096);
    }
}

#[test]
#[ignore = "needs py-spy"]
fn a_python_program_keeps_its_arguments_and_input_and_idle_threads_hide_nothing() {
    let bench = Bench::new();
    for (options, profiler) in [(&[][..], "py-spy"), (&["--with", "cprofile"], "cprofile")] {
        let command = [
            "--format",
            "json",
            "--",
            "python3",
            "planted.py",
            "4",
            "$HOME; *",
            "--help",
        ];
        let mut child = bench
            .tool(&[&["record"], options, &command].concat())
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(b"typed").unwrap();
        let outcome = Outcome::from(child.wait_with_output().unwrap());
        outcome.assert_finds(profiler, "planted");
        outcome.assert_says("ready ['4', '$HOME; *', '--help'] 'typed'");
        assert_eq!(outcome.exit_code, 4);
    }
}

#[test]
#[ignore = "needs py-spy"]
fn a_module_and_an_installed_command_are_python_and_cprofile_takes_the_place_of_py_spy() {
    let bench = Bench::new();
    bench.prepare(
        "(echo '#!/usr/bin/env python3'; cat planted.py) > bin/command && chmod +x bin/command",
    );
    bench
        .record("python3 -m planted")
        .assert_finds("py-spy", "planted");
    bench
        .record("timeout 60 python3 planted.py")
        .assert_finds("py-spy", "planted");
    bench
        .record("bin/command")
        .assert_finds("py-spy", "planted");

    let outcome = bench.with_only(&["python3"]).record("command");
    outcome.assert_finds("cprofile", "planted");
    outcome.assert_says("py-spy is not installed. To install it, run `pip install py-spy`.");
}

#[test]
#[ignore = "needs Node.js"]
fn the_time_and_the_memory_of_a_node_program_are_found() {
    let bench = Bench::new();
    let outcome = bench.record("node planted.cjs 5");
    outcome.assert_finds("node", "planted");
    assert_eq!(
        (outcome.exit_code, &outcome.json()["own_code"]),
        (5, &"planted.cjs".into())
    );
    bench
        .record("--memory node planted.cjs")
        .assert_finds("node", "hoard");
}

#[test]
#[ignore = "needs Java"]
fn the_time_and_the_memory_of_a_java_program_are_found_and_its_environment_stays_private() {
    let bench = Bench::new();
    bench.prepare("javac Planted.java");
    bench
        .record("-o time.jfr PASSWORD=opensesame java Planted")
        .assert_finds("jfr", "planted");
    let recording = std::fs::read(bench.path("time.jfr")).unwrap();
    assert!(memchr::memmem::find(&recording, b"opensesame").is_none());
    bench
        .record("--memory java Planted")
        .assert_finds("jfr", "hoard");
}

#[test]
#[ignore = "needs PHP and Xdebug"]
fn the_time_and_the_memory_of_a_php_program_are_found() {
    let bench = Bench::new();
    bench
        .record("php planted.php")
        .assert_finds("xdebug", "planted");
    bench
        .record("--memory php planted.php")
        .assert_finds("xdebug", "hoard");
}

#[test]
#[ignore = "needs .NET"]
fn the_lock_and_the_garbage_of_a_dotnet_program_are_both_found() {
    let bench = Bench::with_dotnet();
    let outcome = bench.record("dotnet Planted.dll 6");
    let findings = outcome.json()["findings"].to_string();
    assert!(
        findings.contains("Program.Planted waits for a lock"),
        "{findings}"
    );
    assert!(
        findings.contains("allocates nearly all of the bytes")
            && findings.contains("Program.Hoard"),
        "{findings}"
    );
    assert_eq!(
        (outcome.exit_code, &outcome.json()["own_code"]),
        (6, &"Planted".into())
    );
    bench
        .record("--memory dotnet Planted.dll")
        .assert_finds("dotnet", "Hoard");
    let stopped = interrupted(&bench, "dotnet", "dotnet Planted.dll loop");
    assert!(
        stopped.output.contains("Program.Planted"),
        "{}",
        stopped.output
    );
    bench
        .record("dotnet run")
        .assert_says("Name what `dotnet build -c Release` makes");
}

#[test]
#[ignore = "needs Ruby and stackprof"]
fn the_time_and_the_memory_of_a_ruby_program_are_found_and_it_survives_exec() {
    let bench = Bench::new();
    let outcome = bench.record("ruby planted.rb 4");
    outcome.assert_finds("stackprof", "planted");
    assert_eq!(outcome.exit_code, 4);
    bench
        .record("--memory ruby planted.rb")
        .assert_finds("stackprof", "hoard");
    let replaced = bench.record("ruby planted.rb exec");
    replaced.assert_finds("stackprof", "planted");
    replaced.assert_says("survived");
    let trapping = bench.record("ruby planted.rb alarm");
    trapping.assert_says("because the program handles SIGALRM");
    assert_eq!(trapping.exit_code, 0);
    let interrupted = interrupted(&bench, "stackprof", "ruby planted.rb loop");
    interrupted.assert_finds("stackprof", "planted");
}

#[test]
#[ignore = "needs Go"]
fn go_tests_and_go_programs_are_recorded() {
    let bench = Bench::new();
    // Once it has been touched, only the tool knows that it is the file that ran.
    bench.prepare("rm planted.c && go build -o planted && sleep 0.3 && touch planted");
    bench.record("go test").assert_finds("go", "planted");
    bench.record("--memory go test").assert_finds("go", "hoard");
    if native_profiler() == "perf" {
        bench.record("./planted").assert_finds("perf", "planted");
    }
    bench
        .record("go run .")
        .assert_says("Name the executable that `go build` makes.");
}

#[test]
#[ignore = "needs perf, Valgrind, py-spy and Node.js"]
fn after_a_crash_or_ctrl_c_what_was_recorded_is_shown() {
    let bench = Bench::with_c();
    let crashed = bench.record("./planted crash");
    crashed.assert_finds(native_profiler(), "planted");
    assert_eq!(crashed.exit_code, 128 + Signal::SEGV.as_raw());

    for (profiler, command) in [
        (native_profiler(), "./planted loop"),
        ("py-spy", "python3 planted.py loop"),
        ("cprofile", "python3 planted.py loop"),
        ("node", "node planted.cjs loop"),
    ] {
        let outcome = interrupted(&bench, profiler, command);
        outcome.assert_finds(profiler, "planted");
        assert_eq!(outcome.exit_code, 128 + Signal::INT.as_raw(), "{profiler}");
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn a_file_is_replaced_only_if_that_is_asked_for() {
    let bench = Bench::with_c();
    std::fs::write(bench.path("kept"), "precious").unwrap();
    let refused = bench.record("-o kept --with callgrind ROUNDS=1000000 ./planted");
    assert_eq!(
        (refused.exit_code, refused.errors.contains("ready")),
        (2, false)
    );
    assert_eq!(std::fs::read(bench.path("kept")).unwrap(), b"precious");
    bench
        .record("-o kept --force --with callgrind ROUNDS=1000000 ./planted")
        .assert_finds("callgrind", "planted");
}

#[test]
fn a_command_that_cannot_be_recorded_is_refused_with_the_reason() {
    let bench = Bench::new().with_only(&["npm", "true"]);
    for (words, phrase) in [
        ("no-such-program", "There is no program `no-such-program`."),
        ("planted.py", "planted.py is a file, but no program."),
        ("npm test", "`npm` only starts your program"),
        ("--with jfr true", "--with jfr needs a Java program"),
        ("true", "Callgrind is not installed."),
        ("-o missing/x true", "No file can be written in missing"),
    ] {
        let outcome = bench.record(words);
        outcome.assert_says(phrase);
        assert_eq!(outcome.exit_code, 2);
    }
}
