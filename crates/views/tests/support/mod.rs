#![allow(dead_code)] // Each test file uses its own few of these.

use profscope_model::profile::Profile;
use profscope_protocol::*;
use profscope_readers::input;
use profscope_views::Session;
use std::path::PathBuf;

/// `main` (10) calls `parse` (100) and `draw` (40); both call `malloc` (150 and 50), which is in libc.
pub const SMALL: &str = "events: Ir\nob=app\nfl=src/app.c\nfn=main\n1 10\ncfn=parse\ncalls=1 1\n2 250\ncfn=draw\ncalls=2 1\n3 90\n\
    fn=parse\n10 30\n12 70\ncob=/lib/libc.so.6\ncfi=malloc.c\ncfn=malloc\ncalls=30 1\n11 150\n\
    fn=draw\n20 40\ncob=/lib/libc.so.6\ncfi=malloc.c\ncfn=malloc\ncalls=10 1\n21 50\n\
    ob=/lib/libc.so.6\nfl=malloc.c\nfn=malloc\n5 200\n";

pub fn read(text: impl AsRef<[u8]>) -> Profile {
    input::read(text.as_ref(), None).unwrap()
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
        let executable =
            program.map(|program| std::fs::read(path.with_file_name("src").join(program)).unwrap());
        let profile =
            input::read(&std::fs::read(&path).unwrap()[..], executable.as_deref()).unwrap();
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

pub fn lines(function: u32) -> TableKind {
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

pub fn id(session: &Session, name: &str) -> u32 {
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
    String::from_utf8_lossy(&session.export(&Lens::default(), &export, redact).bytes).into()
}
