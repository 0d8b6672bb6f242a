//! What the page around the viewer hears, and what it must not.

use super::*;

impl Page {
    fn hand_over(&mut self, files: &[&str], baseline: &[&str]) {
        let [files, baseline] =
            [files, baseline].map(|paths| paths.iter().map(|path| file(path)).collect());
        self.send(PageEvent::Handover(Handover {
            files,
            baseline,
            view: String::new(),
        }));
    }

    fn answer(&self) -> Option<&[String]> {
        self.effects.iter().find_map(|effect| match effect {
            Effect::AnswerEmbedder(errors) => Some(&errors[..]),
            _ => None,
        })
    }

    fn tells_selection_of(&mut self, function: u32) -> bool {
        self.run(Command::Visit(Key::of_number(function)));
        self.effects
            .iter()
            .any(|effect| matches!(effect, Effect::TellSelection { .. }))
    }
}

/// The embedder's profile has the id 1.
fn embedded() -> Page {
    let mut page = Page::start(Start::Link(String::new()));
    page.hand_over(&["theirs.out"], &[]);
    assert_eq!(page.answer(), None);
    page.read(1);
    assert_eq!(page.answer(), Some(&[][..]));
    page
}

#[test]
fn a_selection_is_told_once_and_only_while_nothing_of_the_users_is_shown() {
    let mut page = embedded();
    assert!(page.tells_selection_of(1) && !page.tells_selection_of(1));
    page.open(&["private.out"]);
    page.read(2);
    assert!(!page.tells_selection_of(2));

    page.run(Command::Compare {
        profile: 1,
        baseline: Some(2),
    });
    page.finish_comparing(Ok(ProfileInfo::default()));
    assert!(!page.tells_selection_of(3));
    page.run(Command::Close(2));
    assert!(!page.tells_selection_of(4));

    page.run(Command::Compare {
        profile: 1,
        baseline: None,
    });
    page.finish_comparing(Ok(ProfileInfo::default()));
    assert!(page.tells_selection_of(5));
}

#[test]
fn a_sum_with_a_file_of_the_users_is_private_and_so_is_a_profile_with_their_executable() {
    let mut page = embedded();
    page.open(&["private.out"]);
    page.read(2);
    page.run(Command::Merge(vec![1, 2]));
    page.read(3);
    assert!(!page.tells_selection_of(1));

    page.hand_over(&["perf.data"], &[]);
    page.read_taking_companions(4);
    assert!(page.tells_selection_of(2));
    page.open(&["program"]);
    page.read_taking_companions(4);
    assert!(!page.tells_selection_of(3));
}

#[test]
fn a_linked_profile_and_a_report_are_private() {
    let mut linked = Page::start(Start::Link("#profile=a.out".into()));
    linked.fetch_and_read(1, 100);
    assert!(!linked.tells_selection_of(1));

    let mut report = Page::start(Start::Report {
        parameters: String::new(),
        profile_count: 1,
    });
    report.read(1);
    assert!(!report.tells_selection_of(1));
    report.hand_over(&["theirs.out"], &[]);
    assert_eq!(report.answer().map(<[_]>::len), Some(1));
}

#[test]
fn the_embedder_hears_its_own_errors_and_not_those_of_the_user() {
    let mut page = Page::given(&["private.out"]);
    page.hand_over(&["theirs.out"], &[]);
    page.refuse(1, FailureKind::Invalid);
    page.refuse(2, FailureKind::Invalid);
    assert_eq!(page.answer().unwrap(), ["theirs.out: No."]);

    page.hand_over(&["logo.png"], &[]);
    assert_eq!(page.answer().unwrap(), ["logo.png: No."]);
}

#[test]
fn new_files_replace_only_the_embedders_earlier_ones_and_only_if_they_open() {
    let mut page = embedded();
    page.open(&["private.out"]);
    page.read(2);
    let ids =
        |page: &Page| Vec::from_iter(page.workspace.profiles.iter().map(|profile| profile.id));
    page.hand_over(&["bad.out"], &[]);
    page.refuse(3, FailureKind::Invalid);
    assert_eq!(ids(&page), [1, 2]);

    page.hand_over(&["new.out"], &["old.out"]);
    page.read(4);
    page.read(5);
    assert_eq!(page.answer(), None);
    page.finish_comparing(Ok(ProfileInfo::default()));
    assert_eq!((page.answer(), ids(&page)), (Some(&[][..]), vec![2, 4, 5]));
    assert!(page.tells_selection_of(1));
}

#[test]
fn the_files_of_the_embedders_archive_are_its_own() {
    let mut page = Page::start(Start::Link(String::new()));
    page.hand_over(&["runs.zip"], &[]);
    page.send(PageEvent::Unpacked {
        profile: 1,
        outcome: Ok(vec![file("runs.zip/a.out")]),
    });
    page.read(1);
    assert_eq!(page.answer(), Some(&[][..]));
    assert!(page.tells_selection_of(1));
}

#[test]
fn an_error_does_not_betray_that_the_user_has_a_file_of_that_name() {
    let mut page = Page::showing(&["secret.out"]);
    page.hand_over(&["secret.out"], &[]);
    page.refuse(2, FailureKind::Invalid);
    assert_eq!(page.answer().unwrap(), ["secret.out: No."]);
}

#[test]
fn a_file_keeps_its_name_when_it_is_given_again_and_is_not_shown_without_its_baseline() {
    let mut page = embedded();
    page.hand_over(&["theirs.out"], &[]);
    page.read(2);
    page.hand_over(&["new.out"], &["bad.out"]);
    page.refuse(4, FailureKind::Invalid);
    page.read(3);
    page.finish_comparing(Ok(ProfileInfo::default()));
    assert_eq!(page.answer().unwrap(), ["bad.out: No."]);
    let names = Vec::from_iter(page.workspace.profiles.iter().map(|profile| &profile.name));
    assert_eq!(names, ["theirs.out"]);
}
