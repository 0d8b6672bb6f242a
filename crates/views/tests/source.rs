//! The source view.

mod support;

use profscope_protocol::*;
use profscope_views::Session;
use support::*;

/// `sum` loops from line 4 back to line 3. `main` has the second costliest line.
const LOOP: &str = "events: Ir Dr Dw\nfl=sum.c\nfn=sum\n2 1\n3 40\n4 100 20\njcnd=9/10 3\n4\n5 2\nfl=main.c\nfn=main\n8 57\n";
const SUM: &str = "\tint sum() { /* all\n\t   of it */ int s = 0;\n\t\tfor (;;)\n\t\t\ts += f(\"a\\\"b\", 'c'); // add\n\t}\n";

fn with_source() -> (Session, Key) {
    let mut session = open(LOOP);
    let function = id(&session, "sum");
    let Answer::Details(details) = session.answer(&Lens::default(), &Question::Details(function))
    else {
        panic!()
    };
    session.set_source(details.source_files[0].id, Some(SUM.into()));
    (session, function)
}

fn keys(table: &Table) -> Vec<&str> {
    table.columns.iter().map(|column| &*column.key).collect()
}

#[test]
fn code_loses_its_common_indentation_and_gets_colours() {
    let (mut session, function) = with_source();
    let table = table(&mut session, &Lens::default(), all_rows(lines(function)));
    let code = |row: usize| table.rows[row].cells.last().unwrap();
    assert_eq!(
        [1, 3, 5].map(|row| &*code(row).text),
        ["int sum() { /* all", "    for (;;)", "}"]
    );
    let coloured = |row: usize| {
        let Markup::Code(tokens) = &code(row).markup else {
            panic!("not code")
        };
        tokens
            .iter()
            .filter(|token| token.kind != TokenKind::Plain)
            .map(|token| (token.kind, token.text.trim()))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        coloured(2),
        [
            (TokenKind::Comment, "of it */"),
            (TokenKind::Keyword, "int"),
            (TokenKind::Number, "0")
        ]
    );
    assert_eq!(
        coloured(4),
        [
            (TokenKind::Quoted, "\"a\\\"b\""),
            (TokenKind::Quoted, "'c'"),
            (TokenKind::Comment, "// add")
        ]
    );
    assert_eq!(table.code_width as usize, code(4).text.len());
}

#[test]
fn a_jump_is_an_arrow_beside_the_rows_that_it_spans() {
    let (mut session, function) = with_source();
    let table = table(&mut session, &Lens::default(), all_rows(lines(function)));
    assert_eq!(keys(&table), ["position", "self", "jumps", "source"]);
    let backward = |row: &Row| matches!(&row.cells[2].markup, Markup::Arrows { pieces, .. } if pieces.iter().any(|piece| piece.is_backward));
    assert_eq!(
        table
            .rows
            .iter()
            .filter(|row| backward(row))
            .map(|row| &*row.cells[0].text)
            .collect::<Vec<_>>(),
        ["3", "4"]
    );
    assert_eq!(table.rows[4].cells[2].exact, "To line 3, taken 9 of 10");
}

#[test]
fn chosen_events_are_columns_unless_they_would_be_empty() {
    let kind = TableKind::Lines {
        function: id(&open(LOOP), "sum"),
        extras: vec!["Dr".into(), "Dw".into()],
        wanted: None,
    };
    let table = table(&mut open(LOOP), &Lens::default(), all_rows(kind));
    assert!(!keys(&table).contains(&"extra-Dw"));
    assert_eq!(
        cells(&table, &["position", "extra-Dr"]),
        ["", "2", "3", "4 20", "5"]
    );
}

#[test]
fn the_costliest_lines_are_those_of_the_whole_program_and_lead_to_their_place() {
    let (mut session, function) = with_source();
    let costliest = table(
        &mut session,
        &Lens::default(),
        all_rows(TableKind::CostliestLines),
    );
    assert_eq!(
        cells(&costliest, &["self", "line", "name"])[..3],
        ["100 sum.c:4 sum", "57 main.c:8 main", "40 sum.c:3 sum"]
    );
    assert_eq!(cells(&costliest, &["source"])[2], "for (;;)");
    let kind = TableKind::Lines {
        function,
        extras: Vec::new(),
        wanted: costliest.rows[2].line,
    };
    let listing = table(&mut session, &Lens::default(), all_rows(kind));
    assert_eq!(
        listing.rows[listing.found.unwrap() as usize].cells[0].text,
        "3"
    );
}

#[test]
fn a_python_function_without_costs_by_line_shows_its_text() {
    let mut session = open(
        std::fs::read(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../../tests/fixtures/pstats/primes.prof"
        ))
        .unwrap(),
    );
    let function = id(&session, "is_prime");
    let Answer::Details(details) = session.answer(&Lens::default(), &Question::Details(function))
    else {
        panic!()
    };
    let text = "\n\n\n\n\n@cached\ndef is_prime(\n    n,\n):\n# why\n\n    return n\n\n\ndef other():\n    pass\n";
    session.set_source(details.source_files[0].id, Some(text.into()));
    let table = table(&mut session, &Lens::default(), all_rows(lines(function)));
    assert_eq!(keys(&table), ["position", "source"]);
    assert_eq!(
        cells(&table, &["position"])[1..],
        ["6", "7", "8", "9", "10", "11", "12"]
    );
}
