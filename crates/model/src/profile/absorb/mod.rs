//! Copies a whole profile into a builder, whose ids and scales may differ. Merging is built on it, and so is the
//! Callgrind reader's repair of callees.

mod pool;
mod runs;
mod samples;
mod scope;

pub(super) use pool::Pool;
pub(super) use scope::Scope;

use super::*;
use crate::limits;
use hashbrown::HashMap;
use pool::SiteSums;
use runs::RunMap;
use samples::SampleMap;

/// The index in `events` of the event that means the same as `event` of `profile`. An equal name wins. A match under
/// another name counts only if it is unambiguous, so that two events of one profile never get the same index.
pub(super) fn matching_event(events: &[Event], profile: &Profile, event: &Event) -> Option<usize> {
    let same_name = events
        .iter()
        .position(|known| known.name == event.name && known.matches(event));
    let is_taken = |known: &Event| profile.events.iter().any(|other| other.name == known.name);
    let is_alone = profile
        .events
        .iter()
        .filter(|other| other.matches(event))
        .count()
        == 1;
    same_name.or_else(|| {
        events
            .iter()
            .position(|known| is_alone && known.matches(event) && !is_taken(known))
    })
}

/// Adds all of `profile` to `out`. `same_as` gives, for each function, the function that receives its measurements,
/// which is usually itself.
pub fn absorb(out: &mut Builder, profile: &Profile, same_as: impl Fn(FunctionId) -> FunctionId) {
    absorb_into(
        out,
        profile,
        profile.runs.clone(),
        &Scope::whole(profile),
        Some(&same_as),
        None,
    );
}

/// Adds a file, or another sum, to a sum. `runs` takes the place of the profile's runs. With a `pool`, the parts
/// that the pool accepts are added up there instead of being kept apart.
pub(super) fn absorb_runs(
    out: &mut Builder,
    profile: &Profile,
    runs: Vec<Run>,
    pool: Option<&mut Pool>,
) {
    absorb_into(out, profile, runs, &Scope::whole(profile), None, pool);
}

/// By function and by path of a profile: its id in the builder. That of an entry outside the scope means nothing.
pub(super) struct Absorbed {
    pub functions: Vec<FunctionId>,
    pub paths: Vec<PathId>,
}

/// Copies some parts of a finished profile, and no function or path that they do not use.
pub(super) fn absorb_scope(
    out: &mut Builder,
    profile: &Profile,
    runs: Vec<Run>,
    scope: &Scope,
) -> Absorbed {
    absorb_into(out, profile, runs, scope, None, None)
}

fn absorb_into(
    out: &mut Builder,
    profile: &Profile,
    runs: Vec<Run>,
    scope: &Scope,
    same_as: Option<&dyn Fn(FunctionId) -> FunctionId>,
    mut pool: Option<&mut Pool>,
) -> Absorbed {
    let (mut runs, mut costs) = (RunMap::new(runs), CostMap::new(out, profile));
    absorb_description(out, profile, &costs);
    if scope.is_whole() {
        out.add_notes(&profile.notes);
    }
    let absorb_path = |id| match scope.path(id) {
        Some(path) => out.path(profile.paths.get(path.0)),
        None => PathId::UNKNOWN,
    };
    let paths: Vec<_> = (0..profile.paths.count() as u32)
        .map(PathId)
        .map(absorb_path)
        .collect();
    let functions = absorb_functions(out, profile, scope, &paths, same_as.unwrap_or(&|id| id));
    let codes = absorb_addresses(out, &profile.addresses);
    let renumbered = |frame: Frame| Frame {
        function: functions[frame.function.index()],
        file: paths[frame.file.index()],
        code: match frame.code.location() {
            Some(location) if frame.code.is_inlined() => codes[location].inlined(),
            Some(location) => codes[location],
            None => FrameCode::UNKNOWN,
        },
        ..frame
    };
    let mut frames: Vec<FrameId> = Vec::with_capacity(profile.frames.len());
    for (index, frame) in profile.frames.iter().enumerate() {
        let parent = frame.parent.map(|parent| frames[parent.index()]);
        let absorb = || {
            out.frame(Frame {
                parent,
                ..renumbered(*frame)
            })
        };
        frames.push(scope.has_frame(index).then(absorb).unwrap_or_default());
    }
    let threads = runs.absorb_threads(out, profile, scope);
    let samples = SampleMap::new(out, profile, scope, &costs, &frames, &threads, renumbered);
    if scope.has_disassembly() {
        absorb_disassemblies(out, profile, &paths);
    }
    let parts = &scope.parts;
    for &number in parts {
        let part = &profile.parts[number];
        // If a named run has only one part, the run's name identifies the part and it needs no label. A numbered thread
        // keeps its label, because it is only one of the run's threads.
        let is_whole_run =
            parts.len() == 1 && part.kind != PartKind::NumberedThread && runs.has_name(part.run);
        let label = if is_whole_run { "" } else { &part.label };
        let unrecorded = costs.unrecorded_in(part);
        let pooled = pool
            .as_mut()
            .and_then(|pool| pool.take_in(part, &unrecorded, out));
        if pooled.is_none() {
            runs.enter(part.run, out);
            out.start_part(part.kind, label.into());
            out.set_unrecorded(unrecorded);
        }
        if let Some(thread) = part.thread {
            out.set_part_thread(threads[thread.index()]);
        }
        samples.absorb_part(out, number, &mut costs);
        for (row, id) in rows(&part.inclusive) {
            let costs = costs.convert(out, |event| part.inclusive.get(row, event));
            out.state_inclusive(functions[id], costs);
        }
        for (row, id) in rows(&part.stacks) {
            let costs = costs.convert(out, |event| part.stacks.get(row, event));
            out.add_stack(frames[id], costs);
        }
        for (row, id) in rows(&part.stack_calls) {
            out.count_stack_calls(frames[id], part.stack_calls.get(row, 0));
        }
        for (row, id) in rows(&part.calls) {
            out.state_calls(functions[id], part.calls.get(row, 0));
        }
        for (row, id) in rows(&part.iterations) {
            out.state_iterations(functions[id], part.iterations.get(row, 0));
        }
        let unassigned = costs.convert(out, |event| {
            part.unassigned.get(event).copied().unwrap_or(0)
        });
        out.add_to_leaf(None, unassigned);
        let stays_apart = pooled.is_none() && runs.has_name(part.run);
        if stays_apart
            && costs.changes_nothing()
            && same_as.is_none()
            && profile.event_meaning(Meaning::Elapsed).is_none()
        {
            out.copy_sums(profile, part, &functions, &paths);
        } else {
            add_sums(out, profile, part, &functions, &paths, &mut costs, pooled);
        }
        if stays_apart {
            out.close_part();
        }
    }
    runs.absorb_backdrops(out, profile);
    Absorbed { functions, paths }
}

/// The index and the id of each row.
fn rows(rows: &Rows) -> impl Iterator<Item = (usize, usize)> {
    rows.ids().iter().map(|&id| id as usize).enumerate()
}

/// Adds a part's self costs, calls and sites one by one. `functions` and `paths` have the builder's ids.
fn add_sums(
    out: &mut Builder,
    profile: &Profile,
    part: &Part,
    functions: &[FunctionId],
    paths: &[PathId],
    costs: &mut CostMap,
    mut pooled: Option<&mut SiteSums>,
) {
    for (row, id) in rows(&part.self_cost) {
        let costs = costs.convert(out, |event| part.self_cost.get(row, event));
        out.add_self_cost(functions[id], costs);
    }
    for (row, id) in rows(&part.edges) {
        let edge = profile.edges[id];
        let costs = costs.convert(out, |event| {
            part.edges.get(row, Part::FIRST_EDGE_COST + event)
        });
        let caller = functions[edge.caller.index()];
        let callee = functions[edge.callee.index()];
        out.add_edge(
            caller,
            callee,
            part.edges.get(row, Part::EDGE_CALLS),
            edge.has_cost.then_some(costs),
        );
    }
    part.sites.visit(
        |_| true,
        |site, site_costs| {
            let mut site = Site {
                function: functions[site.function.index()],
                ..*site
            };
            site.place.file = paths[site.place.file.index()];
            if let SiteKind::Call { callee, .. } = &mut site.kind {
                *callee = functions[callee.index()];
            }
            let costs = costs.convert(out, |event| site_costs.get(event).copied().unwrap_or(0));
            match &mut pooled {
                Some(pooled) => pooled.add(site, costs, out),
                None => out.add_site(&site, costs),
            }
        },
    );
}

/// Copies the objects and locations, and returns the builder's [`FrameCode`] for each location.
fn absorb_addresses(out: &mut Builder, addresses: &Addresses) -> Vec<FrameCode> {
    let Addresses {
        objects,
        locations,
        are_in_sites,
        stacks_depend_on_binaries,
        warning_if_unmatched,
    } = addresses;
    if *are_in_sites {
        out.mark_addresses_as_in_sites();
    }
    if *stacks_depend_on_binaries {
        out.mark_stacks_as_depending_on_binaries();
    }
    if let Some(warning) = warning_if_unmatched {
        out.warn_if_unmatched(warning);
    }
    let objects: Vec<_> = objects
        .iter()
        .map(|each| out.object(each.clone()))
        .collect();
    let absorb = |mut location| {
        if let Location::Recorded(RecordedAddress { object, .. }) = &mut location {
            *object = object.map(|id| objects[id.index()]);
        }
        out.location(location)
    };
    locations.iter().copied().map(absorb).collect()
}

fn absorb_disassemblies(out: &mut Builder, profile: &Profile, paths: &[PathId]) {
    for mut disassembly in profile.disassemblies.iter().cloned() {
        disassembly.object = paths[disassembly.object.index()];
        for routine in &mut disassembly.routines {
            for instruction in &mut routine.instructions {
                instruction.file = paths[instruction.file.index()];
            }
        }
        out.add_disassembly(disassembly);
    }
}

fn absorb_description(out: &mut Builder, profile: &Profile, costs: &CostMap) {
    let mut capabilities = out.profile().capabilities;
    let more = profile.capabilities;
    if capabilities.evidence == Evidence::Flat {
        capabilities.evidence = more.evidence;
    }
    capabilities.counts_calls |= more.counts_calls;
    capabilities.estimates_edges |= more.estimates_edges;
    capabilities.absent_is_unknown |= more.absent_is_unknown;
    capabilities.omits_functions |= more.omits_functions;
    capabilities.has_builtins |= more.has_builtins;
    capabilities.states_program |= more.states_program;
    capabilities.knows_cut_stacks |= more.knows_cut_stacks;
    capabilities.is_compiled_at_run_time |= more.is_compiled_at_run_time;
    capabilities.context_suffixes |= more.context_suffixes;
    capabilities.names_lines |= more.names_lines;
    capabilities.adds_parameters |= more.adds_parameters;
    capabilities.has_cut_stacks |= more.has_cut_stacks;
    capabilities.takes_companions |= more.takes_companions;
    out.set_capabilities(capabilities);
    if out.profile().preferred_event.is_none()
        && let Some(event) = profile.preferred_event
    {
        out.prefer_event(costs.targets[event].event);
    }
    for formula in &profile.formulas {
        out.add_formula(formula.clone());
    }
}

/// Copies the functions, and returns the builder's id for each. Functions that are equal in every field, as static ones
/// can be, stay apart: the second such function of this file is added to the second one of the other files.
fn absorb_functions(
    out: &mut Builder,
    profile: &Profile,
    scope: &Scope,
    paths: &[PathId],
    same_as: impl Fn(FunctionId) -> FunctionId,
) -> Vec<FunctionId> {
    let mut seen = HashMap::with_capacity(profile.functions.len());
    let mut ids = vec![FunctionId::default(); profile.functions.len()];
    for id in profile
        .twins_in_stable_order()
        .into_iter()
        .filter(|&id| scope.has_function(id) && same_as(id) == id)
    {
        let new_identity = scope.new_identity(id);
        let old = new_identity.unwrap_or(profile.function(id));
        let [file, object, application] =
            [old.file, old.object, old.application].map(|path| match new_identity {
                Some(_) => out.path(profile.paths.get(path.0)),
                None => paths[path.index()],
            });
        let function = Function {
            name: out.name(profile.names.get(old.name.0)),
            file,
            object,
            application,
            ..*old
        };
        let twins = seen.entry(function).or_insert(0);
        ids[id.index()] = out.twin(function, *twins);
        *twins += 1;
    }
    profile
        .function_ids()
        .map(|id| ids[same_as(id).index()])
        .collect()
}

/// Where the costs of one of a profile's events go.
struct Target {
    /// The index of the event among the merged events.
    event: usize,
    /// What each cost is multiplied by. The merged event has the finest scale of all files, so no cost is divided.
    factor: i64,
}

/// Puts a profile's costs into the merged events and their scales.
struct CostMap {
    /// By event of the profile.
    targets: Vec<Target>,
    /// By merged event: the result of the last conversion.
    converted: Vec<i64>,
}

impl CostMap {
    fn new(out: &mut Builder, profile: &Profile) -> Self {
        let target = |event: &Event| {
            let known = matching_event(&out.profile().events, profile, event);
            let index = known.unwrap_or_else(|| {
                out.new_event(Event {
                    samples: None,
                    ..event.clone()
                })
            });
            if let Some(samples) = event.samples {
                out.add_samples(index, samples);
            }
            if event.has_estimated_stacks {
                out.mark_stacks_as_estimated(index);
            }
            let factor = event.step() / out.profile().events[index].step();
            Target {
                event: index,
                factor: factor.try_into().unwrap_or(i64::MAX),
            }
        };
        Self {
            // Worked-out events come last. They belong to a finished profile, and are worked out anew for the copy.
            targets: profile
                .events
                .iter()
                .take_while(|event| !event.meaning.is_worked_out())
                .map(target)
                .collect(),
            converted: vec![0; out.profile().events.len()],
        }
    }

    /// Whether each event keeps its index and its scale.
    fn changes_nothing(&self) -> bool {
        self.targets
            .iter()
            .enumerate()
            .all(|(event, target)| (target.event, target.factor) == (event, 1))
    }

    /// The merged events that a part of the profile has no figures for.
    fn unrecorded_in(&self, part: &Part) -> Vec<usize> {
        let source_of = |merged: usize| {
            self.targets
                .iter()
                .position(|target| target.event == merged)
        };
        let is_unrecorded = |&merged: &usize| {
            source_of(merged).is_none_or(|event| part.unrecorded.contains(&event))
        };
        (0..self.converted.len()).filter(is_unrecorded).collect()
    }

    fn convert(&mut self, out: &mut Builder, cost_of: impl Fn(usize) -> i64) -> &[i64] {
        for (event, target) in self.targets.iter().enumerate() {
            match cost_of(event).checked_mul(target.factor) {
                Some(cost) => self.converted[target.event] = cost,
                None => out.fail(limits::overflow()),
            }
        }
        without_trailing_zeros(&self.converted)
    }
}
