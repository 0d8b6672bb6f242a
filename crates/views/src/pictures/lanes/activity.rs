//! A lane's activity: a row of narrow bars, each as high as the share of its time in which the thread ran, with its waits
//! on top.

use crate::base::memo::{MemoKey, Memos};
use crate::files::basis::is_about_time;
use crate::files::data::Data;
use crate::pictures::samples::{Pace, Samples};
use crate::pictures::shapes::path;
use crate::selection::cut::in_profile;
use crate::selection::operands::{Operand, Origin};
use crate::selection::transforms::Transforms;
use profscope_analysis::{Measure, default_measure, visit_stints};
use profscope_model::profile::{
    self, FrameId, FunctionId, MarkerKind, Profile, RunId, State, WaitRecord,
};
use profscope_protocol::{Hue, LANE_HEIGHT, LanePaint, LanesQuery, Lens, Shape, TimeRange, Wait};
use std::fmt::Write;
use std::rc::Rc;

/// In pixels. An even width puts a bar's middle on a whole pixel.
const NARROWEST_BAR: u32 = 4;
const TALLEST_BAR: u32 = LANE_HEIGHT - 3;
/// With fewer samples to a bar, its height would tell more about the sampling than about the thread.
const SAMPLES_TO_A_BAR: f64 = 2.0;
/// Sampling is not quite regular, so a bar may reach this multiple of a fully busy thread before the lane is rescaled.
const JITTER: f64 = 1.5;

/// All paints, from the bottom of a bar to its top.
fn paints() -> Vec<LanePaint> {
    let hues = (0..Hue::RANKS)
        .map(Hue::Ranked)
        .chain([Hue::Kernel, Hue::Other]);
    [LanePaint::Selected]
        .into_iter()
        .chain(hues.map(LanePaint::Package))
        .chain(Wait::ALL.map(LanePaint::Wait))
        .collect()
}

#[derive(PartialEq)]
struct FramePaintsKey {
    origin: Origin,
    transforms: Transforms,
    selected: Option<FunctionId>,
}

impl MemoKey for FramePaintsKey {
    /// By frame: the place of its paint among [`paints`]. `None` for a frame that stands for doing nothing.
    type Value = Vec<Option<u8>>;
    const KEPT: usize = 2;
}

/// The heights of a lane's bars, where 1 is one thread that runs or waits throughout.
#[derive(Default)]
pub(super) struct Bars {
    /// By bar and then by paint.
    heights: Vec<f64>,
    paint_count: usize,
}

impl Bars {
    /// Threads that wait for work do not count, or a large pool would dwarf the few threads that do something.
    pub fn tallest(&self) -> f64 {
        let without_idle = |bar: &[f64]| bar[..bar.len() - 1].iter().sum();
        self.heights
            .chunks(self.paint_count.max(1))
            .map(without_idle)
            .fold(0.0, f64::max)
    }
}

pub(super) struct Activity<'a> {
    profile: &'a Profile,
    samples: Samples<'a>,
    /// Whether the bars show what each thread did at each moment, instead of the samples of the event.
    shows_states: bool,
    paints: Vec<LanePaint>,
    frame_paints: Rc<Vec<Option<u8>>>,
    pace: Pace,
    time: TimeRange,
    bar_width: u32,
    bar_count: usize,
    /// In nanoseconds.
    bar_length: f64,
}

impl<'a> Activity<'a> {
    /// `None` for a profile without time.
    pub fn new(
        data: &'a Data,
        lens: &Lens,
        memos: &Memos,
        operand: &Operand,
        query: &LanesQuery,
        time: TimeRange,
    ) -> Option<Self> {
        let (profile, width) = (
            operand.profile(data),
            f64::from(query.width.max(NARROWEST_BAR)),
        );
        let usual = Measure::of_event(profile, default_measure(profile));
        let shows_states = operand.measure.event.meaning.is_worked_out()
            || operand.measure == usual && is_about_time(profile);
        let samples = Samples::new(
            data,
            operand,
            if shows_states {
                usual
            } else {
                operand.measure.clone()
            },
        )?;
        let pace = samples.pace(memos);
        let knows_every_moment =
            shows_states && profile.wait_record(RunId(0)) != WaitRecord::Absent;
        let needed = if knows_every_moment {
            0
        } else {
            (SAMPLES_TO_A_BAR * pace.interval / time.length() * width)
                .min(width)
                .ceil() as u32
        };
        let bar_width = needed.max(NARROWEST_BAR).next_multiple_of(2);
        let key = FramePaintsKey {
            origin: operand.origin,
            transforms: Transforms::of(lens).without_folding(),
            selected: query
                .selected
                .and_then(|key| data.function_with_key(key, lens.joins_names)),
        };
        let (transforms, selected) = (key.transforms.clone(), key.selected);
        Some(Self {
            profile,
            samples,
            shows_states,
            paints: paints(),
            frame_paints: memos.get(key, || frame_paints(data, operand, &transforms, selected)),
            pace,
            time,
            bar_width,
            bar_count: (width / f64::from(bar_width)).ceil() as usize,
            bar_length: time.length() * f64::from(bar_width) / width,
        })
    }

    pub fn bars(&self, parts: &[usize]) -> Bars {
        let mut bars = Bars {
            heights: vec![0.0; self.bar_count * self.paints.len()],
            paint_count: self.paints.len(),
        };
        if self.shows_states {
            self.add_states(parts, &mut bars);
        } else {
            self.add_samples(parts, &mut bars);
        }
        bars
    }

    /// The height of a full bar. The lane of one thread is full when that runs throughout, and that of several when as many
    /// run or are held up as ever do.
    pub fn scale_of(&self, bars: &Bars, is_one_thread: bool) -> f64 {
        (bars.tallest() / if is_one_thread { JITTER } else { 1.0 }).max(1.0)
    }

    fn add_samples(&self, parts: &[usize], bars: &mut Bars) {
        let full = self.pace.cost_per_nanosecond * self.bar_length;
        let other = place_of(&self.paints, LanePaint::Package(Hue::Other));
        let are_waits = self.samples.are_waits();
        self.samples.visit(parts, self.time, &mut |sample| {
            let paint = match sample.leaf {
                Some(leaf) => self.frame_paints[leaf.index()].map(usize::from),
                None => (!sample.extent.is_wait() || are_waits).then_some(other),
            };
            if let Some(paint) = paint {
                let end = sample.time.saturating_add(sample.length.unwrap_or(0));
                self.add(
                    bars,
                    paint,
                    profile::TimeRange {
                        from: sample.time,
                        to: end,
                    },
                    sample.cost / full,
                );
            }
        });
    }

    fn add_states(&self, parts: &[usize], bars: &mut Bars) {
        let other = place_of(&self.paints, LanePaint::Package(Hue::Other));
        let [paused, lock, preempted, blocked, idle] =
            Wait::ALL.map(|wait| place_of(&self.paints, LanePaint::Wait(wait)));
        let mut add = |paint, range: profile::TimeRange| {
            self.add(bars, paint, range, range.length() as f64 / self.bar_length)
        };
        for &part in parts {
            let (pauses, mut last_run) = (self.pauses_of(part), None);
            visit_stints(self.profile, part, in_profile(self.time), |stint| {
                let paint = match stint.state {
                    State::Running => stint
                        .leaf
                        .and_then(|leaf| self.frame_paints[leaf.index()])
                        .map_or(other, usize::from),
                    State::Pause => paused,
                    State::Lock => lock,
                    State::Preempted => preempted,
                    State::Io | State::Sleep | State::Blocked | State::Unplaced => blocked,
                    State::Peer | State::Input => idle,
                };
                add(paint, stint.range);
                // A pause interrupts a running thread, whose stints leave it out.
                let pause_from = |end: i64| {
                    pauses
                        .binary_search_by_key(&end, |pause| pause.range.from)
                        .ok()
                        .map(|at| pauses[at].range)
                };
                if let Some(pause) = last_run.and_then(pause_from) {
                    add(
                        paused,
                        pause.intersection(profile::TimeRange {
                            to: stint.range.from,
                            ..pause
                        }),
                    );
                }
                last_run = (stint.state == State::Running).then_some(stint.range.to);
            });
        }
    }

    fn pauses_of(&self, part: usize) -> &'a [profile::Marker] {
        let backdrop = self
            .profile
            .timeline
            .as_ref()
            .and_then(|timeline| timeline.backdrop(self.profile.parts[part].run));
        let mut rows = backdrop
            .into_iter()
            .flat_map(|backdrop| &backdrop.marker_rows);
        rows.find(|row| row.kind == MarkerKind::Collection)
            .map_or(&[], |row| &row.markers)
    }

    /// Adds a height to the bar of a moment, or spreads it over the bars of a range.
    fn add(&self, bars: &mut Bars, paint: usize, range: profile::TimeRange, height: f64) {
        let [start, end] = [range.from, range.to]
            .map(|time| time.saturating_sub(self.time.from) as f64 / self.bar_length);
        let mut add = |bar: usize, share: f64| {
            bars.heights[bar.min(self.bar_count - 1) * self.paints.len() + paint] += height * share;
        };
        if end <= start {
            return add(start as usize, 1.0);
        }
        for bar in start as usize..=(end as usize).min(self.bar_count - 1) {
            let covered = end.min(bar as f64 + 1.0) - start.max(bar as f64);
            add(bar, covered / (end - start));
        }
    }

    /// A path for each paint. A bar is an upright stroke, which is full at the height `scale`.
    pub fn shapes(&self, bars: &Bars, scale: f64) -> Vec<Shape> {
        let mut outlines = vec![String::new(); self.paints.len()];
        for (bar, number) in bars.heights.chunks(self.paints.len()).zip(0..) {
            let x = number * self.bar_width + self.bar_width / 2;
            // Idle threads, which come last, get only the room that is left.
            let whole = scale.max(bar[..bar.len() - 1].iter().sum());
            let (mut sum, mut drawn) = (0.0, 0);
            for (outline, &height) in outlines
                .iter_mut()
                .zip(bar)
                .filter(|(_, height)| **height > 0.0)
            {
                sum += height;
                // Any activity at all gets a pixel.
                let top =
                    ((sum / whole * f64::from(TALLEST_BAR)).round() as u32).clamp(1, TALLEST_BAR);
                if top > drawn {
                    write!(outline, "M{x} {}v{}", LANE_HEIGHT - 1 - top, top - drawn).ok();
                    drawn = top;
                }
            }
        }
        let used = self
            .paints
            .iter()
            .zip(outlines)
            .filter(|(_, outline)| !outline.is_empty());
        used.map(|(paint, outline)| path(&paint.class(), outline, self.bar_width as f32))
            .collect()
    }
}

fn place_of(paints: &[LanePaint], paint: LanePaint) -> usize {
    paints.iter().position(|&each| each == paint).unwrap_or(0)
}

fn frame_paints(
    data: &Data,
    operand: &Operand,
    transforms: &Transforms,
    selected: Option<FunctionId>,
) -> Vec<Option<u8>> {
    let (paints, packages) = (paints(), data.packages());
    let place = |paint| Some(place_of(&paints, paint) as u8);
    let (lit, other) = (
        place(LanePaint::Selected),
        place(LanePaint::Package(Hue::Other)),
    );
    let mut found = Vec::new();
    let (frames, idle) = (
        operand.profile(data).sampled_frames(),
        operand.idle_frames(data),
    );
    for (frame, shown) in frames.iter().zip(transforms.shown_frames(data, operand)) {
        let inherited = frame.parent.map_or(other, |parent| found[parent.index()]);
        found.push(match shown {
            _ if inherited == lit || shown.is_some() && shown == selected => lit,
            _ if idle.contains(&FrameId(found.len() as u32)) => None,
            Some(function) => place(LanePaint::Package(
                packages
                    .hue(packages.of(function))
                    .unwrap_or(Hue::Ranked(0)),
            )),
            None => inherited,
        });
    }
    found
}
