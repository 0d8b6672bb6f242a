//! What perf's events measure, and which of them opens first.

use profscope_model::profile::{Builder, Event, Unit};

/// How the counters of one kind of core are named on a processor that has several kinds: Intel's, Arm's and Apple's.
const CORE_KINDS: [&str; 6] = [
    "cpu_core",
    "cpu_atom",
    "cpu_lowpower",
    "armv8_",
    "armv9_",
    "apple_",
];

/// Without periods, an event only counts its samples.
pub(in crate::formats) fn describe(name: &[u8], period: Option<i64>) -> Event {
    let name = match name {
        [] | b"samples" => "period".into(),
        name => String::from_utf8_lossy(name),
    };
    match (period, name.split([':', '/']).next()) {
        (None, _) => Event::new(&name, "", Unit::Samples),
        (_, Some("cpu-clock" | "task-clock")) => Event::new(&name, "CPU time", Unit::NANOSECONDS),
        (_, Some("offcpu-time")) => Event::new(&name, "Time off the CPU", Unit::NANOSECONDS),
        _ => Event::new(&name, "", Unit::Count),
    }
}

/// Whether it is the event that `--off-cpu` adds.
pub(super) fn is_off_cpu(name: &[u8]) -> bool {
    name.starts_with(b"offcpu-time")
}

/// For an event that advances while a thread runs, and at an even pace: its name without modifiers or kind of core.
pub(in crate::formats) fn clock_of(name: &str) -> Option<&'static str> {
    let joint = name_on_all_cores(name);
    let stem = joint.as_deref().unwrap_or(name).split([':', '/']).next()?;
    ["cpu-clock", "task-clock", "cycles", "cpu-cycles"]
        .into_iter()
        .find(|&clock| clock == stem)
}

/// Whether its samples are taken as a thread leaves the CPU.
pub(in crate::formats) fn is_switch(event: &Event) -> bool {
    let mut words = event.name.split([':', '/']);
    match words.next() {
        Some("sched") => words.next() == Some("sched_switch"),
        first => matches!(first, Some("context-switches" | "cs")),
    }
}

/// Turns `cpu_core/cycles/P` into `cycles:P`, the event that the user asked for before perf split it by kind of core.
fn name_on_all_cores(name: &str) -> Option<String> {
    let (counter, rest) = name.split_once('/')?;
    let (event, modifiers) = rest.rsplit_once('/')?;
    CORE_KINDS
        .iter()
        .any(|kind| counter.starts_with(kind))
        .then(|| match modifiers.trim_start_matches(':') {
            "" => event.into(),
            modifiers => format!("{event}:{modifiers}"),
        })
}

/// Adds the sums over all kinds of core, and chooses the event to open on: the one that was recorded first, or,
/// where no header tells, the one with the most samples. An event that `is_auxiliary` serves another, and is not chosen.
pub(super) fn conclude(
    recorded_first: Option<&str>,
    is_auxiliary: impl Fn(&Event) -> bool,
    out: &mut Builder,
) {
    // The first event counts the samples of all the recorded ones, which follow it.
    if let [_samples, _, _, ..] = &out.profile().events[..] {
        out.set_long_name(0, "Samples of all events together");
    }
    let mut candidates = join_core_kinds(out);
    candidates.retain(|candidate| !is_auxiliary(&out.profile().events[candidate.event]));
    candidates
        .sort_by_key(|candidate| std::cmp::Reverse(out.profile().events[candidate.event].samples));
    let first = recorded_first.map(|name| name_on_all_cores(name).unwrap_or(name.into()));
    let named = candidates
        .iter()
        .find(|candidate| Some(&candidate.name) == first.as_ref());
    if let Some(candidate) = named.or(candidates.first()) {
        out.prefer_event(candidate.event);
    }
}

/// An event as the user asked for it.
struct Candidate {
    name: String,
    event: usize,
}

/// Adds an event that sums each event over all kinds of core. A run that stayed on one kind gets the sum too, so that
/// it can be compared with a run that did not.
fn join_core_kinds(out: &mut Builder) -> Vec<Candidate> {
    let events = out.profile().events.clone();
    let joint_names: Vec<_> = events
        .iter()
        .map(|event| name_on_all_cores(&event.name))
        .collect();
    let mut candidates: Vec<Candidate> = Vec::new();
    for (index, (event, joint_name)) in events.iter().zip(&joint_names).enumerate() {
        let Some(name) = joint_name else {
            candidates.push(Candidate {
                name: event.name.clone(),
                event: index,
            });
            continue;
        };
        let terms: Vec<_> = (0..events.len())
            .filter(|&other| joint_names[other] == *joint_name)
            .collect();
        if terms[0] == index {
            let is_taken = events.iter().any(|event| event.name == *name);
            let sum = Event {
                name: if is_taken {
                    format!("{name}/all cores")
                } else {
                    name.clone()
                },
                long_name: "All kinds of core together".into(),
                samples: terms.iter().map(|&term| events[term].samples).sum(),
                ..event.clone()
            };
            candidates.push(Candidate {
                name: name.clone(),
                event: out.sum_of_events(sum, &terms),
            });
        }
    }
    candidates
}
