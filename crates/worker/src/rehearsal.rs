//! Browsers compile a wasm function when it is first called, and optimise it only once it has run for a while. Opening
//! a made-up profile while the user looks for a file gets both out of the way, for every worker of the page.

use profscope_core::input;
use profscope_protocol::{
    Lens, Pattern, PictureKind, PictureQuery, Question, Sort, TableKind, TableQuery, encode,
};
use profscope_views::Session;
use std::fmt::Write;
use std::hint::black_box;
use wasm_bindgen::prelude::*;

const FUNCTIONS: u32 = 1500;
const HEAD: &str = "creator: callgrind-3\npositions: instr line\nevents: Ir Dr Dw D1mr\nob=(1) program\nfl=(1) main.c\n";
const LINES: &str =
    "+3 * 175\n+12 +1 9 9 0 2\n-5 -2 4000 0 70\n+1 0 1\njcnd=3/9 0xcd1932 +4\n* *\n";

/// One round, short enough not to hold up a file that arrives meanwhile.
#[wasm_bindgen]
pub fn rehearse() {
    let mut session = Session::new(input::read(made_up_profile().as_bytes(), None).unwrap_throw());
    black_box(encode(&session.summary()));
    let lens = Lens {
        filter: Pattern {
            text: "n_1".into(),
            ..Pattern::default()
        },
        ..Lens::default()
    };
    for question in first_questions() {
        black_box(encode(&session.answer(&lens, &question)));
    }
}

fn made_up_profile() -> String {
    let (mut text, lines) = (String::from(HEAD), LINES.repeat(4));
    for id in 0..FUNCTIONS {
        let _ = write!(
            text,
            "fn=({id}) module::function_{}(int)'caller_{id}\n0x401000 7 {}\n{lines}",
            id % 97,
            id * id
        );
        for callee in [id / 2, id / 3, id / 5] {
            let _ = write!(
                text,
                "cfn=({callee})\ncalls=2 0x402000 9\n* * {} 30 0 1\n",
                callee * callee
            );
        }
    }
    text
}

fn first_questions() -> [Question; 7] {
    let table = |kind, sort| {
        Question::Table(TableQuery {
            kind,
            sort,
            first_row: 0,
            rows: 8,
            find: Some(1),
        })
    };
    let functions = || TableKind::Functions {
        grouping: None,
        within: None,
        extras: Vec::new(),
    };
    let graph = PictureKind::Graph {
        detail: 0,
        around: false,
        revealed: Vec::new(),
    };
    [
        Question::Overview,
        Question::Findings,
        table(functions(), None),
        table(
            functions(),
            Some(Sort {
                column: "name".into(),
                descending: false,
            }),
        ),
        table(TableKind::Callers(1), None),
        Question::Details(1),
        Question::Picture(PictureQuery {
            kind: graph,
            width: 400,
            height: 400,
            selected: Some(1),
            colouring: None,
            sample_width: None,
        }),
    ]
}
