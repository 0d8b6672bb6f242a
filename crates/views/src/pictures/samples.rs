//! Single samples in one measure, for the pictures that show time.

use crate::base::memo::{MemoKey, Memos};
use crate::base::numbers::Scale;
use crate::files::data::Data;
use crate::selection::cut::in_profile;
use crate::selection::operands::{Operand, Origin};
use profscope_analysis::Measure;
use profscope_model::profile::{
    Basis, Extent, FrameId, Layer, Profile, Sample, SampleKind, Timeline,
};
use profscope_protocol::TimeRange;

/// The pace of sampling is judged by so many samples.
const SAMPLES_FOR_PACE: usize = 2000;

/// A sample that has a cost in the measure.
#[derive(Clone, Copy)]
pub(super) struct TimedCost {
    pub time: i64,
    pub leaf: Option<FrameId>,
    pub cost: f64,
    /// In nanoseconds. It is known for a stretch of time, and for a cost that is a time.
    pub length: Option<i64>,
    pub extent: Extent,
}

/// How samples follow each other while a thread runs without a break.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// In nanoseconds.
    pub interval: f64,
    pub cost_per_nanosecond: f64,
}

#[derive(PartialEq)]
struct PaceKey(Origin, Measure);

impl MemoKey for PaceKey {
    type Value = Pace;
    const KEPT: usize = 4;
}

/// What a kind of sample costs for each unit of its `count` and of its `weight`.
#[derive(Clone, Copy, Default)]
struct Price {
    per_count: f64,
    per_weight: f64,
}

impl Price {
    fn new(kind: &SampleKind, measure: &Measure) -> Self {
        let mut price = Self::default();
        for contribution in &kind.contributions {
            let amount = measure.apply(|event| {
                if event == contribution.event {
                    contribution.factor
                } else {
                    0
                }
            });
            match contribution.basis {
                Basis::Count => price.per_count += amount as f64,
                Basis::Weight => price.per_weight += amount as f64,
            }
        }
        price
    }

    fn of(self, sample: &Sample) -> f64 {
        sample.count as f64 * self.per_count + sample.weight as f64 * self.per_weight
    }
}

pub(super) struct Samples<'a> {
    origin: Origin,
    profile: &'a Profile,
    timeline: &'a Timeline,
    measure: Measure,
    /// By kind of sample.
    prices: Vec<Price>,
    /// `None` unless costs are times.
    nanoseconds_per_cost: Option<f64>,
}

impl<'a> Samples<'a> {
    /// All samples of the operand's file. `None` if the file has no timeline.
    pub fn new(data: &'a Data, operand: &Operand, measure: Measure) -> Option<Self> {
        let profile = operand.profile(data);
        let timeline = profile.timeline.as_ref()?;
        Some(Self {
            origin: operand.origin,
            profile,
            timeline,
            nanoseconds_per_cost: Scale::new(&measure.event, 0).nanoseconds(1.0),
            prices: timeline
                .kinds
                .iter()
                .map(|kind| Price::new(kind, &measure))
                .collect(),
            measure,
        })
    }

    pub fn are_waits(&self) -> bool {
        self.measure
            .events()
            .all(|event| self.timeline.measures_waiting(event))
    }

    /// Whether they are the stints that elapsed time is made of.
    pub fn are_estimates(&self) -> bool {
        self.measure.event.meaning.is_worked_out()
    }

    /// Whether the file says what ran at every moment, and not only when a sample was taken.
    pub fn are_stretches(&self) -> bool {
        self.timeline
            .kinds
            .iter()
            .all(|kind| kind.extent != Extent::Instant)
    }

    /// Visits the samples of `parts` in `range` that have a cost, in no particular order.
    pub fn visit(&self, parts: &[usize], range: TimeRange, visit: &mut dyn FnMut(TimedCost)) {
        let layer = if self.are_estimates() {
            Layer::Shares
        } else {
            Layer::Recorded
        };
        for &part in parts {
            self.timeline
                .visit_layer(part, layer, in_profile(range), |sample| {
                    let cost = self.prices[sample.kind.index()].of(&sample);
                    if cost > 0.0 {
                        let kind = self.timeline.kind(&sample);
                        visit(TimedCost {
                            time: sample.time,
                            leaf: sample.leaf,
                            cost,
                            length: match kind.extent.unit() {
                                Some(_) => Some(kind.end_of(&sample) - sample.time),
                                None => self.nanoseconds_per_cost.map(|unit| (cost * unit) as i64),
                            },
                            extent: kind.extent,
                        });
                    }
                });
        }
    }

    pub fn pace(&self, memos: &Memos) -> Pace {
        let key = PaceKey(self.origin, self.measure.clone());
        *memos.get(key, || self.measured_pace())
    }

    /// Files do not state the pace, so it is estimated from the busiest thread. If costs are times, a sample's cost is
    /// its interval.
    fn measured_pace(&self) -> Pace {
        let parts = &self.profile.parts;
        let busiest = (0..parts.len()).max_by_key(|&part| self.measure.total(&parts[part]));
        let (mut gaps, mut costs, mut last) = (Vec::new(), Vec::new(), None);
        let always = TimeRange {
            from: TimeRange::START,
            to: TimeRange::END,
        };
        self.visit(busiest.as_slice(), always, &mut |sample| {
            if costs.len() < SAMPLES_FOR_PACE && !sample.extent.is_wait() {
                costs.push(sample.cost as i64);
                let gap = last
                    .replace(sample.time)
                    .map(|last| sample.time.saturating_sub(last));
                gaps.extend(gap.filter(|&gap| gap > 0));
            }
        });
        let [gap, cost] = [gaps, costs].map(|mut values| {
            values.sort();
            values
                .get(values.len() / 2)
                .map_or(1.0, |&median| median.max(1) as f64)
        });
        let step = self.timeline.step.unwrap_or(1) as f64;
        match self.nanoseconds_per_cost {
            Some(unit) => Pace {
                interval: (cost * unit).max(step),
                cost_per_nanosecond: 1.0 / unit,
            },
            None => Pace {
                interval: gap.max(step),
                cost_per_nanosecond: cost / gap,
            },
        }
    }
}
