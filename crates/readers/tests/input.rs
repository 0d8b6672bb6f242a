//! However a file arrives, it gives the same profile; what is no profile gets a message that says what it is.

mod compressors;
mod copies;
mod support;

use compressors::{bzip2, xz, zstd};
use profscope_model::profile::{Notes, Profile};
use profscope_model::{ErrorKind, Result};
use profscope_plan::Content;
use profscope_readers::{input, open};
use std::io::Read;
use support::*;

fn is_in(fixture: &str, folders: &[&str]) -> bool {
    fixture
        .split_once('/')
        .is_some_and(|(folder, _)| folders.contains(&folder))
}

fn texts() -> impl Iterator<Item = (String, String)> {
    let texts = fixtures()
        .into_iter()
        .filter(|(name, _)| {
            !is_in(
                name,
                &[
                    "pprof",
                    "pstats",
                    "jfr",
                    "perf_data",
                    "simpleperf",
                    "nettrace",
                ],
            )
        })
        .filter(|(name, _)| !name.ends_with(".dump"));
    texts.map(|(name, bytes)| (name, String::from_utf8(bytes).unwrap()))
}

/// The formats that people copy from a terminal, a mail or a web page.
fn reports() -> impl Iterator<Item = (String, String)> {
    texts().filter(|(name, text)| {
        !is_in(name, &["cpuprofile", "dhat", "flame_graph"])
            && !name.ends_with(".xml")
            && text.lines().count() > 4
    })
}

fn essence(bytes: &[u8]) -> Result<(Vec<String>, Profile)> {
    let profile = open::read(bytes, Default::default())?;
    let warnings = profile
        .notes
        .warnings
        .iter()
        .map(|warning| warning.message.clone())
        .collect();
    Ok((
        warnings,
        Profile {
            notes: Notes::default(),
            ..profile
        },
    ))
}

/// Names every fixture whose copy reads otherwise.
#[track_caller]
fn assert_harmless<T: AsRef<[u8]>, C: AsRef<[u8]>>(
    files: impl IntoIterator<Item = (String, T)>,
    copy: impl Fn(&T) -> C,
) {
    let fault = |(name, clean): (String, T)| match (
        essence(clean.as_ref()).unwrap(),
        essence(copy(&clean).as_ref()),
    ) {
        (_, Err(error)) => Some(format!("{name}: {error}")),
        (clean, Ok(copy)) => {
            (clean != copy).then(|| format!("{name} differs; warnings: {:?}", copy.0))
        }
    };
    let faults: Vec<_> = files.into_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines()
        .zip(1..)
        .map(|(line, number)| change(number, line) + "\n")
        .collect()
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    [0xfeff]
        .into_iter()
        .chain(text.encode_utf16())
        .flat_map(to_bytes)
        .collect()
}

/// Gives its bytes in pieces of random sizes.
struct Trickle<'a>(&'a [u8], Random, usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let size = buffer.len().min(1 + self.1.below(self.2));
        self.0.read(&mut buffer[..size])
    }
}

#[test]
fn chunk_boundaries_change_nothing() {
    let report_names: Vec<_> = reports().map(|report| report.0).collect();
    for (name, bytes) in fixtures() {
        // The format is told from the first 64 KiB at once, so blank lines push the second half past that.
        let padding = "\n".repeat((1usize << 16).saturating_sub(bytes.len() / 2));
        let padded = [padding.as_bytes(), &bytes].concat();
        let is_lines = report_names.contains(&name);
        for bytes in [Some(gzip(&bytes)), Some(bytes), is_lines.then_some(padded)]
            .into_iter()
            .flatten()
        {
            let whole = read(&bytes);
            for (seed, most) in [(1, 3), (2, 90), (3, 5000)] {
                let in_pieces =
                    open::read(Trickle(&bytes, Random(seed), most), Default::default()).unwrap();
                assert!(in_pieces == whole, "{name} in pieces of up to {most} bytes");
            }
        }
    }
}

#[test]
fn no_truncation_panics_or_invents_a_format() {
    let mut random = Random(4);
    for (name, bytes) in fixtures() {
        let format = read(&bytes).format;
        let ends: Vec<_> = (0..40)
            .map(|_| random.below(bytes.len().min(20_000)))
            .collect();
        for end in (0..bytes.len().min(600))
            .step_by(3)
            .chain(ends)
            .chain(bytes.len() - 8..bytes.len())
        {
            match open::read(&bytes[..end], Default::default()) {
                Ok(profile) => assert_eq!(profile.format, format, "{name} cut at {end}"),
                Err(error) => assert_eq!(error.kind, ErrorKind::Invalid, "{name} cut at {end}"),
            }
        }
    }
}

#[test]
fn a_cut_callgrind_file_shows_a_part_and_says_so() {
    let bytes = fixture("callgrind/instr.callgrind");
    let (total, mut random) = (read(&bytes).parts[0].total(0), Random(5));
    for bytes in [gzip(&bytes), bytes] {
        for _ in 0..40 {
            let end = bytes.len() / 4 + random.below(bytes.len() / 2);
            let profile = read(&bytes[..end]);
            assert!(
                warns(&profile, "cut off") && profile.parts[0].self_cost.sum(0) < total,
                "cut at {end}"
            );
            assert_eq!(profile.parts[0].total(0), total, "cut at {end}");
        }
    }
}

#[test]
fn compression_changes_nothing_even_in_two_members() {
    for pack in [gzip, bzip2, zstd, xz] {
        assert_harmless(fixtures(), |bytes| {
            let (first, second) = bytes.split_at(bytes.len() / 3);
            [pack(first), pack(second)].concat()
        });
    }
}

#[test]
fn line_ends_and_encodings_change_nothing() {
    assert_harmless(texts(), |text| text.replace('\n', "\r\n"));
    assert_harmless(texts(), |text| text.replace('\n', "\r"));
    assert_harmless(texts(), |text| format!("\u{feff}{text}"));
    assert_harmless(texts(), |text| {
        utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)
    });
    assert_harmless(texts(), |text| gzip(&utf16(text, u16::to_be_bytes)));
}

#[test]
fn a_file_is_told_by_its_start_whether_or_not_it_is_compressed() {
    for (name, bytes, content) in [
        ("a.c", b"main;work 5\n".to_vec(), Content::Profile),
        ("trace", b"memray\0\0\0".to_vec(), Content::Profile),
        (
            "gmon.out",
            fixture("gmon/pie.gmon.out"),
            Content::ProfileNeedingExecutable,
        ),
        ("pie", fixture("gmon/src/pie"), Content::Executable),
        (
            "perf-7.map",
            b"100 40 work 5\n".to_vec(),
            Content::Companion,
        ),
        ("a.zip", b"PK\x03\x04\0\0".to_vec(), Content::Archive),
        ("notes", b"Dear reader,\n".to_vec(), Content::Text),
        ("logo", b"\x89PNG\r\n\x1a\n\0\0".to_vec(), Content::Other),
        ("empty", Vec::new(), Content::Other),
    ] {
        for bytes in [gzip(&bytes), bytes] {
            assert_eq!(input::inspect(name, &bytes[..]).content, content, "{name}");
        }
    }
}

#[test]
fn mail_quoting_changes_nothing() {
    assert_harmless(reports(), |text| {
        each_line(text, |_, line| format!("> {line}"))
    });
    assert_harmless(reports(), |text| {
        format!(
            "On Monday you wrote:\n{}\nIs that slow?\n",
            each_line(text, |_, line| format!(">> {line}"))
        )
    });
}

#[test]
fn the_prefix_of_a_log_changes_nothing() {
    let logs: [fn(usize) -> String; 13] = [
        |tick| format!("2026-03-01 12:00:09,{:03} - bench - INFO - ", tick % 1000),
        |_| "[pod/till-7d9f/app] ".into(),
        |tick| {
            format!(
                "build (linux, 3.12)\tRun python -m bench --size 10 --seed 7 | head -30\t2026-03-01T12:00:09.{tick:07}Z "
            )
        },
        |tick| format!("2026-03-01T12:00:{:02}.{tick:07}Z ", tick % 60),
        |tick| format!("test\tRun the benchmark\t2026-03-01T12:00:09.{tick:07}Z "),
        |tick| format!("2026-03-01T12:00:09.{tick:06}Z 01O "),
        |tick| format!("[2026-03-01T12:00:09.{:03}Z] ", tick % 1000),
        |tick| format!("12:00:{:02}  ", tick % 60),
        |_| "web-1  | ".into(),
        |tick| format!("\x1b[36mweb_1  |\x1b[0m 2026-03-01T12:00:09.{tick}Z "),
        |tick| format!("#12 {}.{:03} ", tick / 7, tick % 1000),
        |tick| format!("Mar 01 12:00:{:02} build7 bench[4711]: ", tick % 60),
        |tick| format!("2026-03-01 12:00:09,{:03} INFO ", tick % 1000),
    ];
    // JSON is not read by lines, and no program prints it to a log for people to read.
    let printed = || reports().filter(|(_, text)| !text.trim_start().starts_with(['{', '[']));
    for prefix in logs {
        assert_harmless(printed(), |text| {
            each_line(text, |number, line| prefix(number) + line)
        });
    }
}

#[test]
fn the_mark_of_a_report_s_comments_is_no_part_of_a_log_s_prefix() {
    let table =
        "#\n# Samples: 8  of event 'cycles'\n#\n# Overhead  Symbol\n  100.00%  [.] main\n#\n";
    copies::assert_reads_alike(
        table,
        &each_line(table, |_, line| format!("12:00:01 {line}")),
    );
}

#[test]
fn a_name_before_each_line_is_a_prefix_only_where_the_text_needs_that() {
    let table = copies::text("pstats_text/whole.txt");
    copies::assert_reads_alike(
        &table,
        &each_line(&table, |_, line| format!("[pod/shop-7d9f/web] {line}")),
    );
    assert_eq!(
        names(&read("[GC] worker;mark 4\n[GC] worker;sweep 2\n")),
        ["[GC] worker", "mark", "sweep"]
    );
}

#[test]
fn a_profiler_s_web_page_is_told_from_a_site_s() {
    for (head, phrase) in [
        ("<title>Flame Graph</title>", "folded stacks"),
        (
            "<a href='https://github.com/async-profiler/async-profiler'>",
            "jfrconv -o collapsed",
        ),
        (
            "<script>pyinstrumentHTMLRenderer.render()</script>",
            "-r pyisession",
        ),
        (
            "<title>FlameGraph/out.folded</title><meta property=\"og:type\">",
            "raw file",
        ),
    ] {
        let message = refusal(format!("<!DOCTYPE html>\n<html>{head}</html>")).message;
        assert!(message.contains(phrase), "{message}");
    }
}

#[test]
fn a_web_page_with_its_gutter_above_changes_nothing() {
    assert_harmless(reports(), |text| {
        let gutter = each_line(text, |number, _| number.to_string());
        format!(
            "Skip to content\nSign in\nStar\n1\nRaw\nBlame\n{gutter}{text}\nTerms\nPrivacy\nContact us\n"
        )
    });
}

#[test]
fn numbered_lines_change_nothing() {
    assert_harmless(reports(), |text| {
        each_line(text, |number, line| format!("{number:6}\t{line}"))
    });
}

#[test]
fn collapsed_spaces_change_nothing() {
    // Without times and objects, only the tabs show that a text is from perf.
    let is_bare = |name: &str| name == "perf/few-fields.txt";
    let keeps_meaning = |name: &str| {
        !is_bare(name) && !TREES.contains(&name) && !is_in(name, &["instruments_copy"])
    };
    assert_harmless(
        reports().filter(|report| keeps_meaning(&report.0)),
        |text| copies::collapsed(text),
    );
    refusal(copies::collapsed(&copies::text("perf/few-fields.txt")));
}

/// In these, only the indentation says who calls whom.
const TREES: [&str; 3] = [
    "sample/editor.txt",
    "perf_report/trees.txt",
    "v8_ticks/sheet.txt",
];

#[test]
fn a_tree_without_its_indentation_names_the_cause() {
    let [only_a_tree, with_a_table @ ..] = TREES;
    assert!(
        refusal(copies::collapsed(&copies::text(only_a_tree)))
            .message
            .contains("lost the spaces")
    );
    for path in with_a_table {
        let (clean, copy) = (
            read(fixture(path)),
            read(copies::collapsed(&copies::text(path))),
        );
        assert!(warns(&copy, "indentation"), "{path}");
        assert_eq!(copy.parts[0].total(0), clean.parts[0].total(0), "{path}");
    }
}

#[test]
fn no_break_spaces_change_nothing() {
    assert_harmless(reports(), |text| text.replace(' ', "\u{a0}"));
}

#[test]
fn what_is_no_profile_is_named() {
    let tar = [&[0; 257][..], b"ustar"].concat();
    let unmarked = &utf16("events: Ir\nfn=main\n1 1\n", u16::to_le_bytes)[2..];
    let cases: [(&[u8], &str); 24] = [
        (b"", "empty"),
        (b" \r\n\n", "empty"),
        (&gzip(b""), "empty"),
        (&gzip(&vec![b'\n'; 2 << 20]), "blank space"),
        (b"\x89PNG\r\n\x1a\n", "picture"),
        (b"\xff\xd8\xff\xe0", "picture"),
        (b"<?xml version=\"1.0\"?>\n<svg></svg>", "picture"),
        (b"%PDF-1.7\n", "PDF"),
        (b"PERFILE2\x68\0\0\0", "perf.data is damaged or cut off"),
        (b"2ELIFREP\0\0\0\0\0\0\0\x68", "perf script"),
        (b"PK\x03\x04", "archive"),
        (&tar, "archive"),
        (b"\x01\x02\0\xff\x03", "binary data"),
        (unmarked, "UTF-16"),
        (b"<!DOCTYPE html>\n<html><svg></svg></html>", "web page"),
        (
            b"Dear all,\nevents: a picnic and a talk.\nSee you there.\n",
            "not the output of a known profiler",
        ),
        (b"events: Ir fn=main 1 5 fn=work 2 7", "line breaks"),
        (b"fn=main\n1 5\n", "header"),
        (b"# callgrind format\nevents: Ir\n", "no measurements"),
        (&fixture("massif/src/thumbs.ms_print"), "ms_print"),
        (
            b" Performance counter stats for './app':\n\n   12.50 msec task-clock\n",
            "perf stat",
        ),
        (b"sample.interval=20000\n\"fit\" \"main\"\n", "Rprof"),
        (
            b"{\"name\": \"shop\", \"threads\": 4, \"profiles\": [\"dev\"]}",
            "not the output of a known profiler",
        ),
        (
            b"12:00:01 INFO 45.00% of the disk is used\n12:00:02 INFO 46.00% of the disk is used\n",
            "not the output of a known profiler",
        ),
    ];
    for (bytes, phrase) in cases {
        let error = refusal(bytes);
        assert!(error.message.contains(phrase), "{phrase}: {error}");
    }
}

#[test]
fn an_unread_profile_is_named_with_its_conversion() {
    let rule = format!("{}+{}", "-".repeat(11), "-".repeat(55));
    let traces =
        format!("Type: cpu\n{rule}\n      10ms   main.work\n             main.main\n{rule}\n");
    let etl = [&[0; 300][..], &utf16("C:\\boot.etl", u16::to_le_bytes)].concat();
    let cases: [(&[u8], &str); 6] = [
        (b"memray\0\x0d\0\0\0", "memray transform speedscope"),
        (
            b"\x04\x22\x4d\x18\x40\x40\xc0\x0b\0\0\x80memray\0\x0d\0\0\0",
            "memray transform speedscope",
        ),
        (
            b"bplist00\xd4\x01\x02\x03com.apple.xray.owner",
            "xctrace export --input",
        ),
        (&etl, "samply import"),
        (&b"\x0a\x02\x40\x01".repeat(3), "traceconv json"),
        (traces.as_bytes(), "pprof -proto"),
    ];
    for (bytes, phrase) in cases {
        let error = refusal(bytes);
        assert!(error.message.contains(phrase), "{phrase}: {error}");
    }
}

#[test]
fn a_terminal_s_colours_are_no_part_of_the_text() {
    let coloured = "\x1b[1;32mevents: Ir\x1b[0m\nfn=\x1b[01m\x1b[Kmain\x1b[m\n1 5\n";
    assert_eq!(read(coloured), read("events: Ir\nfn=main\n1 5\n"));
}

#[test]
fn a_stray_nul_does_not_make_a_text_binary() {
    let profile = read("# copied\0\nevents: Ir\nfl=main.c\nfn=main\n1 5\n2 7\n");
    assert_eq!(Costs::of(&profile, "Ir").self_cost("main"), 12);
}

#[test]
fn padding_behind_a_compressed_file_changes_nothing() {
    let text = b"main;parse 100\nmain;draw 20\n";
    for pack in [gzip, bzip2, zstd, xz] {
        for padding in [&[0; 700][..], b"\n"] {
            assert_eq!(read([&pack(text), padding].concat()), read(text));
            assert_eq!(
                read([&pack(&text[..9]), padding, &pack(&text[9..])].concat()),
                read(text)
            );
        }
        let damaged = [
            &pack(text)[..],
            b"the remains of a second member, whose start is lost",
        ]
        .concat();
        assert!(refusal(damaged).message.contains("damaged"));
    }
}

#[test]
fn quote_marks_are_told_from_names_that_start_like_them() {
    let stacks = ">>=;bind 8\n>>=;>> 2\n>;compare 1\n";
    for text in [
        stacks.into(),
        each_line(stacks, |_, line| format!("> {line}")),
    ] {
        assert_eq!(names(&read(text)), [">>=", "bind", ">>", ">", "compare"]);
    }
    for text in [
        ">main;a 1\n>main;b 2\n",
        "main;a 1\n> main;b 2\n",
        "    > > main;a 1\n    > > main;b 2\n",
    ] {
        assert_eq!(names(&read(text)), ["main", "a", "b"], "{text}");
    }
}

#[test]
fn a_file_has_the_title_that_its_users_know() {
    for (path, title) in [
        ("basic.callgrind", "Callgrind"),
        ("basic.cachegrind", "Cachegrind"),
        ("xdebug.out", "Xdebug"),
    ] {
        let profile = read(fixture(&format!("callgrind/{path}")));
        assert_eq!(
            (profile.format_title(), profile.format.name()),
            (title, "callgrind")
        );
    }
}
