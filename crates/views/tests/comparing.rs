mod support;

use profscope_protocol::*;
use profscope_views::Session;
use profscope_views::export::diff;
use profscope_views::export::diff::{Request, Style};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use std::collections::BTreeMap;
use support::*;

fn differences(session: &Session, lens: &Lens) -> Value {
    serde_json::from_str(
        &session
            .differences(lens, &Request::new(Style::Json, usize::MAX), None)
            .printout
            .to_string(),
    )
    .unwrap()
}

fn by_name(differences: &Value, figure: &str) -> BTreeMap<String, i64> {
    let functions = differences["functions"].as_array().unwrap().iter();
    functions
        .map(|function| {
            (
                function["name"].to_string(),
                function[figure]["difference"].as_i64().unwrap(),
            )
        })
        .collect()
}

fn any_stacks() -> impl Strategy<Value = String> {
    prop::collection::vec("main(;[a-f]){1,4} [1-9][0-9]{0,2}\n", 2..12)
        .prop_map(|lines| lines.concat())
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_profile_against_itself_shows_no_change(text in any_stacks()) {
        prop_assert!(by_name(&differences(&compare(&text, &text), &Lens::default()), "self").is_empty());
    }

    #[test]
    fn swapping_negates(before in any_stacks(), after in any_stacks()) {
        let session = compare(&before, &after);
        for figure in ["self", "inclusive"] {
            let negated: BTreeMap<_, _> = by_name(&differences(&session, &Lens::default()), figure).into_iter().map(|(name, cost)| (name, -cost)).collect();
            prop_assert_eq!(&by_name(&differences(&session, &Lens { swapped: true, ..Lens::default() }), figure), &negated);
            prop_assert_eq!(&by_name(&differences(&compare(&after, &before), &Lens::default()), figure), &negated);
        }
    }

    #[test]
    fn self_differences_add_up_to_that_of_the_total(before in any_stacks(), after in any_stacks(), hidden in prop::collection::vec(0u32..7, 0..3)) {
        let lens = Lens { hidden: hidden.into_iter().map(Key::of_number).map(Hidden::Function).collect(), ..Lens::default() };
        let found = differences(&compare(&before, &after), &lens);
        let total = |text: &str| text.lines().map(|line| line.split_once(' ').unwrap().1.parse::<i64>().unwrap()).sum::<i64>();
        let sum = by_name(&found, "self").values().sum::<i64>() + found["unassigned"]["difference"].as_i64().unwrap();
        prop_assert_eq!(sum, total(&after) - total(&before));
    }
}

#[test]
fn the_largest_change_leads_and_vanished_functions_stay() {
    let mut session = compare(
        "main;old 300\nmain;same 500\nmain;grown 200\n",
        "main;same 500\nmain;grown 900\nmain;fresh 100\n",
    );
    let table = table(&mut session, &Lens::default(), all_rows(functions()));
    assert_eq!(
        cells(&table, &["name", "self-both", "self"])[..3],
        [
            "grown 200 → 900 +700",
            "old 300 → 0 −300",
            "fresh 0 → 100 +100"
        ]
    );
    assert_eq!(
        [1, 2].map(|row| &*table.rows[row].badges[0].text),
        ["gone", "new"]
    );
    let verdict = overview(&mut session, &Lens::default())
        .verdict
        .unwrap()
        .to_string();
    assert_eq!(verdict, "Slower. The total grew by 50.0%, 1,000 → 1,500.");
    let causes = finding_list(&mut session, &Lens::default());
    assert_eq!(
        Vec::from_iter(
            causes
                .iter()
                .map(|cause| format!("{} {}", cause.figure, cause.headline))
        ),
        [
            "+700 grown costs more",
            "−200 old appears only in the earlier run"
        ]
    );
    let flame = picture(&mut session, &Lens::default(), query(flame(false)));
    assert!(
        flame
            .items
            .iter()
            .any(|item| item.tooltip.starts_with("old") && item.class.contains("better"))
    );
}

#[test]
fn the_named_functions_are_most_of_the_change_only_above_half_of_it() {
    let run = |costs: &[i64]| {
        let function = |(index, cost)| format!("fn=f{index}\n1 {cost}\n");
        let functions: String = costs.iter().enumerate().map(function).collect();
        // Beside this one, no change is large enough to be a cause.
        format!("events: Ir\n{functions}fn=large\n1 9300\n")
    };
    let verdict = |before: &[i64], after: &[i64]| {
        let mut session = compare(run(before), run(after));
        let verdict = overview(&mut session, &Lens::default()).verdict;
        verdict.unwrap().to_string()
    };
    let flat = [100; 7];
    for (changed, lead) in [
        // The three largest changes are 61 of 121, and then 60 of 120.
        ([122, 120, 119, 115, 115, 115, 115], "Most of the change:"),
        ([121, 120, 119, 115, 115, 115, 115], "Largest changes:"),
        // The largest goes against the total.
        ([55, 130, 130, 130, 130, 130, 130], "Largest changes:"),
    ] {
        for text in [verdict(&flat, &changed), verdict(&changed, &flat)] {
            assert!(text.contains(lead), "{text}");
        }
    }
}

#[test]
fn shares_ignore_a_longer_run() {
    let lens = Lens {
        shares: true,
        ..Lens::default()
    };
    let table = table(
        &mut compare("m;a 100\nm;b 300\n", "m;a 200\nm;b 600\n"),
        &lens,
        all_rows(functions()),
    );
    assert!(
        cells(&table, &["self"])
            .iter()
            .all(|difference| difference == "0")
    );
}

#[test]
fn a_change_of_a_few_samples_is_noise() {
    // Two deviations are 2 × √(100 + 110) = 29 and 2 × √(100 + 200) = 35.
    let found = differences(
        &compare("m;a 100\nm;b 100\n", "m;a 110\nm;b 200\n"),
        &Lens::default(),
    );
    assert_eq!(
        [
            &found["functions"][0]["note"],
            &found["functions"][1]["note"]
        ],
        [&Value::Null, &"noise".into()]
    );
}

#[test]
fn microseconds_compare_with_tens_of_nanoseconds() {
    let session = compare(
        "events: Time\nfn=a\n1 7\n",
        "events: Time_(10ns)\nfn=a\n1 750\n",
    );
    assert_eq!(
        differences(&session, &Lens::default())["total"]["difference"],
        50
    );
}

#[test]
fn profiles_without_a_common_event_are_refused() {
    let error = open(SMALL)
        .set_baseline(Some(read("a;b 1\na;c 2\n")))
        .unwrap_err();
    assert!(error.message.contains("no event in common"));
}

#[test]
fn every_fixture_is_unchanged_against_its_copy_under_every_choice() {
    for (path, profile) in fixtures() {
        let mut session = profscope_views::Session::new(profile.clone());
        session.set_baseline(Some(profile)).unwrap();
        let info = session.info();
        let hottest = overview(&mut session, &Lens::default()).hottest;
        let last_part = Slice {
            parts: Some(vec![info.parts.len() as u32 - 1]),
            ..Slice::default()
        };
        let first_label = Slice {
            labels: LabelChoice {
                chosen: vec![0],
                excluded: Vec::new(),
            },
            ..Slice::default()
        };
        let mut lenses = vec![sliced(last_part), sliced(first_label), during("0.01,0.2")];
        lenses.push(Lens {
            focus: hottest.map(Focus::Function),
            ..Lens::default()
        });
        lenses.push(Lens {
            hidden: Vec::from_iter(hottest.map(Hidden::Function)),
            shares: true,
            ..Lens::default()
        });
        lenses.extend(info.events.iter().map(|event| Lens {
            event: Some(event.name.clone()),
            ..Lens::default()
        }));
        for (lens, joins_names) in lenses.iter().flat_map(|lens| [(lens, false), (lens, true)]) {
            let lens = Lens {
                joins_names,
                swapped: joins_names,
                ..lens.clone()
            };
            let request = diff::Request::new(diff::Style::Json, 5);
            let json = session.differences(&lens, &request, None).printout;
            let json: serde_json::Value = serde_json::from_str(&json.to_string()).unwrap();
            let changed = &json["functions"];
            assert_eq!(*changed, serde_json::json!([]), "{path:?} {lens:?}");
            assert_eq!(json["total"]["before"], json["total"]["after"], "{path:?}");
        }
    }
}
