// Each file of tests uses only some of these.
#![allow(dead_code)]

pub mod programs;

use serde_json::Value;
use std::io::Write;
use std::process::{Child, Command, Stdio};

pub const BEFORE: &str = "events: Ir Dr\nob=app\nfn=main\n1 20 1\ncob=libc.so.6\ncfn=work\ncalls=4 1\n1 80 9\nob=libc.so.6\nfn=work\n1 80 9\n";
pub const AFTER: &str = "events: Ir Dr\nob=app\nfn=main\n1 20 1\ncob=libc.so.6\ncfn=work\ncalls=4 1\n1 90 9\nob=libc.so.6\nfn=work\n1 90 9\n";

pub fn file(name: &str, text: &str) -> String {
    let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, text).unwrap();
    path
}

/// The tool, without what the environment of the tests would make it do.
pub fn tool(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_profscope"));
    for name in [
        "COLUMNS",
        "CLICOLOR_FORCE",
        "NO_COLOR",
        "SSH_CONNECTION",
        "SSH_TTY",
    ] {
        command.env_remove(name);
    }
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

pub fn start(arguments: &[&str]) -> Child {
    tool(arguments).spawn().unwrap()
}

/// The exit code, standard output with its spacing collapsed, and standard error.
pub fn finish(mut child: Child, input: &str) -> (i32, String, String) {
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    let output = child.wait_with_output().unwrap();
    let words = String::from_utf8(output.stdout)
        .unwrap()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    (
        output.status.code().unwrap(),
        words,
        String::from_utf8(output.stderr).unwrap(),
    )
}

pub fn run(arguments: &[&str], input: &str) -> (i32, String, String) {
    finish(start(arguments), input)
}

/// What `top` prints, without the commands at its end.
pub fn top(arguments: &[&str], input: &str) -> String {
    let text = run(&[&["top"], arguments].concat(), input).1;
    text.split(" Next: ").next().unwrap().into()
}

pub fn diff(before: &str, after: &str, options: &[&str]) -> (i32, String, String) {
    run(&[&["diff", before, after], options].concat(), "")
}

/// A new folder with these files, each a path and a text.
pub fn folder(name: &str, files: &[(&str, &str)]) -> String {
    let root = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    std::fs::remove_dir_all(&root).ok();
    std::fs::create_dir_all(&root).unwrap();
    for (path, text) in files {
        let path = std::path::Path::new(&root).join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    root
}

pub fn fixture(path: &str) -> String {
    format!("{}/../../tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// Standard output as it is, of a command that must succeed.
pub fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

pub fn json(arguments: &[&str]) -> Value {
    serde_json::from_str(&printed(&mut tool(arguments))).unwrap()
}
