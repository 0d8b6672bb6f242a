//! Lays out the stacks of one thread along time. A comparison shows those of the `after` operand.
//!
//! Samples are first gathered by the pixel that they fall in, so the rest of the work does not grow with their number.
//! The frames that all samples of a pixel share are drawn as they are, and those below as a blur.

use super::layout::{Content, Layout, Placed, Resolution, has_room};
use crate::base::memo::MemoKey;
use crate::base::numbers::{mark, percent};
use crate::figures::scene::Scene;
use crate::pictures::samples::{Samples, TimedCost};
use crate::selection::operand_threads::PartMap;
use crate::selection::operands::{Origin, Side};
use crate::selection::transforms::Transforms;
use profscope_analysis::{Accuracy, Paths, Recursion};
use profscope_model::profile::FunctionId;
use profscope_protocol::{Spot, Stretch, ThreadChoice, TimeRange};
use std::rc::Rc;

const NO_TIME: &str = "This file does not say when each sample was taken. Record one with `perf record -g` or `node --cpu-prof`.";
const MOST_THREADS_OFFERED: usize = 100;
/// A search works as if the chart were this many pixels wide.
const SEARCH_PIXELS: f64 = 20_000.0;

#[derive(PartialEq)]
struct StacksKey {
    origin: Origin,
    transforms: Transforms,
    recursion: Recursion,
}

impl MemoKey for StacksKey {
    /// The stacks as the lens shows them.
    type Value = Paths;
}

/// The samples of one pixel.
#[derive(Clone, Copy)]
struct Gathered {
    time: TimeRange,
    /// If the next sample starts within this many nanoseconds after `time`, no gap is drawn before it.
    patience: i64,
    /// The lowest and the highest node of these samples. The ancestors that these two share are shared by all.
    bounds: [u32; 2],
    /// The node of one of the samples.
    example: u32,
}

/// A time in which a thread was at or below one node.
struct Span {
    stretch: Stretch,
    gathered: Gathered,
}

pub(super) struct TimeOrder<'a> {
    scene: &'a Scene<'a>,
    samples: Samples<'a>,
    stacks: Rc<Paths>,
    /// The time that the whole width stands for, and the stretches of it whose samples count.
    time: TimeRange,
    counted_times: Vec<TimeRange>,
    parts: Vec<usize>,
    threads: Vec<ThreadChoice>,
}

impl<'a> TimeOrder<'a> {
    /// `None` for a profile without time.
    pub fn new(scene: &'a Scene<'a>, part: Option<u32>, recursion: Recursion) -> Option<Self> {
        let (data, run) = (scene.data, &scene.projection.operands.after);
        let all = run.time(data)?;
        let transforms = Transforms::of(scene.lens);
        let key = StacksKey {
            origin: run.origin,
            transforms: transforms.clone(),
            recursion,
        };
        let stacks = || {
            let shown = transforms.shown_frames(data, run).into_iter();
            Paths::of_shown_frames(run.profile(data).sampled_frames(), shown, recursion)
        };
        let (parts, threads) = choose_thread(scene, part);
        Some(Self {
            scene,
            samples: Samples::new(data, run, run.measure.clone())?,
            stacks: scene.session_memos.get(key, stacks),
            time: run
                .cut
                .as_ref()
                .and_then(|cut| cut.range())
                .map_or(all, |range| range.within(all)),
            counted_times: run.times_within(all),
            parts,
            threads,
        })
    }

    fn visit_samples(&self, visit: &mut dyn FnMut(TimedCost)) {
        for &time in &self.counted_times {
            self.samples.visit(&self.parts, time, visit);
        }
    }

    /// The nodes from the root down to `node`.
    fn path(&self, node: u32) -> Vec<u32> {
        let mut path: Vec<_> = std::iter::successors(Some(node), |&node| {
            self.stacks.nodes[node as usize].parent()
        })
        .collect();
        path.reverse();
        path
    }

    /// One span for each pixel that has samples, in the order of time. `node_of` maps a sample's node to the node that
    /// it counts for, or to `None` to skip the sample.
    fn spans(&self, resolution: Resolution, node_of: &dyn Fn(u32) -> Option<u32>) -> Vec<Span> {
        let Resolution {
            fine_stretch,
            fine,
            coarse,
        } = resolution;
        let pixel_at = |at: f64| {
            let within = (at - fine_stretch.start).clamp(0.0, fine_stretch.length());
            ((at - within) / coarse + within / fine) as usize
        };
        let mut pixels = vec![None::<Gathered>; pixel_at(1.0) + 2];
        let (stacks, last_pixel) = (&self.stacks, pixels.len() - 1);
        let interval = self.samples.pace(self.scene.session_memos).interval as i64;
        self.visit_samples(&mut |sample| {
            let Some(node) = sample
                .leaf
                .and_then(|leaf| node_of(stacks.target(leaf.index())?))
            else {
                return;
            };
            let time = TimeRange {
                from: sample.time,
                to: sample
                    .time
                    .saturating_add(sample.length.unwrap_or(interval)),
            };
            let patience = sample.extent.unit().map_or(interval / 2, |_| 0);
            let pixel = &mut pixels[pixel_at(self.time.fraction_at(sample.time)).min(last_pixel)];
            let known = pixel.get_or_insert(Gathered {
                time,
                patience,
                bounds: [node; 2],
                example: node,
            });
            known.time = TimeRange {
                from: known.time.from.min(time.from),
                to: known.time.to.max(time.to),
            };
            known.bounds = [known.bounds[0].min(node), known.bounds[1].max(node)];
        });
        let mut gathered = pixels.into_iter().flatten().peekable();
        let mut spans = Vec::new();
        while let Some(each) = gathered.next() {
            let next = gathered.peek().map(|next| next.time.from);
            let end = next
                .filter(|&next| next <= each.time.to.saturating_add(each.patience))
                .unwrap_or(each.time.to);
            let [start, end] =
                [each.time.from, end].map(|time| self.time.fraction_at(time).min(1.0));
            spans.push(Span {
                stretch: Stretch { start, end },
                gathered: each,
            });
        }
        spans
    }

    pub fn lay_out(self, resolution: Resolution) -> Layout {
        let mut layout = Layout::default();
        // By row: the node of its last box, unless that is a blur.
        let (mut last_nodes, mut box_count) = (Vec::<Option<u32>>::new(), 0);
        let packages = self.scene.data.packages();
        for Span { stretch, gathered } in self.spans(resolution, &Some) {
            let [first, last] = gathered.bounds.map(|node| self.path(node));
            let shared = first.iter().zip(&last).take_while(|(a, b)| a == b).count();
            for (depth, node) in self.path(gathered.example).into_iter().enumerate() {
                if depth == layout.rows.len() {
                    if !has_room(depth, box_count) {
                        layout.is_cut = true;
                        break;
                    }
                    layout.rows.push(Vec::new());
                    last_nodes.push(None);
                }
                let (function, exact_node) = (
                    self.stacks.nodes[node as usize].function,
                    (depth < shared).then_some(node),
                );
                let row = &mut layout.rows[depth];
                let continues = |last: &&mut Placed| {
                    last.stretch.end == stretch.start
                        && match last.content {
                            Content::Blur(other) => {
                                exact_node.is_none() && packages.of(other) == packages.of(function)
                            }
                            _ => last_nodes[depth] == exact_node,
                        }
                };
                match row.last_mut().filter(continues) {
                    Some(last) => last.stretch.end = stretch.end,
                    None => {
                        let content = if exact_node.is_some() {
                            Content::Stay(function)
                        } else {
                            Content::Blur(function)
                        };
                        row.push(Placed { stretch, content });
                        box_count += 1;
                    }
                }
                last_nodes[depth] = exact_node;
            }
        }
        layout.is_estimate = self.accuracy() != Accuracy::Exact;
        layout.caption = if layout.rows.is_empty() {
            "This thread has no samples here."
        } else if self.samples.are_estimates() {
            "Each wait that held the run up, and each sample with the time around it"
        } else if self.samples.are_waits() {
            "Each wait at its time"
        } else if self.samples.are_stretches() {
            "Each stack at its time"
        } else {
            "Each sample at its time; what ran between two is not known"
        }
        .into();
        if self.scene.before.is_some() && !layout.rows.is_empty() {
            let run = self.scene.operand_name(Side::After);
            layout.caption = format!("Of {run} · {}", layout.caption);
        }
        Layout {
            time: Some(self.time),
            threads: self.threads,
            ..layout
        }
    }

    /// By node: the outermost node of a wanted function among itself and its ancestors.
    fn outermost(&self, is_wanted: &dyn Fn(FunctionId) -> bool) -> Vec<Option<u32>> {
        let mut outermost = Vec::<Option<u32>>::new();
        for (node, number) in self.stacks.nodes.iter().zip(0..) {
            let above = node.parent().and_then(|parent| outermost[parent as usize]);
            outermost.push(above.or(is_wanted(node.function).then_some(number)));
        }
        outermost
    }

    /// The share of the thread's cost, in the time that is shown, that arose within the wanted functions.
    pub fn share_of(&self, is_wanted: &dyn Fn(FunctionId) -> bool) -> String {
        let (outermost, mut within, mut all) = (self.outermost(is_wanted), 0.0, 0.0);
        self.visit_samples(&mut |sample| {
            all += sample.cost;
            let node = sample
                .leaf
                .and_then(|leaf| self.stacks.target(leaf.index()));
            if node.is_some_and(|node| outermost[node as usize].is_some()) {
                within += sample.cost;
            }
        });
        format!(
            "{}{}",
            mark(self.accuracy()),
            percent(within / f64::max(all, 1.0))
        )
    }

    fn accuracy(&self) -> Accuracy {
        let run = &self.scene.projection.operands.after;
        run.selection(self.scene.data).accuracy_of_stacks()
    }

    /// The outermost places of the wanted functions, in the order of time.
    pub fn search(&self, is_wanted: &dyn Fn(FunctionId) -> bool) -> Vec<Spot> {
        let outermost = self.outermost(is_wanted);
        let step = 1.0 / SEARCH_PIXELS;
        let resolution = Resolution {
            fine_stretch: Stretch::WHOLE,
            fine: step,
            coarse: step,
        };
        let (mut spots, mut last_node) = (Vec::<Spot>::new(), None);
        for Span { stretch, gathered } in self.spans(resolution, &|node| outermost[node as usize]) {
            let is_same = last_node.replace(gathered.example) == Some(gathered.example);
            match spots
                .last_mut()
                .filter(|last| is_same && last.stretch.end == stretch.start)
            {
                Some(last) => last.stretch.end = stretch.end,
                None => spots.push(Spot {
                    row: self.path(gathered.example).len() as u32 - 1,
                    stretch,
                }),
            }
        }
        spots
    }
}

pub(super) fn time_order(
    scene: &Scene,
    part: Option<u32>,
    recursion: Recursion,
    resolution: Resolution,
) -> Layout {
    TimeOrder::new(scene, part, recursion).map_or_else(
        || Layout::nothing(NO_TIME),
        |order| order.lay_out(resolution),
    )
}

/// The parts of the thread to show, and the busiest of the chosen threads to offer.
fn choose_thread(scene: &Scene, wanted: Option<u32>) -> (Vec<usize>, Vec<ThreadChoice>) {
    let run = &scene.projection.operands.after;
    let (threads, part_map) = (run.threads(scene.data), PartMap::new(scene.data, run));
    let costs = run.costs_of_threads(scene.data);
    let mut busiest: Vec<_> = (0..costs.len()).filter(|&place| costs[place] > 0).collect();
    busiest.sort_by_key(|&place| std::cmp::Reverse(costs[place]));
    busiest.truncate(MOST_THREADS_OFFERED);
    let is_wanted = |&&part: &&usize| Some(part_map.shared_id(part)) == wanted;
    let shown = run
        .parts
        .iter()
        .find(is_wanted)
        .map(|&part| threads.place_of(part))
        .or(busiest.first().copied());
    busiest.extend(shown.filter(|shown| !busiest.contains(shown)));
    let choice = |&place: &usize| ThreadChoice {
        part: part_map.shared_id(threads.list[place].parts[0]),
        name: format!(
            "{} · {}",
            threads.list[place].title(),
            scene.scale.compact().short(costs[place] as f64)
        ),
        is_shown: Some(place) == shown,
    };
    let parts = run
        .parts
        .iter()
        .copied()
        .filter(|&part| Some(threads.place_of(part)) == shown);
    (parts.collect(), busiest.iter().map(choice).collect())
}
