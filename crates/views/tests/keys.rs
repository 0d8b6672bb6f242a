//! A view names functions by key, so it holds whatever is added to the profile. Links give them by name or by number.

mod support;

use profscope_protocol::link::{Parameters, Wording};
use profscope_protocol::*;
use profscope_views::Session;
use support::*;

const AFTER: &str = "events: Ir\nob=app\nfl=a.c\nfn=main\n1 20\ncfn=Grid::fill\ncalls=4 1\n2 80\nfn=Grid::fill\n1 80\nfl=b.c\nfn=init\n1 3\nfl=c.c\nfn=init\n1 4\n";
/// The same functions in another order, after one that the later run lacks.
const BEFORE: &str = "events: Ir\nob=app\nfl=old.c\nfn=gone\n1 9\nfl=a.c\nfn=Grid::fill\n1 50\nfn=main\n1 10\ncfn=Grid::fill\ncalls=4 1\n2 50\n";

fn hiding(session: &Session, name: &str) -> Lens {
    Lens {
        hidden: session.named(name),
        ..Lens::default()
    }
}

fn hidden_names(session: &mut Session, lens: &Lens) -> Vec<String> {
    let hidden = overview(session, lens).hidden.into_iter();
    hidden.map(|(_, name)| name).collect()
}

fn link(session: &mut Session, question: Question) -> String {
    match session.answer(&Lens::default(), &question) {
        Answer::Link(text) => text,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_key_means_the_same_function_in_a_file_with_other_numbers() {
    for name in ["Grid::fill", "a.c", "app"] {
        let lens = hiding(&open(AFTER), name);
        assert_eq!(hidden_names(&mut open(BEFORE), &lens), [name]);
    }
}

#[test]
fn a_key_of_the_baseline_is_ignored_without_that_baseline() {
    let lens = hiding(&compare(BEFORE, AFTER), "gone");
    assert_eq!(hidden_names(&mut compare(BEFORE, AFTER), &lens), ["gone"]);
    let other = BEFORE.replace("gone", "stranger");
    for mut session in [open(AFTER), compare(other, AFTER)] {
        assert_eq!(
            overview(&mut session, &lens),
            overview(&mut session, &Lens::default())
        );
    }
}

#[test]
fn a_link_gives_a_function_by_its_name_or_by_its_number() {
    let mut session = open(AFTER);
    let fill = id(&session, "Grid::fill");
    for text in ["select=1", "select=Grid::fill", "select=fill"] {
        assert_eq!(
            link(&mut session, Question::ReadLink(text.into())),
            format!("select={fill}")
        );
    }
    let unknown = Question::ReadLink("select=99&hide=stranger&open=0.99&view=flame".into());
    assert_eq!(link(&mut session, unknown), "view=flame");
    let both = link(&mut session, Question::ReadLink("hide=init".into()));
    assert_eq!(Parameters::parse(&both).lens().hidden.len(), 2);
}

#[test]
fn a_link_is_written_with_the_names_that_are_unambiguous_and_a_report_with_numbers() {
    let numbers = "select=1&hide=3&hide-file=2&group=scope&within=1&open=0.1&line=2.40&open=none";
    let names = "select=Grid%3A%3Afill&hide=3&hide-file=a.c&group=scope&within=Grid&open=0.1&line=2.40&open=none";
    let mut session = open(AFTER);
    let view = link(&mut session, Question::ReadLink(numbers.into()));
    assert_eq!(link(&mut session, Question::ReadLink(names.into())), view);
    for (wording, text) in [(Wording::Numbers, numbers), (Wording::Names, names)] {
        assert_eq!(
            link(&mut session, Question::WriteLink(view.clone(), wording)),
            text
        );
    }
}
