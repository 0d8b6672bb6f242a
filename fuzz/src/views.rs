//! Asks a session for one view under one lens. The input chooses both, so each view gets its share of the runs.

use profscope_model::profile::{Profile, Redaction, Redactor};
use profscope_protocol::*;
use profscope_views::Session;

pub fn show(profile: Profile, event: &str, choice: usize) {
    let mut state = choice as u64;
    let mut pick = |bound: usize| {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    // One past the last, since an id may come from a link.
    let [function, other] =
        [(); 2].map(|()| Key::of_number(pick(profile.functions.len() + 1) as u32));
    let [slice, other_slice] = [(); 2].map(|()| Slice {
        parts: (pick(4) == 0).then(|| vec![pick(profile.parts.len() + 1) as u32]),
        range: (pick(3) == 0).then(|| TimeRange {
            from: (1 << pick(40)) - 2,
            to: 1 << pick(63),
        }),
        labels: LabelChoice {
            chosen: (0..pick(2)).map(|_| pick(4) as u32).collect(),
            excluded: (0..pick(2)).map(|_| pick(4) as u32).collect(),
        },
    });
    let lens = Lens {
        unique_names: false,
        event: Some(event.into()),
        slice,
        against: [Against::Rest, Against::Slice(other_slice)]
            .get(pick(8))
            .cloned(),
        hidden: [
            Hidden::Function(other),
            Hidden::File(Key::of_number(1)),
            Hidden::Object(Key::of_number(2)),
            Hidden::Package(Key::of_number(1)),
        ]
        .get(pick(8))
        .into_iter()
        .cloned()
        .collect(),
        focus: [Focus::Function(function), Focus::Package(Key::of_number(0))]
            .get(pick(8))
            .copied(),
        own_code: OwnCode {
            rules: Vec::from_iter((pick(4) == 0).then(|| OwnRule {
                code: Code::Package(Key::of_number(0)),
                is_own: pick(2) == 0,
            })),
            is_folded: pick(3) == 0,
            opened: Vec::from_iter((pick(2) == 0).then_some(other)),
        },
        joins_names: pick(2) == 0,
        full_names: pick(2) == 0,
        repeats: Repeats::default(),
        series: SeriesView::default(),
        syntax: [Syntax::Att, Syntax::Intel][pick(2)],
        filter: Pattern {
            text: if pick(4) == 0 { "a" } else { "" }.into(),
            is_regex: false,
            names_only: pick(2) == 0,
        },
        shares: pick(2) == 0,
        swapped: pick(2) == 0,
    };
    let baseline = (pick(3) == 0).then(|| {
        let mut baseline = profile.clone();
        if pick(2) == 0 {
            Redactor::new(Redaction::Names).redact(&mut baseline);
        }
        baseline
    });
    let mut session = Session::new(profile);
    session.set_baseline(baseline).ok();
    let extras: Vec<_> = session
        .info()
        .extra_columns
        .into_iter()
        .map(|(key, _)| key)
        .collect();

    let groupings = [
        Grouping::Package,
        Grouping::Object,
        Grouping::File,
        Grouping::Scope,
        Grouping::Cycle,
    ];
    let (grouping, bottom_up) = (groupings.get(pick(6)).copied(), pick(2) == 0);
    let tables = [
        TableKind::Functions {
            grouping,
            within: (pick(3) == 0).then_some(Within::Group(Key::of_number(1))),
            extras: extras.clone(),
        },
        TableKind::Callers(function),
        TableKind::Callees(function),
        TableKind::Tree {
            bottom_up,
            open: (pick(2) == 0).then(|| vec![vec![function], vec![function, other]]),
            with_start_up: pick(2) == 0,
        },
        TableKind::Lines {
            function,
            extras: extras.clone(),
            wanted: None,
        },
        TableKind::Instructions { function, extras },
        TableKind::CostliestLines,
    ];
    let charts = [
        ChartKind::Flame {
            bottom_up,
            zoom: Vec::new(),
        },
        ChartKind::Sandwich(Some(function)),
        ChartKind::TimeOrder {
            part: Some(pick(3) as u32),
        },
    ];
    let view = ChartView {
        kind: charts[pick(3)].clone(),
        collapses_recursion: pick(2) == 0,
        detail: [
            Stretch::WHOLE,
            Stretch {
                start: 0.5,
                end: 0.5001,
            },
        ][pick(2)],
    };
    let pictures = [
        PictureKind::Graph {
            detail: pick(3) as i32 - 2,
            around: bottom_up,
            revealed: vec![other],
        },
        PictureKind::Chart(view.clone()),
        PictureKind::Treemap {
            grouping,
            zoom: Vec::new(),
        },
        PictureKind::HeapChart,
    ];
    let table = TableQuery {
        kind: tables[pick(7)].clone(),
        sort: None,
        first_row: 0,
        rows: 20,
        find: Some(other),
    };
    let picture = PictureQuery {
        kind: pictures[pick(4)].clone(),
        width: 600,
        height: 400,
        selected: Some(function),
        colouring: None,
        sample_width: None,
    };
    let question = match pick(11) {
        9 => Question::Chart(ChartQuery {
            view,
            width: 600,
            selected: Some(function),
            colouring: None,
        }),
        10 => Question::Lanes(LanesQuery {
            width: 600,
            zoom: lens.slice.range,
            first_row: 0,
            rows: 20,
            selected: Some(function),
            toggled: vec![0],
        }),
        0 => Question::Overview,
        8 => Question::Findings,
        1 => Question::Details(function),
        2 => Question::HottestPath {
            bottom_up,
            from: Vec::new(),
        },
        3 | 4 => Question::Table(table),
        5 | 6 => Question::Picture(picture),
        _ => {
            let report = Export::Report {
                with_source: false,
                with_disassembly: pick(2) == 0,
            };
            let exports = [
                Export::Json,
                Export::Callgrind,
                Export::Folded,
                Export::Pprof,
                Export::Csv(table),
                report,
            ];
            // A refusal is a fair answer. Only a panic is a fault.
            let _ = session.export(
                &lens,
                &exports[pick(6)],
                (pick(3) == 0).then_some(Redact::Paths),
            );
            return;
        }
    };
    session.answer(&lens, &question);
}
