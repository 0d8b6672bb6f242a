//! What release 70c3376 wrote, and programs and links rely on. The expected texts and ids are that release's.

mod support;

use profscope_model::profile::FunctionId;
use profscope_protocol::*;
use profscope_views::export::diff::{Request, Style};
use support::*;

const BEFORE: &str = "events: Ir\nob=app\nfl=a.c\nfn=main\n1 20\ncfn=Grid::fill\ncalls=4 1\n2 80\nfn=Grid::fill\n1 80\ntotals: 100\n";

#[test]
fn the_json_of_a_profile_stays() {
    let released = r#"{"format":"callgrind","events":[
{"name":"Ir","unit":"count"}
],"totals":{"Ir":100},"functions":[
{"name":"main","file":"a.c","object":"app","self":{"Ir":20},"inclusive":{"Ir":100},"calls":0},
{"name":"Grid::fill","file":"a.c","object":"app","self":{"Ir":80},"inclusive":{"Ir":80},"calls":4}
],"edges":[
{"caller":0,"callee":1,"calls":4,"inclusive":{"Ir":80}}
],"warnings":[

]}
"#;
    assert_eq!(exported(&mut open(BEFORE), Export::Json, None), released);
}

#[test]
fn the_csv_of_a_profile_stays() {
    let released = "Function,File,Object,Self,Inclusive,Calls,Per call,Not exact\nGrid::fill,a.c,app,80,80,4,20,\nmain,a.c,app,20,100,0,,\n";
    assert_eq!(
        exported(&mut open(BEFORE), Export::Csv(all_rows(functions())), None),
        released
    );
}

#[test]
fn the_json_of_a_comparison_keeps_its_fields() {
    let released = r#"{"event":"Ir","unit":"count","total":{"before":100,"after":110,"difference":10,"ratio":1.1},"unassigned":{"before":0,"after":0,"difference":0,"ratio":null},"unmatched":{"before":0,"after":0,"difference":0,"ratio":null},"functions":[
{"name":"Grid::fill","file":"a.c","object":"app","note":null,"self":{"before":80,"after":90,"difference":10,"ratio":1.125},"inclusive":{"before":80,"after":90,"difference":10,"ratio":1.125},"calls":{"before":4,"after":4,"difference":0,"ratio":1}},
{"name":"main","file":"a.c","object":"app","note":null,"self":{"before":20,"after":20,"difference":0,"ratio":1},"inclusive":{"before":100,"after":110,"difference":10,"ratio":1.1},"calls":{"before":0,"after":0,"difference":0,"ratio":null}}
]"#;
    let after = BEFORE.replace(" 80", " 90").replace("100", "110");
    let text = compare(BEFORE, after)
        .differences(
            &Lens::default(),
            &Request::new(Style::Json, usize::MAX),
            None,
        )
        .printout
        .to_string();
    // The fields that came later are the labels, and those that follow these.
    let text = text
        .replace(r#""label":"Grid::fill","#, "")
        .replace(r#""label":"main","#, "");
    assert!(text.starts_with(released), "{text}");
}

#[test]
fn links_number_functions_as_they_did() {
    let released = [
        (
            "callgrind/basic.callgrind",
            [(89, "mmap"), (266, "_IO_flush_all_lockp")],
        ),
        ("callgrind/xdebug.out", [(8, "php::usort"), (25, "{main}")]),
        (
            "callgrind/memory.kcg",
            [(3, "index_section"), (8, "cache_page")],
        ),
        (
            "cpuprofile/node.cpuprofile",
            [(25, "Module._load"), (76, "emitAfterScript")],
        ),
        (
            "folded/rays.folded",
            [(13, "[unknown]"), (32, "__zap_vma_range")],
        ),
        ("gprof/cycles.txt", [(2, "helper"), (7, "main")]),
        ("loops/nested.txt", [(3, "fill.c:5"), (9, "next_random")]),
        ("opreport/callgraph.txt", [(1, "main"), (3, "memcpy")]),
        ("opreport_xml/callgraph.xml", [(0, "eval"), (1, "main")]),
        ("perf/chains.txt", [(10, "trace"), (29, "__zap_vma_range")]),
        (
            "pprof/heap.pb.gz",
            [(10, "main.main"), (30, "runtime.mallocgc")],
        ),
    ];
    let fixtures = fixtures();
    for (fixture, functions) in released {
        let (_, profile) = fixtures
            .iter()
            .find(|(path, _)| path.ends_with(fixture))
            .unwrap();
        for (id, name) in functions {
            assert_eq!(profile.name(FunctionId(id)), name, "{fixture}");
        }
    }
}

#[test]
fn links_number_files_objects_and_classes_as_they_did() {
    // Paths count from 1 in the order in which the file names them, and so do classes.
    for (grouping, number, members) in [
        (Grouping::Object, 1, &["Grid::fill", "main"][..]),
        (Grouping::File, 2, &["Grid::fill", "main"]),
        (Grouping::Scope, 1, &["Grid::fill"]),
        (Grouping::Scope, 0, &["main"]),
    ] {
        let kind = TableKind::Functions {
            grouping: Some(grouping),
            within: Some(Within::Group(Key::of_number(number))),
            extras: Vec::new(),
        };
        assert_eq!(rows(BEFORE, &Lens::default(), kind, &["name"]), members);
    }
}
