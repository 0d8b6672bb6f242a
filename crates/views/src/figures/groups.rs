use crate::base::memo::MemoKey;
use crate::figures::scene::Scene;
use crate::files::keys::{index_of, key_of};
use crate::files::short_names::WrittenName;
use crate::selection::operands::Operands;
use profscope_analysis::{GroupCost, group_costs};
use profscope_model::names::PackageKind;
use profscope_model::profile::{FunctionId, PathId};
use profscope_protocol::{Focus, Group, Grouping, Hidden, Hue, Key, Within};
use std::cell::OnceCell;
use std::rc::Rc;

/// Functions sorted into groups. An object's or a file's number is the id of its path.
pub(crate) struct Groups {
    pub grouping: Grouping,
    group_of: Vec<u32>,
    pub count: usize,
    /// The name and the first function of each class. Only [`Grouping::Scope`] fills these two. Class 0 holds the
    /// functions that are in no class.
    scopes: Vec<String>,
    first_members: Vec<Option<FunctionId>>,
    costs: OnceCell<Operands<Vec<GroupCost>>>,
}

#[derive(PartialEq)]
struct GroupsKey(Grouping);

impl MemoKey for GroupsKey {
    type Value = Groups;
    /// The treemap nests two groupings, and the table may use a third.
    const KEPT: usize = 3;
}

#[derive(PartialEq)]
struct MatchCostsKey {
    grouping: Grouping,
    /// By function: whether it passes the filter.
    passes: Vec<bool>,
}

impl MemoKey for MatchCostsKey {
    type Value = Operands<Vec<GroupCost>>;
}

impl Groups {
    pub fn of_scene(scene: &Scene, grouping: Grouping) -> Rc<Self> {
        scene
            .projection
            .memos
            .get(GroupsKey(grouping), || Self::new(scene, grouping))
    }

    fn new(scene: &Scene, grouping: Grouping) -> Self {
        let data = scene.data;
        let (mut scopes, mut numbers) = (
            vec![String::new()],
            hashbrown::HashMap::<String, u32>::new(),
        );
        let mut first_members = vec![None];
        let mut number_of_scope = |id| {
            let name = WrittenName::joined(data, id);
            let Some(scope) = name.parsed().class() else {
                return 0;
            };
            *numbers.entry_ref(&*scope).or_insert_with(|| {
                scopes.push(scope.to_string());
                first_members.push(Some(id));
                scopes.len() as u32 - 1
            })
        };
        let outside_cycles = scene.graph.cycles.len() as u32;
        let group_of = |id| match grouping {
            Grouping::Package => data.packages().of(id),
            Grouping::Object => data.function(id).object.0,
            Grouping::File => data.function(id).file.0,
            Grouping::Scope => number_of_scope(id),
            Grouping::Cycle => scene.graph.node(id).cycle.unwrap_or(outside_cycles),
        };
        let group_of = data.ids().map(group_of).collect();
        let count = match grouping {
            Grouping::Package => data.packages().list().len(),
            Grouping::Object | Grouping::File => data.path_count(),
            Grouping::Scope => scopes.len(),
            Grouping::Cycle => outside_cycles as usize + 1,
        };
        Self {
            grouping,
            group_of,
            count,
            scopes,
            first_members,
            costs: OnceCell::new(),
        }
    }

    pub fn of(&self, id: FunctionId) -> u32 {
        self.group_of[id.index()]
    }

    pub fn key(&self, scene: &Scene, group: u32) -> Key {
        match self.grouping {
            Grouping::Package => scene.data.package_key(group),
            Grouping::Object | Grouping::File => scene.data.keys().of_path(PathId(group)),
            // A class's key is derived from its first member, whose key is the same in a redacted profile.
            Grouping::Scope => key_of(self.first_members[group as usize].map(|id| scene.key(id))),
            Grouping::Cycle => Key::of_number(group),
        }
    }

    pub fn with_key(&self, scene: &Scene, key: Key) -> Option<u32> {
        index_of(
            key,
            (0..self.count as u32).map(|group| self.key(scene, group)),
        )
    }

    /// The number of the group that `within` names. A link may name one that the profile lacks.
    pub fn number(&self, scene: &Scene, within: Within) -> Option<u32> {
        match within {
            Within::Group(key) => self.with_key(scene, key),
            Within::GroupOf(member) => scene.function(member).map(|id| self.of(id)),
        }
    }

    pub fn costs(&self, scene: &Scene) -> &Operands<Vec<GroupCost>> {
        self.costs.get_or_init(|| {
            scene
                .projection
                .graphs
                .map(|_, graph| group_costs(graph, &self.group_of, self.count))
        })
    }

    /// By group: the costs of those of its functions that pass the filter.
    pub fn costs_of_matches(&self, scene: &Scene) -> Rc<Operands<Vec<GroupCost>>> {
        let passes = scene.data.ids().map(|id| scene.matches.passes(id));
        let key = MatchCostsKey {
            grouping: self.grouping,
            passes: passes.collect(),
        };
        // The functions that fail the filter go into one extra group, whose costs are never read.
        let group_of = |(&group, &passes)| if passes { group } else { self.count as u32 };
        let group_of: Vec<_> = self
            .group_of
            .iter()
            .zip(&key.passes)
            .map(group_of)
            .collect();
        scene.projection.memos.get(key, || {
            let graphs = &scene.projection.graphs;
            graphs.map(|_, graph| group_costs(graph, &group_of, self.count + 1))
        })
    }

    /// The group's short name and its full name.
    pub fn names(&self, scene: &Scene, group: u32) -> (String, String) {
        let (short, whole) = match self.grouping {
            Grouping::Package => (
                scene.data.packages().name(group),
                scene.data.packages().name(group),
            ),
            Grouping::Object | Grouping::File => (
                scene.data.short_path(PathId(group)),
                scene.data.path(PathId(group)),
            ),
            Grouping::Scope => self
                .scopes
                .get(group as usize)
                .map_or(("", ""), |scope| (scope, scope)),
            Grouping::Cycle if (group as usize) < self.count - 1 => {
                return (
                    format!("cycle {}", group + 1),
                    self.cycle_members(scene, group),
                );
            }
            Grouping::Cycle => ("", ""),
        };
        let rest = match self.grouping {
            Grouping::Package => "(unknown package)",
            Grouping::Object => "(unknown object)",
            Grouping::File => "(unknown file)",
            Grouping::Scope => "(no class or namespace)",
            Grouping::Cycle => "(in no cycle)",
        };
        if whole.is_empty() {
            (rest.into(), rest.into())
        } else {
            (short.into(), whole.into())
        }
    }

    fn cycle_members(&self, scene: &Scene, cycle: u32) -> String {
        let members = &scene.graph.cycles[cycle as usize].members;
        let named = &members[..members.len().min(8)];
        let labels = scene.short_names(named.iter().copied());
        let names: Vec<_> = named
            .iter()
            .map(|&member| labels.of(member).to_string())
            .collect();
        names.join(", ")
            + if members.len() > names.len() {
                ", …"
            } else {
                ""
            }
    }

    pub fn hue(&self, scene: &Scene, group: u32) -> Option<Hue> {
        scene
            .data
            .packages()
            .hue(group)
            .filter(|_| self.grouping == Grouping::Package)
    }

    /// Whether it is a package that comes with the language or the system.
    pub fn is_runtime(&self, scene: &Scene, group: u32) -> bool {
        self.grouping == Grouping::Package
            && scene.data.packages().list()[group as usize].kind == PackageKind::Runtime
    }

    pub fn described(&self, scene: &Scene, group: u32) -> Group {
        let key = self.key(scene, group);
        let hide = match self.grouping {
            Grouping::Package => Some(Hidden::Package(key)),
            Grouping::Object => Some(Hidden::Object(key)),
            Grouping::File => Some(Hidden::File(key)),
            Grouping::Scope | Grouping::Cycle => None,
        };
        let can_focus = self.grouping == Grouping::Package && scene.graph.has_call_costs();
        let cycle = scene
            .graph
            .cycles
            .get(group as usize)
            .filter(|_| self.grouping == Grouping::Cycle);
        let within = cycle.map_or(Within::Group(key), |cycle| {
            Within::GroupOf(scene.key(cycle.members[0]))
        });
        Group {
            key: within,
            name: self.names(scene, group).0,
            hide,
            focus: can_focus.then_some(Focus::Package(key)),
        }
    }
}

pub(crate) fn title(grouping: Grouping) -> &'static str {
    match grouping {
        Grouping::Package => "Package",
        Grouping::Object => "Object",
        Grouping::File => "File",
        Grouping::Scope => "Class or namespace",
        Grouping::Cycle => "Cycle",
    }
}
