//! A lane's activity: a row of narrow bars, each as high as the share of its time in which the thread ran.

use crate::base::memo::{MemoKey, Memos};
use crate::files::data::Data;
use crate::pictures::samples::{Pace, Samples, TimedCost};
use crate::pictures::shapes::path;
use crate::selection::operands::{Operand, Origin};
use crate::selection::transforms::Transforms;
use profscope_analysis::Measure;
use profscope_model::profile::FunctionId;
use profscope_protocol::{Hue, LANE_HEIGHT, LanePaint, LanesQuery, Lens, Shape, TimeRange};
use std::fmt::Write;
use std::rc::Rc;

/// In pixels. An even width puts a bar's middle on a whole pixel.
const NARROWEST_BAR: u32 = 4;
const TALLEST_BAR: u32 = LANE_HEIGHT - 3;
/// With fewer samples to a bar, its height would tell more about the sampling than about the thread.
const SAMPLES_TO_A_BAR: f64 = 2.0;
/// Sampling is not quite regular, so a bar may reach this multiple of a fully busy thread before the lane is rescaled.
const JITTER: f64 = 1.5;
/// `packages.css` has colours for this many kinds of wait.
const MOST_WAITS: usize = 2;

/// All paints, from the bottom of a bar to its top.
fn paints() -> Vec<LanePaint> {
    let hues = (0..Hue::RANKS)
        .map(Hue::Ranked)
        .chain([Hue::Kernel, Hue::Other]);
    let waits = (0..MOST_WAITS as u8).rev().map(LanePaint::Wait);
    [LanePaint::Selected]
        .into_iter()
        .chain(hues.map(LanePaint::Package))
        .chain(waits)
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
}

pub(super) struct Activity<'a> {
    samples: Samples<'a>,
    /// The name and the samples of each event that measures waiting. Empty if the shown event itself measures waiting.
    pub waits: Vec<(String, Samples<'a>)>,
    paints: Vec<LanePaint>,
    frame_paints: Rc<Vec<Option<u8>>>,
    pace: Pace,
    time: TimeRange,
    bar_width: u32,
    bar_count: usize,
    /// In nanoseconds.
    bar_length: f64,
    /// The paints that have been drawn.
    pub used: Vec<LanePaint>,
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
        let samples = Samples::new(data, operand, operand.measure.clone())?;
        let wait = |event: usize| {
            let waits = Samples::new(data, operand, Measure::of_event(profile, event))
                .filter(Samples::are_waits)?;
            Some((profile.events[event].name.clone(), waits))
        };
        let waits = (0..profile.events.len())
            .filter(|_| !samples.are_waits())
            .filter_map(wait);
        let pace = samples.pace(memos);
        let needed = (SAMPLES_TO_A_BAR * pace.interval / time.length() * width)
            .min(width)
            .ceil() as u32;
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
            waits: waits.take(MOST_WAITS).collect(),
            samples,
            paints: paints(),
            frame_paints: memos.get(key, || frame_paints(data, operand, &transforms, selected)),
            pace,
            time,
            bar_width,
            bar_count: (width / f64::from(bar_width)).ceil() as usize,
            bar_length: time.length() * f64::from(bar_width) / width,
            used: Vec::new(),
        })
    }

    /// Waits are drawn only for one thread, where they fill the time in which it did not run.
    pub fn draw(&mut self, parts: &[usize], is_one_thread: bool) -> Vec<Shape> {
        let mut bars = vec![0.0; self.bar_count * self.paints.len()];
        let full = self.pace.cost_per_nanosecond * self.bar_length;
        let other = place_of(&self.paints, LanePaint::Package(Hue::Other));
        let are_waits = self.samples.are_waits();
        self.samples.visit(parts, self.time, &mut |sample| {
            let paint = match sample.leaf {
                Some(leaf) => self.frame_paints[leaf.index()].map(usize::from),
                None => (!sample.extent.is_wait() || are_waits).then_some(other),
            };
            if let Some(paint) = paint {
                self.add(&mut bars, paint, sample, sample.cost / full);
            }
        });
        let tallest = bars
            .chunks(self.paints.len())
            .map(|bar| bar.iter().sum())
            .fold(0.0, f64::max);
        let scale = (tallest / if is_one_thread { JITTER } else { 1.0 }).max(1.0);
        for ((_, waits), number) in self.waits.iter().zip(0..).filter(|_| is_one_thread) {
            let paint = place_of(&self.paints, LanePaint::Wait(number));
            waits.visit(parts, self.time, &mut |wait| {
                let length = wait.length.unwrap_or(0) as f64;
                self.add(&mut bars, paint, wait, scale * length / self.bar_length);
            });
        }
        self.shapes(&bars, scale)
    }

    /// Adds a sample to its bar. A sample that has a length is spread over the bars that it covers.
    fn add(&self, bars: &mut [f64], paint: usize, sample: TimedCost, height: f64) {
        let start = (sample.time - self.time.from) as f64 / self.bar_length;
        let mut add = |bar: usize, share: f64| {
            bars[bar.min(self.bar_count - 1) * self.paints.len() + paint] += height * share;
        };
        match sample
            .length
            .map(|length| start + length as f64 / self.bar_length)
            .filter(|&end| end > start)
        {
            None => add(start as usize, 1.0),
            Some(end) => {
                for bar in start as usize..=(end as usize).min(self.bar_count - 1) {
                    let covered = end.min(bar as f64 + 1.0) - start.max(bar as f64);
                    add(bar, covered / (end - start));
                }
            }
        }
    }

    /// A path for each paint. A bar is an upright stroke.
    fn shapes(&mut self, bars: &[f64], scale: f64) -> Vec<Shape> {
        let mut outlines = vec![String::new(); self.paints.len()];
        for (bar, number) in bars.chunks(self.paints.len()).zip(0..) {
            let x = number * self.bar_width + self.bar_width / 2;
            let whole = scale.max(bar.iter().sum());
            let (mut sum, mut drawn) = (0.0, 0);
            for (outline, &height) in outlines
                .iter_mut()
                .zip(bar)
                .filter(|(_, height)| **height > 0.0)
            {
                sum += height;
                // Any activity at all gets a pixel.
                let top = ((sum / whole * f64::from(TALLEST_BAR)).round() as u32).max(1);
                if top > drawn {
                    write!(outline, "M{x} {}v{}", LANE_HEIGHT - 1 - top, top - drawn).ok();
                    drawn = top;
                }
            }
        }
        let mut shapes = Vec::new();
        for (&paint, outline) in self
            .paints
            .iter()
            .zip(outlines)
            .filter(|(_, outline)| !outline.is_empty())
        {
            self.used.push(paint);
            shapes.push(path(&paint.class(), outline, self.bar_width as f32));
        }
        shapes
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
    let profile = operand.profile(data);
    let frames = profile.sampled_frames();
    for (frame, shown) in frames.iter().zip(transforms.shown_frames(data, operand)) {
        let inherited = frame.parent.map_or(other, |parent| found[parent.index()]);
        found.push(match shown {
            _ if inherited == lit || shown.is_some() && shown == selected => lit,
            _ if frame.parent.is_none() && profile.name(frame.function) == "(idle)" => None,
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
