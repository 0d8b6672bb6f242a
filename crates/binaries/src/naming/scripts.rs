//! Uses source maps to give the functions of bundled or minified scripts their original names, files and lines.

use crate::source_maps::SourceMaps;
use crate::{Companions, Kind};
use hashbrown::HashMap;
use profscope_model::names::{anonymous_function, path_of_url};
use profscope_model::profile::{Builder, Function, FunctionId, Place, Site};

pub(super) fn name(companions: &Companions, out: &mut Builder) {
    if companions.of_kind(Kind::SourceMap).next().is_none() {
        return;
    }
    let mut maps = SourceMaps::new(companions);
    for id in out.profile().function_ids() {
        move_function(id, &mut maps, out);
    }
    move_lines(&mut maps, out);
}

fn move_function(id: FunctionId, maps: &mut SourceMaps, out: &mut Builder) {
    let old = *out.profile().function(id);
    // Only the functions of scripts have a column.
    if old.column == 0 {
        return;
    }
    let script = out.profile().paths.get(old.file.0).to_owned();
    let name = Some(out.profile().name(id).to_owned())
        .filter(|name| *name != anonymous_function(old.line, old.column));
    let called = name.as_deref().unwrap_or_default();
    let Some(origin) = maps.function(&script, called, old.line, old.column, out) else {
        return;
    };
    let name = origin.name.or(name);
    let function = Function {
        name: out.name(&name.unwrap_or_else(|| anonymous_function(origin.line, origin.column))),
        file: out.path(&path_of_url(&origin.file)),
        line: origin.line,
        column: origin.column,
        ..old
    };
    out.change_function(id, function);
}

/// Maps the lines of scripts to their original lines. A line that comes from several original lines cannot be mapped,
/// so its cost stays with the function, in line 0.
fn move_lines(maps: &mut SourceMaps, out: &mut Builder) {
    let mut lines = Vec::new();
    for part in &out.profile().parts {
        let is_of_script = |id| out.profile().function(id).column > 0;
        part.sites.visit(is_of_script, |site, _| {
            lines.push((site.function, site.place))
        });
    }
    let mut places = HashMap::new();
    for (function, old) in lines {
        let Place { file, line, .. } = old;
        places.entry((function, old)).or_insert_with(|| {
            let script = out.profile().paths.get(file.0).to_owned();
            let (file, line) = match maps.line(&script, line, out) {
                Some(origin) => (out.path(&path_of_url(&origin.file)), origin.line),
                None if maps.has_map(&script, out) => (out.profile().function(function).file, 0),
                None => (file, line),
            };
            Place {
                file,
                line,
                address: 0,
            }
        });
    }
    out.change_sites(|site| Site {
        place: *places
            .get(&(site.function, site.place))
            .unwrap_or(&site.place),
        ..site
    });
}
