//! Old Xdebug gives no file for a callee, and Go's pprof no object. Such a callee would become a second function of
//! its name, with the calls but without the cost.

use super::body::Body;
use hashbrown::HashMap;
use profscope_model::Result;
use profscope_model::profile::{Builder, FunctionId, absorb};

/// Joins each callee without cost lines to the only function that fits what its calls did give.
pub(super) fn unite_callees(body: &Body, out: &mut Builder) -> Result<()> {
    let profile = out.profile();
    let is_real = |id: &FunctionId| body.mentions[id.index()].has_lines;
    if profile.function_ids().all(|id| is_real(&id)) {
        return Ok(());
    }
    // Index each function with cost lines by its name, with and without its file and object, since a call may omit
    // either. A value of `None` means that several functions fit the key.
    let mut fitting = HashMap::new();
    for id in profile.function_ids().filter(is_real) {
        let function = profile.function(id);
        for file in [Some(function.file), None] {
            for object in [Some(function.object), None] {
                fitting
                    .entry((profile.name(id), file, object))
                    .and_modify(|only| *only = None)
                    .or_insert(Some(id));
            }
        }
    }
    let real = |id: FunctionId| {
        let function = profile.function(id);
        let seen = body.mentions[id.index()];
        let name = without_tree_suffix(profile.name(id));
        *fitting.get(&(
            name,
            seen.file_given.then_some(function.file),
            seen.object_given.then_some(function.object),
        ))?
    };
    let united: Vec<_> = profile
        .function_ids()
        .map(|id| {
            if is_real(&id) {
                id
            } else {
                real(id).unwrap_or(id)
            }
        })
        .collect();
    // The map borrows the names, and is large.
    drop(fitting);
    if !profile.function_ids().eq(united.iter().copied()) {
        let draft = std::mem::take(out).finish()?;
        *out = Builder::new(draft.format.clone());
        absorb(out, &draft, |id| united[id.index()]);
    }
    Ok(())
}

/// With `-call_tree`, pprof adds ` [1/2]` to callees only.
fn without_tree_suffix(name: &str) -> &str {
    let is_fraction = |text: &str| {
        text.contains('/')
            && text
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'/')
    };
    let suffix = name
        .strip_suffix(']')
        .and_then(|name| name.rsplit_once(" ["));
    suffix
        .filter(|(_, fraction)| is_fraction(fraction))
        .map_or(name, |(name, _)| name)
}
