//! Keeps a view when its profile is read again and the same things get other ids. What has no new id is dropped.

use crate::view_state::ViewState;
use profscope_protocol::{Focus, Grouping, Hidden, Renumbering, SourceLine, Within};

fn new_id(ids: &[Option<u32>], old: u32) -> Option<u32> {
    *ids.get(old as usize)?
}

impl ViewState {
    pub fn renumber(
        &mut self,
        Renumbering {
            functions,
            paths,
            packages,
        }: &Renumbering,
    ) {
        let function = |id| new_id(functions, id);
        let hidden = |hidden| match hidden {
            Hidden::Function(id) => function(id).map(Hidden::Function),
            Hidden::File(id) => new_id(paths, id).map(Hidden::File),
            Hidden::Object(id) => new_id(paths, id).map(Hidden::Object),
            Hidden::Package(id) => new_id(packages, id).map(Hidden::Package),
            Hidden::Matching(_) | Hidden::List(_) => Some(hidden),
        };
        self.lens.hidden = self.lens.hidden.drain(..).filter_map(hidden).collect();
        self.lens.focus = self.lens.focus.and_then(|focus| match focus {
            Focus::Function(id) => function(id).map(Focus::Function),
            Focus::Package(id) => new_id(packages, id).map(Focus::Package),
        });
        self.within = self
            .within
            .and_then(|within| match (within, self.grouping?) {
                (Within::GroupOf(id), _) => function(id).map(Within::GroupOf),
                (Within::Group(id), Grouping::Object | Grouping::File) => {
                    new_id(paths, id).map(Within::Group)
                }
                (Within::Group(id), Grouping::Package) => new_id(packages, id).map(Within::Group),
                (Within::Group(_), Grouping::Scope | Grouping::Cycle) => None,
            });
        self.selected = self.selected.and_then(function);
        self.line = self.line.and_then(|line| {
            Some(SourceLine {
                file: new_id(paths, line.file)?,
                ..line
            })
        });
        let path = |ids: &Vec<u32>| {
            ids.iter()
                .map(|&id| function(id))
                .collect::<Option<Vec<_>>>()
        };
        self.revealed = path(&self.revealed).unwrap_or_default();
        self.flame_zoom = path(&self.flame_zoom).unwrap_or_default();
        self.expanded = self
            .expanded
            .as_ref()
            .and_then(|rows| rows.iter().map(path).collect());
        // Its steps are groups, whose kinds only the worker knows.
        self.treemap_zoom.clear();
    }
}
