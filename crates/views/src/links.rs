//! Between the parameters of a link and those of the page's view. A link gives a function, a file or a package by its
//! name or by its number in the file. The view has [`Key`]s in the same places.

use crate::figures::groups::Groups;
use crate::figures::scene::Scene;
use crate::pictures::treemap_levels;
use crate::selection::naming;
use profscope_model::profile::{FunctionId, PathId};
use profscope_protocol::link::{Named, Parameters, Wording, keys};
use profscope_protocol::{Grouping, Key};
use std::rc::Rc;

/// What the values of a parameter are looked up in.
enum Table {
    Functions,
    Paths,
    Groups(Rc<Groups>),
}

impl Table {
    /// The table for each of the keys in one value of a parameter. The last table also serves all further keys.
    fn of(scene: &Scene, named: Named, grouping: Option<Grouping>) -> Vec<Self> {
        let groups = |grouping| Self::Groups(Groups::of_scene(scene, grouping));
        match named {
            Named::Function | Named::Functions => vec![Self::Functions],
            Named::Path | Named::Line => vec![Self::Paths],
            Named::Package => vec![groups(Grouping::Package)],
            Named::Group => grouping.map(groups).into_iter().collect(),
            Named::TreemapGroups => treemap_levels(scene, grouping)
                .into_iter()
                .map(Self::Groups)
                .collect(),
        }
    }

    fn number(&self, scene: &Scene, key: Key) -> Option<u32> {
        match self {
            Self::Functions => Some(scene.data.keys().function(key)?.0),
            Self::Paths => Some(scene.data.keys().path(key)?.0),
            Self::Groups(groups) => groups.with_key(scene, key),
        }
    }

    fn key(&self, scene: &Scene, number: u32) -> Key {
        match self {
            Self::Functions => scene.key(FunctionId(number)),
            Self::Paths => scene.data.keys().of_path(PathId(number)),
            Self::Groups(groups) => groups.key(scene, number),
        }
    }

    /// The numbers of all entries that have this name.
    fn called(&self, scene: &Scene, name: &str) -> Vec<u32> {
        let data = scene.data;
        match self {
            Self::Functions => {
                let found = naming::functions_called(data, name, scene.lens.joins_names);
                found.into_iter().map(|id| id.0).collect()
            }
            Self::Paths => {
                let is_called = |&id: &u32| {
                    [data.path(PathId(id)), data.short_path(PathId(id))].contains(&name)
                };
                (1..data.path_count() as u32).filter(is_called).collect()
            }
            Self::Groups(groups) => {
                let is_called = |&group: &u32| groups.names(scene, group).1 == name;
                (0..groups.count as u32).filter(is_called).collect()
            }
        }
    }

    /// The shortest name that stands for entry `number` alone, if there is such a name.
    fn name(&self, scene: &Scene, number: u32) -> Option<String> {
        let data = scene.data;
        let names: Vec<String> = match self {
            Self::Functions => {
                let id = FunctionId(number);
                vec![
                    data.name_index().qualified(id).into(),
                    data.raw_name(id).into(),
                ]
            }
            Self::Paths => vec![
                data.short_path(PathId(number)).into(),
                data.path(PathId(number)).into(),
            ],
            Self::Groups(groups) if groups.grouping == Grouping::Cycle => Vec::new(),
            Self::Groups(groups) => vec![groups.names(scene, number).1],
        };
        let is_unique =
            |name: &String| keys(name).is_none() && self.called(scene, name) == [number];
        names.into_iter().find(is_unique)
    }
}

/// Gives the parameters with keys in the place of names and numbers. What the profile lacks is left out.
pub(crate) fn read(scene: &Scene, link: &Parameters) -> Parameters {
    rewritten(scene, link, |named, tables, value| match keys(value) {
        Some(numbers) => converted(scene, named, tables, &numbers, &|table, number| {
            table.key(scene, number)
        })
        .into_iter()
        .collect(),
        None if named.is_list() => Vec::new(),
        None => {
            let found = tables.iter().flat_map(|table| {
                let numbers = table.called(scene, value).into_iter();
                numbers.map(|number| table.key(scene, number).to_string())
            });
            found.collect()
        }
    })
}

/// The reverse of [`read`].
pub(crate) fn write(scene: &Scene, view: &Parameters, wording: Wording) -> Parameters {
    rewritten(scene, view, |named, tables, value| {
        let keys = keys(value).unwrap_or_default();
        let name = || {
            let table = tables
                .first()
                .filter(|_| wording == Wording::Names && !named.is_list())?;
            table.name(scene, table.number(scene, *keys.first()?)?)
        };
        let numbers = || {
            converted(scene, named, tables, &keys, &|_, number| {
                Key::of_number(number)
            })
        };
        name().or_else(numbers).into_iter().collect()
    })
}

/// `convert` gives the values that take the place of one. With none, the parameter is left out.
fn rewritten(
    scene: &Scene,
    parameters: &Parameters,
    convert: impl Fn(Named, &[Table], &str) -> Vec<String>,
) -> Parameters {
    let mut rewritten = Parameters::default();
    for (parameter, value) in parameters.pairs() {
        let values = match Named::by(parameter, value) {
            Some(named) => convert(
                named,
                &Table::of(scene, named, parameters.grouping()),
                value,
            ),
            None => vec![value.into()],
        };
        for value in values {
            rewritten.add(parameter, &value);
        }
    }
    rewritten
}

/// Passes each key of one value through `form`, and joins the results with dots. `None` if any key is unknown.
fn converted(
    scene: &Scene,
    named: Named,
    tables: &[Table],
    keys: &[Key],
    form: &dyn Fn(&Table, u32) -> Key,
) -> Option<String> {
    let convert = |(place, &key): (usize, &Key)| {
        // A line is written as `file.line`. Only the file is a key, so the line number is kept as it is.
        if named == Named::Line && place > 0 {
            return Some(key.to_string());
        }
        let table = tables.get(place).or(tables.last())?;
        Some(form(table, table.number(scene, key)?).to_string())
    };
    let converted: Option<Vec<_>> = keys.iter().enumerate().map(convert).collect();
    Some(converted?.join("."))
}
