//! What stands out about a range of time: that one thread has it to itself, or that hardly anything runs in it.

use crate::base::numbers::{Scale, clipped, percent};
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::selection::cut::time_of;

/// A thread with this share of the cost is named.
const NEARLY_ALL: f64 = 0.9;
/// A program that runs for less than this share of a range mostly waits.
const MOSTLY_IDLE: f64 = 0.5;
const LONGEST_NAME: usize = 40;

pub(super) fn range_finding(scene: &Scene) -> Option<Draft> {
    let (data, operand) = (scene.data, &scene.projection.operands.after);
    let range = operand
        .cut
        .as_ref()?
        .range()?
        .within(time_of(&data.profile)?);
    let timeline = data.profile.timeline.as_ref()?;
    if operand.measure.events().any(|event| {
        timeline.measures_waiting(event) || data.profile.events[event].meaning.is_worked_out()
    }) {
        return None;
    }
    let total = scene.graph.total as f64;
    let clock = Scale::NANOSECONDS;
    let running = scene
        .scale
        .nanoseconds(total)
        .filter(|&running| running <= range.length());
    let how_long = running.map(|running| {
        format!(
            "for {} of {}",
            clock.short(running),
            clock.short(range.length())
        )
    });

    let threads = data.threads();
    let (busiest, cost) = threads
        .list
        .iter()
        .zip(operand.costs_of_threads(data))
        .max_by_key(|&(_, cost)| cost)?;
    let cost = cost as f64;
    let name = clipped(&busiest.name, LONGEST_NAME);
    let is_all_chosen = operand.parts.len() == data.profile.parts.len();
    let text = if threads.list.len() > 1 && is_all_chosen && cost >= NEARLY_ALL * total {
        let who = if cost == total {
            format!("only thread {name} runs")
        } else {
            format!("thread {name} has {} of the cost", percent(cost / total))
        };
        let how_long = match how_long {
            Some(how_long) if cost == total => format!(", {how_long}"),
            Some(how_long) => format!(", and all threads together run {how_long}"),
            None => String::new(),
        };
        who + &how_long
    } else if running? < MOSTLY_IDLE * range.length() {
        let who = if is_all_chosen {
            "the program runs"
        } else {
            "what is chosen runs"
        };
        format!("{who} only {}", how_long?)
    } else {
        return None;
    };
    Some(Draft::from(format!("In this range {text}")))
}
