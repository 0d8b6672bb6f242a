//! What the banners say, and how long they stay.

use super::*;
use profscope_protocol::{Export, UnusedCompanion};

impl Page {
    fn export_with_note(&mut self, note: &str) {
        self.run(Command::Save(Export::Folded, "folded".into()));
        let Some(Effect::Export(job)) = self.effects.pop() else {
            panic!("nothing is exported")
        };
        self.send(PageEvent::Exported {
            worker: job.worker,
            destination: job.destination,
            outcome: Ok(Some(note.into())),
        });
    }

    /// Drops one more `sieve` on profile 1. The worker reports that it uses only the `sieve` with index `used`.
    fn add_sieve(&mut self, used: Option<usize>, refusal: Option<&str>) {
        self.open(&["sieve"]);
        let mut paths = self.profile(1).companions.distinct_paths();
        if let Some(used) = used {
            paths.remove(used);
        }
        let unused = |path| UnusedCompanion {
            path,
            refusal: refusal.map(String::from),
        };
        let mut info = ProfileInfo::default();
        info.companions.are_taken = true;
        info.companions.matches = used.map(|_| "Matched: sieve.".into());
        self.send(PageEvent::Read {
            worker: self.worker(1),
            outcome: Ok(Opened {
                info,
                suggested_runs: None,
                names: Vec::new(),
                left_out: Vec::new(),
                unused: paths.into_iter().map(unused).collect(),
            }),
        });
    }
}

#[test]
fn the_note_of_an_export_stays_on_its_tab_until_the_next_export() {
    let mut page = Page::showing(&["a", "b"]);
    page.export_with_note("First.");
    page.export_with_note("Second.");
    assert_eq!(page.messages(), ["Second."]);
    page.run(Command::Show(2));
    assert!(page.messages().is_empty());
    page.run(Command::Show(1));
    assert_eq!(page.messages(), ["Second."]);
}

#[test]
fn a_message_does_not_repeat_and_goes_with_its_tab() {
    let mut page = Page::showing(&["old", "new"]);
    for _ in 0..2 {
        page.compare(2, 1);
        page.finish_comparing(Err(Failure::invalid("No.")));
    }
    assert_eq!(page.messages(), ["new cannot be compared with old. No."]);
    page.run(Command::Close(2));
    assert!(page.workspace.overlays.messages.is_empty());
}

#[test]
fn a_message_about_files_that_came_together_goes_with_the_last_of_their_tabs() {
    let mut page = Page::given(&["p/logo.png", "p/a", "p/b"]);
    page.read(1);
    page.read(2);
    page.run(Command::Close(1));
    assert_eq!(page.messages().len(), 1);
    page.run(Command::Close(2));
    assert!(page.messages().is_empty());
}

#[test]
fn each_executable_of_one_name_is_told_apart_from_the_earlier_ones() {
    const STAYS: &str = "This sieve was left out, and the one that you added before stays in use.";
    let mut page = Page::given(&["perf.data"]);
    page.read_taking_companions(1);
    page.add_sieve(None, Some("No."));
    assert_eq!(page.messages(), ["sieve was left out. No."]);
    page.add_sieve(Some(1), Some("No."));
    assert_eq!(page.messages(), ["Matched: sieve."]);
    page.add_sieve(Some(1), Some("No."));
    assert_eq!(page.messages(), [format!("{STAYS} No.")]);
    page.add_sieve(Some(1), None);
    assert_eq!(page.messages(), [STAYS]);
    page.add_sieve(Some(4), None);
    assert_eq!(
        page.messages(),
        ["This sieve is now used in place of the one that you added before."]
    );
}
