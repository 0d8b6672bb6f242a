//! The time in which a program did nothing. It is kept out of a graph's total, so that no share is diluted by it.

use crate::files::basis::divisions;
use crate::files::data::Data;
use crate::files::roles::Role;
use crate::selection::cut::in_profile;
use crate::selection::operands::Operand;
use profscope_analysis::{TimeUse, default_measure};
use profscope_model::profile::{Division, FrameId, Meaning, RunId, TimeRange, Unit};

impl Operand {
    /// The frames that stand for doing nothing, in the order of their ids.
    pub fn idle_frames(&self, data: &Data) -> Vec<FrameId> {
        let roots = (0..)
            .zip(&self.profile(data).frames)
            .filter(|(_, frame)| frame.parent.is_none());
        let idle = roots.filter(|(_, frame)| {
            data.packages()
                .role(self.unjoined_shared_id(data, frame.function))
                == Role::Idle
        });
        idle.map(|(number, _)| FrameId(number)).collect()
    }

    /// The stretches of time whose samples count.
    pub fn ranges(&self) -> Vec<TimeRange> {
        let always = profscope_protocol::TimeRange {
            from: i64::MIN,
            to: i64::MAX,
        };
        self.times_within(always)
            .into_iter()
            .map(in_profile)
            .collect()
    }

    /// The runs that the operand has parts of. `None` if it lacks some part of one, since a lull is that of a whole run.
    pub fn whole_runs(&self, data: &Data) -> Option<Vec<RunId>> {
        let parts = &self.profile(data).parts;
        let runs = self.runs(data);
        let of_runs = parts
            .iter()
            .filter(|part| runs.binary_search(&part.run).is_ok());
        (of_runs.count() == self.parts.len()).then_some(runs)
    }

    /// The runs that the operand has parts of, in the order of their ids.
    pub fn runs(&self, data: &Data) -> Vec<RunId> {
        let mut runs: Vec<_> = self
            .parts
            .iter()
            .map(|&part| self.profile(data).parts[part].run)
            .collect();
        runs.sort();
        runs.dedup();
        runs
    }

    /// The divisions of the operand's [whole runs](Self::whole_runs). There are none without elapsed time.
    pub fn divisions<'a>(&self, data: &'a Data) -> Vec<&'a Division> {
        let (all, runs) = (
            divisions(self.profile(data)),
            self.whole_runs(data).unwrap_or_default(),
        );
        runs.iter().filter_map(|run| all.get(run.index())).collect()
    }

    /// For a file without times: how long its runs were recorded for, in nanoseconds. `None` unless the operand is their
    /// CPU time, whole.
    pub fn stated_duration(&self, data: &Data) -> Option<i64> {
        let profile = self.profile(data);
        let is_cpu_time = self.measure.terms == [(default_measure(profile), 1)]
            && self.measure.event.unit == Unit::NANOSECONDS;
        let runs = (is_cpu_time && self.cut.is_none()).then(|| self.whole_runs(data))??;
        runs.iter().try_fold(0i64, |sum, run| {
            Some(sum.saturating_add(profile.runs[run.index()].duration?))
        })
    }

    /// What the clock shows beyond the operand's total, for those measures that have no frame for it.
    pub fn time_beyond(&self, data: &Data, total: i64) -> i64 {
        if self.measure.event.meaning == Meaning::Elapsed {
            return TimeUse::of(self.divisions(data), &self.ranges()).in_lulls();
        }
        self.stated_duration(data)
            .map_or(0, |duration| duration.saturating_sub(total))
    }
}
