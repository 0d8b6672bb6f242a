#![allow(dead_code)] // Each test file uses its own few of these.

pub mod threads;

use profscope_model::profile::Profile;
use profscope_protocol::*;
use profscope_readers::binaries::{Companion, Companions};
use profscope_views::Session;
use profscope_views::export::{document::Printout, function::Style, top};
use std::path::PathBuf;
use std::rc::Rc;

/// `main` (10) calls `parse` (100) and `draw` (40); both call `malloc` (150 and 50), which is in libc.
pub const SMALL: &str = "events: Ir\nob=app\nfl=src/app.c\nfn=main\n1 10\ncfn=parse\ncalls=1 1\n2 250\ncfn=draw\ncalls=2 1\n3 90\n\
    fn=parse\n10 30\n12 70\ncob=/lib/libc.so.6\ncfi=malloc.c\ncfn=malloc\ncalls=30 1\n11 150\n\
    fn=draw\n20 40\ncob=/lib/libc.so.6\ncfi=malloc.c\ncfn=malloc\ncalls=10 1\n21 50\n\
    ob=/lib/libc.so.6\nfl=malloc.c\nfn=malloc\n5 200\n";

pub fn read(text: impl AsRef<[u8]>) -> Profile {
    profscope_readers::open::read(text.as_ref(), Default::default()).unwrap()
}

pub fn open(text: impl AsRef<[u8]>) -> Session {
    Session::new(read(text))
}

pub fn compare(before: impl AsRef<[u8]>, after: impl AsRef<[u8]>) -> Session {
    let mut session = open(after);
    session.set_baseline(Some(read(before))).unwrap();
    session
}

/// Every fixture, with its path.
pub fn fixtures() -> Vec<(PathBuf, Profile)> {
    let folders =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures")).unwrap();
    let paths = folders
        .flat_map(|folder| {
            std::fs::read_dir(folder.unwrap().path())
                .into_iter()
                .flatten()
        })
        .map(|file| file.unwrap().path());
    let read = |path: PathBuf| {
        let program = path
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .strip_suffix(".gmon.out");
        let executable = program.map(|program| Companion {
            name: program.into(),
            source: Rc::new(std::fs::read(path.with_file_name("src").join(program)).unwrap()),
        });
        let companions = Companions::new(executable.into_iter().collect(), Default::default());
        let bytes = std::fs::read(&path).unwrap();
        let profile = profscope_readers::open::read(&bytes[..], companions).unwrap();
        (path, profile)
    };
    paths
        .filter(|path| path.is_file() && path.extension().is_none_or(|ending| ending != "md"))
        .map(read)
        .collect()
}

pub fn functions() -> TableKind {
    TableKind::Functions {
        grouping: None,
        within: None,
        extras: Vec::new(),
    }
}

pub fn lines(function: Key) -> TableKind {
    TableKind::Lines {
        function,
        extras: Vec::new(),
        wanted: None,
    }
}

pub fn graph(detail: i32) -> PictureKind {
    PictureKind::Graph {
        detail,
        around: false,
        revealed: Vec::new(),
    }
}

pub fn view(kind: ChartKind) -> ChartView {
    ChartView {
        kind,
        collapses_recursion: false,
        detail: Stretch::WHOLE,
    }
}

pub fn flame_view(bottom_up: bool) -> ChartView {
    view(ChartKind::Flame {
        bottom_up,
        zoom: Vec::new(),
    })
}

pub fn flame(bottom_up: bool) -> PictureKind {
    PictureKind::Chart(flame_view(bottom_up))
}

pub fn chart_query(view: ChartView) -> ChartQuery {
    ChartQuery {
        view,
        width: 1000,
        selected: None,
        colouring: None,
    }
}

pub fn chart(session: &mut Session, lens: &Lens, view: ChartView) -> Chart {
    asked_chart(session, lens, chart_query(view))
}

pub fn asked_chart(session: &mut Session, lens: &Lens, query: ChartQuery) -> Chart {
    let Answer::Chart(chart) = session.answer(lens, &Question::Chart(query)) else {
        panic!("not a chart")
    };
    chart
}

pub fn sliced(slice: Slice) -> Lens {
    Lens {
        slice,
        ..Lens::default()
    }
}

/// `FROM,TO` in seconds.
pub fn during(range: &str) -> Lens {
    sliced(Slice {
        range: Some(TimeRange::parse(range).unwrap()),
        ..Slice::default()
    })
}

/// What perf prints for a sample of 1 ms. `who` is a name and ids, and the stack starts at its root.
pub fn perf_sample(who: &str, milliseconds: u32, stack: &str) -> String {
    let frames: String = stack
        .rsplit(';')
        .map(|name| format!("\t  401000 {name}+0x1 (/bin/app)\n"))
        .collect();
    format!(
        "{who} {}: 1000000 cpu-clock:\n{frames}\n",
        perf_time(milliseconds)
    )
}

/// `switch` is such as `OUT preempt`.
pub fn perf_switch(who: &str, milliseconds: u32, switch: &str) -> String {
    format!(
        "{who} {}: PERF_RECORD_SWITCH {switch}\n",
        perf_time(milliseconds)
    )
}

/// perf's clock does not start with the program.
fn perf_time(milliseconds: u32) -> String {
    format!(
        "{}.{:03}000",
        500 + milliseconds / 1000,
        milliseconds % 1000
    )
}

/// A sample for each millisecond from `times`.
pub fn perf_run(who: &str, times: std::ops::Range<u32>, stack: &str) -> String {
    times.map(|time| perf_sample(who, time, stack)).collect()
}

/// A pprof file in which the function `work` has these samples: a count, and labels such as `tenant=a route=b`.
pub fn labelled(samples: &[(i64, &str)]) -> Vec<u8> {
    use profscope_pprof_messages::{Function, Label, Line, Location, Sample, ValueType, field};
    use prost::encoding::{message, string};
    let mut texts = ["", "samples", "count", "work"].map(String::from).to_vec();
    let mut bytes = Vec::new();
    message::encode(
        field::SAMPLE_TYPE,
        &ValueType { name: 1, unit: 2 },
        &mut bytes,
    );
    message::encode(
        field::FUNCTION,
        &Function {
            id: 1,
            name: 3,
            system_name: 0,
            file: 0,
        },
        &mut bytes,
    );
    let lines = vec![Line {
        function: 1,
        line: 1,
    }];
    message::encode(
        field::LOCATION,
        &Location {
            id: 1,
            mapping: 0,
            address: 1,
            lines,
        },
        &mut bytes,
    );
    for &(count, labels) in samples {
        let label = |label: &str| {
            texts.extend(label.split('=').map(String::from));
            let text = texts.len() as u64 - 1;
            Label {
                key: text - 1,
                text,
                number: 0,
                unit: 0,
            }
        };
        let labels = labels.split_whitespace().map(label).collect();
        message::encode(
            field::SAMPLE,
            &Sample {
                locations: vec![1],
                values: vec![count],
                labels,
            },
            &mut bytes,
        );
    }
    for text in &texts {
        string::encode(field::STRING, text, &mut bytes);
    }
    bytes
}

pub fn filtered(text: &str) -> Lens {
    Lens {
        filter: Pattern {
            text: text.into(),
            ..Pattern::default()
        },
        ..Lens::default()
    }
}

/// The chosen columns of all rows of a profile's table.
pub fn rows(text: &str, lens: &Lens, kind: TableKind, keys: &[&str]) -> Vec<String> {
    cells(&table(&mut open(text), lens, all_rows(kind)), keys)
}

pub fn all_rows(kind: TableKind) -> TableQuery {
    TableQuery {
        kind,
        sort: None,
        first_row: 0,
        rows: 10_000,
        find: None,
    }
}

pub fn query(kind: PictureKind) -> PictureQuery {
    PictureQuery {
        kind,
        width: 700,
        height: 700,
        selected: None,
        colouring: None,
        sample_width: None,
    }
}

pub fn table(session: &mut Session, lens: &Lens, query: TableQuery) -> Table {
    let Answer::Table(table) = session.answer(lens, &Question::Table(query)) else {
        panic!("not a table")
    };
    table
}

pub fn picture(session: &mut Session, lens: &Lens, query: PictureQuery) -> Picture {
    let Answer::Picture(picture) = session.answer(lens, &Question::Picture(query)) else {
        panic!("not a picture")
    };
    picture
}

pub fn overview(session: &mut Session, lens: &Lens) -> Overview {
    let Answer::Overview(overview) = session.answer(lens, &Question::Overview) else {
        panic!("not an overview")
    };
    overview
}

pub fn id(session: &Session, name: &str) -> Key {
    session
        .named(name)
        .iter()
        .find_map(|found| {
            if let Hidden::Function(id) = found {
                Some(*id)
            } else {
                None
            }
        })
        .unwrap()
}

/// The text of the chosen columns, a row to a string.
pub fn cells(table: &Table, keys: &[&str]) -> Vec<String> {
    let index = |key: &&str| {
        table
            .columns
            .iter()
            .position(|column| column.key == *key)
            .unwrap()
    };
    let text = |row: &Row| {
        keys.iter()
            .map(|key| row.cells[index(key)].text.trim())
            .collect::<Vec<_>>()
            .join(" ")
            .trim()
            .to_owned()
    };
    table.rows.iter().map(text).collect()
}

pub fn exported(session: &mut Session, export: Export, redact: Option<Redact>) -> String {
    let lens = Lens::default().for_export(&export);
    String::from_utf8_lossy(&session.export(&lens, &export, redact).unwrap().bytes).into()
}

pub fn finding_list(session: &mut Session, lens: &Lens) -> Vec<Finding> {
    let Answer::Findings(findings) = session.answer(lens, &Question::Findings) else {
        panic!("no findings")
    };
    findings.list
}

/// Each finding with its figure before it, and its advice after it.
pub fn finding_texts(session: &mut Session, lens: &Lens) -> Vec<String> {
    let text = |finding: Finding| {
        let advice = finding.advice.as_deref().unwrap_or_default();
        format!("{} {} {advice}", finding.figure, finding.text())
            .trim()
            .to_owned()
    };
    finding_list(session, lens).into_iter().map(text).collect()
}

pub fn top_as_json(session: &Session, lens: &Lens, redact: Option<Redact>) -> String {
    match session.top(lens, &top::Request::new(Style::Json, 20), redact) {
        Printout::Verbatim(json) => json,
        Printout::Document(_) => panic!("JSON is printed as it is"),
    }
}
