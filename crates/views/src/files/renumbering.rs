//! Keeps the user's view of a profile that was read again, in which the same things have other ids.

use crate::files::data::Data;
use hashbrown::HashMap;
use profscope_analysis::match_functions;
use profscope_protocol::Renumbering;

pub(crate) fn renumbering(old: &Data, new: &Data) -> Renumbering {
    let functions = match_functions(&old.profile, &new.profile).into_iter();
    Renumbering {
        functions: functions.map(|id| Some(id?.0)).collect(),
        paths: by_text(
            old.profile.paths.iter().collect(),
            new.profile.paths.iter().collect(),
        ),
        packages: by_text(package_names(old), package_names(new)),
    }
}

fn package_names(data: &Data) -> Vec<&str> {
    let packages = data.packages();
    (0..packages.list().len() as u32)
        .map(|number| packages.name(number))
        .collect()
}

fn by_text(old: Vec<&str>, new: Vec<&str>) -> Vec<Option<u32>> {
    let ids: HashMap<_, _> = new.into_iter().zip(0..).collect();
    old.into_iter().map(|text| ids.get(text).copied()).collect()
}
