//! Every fixture in every view. The readers' tests hold the function table to the profilers' own tools, and these hold
//! each other view to that table.

mod support;

use profscope_protocol::*;
use profscope_views::Session;
use std::path::Path;
use support::*;

/// Takes each fixture plain, with its hottest function hidden, and with that in focus.
fn for_each_case(check: impl Fn(&mut Case)) {
    for (path, profile) in fixtures() {
        let mut session = Session::new(profile);
        let hottest = overview(&mut session, &Lens::default()).hottest.unwrap();
        let hiding = Lens {
            hidden: vec![Hidden::Function(hottest)],
            ..Lens::default()
        };
        let focus = Lens {
            focus: Some(Focus::Function(hottest)),
            ..Lens::default()
        };
        for lens in [Lens::default(), hiding, focus] {
            let functions = table(&mut session, &lens, all_rows(functions()));
            let Some(selected) = overview(&mut session, &lens).hottest else {
                continue;
            };
            check(&mut Case {
                path: &path,
                session: &mut session,
                lens,
                functions,
                selected,
            });
        }
    }
}

struct Case<'a> {
    path: &'a Path,
    session: &'a mut Session,
    lens: Lens,
    functions: Table,
    selected: Key,
}

impl Case<'_> {
    fn name(&self) -> String {
        format!(
            "{:?} {:?} {:?}",
            self.path, self.lens.hidden, self.lens.focus
        )
    }

    fn picture(&mut self, kind: PictureKind) -> Picture {
        picture(
            self.session,
            &self.lens,
            PictureQuery {
                selected: Some(self.selected),
                ..query(kind)
            },
        )
    }

    /// By row: the column's figure with all its digits, as the CSV has it. Unknown counts as 0.
    fn figures(&mut self, kind: TableKind, title: &str) -> Vec<f64> {
        let bytes = self
            .session
            .export(&self.lens, &Export::Csv(all_rows(kind)), None)
            .unwrap()
            .bytes;
        let mut reader = csv::Reader::from_reader(&bytes[..]);
        let headers = reader.headers().unwrap();
        let Some(column) = headers.iter().position(|other| other == title) else {
            // Only a profile without costs of calls, a function without self cost, or a listing without instructions,
            // lacks a column.
            assert!(
                ["Cost", "Self"].contains(&title) || reader.records().next().is_none(),
                "no {title} in {}",
                self.name()
            );
            return Vec::new();
        };
        reader
            .records()
            .map(|record| record.unwrap()[column].parse().unwrap_or(0.0))
            .collect()
    }

    fn self_cost_of(&mut self, function: Key) -> f64 {
        let row = self
            .functions
            .rows
            .iter()
            .position(|row| row.function == Some(function))
            .unwrap();
        self.figures(functions(), "Self")[row]
    }

    fn has_call_costs(&mut self) -> bool {
        self.figures(TableKind::Callers(self.selected), "Cost")
            .iter()
            .any(|&cost| cost > 0.0)
    }
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64, case: &Case) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected}: {}",
        case.name()
    );
}

fn size(item: &Item) -> (f64, f64) {
    let Geometry::Rect { width, height, .. } = item.shapes[0].geometry else {
        panic!("not a box")
    };
    // A box leaves a gap of one pixel to the next.
    (f64::from(width) + 1.0, f64::from(height) + 1.0)
}

#[test]
fn the_groups_of_any_grouping_add_up_to_the_functions() {
    for_each_case(|case| {
        let self_costs: f64 = case.figures(functions(), "Self").iter().sum();
        for grouping in case.session.info().groupings {
            let groups = || TableKind::Functions {
                grouping: Some(grouping),
                within: None,
                extras: Vec::new(),
            };
            assert_close(
                case.figures(groups(), "Self").iter().sum(),
                self_costs,
                1e-6,
                case,
            );
            assert_close(
                case.figures(groups(), "Functions").iter().sum(),
                case.functions.row_count.into(),
                0.0,
                case,
            );
        }
    });
}

#[test]
fn the_bottom_up_tree_and_flame_graph_start_from_self_costs() {
    for_each_case(|case| {
        if !case.has_call_costs() {
            return;
        }
        let mut self_costs = case.figures(functions(), "Self");
        self_costs.retain(|&cost| cost > 0.0);
        let tree = TableKind::Tree {
            bottom_up: true,
            open: None,
            with_start_up: false,
        };
        assert_eq!(case.figures(tree, "Cost"), self_costs, "{}", case.name());

        let flame = case.picture(flame(true));
        let share = self_costs[0] / self_costs.iter().sum::<f64>();
        assert_close(
            size(&flame.items[0]).0,
            share * f64::from(flame.width),
            0.1,
            case,
        );
    });
}

#[test]
fn a_treemap_that_nests_nothing_gives_the_selection_its_share_of_the_area() {
    let checked = std::cell::Cell::new(0);
    for_each_case(|case| {
        let map = case.picture(PictureKind::Treemap {
            grouping: None,
            zoom: Vec::new(),
        });
        let is_nested = map
            .items
            .iter()
            .any(|item| item.function.is_none() && item.target.is_some());
        let Some(tile) = map
            .items
            .iter()
            .find(|item| item.function == Some(case.selected))
            .filter(|_| !is_nested)
        else {
            return;
        };
        let all: f64 = case
            .figures(functions(), "Self")
            .iter()
            .filter(|&&cost| cost > 0.0)
            .sum();
        let share = size(tile).0 * size(tile).1 / f64::from(map.width * map.height);
        assert_close(share, case.self_cost_of(case.selected) / all, 0.005, case);
        checked.set(checked.get() + 1);
    });
    assert!(checked.get() > 10, "{checked:?}");
}

#[test]
fn the_graph_has_the_selection_and_around_it_its_costliest_caller() {
    for_each_case(|case| {
        if !case.session.info().has_graph {
            return;
        }
        let callers = table(
            case.session,
            &case.lens,
            all_rows(TableKind::Callers(case.selected)),
        );
        let around = PictureKind::Graph {
            detail: 0,
            around: true,
            revealed: Vec::new(),
        };
        for (kind, caller) in [
            (graph(0), None),
            (around, callers.rows.first().and_then(|row| row.function)),
        ] {
            let boxes: Vec<_> = case
                .picture(kind)
                .items
                .iter()
                .filter_map(|item| item.function)
                .collect();
            assert!(
                boxes.contains(&case.selected) && caller.is_none_or(|id| boxes.contains(&id)),
                "{}",
                case.name()
            );
            let is_listed = |id: &Key| {
                case.functions
                    .rows
                    .iter()
                    .any(|row| row.function == Some(*id))
            };
            assert!(boxes.iter().all(is_listed), "{}", case.name());
        }
    });
}

#[test]
fn the_lines_and_instructions_of_a_function_add_up_to_its_self_cost() {
    let checked = std::cell::Cell::new(0);
    for_each_case(|case| {
        // Lines are as recorded, and V8 counts only some of a function's samples by line.
        if case.lens.is_narrowed() || case.path.ends_with("node.cpuprofile") {
            return;
        }
        for kind in [
            lines(case.selected),
            TableKind::Instructions {
                function: case.selected,
                extras: Vec::new(),
            },
        ] {
            let costs = case.figures(kind, "Self");
            if !costs.is_empty() {
                assert_close(
                    costs.iter().sum(),
                    case.self_cost_of(case.selected),
                    1e-6,
                    case,
                );
                checked.set(checked.get() + 1);
            }
        }
    });
    assert!(checked.get() > 10, "{checked:?}");
}

#[test]
fn compared_with_itself_a_fixture_shows_no_change_in_any_view() {
    for (path, profile) in fixtures() {
        let mut session = Session::new(profile.clone());
        session.set_baseline(Some(profile)).unwrap();
        let lens = Lens::default();
        let overview = overview(&mut session, &lens);
        assert!(
            overview
                .verdict
                .unwrap()
                .to_string()
                .ends_with("No function changed."),
            "{path:?}"
        );
        for kind in [
            graph(0),
            flame(false),
            flame(true),
            PictureKind::Treemap {
                grouping: None,
                zoom: Vec::new(),
            },
        ] {
            let items = picture(&mut session, &lens, query(kind)).items;
            assert!(
                items
                    .iter()
                    .all(|item| !item.class.contains("better") && !item.class.contains("worse")),
                "{path:?}"
            );
        }
        let tree = TableKind::Tree {
            bottom_up: false,
            open: None,
            with_start_up: false,
        };
        let mut tables_with_differences = 0;
        for kind in [
            functions(),
            tree,
            TableKind::Callers(overview.hottest.unwrap()),
        ] {
            let table = table(&mut session, &lens, all_rows(kind));
            let columns = table.columns.iter().enumerate();
            let differences: Vec<_> = columns
                .filter(|(_, column)| column.title.starts_with('Δ'))
                .collect();
            let has_costs = table
                .columns
                .iter()
                .any(|column| column.kind == ColumnKind::Cost);
            assert!(!has_costs || !differences.is_empty(), "{path:?}");
            tables_with_differences += usize::from(!differences.is_empty());
            for (index, _) in differences {
                assert!(
                    table
                        .rows
                        .iter()
                        .all(|row| ["0", "–"].contains(&&*row.cells[index].text)),
                    "{path:?}"
                );
            }
        }
        assert!(tables_with_differences > 0, "{path:?}");
    }
}

#[test]
fn only_a_heap_has_a_chart_and_it_has_a_dot_for_each_snapshot_with_stacks() {
    for_each_case(|case| {
        let info = case.session.info();
        let with_stacks = info
            .parts
            .iter()
            .filter(|part| info.snapshot.is_some() && !part.lacks_stacks)
            .count();
        let dots = case
            .picture(PictureKind::HeapChart)
            .items
            .iter()
            .filter(|item| item.target.is_some())
            .count();
        assert_eq!(dots, with_stacks, "{}", case.name());
    });
}
