//! Says what an input that is no profile seems to be, and what to do.

use super::foreign::Foreign;
use crate::formats;
use profscope_binaries::Kind;
use profscope_plan::{Content, Inspection};

const PICTURE: &str =
    "This is a picture. Open the file that the profiler wrote, not a picture of it.";
const ARCHIVE: &str =
    "This is an archive that Profscope cannot unpack. Unpack it, and open the profile inside.";

/// This much of the start tells text from binary data.
const TEXT_SAMPLE_BYTES: usize = 1024;
/// Text has at most one control character in this many bytes.
const BYTES_PER_CONTROL: usize = 32;
/// This control character starts a terminal's colour codes, so it does not count as a sign of binary data.
const ESCAPE: u8 = 0x1b;
/// The phrases of [`TEXT`] are sought in this much of the start.
const SEARCHED_BYTES: usize = 1 << 16;
/// Blank space or a single line is worth a message of its own from this size on.
const HUGE_BYTES: usize = 1 << 20;

/// Offset, magic bytes, advice.
const BINARY: [(usize, &[u8], &str); 7] = [
    (0, b"\x89PNG", PICTURE),
    (0, b"\xff\xd8\xff", PICTURE),
    (0, b"GIF8", PICTURE),
    (8, b"WEBP", PICTURE),
    (
        0,
        b"%PDF",
        "This is a PDF document. Open the file that the profiler wrote, or paste its text.",
    ),
    (0, b"7z\xbc\xaf", ARCHIVE),
    (0, b"Rar!\x1a", ARCHIVE),
];

/// A phrase near the start of a text, and advice.
const TEXT: [(&str, &str); 2] = [
    (
        "<title>Profscope",
        "This is a saved report, or Profscope itself. Open this file itself in the browser, for example with a double click.",
    ),
    ("<svg", PICTURE),
];

pub(super) fn is_text(head: &[u8]) -> bool {
    let start = &head[..head.len().min(TEXT_SAMPLE_BYTES)];
    let is_control =
        |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace() && **byte != ESCAPE;
    // Some magic bytes are letters, which a name may hold too: `ustar` is in "mustard".
    match start.iter().filter(is_control).count() {
        0 => true,
        controls => {
            controls * BYTES_PER_CONTROL <= start.len()
                && advice_for_binary(head).is_none()
                && Foreign::of_binary(head).is_none()
        }
    }
}

fn advice_for_binary(head: &[u8]) -> Option<&'static str> {
    BINARY
        .iter()
        .find(|(offset, magic, _)| {
            head.get(*offset..)
                .is_some_and(|rest| rest.starts_with(magic))
        })
        .map(|&(_, _, advice)| advice)
}

/// Explains an input that is neither a known format, nor a companion, nor an archive.
pub(super) fn explain(head: &[u8]) -> Inspection {
    if head.trim_ascii().is_empty() {
        let message = if head.len() > HUGE_BYTES {
            "This file starts with megabytes of blank space, which no profile does."
        } else {
            "The file is empty. A profiler writes its output when the program exits normally."
        };
        return Inspection::new(Content::Other, message);
    }
    if head.starts_with(b"\x7fELF") {
        let refusal = "This is an object file, which is no program and no profile.";
        return Inspection::new(Content::Other, refusal);
    }
    if let Some(advice) = advice_for_binary(head) {
        return advised(advice);
    }
    if !is_text(head) {
        if let Some(foreign) = Foreign::of_binary(head) {
            return unreadable(foreign.refusal());
        }
        let is_wide = head.len() >= 8
            && (0..2).any(|odd| {
                head.iter()
                    .skip(odd)
                    .step_by(2)
                    .take(32)
                    .all(|&byte| byte == 0)
            });
        if is_wide && head.iter().take(8).any(u8::is_ascii_graphic) {
            return unreadable(
                "This seems to be UTF-16 text without a byte-order mark. Save it as UTF-8.",
            );
        }
        return Inspection::new(
            Content::Other,
            format!(
                "This is binary data of an unknown kind. {}",
                known_formats()
            ),
        );
    }
    let text = String::from_utf8_lossy(&head[..head.len().min(SEARCHED_BYTES)]);
    let start = text.trim_start().to_ascii_lowercase();
    let is_page = start.starts_with("<!doctype html") || start.starts_with("<html");
    let known = TEXT
        .iter()
        .find(|(phrase, advice)| text.contains(phrase) && !(is_page && *advice == PICTURE));
    let other_text =
        |what: &str| Inspection::new(Content::Text, format!("{what} {}", known_formats()));
    let of_page = is_page.then(|| Foreign::of_page(&start)).flatten();
    if let Some(foreign) = of_page
        .or(Foreign::of_text(&text))
        .filter(|_| known.is_none())
    {
        return unreadable(foreign.refusal());
    }
    match known {
        Some((_, advice)) => advised(advice),
        None if is_page => unreadable(
            "This is a web page. Download the raw file, or copy the page's text and paste it here.",
        ),
        None if text.contains("events:") && text.contains("fn=") => unreadable(
            "This looks like a callgrind file that has lost its line breaks. Copy it again from the raw file.",
        ),
        None if text.lines().any(|line| line.starts_with("fn=")) => unreadable(
            "This looks like part of a callgrind file, but its header with the `events:` line is missing.",
        ),
        None if head.len() > HUGE_BYTES && !head.contains(&b'\n') => {
            other_text("This is one line of text, megabytes long, in no known format.")
        }
        None => other_text("This is text, but not the output of a known profiler."),
    }
}

/// Describes a companion file, with the message to show if no profile has a use for it.
pub(super) fn companion(kind: Kind) -> Inspection {
    let (content, refusal) = match kind {
        Kind::KernelSymbols => (
            Content::Companion,
            "This is a list of the kernel's symbols, not a profile. Add the perf.data that it is for.",
        ),
        Kind::PerfMap(_) => (
            Content::Companion,
            "This is a perf map, not a profile. Add the perf.data that it is for.",
        ),
        Kind::SourceMap => (
            Content::Companion,
            "This is a source map, not a profile. Add the profile of V8 that it is for.",
        ),
        Kind::MachO => (
            Content::Executable,
            "This is a Mach-O executable or debug file, not a profile. Add the profile of samply or Instruments that it is for.",
        ),
        Kind::ObjectFile => (
            Content::Companion,
            "This is an object file or a static library, not a profile. Add the executable that was linked from it, and its profile.",
        ),
        Kind::Pe => (
            Content::Executable,
            "This is a PE executable, not a profile. Add the profile of samply that it is for.",
        ),
        Kind::Pdb => (
            Content::Executable,
            "This is a PDB, not a profile. Add the profile of samply that it is for.",
        ),
        Kind::Elf => (
            Content::Executable,
            "This is an ELF executable, not a profile. Add the gmon.out that it wrote (build it with -pg), \
             or its perf.data, Callgrind or pprof profile.",
        ),
    };
    Inspection::new(content, refusal)
}

/// Something that seems to hold measurements, but cannot be read.
fn unreadable(refusal: &str) -> Inspection {
    Inspection::new(Content::Profile, refusal)
}

pub(super) fn cut_off() -> Inspection {
    unreadable("The compressed file is cut off before any profile shows. Copy it again.")
}

/// Wraps the advice for a recognised kind of file. Any kind but a picture may hold measurements.
fn advised(advice: &str) -> Inspection {
    if advice == PICTURE {
        Inspection::new(Content::Other, advice)
    } else {
        unreadable(advice)
    }
}

/// The page and the command line unpack archives, so a user sees this message only where they cannot.
pub(super) fn archive() -> Inspection {
    let refusal = "This is an archive. Open it by itself, as a file, to have it unpacked.";
    Inspection::new(Content::Archive, refusal)
}

fn known_formats() -> String {
    let mut names = formats::listed_names();
    let last = names.pop().unwrap_or_default();
    format!("Profscope reads {} and {last} output.", names.join(", "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_known_formats_make_a_sentence() {
        assert_eq!(
            super::known_formats(),
            "Profscope reads bcc, bpftrace, callgrind, Chrome traces, cProfile, .cpuprofile, DHAT, DTrace, Firefox Profiler, \
             folded stacks, gprof, .heapprofile, heaptrack, Instruments, Java Flight Recorder, loop profiler, macOS sample, Massif, \
             .nettrace, node --prof-process, opreport, perf report, perf script, perf.data, pprof, pyinstrument, Safari, simpleperf, \
             speedscope, stackprof, SVG flame graphs and Xdebug output."
        );
    }
}
