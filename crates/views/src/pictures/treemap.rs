//! Self cost as area: functions within files within objects.

use super::shapes::{Area, without_picture};
use super::squarify::squarify;
use super::style::Style;
use super::tiles::Tiles;
use super::tooltip::{explained, tooltip};
use crate::base::numbers::counted;
use crate::figures::change::Change;
use crate::figures::groups::Groups;
use crate::figures::scene::Scene;
use profscope_analysis::Accuracy;
use profscope_model::profile::FunctionId;
use profscope_protocol::{Breadcrumb, Grouping, Item, Key, Picture, ShortName, Target};
use std::rc::Rc;

const HEADER_HEIGHT: f32 = 20.0;
/// Baselines, from the top of a tile.
const FIRST_LINE: f32 = 14.0;
const SECOND_LINE: f32 = 28.0;
const MOST_TILES: f32 = 1400.0;
const SMALLEST_TILE: f32 = 200.0;

/// A function, and the self cost that its tile stands for.
#[derive(Clone, Copy)]
struct Member {
    id: FunctionId,
    size: f64,
}

struct Painter<'a> {
    scene: &'a Scene<'a>,
    levels: Vec<Rc<Groups>>,
    style: Style,
    smallest_area: f32,
    tiles: Tiles,
}

/// The functions that have a tile.
fn members(scene: &Scene) -> Vec<Member> {
    let member = |id| {
        let self_cost = scene.self_change(id);
        let size = self_cost.after.max(self_cost.before).unwrap_or(0) as f64;
        Member { id, size }
    };
    let members = scene.functions().map(member);
    members.filter(|member| member.size > 0.0).collect()
}

/// The groups that are nested in the treemap, the outermost first. Those that would have only one tile are left out.
pub(crate) fn levels(scene: &Scene, grouping: Option<Grouping>) -> Vec<Rc<Groups>> {
    let members = members(scene);
    let dividing = |groupings: &[Grouping]| -> Vec<_> {
        let all = groupings
            .iter()
            .map(|&grouping| Groups::of_scene(scene, grouping));
        all.filter(|groups| {
            let mut pairs = members.windows(2);
            pairs.any(|pair| groups.of(pair[0].id) != groups.of(pair[1].id))
        })
        .collect()
    };
    match grouping {
        Some(grouping) => dividing(&[grouping]),
        None => Some(dividing(&[Grouping::Object, Grouping::File]))
            .filter(|levels| !levels.is_empty())
            .unwrap_or_else(|| dividing(&[Grouping::Package])),
    }
}

pub(super) fn draw(
    scene: &Scene,
    grouping: Option<Grouping>,
    zoom: &[Key],
    (width, height): (f32, f32),
    style: Style,
) -> Picture {
    if let Some(reason) = scene.terms_of_all(scene.functions()).why_no_treemap {
        return without_picture(reason);
    }
    let (mut members, levels) = (members(scene), levels(scene, grouping));
    let mut path = Vec::new();
    let mut breadcrumbs = Vec::new();
    for (groups, &key) in levels.iter().zip(zoom) {
        let has_tiles = |&group: &u32| members.iter().any(|member| groups.of(member.id) == group);
        let Some(group) = groups.with_key(scene, key).filter(has_tiles) else {
            break;
        };
        path.push(group);
        members.retain(|member| groups.of(member.id) == group);
        let (name, full_name) = groups.names(scene, group);
        breadcrumbs.push(Breadcrumb {
            label: ShortName::plain(name),
            full_name,
        });
    }
    if members.is_empty() {
        return without_picture("No function has a self cost above 0 in this event.");
    }
    let is_estimate = members
        .iter()
        .any(|member| scene.node(member.id).self_accuracy != Accuracy::Exact);
    let by: String = levels
        .iter()
        .map(|groups| {
            format!(
                "{}, ",
                crate::figures::groups::title(groups.grouping).to_lowercase()
            )
        })
        .collect();
    let size = if scene.before.is_some() {
        "the larger of both runs' self cost"
    } else {
        "self cost"
    };
    let caption = format!("Area: {size}, by {by}function · {}", style.legend(scene));
    let mut painter = Painter {
        scene,
        levels,
        style,
        smallest_area: SMALLEST_TILE.max(width * height / MOST_TILES),
        tiles: Tiles::new(style.font),
    };
    painter.fill(
        members,
        &path,
        Area {
            x: 0.0,
            y: 0.0,
            width,
            height,
        },
    );
    Picture {
        width,
        height,
        items: painter.tiles.finish(scene, []).0,
        colouring: style.colouring,
        interest: (width / 2.0, 0.0),
        caption,
        is_estimate,
        breadcrumbs,
        ..Picture::default()
    }
}

fn inset(area: Area, margin: f32) -> Area {
    Area {
        x: area.x + margin,
        y: area.y + margin,
        width: area.width - 2.0 * margin,
        height: area.height - 2.0 * margin,
    }
}

/// Cuts `share` of the longer side off `area`, at the right or the bottom, and returns that piece.
fn cut_off_end(area: &mut Area, share: f32) -> Area {
    let whole = *area;
    if whole.width > whole.height {
        area.width *= 1.0 - share;
        Area {
            x: whole.x + area.width,
            width: whole.width - area.width,
            ..whole
        }
    } else {
        area.height *= 1.0 - share;
        Area {
            y: whole.y + area.height,
            height: whole.height - area.height,
            ..whole
        }
    }
}

impl Painter<'_> {
    /// Fills `area` with the tiles of `members`. `path` has the group of each level above them.
    fn fill(&mut self, mut members: Vec<Member>, path: &[u32], area: Area) {
        let level = self.levels.get(path.len()).cloned();
        let key = |member: &Member| {
            level
                .as_ref()
                .map_or(member.id.0, |groups| groups.of(member.id))
        };
        members.sort_by_key(key);
        let sum = |members: &[Member]| members.iter().map(|member| member.size).sum::<f64>();
        let mut pieces: Vec<_> = members
            .chunk_by(|a, b| key(a) == key(b))
            .map(|members| (sum(members), members))
            .collect();
        if level.is_some() && pieces.len() == 1 && !path.is_empty() {
            return self.fill(members.clone(), &[path, &[key(&members[0])]].concat(), area);
        }
        pieces.sort_by(|a, b| b.0.total_cmp(&a.0));
        let smallest = sum(&members) * f64::from(self.smallest_area / (area.width * area.height));
        let drawn = pieces.partition_point(|piece| piece.0 >= smallest);
        let drawn = if drawn + 1 == pieces.len() {
            drawn + 1
        } else {
            drawn
        };
        let rest: Vec<Member> = pieces[drawn..]
            .iter()
            .flat_map(|piece| piece.1)
            .copied()
            .collect();
        let mut tiles: Vec<_> = pieces[..drawn]
            .iter()
            .map(|&(size, members)| (size, Some(members)))
            .collect();
        // The "n more" tile is placed by its size, since coming last it would squeeze smaller tiles into slivers. If it
        // is the largest, it gets the far end of the area, so that it does not come first.
        let (size, mut area) = (sum(&rest), area);
        match tiles.partition_point(|tile| tile.0 >= size) {
            _ if rest.is_empty() => {}
            0 if !tiles.is_empty() => {
                self.rest(&rest, cut_off_end(&mut area, (size / sum(&members)) as f32))
            }
            place => tiles.insert(place, (size, None)),
        }
        let sizes: Vec<_> = tiles.iter().map(|tile| tile.0).collect();
        for ((_, members), tile) in tiles.into_iter().zip(squarify(&sizes, area)) {
            match (members, &level) {
                (Some(members), Some(groups)) => {
                    self.group(groups, members, &[path, &[key(&members[0])]].concat(), tile)
                }
                (Some(members), None) => self.function(members[0].id, tile),
                (None, _) => self.rest(&rest, tile),
            }
        }
    }

    fn cost(&self, members: &[Member]) -> Change {
        let changes = members
            .iter()
            .map(|member| self.scene.self_change(member.id));
        let add = |a: Option<i64>, b: Option<i64>| Some(a?.saturating_add(b?));
        let sum = changes.reduce(|a, b| Change {
            before: add(a.before, b.before),
            after: add(a.after, b.after),
            accuracy: a.accuracy.max(b.accuracy),
            ..a
        });
        sum.unwrap_or_default()
    }

    fn figure(&self, change: Change) -> String {
        let scale = &self.scene.scale;
        if self.scene.before.is_some() {
            change.short(&scale.compact())
        } else {
            scale.percent(change.after.unwrap_or(0))
        }
    }

    fn group(&mut self, groups: &Groups, members: &[Member], path: &[u32], area: Area) {
        let (area, cost) = (inset(area, 1.0), self.cost(members));
        let (name, whole) = groups.names(self.scene, groups.of(members[0].id));
        let label = self.tiles.name(
            area,
            FIRST_LINE,
            ShortName {
                name,
                detail: format!(" {}", self.figure(cost)),
                ..ShortName::default()
            },
        );
        self.tiles.push(Item {
            class: "group".into(),
            tooltip: format!(
                "{whole}\nSelf: {}\n{}",
                explained(self.scene, cost),
                counted(members.len(), "function")
            ),
            function: None,
            target: Some(Target::Path(
                self.levels
                    .iter()
                    .zip(path)
                    .map(|(groups, &group)| groups.key(self.scene, group))
                    .collect(),
            )),
            shapes: [Some(area.shape("box", 3.0)), label]
                .into_iter()
                .flatten()
                .collect(),
        });
        let inner = inset(
            Area {
                y: area.y + HEADER_HEIGHT - 2.0,
                height: area.height - HEADER_HEIGHT + 2.0,
                ..area
            },
            2.0,
        );
        if inner.width >= 12.0 && inner.height >= 10.0 {
            self.fill(members.to_vec(), path, inner);
        }
    }

    fn function(&mut self, id: FunctionId, area: Area) {
        let (scene, area, cost) = (self.scene, inset(area, 0.5), self.scene.self_change(id));
        let shapes = [
            Some(area.shape("box", 2.0)),
            self.tiles.figure(area, SECOND_LINE, self.figure(cost)),
        ];
        let item = Item {
            class: format!("tile {}", self.style.classes(scene, id, cost)),
            tooltip: tooltip(scene, id, &[format!("Self: {}", explained(scene, cost))]),
            function: Some(self.scene.key(id)),
            target: None,
            shapes: shapes.into_iter().flatten().collect(),
        };
        self.tiles
            .push_function(item, id, area, FIRST_LINE, String::new());
    }

    fn rest(&mut self, members: &[Member], area: Area) {
        let (area, cost) = (inset(area, 0.5), self.cost(members));
        let label = format!("{} more", crate::base::numbers::count(members.len()));
        let shapes = [
            Some(area.shape("box", 2.0)),
            self.tiles.figure(area, FIRST_LINE, label),
            self.tiles.figure(area, SECOND_LINE, self.figure(cost)),
        ];
        self.tiles.push(Item {
            class: "tile rest".into(),
            tooltip: format!(
                "{} too small to draw\nSelf: {}",
                counted(members.len(), "function"),
                explained(self.scene, cost)
            ),
            shapes: shapes.into_iter().flatten().collect(),
            ..Item::default()
        });
    }
}
