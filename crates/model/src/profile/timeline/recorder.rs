//! Collects a timeline while a file is read, and keeps it within its limit.

use super::coarsen::{Grid, coarsen, share_left};
use super::{Sample, TimeRange, Timeline, Track};
use crate::limits;
use crate::profile::TrackId;

const FINEST_STEP: i64 = 1_000_000;

pub(in crate::profile) struct Recorder {
    pub timeline: Timeline,
    /// The recorder has dropped all times, because they could not account for every cost.
    has_given_up: bool,
    /// It gave up because even the coarsest time left too many samples.
    pub is_past_limit: bool,
    sample_count: usize,
    most_samples: usize,
    /// The time of the earliest sample that is not a wait.
    first_sample: Option<i64>,
}

impl Default for Recorder {
    fn default() -> Self {
        Self::holding(limits::TIMED_SAMPLES)
    }
}

impl Recorder {
    fn holding(most_samples: usize) -> Self {
        Self {
            timeline: Timeline::default(),
            has_given_up: false,
            is_past_limit: false,
            sample_count: 0,
            most_samples,
            first_sample: None,
        }
    }

    pub fn start_track(&mut self, part: usize) -> TrackId {
        self.timeline.tracks.push(Track::of_part(part));
        TrackId(self.timeline.tracks.len() as u32 - 1)
    }

    pub fn add(&mut self, track: TrackId, mut sample: Sample) {
        if self.has_given_up {
            return;
        }
        let kind = &self.timeline.kinds[sample.kind.index()];
        if !(TimeRange {
            from: sample.time,
            to: kind.end_of(&sample),
        })
        .is_within_reach()
        {
            return self.give_up();
        }
        if let Some(step) = self.timeline.step {
            sample.time = self.grid(step).round_down(sample.time);
        }
        if !kind.extent.is_wait() && self.first_sample.is_none_or(|first| sample.time < first) {
            self.first_sample = Some(sample.time);
        }
        self.timeline.tracks[track.index()].push(&sample, kind.end_of(&sample));
        self.sample_count += 1;
        if self.sample_count > self.most_samples {
            self.make_room();
        }
    }

    /// The steps start at the first sample, so a range of whole steps is still exact.
    fn grid(&self, step: i64) -> Grid {
        Grid {
            anchor: self.first_sample.unwrap_or(0),
            step,
        }
    }

    /// Makes time coarser until at most half of the allowed samples are left. Freeing that much makes the passes rare,
    /// so their cost per sample stays small.
    #[cold]
    fn make_room(&mut self) {
        let mut step = self.timeline.step.unwrap_or(FINEST_STEP);
        // A pass over all samples is slow, so the steps that would clearly leave too many are not tried.
        while step < self.span().length() / 100
            && share_left(&self.timeline.tracks, self.grid(step)) > 0.6
        {
            step *= 10;
        }
        loop {
            let grid = self.grid(step);
            let Timeline { tracks, kinds, .. } = &mut self.timeline;
            self.sample_count = tracks
                .iter_mut()
                .map(|track| coarsen(track, kinds, grid))
                .sum();
            self.timeline.step = Some(step);
            if self.sample_count <= self.most_samples / 2 {
                return;
            }
            if step > self.span().length() / 10 {
                self.is_past_limit = true;
                return self.give_up();
            }
            step *= 10;
        }
    }

    /// The range that covers all samples, on the clock of the tracks.
    fn span(&self) -> TimeRange {
        let spans = self.timeline.tracks.iter().flat_map(Track::spans);
        let stated = self
            .timeline
            .backdrops
            .iter()
            .filter_map(|backdrop| backdrop.span);
        spans
            .chain(stated)
            .reduce(TimeRange::hull)
            .unwrap_or_default()
    }

    pub fn give_up(&mut self) {
        self.has_given_up = true;
        for track in &mut self.timeline.tracks {
            *track = Track::default();
        }
    }

    /// Returns `None` if there are no samples, or if all have the same time, as they do in a recording without a clock.
    pub fn finish(self) -> Option<Timeline> {
        let span = self.span();
        if self.has_given_up || self.sample_count == 0 || span.length() <= 1 {
            return None;
        }
        // A program that only waits may never be sampled.
        let origin = self.first_sample.unwrap_or(span.from);
        let mut timeline = self.timeline;
        timeline.tracks.sort_by_key(|track| track.part);
        timeline.origin = origin;
        let last_step = timeline.step.map_or(0, |step| step - 1);
        timeline.span = TimeRange {
            from: span.from - origin,
            to: span.to.saturating_sub(origin).saturating_add(last_step),
        };
        for backdrop in &mut timeline.backdrops {
            backdrop.settle(origin, timeline.span);
        }
        Some(timeline)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::profile::{FrameId, SampleKind, SampleKindId};

    const MILLISECOND: i64 = 1_000_000;

    /// A sample of weight 3 every 0.1 ms from 7 ms on, taking turns among so many stacks.
    fn recorded(samples: u32, stacks: u32, most_samples: usize) -> Recorder {
        let mut recorder = Recorder::holding(most_samples);
        recorder.timeline.kinds.push(SampleKind::default());
        let track = recorder.start_track(0);
        for number in 0..samples {
            let sample = Sample {
                time: 7 * MILLISECOND + i64::from(number) * MILLISECOND / 10,
                leaf: Some(FrameId(number % stacks)),
                kind: SampleKindId(0),
                count: 1,
                weight: 3,
            };
            recorder.add(track, sample);
        }
        recorder
    }

    fn count_and_weight(timeline: &Timeline, from: i64, to: i64) -> (i64, i64) {
        let mut sums = (0, 0);
        timeline.visit_part(0, TimeRange { from, to }, |sample| {
            sums = (sums.0 + sample.count, sums.1 + sample.weight);
        });
        sums
    }

    #[test]
    fn below_the_limit_every_time_is_kept() {
        let timeline = recorded(5000, 4, 5000).finish().unwrap();
        assert_eq!(timeline.step, None);
        assert_eq!(count_and_weight(&timeline, 100_000, 300_001), (3, 9));
        assert_eq!(count_and_weight(&timeline, 100_001, 300_000), (1, 3));
    }

    #[test]
    fn past_the_limit_time_gets_coarser_and_whole_steps_stay_exact() {
        // Over 5 s, four stacks in each step make 2,000 samples at 10 ms and 200 at 100 ms.
        let timeline = recorded(50_000, 4, 1000).finish().unwrap();
        assert_eq!(timeline.step, Some(100 * MILLISECOND));
        assert_eq!(timeline.span.to, 5000 * MILLISECOND);
        assert_eq!(count_and_weight(&timeline, 0, i64::MAX), (50_000, 150_000));
        let three_steps = count_and_weight(&timeline, 200 * MILLISECOND, 500 * MILLISECOND);
        assert_eq!(three_steps, (3000, 9000));
    }

    #[test]
    fn with_more_stacks_than_room_time_is_given_up() {
        let recorder = recorded(5000, 5000, 1000);
        assert!(recorder.is_past_limit);
        assert_eq!(recorder.finish(), None);
    }
}
