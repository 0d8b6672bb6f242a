mod support;

use profscope_protocol::*;
use std::fmt::Write;
use support::*;

const GRAPH: PictureKind = PictureKind::Graph {
    detail: 0,
    around: false,
    revealed: Vec::new(),
};

fn names(picture: &Picture) -> Vec<&str> {
    picture
        .items
        .iter()
        .filter(|item| item.function.is_some())
        .map(|item| item.tooltip.lines().next().unwrap())
        .collect()
}

fn width(item: &Item) -> f32 {
    let Geometry::Rect { width, .. } = item.shapes[0].geometry else {
        panic!("not a box")
    };
    width
}

#[test]
fn the_graph_starts_at_main_and_finds_a_pruned_selection() {
    let mut text = String::from("events: Ir\nfn=_start\n1 1\ncfn=main\ncalls=1 1\n1 100040\n");
    for (name, cost) in (0..40)
        .map(|index| (format!("tiny{index}"), 1))
        .chain([("hot".into(), 100_000)])
    {
        write!(
            text,
            "fn=main\ncfn={name}\ncalls=1 1\n1 {cost}\nfn={name}\n1 {cost}\n"
        )
        .unwrap();
    }
    let mut session = open(text);
    let plain = picture(&mut session, &Lens::default(), query(GRAPH));
    assert_eq!(names(&plain), ["main", "hot"]);
    assert!(plain.caption.starts_with("2 of 43 functions"));
    let selected = Some(id(&session, "tiny7"));
    assert!(
        names(&picture(
            &mut session,
            &Lens::default(),
            PictureQuery {
                selected,
                ..query(GRAPH)
            }
        ))
        .contains(&"tiny7")
    );
    assert!(names(&picture(&mut session, &Lens::default(), query(graph(1)))).len() > 2);
}

#[test]
fn a_flame_graph_is_exact_only_from_stacks() {
    let exact = picture(
        &mut open("a;b 300\na;c 100\n"),
        &Lens::default(),
        query(flame(false)),
    );
    assert!(!exact.is_estimate);
    assert_eq!(
        exact
            .items
            .iter()
            .map(|item| width(item) + 1.0)
            .collect::<Vec<_>>(),
        [700.0, 525.0, 175.0]
    );
    assert!(picture(&mut open(SMALL), &Lens::default(), query(flame(false))).is_estimate);
}

#[test]
fn what_is_too_small_to_draw_has_a_box_of_its_own() {
    let text: String = (0..500)
        .map(|index| format!("a;f{index} 1\n"))
        .chain(["a 500\n".into()])
        .collect();
    let flame = picture(&mut open(text), &Lens::default(), query(flame(false)));
    assert_eq!(
        flame.items[1].tooltip,
        "500 functions too small to draw\n500 samples (50.00%)"
    );
    assert_eq!(width(&flame.items[1]) + 1.0, 350.0);
}

#[test]
fn a_flame_graph_of_very_many_paths_stays_bounded() {
    // Sixty layers of two functions that each call both below: 2^60 paths.
    let mut text = String::from("events: Ir\n");
    for (layer, side) in (0..60).flat_map(|layer| [(layer, 'a'), (layer, 'b')]) {
        write!(
            text,
            "fn={side}{layer}\ncfn=a{0}\ncalls=1 1\n1 500000\ncfn=b{0}\ncalls=1 1\n1 500000\n",
            layer + 1
        )
        .unwrap();
    }
    let flame = picture(
        &mut open(text + "fn=a60\n1 1000000\nfn=b60\n1 1000000\n"),
        &Lens::default(),
        query(flame(false)),
    );
    assert!((100..2000).contains(&flame.items.len()));
}

#[test]
fn a_treemap_gives_area_by_self_cost() {
    let map = picture(
        &mut open("events: Ir\nfn=a\n1 300\nfn=b\n1 100\n"),
        &Lens::default(),
        query(PictureKind::Treemap {
            grouping: None,
            zoom: vec![],
        }),
    );
    assert_eq!(
        map.items
            .iter()
            .map(|item| width(item).round() + 1.0)
            .collect::<Vec<_>>(),
        [525.0, 175.0]
    );
}

#[test]
fn the_tile_of_all_small_functions_neither_leads_nor_squeezes_the_others() {
    let small: String = (0..6000)
        .map(|index| format!("fn=f{index}\n1 1\n"))
        .collect();
    let map = picture(
        &mut open(format!("events: Ir\nfn=a\n1 1000\n{small}")),
        &Lens::default(),
        query(PictureKind::Treemap {
            grouping: None,
            zoom: vec![],
        }),
    );
    let a = map
        .items
        .iter()
        .find(|item| item.function.is_some())
        .unwrap();
    let Geometry::Rect {
        x,
        y,
        width,
        height,
        ..
    } = a.shapes[0].geometry
    else {
        panic!("not a box")
    };
    assert!(x < 1.0 && y < 1.0);
    assert_eq!(
        [width, height].map(|side| (side + 1.0).round()),
        [map.width, (map.height / 7.0).round()]
    );
}
