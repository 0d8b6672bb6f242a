//! What is copied of a profile: all of it, or some runs with only the functions, frames and paths that they use.

use crate::profile::*;

pub(in crate::profile) struct Scope<'a> {
    pub parts: Vec<usize>,
    /// `None` takes every entry of every table.
    used: Option<Used>,
    identities: Option<&'a Identities>,
}

/// For each table of a profile: whether an entry is used.
struct Used {
    runs: Vec<bool>,
    functions: Vec<bool>,
    /// By [sampled frame](Profile::sampled_frames).
    frames: Vec<bool>,
    paths: Vec<bool>,
    kinds: Vec<bool>,
}

impl<'a> Scope<'a> {
    pub fn whole(profile: &Profile) -> Self {
        Self {
            parts: profile.default_parts(),
            used: None,
            identities: None,
        }
    }

    /// `identities` gives some functions and paths other names in the copy.
    pub fn of_parts(
        profile: &Profile,
        parts: Vec<usize>,
        identities: Option<&'a Identities>,
    ) -> Self {
        let frames = profile.frames_used_by(&parts);
        let mut used = Used {
            runs: vec![false; profile.runs.len()],
            functions: profile.functions_used_by(&parts),
            paths: vec![false; profile.paths.count()],
            kinds: Vec::new(),
            frames,
        };
        if let Some(timeline) = &profile.timeline {
            used.kinds.resize(timeline.kinds.len(), false);
            for &part in &parts {
                timeline.visit_part(part, TimeRange::ALWAYS, |sample| {
                    used.kinds[sample.kind.index()] = true
                });
            }
        }
        let mut use_path = |path: PathId| used.paths[path.index()] = true;
        for part in parts.iter().map(|&part| &profile.parts[part]) {
            used.runs[part.run.index()] = true;
            part.sites
                .visit(|_| true, |site, _| use_path(site.place.file));
        }
        for (frame, _) in profile
            .sampled_frames()
            .iter()
            .zip(&used.frames)
            .filter(|(_, is_used)| **is_used)
        {
            use_path(frame.file);
        }
        for (function, _) in profile
            .functions
            .iter()
            .zip(&used.functions)
            .filter(|(_, is_used)| **is_used)
        {
            [function.file, function.object, function.application]
                .into_iter()
                .for_each(&mut use_path);
        }
        for disassembly in profile
            .disassemblies
            .iter()
            .filter(|_| identities.is_none())
        {
            use_path(disassembly.object);
            for instruction in disassembly
                .routines
                .iter()
                .flat_map(|routine| &routine.instructions)
            {
                use_path(instruction.file);
            }
        }
        Self {
            parts,
            used: Some(used),
            identities,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.used.is_none()
    }

    pub fn has_run(&self, id: RunId) -> bool {
        self.used.as_ref().is_none_or(|used| used.runs[id.index()])
    }

    pub fn has_function(&self, id: FunctionId) -> bool {
        self.used
            .as_ref()
            .is_none_or(|used| used.functions[id.index()])
    }

    pub fn has_frame(&self, index: usize) -> bool {
        self.used.as_ref().is_none_or(|used| used.frames[index])
    }

    pub fn has_sample_kind(&self, index: usize) -> bool {
        self.used.as_ref().is_none_or(|used| used.kinds[index])
    }

    /// Where functions of different builds are made one, no build's instructions fit all their addresses.
    pub fn has_disassembly(&self) -> bool {
        self.identities.is_none()
    }

    /// The path that the copy has in the place of this one. `None` if it is not used.
    pub fn path(&self, id: PathId) -> Option<PathId> {
        let moved = self
            .identities
            .and_then(|identities| identities.paths.get(&id));
        let is_used = self.used.as_ref().is_none_or(|used| used.paths[id.index()]);
        is_used.then_some(*moved.unwrap_or(&id))
    }

    pub fn new_identity(&self, id: FunctionId) -> Option<&'a Function> {
        self.identities?.functions.get(&id)
    }
}

impl Profile {
    /// By [sampled frame](Self::sampled_frames): whether it is on a stack of these parts.
    fn frames_used_by(&self, parts: &[usize]) -> Vec<bool> {
        let frames = self.sampled_frames();
        let mut is_used = vec![false; frames.len()];
        let mut use_stack = |leaf: FrameId| {
            let mut next = Some(leaf);
            while let Some(frame) =
                next.filter(|frame| !std::mem::replace(&mut is_used[frame.index()], true))
            {
                next = frames[frame.index()].parent;
            }
        };
        for &number in parts {
            let part = &self.parts[number];
            for &leaf in part.stacks.ids().iter().chain(part.stack_calls.ids()) {
                use_stack(FrameId(leaf));
            }
            if let Some(timeline) = &self.timeline {
                timeline.visit_part(number, TimeRange::ALWAYS, |sample| {
                    sample.leaf.into_iter().for_each(&mut use_stack)
                });
            }
        }
        is_used
    }

    /// By function: whether these parts have a figure of it, or a stack through it.
    pub fn functions_used_by(&self, parts: &[usize]) -> Vec<bool> {
        let mut is_used = vec![false; self.functions.len()];
        for (frame, is_on_stack) in self.sampled_frames().iter().zip(self.frames_used_by(parts)) {
            is_used[frame.function.index()] |= is_on_stack;
        }
        for part in parts.iter().map(|&part| &self.parts[part]) {
            let rows = [
                &part.self_cost,
                &part.inclusive,
                &part.calls,
                &part.iterations,
            ];
            let of_rows = rows
                .into_iter()
                .flat_map(Rows::ids)
                .copied()
                .map(FunctionId);
            let edges = part
                .edges
                .ids()
                .iter()
                .map(|&edge| self.edges[edge as usize]);
            for id in of_rows
                .chain(edges.flat_map(|edge| [edge.caller, edge.callee]))
                .chain(part.sites.functions())
            {
                is_used[id.index()] = true;
            }
        }
        is_used
    }
}
