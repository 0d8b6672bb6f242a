//! The user's corrections of what is own code.

use crate::files::data::Data;
use profscope_model::names::sampled_line;
use profscope_model::profile::{FunctionId, PathId};
use profscope_protocol::{Code, OwnRule};

/// By function: whether it is own code once `rules` are applied.
pub(crate) fn own_functions(data: &Data, rules: &[OwnRule]) -> Vec<bool> {
    let packages = data.packages();
    let mut is_own = packages.own_by_default().to_vec();
    for rule in rules {
        let is_code = |&id: &FunctionId| packages.role(id).can_be_own();
        for id in functions_of(data, &rule.code).into_iter().filter(is_code) {
            is_own[id.index()] = rule.is_own;
            is_own[data.representative(id).index()] = rule.is_own;
        }
    }
    is_own
}

pub(crate) fn functions_of(data: &Data, code: &Code) -> Vec<FunctionId> {
    match code {
        Code::Package(key) => {
            let number = data.package_with_key(*key);
            data.ids()
                .filter(|&id| Some(data.packages().of(id)) == number)
                .collect()
        }
        Code::Path(steps) => {
            let paths = 0..data.path_count() as u32;
            let is_within: Vec<_> = paths
                .map(|id| has_steps(data.path(PathId(id)), steps))
                .collect();
            let is_meant = |&id: &FunctionId| {
                let (function, in_name) = (
                    data.function(id),
                    sampled_line(data.raw_name(id)).filter(|_| data.names_lines()),
                );
                is_within[function.file.index()]
                    || is_within[function.object.index()]
                    || in_name.is_some_and(|placed| has_steps(placed.file, steps))
            };
            data.ids().filter(is_meant).collect()
        }
        Code::List(number) => data.listed(*number),
    }
}

/// Whether `path` has the folders, or the file, of `wanted` in a row: `/srv/src/app/a.py` has `src/app`, but not `sr`.
fn has_steps(path: &str, wanted: &str) -> bool {
    fn steps(path: &str) -> Vec<&str> {
        path.split(['/', '\\'])
            .filter(|step| !["", "."].contains(step))
            .collect()
    }
    let wanted = steps(wanted.trim());
    !wanted.is_empty()
        && steps(path)
            .windows(wanted.len())
            .any(|found| found == wanted)
}
