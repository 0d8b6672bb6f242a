//! What `perf record` was told to watch, as its command line says.

use profscope_model::profile::Coverage;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Program(Coverage),
    /// All that ran on some or all CPUs.
    System,
}

/// The short options that take a value, which may follow in the same word.
const LETTERS_WITH_VALUE: &str = "CDFGcejkmoprtu";
/// The long options whose value may be a word of its own.
const NAMES_WITH_VALUE: [&str; 16] = [
    "branch-filter",
    "call-graph",
    "cgroup",
    "clockid",
    "control",
    "count",
    "cpu",
    "delay",
    "event",
    "filter",
    "freq",
    "mmap-pages",
    "output",
    "pid",
    "tid",
    "uid",
];

impl Target {
    pub fn of_command(command: &str) -> Self {
        let mut words = command
            .split_whitespace()
            .skip_while(|&word| word != "record")
            .skip(1);
        let mut target = Self::Program(Coverage::Whole);
        while let Some(word) = words.next() {
            let (options, wants_value): (Vec<&str>, _) = match word.strip_prefix("--") {
                Some("") => return target,
                Some(long) => (
                    Vec::from_iter(long.split('=').next()),
                    NAMES_WITH_VALUE.contains(&long),
                ),
                None if let Some(letters) = word.strip_prefix('-') => {
                    let valued = letters.find(|letter| LETTERS_WITH_VALUE.contains(letter));
                    let flags = &letters[..valued.map_or(letters.len(), |at| at + 1)];
                    (
                        flags.split("").collect(),
                        valued.is_some() && flags == letters,
                    )
                }
                // The program's own arguments start here.
                None => return target,
            };
            for option in options {
                match option {
                    "a" | "all-cpus" | "C" | "cpu" => return Self::System,
                    "p" | "pid" | "t" | "tid" | "u" | "uid" | "G" | "cgroup" | "D" | "delay" => {
                        target = Self::Program(Coverage::Window)
                    }
                    _ => {}
                }
            }
            if wants_value {
                words.next();
            }
        }
        match target {
            Self::Program(Coverage::Whole) => Self::Program(Coverage::Unknown),
            target => target,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_options_of_perf_count() {
        for (command, target) in [
            (
                "/usr/bin/perf record -e cpu-clock -F 999 -g ./shop -p 80",
                Target::Program(Coverage::Whole),
            ),
            (
                "perf record --call-graph dwarf -o out -- shop -a",
                Target::Program(Coverage::Whole),
            ),
            (
                "perf record -F99 -gp 41 sleep 5",
                Target::Program(Coverage::Window),
            ),
            ("perf record --pid=41", Target::Program(Coverage::Window)),
            ("perf record -ag sleep 5", Target::System),
            ("", Target::Program(Coverage::Unknown)),
        ] {
            assert_eq!(Target::of_command(command), target, "{command}");
        }
    }
}
