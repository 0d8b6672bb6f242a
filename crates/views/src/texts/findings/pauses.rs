//! The collector's pauses, and the own function that allocates most.

use super::item::Item;
use super::wording::{roughly, time};
use crate::base::numbers::{Scale, counted};
use crate::figures::hot_spots::HotSpots;
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::figures::time_split::TimeSplit;
use crate::selection::operands::{Operand, Side};
use profscope_analysis::Measure;
use profscope_model::profile::{FunctionId, Meaning, State, Unit};

/// A function is named if it allocates this share of the bytes.
const LEAST_OF_BYTES: f64 = 0.3;
/// A hot spot that allocates this many bytes a nanosecond, or 100 MB a second, may owe much of its time to that.
const LEAST_RATE: f64 = 0.1;
const NEARLY_ALL: f64 = 0.95;
/// Pauses get advice from this share of the shown cost on.
const LEAST_FOR_ADVICE: f64 = 0.15;

pub(super) struct Allocator {
    pub function: FunctionId,
    share: f64,
    bytes: i64,
    scale: Scale,
}

impl Allocator {
    /// `None` unless the file has samples of allocations, and one own function has many of their bytes.
    pub fn of(scene: &Scene, side: Side) -> Option<Self> {
        let operand = scene.projection.operands.get(side);
        let profile = operand.profile(scene.data);
        let event = profile
            .events
            .iter()
            .position(|event| event.unit == Unit::Bytes)?;
        let graph = scene.graph_maker().shown(&Operand {
            measure: Measure::of_event(profile, event),
            ..operand.clone()
        });
        let ownership = scene.ownership();
        let charges = graph.charges(&ownership.is_own);
        let own = graph.present().filter(|id| ownership.is_own[id.index()]);
        let (bytes, function) = own.map(|id| (charges.cost_of(&graph, id), id)).max()?;
        let share = bytes as f64 / graph.total as f64;
        (share >= LEAST_OF_BYTES).then(|| Self {
            function,
            share,
            bytes,
            scale: Scale::new(&profile.events[event], graph.total),
        })
    }

    fn share_of_bytes(&self) -> String {
        if self.share >= NEARLY_ALL {
            "nearly all of the bytes".into()
        } else {
            format!("about {:.0}% of the bytes", 100.0 * self.share)
        }
    }

    pub fn sentence(&self) -> Draft {
        Draft::function(self.function).text(format!(" allocates {}", self.share_of_bytes()))
    }
}

/// Adds to the finding about garbage collection what the file knows of its pauses.
pub(super) fn describe(scene: &Scene, hot: &HotSpots, item: &mut Item) {
    let split = TimeSplit::of(scene, Side::After);
    let Some((_, pauses)) = split
        .spent
        .iter()
        .find(|((_, state), _)| *state == State::Pause)
    else {
        return;
    };
    item.headline = "Garbage collection stops the program".into();
    let length = time(pauses.longest.length());
    item.add_evidence(Draft::from(match pauses.count {
        1 => format!("It makes one pause of {length}"),
        count => format!(
            "It makes {}, the longest of {length}",
            counted(count, "pause")
        ),
    }));
    let Some(allocator) = Allocator::of(scene, Side::After) else {
        return;
    };
    item.function = Some(allocator.function);
    item.add_evidence(allocator.sentence());
    let is_large = scene.event().meaning == Meaning::Elapsed
        && pauses.cost as f64 >= LEAST_FOR_ADVICE * hot.shown;
    item.advice = is_large.then(|| {
        format!(
            "Allocate less there, or keep less alive. That could save up to {}.",
            roughly(scene, pauses.cost)
        )
    });
}

/// Short-lived garbage makes only short pauses, and its cost lies in the function that allocates it. This says so there.
pub(super) fn name_allocator(scene: &Scene, items: &mut [Item]) {
    let Some(nanoseconds_per_cost) = scene.scale.nanoseconds(1.0) else {
        return;
    };
    let Some(allocator) = Allocator::of(scene, Side::After) else {
        return;
    };
    let is_its = |item: &&mut Item| item.function == Some(allocator.function);
    if let Some(item) = items.iter_mut().find(is_its)
        && allocator.bytes as f64 >= LEAST_RATE * nanoseconds_per_cost * item.cost() as f64
    {
        let amount = allocator.scale.readable(allocator.bytes);
        item.add_evidence(Draft::from(format!(
            "It allocates {} (≈{amount})",
            allocator.share_of_bytes()
        )));
    }
}
