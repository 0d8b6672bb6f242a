//! Width, colour, completions and the manual page.

mod support;

use support::*;

fn commands() -> Vec<Vec<String>> {
    let example = |name: &str| fixture(&format!("../../www/examples/{name}"));
    let (cpp, before, after) = (
        example("cpp.callgrind.gz"),
        example("callgrind.out"),
        example("callgrind-after.out"),
    );
    let source = fixture("../../tools/examples");
    let commands: [&[&str]; 5] = [
        &["top", &cpp, "--limit", "200"],
        &["top", &cpp, "--group", "file"],
        &["calls", &cpp, "main"],
        &["annotate", &cpp, "main", "--source", &source],
        &["diff", &before, &after],
    ];
    commands
        .map(|words| words.iter().map(|word| word.to_string()).collect())
        .into()
}

#[test]
fn no_line_is_wider_than_the_terminal_and_no_row_is_lost() {
    let percentages = |text: &str| text.lines().filter(|line| line.contains("%  ")).count();
    for arguments in commands() {
        for width in [60, 80, 120] {
            let text = printed(tool(&[]).args(&arguments).env("COLUMNS", width.to_string()));
            let widest = text
                .lines()
                // A command that is wrapped could not be copied.
                .filter(|line| !line.starts_with("  profscope "))
                .max_by_key(|line| line.chars().count())
                .unwrap();
            assert!(
                widest.chars().count() <= width,
                "{arguments:?} in {width}: {widest}"
            );
            if arguments[0] == "top" {
                assert_eq!(
                    percentages(&text),
                    percentages(&printed(tool(&[]).args(&arguments)))
                );
            }
        }
    }
}

#[test]
fn a_narrow_table_keeps_its_order_and_says_what_it_lacks() {
    let name = "a_function_with_a_rather_long_name";
    let path = file("narrow.out", &BEFORE.replace("work", name));
    let top =
        |options: &[&str]| printed(tool(&[&["top", &path], options].concat()).env("COLUMNS", "30"));
    let text = top(&["--sort", "calls"]);
    assert!(
        text.contains("Calls  Function") && text.contains("A wider terminal also shows:"),
        "{text}"
    );
    assert!(
        text.lines().any(|line| line.contains(" 4  a_func")
            && line.contains('…')
            && line.ends_with("name")),
        "{text}"
    );
    assert!(top(&["--full-names"]).contains(&format!("  {name}\n")));
}

#[test]
fn colour_changes_no_text_and_never_reaches_a_program() {
    let path = file("coloured.out", BEFORE);
    let forced = |arguments: &[&str]| printed(tool(arguments).env("CLICOLOR_FORCE", "1"));
    let (plain, coloured) = (printed(&mut tool(&["top", &path])), forced(&["top", &path]));
    assert!(coloured.contains("\x1b[1m") && !plain.contains('\x1b'));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
    assert_eq!(
        printed(
            tool(&["top", &path])
                .env("CLICOLOR_FORCE", "1")
                .env("NO_COLOR", "1")
        ),
        plain
    );
    for format in ["json", "markdown"] {
        assert!(!forced(&["diff", &path, &path, "--format", format]).contains('\x1b'));
    }
}

#[test]
fn completions_and_the_manual_know_every_command_and_option() {
    for arguments in [
        &["completions", "bash"][..],
        &["completions", "zsh"],
        &["completions", "fish"],
        &["man"],
    ] {
        let text = printed(&mut tool(arguments)).replace("\\-", "-");
        for word in [
            "annotate",
            "instructions",
            "fail-function-above",
            "include-source",
            "viewer",
        ] {
            assert!(text.contains(word), "{word} in {arguments:?}");
        }
    }
}
