mod support;

use profscope_model::profile::Profile;
use profscope_protocol::*;
use profscope_views::Session;
use serde_json::Value;
use std::io::Read;
use support::*;

const GRAPH: PictureKind = PictureKind::Graph {
    detail: 0,
    around: false,
    revealed: Vec::new(),
};
const PRIVATE: &str = "a secret title\ncreator: xdebug 3\ncmd: /srv/secret/shop.php --key=hunter2\npid: 424242\nevents: Time\n\
    fl=/srv/secret/shop.php\nfn=Billing->charge\n1 5\ncfn=require::/srv/secret/rates.php\ncalls=1 0\n1 7\n\
    fn=require::/srv/secret/rates.php\n1 7\nsummary: 12\n";

fn every_export(session: &mut Session, redact: Redact) -> String {
    let exports = [
        Export::Json,
        Export::Callgrind,
        Export::Folded,
        Export::Pprof,
        Export::Report {
            with_source: true,
            with_disassembly: false,
        },
    ];
    let views = [
        Export::Csv(all_rows(functions())),
        Export::Csv(all_rows(lines(Key::of_number(0)))),
        Export::Svg(query(GRAPH)),
        Export::Dot(query(GRAPH)),
    ];
    let text = |export| {
        let (bytes, mut unpacked) = (
            session
                .export(&Lens::default(), &export, Some(redact))
                .unwrap()
                .bytes,
            Vec::new(),
        );
        let is_packed = flate2::read::GzDecoder::new(&bytes[..])
            .read_to_end(&mut unpacked)
            .is_ok();
        String::from_utf8_lossy(if is_packed { &unpacked } else { &bytes }).into_owned()
    };
    exports.into_iter().chain(views).map(text).collect()
}

#[test]
fn redaction_leaves_nothing_private_in_any_export() {
    let mut session = compare(PRIVATE, PRIVATE);
    session.set_source(1, Some("secret source".into()));
    let paths = every_export(&mut session, Redact::Paths);
    assert!(paths.contains("Billing->charge") && paths.contains("require::rates.php"));
    let names = every_export(&mut session, Redact::Names);
    for private in ["secret", "/srv", "hunter2", "424242"] {
        assert!(
            !paths.contains(private) && !names.contains(private),
            "{private}"
        );
    }
    for private in ["Billing", "charge", "rates", "shop"] {
        assert!(!names.contains(private), "{private}");
    }
}

#[test]
fn redaction_leaves_nothing_private_of_any_platform_s_profile() {
    // Each fixture with a folder, a host or an argument in it, and with a name from its program.
    for (path, place, name) in [
        ("nettrace/lock.nettrace.gz", "/srv/demo", "Mill"),
        ("xctrace/bakery.xml", "/Users/baker", "Oven"),
        ("instruments_copy/threads.txt", "(811)", "Mixer"),
        ("stackprof/wall.dump", "/srv/demo", "prove"),
        ("pyinstrument/mill.pyisession", "/srv/demo", "Stone"),
        ("safari/one-page.json", "maps.example", "hypot"),
        ("simpleperf/gallery.trace", "/data/app", "Thumbs"),
    ] {
        let path = format!("{}/../../tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR"));
        let mut session = open(std::fs::read(path).unwrap());
        let paths = every_export(&mut session, Redact::Paths);
        assert!(!paths.contains(place) && paths.contains(name), "{place}");
        let names = every_export(&mut session, Redact::Names);
        assert!(!names.contains(place) && !names.contains(name), "{name}");
    }
}

fn figures(profile: &Profile, redact: Option<Redact>) -> Value {
    let mut json: Value = serde_json::from_str(&exported(
        &mut Session::new(profile.clone()),
        Export::Json,
        redact,
    ))
    .unwrap();
    for function in json["functions"].as_array_mut().unwrap() {
        function
            .as_object_mut()
            .unwrap()
            .retain(|key, _| !["name", "file", "object", "application"].contains(&&**key));
    }
    json
}

#[test]
fn redaction_and_reports_keep_every_number() {
    for (path, profile) in fixtures() {
        for redact in [Redact::Paths, Redact::Names] {
            assert!(
                figures(&profile, Some(redact)) == figures(&profile, None),
                "{path:?} {redact:?}"
            );
        }
        let mut session = Session::new(profile);
        let mut reopened = Session::from_report(
            &session
                .export(
                    &Lens::default(),
                    &Export::Report {
                        with_source: false,
                        with_disassembly: false,
                    },
                    None,
                )
                .unwrap()
                .bytes,
        )
        .unwrap();
        assert_eq!(
            exported(&mut reopened, Export::Json, None),
            exported(&mut session, Export::Json, None),
            "{path:?}"
        );
    }
}

#[test]
fn source_enters_a_report_only_when_asked() {
    let mut session = open(SMALL);
    let Answer::Details(details) =
        session.answer(&Lens::default(), &Question::Details(Key::of_number(0)))
    else {
        panic!()
    };
    session.set_source(details.source_files[0].id, Some("int main() {".into()));
    for with_source in [false, true] {
        let mut reopened = Session::from_report(
            &session
                .export(
                    &Lens::default(),
                    &Export::Report {
                        with_source,
                        with_disassembly: false,
                    },
                    None,
                )
                .unwrap()
                .bytes,
        )
        .unwrap();
        assert_eq!(
            exported(
                &mut reopened,
                Export::Csv(all_rows(lines(Key::of_number(0)))),
                None
            )
            .contains("int main"),
            with_source
        );
    }
}

#[test]
fn names_stay_text() {
    let mut session = open(
        "events: Ir\nfn==1+2\n1 5\ncfn=<a href=\"x\">\\N&\x1b\ncalls=1 1\n1 3\nfn=<a href=\"x\">\\N&\x1b\n1 3\n",
    );
    assert!(
        exported(&mut session, Export::Csv(all_rows(functions())), None).contains("\n'=1+2,5,8,")
    );
    assert!(
        exported(&mut session, Export::Svg(query(GRAPH)), None)
            .contains("&lt;a href=\"x\"&gt;\\N&amp;\u{fffd}")
    );
    assert!(
        exported(&mut session, Export::Dot(query(GRAPH)), None)
            .contains("<a href=\\\"x\\\">\\\\N&amp;\u{fffd}")
    );
}

/// Many programs that draw SVG know neither CSS variables nor `light-dark()`, and would paint such a shape black.
#[test]
fn an_svg_has_every_colour_written_out() {
    let svg = exported(&mut open(PRIVATE), Export::Svg(query(GRAPH)), None);
    assert!(svg.contains("fill: #"));
    for unresolved in ["var(", "light-dark("] {
        assert!(!svg.contains(unresolved), "{unresolved} is left in {svg}");
    }
}

#[test]
fn costs_past_53_bits_are_exact() {
    let mut session = open("events: Ir\nfn=a\n1 9007199254740993\n");
    assert!(
        exported(&mut session, Export::Json, None)
            .contains("\"self\":{\"Ir\":9007199254740993},\"inclusive\":null,\"calls\":null")
    );
    assert!(
        exported(&mut session, Export::Csv(all_rows(functions())), None)
            .contains("a,9007199254740993")
    );
}

#[test]
fn a_conversion_follows_hiding_also_in_a_swapped_comparison() {
    let (before, after) = ("main;old 7\n", "main;work 5\nmain;work;malloc 3\n");
    for (session, swapped) in [
        (open(after), false),
        (compare(before, after), false),
        (compare(before, after), true),
    ] {
        let hiding = Lens {
            hidden: vec![Hidden::Function(id(&session, "malloc"))],
            swapped,
            ..Lens::default()
        };
        let folded = session.export(&hiding, &Export::Folded, None).unwrap();
        assert_eq!(folded.bytes, b"main;work 8\n");
        for export in [Export::Json, Export::Callgrind] {
            let bytes = session.export(&hiding, &export, None).unwrap().bytes;
            let text = String::from_utf8(bytes).unwrap();
            assert!(text.contains("work") && !text.contains("malloc"), "{text}");
        }
    }
}

#[test]
fn a_table_of_shares_is_exported_as_shares() {
    let session = compare("m;a 100\nm;b 300\n", "m;a 400\nm;b 400\n");
    let lens = Lens {
        shares: true,
        ..Lens::default()
    };
    let text = String::from_utf8(
        session
            .export(&lens, &Export::Csv(all_rows(functions())), None)
            .unwrap()
            .bytes,
    )
    .unwrap();
    assert!(
        text.starts_with(
            "Function,Self before (%),Self after (%),Difference in self (pp),Ratio of self,"
        ),
        "{text}"
    );
    assert!(
        text.contains("\na,25,50,25,2,") && text.contains("\nb,75,50,-25,0.666667,"),
        "{text}"
    );
}

#[test]
fn a_graph_around_the_selection_is_exported_around_the_hottest_function_by_default() {
    let mut session = open("main;a;b;c;d;hot 900\nmain;x;y;z;w;cold 100\n");
    let around = query(PictureKind::Graph {
        detail: 0,
        around: true,
        revealed: Vec::new(),
    });
    let chosen = PictureQuery {
        selected: Some(id(&session, "hot")),
        ..around.clone()
    };
    let dot = exported(&mut session, Export::Dot(around), None);
    assert!(
        !dot.contains("cold") && dot == exported(&mut session, Export::Dot(chosen), None),
        "{dot}"
    );
}

#[test]
fn the_clipboard_gets_readable_names_units_and_small_figures() {
    // One second in 800 million calls is 1.25 ns each.
    let mut session = open(
        "events: t(s)\nfn=main\ncfn=_ZN4Grid4fillEi\ncalls=800000000 1\n1 1\nfn=_ZN4Grid4fillEi\n1 1\n",
    );
    let copied = exported(&mut session, Export::Tsv(all_rows(functions())), None);
    assert!(
        copied.starts_with("Function\tSelf (s)\tInclusive (s)\tCalls\tPer call (s)\t"),
        "{copied}"
    );
    assert!(
        copied.contains("\nGrid::fill(int)\t1\t1\t800000000\t0.00000000125\t"),
        "{copied}"
    );
    let saved = session
        .export(&Lens::default(), &Export::Csv(all_rows(functions())), None)
        .unwrap();
    assert!(
        String::from_utf8(saved.bytes)
            .unwrap()
            .contains("\n_ZN4Grid4fillEi,1,1,800000000,0.00000000125,")
    );
    assert!(saved.note.unwrap().contains("this unit: s."));
}

#[test]
fn redacting_paths_removes_the_secrets_of_addresses_and_command_lines() {
    let urls = [
        "https://example.test/js/app.js?token=secret/1#secret",
        "https://user:secret@secret.test:8443",
        "https://secret.test/?key=secret",
        "https://example.test/page.html;jsessionid=secret",
        "webpack://secret/./src/App.vue?vue&key=secret",
        "./App.vue?vue&key=secret",
        "https://example.test/(shop)/app.js?call=f(1)&secret",
        "/api/script?secret",
        "data:text/javascript,const key = 'secret'",
    ];
    let nodes = urls.iter().zip(1..).map(|(url, id)| {
        serde_json::json!({"id": id, "callFrame": {"functionName": format!("f{id}"), "url": url}, "hitCount": 1})
    });
    let scripts = serde_json::json!({"nodes": nodes.collect::<Vec<_>>()}).to_string();
    let stacks = "process 4471:\"python run.py --key secret\";thread (4472): MainThread;run (run.py:3) 5\n\
                  process 4480:\"python -c import a; a.log_in('secret')\";thread (0x7F4472);thread (7): secret;f https://secret.test/a.js?key=secret:12:5 7\n\
                  main;g app.js?key=secret [x];h app.js#key=secret;i (b.js?key=secret:10);List#name=;empty? 1\n";
    for (text, kept) in [
        (&*scripts, &["app.js", "page.html", "App.vue"][..]),
        (
            stacks,
            &["run.py", "a.js:12:5", "i (b.js:10)", "List#name=;empty?"],
        ),
    ] {
        let mut session = open(text);
        let packages = TableKind::Functions {
            grouping: Some(Grouping::Package),
            within: None,
            extras: Vec::new(),
        };
        let exports = [
            Export::Json,
            Export::Callgrind,
            Export::Folded,
            Export::Csv(all_rows(packages)),
        ];
        let all = exports
            .map(|export| exported(&mut session, export, Some(Redact::Paths)))
            .concat();
        assert!(
            !all.contains("secret")
                && !all.contains("447")
                && kept.iter().all(|text| all.contains(text)),
            "{all}"
        );
    }
}
