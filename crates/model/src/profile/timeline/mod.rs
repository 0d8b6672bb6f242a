//! When each sample was taken. The parts hold the sums, which most views need; the timeline is read only to draw time
//! and to add up a range of it.
//!
//! Keeping the times costs 3 to 5 bytes a sample, and slows the opening of a profile whose stacks repeat. Choosing a
//! new range rebuilds the call graph from the stacks in that range, which takes longer the more distinct frames there
//! are.

mod backdrop;
mod coarsen;
mod division;
mod recorder;
mod state;
mod track;

pub use backdrop::{
    Backdrop, Counter, CounterKind, Coverage, Marker, MarkerKind, MarkerRow, Reading, WaitRecord,
};
pub use division::{Division, Lull, LullKind, Meter};
pub(super) use recorder::Recorder;
pub use state::State;
pub use track::{Layer, Track};

use super::{Frame, FrameId, RunId, SampleKindId, ThreadId};
use serde::{Deserialize, Serialize};

/// In nanoseconds since the first sample. `from` is inside, and `to` is not.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimeRange {
    pub from: i64,
    pub to: i64,
}

impl TimeRange {
    pub const ALWAYS: Self = Self {
        from: i64::MIN,
        to: i64::MAX,
    };

    pub fn length(self) -> i64 {
        self.to.saturating_sub(self.from).max(0)
    }

    /// Whether both ends are within about 73 years of 0. No difference of two such times can overflow.
    pub(super) fn is_within_reach(self) -> bool {
        const FARTHEST_TIME: u64 = 1 << 61;
        self.from.unsigned_abs().max(self.to.unsigned_abs()) <= FARTHEST_TIME
    }

    pub fn contains(self, time: i64) -> bool {
        self.from <= time && time < self.to
    }

    /// The time that is in both. Its length is 0 if there is none.
    pub fn intersection(self, other: Self) -> Self {
        Self {
            from: self.from.max(other.from),
            to: self.to.min(other.to),
        }
    }

    /// The shortest range that covers both.
    pub fn hull(self, other: Self) -> Self {
        Self {
            from: self.from.min(other.from),
            to: self.to.max(other.to),
        }
    }

    /// The time before it, and the time after it.
    pub fn rest(self) -> [Self; 2] {
        [
            Self {
                to: self.from,
                ..Self::ALWAYS
            },
            Self {
                from: self.to.max(self.from),
                ..Self::ALWAYS
            },
        ]
    }
}

/// One sample, or one wait. If time was made coarser, it stands for all samples of one stack and kind in one step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sample {
    /// In nanoseconds.
    pub time: i64,
    /// The innermost frame, in [`Profile::sampled_frames`](super::Profile::sampled_frames). Without one, the cost
    /// belongs to no function.
    pub leaf: Option<FrameId>,
    pub kind: SampleKindId,
    /// How many samples it stands for. For an [`Extent::Shared`], it is the thread's share of the time.
    pub count: i64,
    /// The total weight of those samples, such as the sum of perf's periods.
    pub weight: i64,
}

/// Which of a sample's two numbers a cost comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    Count,
    Weight,
}

/// What a sample adds to one event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contribution {
    pub event: usize,
    pub basis: Basis,
    pub factor: i64,
}

impl Contribution {
    pub fn new(event: usize, basis: Basis) -> Self {
        Self {
            event,
            basis,
            factor: 1,
        }
    }

    pub fn of(self, sample: &Sample) -> i64 {
        let amount = match self.basis {
            Basis::Count => sample.count,
            Basis::Weight => sample.weight,
        };
        // A checked 64-bit product is a slow library call in wasm.
        if self.factor == 1 {
            amount
        } else {
            amount.saturating_mul(self.factor)
        }
    }
}

/// What samples of one kind cost. With this a sample needs two numbers, however many events there are.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampleKind {
    pub contributions: Vec<Contribution>,
    pub extent: Extent,
    /// `None` for samples that say nothing about how a thread spent its time, such as those of allocations.
    pub state: Option<State>,
    /// For a wait for a lock: the thread that held the lock last, if the file says.
    pub holder: Option<ThreadId>,
}

/// Whether a sample is a moment or a stretch of time. A moment is either inside a range or outside it. A stretch counts
/// for a range only as far as the two overlap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extent {
    #[default]
    Instant,
    /// The thread ran for the length of the sample's weight. The number is the nanoseconds in one unit of weight.
    Running(i64),
    /// Like `Running`, for a time in which the thread did not run.
    Waiting(i64),
    /// A stretch in which the thread did one thing, as worked out from the file's samples and waits. Its weight is its
    /// length in nanoseconds. The number is an index into [`Timeline::divisions`].
    Shared(usize),
}

impl Extent {
    /// The nanoseconds that one unit of weight lasts.
    pub fn unit(self) -> Option<i64> {
        match self {
            Self::Instant => None,
            Self::Running(unit) | Self::Waiting(unit) => Some(unit),
            Self::Shared(_) => Some(1),
        }
    }

    pub fn is_wait(self) -> bool {
        matches!(self, Self::Waiting(_))
    }

    pub fn is_shared(self) -> bool {
        matches!(self, Self::Shared(_))
    }
}

impl SampleKind {
    /// For samples whose weight is their cost in one event.
    pub fn of_weight(event: usize, extent: Extent) -> Self {
        Self {
            contributions: vec![Contribution::new(event, Basis::Weight)],
            extent,
            ..Self::default()
        }
    }

    /// For waits whose weight is their length in nanoseconds, and their cost in one event.
    pub fn of_wait(event: usize, state: State) -> Self {
        Self {
            state: Some(state),
            ..Self::of_weight(event, Extent::Waiting(1))
        }
    }

    pub fn adds_to(&self, event: usize) -> bool {
        self.contributions.iter().any(|each| each.event == event)
    }

    /// The first nanosecond after the sample.
    pub fn end_of(&self, sample: &Sample) -> i64 {
        let length = self
            .extent
            .unit()
            .map_or(1, |unit| sample.weight.saturating_mul(unit));
        sample.time.saturating_add(length)
    }

    /// The part of the sample that lies in the range. The pieces that adjoining ranges get add up to the whole sample.
    pub fn cut(&self, sample: Sample, range: TimeRange) -> Option<Sample> {
        let Some(unit) = self.extent.unit() else {
            return range.contains(sample.time).then_some(sample);
        };
        // Most lie wholly within the range, which saves two divisions.
        if sample.weight > 0 && range.from <= sample.time && self.end_of(&sample) <= range.to {
            return Some(sample);
        }
        let passed_at =
            |time: i64| (time.saturating_sub(sample.time).max(0) / unit).min(sample.weight);
        let weight = passed_at(range.to) - passed_at(range.from);
        (weight > 0).then_some(Sample {
            time: sample.time.max(range.from),
            weight,
            ..sample
        })
    }
}

/// The samples of a profile. They add up to the costs of its parts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// In the order of their parts.
    pub(super) tracks: Vec<Track>,
    pub kinds: Vec<SampleKind>,
    /// The frames that samples point to in a profile without stacks. None of them has a parent.
    pub(super) lone_frames: Vec<Frame>,
    /// The time of the first sample, on the clock of the tracks.
    origin: i64,
    /// The range that covers all samples. It starts below 0 if a thread waited before the first sample.
    pub span: TimeRange,
    /// The step, in nanoseconds, that times were rounded down to. It is set only if there were too many samples to keep
    /// apart.
    pub step: Option<i64>,
    /// At most one for each run.
    pub backdrops: Vec<Backdrop>,
    /// One for each run once elapsed time has been added, and else none.
    pub divisions: Vec<Division>,
}

impl Timeline {
    pub fn kind(&self, sample: &Sample) -> &SampleKind {
        &self.kinds[sample.kind.index()]
    }

    /// Whether the event's costs are waits and nothing else.
    pub fn measures_waiting(&self, event: usize) -> bool {
        let mut kinds = self
            .kinds
            .iter()
            .filter(|kind| kind.adds_to(event))
            .peekable();
        kinds.peek().is_some() && kinds.all(|kind| kind.extent.is_wait())
    }

    pub fn backdrop(&self, run: RunId) -> Option<&Backdrop> {
        self.backdrops.iter().find(|backdrop| backdrop.run == run)
    }

    /// The time that a run was recorded for. `parts` are those of the run.
    pub fn span_of(&self, run: RunId, parts: &[usize]) -> TimeRange {
        let tracks = parts.iter().flat_map(|&part| self.tracks_of(part));
        let of_samples = tracks.flat_map(Track::spans).map(|span| TimeRange {
            from: span.from - self.origin,
            to: span.to.saturating_sub(self.origin),
        });
        let stated = self.backdrop(run).and_then(|backdrop| backdrop.span);
        of_samples
            .chain(stated)
            .reduce(TimeRange::hull)
            .unwrap_or_default()
    }

    /// A part has one track of samples, perhaps another of waits, and perhaps one of its shares of elapsed time.
    pub fn tracks_of(&self, part: usize) -> &[Track] {
        let start = self.tracks.partition_point(|track| track.part < part);
        let end = self.tracks.partition_point(|track| track.part <= part);
        &self.tracks[start..end]
    }

    /// Gives the samples of a track that lie in the range, in the order of the file, with waits cut to the range.
    pub fn visit(&self, track: &Track, range: TimeRange, mut visit: impl FnMut(Sample)) {
        let on_clock = TimeRange {
            from: range.from.saturating_add(self.origin),
            to: range.to.saturating_add(self.origin),
        };
        track.visit_near(on_clock, |mut sample| {
            sample.time -= self.origin;
            let kind = self.kind(&sample);
            let Some(mut piece) = kind.cut(sample, range) else {
                return;
            };
            if let Extent::Shared(division) = kind.extent
                && piece.weight != sample.weight
            {
                piece.count = self.divisions[division].meter.share_of(TimeRange {
                    from: piece.time,
                    to: kind.end_of(&piece),
                });
            }
            visit(piece);
        });
    }

    /// [`Timeline::visit_part`] for only the shares of elapsed time, or only what the file recorded.
    pub fn visit_layer(
        &self,
        part: usize,
        layer: Layer,
        range: TimeRange,
        mut visit: impl FnMut(Sample),
    ) {
        for track in self
            .tracks_of(part)
            .iter()
            .filter(|track| track.layer == layer)
        {
            self.visit(track, range, &mut visit);
        }
    }

    /// A new track of [`Layer::Shares`], which is not yet among the timeline's tracks.
    pub(super) fn start_shares(&self, part: usize) -> Track {
        let mut track = Track::of_part(part);
        track.layer = Layer::Shares;
        track
    }

    /// The sample's time counts from the first sample.
    pub(super) fn push_share(&self, track: &mut Track, mut sample: Sample) {
        sample.time += self.origin;
        track.push(&sample, self.kind(&sample).end_of(&sample));
    }

    /// [`Timeline::visit`] for all tracks of a part.
    pub fn visit_part(&self, part: usize, range: TimeRange, mut visit: impl FnMut(Sample)) {
        for track in self.tracks_of(part) {
            self.visit(track, range, &mut visit);
        }
    }
}
