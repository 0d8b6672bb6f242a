//! What is taken for own code, in words and as a list of packages to correct.

use crate::base::numbers::{clipped, count};
use crate::figures::scene::Scene;
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;
use profscope_protocol::{Code, OwnPackage, OwnRule, OwnSummary};
use std::cmp::Reverse;

const MOST_PACKAGES: usize = 12;
const MOST_NAMED: usize = 4;
const LONGEST_NAME_CHARS: usize = 60;

#[derive(Clone, Copy)]
struct Tally {
    is_own: bool,
    /// The largest cost among its functions. That of a package that passes all its cost on is large too.
    cost: i64,
}

pub(crate) fn own_summary(scene: &Scene) -> OwnSummary {
    scene.unfolded(summarise)
}

fn summarise(scene: &Scene) -> OwnSummary {
    let (data, packages, ownership) = (scene.data, scene.data.packages(), scene.ownership());
    let cost = |id: FunctionId| {
        let node = scene.node(id);
        node.inclusive.or(node.self_cost).unwrap_or(0)
    };
    let mut tallies = vec![None::<Tally>; packages.list().len()];
    // The own functions that have no package are told by their files, of which only the costliest can be named.
    let mut files = HashMap::new();
    let least_named = scene.graph.total / 100;
    for id in scene
        .functions()
        .filter(|&id| packages.role(id).can_be_own())
    {
        let (number, is_own, cost) = (
            packages.of(id) as usize,
            ownership.is_own[id.index()],
            cost(id),
        );
        let tally = tallies[number].get_or_insert(Tally { is_own, cost });
        *tally = Tally {
            is_own: tally.is_own || is_own,
            cost: tally.cost.max(cost),
        };
        if is_own
            && packages.list()[number].is_remainder
            && cost >= least_named
            && !data.place(id).is_empty()
        {
            let largest = files.entry(data.place(id)).or_insert(cost);
            *largest = cost.max(*largest);
        }
    }
    let mut ranked: Vec<_> = (0..)
        .zip(tallies)
        .filter_map(|(number, tally)| Some((number, tally?)))
        .collect();
    ranked.sort_by_key(|(_, tally)| Reverse(tally.cost));
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|&(name, cost)| (Reverse(cost), name));
    let own_names = ranked
        .iter()
        .filter(|(_, tally)| tally.is_own)
        .flat_map(|&(number, _)| match &packages.list()[number as usize] {
            package if package.is_remainder && !files.is_empty() => {
                files.iter().map(|file| file.0).collect()
            }
            package if package.is_remainder => vec!["the functions of no known package"],
            package => vec![&*package.name],
        });
    let text = listed(&Vec::from_iter(own_names));
    ranked.truncate(MOST_PACKAGES);
    let package = |(number, tally): (u32, Tally)| OwnPackage {
        key: data.package_key(number),
        name: packages.name(number).into(),
        is_own: tally.is_own,
    };
    let with_name = |rule: &OwnRule| {
        let name = match &rule.code {
            Code::Package(key) => packages.name(data.package_with_key(*key)?).into(),
            Code::Path(path) => path.clone(),
            Code::List(_) => "a path".into(),
        };
        Some((rule.clone(), name))
    };
    OwnSummary {
        has_both: ownership.has_both,
        text,
        packages: ranked.into_iter().map(package).collect(),
        rules: scene
            .lens
            .own_code
            .rules
            .iter()
            .filter_map(with_name)
            .collect(),
    }
}

fn listed(names: &[&str]) -> String {
    let shown = names
        .iter()
        .take(MOST_NAMED)
        .map(|name| clipped(name, LONGEST_NAME_CHARS));
    let text = Vec::from_iter(shown).join(", ");
    match names.len() {
        0 => "none".into(),
        length if length > MOST_NAMED => format!("{text} and {} more", count(length - MOST_NAMED)),
        _ => text,
    }
}
