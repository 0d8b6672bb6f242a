//! Whether the files that came together are runs of one program.

use crate::default_measure;
use profscope_model::names;
use profscope_model::profile::{NameId, Profile};

/// A run is like the others if this share of its cost lies in functions whose names they have too.
const LEAST_SHARED: f64 = 0.25;
/// One run in this many may be unlike the others, as after a rewrite or a very large regression.
const RUNS_PER_ODD_ONE: usize = 4;

pub(super) fn are_of_one_program(profile: &Profile) -> bool {
    let runs = &profile.runs;
    let command = |run: usize| {
        runs[run]
            .notes
            .value_of(profscope_model::profile::FactKey::Command)
    };
    if profile.capabilities.states_program
        && command(0).is_some()
        && (1..runs.len()).all(|run| command(run) == command(0))
    {
        return true;
    }
    // Any two short programs spend much of their time in the same loader and the same C library.
    let program = |run| {
        command(run)?
            .split_whitespace()
            .next()
            .map(names::base_name)
    };
    let do_programs_differ = profile.capabilities.states_program
        && (1..runs.len()).any(|run| program(run) != program(0));
    let is_telling = |function: usize| {
        let object = profile
            .path(profile.functions[function].object)
            .unwrap_or_default();
        let is_system_library =
            || names::is_installed_object(object) && names::base_name(object).contains(".so");
        !(do_programs_differ && is_system_library())
    };
    let (event, parts_by_run) = (default_measure(profile), profile.parts_by_run());
    let visit_costs = |run: usize, visit: &mut dyn FnMut(NameId, i64)| {
        for part in parts_by_run[run].iter().map(|&part| &profile.parts[part]) {
            let in_stacks = part
                .stacks
                .column(event)
                .map(|(frame, cost)| (profile.frames[frame].function.index(), cost));
            for (function, cost) in part
                .self_cost
                .column(event)
                .chain(in_stacks)
                .filter(|&(function, cost)| cost != 0 && is_telling(function))
            {
                visit(profile.functions[function].name, cost);
            }
        }
    };
    let (mut first_runs, mut is_shared) = (
        vec![None; profile.names.count()],
        vec![false; profile.names.count()],
    );
    for run in 0..runs.len() {
        visit_costs(run, &mut |name, _| {
            is_shared[name.index()] |= *first_runs[name.index()].get_or_insert(run) != run
        });
    }
    let is_odd = |&run: &usize| {
        let (mut shared, mut all) = (0.0, 0.0);
        visit_costs(run, &mut |name, cost| {
            all += (cost as f64).abs();
            shared += if is_shared[name.index()] {
                (cost as f64).abs()
            } else {
                0.0
            };
        });
        shared < LEAST_SHARED * all
    };
    (0..runs.len()).filter(is_odd).count() <= runs.len() / RUNS_PER_ODD_ONE
}
