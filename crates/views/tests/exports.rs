mod support;

use profscope_core::profile::Profile;
use profscope_protocol::*;
use profscope_views::Session;
use serde_json::Value;
use std::io::Read;
use support::*;

const GRAPH: PictureKind = PictureKind::Graph { detail: 0, around: false, revealed: Vec::new() };
const PRIVATE: &str = "a secret title\ncreator: xdebug 3\ncmd: /srv/secret/shop.php --key=hunter2\npid: 424242\nevents: Time\n\
    fl=/srv/secret/shop.php\nfn=Billing->charge\n1 5\ncfn=require::/srv/secret/rates.php\ncalls=1 0\n1 7\n\
    fn=require::/srv/secret/rates.php\n1 7\nsummary: 12\n";

fn every_export(session: &mut Session, redact: Redact) -> String {
    let exports =
        [Export::Json, Export::Callgrind, Export::Folded, Export::Pprof, Export::Report { with_source: true }];
    let views = [
        Export::Csv(all_rows(functions())),
        Export::Csv(all_rows(lines(0))),
        Export::Svg(query(GRAPH)),
        Export::Dot(query(GRAPH)),
    ];
    let text = |export| {
        let (bytes, mut unpacked) = (session.export(&Lens::default(), &export, Some(redact)).bytes, Vec::new());
        let is_packed = flate2::read::GzDecoder::new(&bytes[..]).read_to_end(&mut unpacked).is_ok();
        String::from_utf8_lossy(if is_packed { &unpacked } else { &bytes }).into_owned()
    };
    exports.into_iter().chain(views).map(text).collect()
}

#[test]
fn redaction_leaves_nothing_private_in_any_export() {
    let mut session = compare(PRIVATE, PRIVATE);
    session.add_source(1, "secret source".into());
    let paths = every_export(&mut session, Redact::Paths);
    assert!(paths.contains("Billing->charge") && paths.contains("require::rates.php"));
    let names = every_export(&mut session, Redact::Names);
    for private in ["secret", "/srv", "hunter2", "424242"] {
        assert!(!paths.contains(private) && !names.contains(private), "{private}");
    }
    for private in ["Billing", "charge", "rates", "shop"] {
        assert!(!names.contains(private), "{private}");
    }
}

fn figures(profile: &Profile, redact: Option<Redact>) -> Value {
    let mut json: Value =
        serde_json::from_str(&exported(&mut Session::new(profile.clone()), Export::Json, redact)).unwrap();
    for function in json["functions"].as_array_mut().unwrap() {
        function.as_object_mut().unwrap().retain(|key, _| !["name", "file", "object", "application"].contains(&&**key));
    }
    json
}

#[test]
fn redaction_and_reports_keep_every_number() {
    for (path, profile) in fixtures() {
        for redact in [Redact::Paths, Redact::Names] {
            assert!(figures(&profile, Some(redact)) == figures(&profile, None), "{path:?} {redact:?}");
        }
        let mut session = Session::new(profile);
        let mut reopened =
            Session::from_report(&session.export(&Lens::default(), &Export::Report { with_source: false }, None).bytes)
                .unwrap();
        assert_eq!(exported(&mut reopened, Export::Json, None), exported(&mut session, Export::Json, None), "{path:?}");
    }
}

#[test]
fn source_enters_a_report_only_when_asked() {
    let mut session = open(SMALL);
    let Answer::Details(details) = session.answer(&Lens::default(), &Question::Details(0)) else { panic!() };
    session.add_source(details.source_files[0].id, "int main() {".into());
    for with_source in [false, true] {
        let mut reopened =
            Session::from_report(&session.export(&Lens::default(), &Export::Report { with_source }, None).bytes)
                .unwrap();
        assert_eq!(exported(&mut reopened, Export::Csv(all_rows(lines(0))), None).contains("int main"), with_source);
    }
}

#[test]
fn names_stay_text() {
    let mut session =
        open("events: Ir\nfn==1+2\n1 5\ncfn=<a href=\"x\">\\N&\x1b\ncalls=1 1\n1 3\nfn=<a href=\"x\">\\N&\x1b\n1 3\n");
    assert!(exported(&mut session, Export::Csv(all_rows(functions())), None).contains("\n'=1+2,5,8,"));
    assert!(exported(&mut session, Export::Svg(query(GRAPH)), None).contains("&lt;a href=\"x\"&gt;\\N&amp;\u{fffd}"));
    assert!(exported(&mut session, Export::Dot(query(GRAPH)), None).contains("<a href=\\\"x\\\">\\\\N&amp;\u{fffd}"));
}

#[test]
fn costs_past_53_bits_are_exact() {
    let mut session = open("events: Ir\nfn=a\n1 9007199254740993\n");
    assert!(
        exported(&mut session, Export::Json, None)
            .contains("\"self\":{\"Ir\":9007199254740993},\"inclusive\":null,\"calls\":null")
    );
    assert!(exported(&mut session, Export::Csv(all_rows(functions())), None).contains("a,9007199254740993"));
}
