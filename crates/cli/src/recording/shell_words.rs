//! A command in one string, as `compare` takes it: `[cd FOLDER &&] [NAME=VALUE…] PROGRAM [ARGUMENT…] [< FILE]`.
//!
//! No shell runs it, since a shell would add to the time and hide what kind of program it is. So whatever else a shell would
//! give a meaning is refused, and not passed on as plain text.

use super::invocation::Invocation;
use anyhow::{Context, Result, bail};
use std::ffi::OsString;

pub fn parse_command(text: &str) -> Result<Invocation> {
    let (mut folder, mut command, mut input) = (None, text, None);
    for (at, operator) in operators(text.trim_end())? {
        let start = text.len() - command.len();
        match (operator, &words(&text[start..at])?[..]) {
            ("&&", [cd, name]) if cd == "cd" && folder.is_none() => {
                (folder, command) = (Some(name.into()), &text[at + 2..])
            }
            ("<", _) if input.is_none() => input = Some(at),
            _ => bail!(needs_shell(operator)),
        }
    }
    let (command, file) = match input {
        Some(at) => (
            &text[text.len() - command.len()..at],
            Some(words(&text[at + 1..])?),
        ),
        None => (command, None),
    };
    let input = match file.as_deref() {
        None => None,
        Some([file]) => Some(file.into()),
        Some(_) => bail!("The command must end with one file after <."),
    };
    Ok(Invocation {
        folder,
        input,
        ..Invocation::of_words(&words(command)?)?
    })
}

fn words(text: &str) -> Result<Vec<OsString>> {
    // A backslash parts the folders of a path there.
    let text = if cfg!(windows) {
        text.replace('\\', "/")
    } else {
        text.into()
    };
    let words = shlex::split(&text).context("A quotation mark in the command is not closed.")?;
    Ok(words.into_iter().map(OsString::from).collect())
}

/// Each `&&` and `<` outside of quotation marks, with its place.
fn operators(text: &str) -> Result<Vec<(usize, &'static str)>> {
    let (mut found, mut quote, mut characters) = (Vec::new(), None, text.char_indices().peekable());
    while let Some((at, c)) = characters.next() {
        let starts_word = || {
            text[..at]
                .chars()
                .next_back()
                .is_none_or(|before| before.is_whitespace() || before == '=')
        };
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => drop(characters.next()),
            (_, '$' | '`') => bail!(needs_shell(&c.to_string())),
            (Some(_), _) => {}
            (None, '\'' | '"') => quote = Some(c),
            (None, '&') if characters.next_if(|&(_, next)| next == '&').is_some() => {
                found.push((at, "&&"))
            }
            (None, '<') => found.push((at, "<")),
            (None, '|' | '&' | ';' | '>' | '(' | ')' | '*' | '?' | '[' | '{' | '\n') => {
                bail!(needs_shell(&c.escape_debug().to_string()))
            }
            (None, '~' | '#') if starts_word() => bail!(needs_shell(&c.to_string())),
            (None, _) => {}
        }
    }
    Ok(found)
}

fn needs_shell(syntax: &str) -> String {
    format!(
        "The command has `{syntax}`, but no shell runs it. If that is plain text, put it in single quotes. If you need a shell, name one, \
        as in \"sh -c './program | sort'\"."
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_keeps_its_folder_variables_words_and_input() {
        let text = r#"cd 'my app' && LEVEL=2 ./run --name "a && b" '$HOME' \* < in.txt"#;
        let command = parse_command(text).unwrap();
        assert_eq!(command.arguments, ["--name", "a && b", "$HOME", "*"]);
        assert_eq!(
            command.to_string(),
            "cd 'my app' && LEVEL=2 ./run --name 'a && b' '$HOME' '*' < in.txt"
        );
    }

    #[test]
    fn what_only_a_shell_can_do_is_refused() {
        for text in [
            "a | b",
            "a > out",
            "a; b",
            "make && ./a",
            "a *.txt",
            r#"a "$HOME""#,
            "a ~/x",
            "a &",
            "a < x < y",
            "a < x y",
            "a 'x",
            "",
            "A=1",
            "cd < x && a",
        ] {
            assert!(parse_command(text).is_err(), "{text}");
        }
    }
}
