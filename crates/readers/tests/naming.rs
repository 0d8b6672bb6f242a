//! Naming addresses is a pass over a recorded profile: it needs no file, and works on sums.

mod support;

use profscope_model::profile::{Profile, merge};
use profscope_readers::binaries::Companions;
use profscope_readers::input::read_recorded;
use profscope_readers::{Aids, open};
use std::rc::Rc;
use support::*;

const BINARIES: [&str; 3] = ["kiln", "libglaze.so", "ash"];
/// Where the functions of the two builds start, as `nm` lists them.
const STARTS_IN_KILN: [(u64, &str); 3] = [(0x3f0, "coat"), (0x440, "fire"), (0x320, "main")];
const STARTS_IN_OTHER_KILN: [(u64, &str); 3] = [(0x333, "coat"), (0x373, "fire"), (0x3cb, "main")];

fn recorded(bytes: &[u8]) -> Profile {
    read_recorded(bytes, Aids::new(&Companions::default())).unwrap()
}

fn named(recorded: &Rc<Profile>, binaries: &[&str]) -> Rc<Profile> {
    let mut companions = Companions::new(kiln_companions(binaries), Default::default());
    open::named(recorded, &mut companions).unwrap()
}

#[test]
fn a_profile_that_was_read_without_its_binaries_gets_the_same_names_later() {
    for file in ["perf_data/pipe.data", "perf_data/forking.data"] {
        let bytes = fixture(file);
        let at_once = read_with(&bytes, kiln_companions(&BINARIES), None);
        let recorded = Rc::new(recorded(&bytes));
        assert_ne!(
            stacks(&named(&recorded, &[]), 0),
            stacks(&at_once, 0),
            "{file}"
        );
        assert_eq!(
            stacks(&named(&recorded, &BINARIES), 0),
            stacks(&at_once, 0),
            "{file}"
        );
    }
}

#[test]
fn a_placeholder_that_got_names_is_no_function_any_more() {
    let profile = read_with(
        fixture("perf_data/pipe.data"),
        kiln_companions(&BINARIES),
        None,
    );
    let graph = folded_graph(&profile);
    let listed: Vec<_> = graph.present().map(|id| profile.name(id)).collect();
    assert!(
        listed.contains(&"fire") && !listed.contains(&""),
        "{listed:?}"
    );
}

#[test]
fn naming_a_sum_gives_the_sum_of_the_named_profiles() {
    let files = ["perf_data/forking.data"; 2];
    let sum = |read: &dyn Fn(&[u8]) -> Profile| {
        merge(
            files
                .map(|file| (file.to_owned(), read(&fixture(file))))
                .into(),
        )
        .unwrap()
    };
    let of_named = sum(&|bytes| read_with(bytes, kiln_companions(&BINARIES), None));
    let named_once = named(&Rc::new(sum(&recorded)), &BINARIES);
    assert!(names(&named_once).contains(&"fire"));
    assert_eq!(stacks(&named_once, 0), stacks(&of_named, 0));
    assert_eq!(named_once.runs.len(), 2);
}

struct HeldFile(Vec<u8>);

impl open::ProfileFile for HeldFile {
    fn name(&self) -> String {
        "run".into()
    }

    async fn read(&self, companions: &Companions) -> profscope_model::Result<Profile> {
        read_recorded(&self.0[..], Aids::new(companions))
    }
}

fn opened(files: &[Vec<u8>], companions: &mut Companions) -> Rc<Profile> {
    let files: Vec<_> = files.iter().cloned().map(HeldFile).collect();
    pollster::block_on(open::open(&files, Default::default(), companions))
        .unwrap()
        .named
}

#[test]
fn a_run_of_a_stripped_program_adds_up_with_a_run_that_has_names() {
    let run_of = |function: &str| -> Vec<u8> {
        format!("creator: callgrind-3\npositions: instr line\nevents: Ir\nob=/opt/kiln\nfn={function}\n0x440 0 5\n").into()
    };
    let mut companions = Companions::new(kiln_companions(&["kiln"]), Default::default());
    let sum = opened(&["fire", "0x0000000000000440"].map(run_of), &mut companions);
    assert_eq!(Costs::of(&sum, "Ir").self_cost("fire"), 10);
}

#[test]
fn runs_of_two_builds_without_ids_each_get_the_executable_that_fits() {
    let run_of = |listing: &[(u64, &str)]| -> Vec<u8> {
        let lines: String = listing
            .iter()
            .map(|(start, _)| format!("fn={start:#018x}\n{start:#x} 0 5\n"))
            .collect();
        format!("creator: callgrind-3\npositions: instr line\nevents: Ir\nob=/opt/kiln\n{lines}")
            .into()
    };
    let runs = [run_of(&STARTS_IN_KILN), run_of(&STARTS_IN_OTHER_KILN)];
    let mut companions =
        Companions::new(kiln_companions(&["kiln", "other/kiln"]), Default::default());
    let sum = opened(&runs, &mut companions);
    for (_, name) in STARTS_IN_KILN {
        assert_eq!(Costs::of(&sum, "Ir").self_cost(name), 10, "{name}");
    }
    // What one run has set aside is tried again for the next.
    for run in [0, 1, 0] {
        let profile = opened(&runs[run..=run], &mut companions);
        assert_eq!(Costs::of(&profile, "Ir").self_cost("fire"), 5, "run {run}");
    }
}

#[test]
fn a_function_that_gets_a_name_keeps_its_id() {
    let recorded = Rc::new(recorded(&kiln_file("stripped.callgrind.gz")));
    let (bare, named) = (named(&recorded, &[]), named(&recorded, &["kiln.debug"]));
    let [bare_costs, named_costs] = [&bare, &named].map(|profile| Costs::of(profile, "Ir"));
    let id = named_costs.id("fire");
    assert!(bare.name(id).starts_with("0x"));
    assert_eq!(bare_costs.graph.node(id), named_costs.graph.node(id));
}
