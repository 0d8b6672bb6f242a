//! Adds lines and names to a profile whose sites have the addresses that objdump shows, as Valgrind's do. Inlined code
//! gets its own lines there, but its cost stays with the function that holds it.

use super::locator::Locator;
use hashbrown::HashMap;
use profscope_model::names;
use profscope_model::profile::{
    Builder, Function, FunctionId, Object, ObjectId, PathId, Place, Role, Site, SiteKind,
};

pub(super) fn name(locator: &mut Locator, out: &mut Builder) {
    let objects = fitting_objects(locator, out);
    let mut lineless = Vec::new();
    for part in &out.profile().parts {
        part.sites.visit(
            |id| objects[id.index()].is_some(),
            |site, _| {
                lineless.extend(
                    (site.place.line == 0 && site.place.address != 0)
                        .then_some((site.function, site.place.address)),
                )
            },
        );
    }
    let mut places = HashMap::new();
    for (function, address) in lineless {
        let binary = objects[function.index()].and_then(|object| locator.binary(object, out));
        let line = binary.as_ref().map(|binary| binary.line(address));
        if let Some(line) = line.filter(|line| line.number > 0) {
            places.insert(
                (function, address),
                Place {
                    file: out.path(line.file),
                    line: line.number,
                    address,
                },
            );
        }
    }
    if !places.is_empty() {
        out.change_sites(|site| with_lines(site, &places));
    }
    for (function, object) in out.profile().function_ids().zip(objects) {
        if let Some(object) = object {
            name_by_symbol(function, object, locator, out);
        }
    }
}

/// The object of each function, indexed by function. `None` unless there is a binary whose code fits the profile.
fn fitting_objects(locator: &mut Locator, out: &mut Builder) -> Vec<Option<ObjectId>> {
    let mut by_path = HashMap::new();
    let mut objects = Vec::new();
    for function in out.profile().function_ids() {
        let path = out.profile().function(function).object;
        objects.push(*by_path.entry(path).or_insert_with(|| {
            let object = locator.add(Object::file(out.profile().path(path)?, None));
            locator.binary(object, out).map(|_| object)
        }));
    }
    let profile = out.profile();
    for (function, object) in profile.function_ids().zip(&objects) {
        if let Some((object, start)) = object.zip(address_in_name(profile.name(function))) {
            locator.claim(object, start, Role::Executing);
        }
    }
    for part in &profile.parts {
        part.sites.visit(
            |id| objects[id.index()].is_some(),
            |site, _| {
                let is_call = matches!(site.kind, SiteKind::Call { .. });
                if let Some(object) =
                    objects[site.function.index()].filter(|_| site.place.address != 0)
                {
                    locator.claim(
                        object,
                        site.place.address,
                        if is_call {
                            Role::CallSite
                        } else {
                            Role::Executing
                        },
                    );
                }
            },
        );
    }
    for path in (0..out.profile().paths.count() as u32).map(PathId) {
        if let Some(&Some(object)) = by_path.get(&path) {
            locator.refuse_if_misfit(object, out);
        }
    }
    let kept =
        |object: Option<ObjectId>| object.filter(|&object| locator.binary(object, out).is_some());
    objects.into_iter().map(kept).collect()
}

fn address_in_name(name: &str) -> Option<u64> {
    u64::from_str_radix(names::without_context(name).strip_prefix("0x")?, 16).ok()
}

/// Renames a function that Valgrind named by its address, as it does when it has no symbol.
fn name_by_symbol(
    function: FunctionId,
    object: ObjectId,
    locator: &mut Locator,
    out: &mut Builder,
) {
    let old = out.profile().name(function).to_owned();
    let binary = locator.binary(object, out);
    if let Some(symbol) = binary
        .zip(address_in_name(&old))
        .and_then(|(binary, address)| binary.whole_name(address))
    {
        let name = out.name(&format!(
            "{symbol}{}",
            &old[names::without_context(&old).len()..]
        ));
        let named = Function {
            name,
            ..*out.profile().function(function)
        };
        out.change_function(function, named);
    }
}

fn with_lines(mut site: Site, places: &HashMap<(FunctionId, u64), Place>) -> Site {
    let located = |address| places.get(&(site.function, address));
    if let SiteKind::Jump {
        to_line: to_line @ 0,
        to_address,
        ..
    } = &mut site.kind
    {
        *to_line = located(*to_address).map_or(0, |place| place.line);
    }
    site.place = located(site.place.address).copied().unwrap_or(site.place);
    site
}
