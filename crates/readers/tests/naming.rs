//! Naming addresses is a pass over a recorded profile: it needs no file, and works on sums.

mod support;

use profscope_model::profile::{Profile, merge};
use profscope_readers::binaries::Companions;
use profscope_readers::input::read_recorded;
use profscope_readers::{Aids, open};
use std::rc::Rc;
use support::*;

const BINARIES: [&str; 3] = ["kiln", "libglaze.so", "ash"];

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
    let files = ["perf_data/pipe.data", "perf_data/compressed.data"];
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

#[test]
fn a_function_that_gets_a_name_keeps_its_id() {
    let recorded = Rc::new(recorded(&kiln_file("stripped.callgrind.gz")));
    let (bare, named) = (named(&recorded, &[]), named(&recorded, &["kiln.debug"]));
    let [bare_costs, named_costs] = [&bare, &named].map(|profile| Costs::of(profile, "Ir"));
    let id = named_costs.id("fire");
    assert!(bare.name(id).starts_with("0x"));
    assert_eq!(bare_costs.graph.node(id), named_costs.graph.node(id));
}
