//! When samples were taken. A reader adds each sample's cost to its part as well, since nothing here adds to a total.

use super::Builder;
use crate::profile::{Frame, FrameId, Sample, SampleKind, SampleKindId, State, TrackId};

impl Builder {
    /// A track for samples of the current part.
    pub fn start_track(&mut self) -> TrackId {
        self.recorder.start_track(self.part)
    }

    /// Moves a track to the current part, for a reader that learns only later which thread the track belongs to.
    pub fn take_over_track(&mut self, track: TrackId) {
        self.recorder.timeline.tracks[track.index()].part = self.part;
    }

    pub fn add_sample_kind(&mut self, kind: SampleKind) -> SampleKindId {
        self.recorder.timeline.kinds.push(kind);
        SampleKindId(self.recorder.timeline.kinds.len() as u32 - 1)
    }

    /// Replaces a kind of sample, for a reader that adds an event only after its samples.
    pub fn redefine_sample_kind(&mut self, id: SampleKindId, kind: SampleKind) {
        self.recorder.timeline.kinds[id.index()] = kind;
    }

    /// Says what a thread does in the samples of a kind. If a file has several kinds of samples of the same time, only one
    /// may get a state.
    pub fn set_sample_state(&mut self, id: SampleKindId, state: State) {
        self.recorder.timeline.kinds[id.index()].state = Some(state);
    }

    /// The sample's time may be on any clock: the profile counts from its first sample.
    pub fn add_sample(&mut self, track: TrackId, sample: Sample) {
        self.recorder.add(track, sample);
    }

    /// Drops the timeline. A reader calls this if some cost in the file has no time that can be trusted.
    pub fn give_up_time(&mut self) {
        self.recorder.give_up();
    }

    /// For a profile without stacks: adds a frame for samples to point to.
    pub(in crate::profile) fn add_lone_frame(&mut self, frame: Frame) -> FrameId {
        let known = &mut self.recorder.timeline.lone_frames;
        known.push(frame);
        FrameId(known.len() as u32 - 1)
    }

    /// Says that the times of the samples being added were already rounded down to steps of `step` nanoseconds.
    pub(in crate::profile) fn note_time_step(&mut self, step: Option<i64>) {
        self.rounded_step = self.rounded_step.max(step);
    }

    pub(super) fn finish_timeline(&mut self) {
        let recorder = std::mem::take(&mut self.recorder);
        if recorder.is_past_limit {
            self.warn_file(
                "There are too many different stacks to keep their times, so this shows the whole run only.",
            );
        }
        self.profile.timeline = recorder.finish();
        let Some(timeline) = &mut self.profile.timeline else {
            return;
        };
        let own_step = timeline.step;
        timeline.step = own_step.max(self.rounded_step);
        if let Some(step) = own_step {
            let step = match step / 1_000_000 {
                milliseconds @ ..1000 => format!("{milliseconds} ms"),
                milliseconds => format!("{} s", milliseconds / 1000),
            };
            self.warn_file(&format!(
                "There are too many samples to keep the time of each, so times are rounded down to steps of {step}. \
                 The costs of the whole run are exact."
            ));
        }
    }
}
